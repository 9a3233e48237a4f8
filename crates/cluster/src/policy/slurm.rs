//! When Slurm does what.

use std::sync::Arc;

use super::backfill::Backfill;
use super::main_pass::MainPass;
use super::priority::Priorities;
use super::queue::Queue;
use super::{Cluster, Decisions, Policy, Priority, Request};

/// After this many priority periods with no event, priorities rest until the next one.
const MAX_QUIET_PERIODS: f64 = 10_000.0;

/// Schedules as Slurm does, with the site's settings.
///
/// A main pass follows each end and submission, and goes through the whole queue at a fixed
/// interval. Backfill runs at its own interval, and priorities are calculated at theirs. Work that
/// could change nothing, because nothing has happened since it was last done, is left out.
#[derive(Debug, Clone, Default)]
pub struct Slurm {
    queue: Queue,
    priorities: Priorities,
    main_pass: MainPass,
    backfill: Backfill,
    /// Absent until the first pass.
    timers: Option<Timers>,
    any_released: bool,
    any_submitted: bool,
}

#[derive(Debug, Clone)]
struct Timers {
    /// When the scheduler was started.
    origin: f64,
    changes_seen: Option<u64>,
    ticks_seen: u64,
    last_change: f64,
    /// How long after a change a job can still become preemptable.
    longest_exemption: f64,
    next_priorities: f64,
    /// These two are infinite while there is nothing new to look at.
    next_full_pass: f64,
    next_backfill: f64,
    last_full_pass: f64,
    last_submit_pass: f64,
    last_backfill: f64,
}

impl Timers {
    fn new(cluster: &Cluster) -> Self {
        let site = cluster.site();
        let started = site
            .scheduler
            .started
            .map(|moment| moment.on_trace(cluster.start_time));
        let exemptions = site.qos.iter().filter_map(|qos| qos.preempt_exempt_time);
        Self {
            origin: started.unwrap_or(cluster.now),
            changes_seen: None,
            ticks_seen: 0,
            last_change: cluster.now,
            longest_exemption: exemptions.fold(site.preemption.exempt_time, f64::max),
            next_priorities: cluster.now,
            next_full_pass: f64::INFINITY,
            next_backfill: f64::INFINITY,
            last_full_pass: f64::NEG_INFINITY,
            last_submit_pass: f64::NEG_INFINITY,
            // The first cycle comes one interval after the start, even on an empty site.
            last_backfill: (started.into_iter())
                .flat_map(|time| [time, time + site.backfill.interval])
                .filter(|&time| time <= cluster.now)
                .fold(f64::NEG_INFINITY, f64::max),
        }
    }

    /// The last time up to `now` at which something that is done every `period` was due.
    fn tick(&self, now: f64, period: f64) -> f64 {
        self.origin + ((now - self.origin) / period).floor() * period
    }

    /// Sets the periodic passes going, since they have something new to look at.
    fn arm(&mut self, cluster: &Cluster) {
        let (site, now) = (cluster.site(), cluster.now);
        if site.scheduler.main_pass {
            let tick = self.tick(now, site.scheduler.interval);
            let is_now = tick == now && self.last_full_pass < now;
            let due = if is_now {
                now
            } else {
                tick + site.scheduler.interval
            };
            self.next_full_pass = self.next_full_pass.min(due);
        }
        if site.backfill.enabled {
            self.next_backfill = self.last_backfill + site.backfill.interval;
        }
    }

    fn notice_changes(&mut self, cluster: &Cluster) {
        if self.changes_seen.replace(cluster.changes) != Some(cluster.changes) {
            self.last_change = cluster.now;
            self.arm(cluster);
        }
        if std::mem::replace(&mut self.ticks_seen, cluster.ticks) != cluster.ticks {
            self.arm(cluster);
        }
    }
}

impl Slurm {
    /// The policy, with the site's priorities.
    pub fn new() -> Self {
        Self::default()
    }

    /// Orders the queue by `priority`, in place of the site's weights.
    #[must_use]
    pub fn with_priority(mut self, priority: impl Priority + 'static) -> Self {
        self.priorities.own = Some(Arc::new(priority));
        self
    }
}

impl Policy for Slurm {
    fn schedule(&mut self, decisions: &mut Decisions<'_>) {
        let now = decisions.now;
        let timers = self.timers.get_or_insert_with(|| Timers::new(decisions));
        let (settings, period) = (
            &decisions.site().scheduler,
            decisions.site().priority.period,
        );
        let (has_main_pass, depth, delay) =
            (settings.main_pass, settings.depth, settings.submit_delay);
        let last_timed_pass = timers
            .last_submit_pass
            .max(timers.tick(now, settings.interval));

        timers.notice_changes(decisions);
        let priorities_change = self.priorities.change_with_time(decisions);
        if priorities_change && now >= timers.next_priorities {
            timers.next_priorities = timers.tick(now, period) + period;
            self.priorities.update_fair_share(decisions);
            if self.queue.reorder(decisions, &mut self.priorities) {
                timers.arm(decisions);
            }
        }
        if now >= timers.next_full_pass {
            (timers.next_full_pass, timers.last_full_pass) = (f64::INFINITY, now);
            self.any_submitted = false;
            self.main_pass.run(&mut self.queue, u32::MAX, decisions);
        } else if has_main_pass {
            let submissions_are_due = self.any_submitted && now >= last_timed_pass + delay;
            if submissions_are_due {
                (timers.last_submit_pass, self.any_submitted) = (now, false);
            }
            if submissions_are_due || self.any_released {
                self.main_pass.run(&mut self.queue, depth, decisions);
            }
        }
        self.any_released = false;
        timers.notice_changes(decisions);
        if now >= timers.next_backfill {
            (timers.next_backfill, timers.last_backfill) = (f64::INFINITY, now);
            self.backfill.run(&mut self.queue, decisions);
            timers.notice_changes(decisions);
        }

        let any_queued = decisions.queue().len() > 0;
        if any_queued && now < timers.last_change + timers.longest_exemption {
            timers.arm(decisions);
        }
        decisions.wake_at(timers.next_full_pass);
        decisions.wake_at(timers.next_backfill);
        if has_main_pass && self.any_submitted {
            decisions.wake_at(last_timed_pass + delay);
        }
        if priorities_change && now - timers.last_change < MAX_QUIET_PERIODS * period {
            decisions.wake_at(timers.next_priorities);
        }
    }

    fn on_submit(&mut self, cluster: &Cluster, job: &Request) {
        self.queue.insert(cluster, job, &mut self.priorities);
        // Slurm does not notice a begin time pass. Such a job waits for the next pass.
        self.any_submitted |= job.submit == cluster.now;
    }

    fn on_release(&mut self, _: &Cluster, _: &Request) {
        self.any_released = true;
    }

    fn attach(&mut self, cluster: &Cluster) {
        *self = Self {
            priorities: Priorities::new(cluster, self.priorities.own.take()),
            ..Self::default()
        };
        cluster.queue().for_each(|job| self.on_submit(cluster, job));
        self.any_released = true;
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(self.clone()))
    }
}
