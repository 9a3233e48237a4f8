//! When a master expects the cores of its slaves to fall free.

use std::collections::BTreeMap;

use super::ranking::Rank;
use super::speed_tree::SpeedTree;
use super::{Slave, TaskId, View};

/// The expected end of the last task on each core, for slaves that serve in arrival order.
#[derive(Debug, Clone, Default)]
pub(super) struct Calendar {
    /// Each slave with the mean speed of its cores and its earliest end, which is minus infinity
    /// while a core has no task at all.
    pub(super) slaves: SpeedTree,
    cores: Vec<Cores>,
    bookings: u64,
}

#[derive(Debug, Clone)]
struct Cores {
    count: usize,
    ends: BTreeMap<Ticket, f64>,
}

/// Names one booking.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(Rank, u64);

/// A task's place on a core.
#[derive(Debug, Clone, Copy)]
pub(super) struct Booking {
    pub(super) ticket: Ticket,
    pub(super) end: f64,
    pub(super) slave: usize,
    /// The booking that was last on that core before.
    follows: Option<(Ticket, f64)>,
}

impl Calendar {
    pub(super) fn new(view: &View) -> Self {
        let count = |slave: &Slave| slave.cores.max(1);
        let cores = |slave| Cores {
            count: count(slave),
            ends: BTreeMap::new(),
        };
        let slaves = view.slaves().iter();
        let speed = |slave: &Slave| slave.capacity / count(slave) as f64;
        let speeds: Vec<_> = slaves.clone().map(speed).collect();
        Self {
            slaves: SpeedTree::new(&speeds, f64::NEG_INFINITY),
            cores: slaves.map(cores).collect(),
            bookings: 0,
        }
    }

    /// Books the tasks that slaves already hold, as if each had only just arrived.
    pub(super) fn book_placements(&mut self, view: &View, mut booked: impl FnMut(TaskId, Booking)) {
        for (task, slave) in view.placements() {
            booked(task.id, self.book(slave, view.now(), task.work));
        }
    }

    /// The seconds that a core of `slave` needs for `work`.
    #[inline]
    pub(super) fn time_for(&self, slave: usize, work: f64) -> f64 {
        work / self.slaves.speed(slave)
    }

    /// When the first core of `slave` falls free.
    #[inline]
    pub(super) fn ready(&self, slave: usize) -> f64 {
        self.slaves.ready(slave)
    }

    /// Whether a core of `slave` has no booking.
    #[inline]
    pub(super) fn has_spare_core(&self, slave: usize) -> bool {
        self.slaves.ready(slave) == f64::NEG_INFINITY
    }

    pub(super) fn spare_cores(&self, slave: usize) -> usize {
        self.cores[slave].count - self.cores[slave].ends.len()
    }

    /// When `work` that reaches `slave` at `arrival` would be done.
    #[inline]
    pub(super) fn end(&self, slave: usize, arrival: f64, work: f64) -> f64 {
        self.slaves.ready(slave).max(arrival) + self.time_for(slave, work)
    }

    /// Puts `work` on the core of `slave` that falls free first.
    pub(super) fn book(&mut self, slave: usize, arrival: f64, work: f64) -> Booking {
        let end = self.end(slave, arrival, work);
        self.bookings += 1;
        let ticket = Ticket(Rank::of(end), self.bookings);
        let follows = match self.has_spare_core(slave) {
            true => None,
            false => self.cores[slave].ends.pop_first(),
        };
        self.cores[slave].ends.insert(ticket, end);
        self.refresh(slave);
        Booking {
            ticket,
            end,
            slave,
            follows,
        }
    }

    /// Takes back the latest booking that still stands.
    pub(super) fn undo(&mut self, booking: Booking) {
        self.cores[booking.slave].ends.extend(booking.follows);
        self.free(booking.slave, booking.ticket);
    }

    /// Frees the core on which `ticket` is the last booking, and says whether there is one.
    pub(super) fn free(&mut self, slave: usize, ticket: Ticket) -> bool {
        let freed = self.cores[slave].ends.remove(&ticket).is_some();
        self.refresh(slave);
        freed
    }

    /// Frees every core of `slave`.
    pub(super) fn clear(&mut self, slave: usize) {
        self.cores[slave].ends.clear();
        self.refresh(slave);
    }

    fn refresh(&mut self, slave: usize) {
        let Cores { count, ends } = &self.cores[slave];
        let first = ends.values().next().filter(|_| ends.len() == *count);
        let ready = first.copied().unwrap_or(f64::NEG_INFINITY);
        self.slaves.set_ready(slave, ready);
    }
}
