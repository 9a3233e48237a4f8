//! Sweeps of the grid simulator.

mod measures;
mod policy;
pub(super) mod xml;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gridloom_grid::Network;
use gridloom_model::Load;
use gridloom_policy::dispatch::Factory;
use gridloom_text::xml::Writer;

pub use policy::GridPolicy;

use super::kind::{
    Kind, Simulate, check_intensities, file_input, file_level, model_paths, path_text, scaling,
    sweep_setters, with_intensities,
};
use super::settings::Settings;
use super::{Error, Level, Measures, Run, Simulation, Sweep, TraceInput};
use crate::files::folder_of;
use crate::given::Given;
use crate::grid::{self, Masters, Scenario};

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

    sweep_setters!();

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
        measures::METRICS.names()
    }

    fn settings(&self) -> Settings {
        Settings::default()
            .with_changed("network", self.network)
            .with("submit-to", self.masters.as_ref())
    }

    /// A model's level counts the trace and the rule files that it names among its inputs.
    fn open(&self, model: &Path, folder: &Path) -> Result<(Level, Scenario), Error> {
        let mut level = file_level(folder, model)?;
        let scenario = Scenario::open(folder.join(model))?
            .with_network(self.network)
            .given(self.masters.clone(), Scenario::with_masters);
        let platform = scenario.platform();
        let beside = folder_of(model);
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
        Ok((level, scenario))
    }
}

impl From<GridSweep> for Simulation {
    fn from(sweep: GridSweep) -> Self {
        Self::Grid(sweep)
    }
}

impl Kind for GridSweep {
    fn element(&self) -> &'static str {
        "grid"
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn level_counts(&self) -> Vec<usize> {
        vec![
            self.models.len(),
            self.traces.len(),
            self.intensities.len(),
            self.policies.len(),
        ]
    }

    fn metric_names(&self) -> Vec<&'static str> {
        Self::metrics().collect()
    }

    fn print(&self, xml: &mut Writer) {
        xml::print(xml, self);
    }

    fn input_paths(&self, folder: &Path) -> Vec<PathBuf> {
        let rules = self.policies.iter().filter_map(|policy| match policy {
            GridPolicy::RuleFile(file) => Some(file),
            GridPolicy::Factory(_) => None,
        });
        let traces = self.traces.iter().map(|trace| &trace.file);
        let files = traces.chain(rules).map(|file| folder.join(file));
        let models = self
            .models
            .iter()
            .flat_map(|model| model_paths(folder.join(model)));
        models.chain(files).collect()
    }

    fn filters(&self) -> Vec<String> {
        let traces = self.traces.iter().filter_map(TraceInput::describe_filters);
        traces
            .chain(scaling("intensity", &self.intensities))
            .collect()
    }

    fn validate(&self) -> Result<(), String> {
        if self.models.is_empty() {
            return Err("a grid simulation needs a model".into());
        }
        #[cfg(feature = "batch")]
        if self
            .traces
            .iter()
            .any(|trace| trace.group_by != Default::default())
        {
            return Err(
                "a grid's results are grouped by user, so its traces take no grouping".into(),
            );
        }
        check_intensities(&self.intensities)
    }

    fn prepare(&self, mut sweep: Sweep, folder: &Path) -> Result<(Sweep, Simulate), Error> {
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
        sweep = self.settings().bind(sweep);

        let loaded = |model: Scenario| {
            let with_trace = |trace: &TraceInput| {
                (model.clone())
                    .with_trace(folder.join(&trace.file))
                    .with_trace_options(trace.options())
                    .given(trace.reference_speed, Scenario::with_reference_speed)
            };
            match self.traces.as_slice() {
                [] => vec![model],
                traces => traces.iter().map(with_trace).collect(),
            }
        };
        // By model, then by trace.
        let scenarios: Vec<_> = models.into_iter().map(loaded).collect();
        let simulate = move |run: &Run<'_>| {
            let base = &scenarios[run.index("model")?][run.index("workload").unwrap_or(0)];
            let policy = run.index("policy").map(|index| policies[index].clone());
            let results = (base.clone())
                .with_seed(run.seed())
                .with_intensity(run.parse("intensity")?)
                .given(policy, Scenario::with_policy)
                .run()?;
            let (measures, model) = (measures::of(&results), run.level("model")?);
            let of_model = base.warnings().iter().map(ToString::to_string);
            let notes = of_model.chain(results.warnings).chain(results.notes);
            let notes = notes.map(|note| format!("{model}: {note}"));
            Ok(measures.given(notes, Measures::with_note))
        };
        Ok((sweep, Box::new(simulate)))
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
