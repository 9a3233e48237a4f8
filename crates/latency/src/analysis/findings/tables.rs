//! The findings as tables of text, the same for a terminal and for a page.

mod cells;
mod groups;

use gridloom_core::units::format_count;

use super::Findings;
use cells::{count, number, percent, seconds};
use groups::{classes, context, validity};

/// The part of the [`Findings`] that a [`Table`] shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topic {
    /// The whole log and its optimum.
    Overall,
    /// The context with this index.
    Context(usize),
    /// The weeks, and the forward test.
    Validity,
    /// The classes of queues.
    Classes,
    /// Other strategies, and the size of jobs.
    Strategies,
    /// Fitted formulas.
    Fits,
}

/// Figures rounded for people to read. The wording may change; programs should use the fields
/// of the [`Findings`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// What it is about.
    pub topic: Topic,
    /// Its title.
    pub title: String,
    /// The names of the columns; empty for a list of names and values.
    pub header: Vec<String>,
    /// The rows.
    pub rows: Vec<Vec<String>>,
    /// Sentences to show below it.
    pub notes: Vec<String>,
}

impl Table {
    fn new<const N: usize>(
        topic: Topic,
        title: impl Into<String>,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self {
            topic,
            title: title.into(),
            header: header.map(str::to_owned).into(),
            rows: rows.into_iter().map(Vec::from).collect(),
            notes: Vec::new(),
        }
    }

    fn with_note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }
}

impl Findings {
    /// The findings as tables, in reading order. Those with nothing to show are left out.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = vec![self.overall()];
        tables.extend(
            self.contexts
                .iter()
                .enumerate()
                .map(|(index, one)| context(Topic::Context(index), one)),
        );
        tables.extend(self.validity.iter().flat_map(validity));
        tables.extend(self.classes.iter().flat_map(classes));

        let strategies = self.strategies.iter().map(|row| {
            [
                row.strategy.to_string(),
                seconds(row.expected_latency_s),
                percent(row.time_saved_pct),
                number(row.copies),
                percent(row.extra_load_pct),
            ]
        });
        let header = ["strategy", "latency", "time saved", "copies", "extra load"];
        let caveat = "Copies are taken to be independent and not to slow the system, and failures to wait for the timeout.";
        tables.push(
            Table::new(Topic::Strategies, "Other strategies", header, strategies)
                .with_note((!self.strategies.is_empty()).then(|| caveat.to_owned())),
        );
        let spreads = self.strategies.iter().map(|row| {
            [
                row.strategy.to_string(),
                seconds(row.std_dev_s),
                seconds(row.p50_latency_s),
                seconds(row.p95_latency_s),
                seconds(row.p99_latency_s),
            ]
        });
        let header = ["strategy", "sd", "median", "p95", "p99"];
        tables.push(Table::new(
            Topic::Strategies,
            "Spread of latency under each strategy",
            header,
            spreads,
        ));

        let splits = self.splits.iter().map(|split| {
            [
                format_count(split.pieces.into()),
                seconds(split.expected_time_s),
                percent(split.time_saved_pct),
                number(split.copies),
            ]
        });
        let best = self
            .splits
            .iter()
            .min_by(|a, b| a.expected_time_s.total_cmp(&b.expected_time_s));
        let header = ["pieces", "time to finish", "time saved", "submissions"];
        tables.push(
            Table::new(
                Topic::Strategies,
                "The work in parallel pieces",
                header,
                splits,
            )
            .with_note(best.map(|best| format!("The best number of pieces is {}.", best.pieces))),
        );

        let fits = self.fits.iter().map(|fit| {
            [
                fit.law.to_string(),
                format!("{:.3}", fit.distance),
                format!("{:.1}", fit.aic - self.fits[0].aic),
            ]
        });
        tables.push(Table::new(
            Topic::Fits,
            "Fitted laws",
            ["law", "KS distance", "AIC above best"],
            fits,
        ));
        tables.retain(|table| !(table.rows.is_empty() && table.notes.is_empty()));
        tables
    }

    fn overall(&self) -> Table {
        let (summary, best) = (&self.summary, self.summary.optimum);
        let interval = |ends: Option<[f64; 2]>| {
            ends.map_or(String::new(), |[low, high]| {
                format!(" (95% interval {} to {})", number(low), seconds(high))
            })
        };
        let near = match best.near_to_s {
            Some(to) => format!("{} to {}", number(best.near_from_s), seconds(to)),
            None => format!("{} or more", seconds(best.near_from_s)),
        };
        let cut_off = summary.cut_off_s.map_or(String::new(), |time| {
            format!(", cut off at {}", seconds(time))
        });
        let mut rows = vec![
            (
                "probes",
                format!(
                    "{} ({} outliers{cut_off})",
                    count(summary.probes),
                    percent(summary.outlier_pct)
                ),
            ),
            (
                "completed",
                format!(
                    "{} (mean {}, sd {}, median {})",
                    count(summary.completed),
                    seconds(summary.mean_s),
                    seconds(summary.std_dev_s),
                    seconds(summary.quartiles_s[2])
                ),
            ),
            (
                "best timeout",
                seconds(best.timeout_s) + &interval(self.bootstrap.map(|it| it.timeout_interval_s)),
            ),
            ("within 1% of best", near),
            (
                "expected latency",
                seconds(best.expected_latency_s)
                    + &interval(self.bootstrap.map(|it| it.expected_latency_interval_s)),
            ),
            (
                "spread of latency",
                format!(
                    "sd {}, median {}, p95 {}, p99 {}",
                    seconds(best.std_dev_s),
                    seconds(self.p50_latency_s),
                    seconds(self.p95_latency_s),
                    seconds(self.p99_latency_s)
                ),
            ),
            ("attempts per job", number(best.attempts)),
        ];
        if self.retry.cost() > 0.0 {
            rows.push(("each retry costs", seconds(self.retry.cost())));
        }
        if self.retry.is_immediate() {
            rows.push(("visible failures", "retried at once".to_owned()));
        }
        rows.extend(self.tried.map(|tried| {
            let (timeout, latency) = (
                seconds(tried.timeout_s),
                seconds(tried.evaluation.expected_latency_s),
            );
            (
                "your timeout",
                format!(
                    "{timeout} gives {latency}, {} above the best",
                    percent(tried.excess_pct)
                ),
            )
        }));
        let rows = rows
            .into_iter()
            .map(|(name, value)| [name.to_owned(), value]);
        Table {
            header: Vec::new(),
            ..Table::new(Topic::Overall, "All probes", ["", ""], rows)
        }
    }
}
