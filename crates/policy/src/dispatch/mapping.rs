//! The batch-mode heuristics of Maheswaran, Ali, Siegel, Hensgen and Freund (1999).

use std::collections::BTreeMap;

use super::calendar::{Booking, Calendar, Ticket};
use super::ranking::Rank;
use super::{Decisions, Policy, Release, Request, TaskId, View, entry};

mod shortlist;

use shortlist::{Choice, Shortlist};

/// Min-min, max-min and sufferage.
///
/// Tasks wait at the master. Whenever a core is free, the heuristic maps the waiting tasks to
/// slaves by their expected completion times, counting processing only. Those mapped to a free
/// core are sent; the others are mapped again next time, together with any newcomers, unless they
/// are more than 64. Among slaves that would finish a task at
/// the same time, one with a free core wins, then the faster, then the first.
#[derive(Debug, Clone)]
pub struct Mapping {
    heuristic: Heuristic,
    /// In the order in which the heuristic takes them.
    waiting: BTreeMap<Place, Request>,
    arrivals: u64,
    plan: Plan,
}

type Place = (Rank, u64);

#[derive(Debug, Clone, Copy)]
enum Heuristic {
    MinMin,
    MaxMin,
    Sufferage { window: usize },
}

impl Mapping {
    /// How many of the oldest waiting tasks [`sufferage`](Self::sufferage) compares.
    const SUFFERAGE_WINDOW: usize = 256;

    /// A mapping that puts more tasks than this behind busy cores before it has filled the free
    /// ones is final: those tasks are sent too, and wait at their slaves.
    const MAX_REMAPPED: usize = 64;

    /// Maps first the task that can finish earliest.
    pub fn min_min() -> Self {
        Self::with(Heuristic::MinMin)
    }

    /// Maps first the task whose earliest finish is latest.
    pub fn max_min() -> Self {
        Self::with(Heuristic::MaxMin)
    }

    /// In rounds, gives each slave that some tasks like best to the one that would lose most by
    /// going to its second best. It compares the 256 oldest waiting tasks.
    pub fn sufferage() -> Self {
        Self::sufferage_among(Self::SUFFERAGE_WINDOW)
    }

    /// [`sufferage`](Self::sufferage) among the `window` oldest waiting tasks. The time for each
    /// decision grows with the window.
    pub fn sufferage_among(window: usize) -> Self {
        let window = window.max(1);
        Self::with(Heuristic::Sufferage { window })
    }

    fn with(heuristic: Heuristic) -> Self {
        Self {
            heuristic,
            waiting: BTreeMap::new(),
            arrivals: 0,
            plan: Plan::default(),
        }
    }

    /// One mapping of the waiting tasks, as far as it concerns the free cores.
    fn map(&mut self, view: &View, decisions: &mut Decisions) {
        let Heuristic::Sufferage { window } = self.heuristic else {
            // A task's time is its work over a speed, so the smallest task can always finish
            // earliest and the largest latest: no search is needed.
            for (&place, task) in &self.waiting {
                if self.plan.free_cores == 0 {
                    break;
                }
                let slave = self.plan.best_slave(task, view);
                self.plan.assign(place, task, slave, view, decisions);
            }
            return;
        };
        let mut unmapped: Vec<_> = self.waiting.iter().take(window).collect();
        let (mut claims, mut choices) = (BTreeMap::new(), Vec::new());
        while self.plan.free_cores > 0 && !unmapped.is_empty() {
            let works = unmapped.iter().map(|(_, task)| task.work);
            self.plan.shortlist.draw_up(&self.plan.calendar, view);
            self.plan.shortlist.choose(works, &mut choices);
            for (at, &Choice { slave, sufferage }) in choices.iter().enumerate() {
                let claim = claims.entry(slave).or_insert((at, sufferage));
                if sufferage > claim.1 {
                    *claim = (at, sufferage);
                }
            }
            let mut winners: Vec<_> = claims
                .iter()
                .map(|(&slave, &(at, _))| (at, slave))
                .collect();
            winners.sort_unstable();
            for (removed, (at, slave)) in winners.into_iter().enumerate() {
                let (&place, task) = unmapped.remove(at - removed);
                self.plan.assign(place, task, slave, view, decisions);
            }
            claims.clear();
        }
    }
}

