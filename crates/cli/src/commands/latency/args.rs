//! The flags of `gridloom latency`.

use std::path::PathBuf;

use gridloom::core::units::parse_duration;
use gridloom::experiment::latency::{Loader, Scenario};
use gridloom::latency::analysis::{ClassSearch, Method, Questions};
use gridloom::latency::{DecimalMark, Factor, Filter, ReadOptions, Retry};

use crate::flags::values::{Order, positive_duration};
use crate::flags::{Files, Given, JobArgs};
use crate::ui::usage_error;

const MORE: &str = "Further questions";
const MODEL: &str = "The model";
const CSV: &str = "Reading a CSV of probes";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A CSV of probes, a bare column of latencies, JMeter's or k6's CSV, or a trace with recorded
    /// waits; - for standard input. In a CSV of probes, --column takes the roles latency, status and
    /// submit
    #[arg(value_name = "PROBES")]
    pub(super) file: PathBuf,

    /// Split by a column, or by week, date, weekday, hour, period or working-hours; may be repeated
    #[arg(long, value_name = "FACTOR")]
    by: Vec<Factor>,

    /// Keep the probes that pass, such as broker=a,b or queue~pbs or 'hour>=8'; may be repeated
    #[arg(long = "where", value_name = "FILTER")]
    filters: Vec<Filter>,

    /// Write a page with charts, and with weeks, strategies and fits where the log allows
    #[arg(long, value_name = "HTML")]
    pub(super) report: Option<PathBuf>,

    /// Judge this timeout too, and use it as the reference for --weeks
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = MORE)]
    timeout: Option<f64>,

    /// Show the optimum week by week, and score update rules on later weeks
    #[arg(long, help_heading = MORE)]
    weeks: bool,

    /// Group the values of this column, such as queues, into classes with like latencies
    #[arg(long, value_name = "FACTOR", help_heading = MORE)]
    classes_of: Option<Factor>,

    /// Start from this many classes [default: the knee of the fit curve]
    #[arg(long, short = 'k', value_name = "N", requires = "classes_of", value_parser = clap::value_parser!(u8).range(2..=30), help_heading = MORE)]
    class_count: Option<u8>,

    /// How to test the classes
    #[arg(long, value_name = "TEST", requires = "classes_of", default_value = "split-sample", ignore_case = true, help_heading = MORE)]
    class_test: ClassTest,

    /// Compare multiple submission, delayed resubmission, hedging and Luby restarts
    #[arg(long, help_heading = MORE)]
    strategies: bool,

    /// Find the best number of parallel pieces for this much work, such as 10h
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, help_heading = MORE)]
    split_work: Option<f64>,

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
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, help_heading = MODEL)]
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
    csv: CsvArgs,

    #[command(flatten)]
    trace: JobArgs,
}

#[derive(Debug, clap::Args)]
struct CsvArgs {
    /// The unit of the latencies, such as ms or min [default: from the column's name, or s]
    #[arg(long, value_parser = unit, help_heading = CSV)]
    unit: Option<f64>,

    /// More statuses that mean a probe started
    #[arg(long, value_name = "WORDS", value_delimiter = ',', help_heading = CSV)]
    completed: Vec<String>,

    /// More statuses that mean it visibly failed
    #[arg(long, value_name = "WORDS", value_delimiter = ',', help_heading = CSV)]
    failed: Vec<String>,

    /// More statuses that mean it was still waiting when it was given up
    #[arg(long, value_name = "WORDS", value_delimiter = ',', help_heading = CSV)]
    cancelled: Vec<String>,

    /// Settle dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", ignore_case = true, help_heading = CSV)]
    date_order: Option<Order>,

    /// Settle numbers such as 1,234
    #[arg(long, value_name = "MARK", ignore_case = true, help_heading = CSV)]
    decimal: Option<Mark>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum ClassTest {
    /// Cluster on half of the probes, and test on the other half
    SplitSample,
    /// As Lingrand et al. (2009), which often finds false classes
    Paper,
}

fn unit(text: &str) -> Result<f64, &'static str> {
    let one = if text.starts_with(char::is_alphabetic) {
        "1"
    } else {
        ""
    };
    positive_duration(&format!("{one}{text}")).map_err(|_| "expected us, ms, s, min or h")
}

