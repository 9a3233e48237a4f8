//! Policies that give each user a share of the grid in line with what they own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::ranking::{Rank, Standing, Tournament};
use super::{Decisions, Policy, Release, Report, ReportsNeeded, Request, TaskId, View, entry};

/// OSEP, M_OSEP and HOSEP. Each core counts as one machine, and runs one task at a time.
///
/// A free machine goes to the waiting user who is served worst, the first among equals. When none
/// is free, that user may take a machine from the user who is served best: its task is preempted,
/// loses its progress and waits again. Slaves are polled every 15 s, and only a task that a poll
/// has shown running can be preempted. Every preemption makes the shares more even, so they cannot
/// go on for ever. A user who owns nothing preempts nobody, but is served when a machine is free.
#[derive(Debug, Clone)]
pub struct OwnerShare {
    variant: Variant,
    accounts: Vec<Account>,
    /// The users who have tasks waiting, the worst served first.
    takers: BTreeSet<(Service, usize)>,
    /// The users who have tasks that can be preempted, the best served first.
    givers: BTreeSet<(Reverse<Service>, usize)>,
    /// The free cores of each slave. It is negative where an earlier policy left a queue.
    free: Vec<isize>,
    machines: Tournament,
    out: HashMap<(TaskId, usize), Placement>,
    /// Numbers arrivals and sendings, to order them.
    clock: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Variant {
    Osep,
    MOsep,
    Hosep,
}

/// One user. `owned` and `used` are machines under OSEP, and MFlop/s otherwise.
#[derive(Debug, Clone, Default)]
struct Account {
    owned: f64,
    used: f64,
    machines: usize,
    waiting: BTreeMap<(Rank, u64), Request>,
    /// The tasks seen running, with their slaves, in the order in which they would be preempted.
    exposed: BTreeMap<Exposure, (TaskId, usize)>,
}

/// How well a user is served. The second part orders those who own nothing under HOSEP.
type Service = (Rank, Rank);

type Exposure = (Rank, Reverse<u64>);

#[derive(Debug, Clone)]
struct Placement {
    exposure: Exposure,
    seen_running: bool,
    /// The task for which this one is being preempted. Its user is already charged for the machine.
    successor: Option<Request>,
}

impl Account {
    fn charge(&mut self, weight: f64) {
        self.machines += 1;
        self.used += weight;
    }

    fn credit(&mut self, weight: f64) {
        self.machines -= 1;
        // Without a machine the use is exactly zero, whatever rounding has left.
        self.used = if self.machines == 0 {
            0.0
        } else {
            self.used - weight
        };
    }
}

fn replace<T: Ord>(set: &mut BTreeSet<T>, old: Option<T>, new: Option<T>) {
    if old != new {
        old.map(|old| set.remove(&old));
        set.extend(new);
    }
}

impl OwnerShare {
    const POLL_PERIOD: f64 = 15.0;
    /// A gain smaller than this fraction is rounding, not a reason to preempt.
    const TOLERANCE: f64 = 1e-9;

    /// OSEP: service is machines used minus machines owned. Tasks go in arrival order. A user
    /// below their share takes the newest machine of a user above theirs.
    pub fn osep() -> Self {
        Self::with(Variant::Osep)
    }

    /// M_OSEP: service is power used minus power owned. The smallest task goes first. A user below
    /// their share takes the slowest machine of a user above theirs, if that narrows their gap.
    pub fn m_osep() -> Self {
        Self::with(Variant::MOsep)
    }

    /// HOSEP: service is power used over power owned. The smallest task goes to the fastest free
    /// machine. A user takes the slowest machine of the best served, if they are then still served
    /// less well than that user was.
    pub fn hosep() -> Self {
        Self::with(Variant::Hosep)
    }

    fn with(variant: Variant) -> Self {
        Self {
            variant,
            accounts: Vec::new(),
            takers: BTreeSet::new(),
            givers: BTreeSet::new(),
            free: Vec::new(),
            machines: Tournament::default(),
            out: HashMap::new(),
            clock: 0,
        }
    }

