//! Who is whose slave, who receives the load, and who fails.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use gridloom_core::Severity;
use gridloom_core::units::format_count;

use super::checker::{Checker, is_host_or_cluster, is_master};
use super::given::vertex;
use super::{Node, Outage};
use crate::limits::{MAX_HOSTS, MAX_SLAVES};
use crate::{Field, Load, Model, Receivers, Subject};

/// An entry in a master's list of slaves.
pub(super) struct Listed {
    pub(super) icon: Subject,
    pub(super) listed_at: u32,
}

#[derive(Default)]
pub(super) struct Hierarchy {
    /// Each host that is a master, with its slaves.
    pub(super) machines: Vec<(u32, Vec<Listed>)>,
    pub(super) receiving: Vec<u32>,
    pub(super) outages: Vec<Outage>,
    /// For each host and cluster, its first worker and its index among the masters.
    indices: Vec<(u32, u32)>,
    /// For each host and cluster, the last host that listed it as a slave.
    listed_by: Vec<Option<u32>>,
}

fn hosts_and_clusters(model: &Model) -> impl Iterator<Item = Subject> {
    let hosts = (0..model.hosts.len() as u32).map(Subject::Host);
    hosts.chain((0..model.clusters.len() as u32).map(Subject::Cluster))
}

/// How many workers an icon holds. An oversized cluster is reported elsewhere.
fn worker_count(model: &Model, icon: Subject) -> u32 {
    match icon {
        Subject::Cluster(index) => model.clusters[index as usize].nodes.min(MAX_HOSTS) as u32,
        _ => u32::from(!is_master(model, icon)),
    }
}

impl Hierarchy {
    pub(super) fn new(checker: &mut Checker<'_>) -> Self {
        let model = checker.model;
        let mut hierarchy = Self::default();
        let (mut workers, mut masters) = (0_u32, 0);
        for icon in hosts_and_clusters(model) {
            hierarchy.indices.push((workers, masters));
            workers = workers.saturating_add(worker_count(model, icon));
            masters += u32::from(is_master(model, icon));
        }
        hierarchy.listed_by = vec![None; hierarchy.indices.len()];
        hierarchy.read_slaves(checker);
        hierarchy.refuse_cycles(checker);
        hierarchy.read_receivers(checker);
        hierarchy.read_outages(checker);
        hierarchy
    }

    /// The workers that an icon holds.
    pub(super) fn workers(&self, model: &Model, icon: Subject) -> Range<u32> {
        let first = self.indices[vertex(model, icon) as usize].0;
        first..first.saturating_add(worker_count(model, icon))
    }

    fn master_index(&self, model: &Model, icon: Subject) -> u32 {
        self.indices[vertex(model, icon) as usize].1
    }

    /// The slaves that a master gains by listing `icon`.
    pub(super) fn nodes(&self, model: &Model, icon: Subject) -> impl Iterator<Item = Node> + use<> {
        let master = is_master(model, icon).then(|| Node::Master(self.master_index(model, icon)));
        let workers = if master.is_some() {
            0..0
        } else {
            self.workers(model, icon)
        };
        master.into_iter().chain(workers.map(Node::Worker))
    }

    pub(super) fn is_top(&self, model: &Model, icon: Subject) -> bool {
        self.listed_by[vertex(model, icon) as usize].is_none()
    }

    fn read_slaves(&mut self, checker: &mut Checker<'_>) {
        let model = checker.model;
        let mut total = 0;
        for (index, host) in (0..).zip(&model.hosts) {
            let Some(master) = &host.master else { continue };
            let subject = Subject::Host(index);
            if master.slaves.is_empty() {
                checker.error((subject, Field::Name), "is a master without slaves");
            }
            let mut slaves = Vec::with_capacity(master.slaves.len());
            for (listed_at, name) in (0..).zip(&master.slaves) {
                let place = (subject, Field::Item(listed_at));
                let Some(icon) =
                    checker.resolve(place, name, "a host or a cluster", is_host_or_cluster)
                else {
                    continue;
                };
                if icon == subject {
                    checker.error_with_help(place, "is its own slave", "masters never compute");
                } else if self.listed_by[vertex(model, icon) as usize].replace(index) == Some(index)
                {
                    checker.error(place, format!("lists the slave `{name}` twice"));
                } else {
                    total += self.nodes(model, icon).size_hint().0 as u64;
                    slaves.push(Listed { icon, listed_at });
                }
            }
            self.machines.push((index, slaves));
        }
        if total > MAX_SLAVES && model.host_count() <= MAX_HOSTS {
            let (total, limit) = (format_count(total), format_count(MAX_SLAVES));
            checker.error(
                (Subject::Model, Field::Count),
                format!("has {total} slaves in all, past the limit of {limit}"),
            );
        }
        for (index, _) in &self.machines {
            let subject = Subject::Host(*index);
            if model.hosts[*index as usize].power == 0.0 && !self.is_top(model, subject) {
                checker.error(
                    (subject, Field::Power),
                    "is a slave, so it needs a power above 0 for its master to see",
                );
            }
        }
    }

