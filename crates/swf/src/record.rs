//! One line of an SWF file.

use gridloom_lines::{Format, Layout};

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

gridloom_lines::record! {
    /// The 18 fields of SWF. One that is absent or negative is `None`.
    ///
    /// To make one, start from [`Record::default`] and set its fields.
    #[derive(Debug, Clone, PartialEq, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct Record {
        /// The job that had to end before this one was submitted.
        pub preceding_job: Option<u64>,
        /// The seconds between the end of that job and this submission.
        pub think_time: Option<f64>,
    }
}

impl Format for Record {
    const LAYOUT: &'static Layout = &Layout::new("SWF", &FIELDS, b';', b' ');
}
