//! Statistics of a run, per class and overall.

use std::collections::HashMap;
use std::ops::Range;

use gridloom_core::{Job, JobOutcome, Label};
use gridloom_policy::batch::Ticket;
use gridloom_stats::{Digest, Snapshot};

use crate::comparison::Comparer;
use crate::queue_length::QueueClock;
use crate::run::Monitor;
use crate::summary::{overlap, span};
use crate::timeline::TimelineBuilder;
use crate::{Comparison, Error, QueueLength, Simulator, Summary, Timeline};

/// What [`Simulator::measure`] finds.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Measurements {
    /// The totals.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub summary: Summary,
    /// All jobs together.
    pub overall: Group,
    /// Each class, by name, then any jobs without one. Empty if no job has a class.
    pub classes: Vec<Group>,
    /// Simulated against measured, if the jobs carry real waits.
    pub comparison: Option<Comparison>,
    /// The pool's state over time. It is long, so it is left out when the results are serialised.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub timeline: Timeline,
}

/// The figures of one class, or of all jobs. Percentiles of jobs are within 0.1%, and exact for
/// up to 4,096 jobs.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Group {
    /// The class, if the group is one.
    pub class: Option<Label>,
    /// The completed and killed jobs that the figures cover.
    pub jobs: u64,
    /// The share of them that did not start at once.
    pub waited_pct: Option<f64>,
    /// From submission to start.
    pub wait_s: Option<Snapshot>,
    /// From submission to end.
    pub response_s: Option<Snapshot>,
    /// max(1, response / max(run time, 10 s)).
    pub bounded_slowdown: Option<Snapshot>,
    /// How many of the group's jobs were waiting for nodes.
    pub queue_length: Option<QueueLength>,
    /// The share of the pool's time that the group held.
    pub utilisation_pct: Option<f64>,
}

#[derive(Debug, Default)]
struct Tally {
    class: Option<Label>,
    wait: Digest,
    response: Digest,
    slowdown: Digest,
    node_seconds: f64,
    queue: QueueClock,
}

impl Tally {
    fn group(&self, span: Option<f64>, nodes: u32) -> Group {
        let jobs = self.wait.count();
        Group {
            class: self.class.clone(),
            jobs,
            waited_pct: (jobs > 0).then(|| 100.0 * (jobs - self.wait.zeros()) as f64 / jobs as f64),
            wait_s: self.wait.snapshot(),
            response_s: self.response.snapshot(),
            bounded_slowdown: self.slowdown.snapshot(),
            queue_length: span.map(|span| self.queue.finish(span)),
            utilisation_pct: span.map(|span| 100.0 * self.node_seconds / (span * f64::from(nodes))),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Collector {
    period: Range<f64>,
    timeline_steps: usize,
    /// The first is for jobs without a class.
    tallies: Vec<Tally>,
    by_class: HashMap<Label, usize>,
    /// The tally of each job in flight, by ticket index.
    tally_of: Vec<usize>,
    queue: QueueClock,
    timeline: Option<TimelineBuilder>,
    comparer: Comparer,
    last_release: f64,
}

impl Collector {
    pub(crate) fn new(settings: &Simulator) -> Self {
        Self {
            period: settings.bounds(),
            timeline_steps: settings.timeline_steps,
            tallies: vec![Tally::default()],
            by_class: HashMap::new(),
            tally_of: Vec::new(),
            queue: QueueClock::default(),
            timeline: None,
            comparer: Comparer::default(),
            last_release: 0.0,
        }
    }

    #[inline(always)]
    fn change_queue(&mut self, tally: usize, by: isize, now: f64) {
        self.queue.change(by, now, &self.period);
        // Until a job has a class, the whole queue is that of the first tally.
        if self.tallies.len() > 1 {
            self.tallies[tally].queue.change(by, now, &self.period);
        }
    }

    fn tally_for(&mut self, class: &Label) -> Result<usize, Error> {
        if let Some(&index) = self.by_class.get(class) {
            return Ok(index);
        }
        if self.by_class.len() == Simulator::MAX_CLASSES {
            return Err(Error::Setting(format!(
                "the jobs have more than {} classes",
                Simulator::MAX_CLASSES
            )));
        }
        if self.by_class.is_empty() {
            self.tallies[0].queue = self.queue.clone();
        }
        self.by_class.insert(class.clone(), self.tallies.len());
        self.tallies.push(Tally {
            class: Some(class.clone()),
            ..Tally::default()
        });
        Ok(self.tallies.len() - 1)
    }

    pub(crate) fn finish(mut self, summary: Summary) -> Measurements {
        let span = summary
            .first_submit_s
            .and_then(|first| span(&self.period, first, self.last_release));
        let mut classes = Vec::new();
        if self.tallies.len() > 1 {
            let named = self
                .tallies
                .iter()
                .filter(|tally| tally.class.is_some() || tally.wait.count() > 0);
            classes.extend(named.map(|tally| tally.group(span, summary.nodes)));
            classes
                .sort_by(|a, b| (a.class.is_none(), &a.class).cmp(&(b.class.is_none(), &b.class)));
        }
        let mut all = Tally {
            queue: self.queue,
            ..std::mem::take(&mut self.tallies[0])
        };
        for tally in &self.tallies[1..] {
            all.wait.merge(&tally.wait);
            all.response.merge(&tally.response);
            all.slowdown.merge(&tally.slowdown);
            all.node_seconds += tally.node_seconds;
        }
        let timeline = self
            .timeline
            .map(|timeline| timeline.finish(summary.nodes))
            .unwrap_or_default();
        Measurements {
            overall: all.group(span, summary.nodes),
            classes,
            comparison: self.comparer.finish(&timeline),
            timeline,
            summary,
        }
    }
}

impl Monitor for Collector {
    #[inline]
    fn queued(&mut self, ticket: Ticket, job: &Job) -> Result<(), Error> {
        let index = job
            .class
            .as_ref()
            .map_or(Ok(0), |class| self.tally_for(class))?;
        if ticket.index() >= self.tally_of.len() {
            self.tally_of.resize(ticket.index() + 1, 0);
            self.timeline
                .get_or_insert_with(|| TimelineBuilder::new(job.submit, self.timeline_steps));
        }
        self.tally_of[ticket.index()] = index;
        self.change_queue(index, 1, job.submit);
        Ok(())
    }

    #[inline]
    fn started(&mut self, ticket: Ticket, now: f64) {
        self.change_queue(self.tally_of[ticket.index()], -1, now);
    }

    #[inline]
    fn released(&mut self, ticket: Ticket, job: &JobOutcome) {
        let (Some(run), Some(width), Some(slowdown)) =
            (&job.execution, job.width, job.bounded_slowdown())
        else {
            return;
        };
        let measured_wait = job
            .measured_wait
            .filter(|wait| (0.0..=Simulator::MAX_TIME).contains(wait));
        self.last_release = run.released;
        if let Some(timeline) = &mut self.timeline {
            timeline.add(job, measured_wait);
        }
        let tally = &mut self.tallies[self.tally_of[ticket.index()]];
        tally.node_seconds += f64::from(width) * overlap(run.allocated, run.released, &self.period);
        if self.period.contains(&job.submit) {
            tally.wait.push(run.start - job.submit);
            tally.response.push(run.end - job.submit);
            tally.slowdown.push(slowdown);
            if let Some(measured) = measured_wait {
                self.comparer.push(measured, run.start - job.submit);
            }
        }
    }
}
