//! What a planner finds.

use gridloom_core::units::{format_count, format_counted, format_duration, format_number};
use gridloom_core::{Label, PoolUnit};
use serde::Serialize;

use super::{Metric, Scope, Sla};
use crate::batch::{GroupBy, Horizon};
use crate::fidelity::Fidelity;

/// A time with its confidence interval, which is absent if too few replications saw a job.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The value over all replications together.
    pub value_s: f64,
    /// The interval's lower and upper ends.
    pub interval_s: Option<(f64, f64)>,
}

impl Estimate {
    /// The interval's lower end, or the value if there is no interval.
    pub fn low(&self) -> f64 {
        self.interval_s.map_or(self.value_s, |(low, _)| low)
    }

    /// The interval's upper end, or the value if there is no interval.
    pub fn high(&self) -> f64 {
        self.interval_s.map_or(self.value_s, |(_, high)| high)
    }

    /// Half the interval's width.
    pub fn half_width(&self) -> f64 {
        (self.high() - self.low()) / 2.0
    }

    /// The interval in words, such as `8.4 min to 9.9 min`.
    pub fn describe_interval(&self) -> Option<String> {
        self.interval_s
            .map(|(low, high)| format!("{} to {}", format_duration(low), format_duration(high)))
    }
}

/// The waits of one class, or of all jobs, zeros included.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Waits {
    /// The class, if this is one.
    pub class: Option<Label>,
    /// How many jobs were measured; at least 1.
    pub jobs: u64,
    /// The share of them that did not start at once.
    pub waited_pct: f64,
    /// The mean wait.
    pub mean: Estimate,
    /// The wait at the percentile that [`Answer::percentile`] names.
    pub percentile: Estimate,
}

impl Waits {
    /// The mean or the percentile.
    pub fn of(&self, metric: Metric) -> &Estimate {
        match metric {
            Metric::Mean => &self.mean,
            Metric::Percentile(_) => &self.percentile,
        }
    }
}

/// Whether a pool has waits to speak of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has.
    Ok,
    /// The offered load is at least the pool, so there is no steady state. Only a window or a
    /// trace still has waits.
    Overloaded,
    /// The waits were still growing at the end of the runs. A policy that strands nodes can do
    /// this below full load.
    Growing,
    /// Some jobs are wider than the pool.
    TooNarrow,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Overloaded => "overloaded",
            Self::Growing => "waits still growing",
            Self::TooNarrow => "narrower than the widest job",
        })
    }
}

/// The waits on one pool under one load.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The size of the pool.
    pub nodes: u32,
    /// The factor on the arrival rates that a what-if varies; otherwise the scenario's intensity.
    pub intensity: f64,
    /// The mean width that the jobs would hold on an endless pool, with widths as simulated.
    pub offered_load_nodes: Option<f64>,
    /// Whether the pool copes.
    pub status: Status,
    /// Whether it keeps the limit, if there is one.
    pub meets_sla: Option<bool>,
    /// The replications behind the waits. For a trace, the stretches into which it was cut.
    pub replications: usize,
    /// All jobs together; absent where the status allows no waits.
    pub overall: Option<Waits>,
    /// Each class that had jobs.
    pub classes: Vec<Waits>,
}

impl Evaluation {
    /// The groups whose waits `sla` limits.
    pub(super) fn judged(&self, sla: &Sla) -> &[Waits] {
        match sla.scope {
            Scope::EveryClass if !self.classes.is_empty() => &self.classes,
            _ => self.overall.as_slice(),
        }
    }

    /// The group that comes nearest to the limit, or passes it furthest.
    pub fn worst(&self, sla: &Sla) -> Option<&Waits> {
        let key = |waits: &Waits| (waits.of(sla.metric).value_s, waits.waited_pct);
        self.judged(sla).iter().reduce(|worst, waits| {
            if key(waits) > key(worst) {
                waits
            } else {
                worst
            }
        })
    }

    /// Whether the limit holds when each estimate is read at `end`.
    pub(super) fn keeps(&self, sla: &Sla, end: fn(&Estimate) -> f64) -> bool {
        let keeps = |waits: &Waits| sla.is_kept_by(end(waits.of(sla.metric)));
        self.overall.is_some() && self.judged(sla).iter().all(keeps)
    }
}

