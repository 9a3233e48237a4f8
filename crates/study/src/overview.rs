//! A sweep's main figures as a table of text.

use gridloom_text::units::{format_percent, or_dash};

use crate::{Estimate, FactorSummary, Metric, Results, Row, SweepSummary};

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
    /// by its paired difference, which is marked `*` if its interval excludes 0. If any
    /// combination rejected jobs, a last column gives their share.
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
        let any_rejected = whole.iter().any(|row| row.rejected_pct.is_some());
        header.extend(any_rejected.then(|| "jobs rejected".to_owned()));
        let line = |cell: &[&Row]| {
            let level =
                |factor: &FactorSummary| cell[0].level(&factor.name).unwrap_or_default().to_owned();
            let mut line: Vec<_> = sweep.varied().map(level).collect();
            for (index, metric) in metrics.iter().enumerate() {
                let row = cell.iter().find(|row| row.metric == metric.name());
                line.push(or_dash(row, |row| metric.format_estimate(&row.estimate)));
                if index == 0 && baseline.is_some() {
                    let difference = row.and_then(|row| row.difference.as_ref());
                    line.push(difference.map_or(String::new(), |difference| {
                        signed(*metric, &difference.estimate)
                    }));
                }
            }
            line.extend(
                any_rejected.then(|| format_percent(cell[0].rejected_pct.unwrap_or(0.0), 3)),
            );
            line
        };
        let rows = whole
            .chunk_by(|a, b| a.levels == b.levels)
            .map(line)
            .collect();
        Overview { header, rows }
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
