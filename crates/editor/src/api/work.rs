//! One press of Simulate: a model under its own policy, and under each one that it is compared with.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use gridloom::core::units::format_count;
use gridloom::experiment::grid::{Error, Progress, Scenario};
use gridloom::model::{Load, Model, Platform};
use gridloom::policy::dispatch::Factory;
use gridloom::report::Provenance;
use gridloom::report::grid::{Timeline, results_page};
use gridloom::study::Input;
use serde::Deserialize;

use super::inputs::Inputs;
use super::outcome::Outcome;
use super::{check, rules};
use crate::folder::Folder;
use crate::refusal::Refusal;

/// What a report calls a model that no file holds. The report then has its text.
const LISTED: &str = "as-run.iconic";
const MAX_POLICIES: usize = 32;
/// Tasks in the grid at once, which take up to 500 MB. A run must never bring the server down.
const MAX_OPEN_TASKS: u64 = 2_000_000;
/// Hosts times policies. Each run's figures for every host are kept for the report.
const MAX_HOST_RUNS: u64 = 500_000;

#[derive(Deserialize)]
pub(super) struct Start {
    model: Model,
    file: Option<String>,
    /// Whether `file`, read with no options, gives this model.
    #[serde(default)]
    is_saved: bool,
    seed: u64,
    /// To compare with the model's own.
    policies: Vec<String>,
}

/// A policy to run.
struct Entry {
    /// What the page and the report call it. No two entries have the same.
    label: String,
    /// Its built-in name, or its rule file. `None` if the model's top masters have different ones.
    argument: Option<String>,
    /// `None` for the model's own policies.
    policy: Option<Factory>,
}

pub(super) struct Work {
    title: String,
    model: Model,
    scenario: Scenario,
    entries: Vec<Entry>,
    provenance: Provenance,
    pub(super) inputs: Inputs,
}

/// The rule file that a policy of a [confined](check::confine) model stands for.
fn rule_file(policy: &str) -> Option<PathBuf> {
    Factory::named(policy).is_err().then(|| policy.into())
}

impl Work {
    pub(super) fn new(folder: &Folder, request: Start) -> Result<Self, Refusal> {
        if request.policies.len() > MAX_POLICIES {
            return Err(Refusal::invalid(format!(
                "compare up to {MAX_POLICIES} policies at a time"
            )));
        }
        let base = folder.base_of(request.file.as_deref())?;
        let mut confined = request.model.clone();
        if let Some(problem) = check::confine(folder, &base, &mut confined).first() {
            return Err(Refusal::invalid(problem.to_string()));
        }
        let platform = Platform::new(&confined)?;
        let mut inputs = Inputs::default();
        for file in platform
            .masters()
            .iter()
            .filter_map(|master| rule_file(&master.policy))
        {
            inputs.add(folder, file);
        }
        if let Some(Load::Trace(trace)) = &confined.load {
            inputs.add(folder, trace.path.as_str().into());
        }
        let scenario = Scenario::new(platform)
            .with_seed(request.seed)
            .with_task_limit(MAX_OPEN_TASKS);
        let entries = entries(folder, &base, &scenario, &request.policies, &mut inputs)?;
        if confined.host_count() * entries.len() as u64 > MAX_HOST_RUNS {
            return Err(Refusal::invalid(format!(
                "the hosts times the policies to run are more than the editor's limit of {}; compare fewer policies, or run the saved model outside the editor",
                format_count(MAX_HOST_RUNS)
            )));
        }
        Ok(Self {
            provenance: provenance(folder, &base, &request, &entries, &inputs),
            title: request.file.unwrap_or_else(|| "Untitled model".to_owned()),
            model: request.model,
            scenario,
            entries,
            inputs,
        })
    }

