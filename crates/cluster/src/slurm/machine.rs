//! Nodes and partitions. Hosts that are alike and in the same partitions become one type of node.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::syntax::{Conf, Record};
use super::value::Setting;
use super::{Import, ignored, settings};
use crate::hosts::{compress, split_number};
use crate::site::{Closure, ClosureKind, NodeType, Partition};
use crate::{Error, expand_hosts, tres_text};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Hardware {
    cores: u32,
    memory_mb: Option<u64>,
    gpus: BTreeMap<String, u32>,
    features: Vec<String>,
    weight: u32,
}

#[derive(Debug)]
struct Host {
    /// The place of its line's hardware.
    hardware: usize,
    partitions: Vec<usize>,
}

/// Why a node in this state takes no jobs, if it takes none.
pub(super) fn closure_kind(state: &str) -> Option<ClosureKind> {
    let state = state
        .to_ascii_uppercase()
        .replace("POWERED_DOWN", "")
        .replace("POWERING_DOWN", "")
        .replace("POWER_DOWN", "");
    let kinds = [
        ("FUTURE", ClosureKind::Absent),
        ("DOWN", ClosureKind::Outage),
        ("DRAIN", ClosureKind::Drain),
        ("DRNG", ClosureKind::Drain),
        ("FAIL", ClosureKind::Drain),
    ];
    kinds
        .into_iter()
        .find(|(word, _)| state.contains(word))
        .map(|(_, kind)| kind)
}

impl Import {
    pub(super) fn machine(&mut self, conf: Conf) -> Result<(), Error> {
        let (mut hardware, mut hosts, mut closed) = (Vec::new(), HashMap::new(), Vec::new());
        for mut record in conf.nodes {
            let Some(list) = record.remove("NodeName") else {
                continue;
            };
            let names = list.hosts(&mut self.hosts_left)?;
            // What `scontrol` shows is the state of one moment, and says nothing of the log's time.
            let state = record
                .take("State")
                .filter(|_| record.get("CPUTot").is_none());
            closed.extend(
                state
                    .and_then(|state| closure_kind(&state.text()))
                    .map(|kind| (kind, names.clone())),
            );
            hardware.push(self.hardware(&mut record)?);
            for name in names {
                let host = Host {
                    hardware: hardware.len() - 1,
                    partitions: Vec::new(),
                };
                if hosts.insert(name.clone(), host).is_some() {
                    return Err(list.error(format!("the node `{name}` is defined twice")));
                } else if hosts.len() > 1 << 20 {
                    return Err(list.error("at most 1,048,576 nodes can be imported"));
                }
            }
        }
        if hosts.is_empty() {
            return Err(Error::Setting(
                "no nodes are defined: expected `NodeName=` lines in a slurm.conf, or a nodes.txt from `scontrol show nodes`".into(),
            ));
        }

        let mut sets: HashMap<String, Vec<String>> = HashMap::new();
        for mut record in conf.node_sets {
            let Some(name) = record.remove("NodeSet") else {
                continue;
            };
            let mut members = record
                .read("Nodes", |list| self.members(list, &hosts, &sets))?
                .unwrap_or_default();
            if let Some(feature) = record.take("Feature") {
                feature.spend(hosts.len(), &mut self.hosts_left)?;
                let feature = feature.text();
                let having = hosts
                    .iter()
                    .filter(|(_, host)| hardware[host.hardware].features.contains(&feature));
                members.extend(having.map(|(name, _)| name.clone()));
            }
            sets.insert(name.text(), members);
        }
        for mut record in conf.partitions {
            let Some(name) = record.remove("PartitionName") else {
                continue;
            };
            // Slurm too keeps the first of two partitions of one name.
            if self
                .site
                .partitions
                .iter()
                .any(|known| known.name == name.text())
            {
                continue;
            } else if self.site.partitions.len() == crate::Site::MAX_TYPES || name.text().is_empty()
            {
                return Err(name.expected("the name of one of at most 4,096 partitions"));
            }
            let index = self.site.partitions.len();
            for member in record
                .read("Nodes", |list| self.members(list, &hosts, &sets))?
                .unwrap_or_default()
            {
                if let Some(host) = hosts
                    .get_mut(&member)
                    .filter(|host| host.partitions.last() != Some(&index))
                {
                    host.partitions.push(index);
                }
            }
            let partition = self.partition(name.text(), record)?;
            self.site.partitions.push(partition);
        }
        if self.site.partitions.is_empty() {
            self.assume("No partition is defined, so every job may run on every node.");
        }
        for mut record in conf.down_nodes {
            let names = record.read("DownNodes", |list| self.members(list, &hosts, &sets))?;
            let kind = record
                .take("State")
                .map_or(Some(ClosureKind::Drain), |state| {
                    closure_kind(&state.text())
                });
            closed.extend(kind.zip(names));
        }

        self.node_types(&hardware, &hosts);
        for (kind, names) in closed {
            let mut closure = Closure::new(
                if kind == ClosureKind::Absent {
                    kind
                } else {
                    ClosureKind::Drain
                },
                None,
                None,
            );
            (closure.name, closure.nodes) = (
                Some("closed in slurm.conf".into()),
                self.nodes_named(&names),
            );
            self.site
                .calendar
                .extend((!closure.nodes.is_empty()).then_some(closure));
        }
        Ok(())
    }

