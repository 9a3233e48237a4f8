//! The waits that a trace records, as probes.

use gridloom_core::units::format_count;
use gridloom_core::{Label, Status};
use gridloom_latency::{Outcome, ProbeLog};
use gridloom_trace::{Reader, Record};

use super::{Error, ErrorKind, Loaded};
use crate::traces::FIRST_UNIX_TIME;

/// The recorded waits of a trace, as probes in the trace's time zone.
pub(super) fn waits(reader: Reader<'_>) -> Result<Loaded, Error> {
    let (header, reading) = (reader.header().clone(), reader.log());
    let mut log = ProbeLog::new([
        "user",
        "group",
        "queue",
        "partition",
        "processors",
        "status",
    ]);
    let statuses = ["completed", "failed", "cancelled", "unknown"].map(Label::from);
    let (none, mut unknown) = (Label::from(""), 0);
    for record in reader.records() {
        let record = record?;
        let Some(outcome) = outcome(&record) else {
            unknown += 1;
            continue;
        };
        let job = record.job;
        let status = [Status::Completed, Status::Failed, Status::Cancelled]
            .iter()
            .position(|&known| known == job.status);
        let processors = job
            .processors
            .or(job.requested_processors)
            .map(|count| u64::from(count).into());
        let status = Some(statuses[status.unwrap_or(3)].clone());
        let context = [
            job.user,
            record.group,
            record.queue,
            record.partition,
            processors,
            status,
        ];
        let submitted =
            (!record.submit_unknown).then(|| header.start_time.unwrap_or(0.0) + job.submit);
        log.push(
            outcome,
            submitted,
            context.map(|label| label.unwrap_or_else(|| none.clone())),
        )?;
    }
    reading.require_jobs()?;
    if log.is_empty() {
        return Err(ErrorKind::NoWaits.into());
    }

    let mut warnings: Vec<String> = reading.warnings().iter().map(ToString::to_string).collect();
    if unknown > 0 {
        warnings.push(format!(
            "jobs with no recorded wait are left out ({})",
            format_count(unknown)
        ));
    }
    if header.start_time.is_none()
        && log
            .submit_times()
            .iter()
            .flatten()
            .all(|&time| time < FIRST_UNIX_TIME)
    {
        warnings.push(
            "the trace does not say when it began, so weeks, days and hours count from 1970-01-01"
                .to_owned(),
        );
    }
    match header.time_zone.as_deref().map(str::parse) {
        Some(Ok(zone)) => log = log.with_time_zone(zone),
        Some(Err(error)) => warnings.push(format!("the trace's time zone is not used: {error}")),
        None => {}
    }
    warnings.push(
        "each wait is taken as an independent attempt, but in one batch queue a resubmitted job goes to the back".to_owned(),
    );
    Ok(Loaded {
        log,
        trace_format: Some(header.format),
        skipped: unknown + reading.skipped(),
        warnings,
    })
}

fn outcome(record: &Record) -> Option<Outcome> {
    let job = &record.job;
    let never_ran = job.status == Status::Cancelled && job.run_time.is_none_or(|time| time == 0.0);
    job.wait.map(if never_ran || record.never_ran {
        Outcome::Cancelled
    } else {
        Outcome::Completed
    })
}
