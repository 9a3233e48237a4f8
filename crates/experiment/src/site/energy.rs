//! The energy that a site draws, and what its use costs.

use std::collections::BTreeMap;
use std::ops::Range;

use gridloom_cluster::{ClosureKind, NodeType, Outcome, Site};
use gridloom_core::Label;
use gridloom_core::units::DAY;
use serde::Serialize;

use super::Error;

const JOULES_PER_KWH: f64 = 3.6e6;
const YEAR: f64 = 365.25 * DAY;

/// How power and hardware are paid for.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Tariff {
    /// The price of a kilowatt-hour, in the currency of the nodes' prices.
    pub per_kwh: Option<f64>,
    /// The seconds over which a node's price is spread; five years by default.
    pub lifetime: f64,
    /// The idle seconds after which a node is switched off and draws nothing. It wakes at once,
    /// so no job waits longer for it.
    pub power_down_after: Option<f64>,
}

impl Tariff {
    /// Free power, a lifetime of five years, and nodes that stay on.
    pub fn new() -> Self {
        Self {
            per_kwh: None,
            lifetime: 5.0 * YEAR,
            power_down_after: None,
        }
    }

    /// Sets [`per_kwh`](Self::per_kwh).
    #[must_use]
    pub fn with_per_kwh(mut self, price: impl Into<Option<f64>>) -> Self {
        self.per_kwh = price.into();
        self
    }

    /// Sets [`lifetime`](Self::lifetime).
    #[must_use]
    pub fn with_lifetime(mut self, seconds: f64) -> Self {
        self.lifetime = seconds;
        self
    }

    /// Sets [`power_down_after`](Self::power_down_after).
    #[must_use]
    pub fn with_power_down_after(mut self, seconds: impl Into<Option<f64>>) -> Self {
        self.power_down_after = seconds.into();
        self
    }
}

impl Default for Tariff {
    fn default() -> Self {
        Self::new()
    }
}

/// What some jobs, or the idle nodes, drew and cost.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Consumption {
    /// The partition or account, or `total` or `idle`.
    pub name: String,
    /// The energy; absent unless every node type has both of its power figures.
    pub energy_kwh: Option<f64>,
    /// Its price; absent without a price for a kilowatt-hour.
    pub energy_cost: Option<f64>,
    /// The part of the nodes' price that falls on that time; absent unless every type has a price.
    pub hardware_cost: Option<f64>,
}

/// Energy and cost from the first submission to the last end. A job is charged for the share of
/// each node's cores that it holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Energy {
    /// The whole site: the jobs and the idle time together.
    pub total: Consumption,
    /// The cores that no job held.
    pub idle: Consumption,
    /// The jobs of each partition.
    pub partitions: Vec<Consumption>,
    /// The jobs of each account.
    pub accounts: Vec<Consumption>,
    /// How often a job had to wake a node that was switched off.
    pub wake_ups: Option<u64>,
}

/// Seconds of whole nodes, by node type.
type NodeSeconds = Vec<f64>;

/// Adds up the nodes' time as outcomes pass.
#[derive(Debug)]
pub(super) struct Meter<'a> {
    site: &'a Site,
    tariff: Tariff,
    start_time: f64,
    span: Option<Range<f64>>,
    partitions: BTreeMap<Option<Label>, NodeSeconds>,
    accounts: BTreeMap<Option<Label>, NodeSeconds>,
    /// When which nodes had a job. It is kept only to find their idle times.
    stays: Vec<(Range<f64>, Range<u32>)>,
}

fn watts(node: &NodeType) -> Option<(f64, f64)> {
    node.idle_watts.zip(node.busy_watts)
}

