//! A workload on a site, and replaying it.

use gridloom_batch::Rules;
use gridloom_cluster::{Breakdown, Job, Outcome, Overrun, Simulator, Site, Width};
use gridloom_core::Observer;
use gridloom_random::Seed;
use serde::Serialize;

use super::energy::Meter;
use super::{Energy, Error, Factory, Tariff, Workload};
use crate::batch::{self, Demand};
use crate::fidelity::{Clues, Fidelity, History, Periods};

/// Everything that decides the result of one replay on a site.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// The jobs.
    pub jobs: Workload,
    /// The site.
    pub site: Site,
    /// The policy, in place of the site's own.
    pub policy: Option<Factory>,
    /// Which of a job's processor counts it asks for.
    pub width: Width,
    /// What happens to a job at its time limit.
    pub overrun: Overrun,
    /// The factor on the arrival rate. It divides the gaps between submissions.
    pub intensity: f64,
    /// How energy and hardware are paid for.
    pub tariff: Tariff,
    /// The seed of jitter and growth. A plain replay draws nothing from it.
    pub seed: u64,
    /// Which replication this is. Number 0 replays the jobs as they are. Every other delays each
    /// submission by up to 2% of the median run time or a minute, whichever is less, and changes
    /// each run time by up to 1%.
    pub replication: u64,
    /// The most steps in the result's timeline.
    pub timeline_steps: usize,
    /// Whether outcomes say which cores each job had.
    pub node_ids: bool,
    /// Whether the result is judged against the recorded waits.
    pub fidelity: bool,
}

/// What a [`Scenario`] gave.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// All that a pool would give, counted in cores. In JSON, its keys stand beside the others.
    #[serde(flatten)]
    pub pool: batch::Results,
    /// The use of the site, and the causes of waits, by partition, account, QOS and size.
    pub site: Breakdown,
    /// Energy and cost, if the node types have power figures or prices.
    pub energy: Option<Energy>,
}

macro_rules! setters {
    ($($method:ident sets $field:ident: $kind:ty;)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $method(self, $field: $kind) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )*};
}

impl Scenario {
    /// `jobs` on `site`, under the site's own policy.
    pub fn new(jobs: Workload, site: Site) -> Self {
        let rules = Rules::new();
        Self {
            jobs,
            site,
            policy: None,
            width: rules.width,
            overrun: rules.overrun,
            intensity: 1.0,
            tariff: Tariff::new(),
            seed: 1,
            replication: 0,
            timeline_steps: 1024,
            node_ids: false,
            fidelity: true,
        }
    }

    setters! {
        with_policy sets policy: impl Into<Option<Factory>>;
        with_width sets width: Width;
        with_overrun sets overrun: Overrun;
        with_intensity sets intensity: f64;
        with_tariff sets tariff: Tariff;
        with_seed sets seed: u64;
        with_replication sets replication: u64;
        with_timeline_steps sets timeline_steps: usize;
        with_node_ids sets node_ids: bool;
        with_fidelity sets fidelity: bool;
    }

    /// Replays it.
    ///
    /// # Errors
    /// If the site, a job or a setting is out of range.
    pub fn run(&self) -> Result<Results, Error> {
        self.run_observed(())
    }

