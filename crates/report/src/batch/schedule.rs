//! What the charts need of each job.

use std::collections::HashMap;
use std::ops::Range;

use gridloom_core::{JobOutcome, Label, Observer};
use gridloom_stats::Digest;

/// Past this many bars a chart shades them together, and has no use for their names.
const MOST_NAMES: usize = 3000;

#[derive(Debug, Clone)]
pub(crate) struct Bar {
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) nodes: Range<u32>,
    /// An index into the classes in order of appearance.
    pub(crate) class: u32,
    pub(crate) width: u32,
}

/// Gathers a run's outcomes for its Gantt chart and its distribution of waits.
///
/// `&mut Schedule` is an observer. The Gantt chart needs a run with node numbers.
#[derive(Debug, Clone, Default)]
pub struct Schedule {
    pub(crate) bars: Vec<Bar>,
    /// The jobs of the first bars.
    pub(super) names: Vec<Label>,
    pub(super) classes: HashMap<Option<Label>, u32>,
    pub(super) simulated_waits: Digest,
    pub(super) measured_waits: Digest,
}

impl Schedule {
    /// A schedule with no jobs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes a job's waits, if it ran, and gives the index of its class.
    pub(crate) fn count(&mut self, job: &JobOutcome) -> u32 {
        if job.execution.is_some() {
            self.simulated_waits.extend(job.wait());
            self.measured_waits
                .extend(job.measured_wait.filter(|wait| *wait >= 0.0));
        }
        let next = self.classes.len() as u32;
        *self.classes.entry(job.class.clone()).or_insert(next)
    }

    pub(crate) fn add_bar(&mut self, job: &Label, bar: Bar) {
        self.bars.push(bar);
        if self.names.len() < MOST_NAMES {
            self.names.push(job.clone());
        }
    }
}

impl Observer<JobOutcome> for &mut Schedule {
    fn observe(&mut self, job: &JobOutcome) {
        let class = self.count(job);
        let cut_short = job.preempted.iter();
        let runs = cut_short
            .map(|run| (run.allocated, run.released, &run.nodes))
            .chain(
                job.execution
                    .iter()
                    .map(|run| (run.start, run.end, &run.nodes)),
            );
        for (start, end, ranges) in runs {
            for nodes in ranges {
                let bar = Bar {
                    start,
                    end,
                    nodes: *nodes.start()..nodes.end().saturating_add(1),
                    class,
                    width: job.width.unwrap_or(0),
                };
                self.add_bar(&job.id, bar);
            }
        }
    }
}
