//! An online list scheduler.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Decisions, Event, Policy, TaskId, View};
use crate::Error;
use crate::plan::sort_key;

/// Keeps ready tasks until a host has idle cores, and then gives the most urgent to the idle host
/// that would end it first, transfers included.
///
/// The task of the earliest workflow is the most urgent, and within a workflow that of the highest
/// upward rank. No task overtakes one that waits for more cores. Tasks that a failure loses are
/// placed again.
#[derive(Debug, Clone, Default)]
pub struct List {
    ranks: BTreeMap<usize, Vec<f64>>,
    ready: BinaryHeap<(Reverse<usize>, i64, Reverse<usize>)>,
}

impl List {
    /// A scheduler that has seen no event.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Policy for List {
    fn decide(
        &mut self,
        events: &[Event],
        view: &View<'_>,
        decisions: &mut Decisions,
    ) -> Result<(), Error> {
        for event in events {
            match *event {
                Event::Submitted { workflow } => {
                    self.ranks.retain(|&open, _| view.problem(open).is_some());
                    self.ranks.extend(
                        view.problem(workflow)
                            .map(|problem| (workflow, problem.upward_ranks())),
                    );
                }
                Event::Ready {
                    task: TaskId { workflow, task },
                } => {
                    let rank = self.ranks.get(&workflow).and_then(|ranks| ranks.get(task));
                    self.ready.push((
                        Reverse(workflow),
                        sort_key(rank.copied().unwrap_or(0.0)),
                        Reverse(task),
                    ));
                }
                _ => {}
            }
        }
        if self.ready.is_empty() {
            return Ok(());
        }
        let mut idle: Vec<_> = view.idle_hosts().collect();
        while let Some(&(Reverse(workflow), _, Reverse(task))) = self.ready.peek() {
            let task = TaskId { workflow, task };
            let choices = idle.iter_mut().filter_map(|(host, cores)| {
                let needed = view.hosts().list()[*host].cores_for(view.task(task)?);
                (needed <= *cores).then_some(())?;
                Some((view.time_to_end(task, *host)?, *host, cores, needed))
            });
            let Some((_, host, cores, needed)) = choices.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            *cores -= needed;
            decisions.assign(task, host);
            self.ready.pop();
        }
        Ok(())
    }

    fn attach(&mut self, _: &View<'_>) {
        *self = Self::new();
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(self.clone()))
    }
}