    /// What one core of `slave` counts for.
    fn weight(&self, slave: usize, view: &View) -> f64 {
        match self.variant {
            Variant::Osep => 1.0,
            Variant::MOsep | Variant::Hosep => view.slaves()[slave].power,
        }
    }

    fn service(&self, account: &Account) -> Service {
        let (service, tie) = match self.variant {
            Variant::Osep | Variant::MOsep => (account.used - account.owned, 0.0),
            Variant::Hosep if account.owned > 0.0 => (account.used / account.owned, 0.0),
            Variant::Hosep => (f64::INFINITY, account.used),
        };
        (Rank::of(service), Rank::of(tie))
    }

    fn is_fairer(&self, taker: &Account, giver: &Account, weight: f64) -> bool {
        let margin = weight * Self::TOLERANCE;
        let (lack, excess) = (taker.owned - taker.used, giver.used - giver.owned);
        match self.variant {
            Variant::Hosep => {
                (taker.used + weight + margin) * giver.owned < giver.used * taker.owned
            }
            _ => lack > margin && excess > margin && lack + excess > weight + margin,
        }
    }

    /// Changes the account of `user`, and their place among the takers and the givers.
    fn update<T>(&mut self, user: usize, change: impl FnOnce(&mut Account) -> T) -> T {
        let places = |this: &Self| {
            let account = &this.accounts[user];
            let service = this.service(account);
            let taker = (!account.waiting.is_empty()).then_some((service, user));
            (
                taker,
                (!account.exposed.is_empty()).then_some((Reverse(service), user)),
            )
        };
        entry(&mut self.accounts, user);
        let before = places(self);
        let result = change(&mut self.accounts[user]);
        let after = places(self);
        replace(&mut self.takers, before.0, after.0);
        replace(&mut self.givers, before.1, after.1);
        result
    }

    fn enqueue(&mut self, task: Request) {
        let size = if self.variant == Variant::Osep {
            0.0
        } else {
            task.work
        };
        self.clock += 1;
        let place = (Rank::of(size), self.clock);
        self.update(task.user, |account| account.waiting.insert(place, task));
    }

    /// Takes the next task of `user`, and charges them for a machine.
    fn dequeue(&mut self, user: usize, weight: f64) -> Request {
        let next = self.update(user, |account| {
            account.charge(weight);
            account.waiting.pop_first()
        });
        next.expect("the user has a waiting task").1
    }

    fn place(&mut self, task: TaskId, slave: usize, view: &View) {
        self.clock += 1;
        let placement = Placement {
            exposure: (Rank::of(self.weight(slave, view)), Reverse(self.clock)),
            seen_running: false,
            successor: None,
        };
        self.out.insert((task, slave), placement);
    }

    fn send(&mut self, task: TaskId, slave: usize, view: &View, decisions: &mut Decisions) {
        self.place(task, slave, view);
        decisions.send(task, slave);
    }

    fn offer(&mut self, index: usize, view: &View) {
        let slave = &view.slaves()[index];
        let standing = match slave.up && self.free[index] > 0 {
            true => Standing::Open,
            false => Standing::Closed,
        };
        let slowness = if self.variant == Variant::Hosep {
            -slave.power
        } else {
            0.0
        };
        self.machines.set(index, standing, Rank::of(slowness));
    }

    /// Takes a machine for `taker`, if that is fair.
    fn preempt(&mut self, taker: usize, view: &View, decisions: &mut Decisions) -> Option<()> {
        let &(_, giver) = self.givers.first().filter(|&&(_, giver)| giver != taker)?;
        let &(victim, slave) = self.accounts[giver].exposed.values().next()?;
        let weight = self.weight(slave, view);
        if !self.is_fairer(&self.accounts[taker], &self.accounts[giver], weight) {
            return None;
        }
        self.update(giver, |account| {
            account.exposed.pop_first();
            account.credit(weight);
        });
        self.out.get_mut(&(victim, slave))?.successor = Some(self.dequeue(taker, weight));
        decisions.preempt(victim, slave);
        Some(())
    }

