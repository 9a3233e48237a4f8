//! What a policy may see.

use std::cell::Cell;
use std::fmt;

use gridloom_core::Label;
use gridloom_random::Seed;

use super::Traffic;
use super::ledger::Ledger;

/// A task's identity at one master, from its arrival to its result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId {
    pub(super) slot: u32,
    pub(super) generation: u32,
}

impl TaskId {
    /// A small number that no other open task of this master has, for indexing a `Vec`. It is
    /// given to another task once this one has finished.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// A task as its master knows it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// What decisions call it. [`Dispatcher::submit`](super::Dispatcher::submit) sets this.
    pub id: TaskId,
    /// When it was first submitted, in seconds.
    pub submit: f64,
    /// What it computes, in MFlop.
    pub work: f64,
    /// What must reach its host first, in Mbit.
    pub data: f64,
    /// Who submitted it, as an index into [`View::users`].
    pub user: usize,
}

impl Request {
    /// A task of user 0.
    #[inline]
    pub fn new(submit: f64, work: f64, data: f64) -> Self {
        Self {
            id: TaskId::default(),
            submit,
            work,
            data,
            user: 0,
        }
    }

    /// Sets [`user`](Self::user).
    #[inline]
    #[must_use]
    pub fn with_user(mut self, user: usize) -> Self {
        self.user = user;
        self
    }
}

/// A host, or another master, that takes tasks from this master.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Slave {
    /// Its name in the model.
    pub name: Label,
    /// The nominal power of one core, in MFlop/s.
    pub power: f64,
    /// The power of one core that background load leaves, in MFlop/s.
    pub speed: f64,
    /// The tasks that it can run at once; for a master, those of all the hosts beneath it.
    pub cores: usize,
    /// The speeds of all those cores together, in MFlop/s.
    pub capacity: f64,
    /// Whether it passes tasks on to slaves of its own.
    pub is_master: bool,
    /// Its owner, as an index into [`View::users`].
    pub owner: Option<usize>,
    /// The sum of the latencies on the route to it, in seconds.
    pub latency: f64,
    /// The rate of one transfer over that whole route when it is otherwise idle, in Mbit/s.
    pub bandwidth: f64,
    /// The mean nominal bandwidth of the route's elements, in Mbit/s.
    pub mean_bandwidth: f64,
    /// False from a failure to its repair.
    pub up: bool,
    /// The tasks sent to it and not yet released.
    pub outstanding: usize,
    /// Their work, in MFlop.
    pub outstanding_work: f64,
}

impl Slave {
    /// An unloaded host with one core of `power` MFlop/s, that data reaches in no time.
    pub fn new(name: impl Into<Label>, power: f64) -> Self {
        Self {
            name: name.into(),
            power,
            speed: power,
            cores: 1,
            capacity: power,
            is_master: false,
            owner: None,
            latency: 0.0,
            bandwidth: f64::INFINITY,
            mean_bandwidth: f64::INFINITY,
            up: true,
            outstanding: 0,
            outstanding_work: 0.0,
        }
    }

    /// Sets the fraction of its power that other work takes.
    #[must_use]
    pub fn with_load(mut self, load: f64) -> Self {
        self.speed = self.power * (1.0 - load);
        let cores = self.cores;
        self.with_cores(cores)
    }

    /// Sets [`cores`](Self::cores), and the capacity to match.
    #[must_use]
    pub fn with_cores(mut self, cores: usize) -> Self {
        self.cores = cores;
        self.capacity = self.speed * cores as f64;
        self
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(mut self, user: usize) -> Self {
        self.owner = Some(user);
        self
    }

    /// Puts it behind one link of `bandwidth` Mbit/s and `latency` seconds.
    #[must_use]
    pub fn with_link(mut self, bandwidth: f64, latency: f64) -> Self {
        (self.bandwidth, self.mean_bandwidth, self.latency) = (bandwidth, bandwidth, latency);
        self
    }

    /// The seconds that one core needs for `work` MFlop.
    #[inline]
    pub fn time_for(&self, work: f64) -> f64 {
        work / self.speed
    }

    /// The seconds that `data` Mbit need to reach it over an idle network.
    #[inline]
    pub fn transfer_time(&self, data: f64) -> f64 {
        self.latency + data / self.bandwidth
    }
}

/// Someone who submits tasks or owns slaves, as one master knows them.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct User {
    /// Their name, if the simulator gave one.
    pub name: Option<Label>,
    /// Their tasks that have reached this master. A task that comes back is not counted again.
    pub submitted: u64,
    /// Those whose result has arrived.
    pub completed: u64,
    /// How many of this master's slaves they own.
    pub owned_slaves: usize,
    /// The nominal power of all the cores of those slaves, in MFlop/s.
    pub owned_power: f64,
}

