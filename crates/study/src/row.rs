//! The rows of a study's table: means, intervals and paired differences.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use gridloom_stats::{Interval, Moments};
use serde::{Deserialize, Serialize};

use crate::Record;

/// A mean over runs, with its Student-t interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// How many runs gave a value.
    pub runs: u64,
    /// Their mean.
    pub mean: Option<f64>,
    /// The lower end of the interval, which takes two runs.
    pub low: Option<f64>,
    /// The upper end of the interval.
    pub high: Option<f64>,
}

impl Estimate {
    fn new(values: impl Iterator<Item = f64>, confidence: f64) -> Self {
        let moments: Moments = values.collect();
        let interval = Interval::from_moments(&moments, confidence);
        let finite = |value: &f64| value.is_finite();
        Self {
            runs: moments.count(),
            mean: moments.mean().filter(finite),
            low: interval.map(|interval| interval.low).filter(finite),
            high: interval.map(|interval| interval.high).filter(finite),
        }
    }

    /// Half the width of the interval.
    pub fn half_width(&self) -> Option<f64> {
        Some((self.high? - self.low?) / 2.0)
    }

    /// Whether there is an interval, and 0 lies outside it.
    pub fn excludes_zero(&self) -> bool {
        self.low.is_some_and(|low| low > 0.0) || self.high.is_some_and(|high| high < 0.0)
    }
}

/// A row's value minus its baseline's, taken replication by replication.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// The level that was subtracted. All other factors are equal.
    pub baseline: String,
    /// The mean difference, over the replications that both have.
    #[serde(flatten)]
    pub estimate: Estimate,
}

/// One metric of one class, for one combination of levels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The name of its sweep.
    pub simulation: String,
    /// Its level of each factor.
    pub levels: Arc<BTreeMap<String, String>>,
    /// The class of jobs, or `None` for the whole.
    pub class: Option<String>,
    /// What was measured.
    pub metric: String,
    /// The mean over the replications.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The paired difference, unless this is the baseline or nothing is compared.
    pub difference: Option<Difference>,
    /// The share of the jobs that its runs rejected, if they rejected any. Its figures leave those
    /// jobs out. It comes from the runs' metrics: `rejected`, over `read` less any `skipped`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected_pct: Option<f64>,
    /// The sweep's seed.
    pub seed: u64,
    /// The release of Gridloom that made its runs; several are joined by spaces.
    pub gridloom_version: String,
    /// The SHA-256 of each input, by name.
    pub inputs: Arc<BTreeMap<String, String>>,
}

impl Row {
    /// Whether its runs rejected more than half of the jobs, so that its figures say little.
    pub fn rejected_most(&self) -> bool {
        self.rejected_pct > Some(50.0)
    }

    /// Its level of `factor`.
    pub fn level(&self, factor: &str) -> Option<&str> {
        self.levels.get(factor).map(String::as_str)
    }
}

pub(crate) fn versions<'a>(runs: impl Iterator<Item = &'a Record>) -> String {
    let versions: BTreeSet<_> = runs.map(|run| run.gridloom_version.as_str()).collect();
    Vec::from_iter(versions).join(" ")
}

/// A class and a metric.
type Key<'a> = (Option<&'a str>, &'a str);

/// For each key, in order of appearance, the replications that have a value.
fn columns(cell: &[Option<Record>]) -> Vec<(Key<'_>, BTreeMap<u32, f64>)> {
    let mut places = HashMap::new();
    let mut columns = Vec::new();
    for record in cell.iter().flatten() {
        for measure in &record.measures.values {
            let key = (measure.class.as_deref(), measure.metric.as_str());
            let place = *places.entry(key).or_insert_with(|| {
                columns.push((key, BTreeMap::new()));
                columns.len() - 1
            });
            columns[place]
                .1
                .extend(measure.value.map(|value| (record.id.replication, value)));
        }
    }
    // A rare class may first appear in a late replication.
    columns.sort_by_key(|((class, _), _)| class.map(gridloom_core::Label::from));
    columns
}

/// The rows of one combination, from its replications and those of its baseline.
pub(crate) fn cell_rows(
    cell: &[Option<Record>],
    baseline: Option<(&[Option<Record>], &str)>,
    seed: u64,
    confidence: f64,
) -> Vec<Row> {
    let Some(first) = cell.iter().flatten().next() else {
        return Vec::new();
    };
    let (levels, inputs) = (
        Arc::new(first.id.levels.clone()),
        Arc::new(first.inputs.clone()),
    );
    let gridloom_version = versions(cell.iter().flatten());
    let baseline = baseline.map(|(cell, name)| (HashMap::<_, _>::from_iter(columns(cell)), name));
    let row = |(key, values): (Key<'_>, BTreeMap<u32, f64>)| {
        let difference = baseline.as_ref().and_then(|(columns, name)| {
            Some(Difference {
                baseline: (*name).to_owned(),
                estimate: pairs(&values, columns.get(&key)?, confidence),
            })
        });
        Row {
            simulation: first.id.simulation.clone(),
            levels: Arc::clone(&levels),
            class: key.0.map(str::to_owned),
            metric: key.1.to_owned(),
            estimate: Estimate::new(values.into_values(), confidence),
            difference,
            rejected_pct: None,
            seed,
            gridloom_version: gridloom_version.clone(),
            inputs: Arc::clone(&inputs),
        }
    };
    columns(cell).into_iter().map(row).collect()
}

/// The runs behind each row.
pub(crate) struct Combinations<'a> {
    pub(crate) runs: HashMap<(&'a str, &'a BTreeMap<String, String>), &'a [Record]>,
    pub(crate) confidence: f64,
}

impl<'a> Combinations<'a> {
    pub(crate) fn paired(&self, first: &'a Row, second: &'a Row) -> Estimate {
        pairs(&self.values(first), &self.values(second), self.confidence)
    }

    pub(crate) fn of<'r>(&self, row: &'r Row) -> &'r [Record]
    where
        'a: 'r,
    {
        let runs: &HashMap<(&'r str, &'r BTreeMap<_, _>), _> = &self.runs;
        runs.get(&(&row.simulation, &row.levels))
            .copied()
            .unwrap_or_default()
    }

    fn values(&self, row: &'a Row) -> BTreeMap<u32, f64> {
        let value = |run: &Record| {
            let mut values = run.measures.values.iter();
            let measure = values.find(|it| it.class == row.class && it.metric == row.metric)?;
            Some((run.id.replication, measure.value?))
        };
        self.of(row).iter().filter_map(value).collect()
    }
}

fn pairs(first: &BTreeMap<u32, f64>, second: &BTreeMap<u32, f64>, confidence: f64) -> Estimate {
    Estimate::new(
        first
            .iter()
            .filter_map(|(run, value)| Some(value - second.get(run)?)),
        confidence,
    )
}
