//! A planner as a policy.

use std::fmt;
use std::sync::Arc;

use super::{Decisions, Event, Policy, View};
use crate::Error;
use crate::plan::Planner;

/// Plans each workflow when it arrives, and keeps to that plan whatever happens.
///
/// The planner is told how long each host needs for the tasks that it already holds.
#[derive(Clone)]
pub struct Planned(Arc<dyn Planner + Send + Sync>);

impl Planned {
    /// The policy that follows the plans of `planner`.
    pub fn new(planner: impl Planner + Send + Sync + 'static) -> Self {
        Self(Arc::new(planner))
    }
}

impl Policy for Planned {
    fn decide(
        &mut self,
        events: &[Event],
        view: &View<'_>,
        decisions: &mut Decisions,
    ) -> Result<(), Error> {
        let (hosts, mut busy, mut planned) = (view.hosts().list(), Vec::new(), Vec::new());
        for event in events {
            match *event {
                Event::Submitted { workflow } => {
                    let Some(problem) = view.problem(workflow) else {
                        continue;
                    };
                    busy.extend((busy.len()..hosts.len()).map(|host| view.backlog(host)));
                    let plan = self.0.plan(&problem.with_busy_hosts(&busy))?;
                    // Another workflow may arrive at this same instant.
                    for (slot, task) in plan.slots().iter().zip(problem.workflow().tasks()) {
                        if let Some(host) = hosts.get(slot.host) {
                            busy[slot.host] += (slot.end - slot.start)
                                * f64::from(host.cores_for(task))
                                / f64::from(host.cores);
                        }
                    }
                    decisions.follow(workflow, plan);
                    planned.push(workflow);
                }
                // Only a task that an earlier policy had started can come back.
                Event::Ready { task } if !planned.contains(&task.workflow) => {
                    let end = |host| Some(view.backlog(host) + view.time_to_end(task, host)?);
                    decisions.assign(task, view.best_host(end).unwrap_or(0));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(self.clone()))
    }
}

impl fmt::Debug for Planned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planned").finish_non_exhaustive()
    }
}