/// The state of one master and its slaves.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) now: f64,
    pub(super) ledger: &'a Ledger,
    pub(super) network: Option<&'a dyn Traffic>,
    /// Where a policy's question about a slave that does not exist is noted.
    pub(super) unknown_slave: Option<&'a Cell<Option<usize>>>,
}

impl<'a> View<'a> {
    /// The simulated time, in seconds.
    #[inline]
    pub fn now(&self) -> f64 {
        self.now
    }

    /// The slaves, in the model's order. There is at least one.
    #[inline]
    pub fn slaves(&self) -> &'a [Slave] {
        &self.ledger.slaves
    }

    /// The users known so far; the list grows as tasks arrive.
    #[inline]
    pub fn users(&self) -> &'a [User] {
        &self.ledger.users
    }

    /// The seed for this master's random choices.
    pub fn seed(&self) -> Seed {
        self.ledger.seed
    }

    /// The task called `id`, unless it has finished.
    #[inline]
    pub fn task(&self, id: TaskId) -> Option<Request> {
        self.ledger.task(id)
    }

    /// The tasks that no slave holds, in order of submit time. This looks at every open task.
    pub fn waiting(&self) -> Vec<Request> {
        let waits = |task: &Request| self.ledger.holder(task.id).is_none();
        let mut tasks: Vec<_> = self.ledger.tasks().filter(waits).collect();
        tasks.sort_by(|a, b| a.submit.total_cmp(&b.submit));
        tasks
    }

    /// Each task that is out, with the slave that holds it; a replicated task comes once for each
    /// copy. This looks at every open task.
    pub fn placements(&self) -> impl Iterator<Item = (Request, usize)> + use<'a> {
        let ledger = self.ledger;
        (ledger.tasks()).flat_map(|task| ledger.holders(task.id).map(move |slave| (task, slave)))
    }

    /// The slaves that hold a copy of `task`.
    pub fn holders(&self, task: TaskId) -> impl Iterator<Item = usize> + use<'a> {
        self.ledger.holders(task)
    }

    /// The seconds that `data` Mbit sent now would need to reach `slave`, with the queues on the
    /// way if the simulator knows them. Tasks sent from the present call are not yet in them.
    ///
    /// For a slave that does not exist the answer is infinite, and the policy's call ends in
    /// [`Error::UnknownSlave`](super::Error::UnknownSlave).
    #[inline]
    pub fn transfer_time(&self, slave: usize, data: f64) -> f64 {
        match (self.ledger.slaves.get(slave), self.network) {
            (Some(_), Some(network)) => network.transfer_time(self.now, slave, data),
            (Some(slave), None) => slave.transfer_time(data),
            (None, _) => {
                self.unknown_slave.inspect(|note| note.set(Some(slave)));
                f64::INFINITY
            }
        }
    }

    /// The first slave with the least `cost`. Failed slaves count only if all have failed.
    pub fn best_slave(&self, mut cost: impl FnMut(&Slave) -> f64) -> usize {
        self.best_index(|index| cost(&self.ledger.slaves[index]))
    }

    /// Like [`best_slave`](Self::best_slave), for a cost that is a function of the slave's index.
    #[inline]
    pub fn best_index(&self, mut cost: impl FnMut(usize) -> f64) -> usize {
        let all_down = self.ledger.down == self.ledger.slaves.len();
        let mut best = None;
        for (index, slave) in self.ledger.slaves.iter().enumerate() {
            if slave.up || all_down {
                let cost = cost(index);
                if best.is_none_or(|(least, _)| cost < least) {
                    best = Some((cost, index));
                }
            }
        }
        best.map_or(0, |(_, index)| index)
    }

    /// Whether any slave is up.
    #[inline]
    pub fn any_up(&self) -> bool {
        self.ledger.down < self.ledger.slaves.len()
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("now", &self.now)
            .field("slaves", &self.slaves())
            .field("users", &self.users())
            .finish_non_exhaustive()
    }
}
