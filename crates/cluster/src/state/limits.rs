//! How near each set of jobs is to its limits.

use std::collections::HashMap;
use std::fmt;

use gridloom_core::Label;
use gridloom_core::units::MINUTE;

use super::Usage;
use crate::Share;
use crate::layout::resources;
use crate::node_set::NodeSet;
use crate::site::Limits;

/// Something that a job holds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Cores,
    Memory,
    Nodes,
    Billing,
    /// Of one model, or of all.
    Gpus(Option<Box<str>>),
}

impl Resource {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "cpu" => Self::Cores,
            "mem" => Self::Memory,
            "node" => Self::Nodes,
            "billing" => Self::Billing,
            "gres/gpu" => Self::Gpus(None),
            _ => Self::Gpus(Some(name.strip_prefix("gres/gpu:")?.into())),
        })
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cores => "cores",
            Self::Memory => "memory",
            Self::Nodes => "nodes",
            Self::Billing => "billing",
            Self::Gpus(_) => "GPUs",
        })
    }
}

/// How much a job holds of each resource.
#[derive(Debug, Clone, Default)]
pub(crate) struct Amounts {
    pub(crate) nodes: f64,
    pub(crate) cores: f64,
    pub(crate) memory_mb: f64,
    pub(crate) gpus: f64,
    pub(crate) billing: f64,
    /// The model of GPU that it asked for.
    pub(crate) gpu_model: Option<Label>,
}

impl Amounts {
    pub(crate) fn of(&self, resource: &Resource) -> f64 {
        match (resource, &self.gpu_model) {
            (Resource::Cores, _) => self.cores,
            (Resource::Memory, _) => self.memory_mb,
            (Resource::Nodes, _) => self.nodes,
            (Resource::Billing, _) => self.billing,
            (Resource::Gpus(None), _) => self.gpus,
            (Resource::Gpus(Some(model)), Some(own))
                if own.to_string().eq_ignore_ascii_case(model) =>
            {
                self.gpus
            }
            (Resource::Gpus(_), _) => 0.0,
        }
    }
}

/// What a limit counts. Those over time count seconds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Measure {
    Jobs,
    SubmittedJobs,
    Held(Resource),
    /// What running jobs will use if they run to their time limits.
    Remaining(Resource),
    /// That, and what has been used so far. With no resource, it is the jobs' time.
    Used(Option<Resource>),
}

impl Measure {
    pub(crate) fn all_in(limits: &Limits) -> impl Iterator<Item = (Self, f64)> {
        let counts = [
            (Self::Jobs, limits.jobs),
            (Self::SubmittedJobs, limits.submitted_jobs),
        ];
        (counts
            .into_iter()
            .filter_map(|(measure, max)| Some((measure, f64::from(max?)))))
        .chain(resources(&limits.tres).map(|(of, max)| (Self::Held(of), max)))
        .chain(
            resources(&limits.running_minutes).map(|(of, max)| (Self::Remaining(of), max * MINUTE)),
        )
        .chain(resources(&limits.minutes).map(|(of, max)| (Self::Used(Some(of)), max * MINUTE)))
        .chain(limits.time.map(|max| (Self::Used(None), max)))
    }

    pub(crate) fn is_over_time(&self) -> bool {
        matches!(self, Self::Remaining(_) | Self::Used(_))
    }

    fn rate(&self, job: &Amounts) -> f64 {
        match self {
            Self::Jobs | Self::SubmittedJobs | Self::Used(None) => 1.0,
            Self::Held(of) | Self::Remaining(of) | Self::Used(Some(of)) => job.of(of),
        }
    }

    /// What a job with a time limit of `length` counts for.
    pub(crate) fn of(&self, job: &Amounts, length: f64) -> f64 {
        self.rate(job) * if self.is_over_time() { length } else { 1.0 }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jobs | Self::SubmittedJobs => f.write_str("jobs"),
            Self::Held(of) => of.fmt(f),
            Self::Remaining(of) | Self::Used(Some(of)) => write!(f, "minutes of {of}"),
            Self::Used(None) => f.write_str("time"),
        }
    }
}

/// A set of jobs that has limits. QOS go by their place in the site, and the rest by member.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    Qos(usize),
    QosAndAccount(usize, Label),
    QosAndUser(usize, Label),
    Under(usize),
    User(usize),
}

/// A counter that a job adds to. It is not held to one whose limit another takes the place of.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Charge {
    pub(crate) counter: usize,
    pub(crate) is_enforced: bool,
}

#[derive(Debug, Clone)]
struct Counter {
    measure: Measure,
    max: f64,
    jobs: u32,
    held: f64,
    /// The sum of each job's amount times its expected end.
    held_until: f64,
    used: Usage,
    /// A node counts once, however many of the jobs share it.
    jobs_on_node: HashMap<u32, u32>,
}

