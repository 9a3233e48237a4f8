//! The flags that say how to read a trace.

use std::path::PathBuf;

use gridloom::core::dates::TimeZone;
use gridloom::core::units::parse_duration;
use gridloom::trace::{Format, ReadOptions, Status, Transform, WmsKind};

use super::Given;
use super::values::{positive, role_and_name};
use crate::ui::usage_error;

const READING: &str = "Reading a trace";
const CHANGING: &str = "Filtering and changing a trace";

/// Which jobs are read, and how. These leave every time and size as it was recorded.
#[derive(Debug, Clone, clap::Args)]
pub(crate) struct JobArgs {
    /// Read this format, whatever the content looks like: swf, gwf, wms, sacct, batsim,
    /// batsim-output or csv
    #[arg(long, value_name = "FORMAT", help_heading = READING)]
    input_format: Option<Format>,

    /// Skip and count malformed records, instead of stopping at the first
    #[arg(long, help_heading = READING)]
    lenient: bool,

    /// The columns of a sacct dump that has no header, as given to `sacct --format`
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = READING)]
    sacct_columns: Vec<String>,

    /// Say what a column of a CSV is, such as submit=Queued; may be repeated. A trace's roles are
    /// submit, wait, run_time, start, end, processors, nodes, requested_time, user, partition and more
    #[arg(long, value_name = "ROLE=NAME", value_parser = role_and_name, help_heading = READING)]
    pub(crate) column: Vec<(String, String)>,

    /// The zone of days and hours, and of dates with no offset, such as Europe/Oslo or +01:00
    /// [default: a trace's own, or UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = READING)]
    pub(crate) time_zone: Option<TimeZone>,

    /// The spelling of the times in a sacct dump or a CSV: a strftime pattern, %s for seconds, or
    /// `spreadsheet` for day numbers
    #[arg(long, value_name = "PATTERN", help_heading = READING)]
    time_format: Option<String>,

    /// Merge another trace in by submit time, and number the jobs afresh; may be repeated
    #[arg(long, value_name = "FILE", help_heading = CHANGING)]
    pub(crate) merge: Vec<PathBuf>,

    /// Keep the jobs submitted this long after the first submission, or later, such as 7d
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = CHANGING)]
    since: Option<f64>,

    /// Keep the jobs submitted less than this long after the first submission
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = CHANGING)]
    until: Option<f64>,

    /// Keep the jobs of these users
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = CHANGING)]
    user: Vec<String>,

    /// Keep the jobs of these partitions
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = CHANGING)]
    partition: Vec<String>,

    /// Keep the jobs of these accounts, or groups in a trace that has no accounts
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = CHANGING)]
    account: Vec<String>,

    /// Keep the jobs of these clusters
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = CHANGING)]
    cluster: Vec<String>,

    /// Keep the jobs that ended in these ways
    #[arg(long, value_delimiter = ',', ignore_case = true, help_heading = CHANGING)]
    status: Vec<Ending>,

    /// Sort by submit time, keeping the order of ties
    #[arg(long, help_heading = CHANGING)]
    sort: bool,

    /// Keep the first N jobs that pass the filters
    #[arg(long, value_name = "N", help_heading = CHANGING)]
    first: Option<usize>,

    /// Replace the names of users, groups and programs, and drop the jobs' free text
    #[arg(long, help_heading = CHANGING)]
    pseudonyms: bool,
}

/// Those, and the flags that matter where jobs are run, or their sizes counted.
#[derive(Debug, Clone, clap::Args)]
pub(crate) struct TraceArgs {
    #[command(flatten)]
    pub(crate) jobs: JobArgs,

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

    /// Leave out the jobs that have no run time or no width
    #[arg(long, help_heading = CHANGING)]
    drop_unusable: bool,

    /// Count submit times from the earliest job
    #[arg(long, help_heading = CHANGING)]
    rebase: bool,
}

/// Those, for a command that has no scenario to take the intensity.
#[derive(Debug, Clone, clap::Args)]
pub(crate) struct IntensityArgs {
    #[command(flatten)]
    pub(crate) trace: TraceArgs,

    /// Multiply the rate of arrivals, by dividing the times between submissions
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = CHANGING)]
    intensity: Option<f64>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Ending {
    Completed,
    Failed,
    #[value(alias = "canceled")]
    Cancelled,
    Unknown,
}

impl JobArgs {
    pub(crate) fn options(&self) -> anyhow::Result<ReadOptions> {
        let statuses = self.status.iter().map(|ending| match ending {
            Ending::Completed => Status::Completed,
            Ending::Failed => Status::Failed,
            Ending::Cancelled => Status::Cancelled,
            Ending::Unknown => Status::Unknown,
        });
        let transform = Transform::new()
            .with_users(self.user.iter().map(String::as_str))
            .with_partitions(self.partition.iter().map(String::as_str))
            .with_accounts(self.account.iter().map(String::as_str))
            .with_clusters(self.cluster.iter().map(String::as_str))
            .with_statuses(statuses)
            .with_sort(self.sort)
            .with_pseudonyms(self.pseudonyms)
            .given(self.since, Transform::with_since)
            .given(self.until, Transform::with_until)
            .given(self.first, Transform::with_first);
        let options = ReadOptions::new()
            .with_lenient(self.lenient)
            .with_columns(&self.sacct_columns)
            .given(&self.column, |options, (role, name)| {
                options.with_column(role, name)
            })
            .given(self.input_format, ReadOptions::with_format)
            .given(
                self.time_zone.as_ref().map(TimeZone::to_string),
                ReadOptions::with_time_zone,
            )
            .given(&self.time_format, ReadOptions::with_time_format)
            .given(&self.merge, ReadOptions::with_merged);
        checked(options, transform)
    }
}

impl TraceArgs {
    pub(crate) fn options(&self) -> anyhow::Result<ReadOptions> {
        let options = (self.jobs.options()?)
            .with_wms_megabytes(self.wms_megabytes)
            .given(self.reference_speed, ReadOptions::with_reference_speed)
            .given(
                self.wms_kind.as_deref().map(WmsKind::from),
                ReadOptions::with_wms_kind,
            );
        let transform = (options.transform().clone())
            .with_usable_only(self.drop_unusable)
            .with_rebase(self.rebase);
        checked(options, transform)
    }
}

impl IntensityArgs {
    pub(crate) fn options(&self) -> anyhow::Result<ReadOptions> {
        let options = self.trace.options()?;
        let transform = options.transform().clone();
        checked(
            options,
            transform.given(self.intensity, Transform::with_load_factor),
        )
    }

    pub(crate) fn jobs(&self) -> &JobArgs {
        &self.trace.jobs
    }
}

fn checked(options: ReadOptions, transform: Transform) -> anyhow::Result<ReadOptions> {
    let options = options.with_transform(transform);
    options.validate().map_err(usage_error)?;
    Ok(options)
}
