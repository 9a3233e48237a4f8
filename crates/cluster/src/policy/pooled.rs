//! A batch policy on a site.

use std::fmt;

use gridloom_batch::policy::{self as batch, Pool};
use gridloom_core::Fate;

use super::{Cluster, Decisions, Policy, Request, Ticket};
use crate::Error;
use crate::node_set::NodeSet;
use crate::state::Time;

/// Runs any batch policy on a site.
///
/// Partitions that share nodes become one pool of cores, with a policy of its own. The policy
/// counts only cores. A job that it starts keeps them while it waits for whatever else it needs,
/// such as memory or the end of a reservation. A job that a limit holds gives them up, and rejoins
/// the queue when the limit allows. On identical nodes, jobs start when they do in a batch pool.
///
/// ```
/// use gridloom_cluster::policy::Pooled;
///
/// let policy = Pooled::new("easy".parse()?);
/// # Ok::<(), gridloom_batch::policy::Error>(())
/// ```
pub struct Pooled {
    factory: batch::Factory,
    pools: Pools<dyn batch::Policy>,
}

impl Pooled {
    /// Schedules each pool with a policy that `factory` makes.
    pub fn new(factory: batch::Factory) -> Self {
        Self {
            factory,
            pools: Pools::default(),
        }
    }
}

impl fmt::Debug for Pooled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pooled").field(&self.factory).finish()
    }
}

impl Policy for Pooled {
    fn schedule(&mut self, decisions: &mut Decisions<'_>) {
        self.pools.schedule(decisions);
    }

    fn on_submit(&mut self, cluster: &Cluster, job: &Request) {
        self.pools.on_submit(cluster, job);
    }

    fn on_release(&mut self, cluster: &Cluster, job: &Request) {
        self.pools.on_release(cluster, job);
    }

    fn attach(&mut self, cluster: &Cluster) {
        let lane_of = lanes(cluster);
        let count = lane_of.iter().max().map_or(0, |last| last + 1);
        self.pools.policies = (0..count).map(|_| self.factory.build()).collect();
        self.pools.state.lane_of = lane_of;
        self.pools.attach(cluster);
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        self.pools.fork()
    }
}

/// For each partition, a number that it shares with those that it overlaps, directly or not.
fn lanes(cluster: &Cluster) -> Vec<usize> {
    let partitions = &cluster.layout.partitions;
    let (mut lane_of, mut lanes) = (vec![usize::MAX; partitions.len()], 0);
    while let Some(first) = lane_of.iter().position(|&lane| lane == usize::MAX) {
        lane_of[first] = lanes;
        let mut pending = vec![first];
        while let Some(member) = pending.pop() {
            for (other, lane) in lane_of.iter_mut().enumerate() {
                if *lane == usize::MAX && partitions[other].nodes.meets(&partitions[member].nodes) {
                    *lane = lanes;
                    pending.push(other);
                }
            }
        }
        lanes += 1;
    }
    lane_of
}

/// One pool.
#[derive(Debug, Clone)]
struct Lane {
    pool: Pool,
    /// By the index of the pool's ticket.
    tickets: Vec<Option<Ticket>>,
    /// The jobs that hold cores in the pool, and have yet to start on the site.
    chosen: Vec<(Ticket, batch::Ticket)>,
    /// The jobs that are out of the pool, because of a limit or because it is too small for now.
    set_aside: Vec<Ticket>,
    /// The jobs that the policy has requeued. They are back in the pool's queue before the site's.
    requeued: Vec<Ticket>,
}

#[derive(Debug, Clone, Default)]
struct State {
    /// By partition.
    lane_of: Vec<usize>,
    lanes: Vec<Lane>,
    /// By the index of the site's ticket: where a running job holds its cores.
    seats: Vec<Option<(usize, batch::Ticket)>>,
    /// The nodes that the pools were made from.
    present: NodeSet,
    decisions: batch::Decisions,
}

struct Pools<P: ?Sized> {
    /// By lane.
    policies: Vec<Box<P>>,
    state: State,
}

impl<P: ?Sized> Default for Pools<P> {
    fn default() -> Self {
        Self {
            policies: Vec::new(),
            state: State::default(),
        }
    }
}

fn put<T>(table: &mut Vec<Option<T>>, index: usize, value: T) {
    table.resize_with(table.len().max(index + 1), || None);
    table[index] = Some(value);
}

impl Lane {
    fn submit(
        &mut self,
        job: &Request,
        width: u32,
        policy: &mut (impl batch::Policy + ?Sized),
    ) -> batch::Ticket {
        let mut request = batch::Request::new(width, job.estimate()).with_id(&job.id);
        (request.user, request.class) = (job.user.clone(), job.class.clone());
        let ticket = self.pool.submit(request, policy);
        put(&mut self.tickets, ticket.index(), job.ticket);
        ticket
    }

    fn queue(&mut self, job: &Request, policy: &mut (impl batch::Policy + ?Sized)) {
        match job.resources().cores {
            _ if job.never_starts => {}
            cores if cores <= self.pool.nodes() => drop(self.submit(job, cores, policy)),
            _ => self.set_aside.push(job.ticket),
        }
    }
}

