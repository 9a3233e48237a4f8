//! Sweeps of the workflow simulator.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::Law;
use gridloom_study::xml::{COUNT, Element};
use gridloom_text::units::{format_exact_duration, parse_duration};
use gridloom_text::xml::Writer;
use gridloom_workflow::formats::ReadOptions;
use gridloom_workflow::policy::Factory;
use gridloom_workflow::{Network, Summary};

use super::file::{file, open_file, positive};
use super::kind::{Kind, MetricTable, Simulate, file_level, model_paths, path_text};
use super::settings::Settings;
use super::values::ValueLists;
use super::{Error, GridPolicy, Level, Measures, Run, Simulation, Sweep};
use crate::workflow::{self, Input, Scenario};
use crate::{grid, model};

const METRICS: MetricTable<Summary> = MetricTable(&[
    ("makespan_s", |run| Some(run.makespan_s)),
    ("lower_bound_s", |run| Some(run.lower_bound_s)),
    ("speed_up", |run| run.speed_up),
    ("utilisation_pct", |run| run.utilisation_pct),
    ("data_moved_mbit", |run| Some(run.data_moved_mbit)),
    ("mean_makespan_s", |run| run.mean_makespan_s),
    ("tasks", |run| Some(run.tasks as f64)),
    ("lost_tasks", |run| Some(run.lost_tasks as f64)),
]);

/// Workflow runs for every combination of workflow, model and policy.
///
/// ```
/// use gridloom_experiment::study::{Study, WorkflowSweep};
///
/// let sweep = WorkflowSweep::new("mosaic.json", "eight.iconic")
///     .with_policy("heft".parse()?)
///     .with_policy("cpop".parse()?)
///     .with_run_time_factor("uniform(0.5, 1.5)".parse()?);
/// let study = Study::new("Robustness").with_folder("../../fixtures/workflow");
/// println!("{}", study.with_simulation(sweep).with_replications(3).run()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct WorkflowSweep {
    /// What results call it; by default, `workflow` and its place in the study.
    pub name: Option<String>,
    /// The workflow files, relative to the study's folder; at least one. Each is run on its own.
    pub workflows: Vec<PathBuf>,
    /// The model files, relative to the study's folder; at least one.
    pub models: Vec<PathBuf>,
    /// The policies; with none, HEFT. Differences are taken against the first.
    pub policies: Vec<WorkflowPolicy>,
    /// How transfers share the network; by default, as flows.
    pub network: Option<Network>,
    /// The law of each task's real run time over its estimate.
    pub run_time_factor: Option<Law>,
    /// How many times a run submits its workflow; by default, once.
    pub copies: Option<u32>,
    /// The law of the seconds between those submissions; by default, 0.
    pub gap: Option<Law>,
    /// The master that holds inputs and results; by default, the first top master.
    pub storage: Option<String>,
    /// The memory of each host in GB; by default, no limit.
    pub host_memory_gb: Option<f64>,
    /// Whether every task takes one core, whatever its file says.
    pub one_core: bool,
    /// The MFlop/s at which the files state their run times.
    pub reference_speed: Option<f64>,
    /// The seconds of a task whose file gives it no run time.
    pub default_run_time: Option<f64>,
}

/// A policy of a [`WorkflowSweep`]. It parses from a built-in name, or a path that ends in `.gsx`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum WorkflowPolicy {
    /// A built-in policy, or your own. The store knows it by its name alone.
    Factory(Factory),
    /// A rule file, relative to the study's folder.
    RuleFile(PathBuf),
}

impl FromStr for WorkflowPolicy {
    type Err = gridloom_workflow::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(GridPolicy::RuleFile(file)) => Ok(Self::RuleFile(file)),
            _ => Factory::named(text).map(Self::Factory),
        }
    }
}

impl WorkflowPolicy {
    fn open(&self, folder: &Path) -> Result<(Level, Factory), Error> {
        match self {
            Self::Factory(factory) => Ok((Level::new(factory.name()), factory.clone())),
            Self::RuleFile(file) => {
                let (level, rules) = GridPolicy::RuleFile(file.clone()).open(folder)?;
                Ok((level, rules.into()))
            }
        }
    }
}

