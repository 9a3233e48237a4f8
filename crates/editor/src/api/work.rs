//! One press of Simulate: a model under its own policy, and under each one that it is compared with.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use gridloom::core::units::format_count;
use gridloom::experiment::grid::{Error, Progress, Scenario};
use gridloom::model::{Load, Model, Platform};
use gridloom::policy::dispatch::Factory;
use gridloom::report::grid::{Timeline, results_page};
use serde::Deserialize;

use super::inputs::Inputs;
use super::outcome::Outcome;
use super::{check, rules};
use crate::folder::Folder;
use crate::refusal::Refusal;

const MAX_POLICIES: usize = 32;
/// Hosts times policies. Each run's figures for every host are kept for the report.
const MAX_HOST_RUNS: u64 = 500_000;

#[derive(Deserialize)]
pub(super) struct Start {
    model: Model,
    file: Option<String>,
    seed: u64,
    /// To compare with the model's own.
    policies: Vec<String>,
}

/// A policy to run.
struct Entry {
    /// What the page and the report call it. No two entries have the same.
    label: String,
    /// Its rule file, if it has one.
    file: Option<PathBuf>,
    /// `None` for the model's own policies.
    policy: Option<Factory>,
}

pub(super) struct Work {
    title: String,
    model: Model,
    scenario: Scenario,
    entries: Vec<Entry>,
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
        let scenario = Scenario::new(platform).with_seed(request.seed);
        let entries = entries(folder, &base, &scenario, &request.policies, &mut inputs)?;
        if confined.host_count() * entries.len() as u64 > MAX_HOST_RUNS {
            return Err(Refusal::invalid(format!(
                "the hosts times the policies to run are more than the editor's limit of {}; compare fewer policies, or run the saved model outside the editor",
                format_count(MAX_HOST_RUNS)
            )));
        }
        Ok(Self {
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
        let page = results_page(&self.title, &self.model, platform, runs);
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
    let mut own_files: Vec<_> = tops.map(|master| rule_file(&master.policy)).collect();
    own_files.dedup();
    let is_mixed = own_files.len() > 1;
    let own_name = scenario.policy_name()?;
    let mut entries = vec![Entry {
        label: if is_mixed {
            format!("{own_name} (the model's own)")
        } else {
            own_name
        },
        file: own_files.pop().flatten().filter(|_| !is_mixed),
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
        let label = policy.name().to_owned();
        if !entries
            .iter()
            .any(|entry| entry.label == label && entry.file == file)
        {
            entries.push(Entry {
                label,
                file,
                policy: Some(policy),
            });
        }
    }
    let labels: Vec<_> = entries.iter().map(|entry| entry.label.clone()).collect();
    for entry in &mut entries {
        if labels.iter().filter(|label| **label == entry.label).count() > 1 {
            let origin = entry
                .file
                .as_ref()
                .map_or("built in".to_owned(), |file| folder.relative(file));
            entry.label = format!("{} ({origin})", entry.label);
        }
    }
    Ok(entries)
}
