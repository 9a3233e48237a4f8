//! A job: seconds on processors.

use crate::Label;

/// How a job ended on the machine that recorded it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Status {
    /// It ran to its end.
    Completed,
    /// It ended with an error, or at its time limit.
    Failed,
    /// It was cancelled, while queued or running.
    Cancelled,
    /// The trace does not say.
    #[default]
    Unknown,
}

/// What a simulator needs to know of one job. Unknown values are `None`.
///
/// ```
/// use gridloom_core::Job;
///
/// let job = Job::new(7, 30.0).with_run_time(120.0).with_processors(16).with_user("ada");
/// assert_eq!(job.requested_time, None);
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Job {
    /// The job's name in its trace.
    pub id: Label,
    /// When it was submitted, in seconds on the trace's clock.
    pub submit: f64,
    /// How long it ran, in seconds.
    pub run_time: Option<f64>,
    /// How long it waited on the recorded machine, in seconds.
    pub wait: Option<f64>,
    /// The processors that it was given.
    pub processors: Option<u32>,
    /// The processors that it asked for.
    pub requested_processors: Option<u32>,
    /// The time limit that it asked for, in seconds.
    pub requested_time: Option<f64>,
    /// The data that it moved, in Mbit.
    pub data: Option<f64>,
    /// How it ended on the recorded machine.
    pub status: Status,
    /// Who submitted it.
    pub user: Option<Label>,
    /// The group under which its results are summed up.
    pub class: Option<Label>,
    /// Its line in the trace, for messages.
    pub line: Option<u64>,
    /// The earliest time at which it could start, on the trace's clock. It is later than `submit`
    /// for a job that was held, or that waited for another job or for a begin time.
    pub eligible: Option<f64>,
    /// The nodes that it was given, or that it asked for if it never started.
    pub nodes: Option<u32>,
}

macro_rules! setters {
    ($($method:ident sets $field:ident: $kind:ty;)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[inline]
        #[must_use]
        pub fn $method(mut self, $field: $kind) -> Self {
            self.$field = Some($field.into());
            self
        }
    )*};
}

impl Job {
    /// A job of which only the name and the submit time are known.
    #[inline]
    pub fn new(id: impl Into<Label>, submit: f64) -> Self {
        Self {
            id: id.into(),
            submit,
            ..Self::default()
        }
    }

    setters! {
        with_run_time sets run_time: f64;
        with_wait sets wait: f64;
        with_processors sets processors: u32;
        with_requested_processors sets requested_processors: u32;
        with_requested_time sets requested_time: f64;
        with_data sets data: f64;
        with_user sets user: impl Into<Label>;
        with_class sets class: impl Into<Label>;
        with_eligible sets eligible: f64;
        with_nodes sets nodes: u32;
    }

    /// Moves the job to another submit time. It becomes eligible as long after that as before.
    ///
    /// ```
    /// let mut job = gridloom_core::Job::new(1, 100.0).with_eligible(160.0);
    /// job.move_to(0.0);
    /// assert_eq!((job.submit, job.eligible), (0.0, Some(60.0)));
    /// ```
    #[inline]
    pub fn move_to(&mut self, submit: f64) {
        self.eligible = self.eligible.map(|time| submit + (time - self.submit));
        self.submit = submit;
    }

    /// Sets [`status`](Self::status).
    #[inline]
    #[must_use]
    pub fn with_status(mut self, status: Status) -> Self {
        self.status = status;
        self
    }
}
