//! The state of a site in a run: what a policy sees, and what its decisions change.

mod accounts;
mod calendar;
mod limits;
mod obstacle;
mod occupancy;
mod placement;
mod request;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

pub(crate) use accounts::{Accounts, Member, Usage};
pub(crate) use calendar::Calendar;
pub(crate) use limits::{Amounts, Charge, Counters, Measure, Resource, Scope};
pub(crate) use occupancy::{GpuCounts, Host, Occupancy, Room, Shape};
pub use placement::{NodeChoice, Offer};
pub(crate) use placement::{Order, Placer};
pub(crate) use request::Run;
pub use request::{Request, Ticket};

use crate::admission::{Demand, Needs};
use crate::layout::Layout;
use crate::node_set::NodeSet;
use crate::{Job, Resources, Share, Simulator, Site};

/// Seconds, as a key to sort by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Time(pub(crate) f64);

impl Eq for Time {}

impl Ord for Time {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Time {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A site with its queued and running jobs. Jobs that are not eligible yet are not in the queue.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) layout: Arc<Layout>,
    pub(crate) now: f64,
    /// The Unix time of second 0.
    pub(crate) start_time: f64,
    pub(crate) occupancy: Occupancy,
    pub(crate) calendar: Calendar,
    pub(crate) accounts: Accounts,
    pub(crate) counters: Counters,
    /// Counts every change that could let a job start, so that a policy can tell if there was one.
    pub(crate) changes: u64,
    /// Counts the times that limits may have eased with time alone.
    pub(crate) ticks: u64,
    node_choice: Option<Arc<dyn NodeChoice>>,
    /// By node type.
    gpus_held: Vec<u64>,
    /// By ticket index.
    jobs: Vec<Option<Request>>,
    /// By ticket index: the job's key in `queue`, or 0.
    places: Vec<u64>,
    vacant: Vec<u32>,
    submitted: u64,
    queue: BTreeMap<u64, Ticket>,
    /// By expected end.
    running: BTreeSet<(Time, Ticket)>,
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Cluster").field("now", &self.now()))
            .field("queued", &self.queue.len())
            .field("running", &self.running.len())
            .finish_non_exhaustive()
    }
}

impl Cluster {
    /// The time, in seconds.
    #[inline]
    pub fn now(&self) -> f64 {
        if self.now.is_finite() { self.now } else { 0.0 }
    }

    /// The site.
    pub fn site(&self) -> &Site {
        &self.layout.site
    }

    /// The cores that no job holds, on open and closed nodes alike.
    pub fn free_cores(&self) -> u32 {
        self.occupancy.free_cores()
    }

    /// The queued jobs, in the order in which they joined the queue.
    pub fn queue(&self) -> impl DoubleEndedIterator<Item = &Request> + ExactSizeIterator {
        self.queue.values().map(|&ticket| self.request(ticket))
    }

    /// The running jobs, in the order of their expected ends.
    pub fn running(&self) -> impl DoubleEndedIterator<Item = &Request> + ExactSizeIterator {
        self.running.iter().map(|&(_, ticket)| self.request(ticket))
    }

    /// The job with this ticket, unless it has left.
    pub fn job(&self, ticket: Ticket) -> Option<&Request> {
        self.jobs
            .get(ticket.index())?
            .as_ref()
            .filter(|job| job.ticket == ticket)
    }

    /// Whether the job with this ticket is in the queue.
    pub fn is_queued(&self, ticket: Ticket) -> bool {
        self.job(ticket).is_some() && self.place(ticket) != 0
    }

    pub(crate) fn new(settings: &Simulator) -> Self {
        let layout = &settings.layout;
        Self {
            layout: Arc::clone(layout),
            now: f64::NEG_INFINITY,
            start_time: settings.start_time,
            occupancy: layout.empty.clone(),
            calendar: Calendar::new(layout, settings.start_time),
            accounts: Accounts::new(&layout.site),
            counters: Counters::new(layout.site.priority.half_life),
            changes: 0,
            ticks: 0,
            node_choice: settings.node_choice.clone(),
            gpus_held: vec![0; layout.types.len()],
            jobs: Vec::new(),
            places: Vec::new(),
            vacant: Vec::new(),
            submitted: 0,
            queue: BTreeMap::new(),
            running: BTreeSet::new(),
        }
    }

    /// A job that is known not to have left.
    #[inline]
    pub(crate) fn request(&self, ticket: Ticket) -> &Request {
        self.jobs[ticket.index()]
            .as_ref()
            .expect("the job has not left")
    }

    pub(crate) fn request_mut(&mut self, ticket: Ticket) -> &mut Request {
        self.jobs[ticket.index()]
            .as_mut()
            .expect("the job has not left")
    }

    /// A number for this stay in the queue of the job in the ticket's slot; 0 if it is not queued.
    #[inline]
    pub(crate) fn place(&self, ticket: Ticket) -> u64 {
        self.places[ticket.index()]
    }

    /// Every job that has not left, eligible or not.
    pub(crate) fn tickets(&self) -> impl Iterator<Item = Ticket> {
        self.jobs.iter().flatten().map(|job| job.ticket)
    }

    pub(crate) fn job_count(&self) -> usize {
        self.jobs.len() - self.vacant.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.job_count() == 0
    }

