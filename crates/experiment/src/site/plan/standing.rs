//! How one site fares: in the plain replay, and across replications.

use std::collections::BTreeMap;

use gridloom_cluster::{Cause, Outcome, Waits};
use gridloom_core::Label;
use gridloom_stats::{Digest, Interval};
use serde::Serialize;

use crate::capacity::{Metric, Scope, Sla};
use crate::site::energy::Meter;
use crate::site::{Consumption, Error, Scenario};

/// How a site fares. Single figures are those of the plain replay, which
/// [`Scenario::run`] gives too.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The jobs that ran.
    pub jobs: u64,
    /// Those that it could never run, and that no figure covers.
    pub rejected: u64,
    /// The mean wait of all the jobs that ran.
    pub mean_wait_s: f64,
    /// The wait that the service level limits, in the class that fares worst. Without a service
    /// level, it is the mean wait.
    pub wait_s: f64,
    /// That class, if the level holds for each class.
    pub limiting_class: Option<Label>,
    /// Why that class's jobs waited, in mean seconds a job.
    pub causes: Waits,
    /// Whether it keeps the service level, and runs as many jobs as the site as it is.
    pub meets_sla: Option<bool>,
    /// The least and the greatest `wait_s` among the replications.
    pub wait_range_s: (f64, f64),
    /// In how many replications it keeps the service level.
    pub kept_in: Option<usize>,
    /// How its mean wait differs from that of the site as it is.
    pub change: Option<Difference>,
    /// What the whole site draws and costs.
    pub energy: Option<Consumption>,
}

/// A change in the mean wait, averaged over paired replications.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The change, which is negative if jobs wait less.
    pub mean_wait_s: f64,
    /// The same as a share of the mean wait before, unless that is 0.
    pub mean_wait_pct: Option<f64>,
    /// The confidence interval of the change.
    pub interval_s: (f64, f64),
    /// The same as shares of the mean wait before.
    pub interval_pct: Option<(f64, f64)>,
    /// Whether the interval holds 0, so that chance alone could have made the difference.
    pub within_chance: bool,
}

#[derive(Debug, Default)]
struct Group {
    waits: Digest,
    causes: Waits,
}

impl Group {
    fn wait(&self, metric: Metric) -> f64 {
        match metric {
            Metric::Mean => self.waits.mean(),
            Metric::Percentile(percent) => self.waits.quantile(percent / 100.0),
        }
        .unwrap_or(0.0)
    }
}

impl Standing {
    /// One replay. A site that rejects more than `most_rejected` jobs keeps no service level.
    pub(super) fn of(
        scenario: &Scenario,
        sla: Option<&Sla>,
        most_rejected: u64,
    ) -> Result<Self, Error> {
        let (simulator, policy) = scenario.simulator()?;
        let by_class = sla.is_some_and(|sla| sla.scope == Scope::EveryClass);
        let (mut groups, mut meter) = (BTreeMap::<Option<Label>, Group>::new(), scenario.meter()?);
        let summary = simulator.run(scenario.submissions(), policy.build(), |job: &Outcome| {
            meter.iter_mut().for_each(|meter| meter.note(job));
            if let Some(wait) = job.base.wait() {
                let group = groups
                    .entry(job.base.class.clone().filter(|_| by_class))
                    .or_default();
                group.waits.push(wait);
                group.causes += &job.causes;
            }
        })?;
        let metric = sla.map_or(Metric::Mean, |sla| sla.metric);
        let worst = groups
            .into_iter()
            .max_by(|(_, a), (_, b)| a.wait(metric).total_cmp(&b.wait(metric)));
        let (limiting_class, mut worst) = worst.unwrap_or_default();
        let (wait_s, jobs) = (worst.wait(metric), summary.completed + summary.killed);
        for &cause in Cause::ALL {
            worst.causes[cause] /= worst.waits.count().max(1) as f64;
        }
        let meets_sla =
            sla.map(|sla| sla.is_kept_by(wait_s) && jobs > 0 && summary.rejected <= most_rejected);
        Ok(Self {
            jobs,
            rejected: summary.rejected,
            mean_wait_s: summary.mean_wait_s.unwrap_or(0.0),
            wait_s,
            limiting_class,
            causes: worst.causes,
            meets_sla,
            wait_range_s: (wait_s, wait_s),
            kept_in: meets_sla.map(usize::from),
            change: None,
            energy: meter.and_then(Meter::finish).map(|energy| energy.total),
        })
    }

    /// The first of `replications`, with what they show together. Each is paired with the same
    /// replication in `before`.
    pub(super) fn across(replications: &[Self], before: Option<&[Self]>, confidence: f64) -> Self {
        let waits = || replications.iter().map(|each| each.wait_s);
        let means = |all: &[Self]| all.iter().map(|each| each.mean_wait_s).collect::<Vec<_>>();
        let change = before.map(means).and_then(|before| {
            let change = Interval::of_paired_difference(&means(replications), &before, confidence)?;
            let scale = Some(100.0 * before.len() as f64 / before.iter().sum::<f64>())
                .filter(|scale| scale.is_finite());
            Some(Difference {
                mean_wait_s: change.mean,
                mean_wait_pct: scale.map(|scale| scale * change.mean),
                interval_s: (change.low, change.high),
                interval_pct: scale.map(|scale| (scale * change.low, scale * change.high)),
                within_chance: change.contains(0.0),
            })
        });
        Self {
            wait_range_s: (
                waits().fold(f64::INFINITY, f64::min),
                waits().fold(0.0, f64::max),
            ),
            kept_in: replications.iter().map(|each| each.kept_in).sum(),
            change,
            ..replications[0].clone()
        }
    }
}
