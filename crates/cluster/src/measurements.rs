//! The figures of a run on a site.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use gridloom_batch::{ClassId, Summary};
use gridloom_core::Label;
use gridloom_core::units::{HOUR, format_counted, percent_of};
use gridloom_stats::{Digest, Snapshot};

use crate::admission::Lacks;
use crate::site::Limits;
use crate::state::Calendar;
use crate::{Ending, Error, Job, Outcome, Rejection, Resources, Simulator, Waits};

/// The most accounts, QOS or reasons for rejection that are told apart. The rest count as one.
const MAX_GROUPS: usize = 10_000;

/// What [`Simulator::measure`] finds.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Measurements {
    /// What a pool would say, in cores.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub pool: gridloom_batch::Measurements,
    /// What only a site can say.
    pub site: Breakdown,
}

/// The figures of a site, as a whole and by group.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Breakdown {
    /// The site's name.
    pub name: String,
    /// Its nodes.
    pub nodes: u64,
    /// Its cores.
    pub cores: u64,
    /// Its GPUs.
    pub gpus: u64,
    /// Its memory, where that is known.
    pub memory_mb: u64,
    /// All jobs together.
    pub overall: Group,
    /// Each partition in which jobs ran, by name. Use is a share of that partition's nodes.
    pub partitions: Vec<Group>,
    /// Each account, by name.
    pub accounts: Vec<Group>,
    /// Each QOS, by name.
    pub qos: Vec<Group>,
    /// Jobs of 1 core, of 2 to 4, of 5 to 16, and so on.
    pub sizes: Vec<Group>,
    /// Why jobs were rejected, the commonest reason first.
    pub rejections: Vec<Rejected>,
    /// The jobs that were cancelled while they waited. The summary counts them as skipped.
    pub cancelled: u64,
    /// The times that a job was preempted.
    pub preemptions: u64,
    /// The settings of the real cluster that affect scheduling and are not modelled.
    pub ignored: Vec<String>,
    /// What was assumed about the site and about its jobs, in sentences.
    pub notes: Vec<String>,
}

/// The figures of some of the jobs that ran.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Group {
    /// What the jobs have in common.
    pub name: String,
    /// How many there are.
    pub jobs: u64,
    /// From first submission to last start.
    pub wait_s: Option<Snapshot>,
    /// The mean of their recorded waits.
    pub measured_mean_wait_s: Option<f64>,
    /// Their mean wait, divided among its causes.
    pub causes: Waits,
    /// The cores that they held, times hours, with attempts that were cut short.
    pub core_hours: f64,
    /// The same for GPUs.
    pub gpu_hours: f64,
    /// The share of the cores' time that they held. Absent nodes do not count.
    pub cores_pct: Option<f64>,
    /// The same for memory, if it is known and tracked.
    pub memory_pct: Option<f64>,
    /// The same for GPUs, if there are any.
    pub gpus_pct: Option<f64>,
}

/// The jobs that were rejected for one reason.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Rejected {
    /// The reason, as a clause about one job.
    pub reason: String,
    /// How many they are.
    pub jobs: u64,
    /// The first of them.
    pub example: Label,
}

/// Cores, megabytes and GPUs, each times seconds.
type Use = [f64; 3];

fn add(sum: &mut Use, amounts: Use, seconds: f64) {
    sum.iter_mut()
        .zip(amounts)
        .for_each(|(sum, amount)| *sum += amount * seconds);
}

#[derive(Debug, Clone, Default)]
struct Tally {
    waits: Digest,
    measured_jobs: u64,
    measured_wait: f64,
    causes: Waits,
    held: Use,
}

impl Tally {
    fn add(&mut self, outcome: &Outcome, wait: Option<f64>, held: Use) {
        add(&mut self.held, held, 1.0);
        let Some(wait) = wait else { return };
        self.waits.push(wait);
        self.causes += &outcome.causes;
        if let Some(measured) = outcome
            .base
            .measured_wait
            .filter(|wait| (0.0..=Simulator::MAX_TIME).contains(wait))
        {
            self.measured_jobs += 1;
            self.measured_wait += measured;
        }
    }

    fn group(&self, name: String, capacity: Use) -> Group {
        let jobs = self.waits.count();
        let [cores_pct, memory_pct, gpus_pct] =
            [0, 1, 2].map(|of| percent_of(self.held[of], capacity[of]));
        Group {
            name,
            jobs,
            wait_s: self.waits.snapshot(),
            measured_mean_wait_s: (self.measured_jobs > 0)
                .then(|| self.measured_wait / self.measured_jobs as f64),
            causes: self.causes.divided_by(jobs.max(1) as f64),
            core_hours: self.held[0] / HOUR,
            gpu_hours: self.held[2] / HOUR,
            cores_pct,
            memory_pct,
            gpus_pct,
        }
    }
}

