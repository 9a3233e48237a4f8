//! What a line of SWF or GWF says of a job. The two name their first 16 fields alike.

use crate::{Label, Status};

/// The name of a job whose number the file does not know.
pub const UNKNOWN_ID: &str = "-1";

/// [`UNKNOWN_ID`] as a label.
#[cold]
pub fn unknown_id() -> Label {
    UNKNOWN_ID.into()
}

/// What a status number of SWF, GWF or WMS means.
#[inline]
pub fn status_of(code: Option<u32>) -> Status {
    match code {
        Some(1 | 3) => Status::Completed,
        Some(0 | 4) => Status::Failed,
        Some(5) => Status::Cancelled,
        _ => Status::Unknown,
    }
}

/// Sets a `&mut Job` from the fields that both formats' records have.
#[doc(hidden)]
#[macro_export]
macro_rules! __fill_job {
    ($job:expr, $record:expr) => {{
        use $crate::records::support::{status_of, unknown_id};
        let (job, record): (&mut $crate::Job, _) = ($job, $record);
        job.id = record.id.map_or_else(unknown_id, Into::into);
        job.submit = record.submit.unwrap_or(0.0);
        job.run_time = record.run_time;
        job.wait = record.wait;
        job.processors = record.processors;
        job.requested_processors = record.requested_processors;
        job.requested_time = record.requested_time;
        job.status = status_of(record.status);
        job.user.clone_from(&record.user);
    }};
}
