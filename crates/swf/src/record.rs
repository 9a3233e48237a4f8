//! One line of an SWF file.

use gridloom_core::records::Extras;
use gridloom_core::records::support::{Layout, fill_job};
use gridloom_core::{Job, Label};

/// The names of the 18 fields, in order, as messages give them.
pub const FIELDS: [&str; 18] = [
    "job number",
    "submit time",
    "wait time",
    "run time",
    "allocated processors",
    "CPU time",
    "used memory",
    "requested processors",
    "requested time",
    "requested memory",
    "status",
    "user",
    "group",
    "executable",
    "queue",
    "partition",
    "preceding job",
    "think time",
];

pub(crate) static LAYOUT: Layout = Layout {
    name: "SWF",
    fields: &FIELDS,
    comment: b';',
    separator: b' ',
};

/// The 18 fields of SWF. One that is absent or negative is `None`.
///
/// To make one, start from [`Record::default`] and set its fields.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Record {
    /// The job's number. The pieces of an interrupted job share one.
    pub id: Option<u64>,
    /// When it was submitted, in seconds.
    pub submit: Option<f64>,
    /// How long it waited, in seconds.
    pub wait: Option<f64>,
    /// How long it ran, in seconds.
    pub run_time: Option<f64>,
    /// The processors that it was given.
    pub processors: Option<u32>,
    /// The mean CPU time of its processors, in seconds.
    pub cpu_time: Option<f64>,
    /// The memory that it used, in KB per processor.
    pub memory: Option<f64>,
    /// The processors that it asked for.
    pub requested_processors: Option<u32>,
    /// The time limit that it asked for, in seconds.
    pub requested_time: Option<f64>,
    /// The memory that it asked for, in KB per processor.
    pub requested_memory: Option<f64>,
    /// 0 failed, 1 completed, 5 cancelled; 2 to 4 mark pieces. Some logs hold exit codes.
    pub status: Option<u32>,
    /// Who submitted it.
    pub user: Option<Label>,
    /// The user's group.
    pub group: Option<Label>,
    /// The program that it ran.
    pub executable: Option<Label>,
    /// The queue that it was submitted to.
    pub queue: Option<Label>,
    /// The partition that it ran in.
    pub partition: Option<Label>,
    /// The job that had to end before this one was submitted.
    pub preceding_job: Option<u64>,
    /// The seconds between the end of that job and this submission.
    pub think_time: Option<f64>,
    /// What the file holds beside the fields.
    pub extras: Extras,
}

/// The job of one line, for a simulator. An unknown number becomes the name `-1`, and an unknown
/// submit time 0. Each piece of an interrupted job (status 2 to 4) gives a job of its own;
/// `gridloom-trace` joins them.
impl From<&Record> for Job {
    #[inline]
    fn from(record: &Record) -> Self {
        let mut job = Self::default();
        fill_job!(&mut job, record);
        job
    }
}

/// As for a reference.
impl From<Record> for Job {
    #[inline]
    fn from(record: Record) -> Self {
        Self::from(&record)
    }
}
