//! Turns what a job asks for into what it needs of this site, or into the reason it cannot run.

mod charges;

use std::collections::HashMap;
use std::sync::Arc;

use gridloom_core::Label;

use crate::gates::Gate;
use crate::layout::{Layout, PartitionLayout};
use crate::node_set::NodeSet;
use crate::site::PreemptBy;
use crate::state::{Amounts, Charge, Cluster, Host, Occupancy, Shape};
use crate::{Gpus, Job, Memory, Rejection, features};

/// What a job needs. Jobs that ask for the same share one of these.
#[derive(Debug)]
pub(crate) struct Needs {
    pub(crate) id: u64,
    /// One for each partition that could run it, and at least one.
    pub(crate) demands: Vec<Demand>,
    pub(crate) account: Option<Label>,
    pub(crate) qos_name: Option<Label>,
    pub(crate) lacks: Lacks,
}

/// What a job named that the site does not have, and that it runs without.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Lacks {
    pub(crate) association: bool,
    pub(crate) qos: bool,
    pub(crate) reservation: bool,
}

/// What a job needs in one partition.
#[derive(Debug)]
pub(crate) struct Demand {
    pub(crate) partition: usize,
    pub(crate) partition_name: Label,
    pub(crate) shape: Shape,
    pub(crate) hosts: Vec<Host>,
    /// The least that it will hold.
    pub(crate) amounts: Amounts,
    /// The cores that it asked for, which may be fewer than it holds.
    pub(crate) asked_cores: u32,
    pub(crate) estimate: f64,
    pub(crate) member: usize,
    pub(crate) qos: Option<usize>,
    pub(crate) reservation: Option<Label>,
    pub(crate) charges: Vec<Charge>,
    /// The limits on submitted jobs that it falls under.
    pub(crate) gates: Vec<Gate>,
    /// Whether there are jobs that it could preempt, should they be running.
    pub(crate) preempts: bool,
}

impl Demand {
    #[inline]
    pub(crate) fn fits(&self, occupancy: &Occupancy, usable: &NodeSet) -> bool {
        occupancy.fits(&self.shape, &self.hosts, usable)
    }
}

/// All that a job's needs depend on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Asked {
    cores: u32,
    asked_cores: u32,
    nodes: Option<u32>,
    task_cores: Option<u32>,
    memory: Option<Memory>,
    gpus: Option<Gpus>,
    features: Option<Label>,
    exclusive: bool,
    /// The bits of its time limit or, if it has none, of its run time.
    time: Result<u64, u64>,
    user: Option<Label>,
    account: Option<Label>,
    qos: Option<Label>,
    reservation: Option<Label>,
    partitions: Vec<Label>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Admission {
    recent: HashMap<Asked, Result<Arc<Needs>, Rejection>>,
    made: u64,
}

impl Admission {
    const REMEMBERED: usize = 4096;

    pub(crate) fn needs(
        &mut self,
        job: &Job,
        cores: u32,
        limit: Option<f64>,
        cluster: &mut Cluster,
    ) -> Result<Arc<Needs>, Rejection> {
        let run_time = job.base.run_time.unwrap_or(0.0);
        let asked = Asked {
            cores,
            asked_cores: job
                .base
                .requested_processors
                .filter(|&cores| cores > 0)
                .unwrap_or(cores),
            nodes: job.base.nodes.filter(|&nodes| nodes > 0),
            task_cores: job.task_cores,
            memory: job.memory,
            gpus: job.gpus.clone().filter(|gpus| gpus.per_node > 0),
            features: job.features.clone(),
            exclusive: job.exclusive,
            time: limit.map(f64::to_bits).ok_or(run_time.to_bits()),
            user: job.base.user.clone(),
            account: job.account.clone(),
            qos: job.qos.clone(),
            reservation: job.reservation.clone(),
            partitions: job.partitions.clone(),
        };
        if self.recent.len() == Self::REMEMBERED {
            self.recent.clear();
        }
        let needs = self.recent.entry(asked).or_insert_with_key(|asked| {
            self.made += 1;
            asked.needs(self.made, cluster).map(Arc::new)
        });
        needs.clone()
    }
}

