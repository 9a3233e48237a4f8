//! What the recorded schedule shows of the machine: its size over time, and its outages.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use gridloom_core::Job;

const WEEK: f64 = 604_800.0;
/// An idle machine is taken to be down once this many jobs have waited for it this long.
const OUTAGE_JOBS: i64 = 3;
const OUTAGE_TIME: f64 = 3600.0;
/// A machine is taken to have been smaller if it stayed under this share of its size for this many
/// weeks, and had a queue for at least half of that time.
const SMALLER_SHARE: f64 = 0.85;
const SMALLER_WEEKS: usize = 4;
/// Weeks are kept for a log of up to a century.
const MOST_WEEKS: usize = 5300;

/// A job joins the queue, starts or ends.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Change {
    time: f64,
    busy: i64,
    waiting: i64,
}

impl Eq for Change {}

impl Ord for Change {
    fn cmp(&self, other: &Self) -> Ordering {
        other.time.total_cmp(&self.time)
    }
}

impl PartialOrd for Change {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Week {
    peak: u64,
    time_with_queue: f64,
}

/// A time in which nothing ran though jobs were waiting.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Outage {
    pub(crate) time: Range<f64>,
    /// The jobs that were waiting at its end.
    pub(crate) waiting: u64,
}

/// Weeks at the start or the end of a log in which the machine seems to have been smaller.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Era {
    pub(crate) from: Option<f64>,
    pub(crate) until: Option<f64>,
    pub(crate) weeks: usize,
    pub(crate) peak: u64,
}

/// Plays the recorded starts and ends, and holds only those that are still to come.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sweep {
    history: History,
    coming: BinaryHeap<Change>,
    now: f64,
    busy: i64,
    waiting: i64,
    /// Since when the idle machine has had a queue, and for how long a long one.
    stopped: Option<(f64, f64)>,
}

/// The recorded schedule in brief. It is empty if the log records no waits.
#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    pub(crate) outages: Vec<Outage>,
    /// The most that jobs held at once.
    pub(crate) peak: u64,
    pub(crate) widest: u32,
    /// Whether the log says of any job when it became eligible.
    pub(crate) knows_eligibility: bool,
    submits: Option<Range<f64>>,
    weeks: Vec<Week>,
    jobs: u64,
    total_wait: f64,
    /// The integral of the waiting jobs times the width in use.
    busy_while_waiting: f64,
}

impl Sweep {
    /// Adds a job that held `width`. Jobs come in order of submission.
    pub(crate) fn add(&mut self, job: &Job, width: Option<u32>) {
        let known = |time: Option<f64>| time.filter(|time| (0.0..1e15).contains(time));
        let (Some(wait), Some(run_time), Some(width)) =
            (known(job.wait), known(job.run_time), width)
        else {
            return;
        };
        if self.history.submits.is_none() {
            self.now = job.submit;
        }
        self.history
            .submits
            .get_or_insert(job.submit..job.submit)
            .end = job.submit;
        self.play_before(job.submit);
        let start = job.submit + wait;
        let queued = job
            .eligible
            .map_or(job.submit, |time| time.max(job.submit).min(start));
        let waiting = i64::from(start > queued);
        let mut schedule = |time, busy, waiting| {
            self.coming.push(Change {
                time,
                busy,
                waiting,
            })
        };
        if start > queued {
            schedule(queued, 0, 1);
        }
        schedule(start, width.into(), -waiting);
        schedule(start + run_time, -i64::from(width), 0);
        let history = &mut self.history;
        history.jobs += 1;
        history.total_wait += start - queued;
        history.widest = history.widest.max(width);
        history.knows_eligibility |= job.eligible.is_some();
    }

    pub(crate) fn finish(mut self) -> History {
        self.play_before(f64::INFINITY);
        self.history
    }

    fn play_before(&mut self, time: f64) {
        while let Some(&change) = self.coming.peek().filter(|change| change.time < time) {
            self.coming.pop();
            if change.time > self.now {
                self.stay_until(change.time);
            }
            self.busy += change.busy;
            self.waiting += change.waiting;
        }
    }