impl WorkflowSweep {
    /// A sweep of one workflow on one model. Its fields hold the rarer settings.
    pub fn new(workflow: impl Into<PathBuf>, model: impl Into<PathBuf>) -> Self {
        Self::default().with_workflow(workflow).with_model(model)
    }

    /// Adds a workflow.
    #[must_use]
    pub fn with_workflow(mut self, workflow: impl Into<PathBuf>) -> Self {
        self.workflows.push(workflow.into());
        self
    }

    /// Adds a model.
    #[must_use]
    pub fn with_model(mut self, model: impl Into<PathBuf>) -> Self {
        self.models.push(model.into());
        self
    }

    /// Adds a policy.
    #[must_use]
    pub fn with_policy(mut self, policy: WorkflowPolicy) -> Self {
        self.policies.push(policy);
        self
    }

    /// Sets [`run_time_factor`](Self::run_time_factor).
    #[must_use]
    pub fn with_run_time_factor(mut self, law: Law) -> Self {
        self.run_time_factor = Some(law);
        self
    }

    /// The metrics that its runs give.
    pub fn metrics() -> impl Iterator<Item = &'static str> {
        METRICS.names()
    }

    fn settings(&self) -> Settings {
        Settings::default()
            .with("network", self.network)
            .with("run-time-factor", self.run_time_factor.as_ref())
            .with("copies", self.copies)
            .with("gap", self.gap.as_ref())
            .with("storage", self.storage.as_ref())
            .with("host-memory", self.host_memory_gb)
            .with_changed("one-core", self.one_core)
            .with("reference-speed", self.reference_speed)
            .with(
                "default-run-time",
                self.default_run_time.map(format_exact_duration),
            )
    }

    fn open_workflow(&self, file: &Path, folder: &Path) -> Result<(Level, Input), Error> {
        let options = (self.reference_speed.into_iter())
            .fold(ReadOptions::new(), ReadOptions::with_reference_speed);
        let options =
            (self.default_run_time.into_iter()).fold(options, ReadOptions::with_default_run_time);
        let level = file_level(folder, file)?;
        let mut input = Input::open(folder.join(file), options).map_err(|error| match error {
            workflow::Error::Text(faults) => Error::Text(faults),
            other => Error::invalid(other),
        })?;
        // A run's notes are stored, so they must not depend on where the study lies.
        let (opened, named) = (folder.join(file).display().to_string(), path_text(file));
        for warning in &mut input.warnings {
            *warning = warning.replacen(&opened, &named, 1);
        }
        Ok((level, input))
    }

    fn configure(&self, scenario: Scenario) -> Scenario {
        let scenario = scenario
            .with_one_core(self.one_core)
            .with_copies(self.copies.unwrap_or(1));
        let scenario = self
            .network
            .into_iter()
            .fold(scenario, Scenario::with_network);
        let scenario = self
            .run_time_factor
            .iter()
            .cloned()
            .fold(scenario, Scenario::with_run_time_factor);
        let scenario = self.gap.iter().cloned().fold(scenario, Scenario::with_gap);
        let scenario = self.storage.iter().fold(scenario, Scenario::with_storage);
        self.host_memory_gb
            .iter()
            .map(|gb| gb * 1e9)
            .fold(scenario, Scenario::with_host_memory)
    }
}

impl From<WorkflowSweep> for Simulation {
    fn from(sweep: WorkflowSweep) -> Self {
        Self::Workflow(sweep)
    }
}

impl Kind for WorkflowSweep {
    fn element(&self) -> &'static str {
        "workflow"
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn level_counts(&self) -> Vec<usize> {
        vec![self.workflows.len(), self.models.len(), self.policies.len()]
    }

