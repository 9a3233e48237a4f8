//! The rigid-job model of Lublin and Feitelson (2003).

use std::fmt;
use std::iter::FusedIterator;

use gridloom_core::{Job, Label, Law, Status};
use gridloom_random::{Seed, Stream};

use super::{Draws, Error};

const SLOTS: usize = 48;
const SLOT_SECONDS: f64 = 1800.0;
/// The machine that the published parameters describe.
const FITTED_NODES: u32 = 128;
/// Draws of a logarithm above these are repeated.
const MAX_LOG_RUN_TIME: f64 = 12.0;
const MAX_LOG_GAP: f64 = 13.0;

/// The published parameters of one kind of job. Gamma laws are (shape, scale).
#[derive(Debug)]
struct Kind {
    name: &'static str,
    serial: f64,
    power_of_two: f64,
    /// The low, middle and high ends of the base-2 logarithm of the width.
    log_width: [f64; 3],
    lower_stage: f64,
    short_run: (f64, f64),
    long_run: (f64, f64),
    /// The chance of a short run is a line in the width: (slope, intercept).
    short_chance: (f64, f64),
    gap: (f64, f64),
    gap_shape_factor: f64,
    daily: (f64, f64),
}

const POOLED: Kind = Kind {
    name: "pooled",
    serial: 0.244,
    power_of_two: 0.576,
    log_width: [0.8, 4.5, 7.0],
    lower_stage: 0.86,
    short_run: (4.2, 0.94),
    long_run: (312.0, 0.03),
    short_chance: (-0.0054, 0.78),
    gap: (10.2303, 0.4871),
    gap_shape_factor: 1.0225,
    daily: (8.1737, 3.9631),
};

const BATCH: Kind = Kind {
    name: "batch",
    serial: 0.2927,
    power_of_two: 0.6686,
    log_width: [1.2, 5.0, 7.0],
    lower_stage: 0.875,
    short_run: (6.57, 0.823),
    long_run: (639.1, 0.0156),
    short_chance: (-0.003, 0.6986),
    gap: (6.0415, 0.8531),
    gap_shape_factor: 1.0519,
    daily: (6.1271, 5.2740),
};

const INTERACTIVE: Kind = Kind {
    name: "interactive",
    serial: 0.1541,
    power_of_two: 0.625,
    log_width: [1.0, 3.0, 5.5],
    lower_stage: 0.705,
    short_run: (3.8351, 0.6605),
    long_run: (7.073, 0.6856),
    short_chance: (-0.0118, 0.9156),
    gap: (6.5510, 0.6621),
    gap_shape_factor: 0.9797,
    daily: (8.9186, 3.6680),
};

/// Which of the model's parameter sets to draw from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum LublinMix {
    /// One stream, fitted to all jobs together.
    #[default]
    Pooled,
    /// Batch jobs only.
    Batch,
    /// Interactive jobs only.
    Interactive,
    /// The batch and the interactive stream, merged. [`Job::class`] tells them apart.
    Both,
}

impl LublinMix {
    fn kinds(self) -> &'static [&'static Kind] {
        match self {
            Self::Pooled => &[&POOLED],
            Self::Batch => &[&BATCH],
            Self::Interactive => &[&INTERACTIVE],
            Self::Both => &[&BATCH, &INTERACTIVE],
        }
    }
}

/// The settings of a Lublin-Feitelson workload: widths that favour powers of two, run times that
/// grow with the width, and arrivals with a daily cycle. Time zero is midnight, times are whole
/// seconds, and jobs are numbered from 1.
///
/// ```
/// use gridloom_workload::generate::Lublin;
///
/// let mut jobs = Lublin::new(1000).with_nodes(256).generate()?;
/// assert!(jobs.all(|job| job.processors <= Some(256)));
/// # Ok::<(), gridloom_workload::generate::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Lublin {
    count: u64,
    nodes: u32,
    mix: LublinMix,
    seed: Seed,
}

impl Lublin {
    /// `count` jobs for the 128-node machine of the published parameters.
    pub fn new(count: u64) -> Self {
        Self {
            count,
            nodes: FITTED_NODES,
            mix: LublinMix::default(),
            seed: Seed::new(1),
        }
    }

    /// Fits the widths to a machine of `nodes`: their middle and high ends move with its size.
    #[must_use]
    pub fn with_nodes(mut self, nodes: u32) -> Self {
        self.nodes = nodes;
        self
    }

    /// Chooses the kinds of job.
    #[must_use]
    pub fn with_mix(mut self, mix: LublinMix) -> Self {
        self.mix = mix;
        self
    }

    /// Sets the seed; the default is 1.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = seed.into();
        self
    }

    /// The size of the machine.
    pub fn nodes(&self) -> u32 {
        self.nodes
    }

    /// The jobs, in submit order. Every call gives the same ones.
    ///
    /// # Errors
    /// If the machine has no nodes.
    pub fn generate(&self) -> Result<LublinJobs, Error> {
        if self.nodes == 0 {
            return Err(Error::Setting("the machine needs at least 1 node".into()));
        }
        let sources = self.mix.kinds().iter().map(|kind| Source::new(kind, self));
        Ok(LublinJobs {
            sources: sources.collect::<Result<_, _>>()?,
            last_id: 0,
            count: self.count,
        })
    }
}

