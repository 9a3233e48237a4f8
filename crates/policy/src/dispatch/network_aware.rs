//! Gridloom's own policy: short tasks first, sent just in time, with the network counted.

use std::collections::{BTreeMap, BTreeSet};

use super::calendar::Calendar;
use super::ranking::Rank;
use super::{Decisions, Policy, Release, Request, View, entry};

mod groups;

use groups::Groups;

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
    groups: Option<Groups>,
}

/// What one slave can do for the next task.
#[derive(Debug, Clone, Copy)]
struct Offer {
    slave: usize,
    landing: f64,
    end: f64,
}

/// What would become of the next task's data on its way to one slave.
#[derive(Debug, Clone, Copy)]
struct Transfer {
    landing: f64,
    /// The seconds that it would spend in queues.
    queued: f64,
    /// The same if that is worth waiting out, and otherwise zero. Only our own traffic is: that of
    /// other masters may never end.
    congested: f64,
    grain: f64,
}

impl Transfer {
    /// Whether a slave whose first core is free at `ready` is open to the task.
    fn is_open(&self, ready: f64) -> bool {
        self.congested.max(ready - self.landing) <= self.grain
    }

    fn end(&self, ready: f64, processing: f64) -> f64 {
        ready.max(self.landing) + processing
    }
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

    fn ready(&self, slave: usize) -> f64 {
        self.calendar.ready(slave) + self.delay[slave]
    }

    /// Call this when a slave's calendar or delay has changed.
    fn refresh(&mut self, slave: usize) {
        let ready = self.ready(slave);
        if let Some(groups) = &mut self.groups {
            groups.set_ready(slave, ready);
        }
    }

    fn judge(&mut self, task: &Request, view: &View) -> Verdict {
        let (now, grain) = (view.now(), Self::grain(view.now()));
        let next_landing = self.landings.values().next().copied();
        let transfer_to = |slave: usize| {
            let time = view.transfer_time(slave, task.data);
            let queued = time - view.slaves()[slave].transfer_time(task.data);
            Transfer {
                landing: now + time,
                queued,
                congested: next_landing.map_or(0.0, |_| queued),
                grain,
            }
        };
        let candidates =
            (self.groups.as_mut()).and_then(|groups| groups.candidates(task, view, transfer_to));
        let all = 0..if candidates.is_some() {
            0
        } else {
            view.slaves().len()
        };

        let (mut best_open, mut best_end) = (None::<Offer>, f64::INFINITY);
        let mut opens_at = f64::INFINITY;
        for slave in all
            .chain(candidates.unwrap_or_default())
            .filter(|&it| view.slaves()[it].up)
        {
            let (transfer, ready) = (transfer_to(slave), self.ready(slave));
            let Transfer {
                landing,
                queued,
                congested,
                ..
            } = transfer;
            let end = transfer.end(ready, self.calendar.time_for(slave, task.work));
            if !transfer.is_open(ready) {
                let clear = next_landing.map_or(now, |next| next.min(now + congested));
                // Waiting brings no later landing until the queue has gone, so a tiny lead would
                // otherwise be waited out again and again.
                let pause = match ready - landing {
                    early if early > grain => early.max(queued / Self::LOOKS_PER_QUEUE),
                    early => early,
                };
                opens_at = opens_at.min(clear.max(now + pause));
            } else if best_open.is_none_or(|best| (end, slave) < (best.end, best.slave)) {
                best_open = Some(Offer {
                    slave,
                    landing,
                    end,
                });
            }
            best_end = best_end.min(end);
        }
        match best_open {
            Some(offer) if self.is_good_enough(&offer, best_end, task, view) => {
                Verdict::Send(offer)
            }
            _ => Verdict::WaitUntil(opens_at),
        }
    }

    /// Whether taking `offer` now costs no more than it gains: it moves each task behind forward by
    /// this one's share of the grid's time.
    fn is_good_enough(&self, offer: &Offer, best_end: f64, task: &Request, view: &View) -> bool {
        let holds_at = |throughput: f64| {
            let gain = (self.waiting.len() - 1) as f64 / throughput;
            offer.end <= best_end + gain + Self::grain(view.now())
        };
        if holds_at(f64::INFINITY) {
            return true;
        }
        if let Some((least, most)) = self
            .groups
            .as_ref()
            .map(|groups| groups.throughput(task, view))
            && most.is_finite()
            && holds_at(least) == holds_at(most)
        {
            return holds_at(most);
        }
        let up = view
            .slaves()
            .iter()
            .enumerate()
            .filter(|(_, slave)| slave.up);
        let throughputs = up.map(|(index, slave)| {
            let processing = self.calendar.time_for(index, task.work) / slave.cores.max(1) as f64;
            processing.max(task.data / slave.bandwidth).recip()
        });
        holds_at(throughputs.sum())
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
        self.groups = Groups::new(view, &self.calendar);
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let time_alone = || {
            (view.slaves().iter().enumerate())
                .map(|(at, slave)| {
                    slave.transfer_time(task.data) + self.calendar.time_for(at, task.work)
                })
                .fold(f64::INFINITY, f64::min)
        };
        let alone = (self.groups.as_ref()).map_or_else(time_alone, |it| it.time_alone(task, view));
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
        self.refresh(slave);
        self.settle_if_needed(decisions);
    }

    fn on_availability(&mut self, slave: usize, view: &View, decisions: &mut Decisions) {
        if let Some(groups) = &mut self.groups {
            groups.set_up(slave, view.slaves()[slave].up);
        }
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
                self.refresh(slave);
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
