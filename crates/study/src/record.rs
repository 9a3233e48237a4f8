//! What one run measured, and what made it.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{Run, RunId, VERSION};

/// One number from one run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measure {
    /// The class of jobs that it describes, or `None` for the whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// What was measured. The name ends in its unit, such as `_s` or `_pct`.
    pub metric: String,
    /// The value, or `None` if this run has none.
    pub value: Option<f64>,
}

/// What a run hands back.
///
/// ```
/// use gridloom_study::Measures;
///
/// let measures = Measures::new().with("mean_wait_s", 12.5).with("p95_wait_s", None);
/// assert_eq!(measures.get("mean_wait_s"), Some(12.5));
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measures {
    /// The numbers, in the order they were added.
    pub values: Vec<Measure>,
    /// What the reader of the results should know about them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Measures {
    /// No measures yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a measure of the whole. A value that is not finite counts as absent.
    #[must_use]
    pub fn with(self, metric: impl Into<String>, value: impl Into<Option<f64>>) -> Self {
        self.with_measure(None, metric.into(), value.into())
    }

    /// Adds a measure of one class of jobs.
    #[must_use]
    pub fn with_class(
        self,
        class: impl ToString,
        metric: impl Into<String>,
        value: impl Into<Option<f64>>,
    ) -> Self {
        self.with_measure(Some(class.to_string()), metric.into(), value.into())
    }

    /// Adds a note. The results list each distinct note once.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The value of `metric` for the whole.
    pub fn get(&self, metric: &str) -> Option<f64> {
        let mut values = self.values.iter();
        values
            .find(|measure| measure.class.is_none() && measure.metric == metric)?
            .value
    }

    fn with_measure(mut self, class: Option<String>, metric: String, value: Option<f64>) -> Self {
        self.values.push(Measure {
            class,
            metric,
            value: value.filter(|value| value.is_finite()),
        });
        self
    }

    /// Refuses a metric given twice, which would count as two replications.
    fn checked(mut self) -> Result<Self, String> {
        let mut seen = HashSet::new();
        if let Some(twice) = (self.values.iter()).find(|it| !seen.insert((&it.class, &it.metric))) {
            return Err(format!("the run gave `{}` twice", twice.metric));
        }
        for measure in &mut self.values {
            measure.value = measure.value.filter(|value| value.is_finite());
        }
        Ok(self)
    }
}

/// A run that was made, with all that is needed to make it again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// Which run it is.
    #[serde(flatten)]
    pub id: RunId,
    /// Its seed.
    pub seed: u64,
    /// The release of Gridloom that made it.
    pub gridloom_version: String,
    /// The SHA-256 of each input, by name.
    pub inputs: BTreeMap<String, String>,
    /// What it measured; nothing if it failed.
    #[serde(flatten)]
    pub measures: Measures,
    /// Why it failed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Record {
    pub(crate) fn new(run: &Run<'_>, outcome: Result<Measures, String>) -> Self {
        let outcome = outcome.and_then(Measures::checked);
        Self {
            id: run.id(),
            seed: run.seed(),
            gridloom_version: VERSION.to_owned(),
            inputs: run.input_hashes(),
            error: outcome.as_ref().err().cloned(),
            measures: outcome.unwrap_or_default(),
        }
    }
}
