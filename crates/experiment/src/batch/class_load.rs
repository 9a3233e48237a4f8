//! A class table with its horizon.

use std::ops::Range;

use gridloom_batch::Rules;
use gridloom_core::units::{DAY, format_number};
use gridloom_core::{Job, PoolUnit};
use gridloom_random::Seed;
use gridloom_workload::classes::{Class, ClassTable, DailyWindow, Rounding, Workload};

use super::horizon::Kind;
use super::{Error, Horizon};

/// Jobs drawn from classes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassLoad {
    /// The classes, each with its own intensity.
    pub table: ClassTable,
    /// For how long they arrive.
    pub horizon: Horizon,
    /// How fractional widths become whole.
    pub rounding: Rounding,
}

/// A class load at one intensity under one set of rules, ready to draw from.
#[derive(Debug, Clone)]
pub(crate) struct Draws {
    pub(crate) workload: Workload,
    pub(crate) long_run: bool,
    /// The submits that count.
    pub(crate) period: Range<f64>,
    /// Jobs keep arriving after the period, since later ones may overtake those that count.
    pub(crate) end: f64,
    pub(crate) expected_jobs: f64,
    pub(crate) mean_run_time: f64,
    pub(crate) offered_load: f64,
    pub(crate) widest: u32,
    pub(crate) unit: PoolUnit,
}

impl ClassLoad {
    /// The most jobs that one run may be expected to draw.
    pub const MAX_JOBS: f64 = 1e9;

    /// The classes over `horizon`, with widths rounded to the nearest whole number.
    pub fn new(table: ClassTable, horizon: Horizon) -> Self {
        Self {
            table,
            horizon,
            rounding: Rounding::default(),
        }
    }

    /// Sets [`rounding`](Self::rounding).
    #[must_use]
    pub fn with_rounding(mut self, rounding: Rounding) -> Self {
        self.rounding = rounding;
        self
    }

    pub(crate) fn draws(&self, intensity: f64, rules: &Rules) -> Result<Draws, Error> {
        self.horizon.validate()?;
        let table = self.table.scaled(intensity)?;
        let counts_nodes = table.unit() == PoolUnit::Nodes;
        if counts_nodes && rules.cores_per_node.is_some() {
            return Err(Error::Setting(
                "the class table counts nodes already, so it takes no cores per node".into(),
            ));
        }
        let cores = rules.cores_per_node.unwrap_or(1);
        let active: Vec<_> = table
            .classes()
            .iter()
            .filter(|class| class.arrival_rate() > 0.0)
            .collect();
        if active.is_empty() {
            return Err(Error::Setting("no class has any arrivals".into()));
        }
        let mut workload = Workload::new(table.clone()).with_rounding(self.rounding);
        let mut open = 1.0;
        if let Kind::Daily(peak) = self.horizon.kind {
            workload = workload.with_daily_window(DailyWindow::new(0.0, peak)?);
            open = peak / DAY;
        }

        let (mut load, mut running, mut longest) = (0.0, 0.0, 0.0f64);
        for class in &active {
            let hold = class.mean_run_time() + rules.allocation_delay_s + rules.release_delay_s;
            load += class.arrival_rate() * hold * self.mean_width(class, cores)?;
            running += class.mean_running();
            longest = longest.max(hold);
        }
        let peak_rate: f64 = active.iter().map(|class| class.arrival_rate()).sum();
        let period = self.period(peak_rate * open, longest);
        let end = period.end + period.start / 4.0;
        let expected_jobs = peak_rate * open * end;
        if expected_jobs > Self::MAX_JOBS {
            return Err(Error::Setting(format!(
                "one run would draw {} jobs, and the limit is 1,000,000,000; set a shorter horizon, as in steady:LENGTH:WARM_UP",
                format_number(expected_jobs, 3)
            )));
        }
        Ok(Draws {
            widest: workload.max_width().div_ceil(cores),
            workload,
            long_run: self.horizon.is_long_run(),
            period,
            end,
            expected_jobs,
            mean_run_time: running / peak_rate,
            offered_load: load * open,
            unit: if counts_nodes || rules.cores_per_node.is_some() {
                PoolUnit::Nodes
            } else {
                PoolUnit::Processors
            },
        })
    }

    /// The mean width of a class's jobs once they are rounded, and then packed into nodes.
    fn mean_width(&self, class: &Class, cores: u32) -> Result<f64, Error> {
        // With one job running on average, the load is the width.
        let alone = ClassTable::new([Class::new(0, 1.0, 1.0, class.width)])?;
        let width = Workload::new(alone)
            .with_rounding(self.rounding)
            .offered_load();
        let nodes = |width: f64| (width / f64::from(cores)).ceil();
        Ok(nodes(width.floor()) * (1.0 - width.fract()) + nodes(width.ceil()) * width.fract())
    }

    fn period(&self, rate: f64, longest: f64) -> Range<f64> {
        let length = (1e6 / rate)
            .clamp(100.0 * longest, 500.0 * longest)
            .max(2e4 / rate);
        let length = self.horizon.length.unwrap_or(length);
        let warm_up = self
            .horizon
            .warm_up
            .unwrap_or((length / 10.0).max(20.0 * longest));
        let whole_days = |time: f64| (time / DAY).ceil() * DAY;
        match self.horizon.kind {
            Kind::Window(length) => 0.0..length,
            Kind::Steady => warm_up..warm_up + length,
            Kind::Daily(_) => whole_days(warm_up)..whole_days(warm_up) + whole_days(length),
        }
    }
}

impl Draws {
    /// The jobs of one run.
    pub(crate) fn jobs(&self, seed: Seed) -> impl Iterator<Item = Job> {
        self.workload
            .jobs(seed)
            .take_while(|job| job.submit < self.end)
    }

    pub(crate) fn overloads(&self, nodes: u32) -> bool {
        // A load that equals the pool but for rounding has no steady state either.
        self.offered_load >= f64::from(nodes) * (1.0 - 1e-12)
    }
}
