//! `gridloom latency`.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use gridloom::core::output;
use gridloom::core::units::parse_duration;
use gridloom::experiment::latency::{Error, Loaded, Loader};
use gridloom::latency::analysis::{Analysis, ClassSearch, Findings, Method, Questions};
use gridloom::latency::{DateOrder, DecimalMark, Factor, Filter, ReadOptions, Retry, TimeZone};
use gridloom::{report, trace};

use crate::ui::{Table, Ui, facts, usage_error};

const MORE: &str = "Further questions";
const MODEL: &str = "The model";
const READING: &str = "Reading the file";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A CSV of probes, a bare column of latencies, or a trace with recorded waits; - for
    /// standard input
    #[arg(value_name = "PROBES")]
    file: PathBuf,

    /// Split by a column, or by week, date, weekday, hour, period or working-hours; may be repeated
    #[arg(long, value_name = "FACTOR")]
    by: Vec<Factor>,

    /// Keep the probes that pass, such as broker=a,b or queue~pbs or 'hour>=8'; may be repeated
    #[arg(long = "where", value_name = "FILTER")]
    filters: Vec<Filter>,

    /// Write a page with charts, and with weeks, strategies and fits where the log allows
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,

    /// Judge this timeout too, and use it as the reference for --weeks
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = MORE)]
    timeout: Option<f64>,

    /// Show the optimum week by week, and score update rules on later weeks
    #[arg(long, help_heading = MORE)]
    weeks: bool,

    /// Group the values of this column, such as queues, into classes with like latencies
    #[arg(long, value_name = "FACTOR", help_heading = MORE)]
    classes: Option<Factor>,

    /// Start from this many classes [default: the knee of the fit curve]
    #[arg(long, value_name = "K", requires = "classes", value_parser = clap::value_parser!(u8).range(2..=30), help_heading = MORE)]
    class_count: Option<u8>,

    /// How to test the classes
    #[arg(long, value_name = "TEST", requires = "classes", default_value = "split-sample", help_heading = MORE)]
    class_test: ClassTest,

    /// Compare multiple submission, delayed resubmission, hedging and Luby restarts
    #[arg(long, help_heading = MORE)]
    strategies: bool,

    /// Find the best number of parallel pieces for this much work, such as 10h
    #[arg(long, value_name = "DURATION", value_parser = positive, help_heading = MORE)]
    work: Option<f64>,

    /// Fit formulas to the latencies
    #[arg(long, help_heading = MORE)]
    fit: bool,

    /// The time lost at each resubmission
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = parse_duration, help_heading = MODEL)]
    cost: f64,

    /// Resubmit a job that visibly fails at once, not at the timeout
    #[arg(long, help_heading = MODEL)]
    retry_failures: bool,

    /// Count every probe that waited this long as timed out
    #[arg(long, value_name = "DURATION", value_parser = positive, help_heading = MODEL)]
    cut_off: Option<f64>,

    /// The fewest probes that a group needs
    #[arg(long, value_name = "N", default_value_t = 30, help_heading = MODEL)]
    min_group: usize,

    /// Bootstrap resamples, from 20 to 100000, or 0 for none [default: 500, fewer on long logs]
    #[arg(long, value_name = "N", value_parser = resamples, help_heading = MODEL)]
    resamples: Option<usize>,

    /// The seed of the bootstrap and of the search for classes
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = MODEL)]
    seed: u64,

    #[command(flatten)]
    reading: Reading,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = READING)]
struct Reading {
    /// The zone of weeks, days and hours, and of dates with no offset [default: a trace's own, or UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<TimeZone>,

    /// The column of latencies
    #[arg(long, value_name = "NAME")]
    latency_column: Option<String>,

    /// The column of statuses
    #[arg(long, value_name = "NAME")]
    status_column: Option<String>,

    /// The column of submit times
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,

    /// The unit of the latencies, such as ms or min [default: from the column's name, or s]
    #[arg(long, value_parser = unit)]
    unit: Option<f64>,

    /// More statuses that mean a probe started
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    completed: Vec<String>,

    /// More statuses that mean it visibly failed
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    failed: Vec<String>,

    /// More statuses that mean it was still waiting when it was given up
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    cancelled: Vec<String>,

    /// Which comes first in a date such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = ["day-first", "month-first"])]
    date_order: Option<String>,

    /// The decimal mark of a number such as 1,234
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"])]
    decimal: Option<String>,

