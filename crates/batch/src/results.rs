//! Statistics of a run, per class and overall.

use std::collections::HashMap;
use std::ops::Range;

use gridloom_core::{JobOutcome, Label};
use gridloom_stats::{Digest, Snapshot};

use crate::comparison::Comparer;
use crate::queue_length::QueueClock;
use crate::recorder::ClassId;
use crate::summary::time_held;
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
    /// From joining the queue to start.
    pub wait_s: Option<Snapshot>,
    /// From joining the queue to end.
    pub response_s: Option<Snapshot>,
    /// max(1, response / max(run time, 10 s)).
    pub bounded_slowdown: Option<Snapshot>,
    /// How many of the group's jobs were waiting for nodes.
    pub queue_length: Option<QueueLength>,
    /// The share of the pool's time that the group held.
    pub utilisation_pct: Option<f64>,
}

#[derive(Debug, Clone, Default)]
struct GroupStatistics {
    class: Option<Label>,
    wait: Digest,
    response: Digest,
    slowdown: Digest,
    node_seconds: f64,
    queue: QueueClock,
}

impl GroupStatistics {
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

/// All that [`Measurements`] add to a [`Summary`].
#[derive(Debug, Clone, Default)]
pub(crate) struct Breakdown {
    period: Range<f64>,
    timeline_steps: usize,
    /// By class. The first is for jobs without one.
    groups: Vec<GroupStatistics>,
    ids: HashMap<Label, ClassId>,
    queue: QueueClock,
    timeline: Option<TimelineBuilder>,
    comparer: Comparer,
}

impl Breakdown {
    pub(crate) fn new(settings: &Simulator) -> Self {
        Self {
            period: settings.bounds(),
            timeline_steps: settings.timeline_steps,
            groups: vec![GroupStatistics::default()],
            ..Self::default()
        }
    }

    pub(crate) fn class(&mut self, class: &Label) -> Result<ClassId, Error> {
        if let Some(&id) = self.ids.get(class) {
            return Ok(id);
        }
        if self.ids.len() == Simulator::MAX_CLASSES {
            return Err(Error::Setting(format!(
                "the jobs have more than {} classes",
                Simulator::MAX_CLASSES
            )));
        }
        if self.ids.is_empty() {
            self.groups[0].queue = self.queue.clone();
        }
        let id = ClassId(self.groups.len() as u32);
        self.ids.insert(class.clone(), id);
        self.groups.push(GroupStatistics {
            class: Some(class.clone()),
            ..GroupStatistics::default()
        });
        Ok(id)
    }

    #[inline]
    pub(crate) fn change_queue(&mut self, class: ClassId, by: isize, now: f64) {
        (self.timeline).get_or_insert_with(|| TimelineBuilder::new(now, self.timeline_steps));
        self.queue.change(by, now, &self.period);
        // Until a job has a class, the whole queue is that of the first group.
        if !self.ids.is_empty()
            && let Some(group) = self.groups.get_mut(class.0 as usize)
        {
            group.queue.change(by, now, &self.period);
        }
    }

    #[inline]
    pub(crate) fn record(&mut self, class: ClassId, job: &JobOutcome) {
        let (Some(wait), Some(response), Some(width), Some(slowdown)) = (
            job.wait(),
            job.response(),
            job.width,
            job.bounded_slowdown(),
        ) else {
            return;
        };
        let measured_wait = job
            .measured_wait
            .filter(|wait| (0.0..=Simulator::MAX_TIME).contains(wait));
        if let Some(timeline) = &mut self.timeline {
            timeline.add(job, measured_wait);
        }
        let Some(group) = self.groups.get_mut(class.0 as usize) else {
            return;
        };
        group.node_seconds += f64::from(width) * time_held(job, &self.period);
        if self.period.contains(&job.submit) {
            group.wait.push(wait);
            group.response.push(response);
            group.slowdown.push(slowdown);
            if let Some(measured) = measured_wait {
                self.comparer.push(measured, wait);
            }
        }
    }

    pub(crate) fn finish(self, summary: Summary, span: Option<f64>) -> Measurements {
        let mut classes = Vec::new();
        if !self.ids.is_empty() {
            let listed = (self.groups.iter())
                .filter(|group| group.class.is_some() || group.wait.count() > 0);
            classes.extend(listed.map(|group| group.group(span, summary.nodes)));
            classes
                .sort_by(|a, b| (a.class.is_none(), &a.class).cmp(&(b.class.is_none(), &b.class)));
        }
        let mut groups = self.groups.into_iter();
        let mut all = GroupStatistics {
            queue: self.queue,
            ..groups.next().unwrap_or_default()
        };
        for group in groups {
            all.wait.merge(&group.wait);
            all.response.merge(&group.response);
            all.slowdown.merge(&group.slowdown);
            all.node_seconds += group.node_seconds;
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
