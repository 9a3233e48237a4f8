//! Filters and changes for a stream of jobs.
//!
//! [`TraceExt`] has them as iterator adaptors, for jobs from anywhere. [`Transform`] has them
//! as settings that a reader applies.
//!
//! ```
//! use gridloom_trace::{Job, TraceExt};
//!
//! let jobs = [Job::new(1, 500.0), Job::new(2, 100.0), Job::new(3, 300.0)];
//! let faster = jobs.into_iter().sort_by_submit().rebase().scale_load(2.0);
//! assert_eq!(faster.map(|job| job.submit).collect::<Vec<_>>(), [0.0, 100.0, 200.0]);
//! ```

mod adaptors;
mod filters;
mod item;
mod pseudonyms;

pub use adaptors::{TraceExt, merge};
pub use item::Item;

use std::collections::{BTreeMap, BTreeSet};

use self::filters::{Field, Filter, Filtered};
use crate::{Error, Header, Label, Log, Record, Status, WarningKind};

pub(crate) type Boxed<'a> = Box<dyn Iterator<Item = Result<Record, Error>> + Send + 'a>;

/// Filters and changes to apply while reading, through
/// [`ReadOptions::with_transform`](crate::ReadOptions::with_transform).
///
/// Whatever the order of the calls, they apply in this one: the window, users, partitions,
/// accounts, clusters, statuses and usable jobs; sorting; the first jobs; rebasing, the load factor and pseudonyms.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Transform {
    from: Option<f64>,
    until: Option<f64>,
    names: BTreeMap<Field, BTreeSet<Label>>,
    statuses: Vec<Status>,
    usable_only: bool,
    sort: bool,
    first: Option<usize>,
    rebase: bool,
    load_factor: Option<f64>,
    pseudonyms: bool,
}

impl Transform {
    /// No filter and no change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the jobs submitted this many seconds after the first submission, or later.
    #[must_use]
    pub fn with_since(mut self, seconds: f64) -> Self {
        self.from = Some(seconds);
        self
    }

    /// Keeps the jobs submitted less than this many seconds after the first submission.
    #[must_use]
    pub fn with_until(mut self, seconds: f64) -> Self {
        self.until = Some(seconds);
        self
    }

    /// Keeps the jobs of these users. An empty list keeps all.
    #[must_use]
    pub fn with_users(self, users: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        self.with_names(Field::User, users)
    }

    /// Keeps the jobs of these partitions. An empty list keeps all.
    #[must_use]
    pub fn with_partitions(self, partitions: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        self.with_names(Field::Partition, partitions)
    }

    /// Keeps the jobs of these accounts, or groups in a trace that has no accounts. An empty list
    /// keeps all.
    #[must_use]
    pub fn with_accounts(self, accounts: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        self.with_names(Field::Account, accounts)
    }

    /// Keeps the jobs of these [clusters](Record::cluster). An empty list keeps all.
    #[must_use]
    pub fn with_clusters(self, clusters: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        self.with_names(Field::Cluster, clusters)
    }

    fn with_names(
        mut self,
        field: Field,
        names: impl IntoIterator<Item = impl Into<Label>>,
    ) -> Self {
        (self.names).insert(field, names.into_iter().map(Into::into).collect());
        self.names.retain(|_, names| !names.is_empty());
        self
    }

    /// Keeps the jobs that ended in one of these ways. An empty list keeps all.
    #[must_use]
    pub fn with_statuses(mut self, statuses: impl IntoIterator<Item = Status>) -> Self {
        self.statuses = statuses.into_iter().collect();
        self
    }

    /// Leaves out, and counts, the jobs that [`TraceExt::usable`] leaves out.
    #[must_use]
    pub fn with_usable_only(mut self, usable_only: bool) -> Self {
        self.usable_only = usable_only;
        self
    }

    /// Sorts by submit time, keeping the order of ties. The whole trace is held in memory.
    #[must_use]
    pub fn with_sort(mut self, sort: bool) -> Self {
        self.sort = sort;
        self
    }

    /// Keeps the first `count` jobs.
    #[must_use]
    pub fn with_first(mut self, count: usize) -> Self {
        self.first = Some(count);
        self
    }

    /// Counts submit times from the earliest job that is kept.
    #[must_use]
    pub fn with_rebase(mut self, rebase: bool) -> Self {
        self.rebase = rebase;
        self
    }

    /// Multiplies the load by `factor`, by dividing the times between submissions by it.
    #[must_use]
    pub fn with_load_factor(mut self, factor: f64) -> Self {
        self.load_factor = Some(factor);
        self
    }

    /// Replaces names as [`TraceExt::pseudonymise`] does.
    #[must_use]
    pub fn with_pseudonyms(mut self, pseudonyms: bool) -> Self {
        self.pseudonyms = pseudonyms;
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(factor) = self.load_factor.filter(|f| !(1e-9..=1e9).contains(f)) {
            let cause = format!("the load factor must lie between 1e-9 and 1e9, not {factor}");
            return Err(Error::setting(cause));
        }
        let (from, until) = self.window();
        if from >= 0.0 && until > from {
            return Ok(());
        }
        Err(Error::setting(format!(
            "the time window from {from} s until {until} s is empty"
        )))
    }

    fn window(&self) -> (f64, f64) {
        let until = self.until.unwrap_or(f64::INFINITY);
        (self.from.unwrap_or(0.0), until)
    }

    pub(crate) fn has_window(&self) -> bool {
        self.from.is_some() || self.until.is_some()
    }

    pub(crate) fn moves_submits(&self) -> bool {
        self.rebase || self.load_factor.is_some()
    }

    pub(crate) fn needs_first_submit(&self) -> bool {
        self.has_window() || self.moves_submits()
    }

    /// Filters and orders a trace whose first submission is at `first`.
    pub(crate) fn select<'a>(&self, mut records: Boxed<'a>, first: f64, log: &Log) -> Boxed<'a> {
        let (from, until) = self.window();
        let window =
            (self.has_window()).then_some(Filter::Window(first + from..first + until, first));
        let names = (self.names.iter()).map(|(&field, names)| Filter::Names(field, names.clone()));
        let statuses = (!self.statuses.is_empty()).then(|| Filter::Statuses(self.statuses.clone()));
        let usable = self.usable_only.then_some(Filter::Usable);
        let filters = window
            .into_iter()
            .chain(names)
            .chain(statuses)
            .chain(usable);
        records = Box::new(Filtered::new(records, filters.collect(), log));
        if self.first == Some(0) {
            log.state(
                WarningKind::NothingKept,
                "the setting `first` 0 keeps no job",
            );
        }
        if self.sort {
            records = Box::new(records.sort_by_submit());
        }
        match self.first {
            Some(count) => Box::new(records.take(count)),
            None => records,
        }
    }

    /// Changes the selected jobs, of which the earliest is at `first`, and their header.
    pub(crate) fn change<'a>(
        &self,
        mut records: Boxed<'a>,
        mut first: f64,
        header: &mut Header,
    ) -> Boxed<'a> {
        header.forget_counts();
        if self.rebase {
            header.rebase(first);
            records = Box::new(records.rebase_to(first));
            first = 0.0;
        }
        if let Some(factor) = self.load_factor {
            records = Box::new(records.scale_load_from(first, factor));
        }
        if self.pseudonyms {
            header.other_fields.retain(pseudonyms::is_impersonal);
            // What matters of the comments is in the header's other fields.
            header.comments = crate::Comments::new();
            header.batsim_keys.retain(|(key, _)| key == "profiles");
            records = Box::new(records.pseudonymise());
        }
        records
    }
}
