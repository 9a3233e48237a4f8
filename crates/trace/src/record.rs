//! A job with everything that its trace says of it.

use gridloom_core::{Job, Label, Status, Task};
pub(crate) use gridloom_lines::status_of;

use crate::Extras;

/// One job of a trace in any format. Unknown values are `None`.
///
/// ```
/// use gridloom_trace::{Job, Record};
///
/// let mut record = Record::from(Job::new(1, 0.0).with_run_time(60.0));
/// record.queue = Some("short".into());
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Record {
    /// What a simulator needs.
    pub job: Job,
    /// Whether the file gave no submit time, so that the job has the previous one's.
    pub submit_unknown: bool,
    /// Whether the trace says that the job never started, which is why it has no run time.
    pub never_ran: bool,
    /// The seconds from its submission to its end, where a `sacct` dump gives the end. For a job
    /// that never started, it is how long the job was queued before it was cancelled.
    pub turnaround: Option<f64>,
    /// The status as SWF, GWF or WMS numbered it.
    pub status_code: Option<u32>,
    /// What it computes, in MFlop, where the trace states that and not a run time.
    pub work: Option<f64>,
    /// The mean CPU time of its processors, in seconds.
    pub cpu_time: Option<f64>,
    /// The memory that it used, in KB per processor.
    pub memory: Option<f64>,
    /// The memory that it asked for, in KB per processor.
    pub requested_memory: Option<f64>,
    /// The nodes that it was given.
    pub nodes: Option<u32>,
    /// The user's group, or else the account.
    pub group: Option<Label>,
    /// The program that it ran, or the job's name in Slurm.
    pub executable: Option<Label>,
    /// The queue that it was submitted to, or its Slurm QOS.
    pub queue: Option<Label>,
    /// The partition that it ran in.
    pub partition: Option<Label>,
    /// The known values of fields that only its own format has, by name.
    pub others: Vec<(Label, Label)>,
    /// Comments, extra columns and odd negative values, for writing the same format again.
    pub extras: Extras,
}

impl Record {
    /// The value of a field that only its own format has, such as `OrigSiteID` or `NodeList`.
    /// Letter case is ignored.
    ///
    /// A `sacct` dump's fields have their full, present names, however the dump spelt them, and
    /// their values are as `sacct --parsable2` prints them. `End` is a Unix time.
    pub fn other(&self, name: &str) -> Option<&Label> {
        let matches = |key: &Label| key.as_text().is_some_and(|k| k.eq_ignore_ascii_case(name));
        let (_, value) = self.others.iter().find(|(key, _)| matches(key))?;
        Some(value)
    }

    /// The cluster that it ran on: Slurm's `Cluster`, or GWF's `LastRunSiteID`.
    pub fn cluster(&self) -> Option<&Label> {
        self.other("Cluster")
            .or_else(|| self.other("LastRunSiteID"))
    }

    pub(crate) fn other_number(&self, name: &str) -> Option<f64> {
        let value = self.other(name)?;
        let whole = value.as_number().map(|number| number as f64);
        whole.or_else(|| value.as_text()?.parse().ok())
    }

    /// The submit time, if the file gave one.
    pub(crate) fn submit(&self) -> Option<f64> {
        (!self.submit_unknown).then_some(self.job.submit)
    }

    /// The number to write for the status: the file's own, unless the status has been changed.
    pub(crate) fn code(&self) -> Option<u32> {
        match self.job.status {
            status if self.status_code.is_some() && status_of(self.status_code) == status => {
                self.status_code
            }
            Status::Failed => Some(0),
            Status::Completed => Some(1),
            Status::Cancelled => Some(5),
            _ => None,
        }
    }

    /// The fields that have a value.
    pub(crate) fn known(&self) -> FieldSet {
        let job = &self.job;
        let known: [bool; Field::ALL.len()] = [
            !self.submit_unknown,
            job.wait.is_some(),
            job.run_time.is_some(),
            job.processors.is_some(),
            job.requested_processors.is_some(),
            job.requested_time.is_some(),
            self.code().is_some(),
            job.user.is_some(),
            self.group.is_some(),
            self.executable.is_some(),
            self.queue.is_some(),
            self.partition.is_some(),
            self.cpu_time.is_some(),
            self.memory.is_some(),
            self.requested_memory.is_some(),
            self.nodes.is_some(),
            job.class.is_some(),
            self.work.is_some(),
            job.data.is_some(),
        ];
        let bits = known.iter().enumerate();
        FieldSet(bits.fold(0, |set, (at, &is)| set | u32::from(is) << at))
    }
}

impl From<Job> for Record {
    #[inline]
    fn from(job: Job) -> Self {
        Self {
            job,
            ..Self::default()
        }
    }
}

/// A completed job on one processor, with work in place of a run time.
impl From<Task> for Record {
    fn from(task: Task) -> Self {
        let mut job = Job::new(task.id, task.submit)
            .with_processors(1)
            .with_data(task.data)
            .with_status(Status::Completed);
        job.user = task.user;
        Self {
            work: Some(task.work),
            ..Self::from(job)
        }
    }
}

/// A label that reads back as `value`.
pub(crate) fn number_label(value: f64) -> Label {
    let whole = gridloom_core::text::number::to_whole(value);
    whole.map_or_else(|| value.to_string().into(), Label::from)
}

macro_rules! fields {
    ($($field:ident $name:literal,)*) => {
        /// A field of [`Record`] that may be unknown.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Field {
            $($field,)*
        }

        impl Field {
            pub(crate) const ALL: &[Self] = &[$(Self::$field,)*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$field => $name,)*
                }
            }
        }
    };
}

fields! {
    Submit "submit",
    Wait "wait",
    RunTime "run_time",
    Processors "processors",
    RequestedProcessors "requested_processors",
    RequestedTime "requested_time",
    Status "status",
    User "user",
    Group "group",
    Executable "executable",
    Queue "queue",
    Partition "partition",
    CpuTime "cpu_time",
    Memory "memory",
    RequestedMemory "requested_memory",
    Nodes "nodes",
    Class "class",
    Work "work",
    Data "data",
}

/// Some of the fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct FieldSet(u32);

impl FieldSet {
    /// The fields that SWF and GWF share.
    pub(crate) const ARCHIVE: Self = Self((1 << Field::Nodes as u32) - 1);

    pub(crate) const fn of(fields: &[Field]) -> Self {
        match fields {
            [] => Self(0),
            [first, rest @ ..] => Self::of(rest).with(*first, true),
        }
    }

    pub(crate) const fn with(self, field: Field, wanted: bool) -> Self {
        Self(self.0 | (wanted as u32) << field as u32)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn contains(self, field: Field) -> bool {
        self.0 >> field as u32 & 1 == 1
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Field> {
        Field::ALL
            .iter()
            .copied()
            .filter(move |&f| self.contains(f))
    }
}
