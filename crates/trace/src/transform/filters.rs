//! The filters of a [`Transform`](super::Transform), and which of them is to blame when no job
//! is left.

use std::collections::BTreeSet;
use std::ops::Range;

use gridloom_core::units::format_duration;

use super::Boxed;
use super::item::sealed::Sealed;
use crate::{Error, Label, Log, Record, Status, WarningKind};

/// A field by whose value jobs can be chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    User,
    Partition,
    Account,
    Cluster,
}

impl Field {
    fn of(self, record: &Record) -> Option<&Label> {
        match self {
            Self::User => record.job.user.as_ref(),
            Self::Partition => record.partition.as_ref(),
            Self::Account => record.other("Account").or(record.group.as_ref()),
            Self::Cluster => record.cluster(),
        }
    }
}

pub(super) enum Filter {
    /// The submit times to keep, and that of the trace's first job.
    Window(Range<f64>, f64),
    Names(Field, BTreeSet<Label>),
    Statuses(Vec<Status>),
    Usable,
}

impl Filter {
    fn keeps(&self, record: &Record) -> bool {
        match self {
            Self::Window(window, _) => window.contains(&record.job.submit),
            Self::Names(field, names) => field.of(record).is_some_and(|name| {
                // A job that never started names every partition that it would have taken.
                let list = name.as_text().filter(|text| text.contains(','));
                let mut listed = list.into_iter().flat_map(|list| list.split(','));
                names.contains(name) || listed.any(|name| names.contains(&name.into()))
            }),
            Self::Statuses(statuses) => statuses.contains(&record.job.status),
            Self::Usable => record.is_usable(),
        }
    }
}

/// The records that pass every filter.
pub(super) struct Filtered<'a> {
    records: Boxed<'a>,
    filters: Vec<Filter>,
    /// The most filters that any record has passed; `None` before the first record.
    most_passed: Option<usize>,
    /// Some names, and the latest submit time, of the records that got that far.
    names: BTreeSet<Label>,
    latest: f64,
    log: Log,
}

impl<'a> Filtered<'a> {
    const MOST_NAMES: usize = 8;

    pub(super) fn new(records: Boxed<'a>, filters: Vec<Filter>, log: &Log) -> Self {
        Self {
            records,
            filters,
            most_passed: None,
            names: BTreeSet::new(),
            latest: 0.0,
            log: log.clone(),
        }
    }

    fn keeps(&mut self, record: &Record) -> bool {
        let passed = self
            .filters
            .iter()
            .take_while(|it| it.keeps(record))
            .count();
        if Some(passed) > self.most_passed {
            self.most_passed = Some(passed);
            self.names.clear();
        }
        match self.filters.get(passed) {
            Some(Filter::Usable) => self.log.warn(WarningKind::Unusable, record.job.line),
            Some(Filter::Names(field, _))
                if Some(passed) == self.most_passed && self.names.len() <= Self::MOST_NAMES =>
            {
                self.names.extend(field.of(record).cloned());
            }
            _ => self.latest = self.latest.max(record.job.submit),
        }
        passed == self.filters.len()
    }

    fn why_none_is_kept(&self) -> Option<String> {
        let passed = self.most_passed?;
        let jobs = match passed {
            0 => "the trace's jobs",
            _ => "the jobs that the other filters leave",
        };
        let list = |names: &BTreeSet<Label>| {
            let shown = names.iter().take(Self::MOST_NAMES).map(Label::to_string);
            let more = (names.len() > Self::MOST_NAMES).then(|| "and others".to_owned());
            shown.chain(more).collect::<Vec<_>>().join(", ")
        };
        let (setting, cause) = match self.filters.get(passed)? {
            Filter::Window(window, first) => {
                let setting = if window.start > *first {
                    "since"
                } else {
                    "until"
                };
                let span = format_duration(self.latest - first);
                let cause = format!("none was submitted in that window, and {jobs} span {span}");
                (setting.to_owned(), cause)
            }
            Filter::Names(field, wanted) => {
                let field = format!("{field:?}").to_lowercase();
                let cause = match list(&self.names) {
                    found if found.is_empty() => format!("{jobs} name no {field}"),
                    found => format!("it asks for {}, and {jobs} have {found}", list(wanted)),
                };
                (field, cause)
            }
            Filter::Statuses(_) => ("status".into(), format!("none of {jobs} ended that way")),
            Filter::Usable => {
                let cause = format!("none of {jobs} has both a run time and a width");
                ("drop-unusable".into(), cause)
            }
        };
        Some(format!(
            "the filter keeps no job, with the setting `{setting}`: {cause}"
        ))
    }
}

impl Iterator for Filtered<'_> {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(record) = self.records.next() {
            if !record.as_ref().is_ok_and(|record| !self.keeps(record)) {
                return Some(record);
            }
        }
        if let Some(cause) = self.why_none_is_kept() {
            self.log.state(WarningKind::NothingKept, cause);
        }
        None
    }
}
