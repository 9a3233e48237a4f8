//! Policies to choose from, and the form that writes a rule file.

use std::path::{Path, PathBuf};

use gridloom::policy::dispatch::Factory;
use gridloom::policy::rules::{self, Expression, Rule, Rules, Scope, Update};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::files::At;
use super::save::{COMMENTS_DROPPED, drops_comments, require_consent};
use crate::folder::{Folder, stamp};
use crate::refusal::Refusal;

fn is_rule_file(name: &str) -> bool {
    Path::new(name)
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("gsx"))
}

/// The rule file that a policy's name stands for, when no built-in policy has that name.
pub(super) fn find(folder: &Folder, base: &Path, name: &str) -> Result<(PathBuf, Rules), Refusal> {
    let file = folder.file(base, name)?;
    if !is_rule_file(name) && !file.exists() {
        Factory::named(name)?;
    }
    let rules = rules::read(&folder.read_existing(&file)?[..])?;
    Ok((file, rules))
}

#[derive(Deserialize)]
pub(super) struct Beside {
    file: Option<String>,
}

/// The built-in policies, then the rule files beside the model.
pub(super) fn policies(folder: &Folder, request: Beside) -> Result<Value, Refusal> {
    let built_in = Factory::names().map(|name| {
        let description = Factory::named(name)
            .ok()
            .and_then(|policy| policy.description());
        json!({ "name": name, "description": description.unwrap_or_default(), "is_file": false })
    });
    let files = folder
        .list(&folder.base_of(request.file.as_deref())?)?
        .files;
    let files = files.iter().filter(|name| is_rule_file(name));
    Ok(built_in
        .chain(
            files.map(
                |name| json!({ "name": name, "description": "A rule file.", "is_file": true }),
            ),
        )
        .collect())
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    Fifo,
    Random,
    Crescent,
    Decreasing,
}

#[derive(Serialize, Deserialize)]
struct RuleFields {
    order: Order,
    formula: String,
}

impl RuleFields {
    fn of(rule: &Rule) -> Self {
        let order = match rule {
            Rule::Random => Order::Random,
            Rule::Crescent(_) => Order::Crescent,
            Rule::Decreasing(_) => Order::Decreasing,
            _ => Order::Fifo,
        };
        Self {
            order,
            formula: rule
                .expression()
                .map(ToString::to_string)
                .unwrap_or_default(),
        }
    }

    fn build(&self, scope: Scope, what: &str) -> Result<Rule, Refusal> {
        let formula = || {
            Expression::parse(&self.formula, scope).map_err(|faults| {
                let faults: Vec<_> = faults.iter().map(ToString::to_string).collect();
                Refusal::invalid(format!(
                    "in the formula for the {what}: {}",
                    faults.join("; ")
                ))
            })
        };
        Ok(match self.order {
            Order::Fifo => Rule::Fifo,
            Order::Random => Rule::Random,
            Order::Crescent => Rule::Crescent(formula()?),
            Order::Decreasing => Rule::Decreasing(formula()?),
        })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Polling {
    Static,
    TaskEntry,
    TaskDispatch,
    TaskCompleted,
    Interval,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Form {
    name: String,
    task: RuleFields,
    resource: RuleFields,
    tasks_per_resource: Option<u32>,
    tasks_per_user: Option<u32>,
    update: Polling,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    interval_s: Option<f64>,
}

impl Form {
    fn of(rules: &Rules) -> Self {
        let (update, interval_s) = match rules.update() {
            Update::TaskEntry => (Polling::TaskEntry, None),
            Update::TaskDispatch => (Polling::TaskDispatch, None),
            Update::TaskCompleted => (Polling::TaskCompleted, None),
            Update::Interval(seconds) => (Polling::Interval, Some(seconds)),
            _ => (Polling::Static, None),
        };
        Self {
            name: rules.name().to_owned(),
            task: RuleFields::of(rules.task_rule()),
            resource: RuleFields::of(rules.resource_rule()),
            tasks_per_resource: rules.tasks_per_resource(),
            tasks_per_user: rules.tasks_per_user(),
            update,
            interval_s,
        }
    }

    fn text(&self) -> Result<String, Refusal> {
        let (task, slave) = (
            self.task.build(Scope::Task, "task")?,
            self.resource.build(Scope::Resource, "slave")?,
        );
        let mut rules = Rules::new(&self.name, task, slave)?.with_update(match self.update {
            Polling::Static => Update::Static,
            Polling::TaskEntry => Update::TaskEntry,
            Polling::TaskDispatch => Update::TaskDispatch,
            Polling::TaskCompleted => Update::TaskCompleted,
            Polling::Interval => Update::Interval(self.interval_s.unwrap_or_default()),
        })?;
        if let Some(limit) = self.tasks_per_resource {
            rules = rules.with_tasks_per_resource(limit)?;
        }
        if let Some(limit) = self.tasks_per_user {
            rules = rules.with_tasks_per_user(limit)?;
        }
        Ok(rules::print(&rules))
    }
}

pub(super) fn print(form: Form) -> Result<Value, Refusal> {
    Ok(json!({ "text": form.text()? }))
}

pub(super) fn open(folder: &Folder, request: At) -> Result<Value, Refusal> {
    let bytes = folder.read_existing(&folder.file(folder.root(), request.path)?)?;
    Ok(json!({ "form": Form::of(&rules::read(&bytes[..])?), "stamp": stamp(&[Some(bytes)]) }))
}

#[derive(Deserialize)]
pub(super) struct Save {
    form: Form,
    path: String,
    stamp: Option<String>,
    #[serde(default)]
    accepted_losses: Vec<String>,
}

pub(super) fn save(folder: &Folder, request: Save) -> Result<Value, Refusal> {
    let text = request.form.text()?;
    let files = [folder.file(folder.root(), request.path)?];
    let old = folder.read(&files[0])?.filter(|_| request.stamp.is_some());
    if old.is_some_and(|old| drops_comments(&gridloom::core::text::decode(&old), &text, "#")) {
        require_consent(&[COMMENTS_DROPPED.to_owned()], &request.accepted_losses)?;
    }
    let write = || Ok(gridloom::core::output::write(&files[0], text)?);
    Ok(json!({ "stamp": folder.replace(&files, request.stamp.as_deref(), write)? }))
}
