//! `gridloom workload classes`.

use std::path::{Path, PathBuf};

use gridloom::core::dates::DateOrder;
use gridloom::core::output::{self, OutputFile};
use gridloom::core::units::{format_count, format_duration, format_number, or_dash};
use gridloom::experiment::classes::Scenario;
use gridloom::stats::kmeans::Start;
use gridloom::workload::classes::{
    Classification, DailyWindow, Finder, RateMethod, ReadOptions, Scaling,
};

use super::trace_input::TraceArgs;
use crate::ui::{Table, Ui, facts, usage_error};

const GROUPING: &str = "Grouping the jobs";
const RATES: &str = "Rates and widths";
const CSV: &str = "Reading a CSV log";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Any trace, or a CSV log with named columns; - is standard input
    log: PathBuf,

    /// Write the class table that `gridloom capacity` reads; - is standard output
    #[arg(long, short, value_name = "CLASSES.csv", visible_alias = "out")]
    output: Option<PathBuf>,

    /// Write a page with the classes and the fit curve
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,

    /// The number of classes [default: the knee of the fit curve]
    #[arg(long, short = 'k', value_name = "N", value_parser = class_count, help_heading = GROUPING)]
    classes: Option<usize>,

    /// Where the fit curve ends
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = class_count, help_heading = GROUPING)]
    max_classes: usize,

    /// What to group by: any CSV column, or work, user, queue, memory and more [default: those
    /// of processors, records, elapsed, cpu_time and resource_type that the log has]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = GROUPING)]
    features: Vec<String>,

    /// How features are brought to one scale
    #[arg(long, default_value = "log", ignore_case = true, help_heading = GROUPING)]
    scaling: Scale,

    /// How k-means chooses its first centres
    #[arg(long, default_value = "k-means++", ignore_case = true, help_heading = GROUPING)]
    start: FirstCentres,

    /// How many starts compete for each number of classes
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = GROUPING,
          value_parser = clap::value_parser!(u16).range(1..=Finder::MAX_RESTARTS as i64))]
    restarts: u16,

    /// The seed of the starts
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = GROUPING)]
    seed: u64,

    /// The hours that the rates describe, such as 8-18, 08:30-17:00 or all
    #[arg(long, value_name = "HOURS", default_value = "8-18", help_heading = RATES)]
    peak: DailyWindow,

    /// Leave Saturdays and Sundays out of the peak hours
    #[arg(long, help_heading = RATES)]
    weekdays: bool,

    /// How arrival rates are taken
    #[arg(long, default_value = "gaps", ignore_case = true, help_heading = RATES)]
    rates: Rates,

    /// Weight widths by run time, so that each class keeps its true load
    #[arg(long, help_heading = RATES)]
    weighted_widths: bool,

    /// Give each class the shape of its own run times, not the exponential law
    #[arg(long, help_heading = RATES)]
    empirical_service: bool,

    /// Count whole nodes of this many processors
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = RATES)]
    cores_per_node: Option<u32>,

    /// Say what a column is, such as submit=Queued; may be repeated
    #[arg(long, value_name = "ROLE=NAME", value_parser = role_and_name, help_heading = CSV)]
    column: Vec<(String, String)>,

    /// Settle dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", ignore_case = true, help_heading = CSV)]
    date_order: Option<Order>,

    #[command(flatten)]
    trace: TraceArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Scale {
    /// Logarithms, with mean 0 and variance 1
    Log,
    /// Mean 0 and variance 1
    Standard,
    /// From 0 to 1
    Range,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum FirstCentres {
    #[value(name = "k-means++", alias = "kmeans++")]
    PlusPlus,
    ScrambledMidpoints,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Rates {
    /// One over the mean gap within a day's peak, as in Lu et al.
    Gaps,
    /// Arrivals over peak hours; right for rare and bursty classes too
    #[value(alias = "counted")]
    Count,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Order {
    DayFirst,
    MonthFirst,
}

fn class_count(text: &str) -> Result<usize, String> {
    let count = text
        .parse()
        .ok()
        .filter(|count| (1..=Finder::MAX_CLASSES).contains(count));
    count.ok_or_else(|| format!("expected a number from 1 to {}", Finder::MAX_CLASSES))
}

fn role_and_name(text: &str) -> Result<(String, String), &'static str> {
    let (role, name) = text
        .split_once('=')
        .ok_or("expected a role and a name, such as submit=Queued")?;
    Ok((role.to_owned(), name.to_owned()))
}

impl Args {
    fn finder(&self) -> Finder {
        let finder = Finder::new()
            .with_features(&self.features)
            .with_max_classes(self.max_classes)
            .with_scaling(match self.scaling {
                Scale::Log => Scaling::Log,
                Scale::Standard => Scaling::Standard,
                Scale::Range => Scaling::Range,
            })
            .with_start(match self.start {
                FirstCentres::PlusPlus => Start::default(),
                FirstCentres::ScrambledMidpoints => Start::ScrambledMidpoints,
            })
            .with_restarts(self.restarts.into())
            .with_seed(self.seed)
            .with_peak(self.peak)
            .with_weekdays_only(self.weekdays)
            .with_rate_method(match self.rates {
                Rates::Gaps => RateMethod::Gaps,
                Rates::Count => RateMethod::Count,
            })
            .with_weighted_widths(self.weighted_widths)
            .with_empirical_service(self.empirical_service);
        self.classes.into_iter().fold(finder, Finder::with_classes)
    }

    fn scenario(&self) -> anyhow::Result<Scenario> {
        let mut csv = ReadOptions::new();
        for (role, name) in &self.column {
            csv = csv.with_column(role, name);
        }
        if let Some(zone) = &self.trace.time_zone {
            csv = csv.with_time_zone(zone.parse().map_err(usage_error)?);
        }
        csv = match self.date_order {
            Some(Order::DayFirst) => csv.with_date_order(DateOrder::DayFirst),
            Some(Order::MonthFirst) => csv.with_date_order(DateOrder::MonthFirst),
            None => csv,
        };
        let scenario = Scenario::new()
            .with_finder(self.finder())
            .with_csv_options(csv)
            .with_trace_options(self.trace.options()?);
        Ok(self
            .cores_per_node
            .into_iter()
            .fold(scenario, Scenario::with_cores_per_node))
    }
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let outputs = [args.output.as_deref(), args.report.as_deref()];
    let to_stdout = outputs.contains(&Some(Path::new("-")));
    if to_stdout && ui.wants_json() {
        return Err(usage_error(
            "--json and a file named - both need standard output",
        ));
    }
    let log = args.log.canonicalize().ok();
    if log.is_some()
        && outputs
            .iter()
            .flatten()
            .any(|path| path.canonicalize().ok() == log)
    {
        return Err(usage_error("an output would overwrite the log"));
    }
    let found = args.scenario()?.open(&args.log)?;
    found.warnings.iter().for_each(|warning| ui.warn(warning));
    if let Some(path) = &args.output {
        let mut file = OutputFile::create(path)?;
        found.table.write(&mut file)?;
        file.commit()?;
    }
    if let Some(path) = &args.report {
        output::write(path, gridloom::report::classes::page(&found).render())?;
    }
    if to_stdout {
        return Ok(());
    }
    ui.result(&found, || describe(&found))
}

fn describe(found: &Classification) -> String {
    let number = |value| format_number(value, 3);
    let unit = found.unit.to_string();
    let mut table = Table::new([
        "class",
        "jobs",
        "in peak",
        "arrivals/h",
        "services/h",
        "mean run",
        "spread",
        &unit,
        "load",
    ]);
    for class in &found.classes {
        table.row([
            class.name.to_string(),
            format_count(class.jobs),
            format_count(class.peak_jobs),
            number(class.arrivals_per_hour),
            number(class.services_per_hour),
            format_duration(class.mean_run_time_s),
            or_dash(class.run_time_cv, |spread| format_number(spread, 2)),
            number(class.width),
            number(class.offered_load_nodes),
        ]);
    }
    let curve: Vec<_> = found
        .fit_curve
        .iter()
        .map(|fit| format!("{}: {:.0}%", fit.classes, fit.unexplained_pct))
        .collect();
    let days = if found.weekdays_only {
        " on weekdays"
    } else {
        ""
    };
    let summary = facts([
        (
            "jobs",
            format!(
                "{} read, {} skipped",
                format_count(found.read),
                format_count(found.skipped)
            ),
        ),
        (
            "features",
            if found.features.is_empty() {
                "none that varies".to_owned()
            } else {
                found.features.join(", ")
            },
        ),
        ("variance left", curve.join("  ")),
        ("knee", found.knee.to_string()),
        (
            "peak",
            format!(
                "{}{days}, {} h in all",
                found.peak,
                number(found.peak_hours)
            ),
        ),
        (
            "offered load",
            format!(
                "{} {unit}; the log's own is {}",
                number(found.offered_load_nodes),
                number(found.measured_load_nodes)
            ),
        ),
    ]);
    format!("{table}\n{summary}")
}