fn resamples(text: &str) -> Result<usize, &'static str> {
    let count = text
        .parse()
        .ok()
        .filter(|count| matches!(count, 0 | 20..=100_000));
    count.ok_or("expected 0, or 20 to 100000")
}

impl CsvArgs {
    fn options(&self, columns: &[(String, String)]) -> anyhow::Result<ReadOptions> {
        let mark = self.decimal.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        let options = ReadOptions::new()
            .given(self.unit, ReadOptions::with_unit)
            .given(&self.completed, |options, word| {
                options.with_completed(word)
            })
            .given(&self.failed, |options, word| options.with_failed(word))
            .given(&self.cancelled, |options, word| {
                options.with_cancelled(word)
            })
            .given(
                self.date_order.map(Into::into),
                ReadOptions::with_date_order,
            )
            .given(mark, ReadOptions::with_decimal_mark);
        let name_column = |options: ReadOptions, (role, name): &(String, String)| match role
            .to_lowercase()
            .as_str()
        {
            "latency" => Ok(options.with_latency_column(name)),
            "status" => Ok(options.with_status_column(name)),
            "submit" => Ok(options.with_time_column(name)),
            _ => Err(usage_error(format!(
                "expected the role latency, status or submit, or only roles of a trace, found `{role}`"
            ))),
        };
        columns.iter().try_fold(options, name_column)
    }
}

impl Args {
    pub(super) fn files(&self) -> Files {
        Files::new()
            .reads([&self.file])
            .reads(&self.trace.merge)
            .writes(&self.report)
    }

    pub(super) fn scenario(&self) -> anyhow::Result<Scenario> {
        // A role that only jobs have, such as `wait`, shows the file to be a trace, as does a filter.
        let mut trace = self.trace.clone();
        let columns = std::mem::take(&mut trace.column);
        let is_filtered = !trace.options()?.is_verbatim();
        let roles = || columns.iter().map(|(role, _)| role.to_lowercase());
        let is_trace = roles().all(|role| gridloom::trace::ReadOptions::is_role(&role))
            && (roles().any(|role| role != "submit" && role != "status") || is_filtered);
        let (trace, of_probes) = match is_trace {
            true => (&self.trace, &[][..]),
            false => (&trace, &columns[..]),
        };
        let loader = Loader::new()
            .with_probe_options(self.csv.options(of_probes)?)
            .with_trace_options(trace.options()?)
            .given(self.trace.time_zone.clone(), Loader::with_time_zone);
        let retry = Retry::new().with_immediate(self.retry_failures);
        Ok(Scenario::new()
            .with_loader(loader)
            .with_retry(retry.with_cost(self.cost).map_err(usage_error)?)
            .with_min_group(self.min_group)
            .with_seed(self.seed)
            .with_questions(self.questions())
            .given(self.filters.clone(), Scenario::with_filter)
            .given(self.cut_off, Scenario::with_cut_off))
    }

    fn questions(&self) -> Questions {
        let search = self.classes_of.clone().map(|factor| {
            ClassSearch::new(factor)
                .with_method(match self.class_test {
                    ClassTest::SplitSample => Method::SplitSample,
                    ClassTest::Paper => Method::Paper,
                })
                .given(self.class_count.map(usize::from), ClassSearch::with_classes)
        });
        Questions::new()
            .with_weeks(self.weeks)
            .with_strategies(self.strategies)
            .with_fits(self.fit)
            .with_extras(self.report.is_some())
            .given(self.by.clone(), Questions::with_factor)
            .given(self.timeout, Questions::with_timeout)
            .given(self.split_work, Questions::with_work)
            .given(self.resamples, Questions::with_resamples)
            .given(search, Questions::with_classes)
    }
}
