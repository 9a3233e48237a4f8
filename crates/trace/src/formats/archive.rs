//! What SWF and GWF have in common: their first 16 fields, under the same names.

use crate::{Extras, Label, Log, WarningKind};

/// Sets `$job` from a native record, whose user it takes.
macro_rules! fill_job {
    ($job:expr, $native:expr, $line:expr) => {{
        let (job, native): (&mut $crate::Job, _) = ($job, $native);
        job.id = native.id.map_or_else(archive::unknown_id, Into::into);
        job.submit = native.submit.unwrap_or(0.0);
        job.run_time = native.run_time;
        job.wait = native.wait;
        job.processors = native.processors;
        job.requested_processors = native.requested_processors;
        job.requested_time = native.requested_time;
        job.status = $crate::record::status_of(native.status);
        job.user = native.user.take();
        job.line = Some($line);
    }};
}

/// Sets the rest of `$record` from a native record, whose names and extras it takes.
macro_rules! fill_record {
    ($record:expr, $native:expr) => {{
        let (record, native): (&mut $crate::Record, _) = ($record, $native);
        record.submit_unknown = native.submit.is_none();
        record.status_code = native.status;
        record.cpu_time = native.cpu_time;
        record.memory = native.memory;
        record.requested_memory = native.requested_memory;
        record.group = native.group.take();
        record.executable = native.executable.take();
        record.queue = native.queue.take();
        record.partition = native.partition.take();
        record.others.clear();
        std::mem::swap(&mut record.extras, &mut native.extras);
    }};
}

/// Sets a native record's numbers from `$record`, and its extras if they are of its format.
macro_rules! fill_native {
    ($native:expr, $record:expr, $same_format:expr) => {{
        let (native, record): (_, &$crate::Record) = ($native, $record);
        native.submit = record.submit();
        native.wait = record.job.wait;
        native.run_time = record.job.run_time;
        native.processors = record.job.processors;
        native.cpu_time = record.cpu_time;
        native.memory = record.memory;
        native.requested_processors = record.job.requested_processors;
        native.requested_time = record.job.requested_time;
        native.requested_memory = record.requested_memory;
        native.status = record.code();
        if $same_format {
            native.extras.clone_from(&record.extras);
        } else {
            native.extras.comments.clone_from(&record.extras.comments);
        }
    }};
}

pub(super) use {fill_job, fill_native, fill_record};

/// The name of a job whose number the file does not know.
pub(super) const UNKNOWN_ID: &str = "-1";

#[cold]
pub(super) fn unknown_id() -> Label {
    UNKNOWN_ID.into()
}

pub(super) fn warn_of_titles(lines: &[u64], log: &Log) {
    for &line in lines {
        log.warn(WarningKind::Title, line);
    }
}

/// Logs what is irregular about a line.
#[inline]
pub(super) fn warn_of_line(extras: &Extras, is_short: bool, line: u64, fields: &[&str], log: &Log) {
    if is_short {
        log.warn(WarningKind::ShortLine, line);
    }
    if !extras.tail.is_empty() {
        log.warn(WarningKind::ExtraColumns, line);
    }
    if let Some(&(index, value)) = extras.negatives.first() {
        let detail = || format!("{} {value}", fields[index]);
        log.warn_with(WarningKind::Negative, line, detail);
    }
}
