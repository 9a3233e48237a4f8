//! One record of a trace as a job.

use gridloom_core::{Label, Status};
use gridloom_trace::Record;

use super::submit_line::{Options, delay};
use crate::{Array, Dependency, Gpus, Job, Memory, tres_text};

pub(super) fn text(record: &Record, name: &str) -> Option<String> {
    record.other(name).map(Label::to_string)
}

/// Whether the record is of a job that left the queue without starting.
pub(super) fn never_ran(record: &Record) -> bool {
    // Older releases of Slurm give such a job a start that equals its end.
    let job = &record.job;
    record.never_ran
        || (job.status == Status::Cancelled
            && job.run_time == Some(0.0)
            && record.other("State").is_some())
}

/// `is_known` says whether a job of that name has been read.
pub(super) fn job(record: &Record, is_known: impl Fn(&Label) -> bool) -> (Job, Wait) {
    let line = text(record, "SubmitLine").unwrap_or_default();
    let options = Options::of(&line);
    let mut job = Job::from(record.job.clone());
    if never_ran(record) {
        (job.base.run_time, job.base.wait) = (None, None);
        job.cancel_after = record.turnaround.filter(|&time| time >= 0.0);
    }
    job.account = record.other("Account").or(record.group.as_ref()).cloned();
    job.qos = record.queue.clone();
    job.reservation = record.other("Reservation").cloned();
    job.features = record
        .other("Constraints")
        .cloned()
        .or(options.get("constraint").map(Label::from));
    job.exclusive = options.get("exclusive") == Some("");
    job.task_cores = options
        .get("cpus-per-task")
        .and_then(|cores| cores.parse().ok());
    job.nice = options
        .get("nice")
        .map_or(0, |nice| nice.parse().unwrap_or(100));
    job.requeue =
        (options.get("no-requeue").map(|_| false)).or(options.get("requeue").map(|_| true));

    // Once a job has started, the log names only the partition in which it did.
    let recorded = record.partition.as_ref().map(Label::to_string);
    let asked = (options.get("partition")).filter(|list| {
        recorded
            .as_ref()
            .is_none_or(|recorded| list.split(',').any(|name| name == recorded))
    });
    job.partitions = match asked.or(recorded.as_deref()) {
        Some(list) if list.contains(',') || recorded.is_none() => {
            list.split(',').map(Label::from).collect()
        }
        _ => Vec::from_iter(record.partition.clone()),
    };
    read_resources(record, &options, &mut job);
    let wait = read_order(record, &options, is_known, &mut job);
    (job, wait)
}

fn read_resources(record: &Record, options: &Options<'_>, job: &mut Job) {
    let (asked, given) = (text(record, "ReqTRES"), text(record, "AllocTRES"));
    let find = |list: &Option<String>, name: &str| {
        let (_, amount) = tres_text::entries(list.as_ref()?).find(|(known, _)| known == name)?;
        Some(amount.to_owned())
    };
    let count =
        |list, name| tres_text::amount(name, &find(list, name)?).filter(|&count| count >= 1.0);
    let nodes = job.base.nodes.or(record.nodes).filter(|&nodes| nodes > 0);

    let of_model = asked
        .iter()
        .flat_map(|list| tres_text::entries(list))
        .find_map(|(name, amount)| {
            Some((
                Label::from(name.strip_prefix("gres/gpu:")?),
                tres_text::amount(&name, amount)?,
            ))
        });
    let gpus = (count(&asked, "gres/gpu").or(of_model.as_ref().map(|&(_, count)| count)))
        .or(count(&given, "gres/gpu").filter(|_| !job.exclusive));
    job.gpus = gpus.map(|total| {
        let per_node = (total / f64::from(nodes.unwrap_or(1))).ceil() as u32;
        Gpus::new(
            per_node,
            of_model
                .filter(|&(_, count)| count >= total)
                .map(|(model, _)| model),
        )
    });

    // A job that was given more nodes than it asked for had asked only for cores.
    let asked_nodes =
        count(&asked, "node").or_else(|| tres_text::amount("node", &text(record, "ReqNodes")?));
    let is_spread = nodes
        .zip(asked_nodes)
        .is_some_and(|(given, asked)| f64::from(given) > asked);
    let cores = job
        .base
        .processors
        .or(job.base.requested_processors)
        .unwrap_or(1)
        .max(1);
    let asked_for_tasks =
        never_ran(record) && options.get("ntasks").is_some() && options.get("nodes").is_none();
    job.base.nodes = nodes.filter(|_| !(is_spread || asked_for_tasks) || job.gpus.is_some());

    // What a job was given includes the default, and lacks memory on a site that does not track it.
    let total = match if given.is_some() { &given } else { &asked } {
        list if given.is_some() || find(list, "mem").is_some() => {
            find(list, "mem").and_then(|size| least_megabytes(&size))
        }
        _ => record
            .requested_memory
            .map(|kilobytes| kilobytes / 1024.0 * f64::from(cores)),
    };
    let stated = |name| options.get(name).and_then(least_megabytes);
    let whole = |size: f64| (size + 1e-6) as u64;
    job.memory = (stated("mem").map(|size| Memory::PerNode(whole(size))))
        .filter(|_| job.base.nodes.is_none() || total.is_none())
        .or(total.map(|total| match job.base.nodes {
            Some(nodes) => Memory::PerNode(whole(total / f64::from(nodes))),
            None => Memory::PerCore(whole(total / f64::from(cores))),
        }))
        .or(stated("mem-per-cpu").map(|size| Memory::PerCore(whole(size))));
}

