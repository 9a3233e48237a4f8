//! Results in words and units.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use gridloom_text::units::{
    DAY, HOUR, MINUTE, format_duration, format_number, format_percent, or_dash,
};

use crate::{Estimate, FactorSummary, Results, Row, SweepSummary};

/// A metric's name, which tells its unit: `_s` is seconds and `_pct` a percentage.
///
/// ```
/// use gridloom_study::Metric;
///
/// let metric = Metric::new("mean_wait_s");
/// assert_eq!((metric.title(), metric.format(600.0)), ("mean wait".into(), "10 min".into()));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metric<'a>(&'a str);

impl<'a> Metric<'a> {
    /// The metric called `name`.
    pub fn new(name: &'a str) -> Self {
        Self(name)
    }

    /// Its name in the table.
    pub fn name(self) -> &'a str {
        self.0
    }

    /// Whether its values are seconds.
    pub fn is_duration(self) -> bool {
        self.0.ends_with("_s")
    }

    /// Whether its values are percentages.
    pub fn is_percentage(self) -> bool {
        self.0.ends_with("_pct")
    }

    /// Its name in words, without the unit.
    pub fn title(self) -> String {
        let stem = self.0.strip_suffix("_s").or(self.0.strip_suffix("_pct"));
        stem.unwrap_or(self.0).replace('_', " ")
    }

    /// A value with its unit.
    pub fn format(self, value: f64) -> String {
        if self.is_duration() {
            format_duration(value)
        } else if self.is_percentage() {
            format_percent(value, 3)
        } else {
            format_number(value, 3)
        }
    }

    fn unit_for(self, value: f64) -> (f64, &'static str) {
        if !self.is_duration() {
            return (1.0, if self.is_percentage() { "%" } else { "" });
        }
        let units = [(DAY, " d"), (HOUR, " h"), (MINUTE, " min")];
        units
            .into_iter()
            .find(|(size, _)| value >= 2.0 * size)
            .unwrap_or((1.0, " s"))
    }

    /// A mean and half its interval, such as `10 ± 0.42 min`; `-` if there is no mean.
    pub fn format_estimate(self, estimate: &Estimate) -> String {
        match (estimate.mean, estimate.half_width()) {
            (Some(mean), Some(half)) if half > 0.0 => {
                let (size, unit) = self.unit_for(mean.abs().max(half));
                format!(
                    "{} ± {}{unit}",
                    format_number(mean / size, 3),
                    format_number(half / size, 2)
                )
            }
            (Some(mean), _) => self.format(mean),
            (None, _) => "-".to_owned(),
        }
    }
}

impl SweepSummary {
    /// The factors that have more than one level.
    pub fn varied(&self) -> impl Iterator<Item = &FactorSummary> {
        self.factors.iter().filter(|factor| factor.levels.len() > 1)
    }

    /// The levels that all its runs share, such as `policy easy, nodes 64`.
    pub fn describe_fixed(&self) -> String {
        let fixed = self
            .factors
            .iter()
            .filter_map(|factor| match &factor.levels[..] {
                [level] => Some(format!("{} {level}", factor.name)),
                _ => None,
            });
        fixed.collect::<Vec<_>>().join(", ")
    }

    fn describe(&self, row: &Row) -> String {
        let level =
            |factor: &FactorSummary| Some(format!("{} {}", factor.name, row.level(&factor.name)?));
        self.varied()
            .filter_map(level)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// A sweep's main figures as text, with a row for each combination of levels. It displays as
/// an aligned table.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overview {
    /// The names of the columns.
    pub header: Vec<String>,
    /// The cells.
    pub rows: Vec<Vec<String>>,
}

impl Results {
    /// The varied factors and `metrics` of `sweep`, over all jobs. The first metric is followed
    /// by its paired difference, which is marked `*` if its interval excludes 0.
    pub fn overview(&self, sweep: &SweepSummary, metrics: &[Metric<'_>]) -> Overview {
        let whole: Vec<_> = self
            .rows_of(sweep)
            .filter(|row| row.class.is_none())
            .collect();
        let baseline = whole
            .iter()
            .find_map(|row| row.difference.as_ref())
            .map(|difference| &difference.baseline);
        let mut header: Vec<_> = sweep.varied().map(|factor| factor.name.clone()).collect();
        for (index, metric) in metrics.iter().enumerate() {
            header.push(metric.title());
            header.extend(
                baseline
                    .filter(|_| index == 0)
                    .map(|baseline| format!("minus {baseline}")),
            );
        }
        let line = |cell: &[&Row]| {
            let level =
                |factor: &FactorSummary| cell[0].level(&factor.name).unwrap_or_default().to_owned();
            let mut line: Vec<_> = sweep.varied().map(level).collect();
            for (index, metric) in metrics.iter().enumerate() {
                let row = cell.iter().find(|row| row.metric == metric.0);
                line.push(or_dash(row, |row| metric.format_estimate(&row.estimate)));
                if index == 0 && baseline.is_some() {
                    let difference = row.and_then(|row| row.difference.as_ref());
                    line.push(difference.map_or(String::new(), |difference| {
                        signed(*metric, &difference.estimate)
                    }));
                }
            }
            line
        };
        let rows = whole
            .chunk_by(|a, b| a.levels == b.levels)
            .map(line)
            .collect();
        Overview { header, rows }
    }

    /// The metrics that `sweep` has for the whole, in order. The first leads its summary.
    pub fn metrics(&self, sweep: &SweepSummary) -> Vec<Metric<'_>> {
        let mut seen = HashSet::new();
        let rows = self.rows_of(sweep).filter(|row| row.class.is_none());
        rows.map(|row| Metric(&row.metric))
            .filter(|metric| seen.insert(*metric))
            .collect()
    }