    /// The hosts in a list of hosts and of sets of them.
    fn members(
        &mut self,
        list: &Setting,
        hosts: &HashMap<String, Host>,
        sets: &HashMap<String, Vec<String>>,
    ) -> Result<Vec<String>, Error> {
        let mut members = Vec::new();
        for name in list.hosts(&mut self.hosts_left)? {
            let before = members.len();
            match sets.get(&name) {
                _ if hosts.contains_key(&name) => members.push(name),
                Some(set) => members.extend_from_slice(set),
                None if name.eq_ignore_ascii_case("ALL") => members.extend(hosts.keys().cloned()),
                None => {
                    return Err(list.error(format!("no `NodeName` line defines the node `{name}`")));
                }
            }
            list.spend(
                members.len().saturating_sub(before + 1),
                &mut self.hosts_left,
            )?;
        }
        Ok(members)
    }

    fn hardware(&mut self, node: &mut Record) -> Result<Hardware, Error> {
        let mut count = |keys| node.read(keys, Setting::positive);
        let (boards, sockets) = (count("Boards")?, count("Sockets|SocketsPerBoard")?);
        let (per_socket, threads) = (count("CoresPerSocket")?, count("ThreadsPerCore")?);
        let product = [boards, sockets, per_socket, threads]
            .into_iter()
            .flatten()
            .fold(1, u32::saturating_mul);
        let cpus = count("CPUs|Procs|CPUTot")?.unwrap_or(product);
        let per_core = if cpus < product {
            1
        } else {
            threads.unwrap_or(1)
        };
        let listed = node.read("CpuSpecList", |list| {
            let cpus = expand_hosts(&format!("[{}]", list.text()))
                .map_err(|_| list.expected("CPUs such as 0-3,8"))?;
            // A CPU takes the other threads of its core with it.
            let core = |cpu: &String| Some(cpu.parse::<u32>().ok()? / per_core);
            Ok(cpus.iter().filter_map(core).collect::<HashSet<_>>().len() as u32)
        })?;
        let counted = node.read("CoreSpecCount", Setting::count)?;
        let reserved = listed.or(counted).unwrap_or(0).saturating_mul(per_core);

        let memory = node
            .read("RealMemory", Setting::megabytes)?
            .filter(|&size| size > 1);
        let kept = node.read("MemSpecLimit", Setting::megabytes)?.unwrap_or(0);
        let features = node
            .take("Features|Feature|AvailableFeatures")
            .map(|list| list.items())
            .unwrap_or_default();
        let mut features: Vec<String> = features
            .iter()
            .map(|feature| feature.key().to_owned())
            .collect();
        features.sort();
        Ok(Hardware {
            cores: cpus.saturating_sub(reserved).max(1),
            memory_mb: memory.map(|size| size.saturating_sub(kept).max(1)),
            gpus: node
                .read("Gres", |list| self.gpus(list))?
                .unwrap_or_default(),
            features,
            weight: node.read("Weight", Setting::count)?.unwrap_or(1),
        })
    }

    /// A list such as `gpu:a100:4(S:0-1),scratch:100G`.
    fn gpus(&mut self, list: &Setting) -> Result<BTreeMap<String, u32>, Error> {
        let text: String = list.text().split(['(', ')']).step_by(2).collect();
        let mut gpus: BTreeMap<String, u32> = BTreeMap::new();
        for resource in text
            .split(',')
            .map(str::trim)
            .filter(|resource| !resource.is_empty())
        {
            let parts: Vec<&str> = resource.split(':').collect();
            if !parts[0].eq_ignore_ascii_case("gpu") || parts.contains(&"no_consume") {
                self.ignore_value("", "Gres", parts[0]);
                continue;
            }
            let (model, count) = match parts[1..] {
                [] => ("gpu", "1"),
                [count]
                    if count
                        .trim_start_matches('-')
                        .bytes()
                        .all(|byte| byte.is_ascii_digit()) =>
                {
                    ("gpu", count)
                }
                [model] => (model, "1"),
                [model, count] => (model, count),
                _ => ("", ""),
            };
            let total = gpus.entry(model.to_ascii_lowercase()).or_default();
            let count = count
                .parse::<u32>()
                .ok()
                .and_then(|count| total.checked_add(count));
            *total = (count.filter(|&count| count <= NodeType::MAX_GPUS)).ok_or_else(|| {
                list.expected("at most 255 GPUs of a model, such as gpu:4 or gpu:a100:4")
            })?;
        }
        gpus.retain(|_, count| *count > 0);
        Ok(gpus)
    }

