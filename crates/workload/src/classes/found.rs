//! The classes that were found in a log.

use gridloom_core::{Label, PoolUnit};

use super::{ClassTable, DailyWindow, RateMethod, Scaling};

/// Job classes, with the evidence for them.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Classification {
    /// The jobs in the log.
    pub read: u64,
    /// Those that lack a run time or a width, and are in no class.
    pub skipped: u64,
    /// What widths and loads count.
    pub unit: PoolUnit,
    /// The features that the jobs were grouped by.
    pub features: Vec<String>,
    /// How they were scaled.
    pub scaling: Scaling,
    /// The hours that the rates describe.
    pub peak: DailyWindow,
    /// Whether Saturdays and Sundays were left out of them.
    pub weekdays_only: bool,
    /// How many such hours lie between the first job and the last.
    pub peak_hours: f64,
    /// How the arrival rates were taken.
    pub rate_method: RateMethod,
    /// How well each number of classes fits, from 1 up.
    pub fit_curve: Vec<Fit>,
    /// The number of classes at the bend of that curve.
    pub knee: usize,
    /// The classes, by rising run time.
    pub classes: Vec<FoundClass>,
    /// The table's offered load, in [`unit`](Self::unit).
    pub offered_load_nodes: f64,
    /// The work that really arrived in the peak hours, divided by their length.
    pub measured_load_nodes: f64,
    /// The work of the whole log, divided by the time from its first submission to its last.
    pub log_load_nodes: f64,
    /// What to know before relying on the table.
    pub warnings: Vec<String>,
    /// The classes as a workload.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub table: ClassTable,
    /// For each job that ran, in the log's order, the index of its class.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub labels: Vec<usize>,
}

/// One point of the fit curve.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Fit {
    /// The number of classes.
    pub classes: usize,
    /// The share of the scaled features' variance that remains within the classes.
    pub unexplained_pct: f64,
}

/// What the log says of one class.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FoundClass {
    /// Its name in the table.
    pub name: Label,
    /// Its jobs, at any hour.
    pub jobs: u64,
    /// Those that arrived in the peak hours.
    pub peak_jobs: u64,
    /// Its arrival rate in the table.
    pub arrivals_per_hour: f64,
    /// Its arrival rate by [`RateMethod::Count`].
    pub counted_arrivals_per_hour: f64,
    /// Its service rate in the table.
    pub services_per_hour: f64,
    /// The mean run time of its peak jobs, or of all its jobs if none came in the peak.
    pub mean_run_time_s: f64,
    /// Their standard deviation over their mean, which is 1 for an exponential law.
    pub run_time_cv: Option<f64>,
    /// Its width in the table.
    pub width: f64,
    /// Its offered load in the table.
    pub offered_load_nodes: f64,
    /// Its jobs by the hour of the day in which they arrived.
    pub jobs_by_hour: [u64; 24],
    /// The width and the run time of some of its jobs, evenly spread over the log.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub sample: Vec<(f64, f64)>,
}