/// A size such as `186.53G` was rounded, and must not come out larger than the node that it filled.
fn least_megabytes(size: &str) -> Option<f64> {
    let (number, _) = tres_text::scaled(size)?;
    let rounding = if (number * 4.0).fract() == 0.0 {
        0.0
    } else {
        0.005
    };
    Some(tres_text::amount("mem", size)? * (1.0 - rounding / number)).filter(|&size| size > 0.0)
}

/// What keeps a job from being eligible when it is submitted.
#[derive(PartialEq)]
pub(super) enum Wait {
    /// Nothing, or something that the simulation can follow.
    Known,
    /// The log says only when the job became eligible, if it says that.
    Recorded,
}

fn read_order(
    record: &Record,
    options: &Options<'_>,
    is_known: impl Fn(&Label) -> bool,
    job: &mut Job,
) -> Wait {
    let task = job.base.id.as_text().and_then(|id| id.split_once('_'));
    let throttle = options
        .get("array")
        .and_then(|tasks| tasks.split_once('%')?.1.parse().ok());
    job.array = task
        .filter(|(id, _)| id.parse::<u64>().is_ok())
        .map(|(id, _)| Array::new(id, throttle));

    let name = || {
        record
            .executable
            .clone()
            .or(options.get("job-name").map(Label::from))
    };
    let dependencies = options.get("dependency").map_or(Some(Vec::new()), |list| {
        let mut all = Vec::new();
        for part in list.split(',') {
            let (kind, ids) = part.split_once(':').unwrap_or(("afterany", part));
            for id in ids.split(':') {
                let known = |id: Label| is_known(&id).then_some(id);
                all.push(match kind {
                    _ if id == "singleton" => Dependency::Singleton(name()?),
                    "after" => Dependency::Started(known(id.into())?),
                    "afterany" | "afterok" | "afternotok" => Dependency::Ended(known(id.into())?),
                    "aftercorr" => Dependency::Ended(known(format!("{id}_{}", task?.1).into())?),
                    _ => return None,
                });
            }
        }
        Some(all)
    });
    let begin = options
        .get("begin")
        .map_or(Some(0.0), delay)
        .filter(|_| options.get("hold").is_none());
    let is_throttled = job
        .array
        .as_ref()
        .is_some_and(|array| array.throttle.is_some());
    match dependencies.zip(begin) {
        Some((dependencies, begin)) if is_throttled || begin > 0.0 || !dependencies.is_empty() => {
            job.dependencies = dependencies;
            job.base.eligible = Some(job.base.submit + begin);
            Wait::Known
        }
        _ => Wait::Recorded,
    }
}