    /// The rows of `sweep`.
    pub fn rows_of(&self, sweep: &SweepSummary) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.simulation == sweep.name)
    }

    /// What `sweep` shows of its first metric, in a sentence.
    pub fn finding(&self, sweep: &SweepSummary) -> String {
        let Some(&metric) = self.metrics(sweep).first() else {
            return "No run gave a result.".to_owned();
        };
        let is_lead = |row: &&Row| {
            row.class.is_none() && row.metric == metric.0 && row.estimate.mean.is_some()
        };
        let mut rows: Vec<_> = self.rows_of(sweep).filter(is_lead).collect();
        rows.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
        let (title, value) = (metric.title(), |row: &Row| {
            metric.format_estimate(&row.estimate)
        });
        match rows[..] {
            [] => format!("No run gave a {title}."),
            [only] if sweep.varied().next().is_none() => format!("The {title} is {}.", value(only)),
            [only] => format!("The {title} is {} ({}).", value(only), sweep.describe(only)),
            [least, .., most] if mean(least) == mean(most) => {
                format!("The {title} is {} throughout.", value(least))
            }
            [least, .., most] => compare_levels(self, sweep, &rows).unwrap_or_else(|| {
                format!(
                    "The {title} ranges from {} ({}) to {} ({}).",
                    value(least),
                    sweep.describe(least),
                    value(most),
                    sweep.describe(most)
                )
            }),
        }
    }
}

fn signed(metric: Metric<'_>, difference: &Estimate) -> String {
    let sign = if difference.mean.is_some_and(|mean| mean > 0.0) {
        "+"
    } else {
        ""
    };
    let mark = if difference.excludes_zero() { " *" } else { "" };
    format!("{sign}{}{mark}", metric.format_estimate(difference))
}

fn mean(row: &Row) -> f64 {
    row.estimate.mean.unwrap_or(f64::INFINITY)
}

/// Which levels of the compared factor are lowest, given `rows` by rising mean.
fn compare_levels(results: &Results, sweep: &SweepSummary, rows: &[&Row]) -> Option<String> {
    let compared = sweep
        .varied()
        .find(|factor| Some(&factor.name) == sweep.compared.as_ref())?;
    let mut settings = BTreeMap::<Vec<_>, Vec<&Row>>::new();
    for row in rows {
        let others = row
            .levels
            .iter()
            .filter(|(factor, _)| **factor != compared.name);
        settings.entry(others.collect()).or_default().push(row);
    }
    settings.retain(|_, rows| rows.len() > 1);
    let best_pairs = settings.values().map(|rows| (rows[0], rows[1]));
    let best_pairs: Vec<_> = best_pairs
        .filter(|(first, second)| mean(first) < mean(second))
        .collect();
    let &(first, second) = best_pairs.first()?;
    let metric = Metric(&first.metric);

    let runs = results.runs_by_combination();
    let leads = best_pairs
        .iter()
        .map(|(first, second)| runs.paired(first, second));
    let unclear = leads
        .filter(|lead| lead.low.is_some() && !lead.excludes_zero())
        .count();
    if settings.len() == 1 {
        return Some(format!(
            "{} has the lowest {}: {}, against {} for {}.{}",
            first.level(&compared.name)?,
            metric.title(),
            metric.format_estimate(&first.estimate),
            metric.format_estimate(&second.estimate),
            second.level(&compared.name)?,
            if unclear > 0 {
                " The difference is small enough to be chance; more replications may settle it."
            } else {
                ""
            }
        ));
    }
    let wins = |level: &str| {
        best_pairs
            .iter()
            .filter(|(first, _)| first.level(&compared.name) == Some(level))
            .count()
    };
    let mut winners: Vec<_> = compared
        .levels
        .iter()
        .map(|level| (level, wins(level)))
        .filter(|(_, wins)| *wins > 0)
        .collect();
    winners.sort_by_key(|&(_, wins)| Reverse(wins));
    let ((best, most), others) = winners.split_first()?;
    let mut finding = format!(
        "{best} has the lowest {} in {most} of {} settings",
        metric.title(),
        settings.len()
    );
    finding.extend(
        others
            .iter()
            .take(3)
            .map(|(level, wins)| format!(", {level} in {wins}")),
    );
    Some(match unclear {
        0 => format!("{finding}."),
        _ => format!(
            "{finding}. In {unclear} of the settings, the difference between the best two is small enough to be chance; more replications may settle it."
        ),
    })
}