impl<P: batch::Policy + ?Sized> Pools<P> {
    /// One pass of one pool. Says whether cores came free, so that another is needed.
    fn pass(&mut self, index: usize, decisions: &mut Decisions<'_>) -> Result<bool, Error> {
        let State {
            lane_of,
            lanes,
            seats,
            decisions: choices,
            ..
        } = &mut self.state;
        let (lane, policy) = (&mut lanes[index], &mut *self.policies[index]);
        lane.pool.schedule(policy, choices)?;
        for &(seat, preemption) in choices.preemptions() {
            if preemption != batch::Preemption::Requeue {
                return Err(Error::Setting(
                    "on a site, a policy can requeue a job but not suspend it".into(),
                ));
            }
            lane.chosen.retain(|&(_, other)| other != seat);
            if let Some(ticket) = lane.tickets[seat.index()]
                && decisions.preempt(ticket)
            {
                seats[ticket.index()] = None;
                lane.requeued.push(ticket);
            }
        }
        let started = choices
            .starts()
            .iter()
            .filter_map(|&seat| Some((lane.tickets[seat.index()]?, seat)));
        lane.chosen.extend(started);

        let mut any_freed = false;
        lane.chosen.retain(|&(ticket, seat)| {
            let job = decisions.job(ticket);
            let is_limited = job.is_some_and(|job| {
                decisions.is_queued(ticket) && decisions.is_limited(job.demand())
            });
            if job.is_none() || is_limited {
                lane.pool.end(seat, Fate::Rejected, 0.0, policy);
                lane.set_aside.extend(is_limited.then_some(ticket));
                any_freed = true;
                return false;
            }
            let demands = job
                .filter(|_| decisions.is_queued(ticket))
                .map_or(0, |job| job.needs.demands.len());
            let started = (0..demands).any(|demand| {
                lane_of[decisions.request(ticket).needs.demands[demand].partition] == index
                    && decisions.try_start_in(ticket, demand)
            });
            if started {
                put(seats, ticket.index(), (index, seat));
            }
            !started
        });
        Ok(any_freed)
    }
}

impl<P: batch::Policy + ?Sized> Policy for Pools<P> {
    fn schedule(&mut self, decisions: &mut Decisions<'_>) {
        if self.state.present != decisions.calendar.present {
            self.attach(decisions);
        }
        for index in 0..self.policies.len() {
            let (lane, policy) = (&mut self.state.lanes[index], &mut *self.policies[index]);
            lane.pool.set_time(decisions.now);
            lane.requeued
                .retain(|&ticket| decisions.job(ticket).is_some());
            for ticket in std::mem::take(&mut lane.set_aside) {
                match decisions.job(ticket) {
                    Some(job) if decisions.is_limited(job.demand()) => lane.set_aside.push(ticket),
                    Some(job) => lane.queue(job, policy),
                    None => {}
                }
            }
            loop {
                match self.pass(index, decisions) {
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(fault) => return decisions.fault = Some(fault),
                }
            }
            if let Some(wake) = self.state.decisions.wake() {
                decisions.wake_at(wake);
            }
        }
    }

    fn on_submit(&mut self, cluster: &Cluster, job: &Request) {
        let index = self.state.lane_of[job.demand().partition];
        let lane = &mut self.state.lanes[index];
        lane.pool.set_time(cluster.now);
        if lane
            .requeued
            .extract_if(.., |ticket| *ticket == job.ticket)
            .count()
            == 0
        {
            lane.queue(job, &mut *self.policies[index]);
        }
    }

    fn on_release(&mut self, cluster: &Cluster, job: &Request) {
        if let Some((index, seat)) = self
            .state
            .seats
            .get_mut(job.ticket.index())
            .and_then(Option::take)
        {
            let pool = &mut self.state.lanes[index].pool;
            pool.set_time(cluster.now);
            pool.release(seat, &mut *self.policies[index]);
        }
    }

    /// Makes the pools afresh, from the nodes that are present.
    fn attach(&mut self, cluster: &Cluster) {
        let (state, layout) = (&mut self.state, &cluster.layout);
        state.present.clone_from(&cluster.calendar.present);
        let mut lane_of_type = vec![None; layout.types.len()];
        for (partition, &lane) in layout.partitions.iter().zip(&state.lane_of) {
            partition
                .types
                .iter()
                .for_each(|&node_type| lane_of_type[node_type] = Some(lane));
        }
        let lane = |index| {
            let types = layout
                .types
                .iter()
                .zip(&lane_of_type)
                .filter(|(_, lane)| **lane == Some(index));
            let cores =
                types.map(|(kind, _)| kind.room.cores * state.present.count(kind.nodes.clone()));
            Lane {
                pool: Pool::new(cores.sum()),
                tickets: Vec::new(),
                chosen: Vec::new(),
                set_aside: Vec::new(),
                requeued: Vec::new(),
            }
        };
        state.lanes = (0..self.policies.len()).map(lane).collect();
        state.seats.clear();

        let mut running: Vec<&Request> = cluster.running().collect();
        running.sort_by_key(|job| (job.start().map(Time), job.ticket));
        for job in running {
            let index = state.lane_of[job.demand().partition];
            let (lane, fcfs) = (&mut state.lanes[index], &mut batch::Fcfs::new());
            let cores: u32 = job
                .shares()
                .iter()
                .map(|share| share.cores * state.present.count(share.nodes()))
                .sum();
            if cores > 0 {
                lane.pool.set_time(job.start().unwrap_or(cluster.now));
                put(
                    &mut state.seats,
                    job.ticket.index(),
                    (index, lane.submit(job, cores, fcfs)),
                );
                // The job fits, since the pool has the cores that it holds.
                let _ = lane.pool.schedule(fcfs, &mut state.decisions);
            }
        }
        for (lane, policy) in state.lanes.iter_mut().zip(&mut self.policies) {
            lane.pool.attach(&mut **policy);
        }
        cluster.queue().for_each(|job| self.on_submit(cluster, job));
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        let policies = self
            .policies
            .iter()
            .map(|policy| policy.fork())
            .collect::<Option<Vec<_>>>()?;
        Some(Box::new(Pools {
            policies,
            state: self.state.clone(),
        }))
    }
}
