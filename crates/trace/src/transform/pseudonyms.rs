//! Takes people's names out of a trace.

use std::collections::HashMap;

use super::item::Item;
use crate::Label;

/// The format-specific fields that name no person.
const IMPERSONAL: &[&str] = &[
    "preceding_job",
    "think_time",
    "OrigSiteID",
    "LastRunSiteID",
    "JobStructure",
    "UsedNetwork",
    "UsedLocalDiskSpace",
    "UsedResources",
    "ReqPlatform",
    "ReqNetwork",
    "ReqLocalDiskSpace",
    "ReqResources",
    "profile",
    "ReqCPUS",
    "ReqNodes",
    "ReqMem",
    "ReqTRES",
    "AllocTRES",
];

pub(super) fn is_impersonal(name: &Label) -> bool {
    name.as_text()
        .is_some_and(|name| IMPERSONAL.contains(&name))
}

#[derive(Default)]
pub(super) struct Pseudonyms {
    users: HashMap<Label, Label>,
    groups: HashMap<Label, Label>,
    executables: HashMap<Label, Label>,
}

fn replace(name: &mut Option<Label>, given: &mut HashMap<Label, Label>, prefix: &str) {
    let Some(name) = name else { return };
    let number = given.len() as u64 + 1;
    let pseudonym = given
        .entry(name.clone())
        .or_insert_with(|| match name.as_number() {
            Some(_) => number.into(),
            None => format!("{prefix}{number}").into(),
        });
    name.clone_from(pseudonym);
}

impl Pseudonyms {
    pub(super) fn apply(&mut self, item: &mut impl Item) {
        if let Some(job) = item.job_mut() {
            replace(&mut job.user, &mut self.users, "user");
        }
        if let Some(record) = item.record_mut() {
            replace(&mut record.group, &mut self.groups, "group");
            replace(&mut record.executable, &mut self.executables, "app");
            record.others.retain(|(name, _)| is_impersonal(name));
            record.extras.comments.clear();
            record.extras.tail.clear();
        }
    }
}
