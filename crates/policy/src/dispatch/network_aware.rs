//! Gridloom's own policy: short tasks first, sent just in time, with the network counted.

use std::collections::{BTreeMap, BTreeSet};

use super::calendar::Calendar;
use super::ranking::Rank;
use super::{Decisions, Policy, Release, Request, View, entry};

/// Aims at the least mean turnaround, counting transfers and link queues as well as processing.
///
/// Tasks wait at the master, where they can still be reordered, and the one that an idle grid
/// would finish soonest goes first. A slave is *open* to it if the data would meet no queue on the
/// way and would not arrive before a core is free; so the next transfer overlaps the present
/// computation, and no queue builds up out of the master's reach. The task goes to the open slave
/// that finishes it first, unless waiting for a better one gains more than it costs the tasks
/// behind.
///
/// Large tasks wait for as long as smaller ones keep coming, and finish last: the policy does not
/// aim at the makespan or at the worst turnaround.
#[derive(Debug, Clone, Default)]
pub struct NetworkAware {
    waiting: BTreeMap<(Rank, u64), Request>,
    arrivals: u64,
    /// Kept in each slave's own time, which is the master's less that slave's `delay`.
    calendar: Calendar,
    /// How far each slave's results have fallen behind the calendar.
    delay: Vec<f64>,
    /// The booked end of each task that is out, by task index.
    ends: Vec<f64>,
    /// When the tasks on their way should reach their slaves.
    landings: BTreeMap<Rank, f64>,
    /// The timers that are set.
    alarms: BTreeSet<Rank>,
}

/// What one slave can do for the next task.
#[derive(Debug, Clone, Copy)]
struct Offer {
    slave: usize,
    landing: f64,
    end: f64,
}

enum Verdict {
    Send(Offer),
    WaitUntil(f64),
}

impl NetworkAware {
    /// A slave is looked at no more often than this in the time that its queue has left.
    const LOOKS_PER_QUEUE: f64 = 1024.0;

    /// Starts with an idle grid.
    pub fn new() -> Self {
        Self::default()
    }

    /// Times closer than this are the same instant, so that rounding sets no timers.
    fn grain(now: f64) -> f64 {
        1e-9 + now.abs() * 1e-12
    }

    fn judge(&self, task: &Request, view: &View) -> Verdict {
        let (now, grain) = (view.now(), Self::grain(view.now()));
        let next_landing = self.landings.values().next();
        let (mut best_open, mut best_end) = (None::<Offer>, f64::INFINITY);
        let (mut opens_at, mut throughput) = (f64::INFINITY, 0.0);
        for (index, slave) in view
            .slaves()
            .iter()
            .enumerate()
            .filter(|(_, slave)| slave.up)
        {
            let unhindered = slave.transfer_time(task.data);
            let transfer = view.transfer_time(index, task.data);
            let processing = self.calendar.time_for(index, task.work);
            let ready = self.calendar.ready(index) + self.delay[index];
            let end = ready.max(now + transfer) + processing;
            // Only our own traffic is worth waiting out: that of other masters may never end.
            let congested = next_landing.map_or(0.0, |_| transfer - unhindered);
            let early = ready - (now + transfer);
            if congested.max(early) > grain {
                let clear = next_landing.map_or(now, |&landing| landing.min(now + congested));
                // Waiting brings no later landing until the queue has gone, so a tiny lead would
                // otherwise be waited out again and again.
                let pause = match early > grain {
                    true => early.max((transfer - unhindered) / Self::LOOKS_PER_QUEUE),
                    false => early,
                };
                opens_at = opens_at.min(clear.max(now + pause));
            } else if best_open.is_none_or(|best| end < best.end) {
                best_open = Some(Offer {
                    slave: index,
                    landing: now + transfer,
                    end,
                });
            }
            best_end = best_end.min(end);
            let occupied =
                (processing / slave.cores.max(1) as f64).max(task.data / slave.bandwidth);
            throughput += occupied.recip();
        }
        // Leaving now moves each task behind forward by this one's share of the grid's time.
        let gain = (self.waiting.len() - 1) as f64 / throughput;
        match best_open {
            Some(offer) if offer.end <= best_end + gain + grain => Verdict::Send(offer),
            _ => Verdict::WaitUntil(opens_at),
        }
    }

    fn settle_if_needed(&self, decisions: &mut Decisions) {
        if !self.waiting.is_empty() {
            decisions.settle();
        }
    }
}

impl Policy for NetworkAware {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        *self = Self::new();
        self.calendar = Calendar::new(view);
        self.calendar.book_placements(view, |task, booking| {
            *entry(&mut self.ends, task.index()) = booking.end;
        });
        self.delay = vec![0.0; view.slaves().len()];
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let alone = (view.slaves().iter().enumerate())
            .map(|(at, slave)| {
                slave.transfer_time(task.data) + self.calendar.time_for(at, task.work)
            })
            .fold(f64::INFINITY, f64::min);
        self.arrivals += 1;
        self.waiting.insert((Rank::of(alone), self.arrivals), *task);
        decisions.settle();
    }

    fn on_release(
        &mut self,
        task: &Request,
        slave: usize,
        why: Release,
        view: &View,
        decisions: &mut Decisions,
    ) {
        if view.slaves()[slave].outstanding == 0 {
            self.calendar.clear(slave);
            self.delay[slave] = 0.0;
        } else if why == Release::Finished {
            let late = view.now() - view.slaves()[slave].latency - self.ends[task.id.index()];
            self.delay[slave] = self.delay[slave].max(late);
        }
        self.settle_if_needed(decisions);
    }

    fn on_availability(&mut self, _: usize, _: &View, decisions: &mut Decisions) {
        self.settle_if_needed(decisions);
    }

    fn on_timer(&mut self, _: u64, _: &View, decisions: &mut Decisions) {
        self.alarms.pop_first();
        self.settle_if_needed(decisions);
    }

    fn watches_network(&self) -> bool {
        true
    }

    /// Sends at most one task, since the view does not show the traffic of the present call.
    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
        let present = view.now() + Self::grain(view.now());
        while let Some(first) = self.landings.first_entry()
            && *first.get() <= present
        {
            first.remove();
        }
        let Some(&task) = self.waiting.values().next() else {
            return;
        };
        match self.judge(&task, view) {
            Verdict::Send(Offer { slave, landing, .. }) => {
                let booking = self
                    .calendar
                    .book(slave, landing - self.delay[slave], task.work);
                *entry(&mut self.ends, task.id.index()) = booking.end;
                self.landings.insert(Rank::of(landing), landing);
                self.waiting.pop_first();
                decisions.send(task.id, slave);
                self.settle_if_needed(decisions);
            }
            Verdict::WaitUntil(time) => {
                let alarm = Rank::of(time);
                if time.is_finite() && self.alarms.first().is_none_or(|first| alarm < *first) {
                    self.alarms.insert(alarm);
                    // A grain late, so that the transfer waited for has left the network.
                    decisions.wake_in(time - view.now() + Self::grain(time), 0);
                }
            }
        }
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
