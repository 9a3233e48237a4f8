//! What a model holds, in figures.

use gridloom_core::units::format_count;
use gridloom_model::{Load, Platform};
use serde::Serialize;

use super::{Document, Format};

/// What a checked model holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The format that it was read from.
    pub format: Format,
    /// The machines, masters among them, plus the nodes of every cluster.
    pub hosts: usize,
    /// The hosts that compute.
    pub workers: usize,
    /// The workers' cores.
    pub cores: u64,
    /// The nominal power of all those cores together.
    pub power_mflops: f64,
    /// The clusters.
    pub clusters: usize,
    /// The internet nodes.
    pub internet_nodes: usize,
    /// The links. A two-way link counts once.
    pub links: usize,
    /// The routes that the model gives.
    pub given_routes: usize,
    /// The workers that have outages.
    pub workers_with_outages: usize,
    /// The owners' names.
    pub owners: Vec<String>,
    /// The masters, cluster heads included.
    pub masters: Vec<MasterSummary>,
    /// The load in a few words, if there is one.
    pub load: Option<String>,
    /// How many tasks the load has, if the model says.
    pub tasks: Option<u64>,
}

/// One master of a [`Summary`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MasterSummary {
    /// Its name.
    pub name: String,
    /// Its policy, as the model spells it.
    pub policy: String,
    /// Its slaves, with each node of a headless cluster.
    pub slaves: usize,
}

impl Summary {
    /// The figures of `document`, whose check gave `platform`.
    pub fn new(document: &Document, platform: &Platform) -> Self {
        let model = &document.model;
        let workers = platform.workers();
        let (load, tasks) = match &model.load {
            Some(Load::Random(tasks)) => (
                Some(format!("{} random tasks", format_count(tasks.count))),
                Some(tasks.count),
            ),
            Some(Load::Machine(loads)) => {
                let count = loads.iter().map(|load| load.tasks.count).sum();
                (
                    Some(format!(
                        "{} random tasks, at named masters",
                        format_count(count)
                    )),
                    Some(count),
                )
            }
            Some(Load::Trace(trace)) => (Some(format!("the trace {}", trace.path)), trace.tasks),
            _ => (None, None),
        };
        let masters = platform.masters().iter().map(|master| MasterSummary {
            name: master.name.to_string(),
            policy: master.policy.clone(),
            slaves: master.slaves.len(),
        });
        Self {
            format: document.format,
            hosts: platform.host_count(),
            workers: workers.len(),
            cores: workers.iter().map(|worker| u64::from(worker.cores)).sum(),
            power_mflops: workers
                .iter()
                .map(|worker| worker.power * f64::from(worker.cores))
                .sum(),
            clusters: model.clusters.len(),
            internet_nodes: model.internets.len(),
            links: model.links.len(),
            given_routes: model.routes.len(),
            workers_with_outages: platform
                .outages()
                .iter()
                .map(|outage| outage.workers.len())
                .sum(),
            owners: platform.owners().iter().map(ToString::to_string).collect(),
            masters: masters.collect(),
            load,
            tasks,
        }
    }
}