impl<'a> Meter<'a> {
    /// A meter, if the site has power figures or prices to measure by.
    pub(super) fn new(
        site: &'a Site,
        tariff: Tariff,
        start_time: f64,
    ) -> Result<Option<Self>, Error> {
        if !(tariff.lifetime > 0.0
            && tariff
                .per_kwh
                .is_none_or(|price| price >= 0.0 && price.is_finite()))
        {
            return Err(Error::Setting(
                "a lifetime must be above 0, and the price of energy at least 0".into(),
            ));
        }
        let present = || site.node_types.iter().filter(|node| node.count > 0);
        let unrated = present().find(|node| watts(node).is_none());
        if let Some(node) = unrated.filter(|_| tariff.per_kwh.or(tariff.power_down_after).is_some())
        {
            return Err(Error::Setting(format!(
                "energy cannot be counted: the node type `{}` needs idle_watts and busy_watts in the site file",
                node.name
            )));
        }
        let measurable = unrated.is_none() || present().all(|node| node.price.is_some());
        Ok(measurable.then(|| Self {
            site,
            tariff,
            start_time,
            span: None,
            partitions: BTreeMap::new(),
            accounts: BTreeMap::new(),
            stays: Vec::new(),
        }))
    }

    pub(super) fn note(&mut self, job: &Outcome) {
        let types = &self.site.node_types;
        for attempt in &job.attempts {
            let span = self.span.get_or_insert(job.base.submit..attempt.end);
            *span = span.start.min(job.base.submit)..span.end.max(attempt.end);
            for share in &attempt.shares {
                let nodes = f64::from(share.count) * f64::from(share.cores)
                    / f64::from(types[share.node_type].cores);
                for (groups, name) in [
                    (&mut self.partitions, &job.partition),
                    (&mut self.accounts, &job.account),
                ] {
                    let used = groups
                        .entry(name.clone())
                        .or_insert_with(|| vec![0.0; types.len()]);
                    used[share.node_type] += nodes * (attempt.end - attempt.start);
                }
                if self.tariff.power_down_after.is_some() {
                    self.stays.push((attempt.start..attempt.end, share.nodes()));
                }
            }
        }
    }

    pub(super) fn finish(self) -> Option<Energy> {
        let (span, types) = (self.span.clone()?, &self.site.node_types);
        let absences = self.absences(&span);
        let (off, wake_ups) = self.time_off(&span, &absences);
        let (mut busy, mut idle) = (Vec::new(), Vec::new());
        for (index, (node, absent)) in types.iter().zip(self.time_absent(&absences)).enumerate() {
            busy.push(
                self.partitions
                    .values()
                    .map(|used| used[index])
                    .sum::<f64>(),
            );
            idle.push(
                (f64::from(node.count) * (span.end - span.start) - absent - busy[index]).max(0.0),
            );
        }
        let none = vec![0.0; types.len()];
        let groups = |groups: &BTreeMap<Option<Label>, NodeSeconds>| {
            let name = |name: &Option<Label>| {
                name.as_ref()
                    .map_or_else(|| "(none)".into(), Label::to_string)
            };
            groups
                .iter()
                .map(|(group, used)| self.consumption(name(group), used, &none, &none))
                .collect()
        };
        Some(Energy {
            total: self.consumption("total".into(), &busy, &idle, &off),
            idle: self.consumption("idle".into(), &none, &idle, &off),
            partitions: groups(&self.partitions),
            accounts: groups(&self.accounts),
            wake_ups,
        })
    }

    /// `off` is the part of `idle` for which nodes drew nothing.
    fn consumption(&self, name: String, busy: &[f64], idle: &[f64], off: &[f64]) -> Consumption {
        let present = || {
            self.site
                .node_types
                .iter()
                .enumerate()
                .filter(|(_, node)| node.count > 0)
        };
        let joules = present().map(|(at, node)| {
            watts(node).map(|(low, high)| high * busy[at] + low * (idle[at] - off[at]))
        });
        let energy_kwh = joules
            .sum::<Option<f64>>()
            .map(|joules| joules / JOULES_PER_KWH);
        Consumption {
            name,
            energy_kwh,
            energy_cost: energy_kwh
                .zip(self.tariff.per_kwh)
                .map(|(energy, price)| energy * price),
            hardware_cost: present()
                .map(|(at, node)| Some(node.price? * (busy[at] + idle[at]) / self.tariff.lifetime))
                .sum(),
        }
    }

