//! A log of probes, with the context of each.

mod factor;
mod filter;
mod reader;

use std::collections::BTreeMap;
use std::io::BufRead;

use gridloom_core::Label;
use gridloom_core::dates::TimeZone;

use crate::error::{Error, positive, require};
use crate::{Empirical, Outcome};
pub use factor::Factor;
use factor::Key;
pub use filter::Filter;
pub use reader::ReadOptions;

/// Indices of probes in a log.
pub(crate) type Rows = Vec<usize>;

/// Probes in the order they were logged, each with an outcome, perhaps a submit time, and a
/// value in each context column.
///
/// ```
/// use gridloom_latency::{Outcome, ProbeLog};
///
/// let mut log = ProbeLog::new(["site"]);
/// log.push(Outcome::Completed(42.0), Some(1_700_000_000.0), ["lyon"])?;
/// log.push(Outcome::Cancelled(600.0), None, ["nice"])?;
/// assert_eq!(log.filter(&"site=lyon".parse()?)?.len(), 1);
/// # Ok::<(), gridloom_latency::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub struct ProbeLog {
    outcomes: Vec<Outcome>,
    submitted: Vec<Option<f64>>,
    names: Vec<String>,
    /// The context of each probe in turn.
    cells: Vec<Label>,
    zone: TimeZone,
}

impl ProbeLog {
    const MAX_PROBES: usize = 20_000_000;

    /// An empty log with these context columns.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            names: columns.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Reads a probe CSV with the default settings of [`ReadOptions`].
    ///
    /// # Errors
    /// As for [`ReadOptions::read`].
    pub fn read(input: impl BufRead) -> Result<Self, Error> {
        ReadOptions::new().read(input)
    }

    /// Sets the time zone of weeks, days and hours. The default is UTC.
    #[must_use]
    pub fn with_time_zone(self, zone: TimeZone) -> Self {
        Self { zone, ..self }
    }

    /// Treats every probe that waited `cut_off` seconds or more as cancelled at that time: for
    /// logs that record the cut-off as if it were a latency.
    ///
    /// # Errors
    /// If `cut_off` is not positive and finite.
    pub fn with_cut_off(mut self, cut_off: f64) -> Result<Self, Error> {
        positive("the cut-off", cut_off)?;
        for outcome in &mut self.outcomes {
            match *outcome {
                Outcome::Completed(time) | Outcome::Failed(time) | Outcome::Cancelled(time)
                    if time < cut_off => {}
                _ => *outcome = Outcome::Cancelled(cut_off),
            }
        }
        Ok(self)
    }

    /// Adds a probe that was `submitted` so many seconds after 1970-01-01 UTC.
    ///
    /// # Errors
    /// If a time is out of range, `context` does not have one value for each column, or the log
    /// is full, at 20 million probes.
    pub fn push(
        &mut self,
        outcome: Outcome,
        submitted: Option<f64>,
        context: impl IntoIterator<Item = impl Into<Label>>,
    ) -> Result<(), Error> {
        let outcome = outcome.checked()?;
        if let Some(time) = submitted {
            require(
                time.abs() < 2.5e11,
                "a submit time",
                "within 2.5e11 seconds of 1970",
                time,
            )?;
        }
        let has_room = self.len() < Self::MAX_PROBES
            && self.cells.try_reserve(self.names.len()).is_ok()
            && self.outcomes.try_reserve(1).is_ok()
            && self.submitted.try_reserve(1).is_ok();
        if !has_room {
            let message = format!(
                "the log has more than {} probes; the limit is 20,000,000, or as many as fit in memory",
                gridloom_core::units::format_count(self.len() as u64)
            );
            return Err(Error::Input {
                message,
                remedy: None,
            });
        }
        let before = self.cells.len();
        self.cells.extend(context.into_iter().map(Into::into));
        let given = self.cells.len() - before;
        if given != self.names.len() {
            self.cells.truncate(before);
            require(
                false,
                "the number of context values",
                "the number of columns",
                given as f64,
            )?;
        }
        self.outcomes.push(outcome);
        self.submitted.push(submitted);
        Ok(())
    }

    /// How many probes there are.
    pub fn len(&self) -> usize {
        self.outcomes.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.outcomes.is_empty()
    }

    /// The outcome of each probe.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The submit time of each probe.
    pub fn submit_times(&self) -> &[Option<f64>] {
        &self.submitted
    }

    /// The names of the context columns.
    pub fn columns(&self) -> &[String] {
        &self.names
    }

    /// The time zone of weeks, days and hours.
    pub fn time_zone(&self) -> &TimeZone {
        &self.zone
    }

    /// The law of all the probes.
    ///
    /// # Errors
    /// If none completed.
    pub fn law(&self) -> Result<Empirical, Error> {
        Empirical::from_outcomes(self.outcomes.iter().copied())
    }

    /// The probes that pass `filter`. One with no submit time passes no filter on time.
    ///
    /// # Errors
    /// If the log has no such column, or has no submit times and needs them.
    pub fn filter(&self, filter: &Filter) -> Result<Self, Error> {
        let key = Key::of(self, filter.factor())?;
        let mut verdicts = BTreeMap::new();
        let mut kept = Self::new(&self.names).with_time_zone(self.zone.clone());
        for row in 0..self.len() {
            let Some(value) = key.value(row) else {
                continue;
            };
            if *verdicts
                .entry(value)
                .or_insert_with_key(|value| filter.accepts(&key.name(value)))
            {
                kept.push(
                    self.outcomes[row],
                    self.submitted[row],
                    self.context(row).iter().cloned(),
                )?;
            }
        }
        Ok(kept)
    }

    fn context(&self, row: usize) -> &[Label] {
        &self.cells[row * self.names.len()..][..self.names.len()]
    }

    /// Each value of `factor`, in its natural order, with the rows that have it.
    pub(crate) fn split(&self, factor: &Factor) -> Result<Vec<(String, Rows)>, Error> {
        let key = Key::of(self, factor)?;
        let mut groups: BTreeMap<Label, Rows> = BTreeMap::new();
        for row in 0..self.len() {
            if let Some(value) = key.value(row) {
                groups.entry(value).or_default().push(row);
            }
        }
        Ok(groups
            .into_iter()
            .map(|(value, rows)| (key.name(&value), rows))
            .collect())
    }
}
