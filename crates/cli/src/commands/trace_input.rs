//! The flags that say how to read a trace.

use std::path::PathBuf;

use gridloom::core::units::parse_duration;
use gridloom::trace::{Format, ReadOptions, Status, Transform, WmsKind};

use crate::ui::usage_error;

const READING: &str = "Reading the trace";
const CHANGING: &str = "Filtering and changing the trace";

/// Flatten this into any command that reads a trace.
#[derive(Debug, clap::Args)]
pub(crate) struct TraceArgs {
    /// Read this format, whatever the content looks like: swf, gwf, wms, sacct, batsim,
    /// batsim-output or csv
    #[arg(long, value_name = "FORMAT", help_heading = READING)]
    input_format: Option<Format>,

    /// Skip and count malformed records, instead of stopping at the first
    #[arg(long, help_heading = READING)]
    pub(crate) lenient: bool,

    /// The columns of a sacct dump that has no header, as given to `sacct --format`
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = READING)]
    columns: Vec<String>,

    /// The machine's time zone, such as Europe/Oslo or +01:00 [default: the trace's own, or UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = READING)]
    pub(crate) time_zone: Option<String>,

    /// The strftime pattern of a sacct dump's times, if SLURM_TIME_FORMAT gave an unusual one
    #[arg(long, value_name = "PATTERN", help_heading = READING)]
    time_format: Option<String>,

    /// One processor's MFlop/s, which converts between run times and work
    #[arg(long, value_name = "MFLOPS", value_parser = positive, help_heading = READING)]
    pub(crate) reference_speed: Option<f64>,

    /// Read a WMS file as this kind: sizes are MFlop in ispd, and seconds in the others
    #[arg(long, value_name = "KIND", value_parser = ["ispd", "swf", "gwf"], ignore_case = true,
          help_heading = READING)]
    wms_kind: Option<String>,

    /// Read WMS's communication sizes as megabytes, not Mbit
    #[arg(long, help_heading = READING)]
    wms_megabytes: bool,

    /// Merge another trace in by submit time, and number the jobs afresh; may be repeated
    #[arg(long, value_name = "FILE", help_heading = CHANGING)]
    merge: Vec<PathBuf>,

    /// Keep the jobs submitted this long after the first submission, or later, such as 7d
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = CHANGING)]
    since: Option<f64>,

    /// Keep the jobs submitted less than this long after the first submission
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = CHANGING)]
    until: Option<f64>,

    /// Keep the jobs of these users
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = CHANGING)]
    user: Vec<String>,

    /// Keep the jobs that ended in these ways
    #[arg(long, value_delimiter = ',', ignore_case = true, help_heading = CHANGING)]
    status: Vec<Ending>,

    /// Leave out the jobs that have no run time or no width
    #[arg(long, help_heading = CHANGING)]
    drop_unusable: bool,

    /// Sort by submit time, keeping the order of ties
    #[arg(long, help_heading = CHANGING)]
    sort: bool,

    /// Keep the first N jobs that pass the filters
    #[arg(long, value_name = "N", help_heading = CHANGING)]
    first: Option<usize>,

    /// Count submit times from the earliest job
    #[arg(long, help_heading = CHANGING)]
    rebase: bool,

    /// Multiply the load, by dividing the times between submissions
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = CHANGING)]
    scale_load: Option<f64>,

    /// Replace the names of users, groups and programs, and drop the jobs' free text
    #[arg(long, help_heading = CHANGING)]
    pseudonyms: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Ending {
    Completed,
    Failed,
    #[value(alias = "canceled")]
    Cancelled,
    Unknown,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok();
    let number = number.filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("expected a positive number")
}

impl TraceArgs {
    /// The flags as the library's settings.
    pub(crate) fn options(&self) -> anyhow::Result<ReadOptions> {
        let mut options = ReadOptions::new()
            .with_lenient(self.lenient)
            .with_columns(&self.columns)
            .with_wms_megabytes(self.wms_megabytes)
            .with_transform(self.transform());
        if let Some(format) = self.input_format {
            options = options.with_format(format);
        }
        if let Some(zone) = &self.time_zone {
            options = options.with_time_zone(zone);
        }
        if let Some(pattern) = &self.time_format {
            options = options.with_time_format(pattern);
        }
        if let Some(speed) = self.reference_speed {
            options = options.with_reference_speed(speed);
        }
        if let Some(kind) = &self.wms_kind {
            options = options.with_wms_kind(WmsKind::from(kind.as_str()));
        }
        let options = self.merge.iter().fold(options, ReadOptions::with_merged);
        options.validate().map_err(usage_error)?;
        Ok(options)
    }

    fn transform(&self) -> Transform {
        let statuses = self.status.iter().map(|ending| match ending {
            Ending::Completed => Status::Completed,
            Ending::Failed => Status::Failed,
            Ending::Cancelled => Status::Cancelled,
            Ending::Unknown => Status::Unknown,
        });
        let mut transform = Transform::new()
            .with_users(self.user.iter().map(String::as_str))
            .with_statuses(statuses)
            .with_usable_only(self.drop_unusable)
            .with_sort(self.sort)
            .with_rebase(self.rebase)
            .with_pseudonyms(self.pseudonyms);
        if let Some(seconds) = self.since {
            transform = transform.with_since(seconds);
        }
        if let Some(seconds) = self.until {
            transform = transform.with_until(seconds);
        }
        if let Some(count) = self.first {
            transform = transform.with_first(count);
        }
        if let Some(factor) = self.scale_load {
            transform = transform.with_load_factor(factor);
        }
        transform
    }
}