    fn partition(&mut self, name: String, mut record: Record) -> Result<Partition, Error> {
        let owner = &format!("partition {name}");
        let mut partition = Partition {
            name,
            ..Partition::default()
        };
        if let Some(both) = record.read("Priority", Setting::count)? {
            (partition.tier, partition.priority) = (both, both);
        }
        record.set("PriorityTier", &mut partition.tier, Setting::count)?;
        record.set("PriorityJobFactor", &mut partition.priority, Setting::count)?;
        record.set("Default", &mut partition.default, Setting::yes)?;
        record.set("LLN", &mut partition.least_loaded, Setting::yes)?;
        record.set("MinNodes", &mut partition.min_nodes, Setting::count)?;
        let minutes = |time: &Setting| Ok((time.time()? / 60.0).ceil() * 60.0);
        partition.max_time = record.read("MaxTime", minutes)?;
        partition.default_time = record.read("DefaultTime", minutes)?;
        partition.max_nodes = record.read("MaxNodes", Setting::count)?;
        partition.qos = record
            .take("QOS")
            .map(|qos| qos.text().to_ascii_lowercase());
        partition.default_memory = settings::default_memory(&mut record)?;
        partition.preempt_mode = self
            .preempt_mode(owner, &mut record)?
            .filter(|_| self.site.preemption.by.is_some());
        match record.take("OverSubscribe|Shared") {
            Some(sharing) if sharing.is("EXCLUSIVE") => partition.whole_nodes = true,
            Some(sharing) if !sharing.is("NO") => self.ignore(owner, &sharing),
            _ => {}
        }
        // A unit after a weight is the amount that it is for: `mem=0.25G` is for a gigabyte.
        let weight = |name: &str, text: &str| {
            let unit = text.trim_start_matches(|c: char| !c.is_alphabetic());
            Some(tres_text::scaled(text)?.0 / tres_text::amount(name, &format!("1{unit}"))?)
        };
        partition.billing = record
            .read("TRESBillingWeights", |list| self.tres(owner, list, weight))?
            .unwrap_or_default();
        if partition.default {
            self.site
                .partitions
                .iter_mut()
                .for_each(|earlier| earlier.default = false);
        }
        self.ignore_rest(owner, &record, ignored::PARTITION);
        Ok(partition)
    }

    fn node_types(&mut self, hardware: &[Hardware], hosts: &HashMap<String, Host>) {
        // Slurm orders its nodes by name, with numbers in their numerical order.
        let mut hosts: Vec<(&String, &Host)> = hosts.iter().collect();
        hosts.sort_by_cached_key(|&(name, _)| (split_number(name).0, name.len(), name));
        let mut index_of = HashMap::new();
        let mut members: Vec<Vec<&str>> = Vec::new();
        let mut namesakes: HashMap<&str, u32> = HashMap::new();
        for (name, host) in hosts {
            let stem = name
                .split(|c: char| c.is_ascii_digit())
                .next()
                .unwrap_or("")
                .trim_end_matches(['-', '_', '.']);
            let stem = if stem.is_empty() { "node" } else { stem };
            let parts = &hardware[host.hardware];
            let index = *index_of
                .entry((stem, parts, &host.partitions))
                .or_insert_with(|| {
                    let name = match *namesakes
                        .entry(stem)
                        .and_modify(|count| *count += 1)
                        .or_insert(1)
                    {
                        1 => stem.to_owned(),
                        count => format!("{stem}-{count}"),
                    };
                    for &partition in &host.partitions {
                        self.site.partitions[partition]
                            .node_types
                            .push(name.clone());
                    }
                    self.site.node_types.push(NodeType {
                        memory_mb: parts.memory_mb,
                        gpus: parts.gpus.clone(),
                        features: parts.features.clone(),
                        weight: parts.weight,
                        ..NodeType::new(name, 0, parts.cores)
                    });
                    members.push(Vec::new());
                    members.len() - 1
                });
            members[index].push(name);
            self.hosts
                .insert(name.clone(), (index, members[index].len() as u32));
        }
        for (node, names) in self.site.node_types.iter_mut().zip(members) {
            (node.count, node.hosts) = (names.len() as u32, Some(compress(&names)));
        }
    }
}
