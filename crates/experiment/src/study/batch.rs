//! Sweeps of the node-pool simulator.

pub(super) mod measures;
mod workload;
pub(super) mod xml;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gridloom_batch::Rules;
use gridloom_core::Label;
use gridloom_text::units::format_exact_duration;
use gridloom_text::xml::Writer;
use gridloom_workload::classes::{ClassTable, Rounding};
use gridloom_workload::generate::Lublin;

pub use workload::Workload;

use super::kind::{
    Kind, Simulate, check_intensities, file_input, scaling, sweep_setters, with_intensities,
};
use super::settings::Settings;
use super::{Error, Input, Level, Measures, Run, RunError, Simulation, Sweep};
use crate::batch::{self, ClassLoad, Factory, Horizon, Scenario, Source, Trace, TraceFile};
use crate::classes::open_table;

/// Batch runs for every combination of workload, pool size, intensity and policy.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct BatchSweep {
    /// What results call it; by default, `batch` and its place in the study.
    pub name: Option<String>,
    /// The workloads; at least one.
    pub workloads: Vec<Workload>,
    /// The pool sizes; with none, each trace's own.
    pub nodes: Vec<u32>,
    /// The factors on every arrival rate; with none, 1.
    pub intensities: Vec<f64>,
    /// Further factors on the arrival rates of single classes.
    pub class_intensities: Vec<(Label, Vec<f64>)>,
    /// The policies; with none, EASY. Differences are taken against the first.
    pub policies: Vec<Factory>,
    /// For how long classes arrive. Class workloads need one.
    pub horizon: Option<Horizon>,
    /// How the fractional widths of classes become whole.
    pub rounding: Rounding,
    /// Widths, overruns, cores per node and delays.
    pub rules: Rules,
}

impl BatchSweep {
    /// The most jobs of a generated workload, which each run holds in memory.
    pub const MAX_GENERATED_JOBS: u32 = 10_000_000;

    /// A sweep of one workload.
    pub fn new(workload: impl Into<Workload>) -> Self {
        Self::default().with_workload(workload)
    }

    sweep_setters!();

    /// Adds a workload.
    #[must_use]
    pub fn with_workload(mut self, workload: impl Into<Workload>) -> Self {
        self.workloads.push(workload.into());
        self
    }

    /// Adds pool sizes.
    #[must_use]
    pub fn with_nodes(mut self, nodes: impl IntoIterator<Item = u32>) -> Self {
        self.nodes.extend(nodes);
        self
    }

    /// Varies the intensity of one class, as the factor `intensity CLASS`.
    #[must_use]
    pub fn with_class_intensities(
        mut self,
        class: impl Into<Label>,
        intensities: impl IntoIterator<Item = f64>,
    ) -> Self {
        self.class_intensities
            .push((class.into(), intensities.into_iter().collect()));
        self
    }

    /// Adds a built-in policy, or your own as a [`Factory`]. The store knows a policy by its
    /// name alone, so rename yours when its code changes.
    #[must_use]
    pub fn with_policy(mut self, policy: impl Into<Factory>) -> Self {
        self.policies.push(policy.into());
        self
    }

    /// Sets [`horizon`](Self::horizon).
    #[must_use]
    pub fn with_horizon(mut self, horizon: Horizon) -> Self {
        self.horizon = Some(horizon);
        self
    }

