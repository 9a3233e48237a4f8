//! A row of a dump as a record.

use gridloom_core::records::Malformed;
use gridloom_core::units::MINUTE;
use gridloom_core::{Interner, Job, Label, Status};

use super::columns::Role;
use super::rows::Row;
use super::values::{self, Per, count, duration, number};
use crate::{Log, Record, WarningKind};

pub(super) fn read(row: &Row<'_>, names: &mut Interner, log: &Log) -> Result<Record, Malformed> {
    let id = row.parse(row.id_role(), |id| match values::is_job_id(id) {
        true => Ok(Some(Label::from(id))),
        false => Err("a job identifier such as 12 or 12_3"),
    })?;
    let mut record = Record::from(Job::new(id.unwrap_or(row.line.into()), 0.0));
    record.job.line = Some(row.line);
    read_times(row, &mut record, log)?;
    read_resources(row, &mut record)?;

    let state = row.text(Role::State);
    match values::state(state) {
        Some(Status::Unknown) => log.warn(WarningKind::Unfinished, row.line),
        Some(status) => record.job.status = status,
        None if state.is_empty() => {}
        None => log.warn_with(WarningKind::UnknownStatus, row.line, || state.to_owned()),
    }
    let mut name = |roles: &[Role]| {
        let mut texts = roles.iter().map(|&role| row.text(role));
        texts
            .find(|text| !text.is_empty())
            .map(|text| names.label(text))
    };
    record.job.user = name(&[Role::User, Role::Uid]);
    record.group = name(&[Role::Group, Role::Account]);
    record.executable = name(&[Role::Name]);
    record.queue = name(&[Role::Qos]);
    record.partition = name(&[Role::Partition]);
    let others = row.columns.others().map(|(at, name)| (name, row.cell(at)));
    let others = others.filter(|(_, text)| !text.is_empty());
    record.others = others
        .map(|(name, text)| (name.clone(), names.label(text)))
        .collect();
    Ok(record)
}

fn read_times(row: &Row<'_>, record: &mut Record, log: &Log) -> Result<(), Malformed> {
    // Of an hour that came twice, the first is meant, unless that is too early.
    let time = |role, earliest: Option<f64>| {
        let instant = row.parse(role, |text| row.clock.parse(text))?;
        Ok(
            instant.map(|instant| match row.clock.second_occurrence(instant) {
                Some(again) if earliest > Some(instant) => again,
                Some(_) if role == Role::Submit => {
                    log.warn(WarningKind::AmbiguousTime, row.line);
                    instant
                }
                _ => instant,
            }),
        )
    };
    let submit = match time(Role::Submit, None)? {
        None => time(Role::Eligible, None)?,
        submit => submit,
    };
    let start = time(Role::Start, submit)?;
    let end = time(Role::End, start)?;
    let gap = |from: Option<f64>, to: Option<f64>, name: &str| {
        let gap = to? - from?;
        if gap < 0.0 {
            log.warn_with(WarningKind::Negative, row.line, || format!("{name} {gap}"));
        }
        (gap >= 0.0).then_some(gap)
    };

    // A suspended job's End less its Start is more than it ran.
    let elapsed = row.parse(Role::ElapsedRaw, number)?;
    let elapsed = row.parse(Role::Elapsed, duration)?.or(elapsed);
    let suspended = row.parse(Role::Suspended, duration)?.unwrap_or(0.0);
    let run_time = elapsed.or_else(|| gap(start, end.map(|end| end - suspended), "run time"));
    let has_no_start = row.columns.index(Role::Start).is_some() && start.is_none();
    let has_no_nodes = row
        .text(Role::NodeList)
        .eq_ignore_ascii_case("None assigned");
    let is_pending = row.text(Role::State).eq_ignore_ascii_case("PENDING");
    record.never_ran =
        (has_no_start || has_no_nodes || is_pending) && run_time.is_none_or(|time| time == 0.0);

    let job = &mut record.job;
    if !record.never_ran {
        job.run_time = run_time;
        job.wait = gap(submit, start, "wait");
    }
    record.submit_unknown = submit.or(start).is_none();
    job.submit = submit.or(start).unwrap_or(0.0);
    let minutes = row.parse(Role::LimitRaw, number)?;
    job.requested_time = row
        .parse(Role::Limit, duration)?
        .or(minutes.map(|m| m * MINUTE));
    Ok(())
}

fn read_resources(row: &Row<'_>, record: &mut Record) -> Result<(), Malformed> {
    let either = |own, list, name| {
        let listed = || row.parse(list, |list| count(values::resource(list, name)));
        let count = row
            .parse(own, count)?
            .map_or_else(listed, |n| Ok(Some(n)))?;
        Ok(count.filter(|&count| count > 0))
    };
    let cpus = either(Role::Cpus, Role::AllocatedResources, "cpu")?;
    let nodes = either(Role::Nodes, Role::AllocatedResources, "node")?;
    let requested = either(Role::RequestedCpus, Role::RequestedResources, "cpu")?;
    let job = &mut record.job;
    if record.never_ran {
        // Until a job starts, these columns repeat its request.
        job.requested_processors = requested.or(cpus);
    } else {
        (job.processors, job.requested_processors, record.nodes) = (cpus, requested, nodes);
    }

    let each = |total: f64| Some(total / f64::from(cpus.or(requested)?));
    let total_cpu = row.parse(Role::TotalCpu, duration)?;
    record.cpu_time = total_cpu.filter(|&time| time > 0.0).and_then(each);
    let request = row.parse(Role::RequestedMemory, values::memory_request)?;
    record.requested_memory = request.and_then(|(size, per)| match per {
        Per::Processor => Some(size),
        Per::Node => each(size * f64::from(nodes?)),
        Per::Job => each(size),
    });
    fold_step(row, record)
}

/// Adds what only steps record: the memory used. The job gets the most that a step took.
pub(super) fn fold_step(step: &Row<'_>, record: &mut Record) -> Result<(), Malformed> {
    let Some(per_task) = step.parse(Role::MaxRss, values::kilobytes)? else {
        return Ok(());
    };
    let tasks = step.parse(Role::Tasks, count)?.unwrap_or(1).max(1);
    let cpus = step.parse(Role::Cpus, count)?.or(record.job.processors);
    let memory = per_task * f64::from(tasks) / f64::from(cpus.unwrap_or(1).max(1));
    record.memory = Some(record.memory.map_or(memory, |most| most.max(memory)));
    Ok(())
}