/// The settings on one line.
impl fmt::Display for Lublin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds: Vec<_> = self.mix.kinds().iter().map(|kind| kind.name).collect();
        let (count, kinds, nodes) = (self.count, kinds.join(" and "), self.nodes);
        write!(
            f,
            "{count} Lublin-Feitelson jobs ({kinds}), {nodes} nodes, seed {}",
            self.seed.value()
        )
    }
}

/// The jobs of a [`Lublin`] workload, in submit order.
#[derive(Debug, Clone)]
pub struct LublinJobs {
    sources: Vec<Source>,
    last_id: u64,
    count: u64,
}

impl Iterator for LublinJobs {
    type Item = Job;

    fn next(&mut self) -> Option<Job> {
        if self.last_id == self.count {
            return None;
        }
        self.last_id += 1;
        let source = (self.sources.iter_mut()).min_by(|a, b| a.now().total_cmp(&b.now()))?;
        let width = source.width();
        let mut job = Job::new(self.last_id, source.now().floor())
            .with_run_time(source.run_time(width))
            .with_processors(width)
            .with_status(Status::Completed);
        job.class = source.class.clone();
        source.advance();
        Some(job)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        super::exactly(self.count - self.last_id)
    }
}

impl FusedIterator for LublinJobs {}

/// One kind's stream of jobs, with its clock at the next arrival.
#[derive(Debug, Clone)]
struct Source {
    kind: &'static Kind,
    class: Option<Label>,
    nodes: u32,
    log_width: Draws,
    shape: Stream,
    short_run: Draws,
    long_run: Draws,
    gap: Draws,
    weights: [f64; SLOTS],
    /// Whole slots since time zero, and the weighted seconds used of the current one.
    slot: u64,
    used: f64,
}

impl Source {
    fn new(kind: &'static Kind, settings: &Lublin) -> Result<Self, Error> {
        let seed = settings.seed.named(kind.name);
        let gamma = |(shape, scale), what| Draws::new(&Law::Gamma { shape, scale }, seed, what);
        let shift = (f64::from(settings.nodes) / f64::from(FITTED_NODES)).log2();
        let [min, mid, max] = kind.log_width;
        let log_width = Law::TwoStageUniform {
            min,
            mid: (mid + shift).max(min),
            max: (max + shift).max(min),
            p: kind.lower_stage,
        };
        let mut source = Self {
            kind,
            class: (settings.mix != LublinMix::Pooled).then(|| kind.name.into()),
            nodes: settings.nodes,
            log_width: Draws::new(&log_width, seed, "widths")?,
            shape: seed.stream("shapes"),
            short_run: gamma(kind.short_run, "short runs")?,
            long_run: gamma(kind.long_run, "long runs")?,
            gap: gamma((kind.gap.0 * kind.gap_shape_factor, kind.gap.1), "gaps")?,
            weights: daily_weights(kind.daily),
            slot: 0,
            used: 0.0,
        };
        source.advance();
        Ok(source)
    }

    fn width(&mut self) -> u32 {
        let choice = self.shape.uniform();
        if choice <= self.kind.serial {
            return 1;
        }
        let log = self.log_width.next();
        if choice <= self.kind.serial + self.kind.power_of_two {
            1 << (log.round() as u32).min(self.nodes.ilog2())
        } else {
            (log.exp2().round() as u32).min(self.nodes)
        }
    }

    fn run_time(&mut self, width: u32) -> f64 {
        let (slope, intercept) = self.kind.short_chance;
        loop {
            let log = if self.shape.chance(slope * f64::from(width) + intercept) {
                self.short_run.next()
            } else {
                self.long_run.next()
            };
            if log <= MAX_LOG_RUN_TIME {
                return log.exp().floor();
            }
        }
    }

    fn weight(&self) -> f64 {
        self.weights[(self.slot % SLOTS as u64) as usize]
    }

    fn now(&self) -> f64 {
        self.slot as f64 * SLOT_SECONDS + self.used / self.weight()
    }

    /// Spends one gap on a clock that runs at each slot's weight.
    fn advance(&mut self) {
        self.used += loop {
            let log = self.gap.next();
            if log <= MAX_LOG_GAP {
                break log.exp();
            }
        };
        while self.used >= SLOT_SECONDS * self.weight() {
            self.used -= SLOT_SECONDS * self.weight();
            self.slot += 1;
        }
    }
}

/// The arrival rate of each half hour, with mean 1: the gamma law's mass around 11 to 58, wrapped
/// round the day. The scaling cancels the law's constant, so Simpson's rule on its kernel will do.
fn daily_weights((shape, scale): (f64, f64)) -> [f64; SLOTS] {
    let kernel = |x: f64| x.powf(shape - 1.0) * (-x / scale).exp();
    let simpson = |x: f64| kernel(x - 0.25) + 4.0 * kernel(x) + kernel(x + 0.25);
    let mut weights = [0.0; SLOTS];
    for centre in 11..11 + SLOTS {
        let x = centre as f64;
        weights[(centre - 1) % SLOTS] = simpson(x - 0.25) + simpson(x + 0.25);
    }
    let mean = weights.iter().sum::<f64>() / SLOTS as f64;
    weights.map(|weight| weight / mean)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_busiest_half_hours_match_the_gamma_laws() {
        for (kind, slot, weight) in [
            (POOLED, 27, 1.8331),
            (BATCH, 26, 1.6659),
            (INTERACTIVE, 28, 1.8810),
        ] {
            let weights = daily_weights(kind.daily);
            assert!(weights.iter().all(|other| *other <= weights[slot]));
            assert!((weights[slot] - weight).abs() < 5e-5, "{weights:?}");
        }
    }
}
