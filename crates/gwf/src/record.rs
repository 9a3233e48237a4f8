//! One line of a GWF file.

use gridloom_core::records::Extras;
use gridloom_core::records::support::{Layout, fill_job};
use gridloom_core::{Job, Label};

/// The names of the 29 fields, in order, as messages give them.
pub const FIELDS: [&str; 29] = [
    "JobID",
    "SubmitTime",
    "WaitTime",
    "RunTime",
    "NProcs",
    "AverageCPUTimeUsed",
    "UsedMemory",
    "ReqNProcs",
    "ReqTime",
    "ReqMemory",
    "Status",
    "UserID",
    "GroupID",
    "ExecutableID",
    "QueueID",
    "PartitionID",
    "OrigSiteID",
    "LastRunSiteID",
    "JobStructure",
    "JobStructureParams",
    "UsedNetwork",
    "UsedLocalDiskSpace",
    "UsedResources",
    "ReqPlatform",
    "ReqNetwork",
    "ReqLocalDiskSpace",
    "ReqResources",
    "VOID",
    "ProjectID",
];

pub(crate) static LAYOUT: Layout = Layout {
    name: "GWF",
    fields: &FIELDS,
    comment: b'#',
    separator: b'\t',
};

/// The 29 fields of GWF. One that is absent or negative is `None`.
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
    /// The site where it was submitted.
    pub origin_site: Option<Label>,
    /// The site where it last ran.
    pub last_run_site: Option<Label>,
    /// `UNITARY`, or `BoT` for a member of a bag of tasks.
    pub structure: Option<Label>,
    /// The identifier of its bag.
    pub structure_parameters: Option<Label>,
    /// Its network traffic, in KB/s.
    pub network: Option<f64>,
    /// The local disk space that it used, in MB.
    pub disk_space: Option<f64>,
    /// Other resources that it used: `name:amount`, separated by commas.
    pub resources: Option<Label>,
    /// The architecture, system and version that it asked for.
    pub requested_platform: Option<Label>,
    /// The bandwidth that it asked for, in KB/s.
    pub requested_network: Option<f64>,
    /// The local disk space that it asked for, in MB.
    pub requested_disk_space: Option<f64>,
    /// Other resources that it asked for.
    pub requested_resources: Option<Label>,
    /// Its virtual organisation.
    pub organisation: Option<Label>,
    /// Its project.
    pub project: Option<Label>,
    /// What the file holds beside the fields.
    pub extras: Extras,
}

impl Record {
    /// The data that it moved, in Mbit: the network rate times the run time, at 1,000 bytes a KB.
    #[inline]
    pub fn data(&self) -> Option<f64> {
        Some(self.network? * self.run_time? / 125.0)
    }
}

/// The job of one line, for a simulator. An unknown number becomes the name `-1`, and an unknown
/// submit time 0. Each piece of an interrupted job (status 2 to 4) gives a job of its own;
/// `gridloom-trace` joins them.
impl From<&Record> for Job {
    #[inline]
    fn from(record: &Record) -> Self {
        let mut job = Self::default();
        fill_job!(&mut job, record);
        job.data = record.data();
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