    /// The outcomes, and the report on them. `tell` hears how far the work is, in words and as a share.
    pub(super) fn run(
        &self,
        mut tell: impl FnMut(String, f64) -> ControlFlow<()>,
    ) -> Result<(Vec<Outcome>, String), Error> {
        let platform = self.scenario.platform();
        let mut finished = Vec::new();
        for (index, Entry { label, policy, .. }) in self.entries.iter().enumerate() {
            let share = |part: f64| (index as f64 + part) / self.entries.len() as f64;
            if tell(format!("{label}: starting"), share(0.0)).is_break() {
                return Err(gridloom::grid::Error::Cancelled.into());
            }
            let progress = |now: &Progress| {
                let text = format!(
                    "{label}: {} of {} tasks",
                    format_count(now.completed),
                    format_count(now.total)
                );
                tell(text, share(now.completed as f64 / now.total.max(1) as f64))
            };
            let other = policy
                .clone()
                .map(|policy| self.scenario.clone().with_policy(policy));
            let mut timeline = Timeline::new(platform);
            let mut results = other
                .as_ref()
                .unwrap_or(&self.scenario)
                .run_with_progress(&mut timeline, progress)?;
            results.policy.clone_from(label);
            finished.push((results, timeline));
        }
        let runs = finished
            .iter()
            .map(|(results, timeline)| (results, timeline));
        let page = results_page(&self.title, &self.model, platform, runs)
            .with_provenance(self.provenance.clone());
        let outcomes = finished
            .iter()
            .map(|(results, _)| Outcome::new(&self.model, results));
        Ok((outcomes.collect(), page.render()))
    }
}

/// The model's own policy, then each of `names` that is another. Two policies that have one name
/// are told apart by their files.
fn entries(
    folder: &Folder,
    base: &Path,
    scenario: &Scenario,
    names: &[String],
    inputs: &mut Inputs,
) -> Result<Vec<Entry>, Refusal> {
    let tops = scenario
        .platform()
        .masters()
        .iter()
        .filter(|master| master.top);
    let mut own: Vec<_> = tops
        .map(|master| match Factory::named(&master.policy) {
            Ok(policy) => policy.name().to_owned(),
            Err(_) => folder.relative(master.policy.as_ref()),
        })
        .collect();
    own.dedup();
    let mut entries = vec![Entry {
        label: scenario.policy_name()?,
        argument: own.pop().filter(|_| own.is_empty()),
        policy: None,
    }];
    for name in names {
        let (file, policy) = match Factory::named(name) {
            Ok(policy) => (None, policy),
            Err(_) => {
                inputs.add(folder, folder.file(base, name)?);
                let (file, rules) = rules::find(folder, base, name)?;
                (Some(file), Factory::from(rules))
            }
        };
        let argument = Some(file.map_or(policy.name().to_owned(), |file| folder.relative(&file)));
        if !entries.iter().any(|entry| entry.argument == argument) {
            entries.push(Entry {
                label: policy.name().to_owned(),
                argument,
                policy: Some(policy),
            });
        }
    }
    let labels: Vec<_> = entries.iter().map(|entry| entry.label.clone()).collect();
    for entry in &mut entries {
        if labels.iter().filter(|label| **label == entry.label).count() > 1 {
            let origin = match entry.argument.as_deref() {
                Some(name) if name == entry.label => "built in",
                Some(file) => file,
                None => "the model's own",
            };
            entry.label = format!("{} ({origin})", entry.label);
        }
    }
    Ok(entries)
}

/// The files that the work reads, and the command that does it again in the editor's folder.
fn provenance(
    folder: &Folder,
    base: &Path,
    request: &Start,
    entries: &[Entry],
    inputs: &Inputs,
) -> Provenance {
    let saved = request.file.clone().filter(|_| request.is_saved);
    let model = saved
        .clone()
        .unwrap_or_else(|| folder.relative(&base.join(LISTED)));
    let about = if saved.is_some() {
        "as saved"
    } else {
        "the model as it was in the editor; its text is on this page"
    };
    let mut provenance = Provenance::new().with_input(&model, about);
    for file in inputs.files() {
        let name = folder.relative(file);
        // A file that cannot be read fails the run, which then has no report.
        let checksum = Input::file(&name, file).map(|input| format!("SHA-256 {}", input.sha256()));
        provenance = provenance.with_input(name, checksum.unwrap_or_default());
    }
    if let Some(Load::Trace(trace)) = &request.model.load
        && let Some(tasks) = trace.tasks
    {
        provenance = provenance.with_filter(format!("{}: first {tasks}", trace.path));
    }

    let mut command = Vec::from(
        [
            "gridloom",
            "grid",
            &model,
            "--seed",
            &request.seed.to_string(),
        ]
        .map(String::from),
    );
    if entries.len() > 1 {
        let policies = entries.iter().filter_map(|entry| entry.argument.as_deref());
        command.extend(["--policy".to_owned(), Vec::from_iter(policies).join(",")]);
    }
    command.extend(["--report", "report.html"].map(String::from));
    match saved {
        Some(_) => provenance,
        None => provenance.with_listing(LISTED, gridloom::iconic::print(&request.model)),
    }
    .with_command(command)
}