/// The tasks that are out, and during a mapping those that are pencilled in behind them.
#[derive(Debug, Clone, Default)]
struct Plan {
    calendar: Calendar,
    /// By task index.
    tickets: Vec<Ticket>,
    /// Those of the copies that an earlier policy sent.
    inherited: BTreeMap<(TaskId, usize), Ticket>,
    /// Of the slaves that are up.
    free_cores: usize,
    shortlist: Shortlist,
    pencilled: Vec<(Place, TaskId, Booking)>,
    sent: Vec<Place>,
}

impl Plan {
    /// Some slave is up, since it has a free core.
    fn best_slave(&self, task: &Request, view: &View) -> usize {
        let offer = |ready: f64, speed: f64| {
            let end = ready.max(view.now()) + task.work / speed;
            (end, ready > f64::NEG_INFINITY, -speed)
        };
        let (limit, is_up) = ((f64::INFINITY, true, 0.0), |slave: usize| {
            view.slaves()[slave].up
        });
        let best = self.calendar.slaves.least_below(limit, &offer, is_up);
        best.map_or(0, |(_, slave)| slave)
    }

    fn assign(
        &mut self,
        place: Place,
        task: &Request,
        slave: usize,
        view: &View,
        out: &mut Decisions,
    ) {
        let starts_now = self.calendar.has_spare_core(slave);
        let booking = self.calendar.book(slave, view.now(), task.work);
        if starts_now {
            self.free_cores -= 1;
            self.send((place, task.id, booking), out);
        } else {
            self.pencilled.push((place, task.id, booking));
        }
    }

    fn send(&mut self, (place, task, booking): (Place, TaskId, Booking), out: &mut Decisions) {
        *entry(&mut self.tickets, task.index()) = booking.ticket;
        self.sent.push(place);
        out.send(task, booking.slave);
    }

    /// Ends a mapping. Repeating a long one for every free core would take quadratic time.
    fn conclude(&mut self, out: &mut Decisions) {
        if self.pencilled.len() > Mapping::MAX_REMAPPED {
            for pencilled in std::mem::take(&mut self.pencilled) {
                self.send(pencilled, out);
            }
        }
        while let Some((.., booking)) = self.pencilled.pop() {
            self.calendar.undo(booking);
        }
    }
}

impl Policy for Mapping {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        *self = Self::with(self.heuristic);
        self.plan.calendar = Calendar::new(view);
        self.plan.calendar.book_placements(view, |task, booking| {
            self.plan
                .inherited
                .insert((task, booking.slave), booking.ticket);
        });
        let working = (0..view.slaves().len()).filter(|&slave| view.slaves()[slave].up);
        self.plan.free_cores = working
            .map(|slave| self.plan.calendar.spare_cores(slave))
            .sum();
    }

    fn on_arrival(&mut self, task: &Request, _: &View, decisions: &mut Decisions) {
        let rank = Rank::of(match self.heuristic {
            Heuristic::MinMin => task.work,
            Heuristic::MaxMin => -task.work,
            Heuristic::Sufferage { .. } => 0.0,
        });
        self.arrivals += 1;
        self.waiting.insert((rank, self.arrivals), *task);
        if self.plan.free_cores > 0 {
            decisions.settle();
        }
    }

    fn on_release(
        &mut self,
        task: &Request,
        slave: usize,
        _: Release,
        view: &View,
        decisions: &mut Decisions,
    ) {
        let inherited = self.plan.inherited.remove(&(task.id, slave));
        let ticket = inherited.unwrap_or_else(|| self.plan.tickets[task.id.index()]);
        let freed = self.plan.calendar.free(slave, ticket);
        self.plan.free_cores += usize::from(freed && view.slaves()[slave].up);
        if !self.waiting.is_empty() {
            decisions.settle();
        }
    }

    fn on_availability(&mut self, slave: usize, view: &View, decisions: &mut Decisions) {
        let cores = self.plan.calendar.spare_cores(slave);
        match view.slaves()[slave].up {
            true => self.plan.free_cores += cores,
            false => self.plan.free_cores -= cores,
        }
        decisions.settle();
    }

    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
        loop {
            let beyond_window = match self.heuristic {
                Heuristic::Sufferage { window } => self.waiting.len() > window,
                _ => false,
            };
            self.map(view, decisions);
            self.plan.conclude(decisions);
            let again = beyond_window && !self.plan.sent.is_empty() && self.plan.free_cores > 0;
            for place in self.plan.sent.drain(..) {
                self.waiting.remove(&place);
            }
            if !again {
                return;
            }
        }
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