    /// Sets [`rounding`](Self::rounding).
    #[must_use]
    pub fn with_rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// Sets [`rules`](Self::rules).
    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// The metrics that its runs give.
    pub fn metrics() -> impl Iterator<Item = &'static str> {
        measures::names()
    }

    fn settings(&self) -> Settings {
        let delay = |seconds: f64| (seconds != 0.0).then(|| format_exact_duration(seconds));
        Settings::default()
            .with("horizon", self.horizon)
            .with_changed("rounding", self.rounding)
            .with_changed("width", self.rules.width)
            .with_changed("overrun", self.rules.overrun)
            .with("cores-per-node", self.rules.cores_per_node)
            .with("allocation-delay", delay(self.rules.allocation_delay_s))
            .with("release-delay", delay(self.rules.release_delay_s))
    }

    fn open(&self, workload: &Workload, folder: &Path) -> Result<(Level, Jobs), Error> {
        let name = workload.name();
        let (input, table) = match workload {
            Workload::Trace(trace) => {
                let jobs = Jobs::Trace(trace.trace_file(folder).into(), OnceLock::new());
                return Ok((trace.level(folder)?, jobs));
            }
            &Workload::Lublin { jobs, nodes } => {
                return Ok((Level::new(name), Jobs::Lublin { jobs, nodes }));
            }
            Workload::ClassFile { file, .. } => {
                let input = file_input(folder, file)?;
                // With a folder in front, a file named - is not standard input.
                let path = folder.join(if file == "-" { Path::new("./-") } else { file });
                (input, open_table(path).map_err(Error::invalid)?)
            }
            Workload::Classes { table, .. } => {
                let mut text = Vec::new();
                table.write(&mut text).map_err(Error::invalid)?;
                (Input::new(&name, text), table.clone())
            }
        };
        for (class, _) in &self.class_intensities {
            table
                .class_scaled(class, 1.0)
                .map_err(|error| Error::Setting(format!("{name}: {error}")))?;
        }
        Ok((Level::new(name).with_input(input), Jobs::Classes(table)))
    }
}

impl From<BatchSweep> for Simulation {
    fn from(sweep: BatchSweep) -> Self {
        Self::Batch(sweep)
    }
}

impl Kind for BatchSweep {
    fn element(&self) -> &'static str {
        "batch"
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn level_counts(&self) -> Vec<usize> {
        let own = [
            self.workloads.len(),
            self.nodes.len(),
            self.intensities.len(),
            self.policies.len(),
        ];
        let classes = self
            .class_intensities
            .iter()
            .map(|(_, values)| values.len());
        classes.chain(own).collect()
    }

    fn metric_names(&self) -> Vec<&'static str> {
        Self::metrics().collect()
    }

    fn print(&self, xml: &mut Writer) {
        xml::print(xml, self);
    }

    fn input_paths(&self, folder: &Path) -> Vec<PathBuf> {
        let files = self.workloads.iter().filter_map(|workload| match workload {
            Workload::Trace(trace) => Some(&trace.file),
            Workload::ClassFile { file, .. } => Some(file),
            _ => None,
        });
        files.map(|file| folder.join(file)).collect()
    }

    fn filters(&self) -> Vec<String> {
        let traces = self.workloads.iter().filter_map(|workload| match workload {
            Workload::Trace(trace) => trace.describe_filters(),
            _ => None,
        });
        let classes = self.class_intensities.iter();
        let classes = classes.filter_map(|(class, values)| scaling(&class_factor(class), values));
        traces
            .chain(scaling("intensity", &self.intensities))
            .chain(classes)
            .collect()
    }

    fn validate(&self) -> Result<(), String> {
        let any_classes = self.workloads.iter().any(Workload::is_classes);
        let too_many = |workload: &Workload| matches!(workload, Workload::Lublin { jobs, .. } if *jobs > Self::MAX_GENERATED_JOBS);
        let fault = if self.workloads.is_empty() {
            "a batch simulation needs a trace or classes"
        } else if any_classes && self.horizon.is_none() {
            "classes need a horizon: steady, daily, or a window such as 10h"
        } else if !any_classes && self.horizon.is_some() {
            "a horizon applies only to classes"
        } else if any_classes && self.nodes.is_empty() {
            "classes need one or more pool sizes"
        } else if !self.class_intensities.is_empty()
            && !self.workloads.iter().all(Workload::is_classes)
        {
            "the intensity of a class applies only where every workload is classes"
        } else if self.workloads.iter().any(too_many) {
            "a generated workload has more than the limit of 10,000,000 jobs"
        } else {
            check_intensities(&self.intensities)?;
            return self.rules.validate().map_err(|error| error.to_string());
        };
        Err(fault.to_owned())
    }

    fn prepare(&self, mut sweep: Sweep, folder: &Path) -> Result<(Sweep, Simulate), Error> {
        let opened = self
            .workloads
            .iter()
            .map(|workload| self.open(workload, folder));
        let (levels, sources): (Vec<_>, Vec<_>) = opened.collect::<Result<_, _>>()?;
        sweep = sweep.with_levels("workload", levels);
        if !self.nodes.is_empty() {
            sweep = sweep.with_factor("nodes", &self.nodes);
        }
        sweep = with_intensities(sweep, &self.intensities);
        for (class, intensities) in &self.class_intensities {
            sweep = sweep.with_factor(class_factor(class), intensities);
        }
        let mut definition = self.clone();
        if definition.policies.is_empty() {
            definition.policies.push(Factory::default());
        }
        sweep = sweep.with_factor("policy", &definition.policies);
        sweep = self.settings().bind(sweep);
        // Replaying a trace draws no random number, and a policy is given none.
        if sources
            .iter()
            .all(|source| matches!(source, Jobs::Trace(..)))
        {
            sweep = sweep.with_replications(1);
        }
        let prepared = Prepared {
            definition,
            doubts: vec![OnceLock::new(); sources.len()],
            sources,
        };
        Ok((sweep, Box::new(move |run| prepared.simulate(run))))
    }
}

