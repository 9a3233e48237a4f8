//! All that a study found, and what it lacks.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use gridloom_text::units::percent_of;
use serde::{Deserialize, Serialize};

use crate::row::{Combinations, cell_rows, versions};
use crate::store::Found;
use crate::stored::Stamp;
use crate::{Estimate, Plan, Record, Row, RunId, SweepSummary, VERSION};

/// Why a run is not in the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// It returned an error, or panicked.
    Failed,
    /// No store holds it.
    Missing,
    /// Its file is cut short or altered.
    Damaged,
    /// It was stored only for other inputs or another seed.
    Outdated,
}

impl ProblemKind {
    pub(crate) const ALL: [Self; 4] = [Self::Failed, Self::Missing, Self::Damaged, Self::Outdated];
}

impl fmt::Display for ProblemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Failed => "failed",
            Self::Missing => "missing",
            Self::Damaged => "damaged",
            Self::Outdated => "outdated",
        })
    }
}

/// A run that is not in the table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its place in the plan, from 1. Of `n` shards, number `(run - 1) % n + 1` makes it.
    pub run: usize,
    /// Which run it is.
    #[serde(flatten)]
    pub id: RunId,
    /// What became of it.
    pub kind: ProblemKind,
    /// The details.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "run {} of {}: {}: {}",
            self.run, self.id, self.kind, self.message
        )
    }
}

/// All that a study found. It displays as each sweep's finding, with a table of its main metrics.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    #[serde(flatten, skip_deserializing)]
    pub(crate) stamp: Stamp,
    /// The study's name.
    pub name: String,
    /// The confidence level of the intervals.
    pub confidence: f64,
    /// The number of runs in the plan.
    pub planned: usize,
    /// The sweeps.
    pub simulations: Vec<SweepSummary>,
    /// The table.
    pub rows: Vec<Row>,
    /// The runs that are not in it.
    pub problems: Vec<Problem>,
    /// What the runs had to say about their results.
    pub notes: Vec<String>,
    /// The runs that are in it, in the plan's order.
    pub runs: Vec<Record>,
}

impl Results {
    /// Sums up what there is of each run; `None` stands for a run of another shard.
    pub(crate) fn new(plan: &Plan, found: Vec<Option<Found>>) -> Self {
        let mut problems = Vec::new();
        let mut sort = |(index, found): (usize, Option<Found>)| {
            let (kind, message) = match found? {
                Found::Stored(record) => match record.error {
                    None => return Some(*record),
                    Some(error) => (ProblemKind::Failed, error),
                },
                Found::Damaged(fault) => (ProblemKind::Damaged, fault),
                Found::Outdated(changes) => {
                    let changes = Vec::from_iter(changes).join(", ");
                    (
                        ProblemKind::Outdated,
                        format!("{changes} changed since it was stored"),
                    )
                }
                Found::Missing => (ProblemKind::Missing, "it has not been stored".to_owned()),
            };
            problems.push(Problem {
                run: index + 1,
                id: plan.run(index).id(),
                kind,
                message,
            });
            None
        };
        let records: Vec<_> = found.into_iter().enumerate().map(&mut sort).collect();

        let mut rows = Vec::new();
        let mut rest = records.as_slice();
        for sweep in plan.sweeps() {
            let (own, later) = rest.split_at(sweep.run_count());
            rest = later;
            let cells: Vec<_> = own.chunks(sweep.replications() as usize).collect();
            for (index, cell) in cells.iter().enumerate() {
                let baseline = sweep
                    .baseline_of(index)
                    .map(|(index, name)| (cells[index], name));
                rows.extend(cell_rows(cell, baseline, sweep.seed, plan.confidence()));
            }
        }
        let runs: Vec<_> = records.into_iter().flatten().collect();
        Self {
            stamp: Stamp,
            name: plan.name().to_owned(),
            confidence: plan.confidence(),
            planned: plan.run_count(),
            simulations: plan.sweeps().iter().map(SweepSummary::new).collect(),
            rows,
            problems,
            notes: notes(&runs),
            runs,
        }
        .with_rejections()
    }