/// The smallest pool that keeps a limit, or the verdict on a given one, and how sure that is.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The pool and its waits.
    #[serde(flatten)]
    pub pool: Evaluation,
    /// What sizes and loads count.
    pub unit: PoolUnit,
    /// The smallest pools that keep the limit at the lower and at the upper ends of the intervals.
    /// Absent if the pool was given rather than searched for.
    pub plausible_nodes: Option<(u32, u32)>,
    /// The class that sets the size: the worst on a pool one smaller, or on the given pool.
    pub limiting_class: Option<Label>,
    /// The policy's name.
    pub policy: String,
    /// The horizon; absent for a trace, which is its own.
    pub horizon: Option<Horizon>,
    /// The limit.
    pub sla: Option<Sla>,
    /// Which percentile the waits give: the limit's, or else the 95th.
    pub percentile: f64,
    /// The level of the intervals, such as 0.95.
    pub confidence: f64,
    /// The largest half-width among the intervals that bear on the verdict, as a share of the limit
    /// or of the wait, whichever is greater.
    pub precision_pct: Option<f64>,
    /// The seed.
    pub seed: u64,
    /// For how long each replication was measured, or each window lasts.
    pub length_s: Option<f64>,
    /// The warm-up before that.
    pub warm_up_s: Option<f64>,
    /// The pools tried with all the replications, smallest first, the answer among them.
    pub tried: Vec<Evaluation>,
    /// How far a replay of the machine as it was resembles the log. Absent for a class table, and
    /// where the scenario did not ask for it.
    pub fidelity: Option<Fidelity>,
    /// What made the classes of a trace's jobs.
    #[serde(skip)]
    pub group_by: GroupBy,
    /// What the user should know.
    pub warnings: Vec<String>,
}

impl Answer {
    /// The answer in a sentence.
    pub fn describe(&self) -> String {
        let Evaluation {
            nodes,
            status,
            meets_sla,
            ..
        } = self.pool;
        let pool = format!("A pool of {}", self.size(nodes));
        let load = format_number(self.pool.offered_load_nodes.unwrap_or(0.0), 4);
        let horizon = self.horizon.map_or_else(
            || "the replayed jobs".to_owned(),
            |horizon| horizon.describe(),
        );
        let setting =
            format!("under {}, over {horizon}", self.policy).replace("over steady", "in steady");
        match (status, self.sla.filter(|_| self.pool.overall.is_some())) {
            (_, Some(sla)) => {
                let verb = match (self.plausible_nodes, meets_sla) {
                    (Some(_), _) => "is the smallest that keeps",
                    (_, Some(true)) => "keeps",
                    _ => "does not keep",
                };
                let every = sla.scope == Scope::EveryClass && !self.pool.classes.is_empty();
                format!(
                    "{pool} {verb} {} {}, {setting}.",
                    sla.describe(),
                    if every { "in every class" } else { "overall" }
                )
            }
            (Status::Overloaded, _) if self.pool.overall.is_none() => {
                format!(
                    "{pool} is overloaded: the offered load is {load} {}, so the queue grows without end and there is no steady state.",
                    self.unit
                )
            }
            (Status::Growing, _) => format!(
                "{pool} reaches no steady state under {}: the waits were still growing when the runs ended.",
                self.policy
            ),
            (Status::TooNarrow, _) => format!("{pool} is narrower than the widest job."),
            _ => {
                let mean = self
                    .pool
                    .overall
                    .as_ref()
                    .map_or(0.0, |waits| waits.mean.value_s);
                format!(
                    "{pool} has a mean wait of {}, {setting}.",
                    format_duration(mean)
                )
            }
        }
    }

    /// A pool size with its unit, such as `1,024 processors`.
    pub fn size(&self, nodes: u32) -> String {
        let unit = self.unit.to_string();
        format_counted(nodes.into(), unit.trim_end_matches('s'))
    }

    /// What one replication was, in words.
    pub fn describe_replications(&self) -> String {
        let count = format_count(self.pool.replications as u64);
        match (self.length_s, self.warm_up_s) {
            (Some(length), Some(warm_up)) => format!(
                "{count} runs of {}, each after a warm-up of {}",
                format_duration(length),
                format_duration(warm_up)
            ),
            (Some(length), None) => {
                format!("{count} batches of {} windows", format_duration(length))
            }
            _ => format!("one replay, cut into {count} stretches"),
        }
    }
}