fn class_factor(class: &Label) -> String {
    format!("intensity {class}")
}

#[derive(Debug)]
enum Jobs {
    /// Read by the first run that needs it, so that a merge or a finished study reads none.
    Trace(Box<TraceFile>, OnceLock<Result<Trace, String>>),
    Classes(ClassTable),
    Lublin {
        jobs: u32,
        nodes: u32,
    },
}

#[derive(Debug)]
struct Prepared {
    definition: BatchSweep,
    sources: Vec<Jobs>,
    /// For each source, what its log says against it.
    doubts: Vec<OnceLock<Option<String>>>,
}

impl Prepared {
    fn simulate(&self, run: &Run<'_>) -> Result<Measures, RunError> {
        let (definition, workload) = (&self.definition, run.level("workload")?);
        let jobs = &self.sources[run.index("workload")?];
        let scenario = Scenario::new(self.source(jobs, run)?)
            .with_fidelity(false)
            .with_nodes(run.parse::<u32>("nodes").ok())
            .with_policy(definition.policies[run.index("policy")?].clone())
            .with_rules(definition.rules)
            .with_intensity(run.parse("intensity")?)
            .with_seed(run.seed())
            .with_timeline_steps(2);
        let result = match scenario.run() {
            Err(batch::Error::Overloaded {
                offered_load,
                nodes,
                unit,
            }) => {
                return Ok(measures::overloaded(workload, offered_load, nodes, unit));
            }
            Err(batch::Error::NoPoolSize) => {
                return Err(
                    "the trace does not give the size of the pool; give the study pool sizes"
                        .into(),
                );
            }
            result => result?,
        };
        let doubt = self.doubts[run.index("workload")?].get_or_init(|| match jobs {
            // One verdict serves all the runs of a trace, whatever their pool and policy.
            Jobs::Trace(..) => {
                let as_it_was = Scenario::new(scenario.source).with_rules(definition.rules);
                measures::doubt(&as_it_was.fidelity().ok()?)
            }
            Jobs::Classes(table) => table.shortfall(),
            Jobs::Lublin { .. } => None,
        });
        let notes = (doubt.clone().into_iter())
            .chain(measures::notes(&result, matches!(jobs, Jobs::Trace(..))))
            .map(|note| format!("{workload}: {note}"));
        Ok(notes.fold(measures::of(&result), Measures::with_note))
    }

    fn source(&self, jobs: &Jobs, run: &Run<'_>) -> Result<Source, RunError> {
        Ok(match jobs {
            Jobs::Trace(file, loaded) => loaded
                .get_or_init(|| file.load().map_err(|error| error.to_string()))
                .clone()?
                .into(),
            &Jobs::Lublin { jobs, nodes } => {
                let generator = Lublin::new(jobs.into())
                    .with_nodes(nodes)
                    .with_seed(run.seed());
                Trace::new(generator.generate()?)
                    .with_processors(nodes)
                    .into()
            }
            Jobs::Classes(table) => {
                let mut table = table.clone();
                for (class, _) in &self.definition.class_intensities {
                    table = table.class_scaled(class, run.parse(&class_factor(class))?)?;
                }
                let horizon = self.definition.horizon.ok_or(batch::Error::NoHorizon)?;
                ClassLoad::new(table, horizon)
                    .with_rounding(self.definition.rounding)
                    .into()
            }
        })
    }
}
