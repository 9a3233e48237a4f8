//! What SWF and GWF have in common: their first 16 fields, under the same names.

pub(super) use gridloom_core::records::support::{UNKNOWN_ID, unknown_id};

use crate::{Extras, Log, WarningKind};

/// Sets all of `$record` but its job from a native record, whose names and extras it takes.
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

pub(super) use {fill_native, fill_record};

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
