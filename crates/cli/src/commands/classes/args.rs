//! The flags of `gridloom workload classes`.

use std::path::PathBuf;

use gridloom::experiment::classes::Scenario;
use gridloom::stats::kmeans::Start;
use gridloom::workload::classes::{DailyWindow, Finder, RateMethod, ReadOptions, Scaling};

use crate::flags::values::{Order, count};
use crate::flags::{Files, Given, IntensityArgs};

const GROUPING: &str = "Grouping the jobs";
const RATES: &str = "Rates and widths";
const CSV: &str = "Reading a CSV log";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Any trace, or a CSV log with named columns; - is standard input
    pub(super) log: PathBuf,

    /// Write the class table that `gridloom capacity` reads; - is standard output
    #[arg(long, short, value_name = "CSV", visible_alias = "out")]
    pub(super) output: Option<PathBuf>,

    /// Write a page with the classes and the fit curve
    #[arg(long, value_name = "HTML")]
    pub(super) report: Option<PathBuf>,

    /// The number of classes [default: the knee of the fit curve]
    #[arg(long, short = 'k', value_name = "N", value_parser = class_count, help_heading = GROUPING)]
    class_count: Option<usize>,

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
    #[arg(long, value_name = "N", value_parser = count(), help_heading = RATES)]
    cores_per_node: Option<u32>,

    /// Settle dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", ignore_case = true, help_heading = CSV)]
    date_order: Option<Order>,

    #[command(flatten)]
    trace: IntensityArgs,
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

fn class_count(text: &str) -> Result<usize, String> {
    let count = text
        .parse()
        .ok()
        .filter(|count| (1..=Finder::MAX_CLASSES).contains(count));
    count.ok_or_else(|| format!("expected a number from 1 to {}", Finder::MAX_CLASSES))
}

impl Args {
    fn finder(&self) -> Finder {
        Finder::new()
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
            .with_empirical_service(self.empirical_service)
            .given(self.class_count, Finder::with_classes)
    }

    pub(super) fn files(&self) -> Files {
        let files = Files::new()
            .reads([&self.log])
            .reads(&self.trace.jobs().merge);
        files.writes(&self.output).writes(&self.report)
    }

    pub(super) fn scenario(&self) -> anyhow::Result<Scenario> {
        // The file may be a log or a trace. Each reader gets the roles that it knows, and the
        // log's reader names a role that neither does.
        let (is_of_trace, mut trace) = (gridloom::trace::ReadOptions::is_role, self.trace.clone());
        let columns = self.trace.jobs().column.iter();
        let of_log = columns.filter(|(role, _)| ReadOptions::is_role(role) || !is_of_trace(role));
        (trace.trace.jobs.column).retain(|(role, _)| is_of_trace(role));
        let csv = ReadOptions::new()
            .given(of_log, |csv, (role, name)| csv.with_column(role, name))
            .given(
                self.trace.jobs().time_zone.clone(),
                ReadOptions::with_time_zone,
            )
            .given(
                self.date_order.map(Into::into),
                ReadOptions::with_date_order,
            );
        Ok(Scenario::new()
            .with_finder(self.finder())
            .with_csv_options(csv)
            .with_trace_options(trace.options()?)
            .given(self.cores_per_node, Scenario::with_cores_per_node))
    }
}
