//! What a sweep shows, in a few sentences.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use gridloom_text::units::{format_counted, format_percent};

use crate::{FactorSummary, Metric, Results, Row, SweepSummary};

/// Rows describe much the same jobs if the shares that they rejected differ by no more than this.
const COMPARABLE_PCT: f64 = 5.0;
const CHANCE: &str = "is small enough to be chance; more replications may settle it.";

impl Results {
    /// The metrics that `sweep` has for the whole, in order. The first leads its summary.
    pub fn metrics(&self, sweep: &SweepSummary) -> Vec<Metric<'_>> {
        let mut seen = HashSet::new();
        let rows = self.rows_of(sweep).filter(|row| row.class.is_none());
        rows.map(|row| Metric::new(&row.metric))
            .filter(|metric| seen.insert(*metric))
            .collect()
    }

    /// The rows of `sweep`.
    pub fn rows_of(&self, sweep: &SweepSummary) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.simulation == sweep.name)
    }

    /// What `sweep` shows of its first metric, in a few sentences.
    ///
    /// Rejecting jobs shortens the waits of the rest. So a combination is not ranked if it rejected
    /// most of its jobs, or over five percentage points more of them than one it is compared with.
    pub fn finding(&self, sweep: &SweepSummary) -> String {
        let Some(&metric) = self.metrics(sweep).first() else {
            return "No run gave a result.".to_owned();
        };
        let is_lead = |row: &&Row| {
            row.class.is_none() && row.metric == metric.name() && row.estimate.mean.is_some()
        };
        let mut rows: Vec<_> = self.rows_of(sweep).filter(is_lead).collect();
        rows.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
        if rows.is_empty() {
            return format!("No run gave a {}.", metric.title());
        }
        let compared = sweep
            .varied()
            .find(|factor| Some(&factor.name) == sweep.compared.as_ref());
        let contest = compared.and_then(|factor| {
            let settings = settings(factor, &rows);
            Some((self.compare_levels(factor, &settings)?, settings.concat()))
        });
        let (finding, ranked) = contest.unwrap_or_else(|| {
            let ranked = comparable(&rows);
            (range(sweep, metric, &ranked), ranked)
        });
        let ranked: HashSet<_> = ranked.iter().map(|row| &row.levels).collect();
        rows.retain(|row| row.rejected_pct.is_some() && !ranked.contains(&row.levels));
        finding + &unranked(sweep, &rows)
    }

    /// Which levels of `factor` are lowest, given each setting's rows by rising mean.
    fn compare_levels(&self, factor: &FactorSummary, settings: &[Vec<&Row>]) -> Option<String> {
        let best_two = settings.iter().map(|rows| (rows[0], rows[1]));
        let best_two: Vec<_> = best_two
            .filter(|(first, second)| mean(first) < mean(second))
            .collect();
        let &(first, second) = best_two.first()?;
        let metric = Metric::new(&first.metric);
        let title = metric.title();

        let runs = self.runs_by_combination();
        let leads = best_two
            .iter()
            .map(|(first, second)| runs.paired(first, second));
        let unclear = leads
            .filter(|lead| lead.low.is_some() && !lead.excludes_zero())
            .count();
        if settings.len() == 1 {
            let finding = format!(
                "{} has the lowest {title}: {}, against {} for {}.",
                first.level(&factor.name)?,
                figure(metric, first),
                figure(metric, second),
                second.level(&factor.name)?,
            );
            return Some(match unclear {
                0 => finding,
                _ => format!("{finding} The difference {CHANCE}"),
            });
        }
        let wins = |level: &str| {
            let winners = best_two.iter().map(|(first, _)| first.level(&factor.name));
            winners.filter(|winner| *winner == Some(level)).count()
        };
        let winners = factor.levels.iter().map(|level| (level, wins(level)));
        let mut winners: Vec<_> = winners.filter(|(_, wins)| *wins > 0).collect();
        winners.sort_by_key(|&(_, wins)| Reverse(wins));
        let ((best, most), others) = winners.split_first()?;
        let mut finding = format!(
            "{best} has the lowest {title} in {most} of {} settings",
            settings.len()
        );
        let others = others.iter().take(3);
        finding.extend(others.map(|(level, wins)| format!(", {level} in {wins}")));
        Some(match unclear {
            0 => format!("{finding}."),
            _ => format!(
                "{finding}. In {unclear} of the settings, the difference between the best two {CHANCE}"
            ),
        })
    }
}

fn mean(row: &Row) -> f64 {
    row.estimate.mean.unwrap_or(f64::INFINITY)
}

fn rejected(row: &Row) -> f64 {
    row.rejected_pct.unwrap_or(0.0)
}

/// A row's mean, and the jobs that it leaves out.
fn figure(metric: Metric<'_>, row: &Row) -> String {
    let estimate = metric.format_estimate(&row.estimate);
    match row.rejected_pct {
        Some(share) => format!(
            "{estimate} with {} of the jobs rejected",
            format_percent(share, 3)
        ),
        None => estimate,
    }
}

/// Those of `rows` that may be ranked against each other.
fn comparable<'r>(rows: &[&'r Row]) -> Vec<&'r Row> {
    let least = rows.iter().map(|row| rejected(row)).fold(100.0, f64::min);
    let is_comparable =
        |row: &&Row| !row.rejected_most() && rejected(row) <= least + COMPARABLE_PCT;
    rows.iter().copied().filter(is_comparable).collect()
}

/// The groups of two or more comparable rows that differ only in `factor`.
fn settings<'r>(factor: &FactorSummary, rows: &[&'r Row]) -> Vec<Vec<&'r Row>> {
    let mut settings = BTreeMap::<Vec<_>, Vec<&Row>>::new();
    for row in rows {
        let others = row.levels.iter().filter(|(name, _)| **name != factor.name);
        settings.entry(others.collect()).or_default().push(row);
    }
    let settings = settings.values().map(|rows| comparable(rows));
    settings.filter(|rows| rows.len() > 1).collect()
}

/// The lowest and the highest of `rows`, which are given by rising mean.
fn range(sweep: &SweepSummary, metric: Metric<'_>, rows: &[&Row]) -> String {
    let title = metric.title();
    let placed = |row: &Row| match sweep.varied().next() {
        Some(_) => format!("{} ({})", figure(metric, row), sweep.describe(row)),
        None => figure(metric, row),
    };
    match rows[..] {
        [] => format!("No combination ran enough of its jobs to give a {title}."),
        [only] => format!("The {title} is {}.", placed(only)),
        [least, .., most] if mean(least) == mean(most) => {
            format!("The {title} is {} throughout.", figure(metric, least))
        }
        [least, .., most] => format!(
            "The {title} ranges from {} to {}.",
            placed(least),
            placed(most)
        ),
    }
}

/// Names the worst of the `rows` that rejected too many jobs to be ranked.
fn unranked(sweep: &SweepSummary, rows: &[&Row]) -> String {
    let Some(worst) = rows
        .iter()
        .max_by(|a, b| rejected(a).total_cmp(&rejected(b)))
    else {
        return String::new();
    };
    let share = format_percent(rejected(worst), 3);
    if sweep.varied().next().is_none() {
        return format!(" It rejected {share} of them.");
    }
    let (count, worst) = (
        format_counted(rows.len() as u64, "combination"),
        sweep.describe(worst),
    );
    format!(
        " This leaves out {count} that rejected too many jobs to be compared: {worst} rejected {share}."
    )
}
