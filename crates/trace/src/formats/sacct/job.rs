//! A row of a dump as a record.

use gridloom_core::records::Malformed;
use gridloom_core::units::MINUTE;
use gridloom_core::{Interner, Job, Label, Status};

use super::columns::{RESOURCE_LISTS, Role};
use super::row::Row;
use super::values::{self, Per, count, duration, number};
use crate::formats::times::Moments;
use crate::record::number_label;
use crate::{Record, WarningKind};

pub(super) fn read(row: &Row<'_>, names: &mut Interner) -> Result<Record, Malformed> {
    let id = row.parse(row.id_role(), |id| match values::is_job_id(id) {
        true => Ok(Some(Label::from(id))),
        false => Err("a job identifier such as 12 or 12_3"),
    })?;
    let mut record = Record::from(Job::new(id.unwrap_or(row.line.into()), 0.0));
    record.job.line = Some(row.line);
    let end = read_times(row, &mut record)?;
    read_resources(row, &mut record)?;

    let state = row.text(Role::State);
    match values::state(state) {
        // A job that changes its size ends one row, and goes on in the next.
        Some(_) if values::is_resizing(state) && end.is_some() => {
            record.job.status = Status::Completed;
        }
        Some(status) => record.job.status = status,
        None if state.is_empty() => {}
        None => (row.log).warn_with(WarningKind::UnknownStatus, row.line, || state.to_owned()),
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
    read_others(row, &mut record, end, names);
    Ok(record)
}

/// Whether the job was still pending or running when the dump was made.
pub(super) fn is_unfinished(row: &Row<'_>, record: &Record) -> bool {
    record.job.status == Status::Unknown && values::state(row.text(Role::State)).is_some()
}

/// Sets the record's times, and gives the job's end.
fn read_times(row: &Row<'_>, record: &mut Record) -> Result<Option<f64>, Malformed> {
    let time = |role| {
        row.parse(role, |text| match values::is_blank(text) {
            true => Ok(None),
            // Slurm's "never" is 0.
            false => Ok(Some(row.clock.read(text)?).filter(|time| time.instant > 0.0)),
        })
    };
    // A suspended job's End less its Start is more than it ran.
    let elapsed = row.parse(Role::ElapsedRaw, number)?;
    let elapsed = row.parse(Role::Elapsed, duration)?.or(elapsed);
    let suspended = row.parse(Role::Suspended, duration)?.unwrap_or(0.0);
    let written = Moments {
        submit: time(Role::Submit)?,
        eligible: time(Role::Eligible)?,
        start: time(Role::Start)?,
        end: time(Role::End)?,
    };
    let held_nodes_for = elapsed.map(|elapsed| elapsed + suspended);
    let times = row.clock.settle(written, held_nodes_for, row.line);
    let gap = |from: Option<f64>, to: Option<f64>, name: &str| {
        let gap = to? - from?;
        if gap < 0.0 {
            (row.log).warn_with(WarningKind::Negative, row.line, || format!("{name} {gap}"));
        }
        (gap >= 0.0).then_some(gap)
    };

    let ran_until = times.end.map(|end| end - suspended);
    let run_time = elapsed.or_else(|| gap(times.start, ran_until, "run time"));
    let has_no_start = row.has(Role::Start) && times.start.is_none();
    // Older releases give a job that was cancelled in the queue its end as its start.
    let has_no_nodes = row
        .text(Role::NodeList)
        .eq_ignore_ascii_case("None assigned")
        || row.has(Role::AllocatedTres)
            && row.text(Role::AllocatedTres).is_empty()
            && values::state(row.text(Role::State)) == Some(Status::Cancelled);
    let is_pending = row.text(Role::State).eq_ignore_ascii_case("PENDING");
    record.never_ran =
        (has_no_start || has_no_nodes || is_pending) && run_time.is_none_or(|time| time == 0.0);

    let (job, queued) = (&mut record.job, times.submit.or(times.eligible));
    if !record.never_ran {
        job.run_time = run_time;
        job.wait = gap(queued, times.start, "wait");
    }
    let submit = queued.or(times.start);
    if times.submit.is_none() && submit.is_some() {
        let taken = || queued.map_or("Start", |_| "Eligible").to_owned();
        (row.log).warn_with(WarningKind::GuessedSubmit, row.line, taken);
    }
    record.submit_unknown = submit.is_none();
    job.submit = submit.unwrap_or(0.0);
    job.eligible = times.eligible.map(|time| time.max(job.submit));
    let turnaround = times.end.zip(submit).map(|(end, submit)| end - submit);
    record.turnaround = turnaround.filter(|&time| time >= 0.0);
    let minutes = row.parse(Role::LimitRaw, number)?;
    job.requested_time = row
        .parse(Role::Limit, duration)?
        .or(minutes.map(|m| m * MINUTE));
    Ok(times.end)
}

fn read_resources(row: &Row<'_>, record: &mut Record) -> Result<(), Malformed> {
    let listed = |name| move |list| count(values::resource(list, name));
    let positive = |count: Option<u32>| count.filter(|&count| count > 0);
    let cpus = positive(match row.parse(Role::Cpus, count)? {
        None => row.parse(Role::AllocatedTres, listed("cpu"))?,
        cpus => cpus,
    });
    // Where the width is known, the other counts are not worth losing the job for.
    let either = |own, list, name| -> Result<_, Malformed> {
        Ok(positive(match (row.parse(own, count)?, cpus) {
            (None, None) => row.parse(list, listed(name))?,
            (None, Some(_)) => row.parse(list, listed(name)).unwrap_or(None),
            (count, _) => count,
        }))
    };
    let nodes = either(Role::Nodes, Role::AllocatedTres, "node")?;
    let requested = either(Role::RequestedCpus, Role::RequestedTres, "cpu")?;
    let job = &mut record.job;
    if record.never_ran {
        // Until a job starts, these columns repeat its request.
        job.requested_processors = requested.or(cpus);
        let asked = either(Role::RequestedNodes, Role::RequestedTres, "node");
        job.nodes = nodes.or(asked.unwrap_or(None));
    } else {
        (job.processors, job.requested_processors) = (cpus, requested);
        (job.nodes, record.nodes) = (nodes, nodes);
    }

    let each = |total: f64| Some(total / f64::from(cpus.or(requested)?));
    let total_cpu = row.parse_or_warn(Role::TotalCpu, duration);
    record.cpu_time = total_cpu.filter(|&time| time > 0.0).and_then(each);
    let request = row.parse_or_warn(Role::RequestedMemory, values::memory_request);
    record.requested_memory = request.and_then(|(size, per)| match per {
        Per::Processor => Some(size),
        Per::Node => each(size * f64::from(nodes?)),
        Per::Job => each(size),
    });
    fold_step(row, record);
    Ok(())
}

fn read_others(row: &Row<'_>, record: &mut Record, end: Option<f64>, names: &mut Interner) {
    let mut columns = row.columns.all.iter().enumerate();
    let matters = |role| {
        !matches!(
            role,
            Role::State | Role::Name | Role::NodeList | Role::Id | Role::Limit
        )
    };
    let cut =
        columns.find(|(at, column)| row.is_cut_short(*at) && column.role.is_some_and(matters));
    if let Some((at, column)) = cut {
        let detail = || format!("{} `{}`", column.name, row.cell(at));
        row.log.warn_with(WarningKind::CutShort, row.line, detail);
    }
    record.others.reserve(row.cells.len());
    for (at, column) in row.columns.others() {
        let value = match (column.role, row.cell(at)) {
            (_, "") => None,
            (Some(Role::Id), _) => Some(record.job.id.clone()),
            (Some(Role::End), _) => end.map(number_label),
            // A part of a name still tells names apart, but a part of an amount misleads.
            (Some(Role::State | Role::Account | Role::Qos | Role::Cluster), text) => {
                Some(names.label(text))
            }
            (_, text) => (!row.is_cut_short(at)).then(|| names.label(text)),
        };
        (record.others).extend(value.map(|value| (column.name.clone(), value)));
    }
    for (name, tres, gres) in RESOURCE_LISTS {
        let (tres, gres) = (row.text(tres), row.text(gres));
        if !gres.is_empty()
            && !(row.is_aligned && (tres.ends_with('+') || gres.ends_with('+')))
            && let Some(list) = values::with_gres(tres, gres, record.job.nodes)
        {
            (record.others).retain(|(key, _)| key.as_text() != Some(name));
            record.others.push((names.label(name), names.label(&list)));
        }
    }
}

/// Adds what only steps record: the memory used. The job gets the most that a step took.
pub(super) fn fold_step(step: &Row<'_>, record: &mut Record) {
    let Some(per_task) = step.parse_or_warn(Role::MaxRss, values::kilobytes) else {
        return;
    };
    let tasks = step.parse_or_warn(Role::Tasks, count).unwrap_or(1).max(1);
    let cpus = (step.parse_or_warn(Role::Cpus, count)).or(record.job.processors);
    let memory = per_task * f64::from(tasks) / f64::from(cpus.unwrap_or(1).max(1));
    record.memory = Some(record.memory.map_or(memory, |most| most.max(memory)));
}