impl Counter {
    fn counts_nodes(&self) -> bool {
        self.measure == Measure::Held(Resource::Nodes)
    }

    fn allows(&self, more: f64, now: f64, half_life: f64) -> bool {
        let remaining = || (self.held_until - self.held * now).max(0.0);
        let value = match self.measure {
            Measure::Remaining(_) => remaining(),
            Measure::Used(_) => remaining() + self.used.at(now, half_life),
            _ if self.counts_nodes() => self.jobs_on_node.len() as f64,
            _ => self.held,
        };
        value + more <= self.max * (1.0 + 1e-9)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Counters {
    all: Vec<Counter>,
    by_name: HashMap<(Scope, Measure), usize>,
    half_life: f64,
    /// Whether any of them changes with time alone.
    pub(crate) any_over_time: bool,
}

impl Counters {
    pub(crate) fn new(half_life: f64) -> Self {
        Self {
            all: Vec::new(),
            by_name: HashMap::new(),
            half_life,
            any_over_time: false,
        }
    }

    pub(crate) fn counter(&mut self, scope: Scope, measure: Measure, max: f64) -> usize {
        self.any_over_time |= measure.is_over_time();
        *self
            .by_name
            .entry((scope, measure))
            .or_insert_with_key(|(_, measure)| {
                self.all.push(Counter {
                    measure: measure.clone(),
                    max,
                    jobs: 0,
                    held: 0.0,
                    held_until: 0.0,
                    used: Usage::default(),
                    jobs_on_node: HashMap::new(),
                });
                self.all.len() - 1
            })
    }

    fn enforced<'a>(&'a self, charges: &'a [Charge]) -> impl Iterator<Item = &'a Counter> {
        charges
            .iter()
            .filter(|charge| charge.is_enforced)
            .map(|charge| &self.all[charge.counter])
    }

    /// Whether a job would pass no limit, other than those on nodes, which depend on where it runs.
    #[inline]
    pub(crate) fn allow(&self, charges: &[Charge], job: &Amounts, length: f64, now: f64) -> bool {
        let mut counters = self
            .enforced(charges)
            .filter(|counter| !counter.counts_nodes());
        counters.all(|counter| counter.allows(counter.measure.of(job, length), now, self.half_life))
    }

    /// Whether a job would pass no limit on nodes by taking `shares`.
    pub(crate) fn allow_nodes(&self, charges: &[Charge], shares: &[Share]) -> bool {
        self.enforced(charges)
            .filter(|counter| counter.counts_nodes())
            .all(|counter| {
                let nodes = shares.iter().flat_map(Share::nodes);
                let new = nodes.filter(|node| !counter.jobs_on_node.contains_key(node));
                counter.allows(new.count() as f64, 0.0, 0.0)
            })
    }

    /// The nodes that a job must keep to, if it may add none to those that its kin hold.
    #[inline]
    pub(crate) fn confinement(
        &self,
        charges: &[Charge],
        job: &Amounts,
        size: u32,
    ) -> Option<NodeSet> {
        let full = self
            .enforced(charges)
            .filter(|counter| counter.counts_nodes() && !counter.allows(job.nodes, 0.0, 0.0));
        let sets = full.map(|counter| {
            NodeSet::new(
                size,
                counter.jobs_on_node.keys().map(|&node| node..node + 1),
            )
        });
        sets.reduce(|mut both, other| {
            both.intersect(&other);
            both
        })
    }

    /// Counts a job that starts or, with a `sign` of -1, stops. As in Slurm, the usage factor
    /// of its QOS scales what it uses over time, though not what it needed room for.
    pub(crate) fn change(
        &mut self,
        charges: &[Charge],
        run: &super::Run,
        sign: i32,
        usage_factor: f64,
        now: f64,
    ) {
        for charge in charges {
            let counter = &mut self.all[charge.counter];
            let factor = if counter.measure.is_over_time() {
                usage_factor
            } else {
                1.0
            };
            let rate = f64::from(sign) * factor * counter.measure.rate(&run.amounts);
            counter.jobs = counter.jobs.saturating_add_signed(sign);
            (counter.held, counter.held_until) = match counter.jobs {
                0 => (0.0, 0.0),
                _ => (
                    counter.held + rate,
                    counter.held_until + rate * run.expected_end,
                ),
            };
            if matches!(counter.measure, Measure::Used(_)) {
                counter.used.change_rate(rate, now, self.half_life);
            } else if counter.counts_nodes() {
                for node in run.shares.iter().flat_map(Share::nodes) {
                    let jobs = counter.jobs_on_node.entry(node).or_default();
                    *jobs = jobs.saturating_add_signed(sign);
                    if *jobs == 0 {
                        counter.jobs_on_node.remove(&node);
                    }
                }
            }
        }
    }
}
