//! Resolves names and collects problems.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use gridloom_core::{Severity, suggest};

use crate::limits::{MAX_NAME_BYTES, MAX_PROBLEMS};
use crate::{Field, Model, Problem, Subject};

/// A value of the model.
pub(super) type Place = (Subject, Field);

pub(super) struct Checker<'m> {
    pub(super) model: &'m Model,
    icons: HashMap<&'m str, Subject>,
    /// Names whose statements a parser could not read. References to them are not at fault.
    unread: &'m HashSet<String>,
    problems: Vec<Problem>,
    errors: usize,
    warnings: usize,
    /// Names that may still be compared with a misspelt one.
    suggestion_budget: usize,
}

impl<'m> Checker<'m> {
    /// Indexes the icons, and reports names that are unusable or taken.
    pub(super) fn new(model: &'m Model, unread: &'m HashSet<String>) -> Self {
        let mut checker = Self {
            model,
            icons: HashMap::with_capacity(model.icons().size_hint().0),
            unread,
            problems: Vec::new(),
            errors: 0,
            warnings: 0,
            suggestion_budget: 1_000_000,
        };
        for (subject, name) in model.icons() {
            let place = (subject, Field::Name);
            checker.text(place, "name", name);
            match checker.icons.entry(name) {
                Entry::Vacant(entry) => drop(entry.insert(subject)),
                Entry::Occupied(entry) => {
                    let first = entry.get().describe(model);
                    checker.error(place, format!("has the same name as {first}"));
                }
            }
        }
        for (subject, name) in model.icons() {
            if checker.cluster_node(name).is_some() {
                checker.error(
                    (subject, Field::Name),
                    "has the same name as a node of a cluster",
                );
            }
        }
        checker
    }

    /// Reports a name that is empty, too long or not printable.
    pub(super) fn text(&mut self, place: Place, what: &str, text: &str) {
        if text.trim().is_empty() {
            self.error(place, format!("has an empty {what}"));
        } else if text.len() > MAX_NAME_BYTES {
            self.error(
                place,
                format!("has a {what} longer than the limit of {MAX_NAME_BYTES} bytes"),
            );
        } else if text.contains(char::is_control) {
            self.error(place, format!("has a control character in its {what}"));
        }
    }

    /// The cluster that a name such as `c#2` stands for, and the node in it, counted from 0.
    pub(super) fn cluster_node(&self, name: &str) -> Option<(u32, u32)> {
        let (cluster, digits) = name.rsplit_once('#')?;
        let node: u32 = digits.parse().ok()?;
        let Subject::Cluster(index) = *self.icons.get(cluster)? else {
            return None;
        };
        let exists = (1..=self.model.clusters[index as usize].nodes).contains(&u64::from(node));
        (exists && node.to_string() == digits).then(|| (index, node - 1))
    }

    /// The icon called `name`, if `fits` it. Otherwise reports that `expected` was expected.
    pub(super) fn resolve(
        &mut self,
        place: Place,
        name: &str,
        expected: &str,
        fits: impl Fn(Subject) -> bool,
    ) -> Option<Subject> {
        match self.icons.get(name).copied() {
            Some(subject) if fits(subject) => return Some(subject),
            Some(subject) => {
                let found = subject.describe(self.model);
                self.error(
                    place,
                    format!("names {found}, where {expected} is expected"),
                );
            }
            None if self.unread.contains(name) => {}
            None => {
                let known = self
                    .model
                    .icons()
                    .filter(|icon| fits(icon.0))
                    .map(|icon| icon.1);
                let affordable = self.errors < MAX_PROBLEMS && self.suggestion_budget > 0;
                let closest = affordable.then(|| suggest(name, known)).flatten();
                self.suggestion_budget = self.suggestion_budget.saturating_sub(self.icons.len());
                let help = closest.map(|closest| format!("did you mean `{closest}`?"));
                let message = format!("names `{name}`, which does not exist");
                self.report(Severity::Error, place, &message, help);
            }
        }
        None
    }

    /// Reports an error. `predicate` continues a sentence that starts with the subject.
    pub(super) fn error(&mut self, place: Place, predicate: impl AsRef<str>) {
        self.report(Severity::Error, place, predicate.as_ref(), None);
    }

    pub(super) fn error_with_help(
        &mut self,
        place: Place,
        predicate: impl AsRef<str>,
        help: impl Into<String>,
    ) {
        self.report(
            Severity::Error,
            place,
            predicate.as_ref(),
            Some(help.into()),
        );
    }

    pub(super) fn warning(&mut self, place: Place, predicate: impl AsRef<str>) {
        self.report(Severity::Warning, place, predicate.as_ref(), None);
    }

    pub(super) fn report(
        &mut self,
        severity: Severity,
        (subject, field): Place,
        predicate: &str,
        help: Option<String>,
    ) {
        let count = match severity {
            Severity::Error => &mut self.errors,
            _ => &mut self.warnings,
        };
        *count += 1;
        if *count <= MAX_PROBLEMS {
            self.problems.push(Problem {
                severity,
                subject,
                field,
                icon: subject.icon(self.model).map(str::to_owned),
                message: format!("{} {predicate}", subject.describe(self.model)),
                help,
            });
        }
    }

    /// How many errors there are so far.
    pub(super) fn errors(&self) -> usize {
        self.errors
    }

    pub(super) fn finish(mut self) -> Vec<Problem> {
        let counts = [
            (Severity::Error, self.errors, "errors"),
            (Severity::Warning, self.warnings, "warnings"),
        ];
        for (severity, count, noun) in counts {
            if count > MAX_PROBLEMS {
                self.problems.push(Problem {
                    severity,
                    subject: Subject::Model,
                    field: Field::Name,
                    icon: None,
                    message: format!("{} more {noun} are not listed", count - MAX_PROBLEMS),
                    help: None,
                });
            }
        }
        self.problems
    }
}

pub(super) fn is_host_or_cluster(subject: Subject) -> bool {
    matches!(subject, Subject::Host(_) | Subject::Cluster(_))
}

/// Whether `subject` is a master or a cluster with a head.
pub(super) fn is_master(model: &Model, subject: Subject) -> bool {
    match subject {
        Subject::Host(index) => model.hosts[index as usize].master.is_some(),
        Subject::Cluster(index) => model.clusters[index as usize].head,
        _ => false,
    }
}