    fn metric_names(&self) -> Vec<&'static str> {
        Self::metrics().collect()
    }

    fn input_paths(&self, folder: &Path) -> Vec<PathBuf> {
        let rules = self.policies.iter().filter_map(|policy| match policy {
            WorkflowPolicy::RuleFile(file) => Some(file),
            WorkflowPolicy::Factory(_) => None,
        });
        let files = self
            .workflows
            .iter()
            .chain(rules)
            .map(|file| folder.join(file));
        let models = self
            .models
            .iter()
            .flat_map(|model| model_paths(folder.join(model)));
        files.chain(models).collect()
    }

    fn filters(&self) -> Vec<String> {
        Vec::from_iter(self.one_core.then(|| "every task on one core".to_owned()))
    }

    fn validate(&self) -> Result<(), String> {
        match self.workflows.is_empty() || self.models.is_empty() {
            true => Err("a workflow simulation needs a graph and a model".into()),
            false => Ok(()),
        }
    }

    fn prepare(&self, sweep: Sweep, folder: &Path) -> Result<(Sweep, Simulate), Error> {
        let workflows = self
            .workflows
            .iter()
            .map(|file| self.open_workflow(file, folder));
        let (workflow_levels, inputs): (Vec<_>, Vec<_>) = workflows.collect::<Result<_, _>>()?;
        let open_model = |file: &PathBuf| {
            let level = file_level(folder, file)?;
            let document = model::open(folder.join(file)).map_err(grid::Error::from)?;
            let (platform, warnings) = document.check()?;
            let notes = warnings
                .iter()
                .map(|warning| format!("{}: {warning}", path_text(file)));
            Ok::<_, Error>((level, (Arc::new(platform), Vec::from_iter(notes))))
        };
        let (model_levels, models): (Vec<_>, Vec<_>) = self
            .models
            .iter()
            .map(open_model)
            .collect::<Result<_, _>>()?;
        let mut policies = self.policies.clone();
        if policies.is_empty() {
            policies.push("heft".parse().map_err(Error::invalid)?);
        }
        let policies = policies.iter().map(|policy| policy.open(folder));
        let (policy_levels, policies): (Vec<_>, Vec<_>) = policies.collect::<Result<_, _>>()?;
        let sweep = sweep
            .with_levels("workflow", workflow_levels)
            .with_levels("model", model_levels)
            .with_levels("policy", policy_levels);

        let definition = self.clone();
        let simulate = move |run: &Run<'_>| {
            let (platform, notes) = &models[run.index("model")?];
            let scenario =
                Scenario::new(inputs[run.index("workflow")?].clone(), Arc::clone(platform))
                    .with_policy(policies[run.index("policy")?].clone())
                    .with_seed(run.seed());
            let results = definition.configure(scenario).run(())?;
            let measures = METRICS.read(&results.summary, None, Measures::new());
            Ok(notes
                .iter()
                .chain(&results.warnings)
                .fold(measures, Measures::with_note))
        };
        Ok((self.settings().bind(sweep), Box::new(simulate)))
    }

    fn print(&self, xml: &mut Writer) {
        self.settings().print(xml);
        for (element, files) in [("graph", &self.workflows), ("model", &self.models)] {
            files
                .iter()
                .for_each(|file| open_file(xml, element, file).close());
        }
        for policy in &self.policies {
            match policy {
                WorkflowPolicy::RuleFile(file) => open_file(xml, "policy", file).close(),
                WorkflowPolicy::Factory(factory) => {
                    xml.open("policy").set("name", factory.name()).close()
                }
            }
        }
    }
}

pub(super) fn parse(element: &mut Element<'_>, _: &mut ValueLists) -> WorkflowSweep {
    let mut sweep = WorkflowSweep {
        name: element.text("name"),
        network: element.value("network"),
        run_time_factor: element.value("run-time-factor"),
        copies: element.checked("copies", COUNT, |&copies| copies > 0),
        gap: element.value("gap"),
        storage: element.text("storage"),
        host_memory_gb: positive(element, "host-memory"),
        one_core: element.flag("one-core").unwrap_or(false),
        reference_speed: positive(element, "reference-speed"),
        default_run_time: element.with("default-run-time", parse_duration),
        ..WorkflowSweep::default()
    };
    for mut child in element.children(&["graph", "model", "policy"]) {
        match child.name() {
            "graph" => sweep.workflows.push(file(&mut child)),
            "model" => sweep.models.push(file(&mut child)),
            _ if child.has("file") => sweep
                .policies
                .push(WorkflowPolicy::RuleFile(file(&mut child))),
            _ => sweep.policies.extend(child.require("name").value("name")),
        }
    }
    sweep
}
