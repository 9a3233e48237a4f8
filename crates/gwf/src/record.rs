//! One line of a GWF file.

use gridloom_lines::{Format, Label, Layout};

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

gridloom_lines::record! {
    /// The 29 fields of GWF. One that is absent or negative is `None`.
    ///
    /// To make one, start from [`Record::default`] and set its fields.
    #[derive(Debug, Clone, PartialEq, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct Record {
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
    }
}

impl Format for Record {
    const LAYOUT: &'static Layout = &Layout::new("GWF", &FIELDS, b'#', b'\t');

    #[inline]
    fn job_data(&self) -> Option<f64> {
        self.data()
    }
}

impl Record {
    /// The data that it moved, in Mbit: the network rate times the run time, at 1,000 bytes a KB.
    #[inline]
    pub fn data(&self) -> Option<f64> {
        Some(self.network? * self.run_time? / 125.0)
    }
}