    /// A depth-first walk without recursion, since masters may be nested to any depth.
    fn refuse_cycles(&self, checker: &mut Checker<'_>) {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Open,
            Closed,
        }
        let model = checker.model;
        let mut states = vec![State::New; self.machines.len()];
        for root in 0..self.machines.len() {
            if states[root] != State::New {
                continue;
            }
            let mut path = vec![(root, self.machines[root].1.iter())];
            while let Some((master, slaves)) = path.last_mut() {
                states[*master] = State::Open;
                let Some(slave) = slaves.next() else {
                    states[*master] = State::Closed;
                    path.pop();
                    continue;
                };
                if !(matches!(slave.icon, Subject::Host(_)) && is_master(model, slave.icon)) {
                    continue;
                }
                let next = self.master_index(model, slave.icon) as usize;
                if states[next] == State::New {
                    path.push((next, self.machines[next].1.iter()));
                } else if states[next] == State::Open {
                    let place = (
                        Subject::Host(self.machines[*master].0),
                        Field::Item(slave.listed_at),
                    );
                    let name = slave.icon.icon(model).unwrap_or_default();
                    checker.error(place, format!("lists `{name}` as a slave, but `{name}` is above it: tasks could circle for ever"));
                }
            }
        }
    }

    fn read_receivers(&mut self, checker: &mut Checker<'_>) {
        let model = checker.model;
        let masters = hosts_and_clusters(model).filter(|&icon| is_master(model, icon));
        let icons: Vec<Subject> = match &model.receivers {
            Receivers::All => masters.collect(),
            Receivers::Top => masters.filter(|&icon| self.is_top(model, icon)).collect(),
            Receivers::Named(names) => {
                if names.is_empty() {
                    checker.error(
                        (Subject::Receivers, Field::Name),
                        "is submitted to no master",
                    );
                }
                let mut seen = HashSet::new();
                let resolve = |(index, name): (u32, &String)| {
                    let place = (Subject::Receivers, Field::Item(index));
                    let icon =
                        checker.resolve(place, name, "a master", |icon| is_master(model, icon))?;
                    if !seen.insert(icon) {
                        checker.error(place, format!("is submitted to `{name}` twice"));
                    }
                    Some(icon)
                };
                (0..).zip(names).filter_map(resolve).collect()
            }
        };
        self.receiving = icons
            .into_iter()
            .map(|icon| self.master_index(model, icon))
            .collect();
        if model.receivers != Receivers::All && matches!(model.load, Some(Load::Machine(_))) {
            checker.warning(
                (Subject::Receivers, Field::Name),
                "names its own masters, so the choice of receivers does not apply to it",
            );
        }
    }

    fn read_outages(&mut self, checker: &mut Checker<'_>) {
        let model = checker.model;
        let mut taken = BTreeMap::new();
        for (subject, outage) in (0..).map(Subject::Outage).zip(&model.outages) {
            let place = (subject, Field::Name);
            let computes = |icon| {
                matches!(icon, Subject::Cluster(_))
                    || (is_host_or_cluster(icon) && !is_master(model, icon))
            };
            let workers = if let Some((cluster, node)) = checker.cluster_node(&outage.target) {
                let worker = self
                    .workers(model, Subject::Cluster(cluster))
                    .start
                    .saturating_add(node);
                worker..worker.saturating_add(1)
            } else if let Some(icon) =
                checker.resolve(place, &outage.target, "a worker or a cluster", computes)
            {
                self.workers(model, icon)
            } else {
                continue;
            };
            if taken
                .range(..workers.end)
                .next_back()
                .is_some_and(|(_, &end)| end > workers.start)
            {
                checker.error_with_help(
                    place,
                    "concerns a worker that already has outages",
                    "give each worker one list of times, or one pair of laws",
                );
                continue;
            }
            taken.insert(workers.start, workers.end);
            self.outages.push(Outage {
                workers,
                schedule: outage.schedule.clone(),
            });
        }
    }

    /// The checks that make sense only when no statement is missing.
    pub(super) fn check_whole(&self, checker: &mut Checker<'_>, no_master: Severity) {
        let model = checker.model;
        if !hosts_and_clusters(model).any(|icon| is_master(model, icon)) {
            let first = hosts_and_clusters(model).next();
            let help = "make one host a master and list its slaves, or give a cluster a head";
            match first {
                Some(icon) => checker.report(
                    no_master,
                    (icon, Field::Name),
                    "gets no tasks: the model has no master",
                    Some(help.to_owned()),
                ),
                None => checker.error((Subject::Model, Field::Name), "has no hosts"),
            }
            return;
        }
        let mut idle = hosts_and_clusters(model)
            .filter(|&icon| !is_master(model, icon) && self.is_top(model, icon));
        if let Some(first) = idle.next().filter(|_| checker.errors() == 0) {
            let message = match idle.count() {
                0 => "is no master's slave, so it stays idle".to_owned(),
                others => format!("and {others} more are no master's slaves, so they stay idle"),
            };
            checker.warning((first, Field::Name), message);
        }
    }
}
