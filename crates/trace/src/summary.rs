//! A trace in figures.

mod accumulator;
mod arrivals;
mod occupancy;

use std::collections::BTreeMap;

use gridloom_core::dates::TimeZone;
use gridloom_stats::Snapshot;

use self::accumulator::Accumulator;
use crate::{Error, Format, Label, Reader, Warning};

/// A trace's size, load and distributions, and what is missing or odd in it.
///
/// A job's width is the processors that it was given, or else those that it asked for.
///
/// ```
/// use gridloom_trace::{Reader, Summary};
///
/// let log = "; MaxProcs: 10
/// 1   0 0 100 4 -1 -1 4 200 -1 1 1 1 -1 1 -1 -1 -1
/// 2 100 0  50 2 -1 -1 2 200 -1 1 2 1 -1 1 -1 -1 -1";
/// let summary = Summary::of(Reader::new(log.as_bytes())?)?;
/// assert_eq!((summary.records, summary.users), (2, 2));
/// assert_eq!(summary.offered_load_pct, Some(50.0));
/// # Ok::<(), gridloom_trace::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Summary {
    /// The format.
    pub format: Format,
    /// Whether the file is gzipped.
    pub compressed: bool,
    /// The bytes read, before decompression.
    pub bytes: u64,
    /// The jobs. Neither Slurm's steps nor the pieces of an interrupted job count.
    pub records: u64,
    /// The malformed records that lenient reading skipped.
    pub skipped: u64,
    /// The sum of the known run times.
    pub run_time_sum_s: f64,
    /// The jobs whose run time is unknown.
    pub unknown_run_times: u64,
    /// The jobs that are known never to have started. They are not among the unknown.
    pub never_ran: u64,
    /// How many different users there are.
    pub users: u64,
    /// The earliest submit time, on the trace's clock.
    pub first_submit_s: Option<f64>,
    /// The latest submit time, on the trace's clock.
    pub last_submit_s: Option<f64>,
    /// The time between the two.
    pub span_s: Option<f64>,
    /// The earliest submit time as a Unix time, if the trace has dates.
    pub first_submit_unix_s: Option<f64>,
    /// The machine's time zone.
    pub time_zone: Option<String>,
    /// The size of the machine, if the trace states it.
    pub processors: Option<u32>,
    /// The most processors that the recorded schedule uses at once, if waits are recorded.
    pub peak_processors: Option<u64>,
    /// The sum of run time times width.
    pub processor_time_s: f64,
    /// The processors that the jobs would keep busy over the span, which for this purpose lasts
    /// until the last job is eligible.
    pub offered_load_processors: Option<f64>,
    /// That, as a share of the machine.
    pub offered_load_pct: Option<f64>,
    /// The positive widths, in processors.
    pub width: Option<Snapshot>,
    /// The run times.
    pub run_time_s: Option<Snapshot>,
    /// The recorded waits.
    pub wait_s: Option<Snapshot>,
    /// The work of the jobs that state work.
    pub work_mflop: Option<Snapshot>,
    /// The data that the jobs moved.
    pub data_mbit: Option<Snapshot>,
    /// How many jobs ended in each way: `completed`, `failed`, `cancelled`, `unknown`.
    pub statuses: BTreeMap<&'static str, u64>,
    /// For each field that the format has, the share of the jobs that lack it.
    pub missing_pct: BTreeMap<&'static str, f64>,
    /// The ten users with the most processor time, or else the most jobs.
    pub top_users: Vec<Usage>,
    /// What is odd about the trace.
    pub warnings: Vec<Warning>,
    /// Jobs by submit time, in at most 200 equal bins.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub arrivals: Vec<Bin>,
    /// Jobs by width. A bin holds a power of two and the widths above the one before.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub widths: Vec<Bin>,
    /// Jobs by positive run time, in five bins to a factor of ten.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub run_times: Vec<Bin>,
    /// Jobs by positive work, in five bins to a factor of ten.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub works: Vec<Bin>,
}

/// What one user submitted.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Usage {
    /// The user.
    pub user: Label,
    /// The jobs.
    pub jobs: u64,
    /// The sum of run time times width.
    pub processor_time_s: f64,
}

/// The jobs of which some value lies between two bounds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Bin {
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
    /// The jobs.
    pub jobs: u64,
    /// The sum of run time times width.
    pub processor_time_s: f64,
}

impl Summary {
    /// Reads a trace to its end.
    ///
    /// # Errors
    /// The reader's first.
    pub fn of(reader: Reader<'_>) -> Result<Self, Error> {
        Self::of_with_progress(reader, |_| {})
    }

    /// As [`of`](Self::of), calling `progress` now and then with the count of records so far.
    ///
    /// # Errors
    /// The reader's first.
    pub fn of_with_progress(
        reader: Reader<'_>,
        mut progress: impl FnMut(u64),
    ) -> Result<Self, Error> {
        let (header, log) = (reader.header().clone(), reader.log());
        let mut totals = Accumulator::default();
        for (index, record) in (0..).zip(reader.records()) {
            totals.add(&record?, &header);
            if index % 4096 == 0 {
                progress(index);
            }
        }
        Ok(totals.finish(&header, &log))
    }

    /// The first submission as the machine's calendar showed it, such as
    /// `1996-09-23 14:00 Europe/Stockholm`. It is in UTC if the zone is not known.
    pub fn first_submit_date(&self) -> Option<String> {
        let zone = self.time_zone.as_deref().and_then(|name| name.parse().ok());
        let zone: TimeZone = zone.unwrap_or_default();
        let time = zone.local_time(self.first_submit_unix_s?)?;
        let (date, hour, minute) = (time.to_string(), time.hour, time.minute);
        let (date, _) = date.split_once('T')?;
        Some(format!("{date} {hour:02}:{minute:02} {zone}"))
    }
}