    /// Fills in [`Row::rejected_pct`], which the results of the first release do not state.
    pub(crate) fn with_rejections(mut self) -> Self {
        let mut rows = std::mem::take(&mut self.rows);
        let combinations = self.runs_by_combination();
        for rows in
            rows.chunk_by_mut(|a, b| (&a.simulation, &a.levels) == (&b.simulation, &b.levels))
        {
            let runs = combinations.of(&rows[0]).iter();
            let total = |metric| -> f64 {
                runs.clone()
                    .filter_map(|run| run.measures.get(metric))
                    .sum()
            };
            let share = percent_of(total("rejected"), total("read") - total("skipped"))
                .filter(|share| *share > 0.0);
            rows.iter_mut()
                .for_each(|row| row.rejected_pct = row.rejected_pct.or(share));
        }
        Self { rows, ..self }
    }

    /// Whether every run of the plan is in the table.
    pub fn is_complete(&self) -> bool {
        self.runs.len() == self.planned
    }

    /// Whether every run of the plan is in the table or has failed, so that none is still to come.
    pub fn is_finished(&self) -> bool {
        let failed = self
            .problems
            .iter()
            .filter(|problem| problem.kind == ProblemKind::Failed);
        self.runs.len() + failed.count() == self.planned
    }

    /// The first row of `metric`, for the whole, that has all these levels.
    pub fn row(&self, metric: &str, levels: &[(&str, &str)]) -> Option<&Row> {
        self.rows.iter().find(|row| {
            let has = |&(factor, level): &(&str, &str)| row.level(factor) == Some(level);
            row.class.is_none() && row.metric == metric && levels.iter().all(has)
        })
    }

    /// The value of `first` minus that of `second`, paired by replication. Any two rows will do.
    pub fn paired(&self, first: &Row, second: &Row) -> Estimate {
        self.runs_by_combination().paired(first, second)
    }

    pub(crate) fn runs_by_combination(&self) -> Combinations<'_> {
        fn key(run: &Record) -> (&str, &BTreeMap<String, String>) {
            (&run.id.simulation, &run.id.levels)
        }
        let cells = self.runs.chunk_by(|a, b| key(a) == key(b));
        Combinations {
            runs: cells.map(|runs| (key(&runs[0]), runs)).collect(),
            confidence: self.confidence,
        }
    }

    /// The names of all sweeps' factors, each once.
    pub(crate) fn factors(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let factors = self.simulations.iter().flat_map(|sweep| &sweep.factors);
        factors
            .map(|factor| factor.name.as_str())
            .filter(|name| seen.insert(*name))
            .collect()
    }

    /// Keeps only these `metrics`, in this order; with none, all. Without `per_class`, keeps
    /// only the figures of the whole.
    pub fn select(&mut self, metrics: &[impl AsRef<str>], per_class: bool) {
        let place = |metric: &String| metrics.iter().position(|wanted| wanted.as_ref() == metric);
        let keep = |class: &Option<String>, metric: &String| {
            (per_class || class.is_none()) && (metrics.is_empty() || place(metric).is_some())
        };
        self.rows.retain(|row| keep(&row.class, &row.metric));
        for run in &mut self.runs {
            (run.measures.values).retain(|value| keep(&value.class, &value.metric));
        }
        let groups = self.rows.chunk_by_mut(|a, b| {
            (&a.simulation, &a.levels, &a.class) == (&b.simulation, &b.levels, &b.class)
        });
        groups.for_each(|rows| rows.sort_by_key(|row| place(&row.metric)));
    }
}

fn notes(runs: &[Record]) -> Vec<String> {
    let mut seen = HashSet::new();
    let notes = runs.iter().flat_map(|run| &run.measures.notes);
    let mut notes: Vec<_> = notes.filter(|note| seen.insert(*note)).cloned().collect();
    let versions = versions(runs.iter());
    if !versions.is_empty() && versions != VERSION {
        notes.push(format!(
            "this is Gridloom {VERSION}, and the runs were made by {versions}"
        ));
    }
    notes
}