    /// Skip and count a trace's malformed records, instead of stopping at the first
    #[arg(long)]
    lenient: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum ClassTest {
    /// Cluster on half of the probes, and test on the other half
    SplitSample,
    /// As Lingrand et al. (2009), which often finds false classes
    Paper,
}

fn positive(text: &str) -> anyhow::Result<f64> {
    let seconds = parse_duration(text)?;
    ensure!(seconds > 0.0, "expected a duration above zero");
    Ok(seconds)
}

fn unit(text: &str) -> anyhow::Result<f64> {
    match text {
        "us" | "µs" => Ok(1e-6),
        _ => positive(text)
            .or_else(|_| positive(&format!("1{text}")))
            .ok()
            .context("expected us, ms, s, min or h"),
    }
}

fn resamples(text: &str) -> anyhow::Result<usize> {
    let count = text.parse()?;
    ensure!(
        matches!(count, 0 | 20..=100_000),
        "expected 0, or 20 to 100000"
    );
    Ok(count)
}

/// Names the flag that settles a fault of a CSV, if one does.
fn with_hint(error: Error) -> anyhow::Error {
    let cause = error.to_string();
    let hints = [
        (
            "expected a column `latency`",
            "name the column with --latency-column",
        ),
        (
            "expected completed, failed",
            "give other statuses with --completed, --failed or --cancelled",
        ),
        ("is ambiguous: the day", "or give --date-order"),
        (
            "is ambiguous: it may be",
            "or give --decimal point or --decimal comma",
        ),
    ];
    match hints.iter().find(|(fault, _)| cause.contains(fault)) {
        Some((_, hint)) => anyhow!("{cause}; {hint}"),
        None => error.into(),
    }
}

impl Reading {
    fn source(&self) -> Loader {
        let mut csv = ReadOptions::new();
        csv = self
            .latency_column
            .iter()
            .fold(csv, ReadOptions::with_latency_column);
        csv = self
            .status_column
            .iter()
            .fold(csv, ReadOptions::with_status_column);
        csv = self
            .time_column
            .iter()
            .fold(csv, ReadOptions::with_time_column);
        csv = self.unit.into_iter().fold(csv, ReadOptions::with_unit);
        csv = self
            .completed
            .iter()
            .map(String::as_str)
            .fold(csv, ReadOptions::with_completed);
        csv = self
            .failed
            .iter()
            .map(String::as_str)
            .fold(csv, ReadOptions::with_failed);
        csv = self
            .cancelled
            .iter()
            .map(String::as_str)
            .fold(csv, ReadOptions::with_cancelled);
        if let Some(order) = &self.date_order {
            csv = csv.with_date_order(if order == "day-first" {
                DateOrder::DayFirst
            } else {
                DateOrder::MonthFirst
            });
        }
        if let Some(mark) = &self.decimal {
            csv = csv.with_decimal_mark(if mark == "point" {
                DecimalMark::Point
            } else {
                DecimalMark::Comma
            });
        }
        let source = Loader::new()
            .with_probe_options(csv)
            .with_trace_options(trace::ReadOptions::new().with_lenient(self.lenient));
        self.time_zone
            .iter()
            .cloned()
            .fold(source, Loader::with_time_zone)
    }
}

impl Args {
    fn questions(&self) -> Questions {
        let mut questions = Questions::new()
            .with_weeks(self.weeks)
            .with_strategies(self.strategies)
            .with_fits(self.fit)
            .with_extras(self.report.is_some());
        questions = self
            .by
            .iter()
            .cloned()
            .fold(questions, Questions::with_factor);
        questions = self
            .timeout
            .into_iter()
            .fold(questions, Questions::with_timeout);
        questions = self.work.into_iter().fold(questions, Questions::with_work);
        questions = self
            .resamples
            .into_iter()
            .fold(questions, Questions::with_resamples);
        if let Some(factor) = &self.classes {
            let search = ClassSearch::new(factor.clone()).with_method(match self.class_test {
                ClassTest::SplitSample => Method::SplitSample,
                ClassTest::Paper => Method::Paper,
            });
            let count = self.class_count.map(usize::from);
            questions =
                questions.with_classes(count.into_iter().fold(search, ClassSearch::with_classes));
        }
        questions
    }

    fn findings(&self, retry: Retry) -> anyhow::Result<Findings> {
        let Loaded {
            mut log, warnings, ..
        } = self.reading.source().open(&self.file).map_err(with_hint)?;
        for filter in &self.filters {
            log = log.filter(filter)?;
            ensure!(!log.is_empty(), "no probe passes --where");
        }
        if let Some(cut_off) = self.cut_off {
            log = log.with_cut_off(cut_off)?;
        }
        let analysis = Analysis::new(&log)
            .with_retry(retry)
            .with_min_group(self.min_group)
            .with_seed(self.seed);
        let mut findings = analysis.findings(&self.questions())?;
        findings.warnings.splice(..0, warnings);
        Ok(findings)
    }
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let retry = Retry::new()
        .with_immediate(args.retry_failures)
        .with_cost(args.cost)
        .map_err(usage_error)?;
    let name = if args.file.as_os_str() == "-" {
        "standard input".into()
    } else {
        args.file.to_string_lossy()
    };
    let findings = args.findings(retry).with_context(|| name.to_string())?;
    findings
        .warnings
        .iter()
        .for_each(|warning| ui.warn(warning));
    if let Some(path) = &args.report {
        output::write(
            path,
            report::latency::page(&findings)
                .with_subtitle(name)
                .render(),
        )?;
    }
    ui.result(&findings, || text(&findings))
}

fn text(findings: &Findings) -> String {
    let mut parts = vec![findings.recommendation.clone()];
    for shown in findings.tables() {
        let mut lines = Vec::new();
        if shown.header.is_empty() {
            lines.push(facts(shown.rows.iter().map(|row| (&row[0], &row[1]))));
        } else {
            let mut table = Table::new(&shown.header);
            shown.rows.iter().for_each(|row| table.row(row));
            lines.extend([shown.title, table.to_string()]);
        }
        lines.extend(shown.notes);
        parts.push(
            lines
                .iter()
                .map(|line| line.trim_end())
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
    parts.join("\n\n")
}
