//! Grid tasks whose sizes and arrivals follow laws.

use std::fmt;
use std::iter::FusedIterator;

use gridloom_core::{Label, Law, Task};
use gridloom_random::Seed;

use super::arrivals::Instants;
use super::split::Dealer;
use super::{Arrivals, Draws, Error, Split, brief};

/// The settings of a load of grid tasks.
///
/// iSPD's RANDOM load is one generator over all masters. Its MACHINE load is one generator for
/// each master, with a seed and a first id of its own, joined by [`merge`](super::merge).
#[derive(Debug, Clone, PartialEq)]
pub struct TaskGenerator {
    count: u64,
    work: Law,
    data: Law,
    arrivals: Arrivals,
    masters: Vec<u32>,
    split: Split,
    user: Option<Label>,
    first_id: u64,
    seed: Seed,
}

impl TaskGenerator {
    /// `count` tasks of `work` MFlop and `data` Mbit, all submitted at time zero.
    pub fn new(count: u64, work: Law, data: Law) -> Self {
        Self {
            count,
            work,
            data,
            arrivals: Arrivals::default(),
            masters: Vec::new(),
            split: Split::default(),
            user: None,
            first_id: 0,
            seed: Seed::new(1),
        }
    }

    /// Says when the tasks are submitted.
    #[must_use]
    pub fn with_arrivals(mut self, arrivals: Arrivals) -> Self {
        self.arrivals = arrivals;
        self
    }

    /// Shares the tasks among these masters. Without any, a task has no [`Task::origin`].
    /// The submit times and sizes do not depend on this setting.
    #[must_use]
    pub fn with_masters(mut self, masters: impl IntoIterator<Item = u32>, split: Split) -> Self {
        self.masters = masters.into_iter().collect();
        self.split = split;
        self
    }

    /// Names the user who submits every task.
    #[must_use]
    pub fn with_user(mut self, user: impl Into<Label>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// Numbers the tasks from `id`; the default is 0.
    #[must_use]
    pub fn with_first_id(mut self, id: u64) -> Self {
        self.first_id = id;
        self
    }

    /// Sets the seed; the default is 1.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = seed.into();
        self
    }

    /// The tasks, in submit order. Every call gives the same ones.
    ///
    /// # Errors
    /// If a law is not valid, the ids would overflow, or a burst that must be sorted exceeds
    /// [`MAX_SORTED_BURST`](super::MAX_SORTED_BURST).
    pub fn generate(&self) -> Result<Tasks, Error> {
        let Self {
            count,
            first_id,
            seed,
            ..
        } = *self;
        if first_id.checked_add(count).is_none() {
            return Err(Error::Setting(format!(
                "{count} ids from {first_id} on do not fit in 64 bits"
            )));
        }
        let shuffle = matches!(self.arrivals, Arrivals::Burst(_)).then(|| seed.stream("masters"));
        Ok(Tasks {
            work: Draws::new(&self.work, seed, "work")?,
            data: Draws::new(&self.data, seed, "data")?,
            instants: Instants::new(&self.arrivals, count, seed)?,
            dealer: Dealer::new(self.split, count, self.masters.len().max(1), shuffle),
            masters: self.masters.clone(),
            user: self.user.clone(),
            first_id,
        })
    }
}

/// The count, the laws and the seed, on one line.
impl fmt::Display for TaskGenerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (work, data) = (brief(&self.work), brief(&self.data));
        write!(f, "{} tasks, work {work}, data {data}, ", self.count)?;
        write!(f, "{}, seed {}", self.arrivals, self.seed.value())
    }
}

/// The tasks of a [`TaskGenerator`], in submit order.
#[derive(Debug, Clone)]
pub struct Tasks {
    work: Draws,
    data: Draws,
    instants: Instants,
    dealer: Dealer,
    masters: Vec<u32>,
    user: Option<Label>,
    first_id: u64,
}

impl Iterator for Tasks {
    type Item = Task;

    #[inline]
    fn next(&mut self) -> Option<Task> {
        let submit = self.instants.next()?;
        let (place, number) = self.dealer.deal();
        let (work, data) = (self.work.next(), self.data.next());
        let mut task = Task::new(self.first_id + number, submit, work, data);
        task.origin = self.masters.get(place).copied();
        task.user = self.user.clone();
        Some(task)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.instants.size_hint()
    }
}

impl FusedIterator for Tasks {}
