//! A site inferred from a log, for those who have nothing else.

mod calendar;
mod named_nodes;
mod pools;

use std::collections::BTreeMap;
use std::convert::Infallible;

use gridloom_cluster::trace::Jobs;
use gridloom_cluster::{Job, Memory, NodeType, Origin, Site};
use gridloom_core::Label;
use gridloom_trace::{Format, Record};

use super::Error;
use crate::batch::{Facts, GroupBy, TraceFile, collect, sort_by_time};
use crate::fidelity::History;

/// One recorded run of a job.
#[derive(Debug)]
struct Run {
    job: Job,
    cores: u32,
    /// The names of its nodes, as the log lists them.
    hosts: Option<Label>,
}

impl Run {
    /// Takes one record alone, so that each attempt of a requeued job stays a run of its own.
    fn of(record: Record) -> Option<Self> {
        let hosts = record.other("NodeList").cloned();
        let Ok(job) = Jobs::new([Ok::<_, Infallible>(record)]).next()?;
        let cores = gridloom_batch::Rules::new().width_of(&job.base)?;
        (job.base.run_time.is_some()).then_some(Self { job, cores, hosts })
    }

    fn start(&self) -> f64 {
        self.job.base.submit + self.job.base.wait.unwrap_or(0.0)
    }

    fn end(&self) -> f64 {
        self.start() + self.job.base.run_time.unwrap_or(0.0)
    }

    fn partition(&self) -> Option<&Label> {
        self.job.partitions.first()
    }

    fn cores_a_node(&self) -> u32 {
        self.job
            .base
            .nodes
            .filter(|&nodes| nodes > 0)
            .map_or(1, |nodes| self.cores.div_ceil(nodes))
    }

    fn gpus_a_node(&self) -> u32 {
        self.job.gpus.as_ref().map_or(0, |gpus| gpus.per_node)
    }

    fn memory_a_node(&self) -> u64 {
        match self.job.memory {
            Some(Memory::PerNode(size)) => size,
            Some(Memory::PerCore(size)) => size.saturating_mul(self.cores_a_node().into()),
            Some(Memory::PerGpu(size)) => size.saturating_mul(self.gpus_a_node().into()),
            _ => 0,
        }
    }
}

fn history<'a>(runs: impl IntoIterator<Item = &'a Run>) -> History {
    History::of(runs.into_iter().map(|run| (&run.job.base, Some(run.cores))))
}

/// Gives `node` the features that `runs` asked for, and `gpus` GPUs of the model that they named.
fn equip<'a>(node: &mut NodeType, gpus: u32, runs: impl IntoIterator<Item = &'a Run>) {
    let mut models = BTreeMap::new();
    for run in runs {
        if let Some(model) = run.job.gpus.as_ref().and_then(|gpus| gpus.model.as_ref()) {
            let most = models.entry(model.to_string()).or_insert(0);
            *most = run.gpus_a_node().max(*most);
        }
        for feature in run.job.feature_names() {
            if !node.features.contains(&feature) {
                node.features.push(feature);
            }
        }
    }
    let named: u32 = models.values().sum();
    if gpus > named {
        let model = models
            .keys()
            .next()
            .cloned()
            .unwrap_or_else(|| "gpu".into());
        *models.entry(model).or_insert(0) += gpus - named;
    }
    node.gpus = models;
}

/// Infers a site from the recorded schedule of a log: its partitions, its node types, its size
/// over time and its whole-machine outages. Each is marked as inferred, with its evidence.
///
/// A log shows only what was used, so sizes are lower bounds. Priorities and limits are left out,
/// because those that are fitted to one stretch of a log mislead on the next.
///
/// # Errors
/// If the trace cannot be read, or gives neither its machine's size nor any job's wait.
pub fn draft(file: &TraceFile) -> Result<Site, Error> {
    let reader = file.options.open(&file.path)?;
    let (header, mut facts, log) = (reader.header().clone(), Facts::of(&reader), reader.log());
    let mut origin = Origin::default();
    let records = reader.records().inspect(|record| {
        if let Ok(Record { job, .. }) = record {
            origin.jobs += 1;
            origin.first_submit_s =
                Some(job.submit.min(origin.first_submit_s.unwrap_or(job.submit)));
            origin.last_submit_s = Some(job.submit.max(origin.last_submit_s.unwrap_or(job.submit)));
        }
    });
    let mut runs = collect(records.filter_map(|record| record.map(Run::of).transpose()))?;
    facts.close(&log, GroupBy::Class, false)?;
    sort_by_time(&mut runs, |run| run.job.base.submit);
    let whole = history(&runs);
    if runs.is_empty() || (whole.peak == 0 && header.processors.is_none()) {
        return Err(Error::Setting(format!(
            "{}: a site cannot be drafted, because the log gives neither the machine's size nor when its jobs started",
            file.path.display()
        )));
    }

    origin.trace = file
        .path
        .file_name()
        .unwrap_or_default()
        .display()
        .to_string();
    let mut site = Site::new(origin.trace.split('.').next().unwrap_or_default());
    site.drafted_from = Some(origin);
    site.assumed = facts.warnings;
    if !named_nodes::infer(&mut site, &runs) {
        pools::infer(&mut site, &runs, &whole, header.processors);
    }
    calendar::infer(&mut site, &runs, &whole, header.start_time);
    if header.format != Format::Sacct {
        site.scheduler.policy = Some("easy".into());
    }
    let policy = site
        .scheduler
        .policy
        .as_deref()
        .unwrap_or("slurm with its default settings");
    site.assumed.push(format!(
        "the site was drafted from a log, which shows only what was used: its sizes are lower bounds, it has no priorities or limits, and its policy is taken to be {policy}"
    ));
    site.validate()?;
    Ok(site)
}