    fn settle_if_needed(&self, decisions: &mut Decisions) {
        if !self.takers.is_empty() {
            decisions.settle();
        }
    }
}

impl Policy for OwnerShare {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        *self = Self::with(self.variant);
        self.free = view
            .slaves()
            .iter()
            .map(|slave| isize::try_from(slave.cores.max(1)).unwrap_or(isize::MAX))
            .collect();
        self.machines = Tournament::new(self.free.len());
        for (index, slave) in view.slaves().iter().enumerate() {
            self.offer(index, view);
            if let Some(owner) = slave.owner {
                let weight = self.weight(index, view);
                entry(&mut self.accounts, owner).owned += weight * self.free[index] as f64;
            }
        }
        for (task, slave) in view.placements() {
            let weight = self.weight(slave, view);
            entry(&mut self.accounts, task.user).charge(weight);
            self.free[slave] -= 1;
            self.offer(slave, view);
            self.place(task.id, slave, view);
        }
    }

    fn on_arrival(&mut self, task: &Request, _: &View, decisions: &mut Decisions) {
        self.enqueue(*task);
        decisions.settle();
    }

    fn on_release(
        &mut self,
        task: &Request,
        slave: usize,
        _: Release,
        view: &View,
        decisions: &mut Decisions,
    ) {
        let Some(placement) = self.out.remove(&(task.id, slave)) else {
            return;
        };
        let charged = match placement.successor {
            Some(next) if view.slaves()[slave].up => {
                return self.send(next.id, slave, view, decisions);
            }
            Some(next) => {
                self.enqueue(next);
                next.user
            }
            None => {
                self.update(task.user, |account| {
                    account.exposed.remove(&placement.exposure)
                });
                task.user
            }
        };
        let weight = self.weight(slave, view);
        self.update(charged, |account| account.credit(weight));
        self.free[slave] += 1;
        self.offer(slave, view);
        self.settle_if_needed(decisions);
    }

    fn on_report(&mut self, report: &Report, view: &View, decisions: &mut Decisions) {
        for task in report.running {
            if let Some(placement) = self.out.get_mut(&(task.id, report.slave))
                && placement.successor.is_none()
                && !placement.seen_running
                && view.holders(task.id).eq([report.slave])
            {
                placement.seen_running = true;
                let (exposure, victim) = (placement.exposure, (task.id, report.slave));
                self.update(task.user, |account| {
                    account.exposed.insert(exposure, victim)
                });
                self.settle_if_needed(decisions);
            }
        }
    }

    fn on_availability(&mut self, slave: usize, view: &View, decisions: &mut Decisions) {
        self.offer(slave, view);
        self.settle_if_needed(decisions);
    }

    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
        while let Some(&(_, user)) = self.takers.first() {
            if let Some(slave) = self.machines.winner() {
                let task = self.dequeue(user, self.weight(slave, view));
                self.free[slave] -= 1;
                self.offer(slave, view);
                self.send(task.id, slave, view, decisions);
            } else if self.preempt(user, view, decisions).is_none() {
                return;
            }
        }
    }

    /// A report can only lead to a preemption, and only for the user who is served worst.
    fn reports_needed(&self) -> ReportsNeeded {
        let may_preempt = |&(_, user): &(Service, usize)| {
            let Account {
                owned,
                used,
                machines,
                ..
            } = self.accounts[user];
            let floor = if self.variant == Variant::Hosep {
                0.0
            } else {
                used
            };
            owned > floor && machines < self.out.len()
        };
        match self.takers.first().is_some_and(may_preempt) {
            true => ReportsNeeded::All,
            false => ReportsNeeded::LatestTasks,
        }
    }

    fn poll_period(&self) -> Option<f64> {
        Some(Self::POLL_PERIOD)
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