#[derive(Debug, Clone, Default)]
struct Details {
    overall: Tally,
    /// Partitions, accounts and QOS.
    named: [BTreeMap<Label, Tally>; 3],
    /// By the power of 4 that the cores round up to.
    sizes: BTreeMap<u32, Tally>,
    /// `None` stands for the reasons beyond the limit.
    rejections: HashMap<Option<Rejection>, (u64, Label)>,
    cancelled: u64,
    preemptions: u64,
    /// The jobs whose association, QOS or reservation the site lacks.
    lacking: [u64; 3],
}

/// Turns what happens in a run into its figures.
#[derive(Debug, Clone)]
pub(crate) struct Recorder {
    pub(crate) pool: gridloom_batch::Recorder,
    settings: Simulator,
    /// From the first submission to the last end, of the jobs that ran.
    span: Range<f64>,
    core_seconds: f64,
    pub(crate) in_detail: bool,
    details: Box<Details>,
}

impl Recorder {
    pub(crate) fn new(settings: &Simulator, in_detail: bool) -> Result<Self, Error> {
        Ok(Self {
            pool: gridloom_batch::Recorder::new(&settings.pool)?,
            settings: settings.clone(),
            span: f64::INFINITY..f64::NEG_INFINITY,
            core_seconds: 0.0,
            in_detail,
            details: Box::default(),
        })
    }

    pub(crate) fn class(&mut self, job: &Job) -> Result<ClassId, Error> {
        Ok(self
            .pool
            .class(job.base.class.as_ref().filter(|_| self.in_detail))?)
    }

    pub(crate) fn admit(&mut self, class: ClassId, lacks: Lacks, now: f64) {
        self.pool.enqueue(class, now);
        let lacks = [lacks.association, lacks.qos, lacks.reservation];
        (self.details.lacking.iter_mut().zip(lacks))
            .for_each(|(jobs, lacks)| *jobs += u64::from(lacks));
    }

    pub(crate) fn count_preemption(&mut self) {
        self.details.preemptions += 1;
    }

    pub(crate) fn record(&mut self, class: ClassId, outcome: &Outcome) {
        self.pool.record(class, &outcome.base);
        let period = &self.settings.period;
        let mut held = Use::default();
        for attempt in &outcome.attempts {
            let amounts = Resources::of(&attempt.shares);
            let seconds = attempt.end.min(period.end) - attempt.start.max(period.start);
            add(
                &mut held,
                [
                    amounts.cores.into(),
                    amounts.memory_mb as f64,
                    amounts.gpus as f64,
                ],
                seconds.max(0.0),
            );
            self.span = self.span.start.min(outcome.base.submit)..self.span.end.max(attempt.end);
        }
        self.core_seconds += held[0];
        if !self.in_detail {
            return;
        }
        let details = &mut *self.details;
        details.cancelled += u64::from(outcome.ending == Ending::Cancelled);
        if let Ending::Rejected(reason) = &outcome.ending {
            let reason = Some(reason.clone());
            let has_room =
                details.rejections.len() < MAX_GROUPS || details.rejections.contains_key(&reason);
            let entry = details.rejections.entry(reason.filter(|_| has_room));
            entry.or_insert_with(|| (0, outcome.base.id.clone())).0 += 1;
        }
        let Some(last) = outcome.attempts.last() else {
            return;
        };
        let wait = outcome
            .base
            .wait()
            .filter(|_| period.contains(&outcome.base.submit));
        details.overall.add(outcome, wait, held);
        let size = u64::from(Resources::of(&last.shares).cores)
            .next_power_of_two()
            .ilog2()
            .div_ceil(2);
        details
            .sizes
            .entry(size)
            .or_default()
            .add(outcome, wait, held);
        for (tallies, name) in
            details
                .named
                .iter_mut()
                .zip([&outcome.partition, &outcome.account, &outcome.qos])
        {
            if let Some(name) = name {
                let has_room = tallies.len() < MAX_GROUPS || tallies.contains_key(name);
                let name = if has_room {
                    name.clone()
                } else {
                    "(others)".into()
                };
                tallies.entry(name).or_default().add(outcome, wait, held);
            }
        }
    }

    /// What each type of node could have given during the time that the figures cover.
    fn capacities(&self) -> Vec<Use> {
        let (layout, period) = (&self.settings.layout, &self.settings.period);
        let bound = |of_period: f64, of_jobs| {
            if of_period.is_finite() {
                of_period
            } else {
                of_jobs
            }
        };
        let span = bound(period.start, self.span.start)..bound(period.end, self.span.end);
        let scheduler = &layout.site.scheduler;
        let seconds = Calendar::new(layout, self.settings.start_time).node_seconds(layout, span);
        let capacities = layout
            .site
            .node_types
            .iter()
            .zip(seconds)
            .map(|(node, seconds)| {
                let memory = node
                    .memory_mb
                    .filter(|_| scheduler.track_memory)
                    .unwrap_or(0);
                [node.cores.into(), memory as f64, node.gpu_count() as f64]
                    .map(|each| each * seconds)
            });
        capacities.collect()
    }