    /// Replays it, and hands each job's outcome to `observer`.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_observed(&self, mut observer: impl Observer<Outcome>) -> Result<Results, Error> {
        let (simulator, policy) = self.simulator()?;
        let rules = Rules::new()
            .with_width(self.width)
            .with_overrun(self.overrun);
        let cores = u32::try_from(self.site.cores()).unwrap_or(u32::MAX);
        let (mut demand, mut periods, mut meter) =
            (Demand::default(), Periods::default(), self.meter()?);
        let jobs = self
            .submissions()
            .inspect(|job| demand.add(&job.base, &rules, cores));
        let measured = simulator.measure(jobs, policy.build(), |outcome: &Outcome| {
            periods.note(&outcome.base);
            meter.iter_mut().for_each(|meter| meter.note(outcome));
            observer.observe(outcome);
        })?;
        let mut pool =
            batch::Results::new(policy.to_string(), self.seed, self.intensity, measured.pool)
                .with_demand(&demand)
                .with_facts(&self.jobs.facts, self.jobs.facts.warnings.clone());
        pool.warnings.extend(warnings(&measured.site));
        if self.fidelity && self.intensity == 1.0 && self.replication == 0 {
            pool.fidelity = Some(self.judge(&pool, &periods, &rules));
        } else if self.fidelity {
            pool.fidelity = self
                .clone()
                .with_intensity(1.0)
                .with_replication(0)
                .run()?
                .pool
                .fidelity;
        }
        Ok(Results {
            pool,
            site: measured.site,
            energy: meter.and_then(Meter::finish),
        })
    }

    pub(super) fn simulator(&self) -> Result<(Simulator, Factory), Error> {
        batch::check_intensity(self.intensity)?;
        let simulator = Simulator::new(&self.site)?
            .with_start_time(self.jobs.start_time)
            .with_width(self.width)
            .with_overrun(self.overrun)
            .with_timeline_steps(self.timeline_steps)
            .with_node_ids(self.node_ids);
        let policy = self
            .policy
            .clone()
            .map_or_else(|| Factory::for_site(&self.site), Ok)?;
        Ok((simulator, policy))
    }

    pub(super) fn meter(&self) -> Result<Option<Meter<'_>>, Error> {
        Meter::new(&self.site, self.tariff, self.jobs.start_time)
    }

    /// The jobs as this replication submits them.
    pub(super) fn submissions(&self) -> impl Iterator<Item = Job> {
        let jobs: Box<dyn Iterator<Item = Job>> = match self.replication {
            0 => Box::new(self.jobs.jobs().iter().cloned()),
            number => Box::new(self.jobs.jittered(Seed::new(self.seed).child(number))),
        };
        let (first, _) = self.jobs.submits().unwrap_or_default();
        jobs.map(move |mut job| {
            if self.intensity != 1.0 {
                job.base
                    .move_to(first + (job.base.submit - first) / self.intensity);
                // Recorded waits belong to the recorded load alone.
                job.base.wait = None;
            }
            job
        })
    }

    fn judge(&self, run: &batch::Results, periods: &Periods, rules: &Rules) -> Fidelity {
        let (site, jobs) = (&self.site, self.jobs.jobs());
        let history = History::of(
            jobs.iter()
                .map(|job| (&job.base, rules.width_of(&job.base))),
        );
        let clues = Clues {
            history: &history,
            altered: self.jobs.facts.altered,
            pooled_partitions: if site.partitions.is_empty() {
                self.jobs.facts.census.partitions.len()
            } else {
                0
            },
            has_calendar: !site.calendar.is_empty(),
        };
        let mut fidelity = Fidelity::judge(
            run,
            periods,
            format!("the site under {}", run.policy),
            &clues,
        );
        let drafted = site
            .drafted_from
            .as_ref()
            .and_then(|log| log.first_submit_s.zip(log.last_submit_s));
        if let Some(((from, to), (first, last))) = drafted.zip(self.jobs.submits())
            && first <= to
            && from <= last
        {
            fidelity.caveats.push(
                "The site was drafted from this same log, so this is no independent test of it."
                    .into(),
            );
        }
        fidelity
    }
}

/// What the user should know of the site, and of the jobs that it turned away.
fn warnings(site: &Breakdown) -> impl Iterator<Item = String> {
    let ignored = (!site.ignored.is_empty()).then(|| {
        format!(
            "these settings affect scheduling and are not modelled: {}",
            site.ignored.join(", ")
        )
    });
    let rejected = site.rejections.iter().map(|rejected| match rejected.jobs {
        1 => format!(
            "job {} was rejected because {}",
            rejected.example, rejected.reason
        ),
        jobs => format!(
            "job {} was rejected because {}, and so were {} more",
            rejected.example,
            rejected.reason,
            gridloom_core::units::format_count(jobs - 1)
        ),
    });
    site.notes.iter().cloned().chain(ignored).chain(rejected)
}
