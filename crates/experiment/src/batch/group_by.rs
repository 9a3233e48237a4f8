//! Making classes of a trace's jobs.

use std::fmt;
use std::str::FromStr;

use gridloom_core::Job;
use gridloom_core::text::fold_name;
use gridloom_trace::{Reader, Record};

use super::Error;
use crate::traces::width_of;

/// What makes a class of a trace's jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum GroupBy {
    /// The trace's own classes, if it has any.
    #[default]
    Class,
    /// The user.
    User,
    /// The user's group.
    Group,
    /// The queue.
    Queue,
    /// The partition.
    Partition,
    /// The processor count, rounded up to a power of two.
    Width,
    /// The account or, where the trace has none, the group.
    Account,
}

impl GroupBy {
    const NAMES: [(Self, &str); 7] = [
        (Self::Class, "class"),
        (Self::User, "user"),
        (Self::Group, "group"),
        (Self::Queue, "queue"),
        (Self::Partition, "partition"),
        (Self::Width, "width"),
        (Self::Account, "account"),
    ];

    /// The jobs of a trace, each in the class that this gives it.
    pub(super) fn jobs<'a>(
        self,
        reader: Reader<'a>,
    ) -> Box<dyn Iterator<Item = Result<Job, gridloom_trace::Error>> + 'a> {
        match self {
            Self::Class => Box::new(reader.jobs()),
            _ => Box::new(
                reader
                    .records()
                    .map(move |record| Ok(self.classify(record?).job)),
            ),
        }
    }

    /// The record, with its job in the class that this gives it.
    pub(crate) fn classify(self, mut record: Record) -> Record {
        let job = &record.job;
        record.job.class = match self {
            Self::Class => return record,
            Self::User => job.user.clone(),
            Self::Group => record.group.clone(),
            Self::Queue => record.queue.clone(),
            Self::Partition => record.partition.clone(),
            Self::Account => record.other("Account").or(record.group.as_ref()).cloned(),
            Self::Width => width_of(job).map(|width| u64::from(width).next_power_of_two().into()),
        };
        record
    }
}

impl FromStr for GroupBy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::NAMES
            .into_iter()
            .find(|(_, name)| *name == fold_name(text));
        let fault = || {
            Error::Setting(format!(
                "expected one of {}, found `{text}`",
                Self::NAMES.map(|(_, name)| name).join(", ")
            ))
        };
        found.map(|(by, _)| by).ok_or_else(fault)
    }
}

impl fmt::Display for GroupBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}
