//! What holds for a trace's jobs as a whole, found while they stream past.

use std::collections::{BTreeSet, BinaryHeap};
use std::hash::{DefaultHasher, Hash, Hasher};

use gridloom_core::units::{format_counted, format_duration};
use gridloom_lines::UNKNOWN_ID;

use crate::{Job, Label, Log, WarningKind};

/// What the jobs of a trace lack, and where they ran. It counts the jobs that passed the filters.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Census {
    /// The jobs.
    pub jobs: u64,
    /// Those that have a run time, but no time limit.
    pub without_time_limit: u64,
    /// Those that have no user.
    pub without_user: u64,
    /// Those that count their nodes, but not their processors.
    pub with_nodes_only: u64,
    /// The partitions that they name, up to [`MAX_NAMES`](Self::MAX_NAMES) of them.
    pub partitions: BTreeSet<Label>,
    /// The clusters that they name, up to [`MAX_NAMES`](Self::MAX_NAMES) of them.
    pub clusters: BTreeSet<Label>,
}

impl Census {
    /// The most partitions, or clusters, that are listed.
    pub const MAX_NAMES: usize = 1000;
}

/// Takes the [`Census`], and leaves it in the log when it is dropped.
pub(crate) struct Audit {
    census: Census,
    /// The bits of the earliest submit times, which order as the times do.
    earliest: BinaryHeap<u64>,
    latest: f64,
    log: Log,
}

impl Audit {
    /// The most jobs that can be called early.
    const MOST_EARLY: usize = 4096;

    pub(crate) fn new(log: &Log) -> Self {
        Self {
            census: Census::default(),
            earliest: BinaryHeap::new(),
            latest: 0.0,
            log: log.clone(),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, job: &Job, partition: Option<&Label>, cluster: Option<&Label>) {
        let census = &mut self.census;
        let has_limit = job.requested_time > Some(0.0);
        let has_width = job.processors.max(job.requested_processors) > Some(0);
        census.jobs += 1;
        census.without_time_limit += u64::from(job.run_time.is_some() && !has_limit);
        census.without_user += u64::from(job.user.is_none());
        census.with_nodes_only += u64::from(job.nodes.is_some() && !has_width);
        // A job that waits may name every partition that it would take.
        let partition = partition.filter(|_| job.run_time.is_some());
        for (names, name) in [
            (&mut census.partitions, partition),
            (&mut census.clusters, cluster),
        ] {
            if let Some(name) = name.filter(|name| !names.contains(name))
                && names.len() < Census::MAX_NAMES
            {
                names.insert(name.clone());
            }
        }
        let submit = job.submit.abs().to_bits();
        self.latest = self.latest.max(job.submit);
        if self.earliest.len() <= Self::MOST_EARLY {
            self.earliest.push(submit);
        } else if let Some(mut last) = self.earliest.peek_mut().filter(|last| submit < **last) {
            *last = submit;
        }
    }

    /// `sacct --starttime` includes the jobs that were queued or running then, however old. If a
    /// fiftieth of the jobs make up over a quarter of the span, every rate over it is too low.
    fn early_submissions(&mut self) -> Option<String> {
        const FEWEST_JOBS: u64 = 20;
        let times = std::mem::take(&mut self.earliest).into_sorted_vec();
        let times: Vec<_> = times.into_iter().map(f64::from_bits).collect();
        let most = ((self.census.jobs / 50) as usize).clamp(1, Self::MOST_EARLY);
        let first = *times.first()?;
        let (lead, span) = (times.get(most)? - first, self.latest - first);
        if self.census.jobs < FEWEST_JOBS || lead <= span / 4.0 {
            return None;
        }
        let early = times.partition_point(|time| time - first < 0.95 * lead);
        Some(format!(
            "the span grows from {} to {} because of {}, which lowers the offered load; if that is \
             not meant, as when `sacct --starttime` includes jobs that were already queued, give \
             the setting `since` {}s",
            format_duration(self.latest - times[early]),
            format_duration(span),
            format_counted(early as u64, "early submission"),
            (times[early] - first).floor(),
        ))
    }
}

impl Drop for Audit {
    fn drop(&mut self) {
        if let Some(message) = self.early_submissions() {
            self.log.state(WarningKind::EarlySubmit, message);
        }
        self.log.set_census(std::mem::take(&mut self.census));
    }
}

/// Finds the jobs that come twice, as they do where two dumps overlap.
pub(crate) struct Repeats {
    /// A hash of each job, at its number modulo the length. Jobs that are in order thus touch
    /// memory in order.
    seen: Vec<u64>,
    log: Log,
}

impl Repeats {
    /// How many job numbers back a job is remembered.
    const WINDOW: usize = 1 << 18;

    pub(crate) fn new(log: &Log) -> Self {
        Self {
            seen: vec![0; Self::WINDOW],
            log: log.clone(),
        }
    }

    #[inline]
    pub(crate) fn check(&mut self, job: &Job) {
        if job.id.as_text() == Some(UNKNOWN_ID) {
            return;
        }
        let id = id_number(&job.id);
        // The run time is left out, since a job that was running at the end of one dump has
        // a longer one in the next.
        let width = job.requested_processors.or(job.processors).unwrap_or(0);
        let hash = id.wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ job.submit.to_bits().rotate_left(17)
            ^ u64::from(width) << 32
            | 1;
        if std::mem::replace(&mut self.seen[id as usize % Self::WINDOW], hash) == hash {
            let detail = || format!("job {}", job.id);
            self.log.warn_with(WarningKind::Repeated, job.line, detail);
        }
    }
}

/// A job's own number, or a hash of its name.
#[inline]
pub(crate) fn id_number(id: &Label) -> u64 {
    id.as_number().unwrap_or_else(|| {
        let mut hasher = DefaultHasher::new();
        id.hash(&mut hasher);
        hasher.finish()
    })
}
