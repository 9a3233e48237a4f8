//! What keeps a submitted job out of the queue: other jobs that it depends on, and limits on how
//! many of its kind may be queued or running.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use gridloom_core::Label;

use crate::Dependency;
use crate::state::{Request, Ticket};

/// Lets at most `max` jobs be queued or running.
#[derive(Debug, Clone)]
pub(crate) struct Gate {
    pub(crate) name: GateName,
    pub(crate) max: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum GateName {
    Array(Label),
    /// A user and a job name.
    Singleton(Option<Label>, Label),
    /// By its counter.
    Limit(usize),
}

#[derive(Debug, Clone, Default)]
struct Line {
    inside: u32,
    waiting: VecDeque<Ticket>,
}

/// The jobs in the system that have one name, and those that wait for them.
#[derive(Debug, Clone, Default)]
struct Named {
    unstarted: u32,
    present: u32,
    await_start: Vec<Ticket>,
    await_end: Vec<Ticket>,
}

/// The tickets that it hands back may be those of jobs that have since been cancelled.
#[derive(Debug, Clone, Default)]
pub(crate) struct Gates {
    named: HashMap<Label, Named>,
    lines: HashMap<GateName, Line>,
}

fn names(job: &Request) -> impl Iterator<Item = &Label> {
    std::iter::once(&job.id).chain(&job.array)
}

impl Gates {
    /// Learns of a new job, and says how many of its dependencies it must wait for.
    pub(crate) fn arrive(&mut self, job: &Request, dependencies: &[Dependency]) -> u32 {
        let mut unmet = 0;
        for dependency in dependencies {
            let waiting = match dependency {
                Dependency::Started(name) => (self.named.get_mut(name))
                    .filter(|named| named.unstarted > 0)
                    .map(|named| &mut named.await_start),
                Dependency::Ended(name) => {
                    self.named.get_mut(name).map(|named| &mut named.await_end)
                }
                Dependency::Singleton(_) => None,
            };
            if let Some(waiting) = waiting {
                waiting.push(job.ticket);
                unmet += 1;
            }
        }
        for name in names(job) {
            let named = self.named.entry(name.clone()).or_default();
            named.unstarted += 1;
            named.present += 1;
        }
        unmet
    }

    /// Notes that a job starts for the first time or leaves without starting, and gives the jobs
    /// for which that meets a dependency.
    pub(crate) fn start(&mut self, job: &Request) -> Vec<Ticket> {
        let mut freed = Vec::new();
        for name in names(job) {
            if let Some(named) = self.named.get_mut(name) {
                named.unstarted -= 1;
                if named.unstarted == 0 {
                    freed.append(&mut named.await_start);
                }
            }
        }
        freed
    }

    /// The same, for a job that leaves.
    pub(crate) fn end(&mut self, job: &Request) -> Vec<Ticket> {
        let mut freed = Vec::new();
        for name in names(job) {
            if let Entry::Occupied(mut named) = self.named.entry(name.clone()) {
                named.get_mut().present -= 1;
                if named.get().present == 0 {
                    freed.append(&mut named.remove().await_end);
                }
            }
        }
        freed
    }

    /// Takes a job through all its gates, or puts it in line at one that is shut and gives that.
    pub(crate) fn enter<'a>(&mut self, ticket: Ticket, gates: &'a [Gate]) -> Option<&'a Gate> {
        for gate in gates {
            if let Some(line) = self
                .lines
                .get_mut(&gate.name)
                .filter(|line| line.inside >= gate.max)
            {
                line.waiting.push_back(ticket);
                return Some(gate);
            }
        }
        for gate in gates {
            self.lines.entry(gate.name.clone()).or_default().inside += 1;
        }
        None
    }

    pub(crate) fn exit(&mut self, gates: &[Gate]) {
        for gate in gates {
            if let Some(line) = self.lines.get_mut(&gate.name) {
                line.inside -= 1;
            }
        }
    }

    /// The next job in line at a gate, if there is room for it.
    pub(crate) fn next_in_line(&mut self, gate: &Gate) -> Option<Ticket> {
        let line = self
            .lines
            .get_mut(&gate.name)
            .filter(|line| line.inside < gate.max)?;
        let next = line.waiting.pop_front();
        if next.is_none() && line.inside == 0 {
            self.lines.remove(&gate.name);
        }
        next
    }
}
