//! A study of the built-in simulators, as files, flags and programs describe it.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use gridloom_core::text;
use gridloom_random::Seed;

use super::{
    BatchSweep, Completion, Error, GridSweep, Measures, Outputs, Plan, Results, Run, RunError,
    Runner, Sweep, batch, grid, xml,
};

/// A sweep of one of the two simulators.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Simulation {
    /// Of a node pool.
    Batch(BatchSweep),
    /// Of a grid.
    Grid(GridSweep),
}

impl From<BatchSweep> for Simulation {
    fn from(sweep: BatchSweep) -> Self {
        Self::Batch(sweep)
    }
}

impl From<GridSweep> for Simulation {
    fn from(sweep: GridSweep) -> Self {
        Self::Grid(sweep)
    }
}

impl Simulation {
    pub(super) fn validate(&self) -> Result<(), String> {
        match self {
            Self::Batch(sweep) => sweep.validate(),
            Self::Grid(sweep) => sweep.validate(),
        }
    }

    /// Its name, if it stands at `index` in its study.
    fn name(&self, index: usize) -> String {
        let (name, kind) = match self {
            Self::Batch(sweep) => (&sweep.name, "batch"),
            Self::Grid(sweep) => (&sweep.name, "grid"),
        };
        name.clone().unwrap_or_else(|| match index {
            0 => kind.to_owned(),
            _ => format!("{kind}-{}", index + 1),
        })
    }

    /// The most combinations that it can have.
    fn cell_count(&self) -> usize {
        let sizes = match self {
            Self::Batch(sweep) => {
                let own = [
                    sweep.workloads.len(),
                    sweep.nodes.len(),
                    sweep.intensities.len(),
                    sweep.policies.len(),
                ];
                own.into_iter()
                    .chain(
                        sweep
                            .class_intensities
                            .iter()
                            .map(|(_, values)| values.len()),
                    )
                    .collect()
            }
            Self::Grid(sweep) => vec![
                sweep.models.len(),
                sweep.traces.len(),
                sweep.intensities.len(),
                sweep.policies.len(),
            ],
        };
        sizes
            .into_iter()
            .fold(1, |count, size| count.saturating_mul(size.max(1)))
    }
}

/// One simulation or a suite, and the outputs wanted.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Study {
    /// Its title.
    pub name: String,
    /// The seed of the first replication.
    pub seed: u64,
    /// How many times each combination is run. A batch sweep of traces alone is run once.
    pub replications: u32,
    /// The confidence level of the intervals.
    pub confidence: f64,
    /// What is simulated.
    pub simulations: Vec<Simulation>,
    /// What is kept and written.
    pub outputs: Outputs,
    /// The folder that its relative paths start from.
    pub folder: PathBuf,
}

impl Study {
    /// The XML Schema of study files, with or without results.
    pub const SCHEMA: &'static str = include_str!("xml/study.xsd");
    /// The longest study file, with its results.
    pub const MAX_BYTES: u64 = 256 << 20;