    /// Notes that the present levels lasted until `time`.
    fn stay_until(&mut self, time: f64) {
        let (history, length) = (&mut self.history, time - self.now);
        let busy = self.busy.unsigned_abs();
        history.peak = history.peak.max(busy);
        history.busy_while_waiting += length * busy as f64 * self.waiting as f64;
        let (first, mut from) = (history.first_submit(), self.now);
        for index in ((from - first) / WEEK) as usize..MOST_WEEKS {
            if index >= history.weeks.len() {
                history.weeks.resize(index + 1, Week::default());
            }
            let (week, to) = (
                &mut history.weeks[index],
                time.min(first + (index + 1) as f64 * WEEK),
            );
            week.peak = week.peak.max(busy);
            week.time_with_queue += if self.waiting > 0 { to - from } else { 0.0 };
            from = to;
            if to == time {
                break;
            }
        }
        if busy == 0 && self.waiting > 0 {
            let (since, with_long_queue) = self.stopped.get_or_insert((self.now, 0.0));
            let was_outage = *with_long_queue >= OUTAGE_TIME;
            *with_long_queue += if self.waiting >= OUTAGE_JOBS {
                length
            } else {
                0.0
            };
            if *with_long_queue >= OUTAGE_TIME {
                history
                    .outages
                    .truncate(history.outages.len() - usize::from(was_outage));
                history.outages.push(Outage {
                    time: *since..time,
                    waiting: self.waiting.unsigned_abs(),
                });
            }
        } else {
            self.stopped = None;
        }
        self.now = time;
    }
}

impl History {
    /// The history of `jobs`, in order of submission, each with its width.
    pub(crate) fn of<'a>(jobs: impl IntoIterator<Item = (&'a Job, Option<u32>)>) -> Self {
        let mut sweep = Sweep::default();
        jobs.into_iter()
            .for_each(|(job, width)| sweep.add(job, width));
        sweep.finish()
    }

    fn first_submit(&self) -> f64 {
        self.submits.as_ref().map_or(0.0, |submits| submits.start)
    }

    pub(crate) fn mean_wait(&self) -> Option<f64> {
        (self.jobs > 0).then(|| self.total_wait / self.jobs as f64)
    }

    /// The mean width in use, as waiting jobs saw it.
    pub(crate) fn busy_while_jobs_waited(&self) -> Option<f64> {
        (self.total_wait > 0.0).then(|| self.busy_while_waiting / self.total_wait)
    }

    /// The times before a machine of `size` grew to it, and after it shrank. Eras nest: a smaller
    /// one lies within a larger one.
    pub(crate) fn smaller_eras(&self, size: u64) -> Vec<Era> {
        let Some(submits) = &self.submits else {
            return Vec::new();
        };
        // After the last submission a machine empties without shrinking.
        let count = (((submits.end - submits.start) / WEEK) as usize + 1).min(self.weeks.len());
        let (weeks, size) = (&self.weeks[..count], size.min(self.peak));
        let at = |week: usize| Some(submits.start + week as f64 * WEEK);
        let backwards: Vec<_> = weeks.iter().rev().copied().collect();
        let early = small_beginnings(weeks, size).map(|(weeks, peak)| Era {
            from: None,
            until: at(weeks),
            weeks,
            peak,
        });
        let late = small_beginnings(&backwards, size).map(|(weeks, peak)| Era {
            from: at(count - weeks),
            until: None,
            weeks,
            peak,
        });
        early.chain(late).collect()
    }
}

/// How many weeks at the beginning stayed well under `size` despite a queue, with their peak; then
/// the same within those weeks, and so on.
fn small_beginnings(weeks: &[Week], size: u64) -> impl Iterator<Item = (usize, u64)> {
    let smaller = move |&(within, size): &(usize, u64)| {
        let is_small = |week: &&Week| (week.peak as f64) < SMALLER_SHARE * size as f64;
        let small = &weeks[..weeks[..within].iter().take_while(is_small).count()];
        let with_queue: f64 = small.iter().map(|week| week.time_with_queue).sum();
        let was_held_back =
            small.len() >= SMALLER_WEEKS && with_queue >= 0.5 * small.len() as f64 * WEEK;
        let peak = small.iter().map(|week| week.peak).max()?;
        (was_held_back && small.len() < within).then_some((small.len(), peak))
    };
    std::iter::successors(smaller(&(weeks.len(), size)), smaller)
}
