//! Joining loads that are each in submit order.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use gridloom_core::Task;

/// Joins loads, each in submit order, into one. The earlier load wins a tie.
///
/// ```
/// use gridloom_core::Task;
/// use gridloom_workload::generate::merge;
///
/// let at = |submit| Task::new(0, submit, 1.0, 1.0);
/// let joined = merge([vec![at(1.0), at(5.0)], vec![at(2.0)]]);
/// assert!(joined.map(|task| task.submit).eq([1.0, 2.0, 5.0]));
/// ```
pub fn merge<L>(loads: impl IntoIterator<Item = L>) -> Merged<L::IntoIter>
where
    L: IntoIterator<Item = Task>,
{
    let mut loads: Vec<_> = loads.into_iter().map(L::into_iter).collect();
    let heads = (loads.iter_mut().enumerate())
        .filter_map(|(load, tasks)| tasks.next().map(|task| Head { task, load }))
        .collect();
    Merged { loads, heads }
}

/// The tasks of several loads, in submit order. It holds one task for each load.
#[derive(Debug, Clone)]
pub struct Merged<I> {
    loads: Vec<I>,
    heads: BinaryHeap<Head>,
}

impl<I: Iterator<Item = Task>> Iterator for Merged<I> {
    type Item = Task;

    fn next(&mut self) -> Option<Task> {
        let mut head = self.heads.peek_mut()?;
        Some(match self.loads[head.load].next() {
            Some(next) => std::mem::replace(&mut head.task, next),
            None => PeekMut::pop(head).task,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let held = (self.heads.len(), Some(self.heads.len()));
        (self.loads.iter().map(I::size_hint)).fold(held, |(low, high), (more, most)| {
            let high = high.zip(most).and_then(|(a, b)| a.checked_add(b));
            (low.saturating_add(more), high)
        })
    }
}

/// A load's next task; the earliest is the greatest.
#[derive(Debug, Clone)]
struct Head {
    task: Task,
    load: usize,
}

impl Ord for Head {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.task.submit.total_cmp(&self.task.submit)).then(other.load.cmp(&self.load))
    }
}

impl PartialOrd for Head {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Head {}
