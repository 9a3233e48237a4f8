//! Jobs from the records of a trace.
//!
//! A Slurm log says the most: memory, GPUs, features, reservations and, in `SubmitLine`,
//! dependencies, begin times and array throttles. Nothing here reads when or where a job ran,
//! except to keep its recorded wait for the comparison.

mod record;
mod submit_line;

use std::collections::{HashMap, HashSet, VecDeque};

use gridloom_core::Label;
use gridloom_core::units::{format_count, format_counted};
use gridloom_trace::{Reader, Record};

use self::record::Wait;
use crate::Job;

/// The most jobs that are held back while a stopped one's next attempt is looked for, and the
/// fewest names that are remembered for dependencies.
const REMEMBERED: usize = 200_000;

/// The jobs of a trace, in memory.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Workload {
    /// The jobs, in the order of their submit times.
    pub jobs: Vec<Job>,
    /// What was assumed about them, in sentences.
    pub notes: Vec<String>,
    /// The Unix time of their second 0, if the trace gives it.
    pub start_time: Option<f64>,
}

/// Reads a whole trace.
///
/// # Errors
/// If the reader fails.
pub fn read(reader: Reader<'_>) -> Result<Workload, gridloom_trace::Error> {
    let start_time = reader.header().start_time;
    let mut source = Jobs::new(reader.records());
    let mut jobs = source.by_ref().collect::<Result<Vec<_>, _>>()?;
    jobs.sort_by(|a, b| a.base.submit.total_cmp(&b.base.submit));
    Ok(Workload {
        jobs,
        notes: source.notes(),
        start_time,
    })
}

/// Turns records into jobs as they are read, in the same order.
///
/// The attempts of a requeued job become one job, with the submission of the first and the run
/// time of the last. Where the log does not say why a job was not eligible at once, the job is
/// held until the time at which it became so.
#[derive(Debug)]
pub struct Jobs<I> {
    records: std::iter::Fuse<I>,
    /// The jobs that have not been given out, because the first of them may run again.
    held: VecDeque<Job>,
    given: usize,
    /// The jobs whose last attempt so far was stopped: their numbers, and whether it was resized.
    unfinished: HashMap<Label, (usize, bool)>,
    /// The names of recent jobs and arrays, and of those before them.
    names: [HashSet<Label>; 2],
    counts: Counts,
}

#[derive(Debug, Default)]
struct Counts {
    from_slurm: u64,
    with_eligible: u64,
    with_memory: u64,
    with_submit_line: u64,
    held_as_recorded: u64,
    later_attempts: u64,
    cut_short: u64,
}

impl<I: Iterator> Jobs<I> {
    /// The jobs of `records`, in which a job's attempts must come in their order.
    pub fn new(records: impl IntoIterator<IntoIter = I>) -> Self {
        Self {
            records: records.into_iter().fuse(),
            held: VecDeque::new(),
            given: 0,
            unfinished: HashMap::new(),
            names: Default::default(),
            counts: Counts::default(),
        }
    }

    /// What was assumed about the jobs so far, in sentences.
    pub fn notes(&self) -> Vec<String> {
        let counts = &self.counts;
        let lacks = |found: u64| counts.from_slurm > 0 && found == 0;
        let jobs = |count| format_counted(count, "job");
        let notes = [
            (counts.later_attempts > 0).then(|| format!(
                "The log has {} after a requeue. A job's attempts count as one job, which needs the run time of the last.",
                format_counted(counts.later_attempts, "attempt")
            )),
            (counts.cut_short > 0).then(|| format!(
                "The log shows {} stopped and not run again. Each needs only the time that it ran.",
                jobs(counts.cut_short)
            )),
            (counts.held_as_recorded > 0).then(|| format!(
                "The log does not say what delayed the eligibility of {} of the jobs, so each is held until its recorded time, even on a changed site.",
                format_count(counts.held_as_recorded)
            )),
            (lacks(counts.with_eligible) && lacks(counts.with_submit_line)).then(|| {
                "The log has neither `Eligible` nor `SubmitLine`, so every job is eligible when it is submitted.".into()
            }),
            lacks(counts.with_memory).then(|| "The log gives no job's memory, so each has the site's default.".into()),
        ];
        notes.into_iter().flatten().collect()
    }

