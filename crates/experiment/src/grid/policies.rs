//! Policies by name or from rule files.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use gridloom_core::{Diagnostic, Diagnostics, Label, Severity};
use gridloom_model::{Field, Load, Platform, Problem, Subject};
use gridloom_policy::dispatch::Factory;
use gridloom_policy::rules;

use super::Error;
use crate::model::Document;

/// The built-in policy called `name`, or the one in the rule file at that path.
///
/// # Errors
/// If there is neither, or the file has faults.
pub fn policy(name: &str) -> Result<Factory, Error> {
    policy_in(Path::new(""), name)
}

/// The [`policy`] of each name, where `all` stands for every built-in one.
///
/// # Errors
/// As for `policy`.
pub fn policies(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Factory>, Error> {
    let mut policies = Vec::new();
    for name in names {
        match name.as_ref().trim() {
            all if all.eq_ignore_ascii_case("all") => {
                policies.extend(Factory::names().flat_map(Factory::named))
            }
            name => policies.push(policy(name)?),
        }
    }
    Ok(policies)
}

fn policy_in(folder: &Path, name: &str) -> Result<Factory, Error> {
    let unknown = match Factory::named(name) {
        Ok(policy) => return Ok(policy),
        Err(unknown) => unknown,
    };
    let path = folder.join(name);
    if !(path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("gsx"))
        || path.is_file())
    {
        return Err(unknown.into());
    }
    let file = File::open(&path).map_err(|cause| Error::Io {
        path: path.clone(),
        cause,
    })?;
    match rules::read(BufReader::new(file)) {
        Ok(rules) => Ok(rules.into()),
        Err(rules::Error::Text(faults)) => Err(faults.with_path(path).into()),
        Err(other) => Err(Error::Setting(format!("{}: {other}", path.display()))),
    }
}

/// What each policy name in a model stands for. A faulty one matters only if it is not replaced.
pub(super) type Named = BTreeMap<String, Result<Factory, Diagnostics>>;

pub(super) fn resolve(platform: &Platform, document: Option<&Document>) -> Named {
    let folder = document
        .map(|document| document.resolve(""))
        .unwrap_or_default();
    let mut icons = None;
    let mut named = Named::new();
    for master in platform.masters() {
        if named.contains_key(&master.policy) {
            continue;
        }
        let found = policy_in(&folder, &master.policy).map_err(|error| match (error, document) {
            (Error::Text(faults), _) => faults,
            (error, Some(document)) => {
                let icons = icons.get_or_insert_with(|| icons_by_name(document));
                let subject = icons.get(&master.name).copied().unwrap_or(Subject::Model);
                let message = format!("cannot be scheduled: {error}");
                locate(
                    document,
                    Problem::error(&document.model, subject, Field::Policy, message),
                )
            }
            (error, None) => Diagnostics::new(
                "",
                [Diagnostic::error(format!(
                    "master `{}`: {error}",
                    master.name
                ))],
            ),
        });
        named.insert(master.policy.clone(), found);
    }
    named
}

fn icons_by_name(document: &Document) -> HashMap<Label, Subject> {
    let model = &document.model;
    let hosts = (0..)
        .zip(&model.hosts)
        .map(|(index, host)| (&host.name, Subject::Host(index)));
    let clusters = (0..)
        .zip(&model.clusters)
        .map(|(index, cluster)| (&cluster.name, Subject::Cluster(index)));
    hosts
        .chain(clusters)
        .map(|(name, subject)| (name.as_str().into(), subject))
        .collect()
}

/// One problem at its place in the model's text, without the reader's warnings.
fn locate(document: &Document, problem: Problem) -> Diagnostics {
    let located = document.locate(&[problem]);
    let is_new = |item: &&Diagnostic| !document.warnings.iter().any(|known| known == *item);
    let alone = Diagnostics::new(located.text(), located.iter().filter(is_new).cloned());
    match located.path() {
        Some(path) => alone.with_path(path),
        None => alone,
    }
}

/// What would stop a model without errors from running as it stands: unknown policies, faulty
/// rule files, and (as a warning) a trace that is not there. Each entry concerns one file.
pub fn check(document: &Document, platform: &Platform) -> Vec<Diagnostics> {
    let mut faults: Vec<_> = resolve(platform, Some(document))
        .into_values()
        .filter_map(Result::err)
        .collect();
    if let Some(Load::Trace(trace)) = platform.load() {
        let path = document.resolve(&trace.path);
        if let Err(cause) = path.metadata() {
            let message = format!("names the trace {}: {cause}", path.display());
            let mut problem =
                Problem::error(&document.model, Subject::Load(0), Field::Name, message);
            problem.severity = Severity::Warning;
            faults.push(locate(document, problem));
        }
    }
    faults
}