impl Asked {
    fn needs(&self, id: u64, cluster: &mut Cluster) -> Result<Needs, Rejection> {
        let layout = Arc::clone(&cluster.layout);
        let named = self.partitions.iter().map(|name| {
            (layout.partition_named(name)).ok_or_else(|| Rejection::UnknownPartition(name.clone()))
        });
        let default = self
            .partitions
            .is_empty()
            .then(|| Ok(layout.default_partition()));
        let (mut demands, mut refusal) = (Vec::<Demand>::new(), None);
        for partition in named.chain(default) {
            match partition.and_then(|partition| self.demand(partition, &layout, cluster)) {
                Ok(demand)
                    if demands
                        .iter()
                        .any(|known| known.partition == demand.partition) => {}
                Ok(demand) => demands.push(demand),
                Err(reason) => refusal = refusal.or(Some(reason)),
            }
        }
        let Some(first) = demands.first() else {
            return Err(refusal.unwrap_or(Rejection::Closed));
        };
        let (site, member) = (&layout.site, &cluster.accounts.members[first.member]);
        Ok(Needs {
            id,
            account: self
                .account
                .clone()
                .or(member.entry.map(|_| member.account.clone())),
            qos_name: self
                .qos
                .clone()
                .or(first.qos.map(|qos| Label::from(&*site.qos[qos].name))),
            lacks: Lacks {
                association: member.entry.is_none() && !site.associations.is_empty(),
                qos: self.qos.is_some() && first.qos.is_none() && !site.qos.is_empty(),
                reservation: self.reservation.is_some() && first.reservation.is_none(),
            },
            demands,
        })
    }

    fn demand(
        &self,
        partition: usize,
        layout: &Layout,
        cluster: &mut Cluster,
    ) -> Result<Demand, Rejection> {
        let (site, place) = (&layout.site, &layout.partitions[partition]);
        let (shape, hosts) = self.fit(layout, place)?;
        let user = self.user.clone().unwrap_or_else(|| "".into());
        let member = cluster
            .accounts
            .charged(self.account.as_ref(), &user, &place.name);
        let default_qos = || {
            let mut line = cluster.accounts.line(member, site);
            Label::from(
                line.find_map(|(_, entry)| entry.default_qos.as_deref())
                    .unwrap_or("normal"),
            )
        };
        let qos = layout.qos_named(&self.qos.clone().unwrap_or_else(default_qos));
        let partition_time = place.settings.default_time.or(place.settings.max_time);
        let mut demand = Demand {
            partition,
            partition_name: place.name.clone(),
            amounts: self.amounts(&shape, &hosts),
            asked_cores: self.asked_cores,
            shape,
            hosts,
            estimate: match self.time {
                Ok(limit) => f64::from_bits(limit),
                Err(run_time) => partition_time.unwrap_or(f64::from_bits(run_time)),
            },
            member,
            qos,
            reservation: self
                .reservation
                .clone()
                .filter(|name| cluster.calendar.has_reservation(name)),
            charges: Vec::new(),
            gates: Vec::new(),
            preempts: match site.preemption.by {
                Some(PreemptBy::Partition) => (layout.partitions.iter()).any(|other| {
                    other.settings.tier < place.settings.tier && other.nodes.meets(&place.nodes)
                }),
                Some(PreemptBy::Qos) => qos.is_some_and(|qos| !layout.preempts[qos].is_empty()),
                None => false,
            },
        };
        demand.amounts.billing = layout.bill(partition, &demand.amounts);
        let limit = self.time.ok().map(f64::from_bits);
        charges::check_job(&demand, limit, cluster).map_err(Rejection::Limit)?;
        charges::add(&mut demand, &user, cluster).map_err(Rejection::Limit)?;
        Ok(demand)
    }