    fn add(&mut self, record: &Record) {
        let state = record::text(record, "State")
            .unwrap_or_default()
            .to_ascii_uppercase();
        let was_resized = matches!(&*state, "RESIZING" | "RS");
        let was_stopped = matches!(
            &*state,
            "PREEMPTED" | "PR" | "REQUEUED" | "RQ" | "NODE_FAIL" | "NF"
        );
        let earlier = if self.unfinished.is_empty() {
            None
        } else {
            self.unfinished.remove(&record.job.id)
        };
        let number = match earlier {
            Some((number, continues)) => {
                self.counts.later_attempts += u64::from(!continues);
                merge(&mut self.held[number - self.given], record, continues);
                number
            }
            None => {
                let job = self.first_attempt(record, !state.is_empty());
                self.held.push_back(job);
                self.given + self.held.len() - 1
            }
        };
        if was_stopped || was_resized {
            self.unfinished
                .insert(record.job.id.clone(), (number, was_resized));
        }
    }

    fn first_attempt(&mut self, record: &Record, is_from_slurm: bool) -> Job {
        let (mut job, wait) = record::job(record, |name| {
            self.names.iter().any(|names| names.contains(name))
        });
        let (counts, has_submit_line) = (&mut self.counts, record.other("SubmitLine").is_some());
        counts.from_slurm += u64::from(is_from_slurm);
        counts.with_eligible += u64::from(record.job.eligible.is_some());
        counts.with_memory += u64::from(job.memory.is_some());
        counts.with_submit_line += u64::from(has_submit_line);
        if wait == Wait::Recorded {
            if job.base.eligible.is_none() && counts.with_eligible > 0 {
                // It was cancelled before it became eligible.
                job.base.eligible = job.cancel_after.map(|after| job.base.submit + after);
            }
            counts.held_as_recorded += u64::from(job.base.eligible > Some(job.base.submit));
        }
        if counts.with_submit_line > 0 {
            if self.names[0].len() > REMEMBERED {
                self.names = [HashSet::new(), std::mem::take(&mut self.names[0])];
            }
            self.names[0].insert(job.base.id.clone());
            self.names[0].extend(job.array.as_ref().map(|array| array.id.clone()));
        }
        job
    }
}

/// Adds a later attempt to a job, or the part of its run after a change of its size.
fn merge(job: &mut Job, later: &Record, continues: bool) {
    let (base, attempt) = (&mut job.base, &later.job);
    base.status = attempt.status;
    if record::never_ran(later) {
        return;
    }
    if continues {
        base.run_time = base
            .run_time
            .zip(attempt.run_time)
            .map(|(before, after)| before + after);
    } else {
        base.run_time = attempt.run_time;
        base.wait = attempt.wait.map(|wait| attempt.submit + wait - base.submit);
        job.cancel_after = None;
    }
}

impl<I: Iterator<Item = Result<Record, E>>, E> Iterator for Jobs<I> {
    type Item = Result<Job, E>;

    fn next(&mut self) -> Option<Self::Item> {
        let may_run_again = |jobs: &Self, job: &Job| {
            !jobs.unfinished.is_empty()
                && jobs
                    .unfinished
                    .get(&job.base.id)
                    .is_some_and(|&(number, _)| number == jobs.given)
        };
        while self.held.len() < REMEMBERED
            && self.held.front().is_none_or(|job| may_run_again(self, job))
        {
            match self.records.next() {
                Some(Ok(record)) => self.add(&record),
                Some(Err(error)) => return Some(Err(error)),
                None => break,
            }
        }
        let job = self.held.pop_front()?;
        if may_run_again(self, &job) {
            self.unfinished.remove(&job.base.id);
            self.counts.cut_short += 1;
        }
        self.given += 1;
        Some(Ok(job))
    }
}
