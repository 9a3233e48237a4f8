//! Finds a model's problems, among them paths that leave the folder.

use std::collections::HashMap;
use std::path::Path;

use gridloom::core::Severity;
use gridloom::model::{Field, Load, Model, Platform, Problem, Subject};
use gridloom::policy::dispatch::Factory;
use serde::Deserialize;
use serde_json::Value;

use super::rules;
use crate::folder::Folder;
use crate::refusal::Refusal;

#[derive(Deserialize)]
pub(super) struct Request {
    model: Value,
    file: Option<String>,
}

pub(super) fn check(folder: &Folder, mut request: Request) -> Result<Vec<Problem>, Refusal> {
    // A half-typed law cannot be read, and must not hide the other problems.
    let load = request
        .model
        .get_mut("load")
        .map(Value::take)
        .unwrap_or_default();
    let mut model: Model = serde_json::from_value(request.model)?;
    let mut problems = Vec::new();
    let load_problem = |model: &Model, message: String| {
        Problem::error(model, Subject::Load(0), Field::Name, message)
    };
    match serde_json::from_value(load) {
        Ok(Some(load)) => model.load = Some(load),
        Ok(None) => {
            let mut problem = load_problem(
                &model,
                "the model has no load, so there is nothing to simulate".to_owned(),
            );
            problem.severity = Severity::Warning;
            problems.push(problem);
        }
        Err(error) => problems.push(load_problem(&model, error.to_string())),
    }
    match Platform::new(&model) {
        Ok(platform) => problems.extend_from_slice(platform.warnings()),
        Err(error) => problems.extend(error.problems),
    }
    problems.extend(confine(
        folder,
        &folder.base_of(request.file.as_deref())?,
        &mut model,
    ));
    problems.sort_by_key(|problem| problem.severity);
    Ok(problems)
}

/// Replaces each path in `model` by the real place of a file in the folder, so that a run opens
/// only what was checked. Where there is none, or a policy is faulty, there is a problem.
pub(super) fn confine(folder: &Folder, base: &Path, model: &mut Model) -> Vec<Problem> {
    let masters = (0..).zip(&mut model.hosts).filter_map(|(index, host)| {
        Some((Subject::Host(index), host.master.as_mut()?.policy.as_mut()?))
    });
    let heads = (0..)
        .zip(&mut model.clusters)
        .filter(|(_, cluster)| cluster.head);
    let heads = heads
        .filter_map(|(index, cluster)| Some((Subject::Cluster(index), cluster.policy.as_mut()?)));
    let mut faults = Vec::new();
    let mut known = HashMap::new();
    for (subject, policy) in masters
        .chain(heads)
        .filter(|(_, policy)| Factory::named(policy).is_err())
    {
        let found = known.entry(policy.clone()).or_insert_with(|| {
            rules::find(folder, base, policy).and_then(|(file, _)| spelt(&file))
        });
        match found {
            Ok(file) => policy.clone_from(file),
            Err(refusal) => faults.push((subject, Field::Policy, refusal.message().to_owned())),
        }
    }
    // An empty path is already one of the model's own errors.
    if let Some(Load::Trace(trace)) = &mut model.load
        && !trace.path.is_empty()
    {
        let found = folder.file(base, &trace.path).and_then(|file| {
            if file.exists() {
                spelt(&file)
            } else {
                Err(folder.missing(&file))
            }
        });
        match found {
            Ok(file) => trace.path = file,
            Err(refusal) => {
                faults.push((Subject::Load(0), Field::Name, refusal.message().to_owned()))
            }
        }
    }
    let problem = |(subject, field, cause): (Subject, Field, String)| {
        let owner = subject.icon(model).map_or("the trace".to_owned(), |name| {
            format!("the policy of `{name}`")
        });
        Problem::error(model, subject, field, format!("{owner}: {cause}"))
    };
    faults.into_iter().map(problem).collect()
}

fn spelt(file: &Path) -> Result<String, Refusal> {
    let text = file.to_str().map(str::to_owned);
    text.ok_or_else(|| {
        Refusal::invalid(format!("the path {} is not valid Unicode", file.display()))
    })
}