    /// Each node type with the numbers of its nodes.
    fn numbered_types(&self) -> impl Iterator<Item = (&NodeType, Range<u32>)> {
        self.site.node_types.iter().scan(0, |next, node| {
            *next += node.count;
            Some((node, *next - node.count..*next))
        })
    }

    /// When, within `span`, which nodes of which type were no part of the machine, soonest first.
    fn absences(&self, span: &Range<f64>) -> Vec<(usize, Range<f64>, Range<u32>)> {
        let mut absences = Vec::new();
        for closure in self
            .site
            .calendar
            .iter()
            .filter(|closure| closure.kind == ClosureKind::Absent)
        {
            let [from, to] =
                [(closure.start, span.start), (closure.end, span.end)].map(|(moment, open)| {
                    moment.map_or(open, |moment| {
                        moment.on_trace(self.start_time).clamp(span.start, span.end)
                    })
                });
            for (index, (node, all)) in self.numbered_types().enumerate() {
                let named = closure
                    .nodes
                    .iter()
                    .filter(|nodes| nodes.node_type == node.name);
                let ranges = named.map(|nodes| {
                    nodes.numbers.as_ref().map_or(all.clone(), |some| {
                        all.start + some.start() - 1..all.start + some.end()
                    })
                });
                let ranges = ranges.chain(closure.nodes.is_empty().then(|| all.clone()));
                absences.extend(ranges.map(|nodes| (index, from..to, nodes)));
            }
        }
        absences.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
        absences
    }

    /// For how long each type's nodes were absent. A time that two entries cover counts once.
    fn time_absent(&self, absences: &[(usize, Range<f64>, Range<u32>)]) -> NodeSeconds {
        let mut absent = vec![0.0; self.site.node_types.len()];
        let mut counted_until = vec![f64::NEG_INFINITY; self.site.nodes() as usize];
        for (node_type, time, nodes) in absences {
            for until in &mut counted_until[nodes.start as usize..nodes.end as usize] {
                absent[*node_type] += (time.end - time.start.max(*until)).max(0.0);
                *until = until.max(time.end);
            }
        }
        absent
    }

    /// For how long each type's nodes were switched off, and how often one was woken.
    fn time_off(
        &self,
        span: &Range<f64>,
        absences: &[(usize, Range<f64>, Range<u32>)],
    ) -> (NodeSeconds, Option<u64>) {
        let Some(delay) = self.tariff.power_down_after else {
            return (vec![0.0; self.site.node_types.len()], None);
        };
        let absent = absences.iter().map(|(_, time, nodes)| (time, nodes, false));
        let mut stays: Vec<_> = self
            .stays
            .iter()
            .map(|(time, nodes)| (time, nodes, true))
            .chain(absent)
            .collect();
        stays.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
        // For each node: since when it is idle, and its time off so far.
        let mut nodes = vec![(span.start, 0.0); self.site.nodes() as usize];
        let mut wake_ups = 0;
        for (time, held, is_job) in stays {
            for (idle_since, off) in &mut nodes[held.start as usize..held.end as usize] {
                let asleep = time.start - *idle_since - delay;
                *off += asleep.max(0.0);
                wake_ups += u64::from(is_job && asleep > 0.0);
                *idle_since = idle_since.max(time.end);
            }
        }
        let off_in_all =
            |&(idle_since, off): &(f64, f64)| off + (span.end - idle_since - delay).max(0.0);
        let of_type = |(_, all): (_, Range<u32>)| {
            nodes[all.start as usize..all.end as usize]
                .iter()
                .map(off_in_all)
                .sum()
        };
        (self.numbered_types().map(of_type).collect(), Some(wake_ups))
    }
}
