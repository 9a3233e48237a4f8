//! What a trace says apart from its jobs, and what replaying it on one pool has to assume.

use std::collections::BTreeSet;

use gridloom_batch::Rules;
use gridloom_core::units::{format_count, format_counted};
use gridloom_core::{Label, PoolUnit};
use gridloom_trace::{Census, Log, ReadOptions, Reader, Transform};

use super::{Error, GroupBy, Scenario};
use crate::traces::unit_of;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Facts {
    processors: Option<u32>,
    /// Whether that is all that the header says, and is a count of nodes.
    counts_nodes: bool,
    unit: PoolUnit,
    pub(crate) census: Census,
    pub(crate) malformed: u64,
    /// Whether the jobs were filtered, merged or scaled.
    pub(crate) altered: bool,
    pub(crate) group_by: GroupBy,
    /// What reading assumed or found odd.
    pub(crate) warnings: Vec<String>,
}

impl Facts {
    /// For jobs that come from no file.
    pub(crate) fn of_jobs() -> Self {
        Self {
            processors: None,
            counts_nodes: false,
            unit: PoolUnit::Processors,
            census: Census::default(),
            malformed: 0,
            altered: false,
            group_by: GroupBy::default(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn of(reader: &Reader<'_>) -> Self {
        let header = reader.header();
        Self {
            processors: header.processors,
            counts_nodes: header.counts_nodes(),
            unit: unit_of(header.format),
            ..Self::of_jobs()
        }
    }

    pub(super) fn set_processors(&mut self, processors: u32) {
        (self.processors, self.counts_nodes) = (Some(processors), false);
    }

    /// Takes in what was noted while the jobs were read, and refuses a trace that gave none.
    pub(crate) fn close(&mut self, log: &Log, by: GroupBy, has_classes: bool) -> Result<(), Error> {
        log.require_jobs()?;
        self.malformed = log.skipped();
        (self.census, self.group_by) = (log.census(), by);
        self.warnings = log.warnings().iter().map(ToString::to_string).collect();
        if by != GroupBy::Class && !has_classes {
            (self.warnings).push(format!(
                "the trace names no {by}, so the results are not split by {by}"
            ));
        }
        Ok(())
    }

    pub(crate) fn note_options(&mut self, options: &ReadOptions) {
        let transform = options.transform().clone().with_usable_only(false);
        let changes = transform
            .with_sort(false)
            .with_rebase(false)
            .with_pseudonyms(false);
        self.altered = changes != Transform::new() || !options.merged().is_empty();
    }

    /// The recorded machine's size, in the pool's unit.
    pub(crate) fn nodes(&self, rules: &Rules) -> Option<u32> {
        let cores = rules.cores_per_node.filter(|_| !self.counts_nodes);
        (self.processors?.checked_div(cores.unwrap_or(1))).filter(|&nodes| nodes > 0)
    }

    pub(crate) fn unit(&self, rules: &Rules) -> PoolUnit {
        rules.cores_per_node.map_or(self.unit, |_| PoolUnit::Nodes)
    }

    /// The [`warnings`](Self::warnings), and then what `scenario` assumes of these jobs.
    pub(crate) fn warnings_for(&self, scenario: &Scenario) -> Vec<String> {
        let (census, mut warnings) = (&self.census, self.warnings.clone());
        let policy = scenario.policy.to_string();
        let counts_processors = scenario.rules.cores_per_node.is_none();
        let all = format_counted(census.jobs, "job");
        let of_all = |count| format!("{} of {all}", format_count(count));
        if let Some(size) = self.processors
            && self.counts_nodes
            && counts_processors
            && scenario.nodes.is_none()
        {
            warnings.push(format!(
                "the machine is taken to have {size} processors, but the header's MaxNodes counts \
                 nodes, and the jobs count processors; if a node has several, give the setting \
                 `cores-per-node`"
            ));
        }
        if census.with_nodes_only > 0 && counts_processors {
            warnings.push(format!(
                "the trace gives nodes and no processors for {}; the setting `cores-per-node` \
                 makes the pool count nodes",
                of_all(census.with_nodes_only)
            ));
        }
        if census.without_time_limit > 0 && !matches!(&*policy, "fcfs" | "fill-in") {
            warnings.push(format!(
                "the trace gives no time limit for {}, so the policy plans with the true run time: \
                 a perfect estimate, which no real scheduler has",
                of_all(census.without_time_limit)
            ));
        }
        if census.without_user > 0 && policy.starts_with("fair-share") {
            warnings.push(format!(
                "the trace names no user for {}, which fair share therefore counts as one user's",
                of_all(census.without_user)
            ));
        }
        warnings.extend(pooled("cluster", &census.clusters));
        warnings.extend(pooled("partition", &census.partitions));
        warnings
    }
}

fn pooled(kind: &str, names: &BTreeSet<Label>) -> Option<String> {
    const MOST_SHOWN: usize = 5;
    let shown = names.iter().take(MOST_SHOWN).map(Label::to_string);
    let more = (names.len() > MOST_SHOWN).then(|| "and others".to_owned());
    (names.len() > 1).then(|| {
        format!(
            "the jobs of {} ({}) were put in one pool, where any job may use any node; the setting \
             `{kind}` keeps some of them",
            format_counted(names.len() as u64, kind),
            shown.chain(more).collect::<Vec<_>>().join(", ")
        )
    })
}
