//! What the charts need of each job.

use std::collections::HashMap;
use std::ops::Range;

use gridloom_core::{JobOutcome, Label, Observer};
use gridloom_stats::Digest;

/// Past this many bars a chart shades them together, and has no use for their names.
const MOST_NAMES: usize = 3000;

#[derive(Debug, Clone)]
pub(super) struct Bar {
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) nodes: Range<u32>,
    /// An index into the classes in order of appearance.
    pub(super) class: u32,
    pub(super) width: u32,
}

/// Gathers a run's outcomes for its Gantt chart and its distribution of waits.
///
/// `&mut Schedule` is an observer. The Gantt chart needs a run with node numbers.
#[derive(Debug, Clone, Default)]
pub struct Schedule {
    pub(super) bars: Vec<Bar>,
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
}

impl Observer<JobOutcome> for &mut Schedule {
    fn observe(&mut self, job: &JobOutcome) {
        let Some(run) = &job.execution else { return };
        self.simulated_waits.extend(job.wait());
        self.measured_waits
            .extend(job.measured_wait.filter(|wait| *wait >= 0.0));
        let next = self.classes.len() as u32;
        let class = *self.classes.entry(job.class.clone()).or_insert(next);
        for nodes in &run.nodes {
            let nodes = *nodes.start()..nodes.end().saturating_add(1);
            self.bars.push(Bar {
                start: run.start,
                end: run.end,
                nodes,
                class,
                width: job.width.unwrap_or(0),
            });
            if self.names.len() < MOST_NAMES {
                self.names.push(job.id.clone());
            }
        }
    }
}