    /// The totals. Their utilisation has the work that was lost, and lacks the absent nodes.
    pub(crate) fn summary(&self) -> Summary {
        let mut summary = self.pool.summary();
        let capacity = self.capacities().iter().map(|capacity| capacity[0]).sum();
        summary.utilisation_pct = summary
            .utilisation_pct
            .and(percent_of(self.core_seconds, capacity));
        summary
    }

    pub(crate) fn finish(self) -> Measurements {
        let (summary, site) = (self.summary(), self.breakdown());
        let mut pool = self.pool.finish();
        // The classes keep their proportions.
        let scale = summary
            .utilisation_pct
            .zip(pool.overall.utilisation_pct.filter(|&share| share > 0.0));
        for class in &mut pool.classes {
            class.utilisation_pct = class
                .utilisation_pct
                .map(|share| scale.map_or(share, |(to, from)| share * (to / from)));
        }
        pool.overall.utilisation_pct = summary.utilisation_pct;
        pool.summary = summary;
        Measurements { pool, site }
    }

    fn breakdown(&self) -> Breakdown {
        let (layout, details, capacities) =
            (&self.settings.layout, &self.details, self.capacities());
        let capacity = |types: &mut dyn Iterator<Item = usize>| {
            let mut sum = Use::default();
            types.for_each(|index| add(&mut sum, capacities[index], 1.0));
            sum
        };
        let whole = capacity(&mut (0..capacities.len()));
        let [partitions, accounts, qos] = &details.named;
        let groups = |tallies: &BTreeMap<Label, Tally>| {
            tallies
                .iter()
                .map(|(name, tally)| tally.group(name.to_string(), whole))
                .collect()
        };
        let partitions = partitions.iter().map(|(name, tally)| {
            let types = layout
                .partition_named(name)
                .map(|index| &layout.partitions[index].types);
            tally.group(
                name.to_string(),
                capacity(&mut types.into_iter().flatten().copied()),
            )
        });
        let sizes = details
            .sizes
            .iter()
            .map(|(&power, tally)| match 4_u64.pow(power) {
                1 => tally.group("1 core".into(), whole),
                most => tally.group(format!("{}-{most} cores", most / 4 + 1), whole),
            });
        let rejections = details
            .rejections
            .iter()
            .map(|(reason, (jobs, example))| Rejected {
                reason: reason
                    .as_ref()
                    .map_or_else(|| "other reasons".into(), Rejection::to_string),
                jobs: *jobs,
                example: example.clone(),
            });
        let mut rejections: Vec<Rejected> = rejections.collect();
        rejections.sort_by(|a, b| (b.jobs, &a.reason).cmp(&(a.jobs, &b.reason)));
        let site = &layout.site;
        Breakdown {
            name: site.name.clone(),
            nodes: site.nodes(),
            cores: site.cores(),
            gpus: site.gpus(),
            memory_mb: site.memory_mb(),
            overall: details.overall.group("all".into(), whole),
            partitions: partitions.collect(),
            accounts: groups(accounts),
            qos: groups(qos),
            sizes: sizes.collect(),
            rejections,
            cancelled: details.cancelled,
            preemptions: details.preemptions,
            ignored: site.ignored.clone(),
            notes: self.notes(),
        }
    }

    fn notes(&self) -> Vec<String> {
        let site = self.settings.site();
        let mut notes = site.assumed.clone();
        let consequences = [
            "a user or an account that the site lacks; each was given one share",
            "a QOS that the site lacks, and ran with no QOS priority or limits",
            "a reservation that the site lacks, and queued like any other job",
        ];
        for (jobs, consequence) in self.details.lacking.into_iter().zip(consequences) {
            if jobs > 0 {
                notes.push(format!(
                    "{} named {consequence}.",
                    format_counted(jobs, "job")
                ));
            }
        }
        let of_qos = site
            .qos
            .iter()
            .flat_map(|qos| [&qos.total, &qos.per_account, &qos.per_user]);
        let mut limits = of_qos.chain(
            site.associations
                .iter()
                .flat_map(|entry| [&entry.total, &entry.per_user]),
        );
        if !site.scheduler.enforce_limits && limits.any(|limits| *limits != Limits::default()) {
            notes.push(
                "The site has limits, but does not enforce them (`scheduler.enforce_limits`)."
                    .into(),
            );
        }
        if site.priority.fair_share > 0 {
            notes.push("Fair share starts from no past usage.".into());
        }
        notes
    }
}