    /// How the job lies on the nodes of a partition, and which of them can hold it.
    fn fit(
        &self,
        layout: &Layout,
        place: &PartitionLayout,
    ) -> Result<(Shape, Vec<Host>), Rejection> {
        let scheduler = &layout.site.scheduler;
        let whole_nodes = self.exclusive || scheduler.whole_nodes || place.settings.whole_nodes;
        // The cores of whole nodes tell which nodes a job was given, and not which it needs.
        let cores = if whole_nodes && self.nodes.is_some() {
            self.asked_cores
        } else {
            self.cores
        };
        let cores = cores.max(self.nodes.unwrap_or(1));
        let gpus_per_node = self.gpus.as_ref().map_or(0, |gpus| gpus.per_node);
        let megabytes = |size: u64| u32::try_from(size).unwrap_or(u32::MAX);
        let memory = self
            .memory
            .or(place.settings.default_memory)
            .or(scheduler.default_memory);
        let (memory_per_core, memory_per_node) = match memory {
            Some(Memory::PerCore(size)) => (megabytes(size), 0),
            Some(Memory::PerNode(size)) => (0, megabytes(size)),
            Some(Memory::PerGpu(size)) => (0, megabytes(size).saturating_mul(gpus_per_node)),
            None => (0, 0),
        };
        let anywhere = Shape {
            cores,
            nodes: None,
            step: self
                .task_cores
                .filter(|&each| each > 0 && cores % each == 0)
                .unwrap_or(1),
            memory_per_core,
            memory_per_node,
            gpus_per_node,
            whole_nodes,
        };
        let even = self.nodes.map(|nodes| Shape {
            nodes: Some(nodes),
            step: cores.div_ceil(nodes),
            ..anywhere
        });

        let model = self
            .gpus
            .as_ref()
            .and_then(|gpus| gpus.model.as_ref())
            .map(Label::to_string);
        let host = |&node_type: &usize| {
            let models = layout.site.node_types[node_type].gpus.keys().enumerate();
            let accepted = models.filter(|(_, name)| {
                model
                    .as_ref()
                    .is_none_or(|model| model.eq_ignore_ascii_case(name))
            });
            Host {
                node_type,
                layout: layout.types[node_type].clone(),
                gpu_models: accepted.fold(0, |bits, (index, _)| bits | 1 << index),
            }
        };
        let mut hosts: Vec<Host> = place.types.iter().map(host).collect();
        let fits =
            |shape: &Shape, hosts: &[Host]| layout.empty.fits(shape, hosts, &layout.all_nodes);
        // Unlike nodes can hold a job that no even division fits, as 12 and 32 cores hold 44.
        let mut shape = match even {
            Some(even) if fits(&even, &hosts) || !could_be_uneven(&even, &hosts) => even,
            _ => anywhere,
        };
        let no_memory = Shape {
            memory_per_core: 0,
            memory_per_node: 0,
            ..shape
        };
        let name = || place.name.clone();
        if !fits(
            &Shape {
                gpus_per_node: 0,
                ..no_memory
            },
            &hosts,
        ) {
            return Err(Rejection::Cores(name()));
        } else if !fits(&no_memory, &hosts) {
            return Err(Rejection::Gpus(name()));
        } else if !fits(&shape, &hosts) {
            return Err(Rejection::Memory(name()));
        }
        let expression = self.features.as_ref().map(Label::to_string);
        hosts.retain(|host| {
            let node = &layout.site.node_types[host.node_type];
            node.count > 0
                && shape.cores_in(&host.layout.room, host.gpu_models) > 0
                && expression
                    .as_ref()
                    .is_none_or(|wanted| features::satisfies(wanted, &node.features))
        });
        if !fits(&shape, &hosts) {
            return Err(Rejection::Features(name()));
        }
        if !scheduler.track_memory && !whole_nodes {
            shape = no_memory;
        }
        Ok((shape, hosts))
    }

    fn amounts(&self, shape: &Shape, hosts: &[Host]) -> Amounts {
        let most = hosts
            .iter()
            .map(|host| shape.cores_in(&host.layout.room, host.gpu_models))
            .max();
        let nodes = f64::from(
            shape
                .nodes
                .unwrap_or_else(|| shape.cores.div_ceil(most.unwrap_or(1))),
        );
        let cores = f64::from(shape.cores);
        let mut amounts = Amounts {
            nodes,
            cores,
            memory_mb: nodes * f64::from(shape.memory_per_node)
                + cores * f64::from(shape.memory_per_core),
            gpus: nodes * f64::from(shape.gpus_per_node),
            billing: 0.0,
            gpu_model: self.gpus.as_ref().and_then(|gpus| gpus.model.clone()),
        };
        if shape.whole_nodes {
            let least =
                |of: &dyn Fn(&Host) -> u64| nodes * hosts.iter().map(of).min().unwrap_or(0) as f64;
            amounts.cores = cores.max(least(&|host| host.layout.room.cores.into()));
            amounts.memory_mb = least(&|host| shape.memory_of_whole(&host.layout));
            amounts.gpus = least(&|host| host.layout.room.gpus_of(u8::MAX).into());
        }
        amounts
    }
}

/// Whether the largest nodes, as many as the job asks for, have its cores between them.
fn could_be_uneven(even: &Shape, hosts: &[Host]) -> bool {
    let mut largest: Vec<&Host> = hosts.iter().collect();
    largest.sort_by_key(|host| std::cmp::Reverse(host.layout.room.cores));
    let nodes = even.nodes.unwrap_or(0) as usize;
    let each = largest
        .iter()
        .flat_map(|host| host.layout.nodes.clone().map(|_| host.layout.room.cores));
    let chosen: Vec<u32> = each.take(nodes).collect();
    chosen.len() == nodes
        && chosen.last() < Some(&even.step)
        && chosen.iter().sum::<u32>() >= even.cores
}