    /// The running jobs that are expected to end after `time`, soonest first.
    pub(crate) fn ending_after(&self, time: f64) -> impl Iterator<Item = &Request> {
        let last = Ticket {
            serial: u64::MAX,
            slot: 0,
        };
        self.running
            .range((Time(time), last)..)
            .map(|&(_, ticket)| self.request(ticket))
    }

    pub(crate) fn add(&mut self, job: &Job, needs: Arc<Needs>, never_starts: bool) -> Ticket {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.jobs.push(None);
            self.places.push(0);
            self.jobs.len() as u32 - 1
        });
        self.submitted += 1;
        let ticket = Ticket {
            serial: self.submitted,
            slot,
        };
        self.jobs[ticket.index()] = Some(Request {
            ticket,
            id: job.base.id.clone(),
            submit: job.base.submit,
            eligible: job.base.submit,
            user: job.base.user.clone(),
            class: job.base.class.clone(),
            array: job.array.as_ref().map(|array| array.id.clone()),
            nice: job.nice,
            never_starts,
            needs,
            run: None,
        });
        ticket
    }

    /// Forgets a job that is neither queued nor running.
    pub(crate) fn remove(&mut self, ticket: Ticket) {
        self.jobs[ticket.index()] = None;
        self.vacant.push(ticket.slot);
    }

    pub(crate) fn enqueue(&mut self, ticket: Ticket) {
        self.changes += 1;
        self.places[ticket.index()] = self.changes;
        self.queue.insert(self.changes, ticket);
    }

    pub(crate) fn dequeue(&mut self, ticket: Ticket) {
        self.changes += 1;
        self.queue
            .remove(&std::mem::take(&mut self.places[ticket.index()]));
    }

    /// Sets `usable` to the nodes that the calendar leaves to a job that starts at `start`.
    #[inline]
    pub(crate) fn usable(&self, demand: &Demand, start: f64, usable: &mut NodeSet) {
        self.calendar
            .usable(demand.reservation.as_ref(), start, demand.estimate, usable);
        if let Some(own) =
            self.counters
                .confinement(&demand.charges, &demand.amounts, self.layout.size)
        {
            usable.intersect(&own);
        }
    }

    /// The nodes for a job that fits on the `usable` nodes of `occupancy`.
    pub(crate) fn choose(
        &self,
        placer: &mut Placer,
        (job, demand): (&Request, &Demand),
        occupancy: &Occupancy,
        usable: &NodeSet,
    ) -> Vec<Share> {
        let least_loaded = self.layout.site.scheduler.least_loaded
            || self.layout.partitions[demand.partition]
                .settings
                .least_loaded;
        let order = match &self.node_choice {
            Some(choice) => Order::Own(&**choice, job),
            None if least_loaded => Order::LeastLoaded,
            None => Order::BestFit,
        };
        placer.place(occupancy, (&demand.shape, &demand.hosts), usable, order)
    }

    /// The run of a job on `shares` from now, unless that would pass a limit.
    pub(crate) fn run_on(
        &self,
        job: &Request,
        demand: usize,
        mut shares: Vec<Share>,
    ) -> Option<Run> {
        let (index, demand) = (demand, &job.needs.demands[demand]);
        shares.sort_unstable_by_key(|share| share.first);
        let held = Resources::of(&shares);
        let mut amounts = Amounts {
            nodes: held.nodes.into(),
            cores: held.cores.into(),
            memory_mb: held.memory_mb as f64,
            gpus: held.gpus as f64,
            ..demand.amounts.clone()
        };
        amounts.billing = self.layout.bill(demand.partition, &amounts);
        let is_allowed = self
            .counters
            .allow(&demand.charges, &amounts, demand.estimate, self.now)
            && self.counters.allow_nodes(&demand.charges, &shares);
        is_allowed.then_some(Run {
            demand: index,
            start: self.now,
            expected_end: self.now + demand.estimate,
            shares,
            amounts,
        })
    }

    pub(crate) fn start(&mut self, ticket: Ticket, run: Run) {
        self.dequeue(ticket);
        self.occupancy.take(&run.shares, &self.layout.types);
        self.running.insert((Time(run.expected_end), ticket));
        self.charge(ticket, &run, 1);
        self.request_mut(ticket).run = Some(run);
    }

    /// Takes a job off its nodes, if it is running.
    pub(crate) fn stop(&mut self, ticket: Ticket) -> Option<Run> {
        let run = self.request_mut(ticket).run.take()?;
        self.changes += 1;
        self.occupancy.give_back(&run.shares, &self.layout.types);
        self.running.remove(&(Time(run.expected_end), ticket));
        self.charge(ticket, &run, -1);
        Some(run)
    }

    fn charge(&mut self, ticket: Ticket, run: &Run, sign: i32) {
        let Some(job) = &self.jobs[ticket.index()] else {
            return;
        };
        let (demand, site) = (&job.needs.demands[run.demand], &self.layout.site);
        let factor = demand.qos.map_or(1.0, |qos| site.qos[qos].usage_factor);
        let rate = f64::from(sign) * factor * run.amounts.billing;
        self.accounts.members[demand.member].usage.change_rate(
            rate,
            self.now,
            site.priority.half_life,
        );
        self.counters
            .change(&demand.charges, run, sign, factor, self.now);
        for share in &run.shares {
            let held = &mut self.gpus_held[share.node_type];
            *held = held.saturating_add_signed(
                i64::from(sign) * i64::from(share.count) * i64::from(share.gpus),
            );
        }
    }
}