    /// A study of nothing yet, with ten replications from seed 1 and 95% intervals.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            seed: 1,
            replications: 10,
            confidence: 0.95,
            simulations: Vec::new(),
            outputs: Outputs::default(),
            folder: PathBuf::new(),
        }
    }

    /// Adds a [`BatchSweep`] or a [`GridSweep`].
    #[must_use]
    pub fn with_simulation(mut self, simulation: impl Into<Simulation>) -> Self {
        self.simulations.push(simulation.into());
        self
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: impl Into<Seed>) -> Self {
        let seed = seed.into().value();
        Self { seed, ..self }
    }

    /// Sets [`replications`](Self::replications).
    #[must_use]
    pub fn with_replications(self, replications: u32) -> Self {
        Self {
            replications,
            ..self
        }
    }

    /// Sets [`confidence`](Self::confidence).
    #[must_use]
    pub fn with_confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Sets [`outputs`](Self::outputs).
    #[must_use]
    pub fn with_outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    /// Sets [`folder`](Self::folder).
    #[must_use]
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = folder.into();
        self
    }

    /// Reads a study file, or standard input if the path is `-`. Its paths start from its folder.
    ///
    /// # Errors
    /// If it cannot be read, or has faults.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = if path == Path::new("-") {
            text::read_to_string(io::stdin().lock(), Self::MAX_BYTES)
        } else {
            File::open(path)
                .and_then(|file| text::read_to_string(BufReader::new(file), Self::MAX_BYTES))
        };
        let study =
            xml::parse(&text.map_err(Error::io(path))?).map_err(|faults| faults.with_path(path))?;
        let folder = path.parent().unwrap_or(Path::new("")).join(&study.folder);
        Ok(study.with_folder(folder))
    }

    /// Reads the text of a study file. Any results in it are passed over.
    ///
    /// # Errors
    /// Every fault, with its place.
    pub fn parse(text: &str) -> Result<Self, gridloom_core::Diagnostics> {
        xml::parse(text)
    }

    /// The text of a study file that [`parse`](Self::parse) reads back as this study. Policies
    /// of your own are written by name, and a file cannot bring them back.
    pub fn print(&self) -> String {
        xml::print(self, None)
    }

    /// The same text with the table of `results` at its end.
    pub fn print_with(&self, results: &Results) -> String {
        xml::print(self, Some(results))
    }

    /// This study as a file at `path` must state it, for its relative paths to hold.
    #[must_use]
    pub fn as_seen_from(&self, path: impl AsRef<Path>) -> Self {
        let real = |folder: &Path| Path::new(".").join(folder).canonicalize();
        let (Ok(from), Ok(to)) = (
            real(path.as_ref().parent().unwrap_or(Path::new(""))),
            real(&self.folder),
        ) else {
            return self.clone();
        };
        let shared = from
            .components()
            .zip(to.components())
            .take_while(|(a, b)| a == b)
            .count();
        let up = from
            .components()
            .skip(shared)
            .map(|_| std::path::Component::ParentDir);
        let relative: PathBuf = up.chain(to.components().skip(shared)).collect();
        self.clone()
            .with_folder(if shared > 1 { relative } else { to })
    }

    /// Hashes and checks the inputs, and lists the runs.
    ///
    /// # Errors
    /// If an input is missing or faulty, or the settings do not fit together.
    pub fn prepare(&self) -> Result<Prepared, Error> {
        let cells = self.simulations.iter().map(Simulation::cell_count);
        if cells.fold(0, usize::saturating_add) > Plan::MAX_RUNS {
            return Err(Plan::too_many());
        }
        self.outputs.check(self)?;
        let (mut sweeps, mut simulators) = (Vec::new(), Vec::new());
        for (index, simulation) in self.simulations.iter().enumerate() {
            let name = simulation.name(index);
            simulation
                .validate()
                .map_err(|fault| Error::Setting(format!("in `{name}`, {fault}")))?;
            let sweep = Sweep::new(name)
                .with_seed(self.seed)
                .with_replications(self.replications);
            let (sweep, simulator) = match simulation {
                Simulation::Batch(batch) => batch
                    .prepare(sweep, &self.folder)
                    .map(|(sweep, it)| (sweep, Simulator::Batch(it.into())))?,
                Simulation::Grid(grid) => grid
                    .prepare(sweep, &self.folder)
                    .map(|(sweep, it)| (sweep, Simulator::Grid(it)))?,
            };
            sweeps.push(sweep);
            simulators.push(simulator);
        }
        let plan = Plan::new(&self.name, sweeps)?.with_confidence(self.confidence)?;
        self.outputs.spare_inputs(&self.folder, &plan)?;
        Ok(Prepared {
            plan,
            simulators,
            outputs: self.outputs.clone(),
        })
    }

    /// Runs it on all cores, and stores nothing. For more control, see [`prepare`](Self::prepare).
    ///
    /// # Errors
    /// As for `prepare`. Runs that fail are listed in [`Results::problems`].
    pub fn run(&self) -> Result<Results, Error> {
        Ok(self.prepare()?.run(&Runner::new())?.results)
    }
}

pub(super) fn check_intensities(intensities: &[f64]) -> Result<(), String> {
    match intensities
        .iter()
        .find(|factor| !(factor.is_finite() && **factor > 0.0))
    {
        Some(factor) => Err(format!("an intensity must be above 0, found {factor}")),
        None => Ok(()),
    }
}

/// The factor is there even if it has one level, so that adding another keeps the stored runs.
pub(super) fn with_intensities(sweep: Sweep, intensities: &[f64]) -> Sweep {
    sweep.with_factor(
        "intensity",
        if intensities.is_empty() {
            &[1.0]
        } else {
            intensities
        },
    )
}

#[derive(Debug)]
enum Simulator {
    Batch(Box<batch::Prepared>),
    Grid(grid::Prepared),
}

/// A [`Study`] whose inputs have been hashed and checked.
#[derive(Debug)]
pub struct Prepared {
    plan: Plan,
    simulators: Vec<Simulator>,
    outputs: Outputs,
}

impl Prepared {
    /// Its runs.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// [`Runner::run`] with the built-in simulators. Every metric is stored, and the results
    /// hold those that the study's outputs ask for.
    ///
    /// # Errors
    /// If the store cannot be read or written.
    pub fn run(&self, runner: &Runner) -> Result<Completion, Error> {
        let mut outcome = runner.run(&self.plan, |run| self.simulate(run))?;
        self.outputs.select(&mut outcome.results);
        Ok(outcome)
    }

    /// [`Runner::merge`], with the metrics that the study's outputs ask for.
    ///
    /// # Errors
    /// If a store cannot be read.
    pub fn merge(&self, runner: &Runner) -> Result<Results, Error> {
        let mut results = runner.merge(&self.plan)?;
        self.outputs.select(&mut results);
        Ok(results)
    }

    fn simulate(&self, run: &Run<'_>) -> Result<Measures, RunError> {
        match &self.simulators[run.sweep_index] {
            Simulator::Batch(batch) => batch.simulate(run),
            Simulator::Grid(grid) => grid.simulate(run),
        }
    }
}
