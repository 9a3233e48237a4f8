//! Sweeps of the grid simulator.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use gridloom_grid::Network;
use gridloom_model::Load;
use gridloom_policy::dispatch::{Factory, UnknownPolicy};

use super::definition::{check_intensities, with_intensities};
use super::workloads::{Settings, file_input, path_text};
use super::{Error, Level, Measures, Run, RunError, Sweep, TraceInput};
use crate::batch::GroupBy;
use crate::grid::{self, Masters, Results, Scenario};

type RunMetric = (&'static str, fn(&Results) -> Option<f64>);

const METRICS: [RunMetric; 16] = [
    ("makespan_s", |run| run.summary.makespan_s),
    ("mean_turnaround_s", |run| {
        Some(run.summary.turnaround_s?.mean)
    }),
    ("processor_idle_pct", |run| run.summary.processor_idle_pct),
    ("network_idle_pct", |run| run.summary.network_idle_pct),
    ("p95_turnaround_s", |run| {
        Some(run.summary.turnaround_s?.p95)
    }),
    ("simulated_time_s", |run| Some(run.summary.simulated_time_s)),
    ("efficiency_pct", |run| run.summary.efficiency_pct),
    ("satisfaction_pct", |run| run.summary.satisfaction_pct),
    ("mean_master_wait_s", |run| {
        Some(run.summary.master_wait_s?.mean)
    }),
    ("mean_communication_wait_s", |run| {
        Some(run.summary.communication_wait_s?.mean)
    }),
    ("mean_processing_wait_s", |run| {
        Some(run.summary.processing_wait_s?.mean)
    }),
    ("wasted_work_mflop", |run| {
        Some(run.summary.wasted_work_mflop)
    }),
    ("lost", |run| Some(run.summary.lost as f64)),
    ("read", |run| Some(run.read as f64)),
    ("completed", |run| Some(run.summary.completed as f64)),
    ("skipped", |run| Some(run.skipped as f64)),
];

/// A policy for the top masters. Two are equal if their names are.
///
/// It parses from a built-in policy's name, or from a path that ends in `.gsx`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum GridPolicy {
    /// A built-in policy, or your own. The store knows it by its name alone.
    Factory(Factory),
    /// A rule file, relative to the study's folder.
    RuleFile(PathBuf),
}

impl GridPolicy {
    /// What results call it.
    pub fn name(&self) -> String {
        match self {
            Self::Factory(factory) => factory.name().to_owned(),
            Self::RuleFile(file) => path_text(file),
        }
    }

    fn open(&self, folder: &Path) -> Result<(Level, Factory), Error> {
        let level = Level::new(self.name());
        Ok(match self {
            Self::Factory(factory) => (level, factory.clone()),
            Self::RuleFile(file) => {
                let level = level.with_input(file_input(folder, file)?);
                // With a folder in front, a file's name cannot be taken for a built-in policy's.
                let path = Path::new(".").join(folder).join(file);
                (level, grid::policy(&path.to_string_lossy())?)
            }
        })
    }
}

impl PartialEq for GridPolicy {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl From<Factory> for GridPolicy {
    fn from(factory: Factory) -> Self {
        Self::Factory(factory)
    }
}

impl FromStr for GridPolicy {
    type Err = UnknownPolicy;

    fn from_str(text: &str) -> Result<Self, UnknownPolicy> {
        if text.to_lowercase().ends_with(".gsx") {
            return Ok(Self::RuleFile(text.into()));
        }
        Factory::named(text).map(Self::Factory)
    }
}

impl From<grid::Error> for Error {
    fn from(error: grid::Error) -> Self {
        match error {
            grid::Error::Text(faults) => Self::Text(faults),
            other => Self::invalid(other),
        }
    }
}

/// Grid runs for every combination of model, trace, intensity and policy.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct GridSweep {
    /// What results call it; by default, `grid` and its place in the study.
    pub name: Option<String>,
    /// The model files, relative to the study's folder; at least one.
    pub models: Vec<PathBuf>,
    /// The traces; with none, each model's own load.
    pub traces: Vec<TraceInput>,
    /// The factors on the arrival rate; with none, 1.
    pub intensities: Vec<f64>,
    /// The policies; with none, each model's own. Differences are taken against the first.
    pub policies: Vec<GridPolicy>,
    /// How transfers share the network.
    pub network: Network,
    /// The masters that receive the load; by default, as the grid scenario has it.
    pub masters: Option<Masters>,
}

impl GridSweep {
    /// A sweep of one model.
    pub fn new(model: impl Into<PathBuf>) -> Self {
        Self::default().with_model(model)
    }

    /// Sets [`name`](Self::name).
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a model.
    #[must_use]
    pub fn with_model(mut self, model: impl Into<PathBuf>) -> Self {
        self.models.push(model.into());
        self
    }

    /// Adds a trace.
    #[must_use]
    pub fn with_trace(mut self, trace: TraceInput) -> Self {
        self.traces.push(trace);
        self
    }

    /// Adds intensities.
    #[must_use]
    pub fn with_intensities(mut self, intensities: impl IntoIterator<Item = f64>) -> Self {
        self.intensities.extend(intensities);
        self
    }

    /// Adds a policy.
    #[must_use]
    pub fn with_policy(mut self, policy: impl Into<GridPolicy>) -> Self {
        self.policies.push(policy.into());
        self
    }

    /// Sets [`network`](Self::network).
    #[must_use]
    pub fn with_network(self, network: Network) -> Self {
        Self { network, ..self }
    }

    /// Sets [`masters`](Self::masters).
    #[must_use]
    pub fn with_masters(mut self, masters: Masters) -> Self {
        self.masters = Some(masters);
        self
    }

