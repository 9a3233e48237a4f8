//! Why jobs wait.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::fmt;
use std::ops::{AddAssign, Index, IndexMut};
use std::sync::Arc;

use crate::admission::Needs;
use crate::state::{Cluster, Time};

/// What keeps a job from starting at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cause {
    /// There is room for it, but that is kept for jobs ahead of it, or the scheduler has not come
    /// to it yet.
    Priority,
    /// Too few cores or nodes are free.
    Cores,
    /// The cores are free, but on nodes with too little free memory.
    Memory,
    /// Too few GPUs are free.
    Gpus,
    /// It would pass a limit of its association, its QOS or its array.
    Limit,
    /// A job that it depends on has not started or ended.
    Dependency,
    /// It is held, or its begin time has not come, or the log says only that it was not eligible.
    Hold,
    /// It would reach into a reservation, or its own has not begun.
    Reservation,
    /// The nodes that it needs are down, drained or absent.
    Outage,
    /// It ran, and was stopped and requeued: the time lost, and the delay that follows.
    Preemption,
}

impl Cause {
    /// Every cause.
    pub const ALL: &[Self] = &[
        Self::Priority,
        Self::Cores,
        Self::Memory,
        Self::Gpus,
        Self::Limit,
        Self::Dependency,
        Self::Hold,
        Self::Reservation,
        Self::Outage,
        Self::Preemption,
    ];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Priority => "priority",
            Self::Cores => "cores",
            Self::Memory => "memory",
            Self::Gpus => "gpus",
            Self::Limit => "limit",
            Self::Dependency => "dependency",
            Self::Hold => "hold",
            Self::Reservation => "reservation",
            Self::Outage => "outage",
            Self::Preemption => "preemption",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Seconds of waiting, by [`Cause`]. Index it with one.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Waits([f64; Cause::ALL.len()]);

impl Waits {
    /// Each cause with its seconds.
    pub fn iter(&self) -> impl Iterator<Item = (Cause, f64)> + use<> {
        Cause::ALL.iter().copied().zip(self.0)
    }

    /// The whole wait.
    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    pub(crate) fn divided_by(self, count: f64) -> Self {
        Self(self.0.map(|seconds| seconds / count))
    }
}

impl Index<Cause> for Waits {
    type Output = f64;

    fn index(&self, cause: Cause) -> &f64 {
        &self.0[cause as usize]
    }
}

impl IndexMut<Cause> for Waits {
    fn index_mut(&mut self, cause: Cause) -> &mut f64 {
        &mut self.0[cause as usize]
    }
}

impl AddAssign<&Self> for Waits {
    fn add_assign(&mut self, other: &Self) {
        other
            .iter()
            .for_each(|(cause, seconds)| self[cause] += seconds);
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Waits {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.iter()
                .map(|(cause, seconds)| (format!("{cause}_s"), seconds)),
        )
    }
}

/// Divides the time that jobs spend in the queue among its causes.
///
/// Jobs with the same needs wait for the same cause, so they share a clock for each cause, and a
/// job's part is what those clocks gained during its stay. To look again after every event would
/// cost more than the scheduling, so a cause stands for at least a part of the jobs' mean wait.
#[derive(Debug, Clone, Default)]
pub(crate) struct WaitClocks {
    by_needs: HashMap<u64, Clock>,
    /// When to look at each clock again. An entry that differs from its clock's `due` is outdated.
    due: BinaryHeap<Reverse<(Time, u64)>>,
}

#[derive(Debug, Clone)]
struct Clock {
    needs: Arc<Needs>,
    jobs: u32,
    /// The sum of the times at which those jobs joined.
    joined: f64,
    waits: Waits,
    cause: Cause,
    since: f64,
    due: f64,
}

impl Clock {
    fn read(&mut self, now: f64) -> &Waits {
        self.waits[self.cause] += now - self.since;
        self.since = now;
        &self.waits
    }
}

impl WaitClocks {
    const SAMPLES_PER_WAIT: f64 = 16.0;

    /// Notes that a job joins the queue, and gives the readings to pass to `leave`.
    pub(crate) fn join(&mut self, needs: &Arc<Needs>, now: f64) -> Waits {
        let clock = self.by_needs.entry(needs.id).or_insert_with(|| Clock {
            needs: Arc::clone(needs),
            jobs: 0,
            joined: 0.0,
            waits: Waits::default(),
            cause: Cause::Priority,
            since: now,
            due: f64::INFINITY,
        });
        clock.jobs += 1;
        clock.joined += now;
        if clock.due > now {
            clock.due = now;
            self.due.push(Reverse((Time(now), needs.id)));
        }
        *clock.read(now)
    }

    /// What a job has waited for since it joined.
    pub(crate) fn leave(
        &mut self,
        needs: &Needs,
        joined: f64,
        readings: &Waits,
        now: f64,
    ) -> Waits {
        let Some(clock) = self.by_needs.get_mut(&needs.id) else {
            return Waits::default();
        };
        let mut waits = *clock.read(now);
        readings
            .iter()
            .for_each(|(cause, seconds)| waits[cause] -= seconds);
        clock.jobs -= 1;
        clock.joined -= joined;
        if clock.jobs == 0 {
            self.by_needs.remove(&needs.id);
        }
        waits
    }

    /// Looks at the clocks that fall due before `until`, up to which the cluster stays as it is.
    pub(crate) fn sample(&mut self, cluster: &Cluster, until: f64) {
        let now = cluster.now();
        while let Some(&Reverse((Time(due), id))) =
            self.due.peek().filter(|next| next.0.0.0 < until)
        {
            self.due.pop();
            if let Some(clock) = self.by_needs.get_mut(&id).filter(|clock| clock.due == due) {
                clock.read(now);
                clock.cause = cluster.obstacle_to(&clock.needs);
                let mean_wait = now - clock.joined / f64::from(clock.jobs);
                clock.due = until.max(now + mean_wait / Self::SAMPLES_PER_WAIT);
                self.due.push(Reverse((Time(clock.due), id)));
            }
        }
    }
}