    /// The metrics that its runs give.
    pub fn metrics() -> impl Iterator<Item = &'static str> {
        METRICS.map(|(name, _)| name).into_iter()
    }

    pub(super) fn settings(&self) -> Settings {
        Settings::default()
            .with_changed("network", self.network)
            .with("masters", self.masters.as_ref())
    }

    /// Checks all that can be checked without opening a file.
    pub(super) fn validate(&self) -> Result<(), String> {
        if self.models.is_empty() {
            return Err("a grid simulation needs a model".into());
        }
        if self
            .traces
            .iter()
            .any(|trace| trace.group_by != GroupBy::default())
        {
            return Err(
                "a grid's results are grouped by user, so its traces take no grouping".into(),
            );
        }
        check_intensities(&self.intensities)
    }

    /// Opens the inputs, and adds the factors to `sweep`.
    pub(super) fn prepare(
        &self,
        mut sweep: Sweep,
        folder: &Path,
    ) -> Result<(Sweep, Prepared), Error> {
        let models = self.models.iter().map(|model| self.open(model, folder));
        let (levels, models): (Vec<_>, Vec<_>) = models.collect::<Result<_, _>>()?;
        sweep = sweep.with_levels("model", levels);
        if !self.traces.is_empty() {
            let levels = self.traces.iter().map(|trace| trace.level(folder));
            sweep = sweep.with_levels("workload", levels.collect::<Result<Vec<_>, _>>()?);
        }
        sweep = with_intensities(sweep, &self.intensities);
        let policies = self.policies.iter().map(|policy| policy.open(folder));
        let (levels, policies): (Vec<_>, Vec<_>) = policies.collect::<Result<_, _>>()?;
        if !policies.is_empty() {
            sweep = sweep.with_levels("policy", levels);
        }
        sweep = self
            .settings()
            .input("settings")
            .into_iter()
            .fold(sweep, Sweep::with_input);

        let loaded = |model: Scenario| {
            let with_trace = |trace: &TraceInput| {
                let scenario = model
                    .clone()
                    .with_trace(folder.join(&trace.file))
                    .with_trace_options(trace.options());
                trace
                    .reference_speed
                    .into_iter()
                    .fold(scenario, Scenario::with_reference_speed)
            };
            match self.traces.as_slice() {
                [] => vec![model],
                traces => traces.iter().map(with_trace).collect(),
            }
        };
        let scenarios = models.into_iter().map(loaded).collect();
        Ok((
            sweep,
            Prepared {
                scenarios,
                policies,
            },
        ))
    }

    /// A model's level counts the trace and the rule files that it names among its inputs.
    fn open(&self, model: &Path, folder: &Path) -> Result<(Level, Scenario), Error> {
        let mut level = Level::new(path_text(model)).with_input(file_input(folder, model)?);
        let scenario = Scenario::open(folder.join(model))?.with_network(self.network);
        let platform = scenario.platform();
        let beside = model.parent().unwrap_or(Path::new(""));
        let in_use = platform
            .masters()
            .iter()
            .filter(|master| !master.top || self.policies.is_empty());
        let names: BTreeSet<_> = in_use.map(|master| master.policy.as_str()).collect();
        for name in names {
            let Err(unknown) = Factory::named(name) else {
                continue;
            };
            let input = file_input(folder, &beside.join(name));
            level = level.with_input(
                input.map_err(|_| Error::Setting(format!("{}: {unknown}", path_text(model))))?,
            );
        }
        match platform.load().filter(|_| self.traces.is_empty()) {
            Some(Load::Trace(trace)) => {
                level = level.with_input(file_input(folder, &beside.join(&trace.path))?)
            }
            None if self.traces.is_empty() => {
                return Err(Error::Setting(format!(
                    "{}: the model has no load; add one, or give a trace",
                    path_text(model)
                )));
            }
            _ => {}
        }
        Ok((
            level,
            self.masters
                .iter()
                .cloned()
                .fold(scenario, Scenario::with_masters),
        ))
    }
}

#[derive(Debug)]
pub(super) struct Prepared {
    /// By model, then by trace.
    scenarios: Vec<Vec<Scenario>>,
    policies: Vec<Factory>,
}

impl Prepared {
    pub(super) fn simulate(&self, run: &Run<'_>) -> Result<Measures, RunError> {
        let base = &self.scenarios[run.index("model")?][run.index("workload").unwrap_or(0)];
        let mut scenario = base
            .clone()
            .with_seed(run.seed())
            .with_intensity(run.parse("intensity")?);
        if let Ok(index) = run.index("policy") {
            scenario = scenario.with_policy(self.policies[index].clone());
        }
        let results = scenario.run()?;
        let mut measures = METRICS.iter().fold(Measures::new(), |all, (name, value)| {
            all.with(*name, value(&results))
        });
        let users: Vec<_> = results
            .summary
            .users
            .iter()
            .filter(|user| user.tasks > 0)
            .collect();
        for user in users.iter().filter(|_| users.len() > 1) {
            measures = measures
                .with_class(&user.name, "mean_turnaround_s", user.mean_turnaround_s)
                .with_class(&user.name, "satisfaction_pct", user.satisfaction_pct)
                .with_class(&user.name, "completed", user.tasks as f64);
        }
        let model = run.level("model")?;
        let of_model = base.warnings().iter().map(ToString::to_string);
        let notes = of_model.chain(results.warnings).chain(results.notes);
        Ok(notes
            .map(|note| format!("{model}: {note}"))
            .fold(measures, Measures::with_note))
    }
}
