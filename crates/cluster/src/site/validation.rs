//! What makes a site fit to simulate.

use std::collections::{HashMap, HashSet};

use gridloom_core::suggest;

use super::{Association, Closure, JobLimits, Limits, Moment, NodeType, Qos, Site, Tres};
use crate::Simulator;
use crate::state::Resource;

/// What is wrong with a site, and where its file says so.
pub(super) struct Fault {
    /// The section, the place in it if it is a list, and the key.
    #[cfg_attr(not(feature = "toml"), expect(dead_code))]
    pub(super) place: (&'static str, usize, &'static str),
    pub(super) message: String,
}

/// A key and what is wrong with its value.
type Checked = Result<(), (&'static str, String)>;

/// The message for a name that the site does not have.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let hint = suggest(name, known).map(|closest| format!("; did you mean `{closest}`?"));
    format!(
        "the site has no {kind} `{name}`{}",
        hint.unwrap_or_default()
    )
}

fn require(holds: bool, key: &'static str, rule: &str) -> Checked {
    match holds {
        true => Ok(()),
        false => Err((key, format!("`{key}` {rule}"))),
    }
}

fn time(key: &'static str, seconds: impl Into<Option<f64>>, least: f64) -> Checked {
    let holds = (seconds.into()).is_none_or(|time| (least..=Simulator::MAX_TIME).contains(&time));
    require(holds, key, &format!("must be from {least} s to 1e15 s"))
}

fn counts(counts: &[(&'static str, Option<u32>)]) -> Checked {
    (counts.iter())
        .try_for_each(|&(key, count)| require(count != Some(0), key, "must be at least 1"))
}

fn tres(key: &'static str, amounts: &Tres, least: f64) -> Checked {
    for (name, amount) in amounts {
        let known = "cpu, mem, node, billing, gres/gpu and gres/gpu:MODEL";
        let rule = format!("names the resource `{name}`, which is none of {known}");
        require(Resource::named(name).is_some(), key, &rule)?;
        let rule = format!("has {amount} for `{name}`, which is out of range");
        require(amount.is_finite() && *amount >= least, key, &rule)?;
    }
    Ok(())
}

fn limits(sets: &[(&'static str, &Limits)], job: &JobLimits) -> Checked {
    for &(key, set) in sets {
        time(key, set.time, 0.0)?;
        let all = [&set.tres, &set.running_minutes, &set.minutes];
        all.iter().try_for_each(|amounts| tres(key, amounts, 0.0))?;
    }
    time("per_job", job.time, 0.0)?;
    let all = [&job.tres, &job.tres_per_node, &job.minutes, &job.min_tres];
    all.iter()
        .try_for_each(|amounts| tres("per_job", amounts, 0.0))
}

fn known(key: &'static str, kind: &str, name: &str, names: &HashSet<&str>) -> Checked {
    if names.contains(name) {
        return Ok(());
    }
    let mut sorted: Vec<&str> = names.iter().copied().collect();
    sorted.sort_unstable();
    Err((key, unknown(kind, name, sorted.into_iter())))
}

fn new_name<'a>(name: &'a str, names: &mut HashSet<&'a str>) -> Checked {
    require(!name.trim().is_empty(), "name", "is missing")?;
    require(names.insert(name), "name", &format!("repeats `{name}`"))
}

fn section(section: &'static str, check: impl FnOnce() -> Checked) -> Result<(), Fault> {
    check().map_err(|(key, message)| Fault {
        place: (section, 0, key),
        message: format!("{section}: {message}"),
    })
}

fn list<'a, T>(
    section: &'static str,
    items: &'a [T],
    mut check: impl FnMut(&'a T) -> Checked,
) -> Result<(), Fault> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(item).map_err(|(key, message)| Fault {
            place: (section, index, key),
            message: format!("entry {} of {section}: {message}", index + 1),
        })
    })
}

pub(super) fn check(site: &Site) -> Result<(), Fault> {
    settings(site)?;
    let mut types = HashSet::new();
    list("node_types", &site.node_types, |node| {
        new_name(&node.name, &mut types)?;
        node_type(node)
    })?;
    section("node_types", || size(site))?;

    let mut qos_names = HashSet::new();
    list("qos", &site.qos, |qos| new_name(&qos.name, &mut qos_names))?;
    list("qos", &site.qos, |qos| {
        let factor = qos.usage_factor;
        require(
            (0.0..=1e9).contains(&factor),
            "usage_factor",
            "must be from 0 to 1e9",
        )?;
        time("preempt_exempt_time", qos.preempt_exempt_time, 0.0)?;
        for other in &qos.preempts {
            known("preempts", "QOS", other, &qos_names)?;
        }
        require(
            !preempts_itself(site, qos),
            "preempts",
            "leads back to its own QOS",
        )?;
        let sets = [
            ("total", &qos.total),
            ("per_account", &qos.per_account),
            ("per_user", &qos.per_user),
        ];
        limits(&sets, &qos.per_job)
    })?;

    let (mut partitions, mut defaults) = (HashSet::new(), 0);
    list("partitions", &site.partitions, |partition| {
        defaults += u32::from(partition.default);
        require(defaults <= 1, "default", "is true of another partition too")?;
        let mut names = std::iter::once(&partition.name).chain(&partition.aliases);
        names.try_for_each(|name| new_name(name, &mut partitions))?;
        for name in &partition.node_types {
            known("node_types", "node type", name, &types)?;
        }
        if let Some(name) = &partition.qos {
            known("qos", "QOS", name, &qos_names)?;
        }
        time("max_time", partition.max_time, 0.0)?;
        time("default_time", partition.default_time, 0.0)?;
        tres("billing", &partition.billing, f64::MIN)
    })?;
    associations(site, &qos_names)?;
    let sizes = site
        .node_types
        .iter()
        .map(|node| (&*node.name, node.count))
        .collect();
    list("calendar", &site.calendar, |entry| {
        closure(entry, &types, &sizes)
    })
}

fn settings(site: &Site) -> Result<(), Fault> {
    let (main, backfill, priority) = (&site.scheduler, &site.backfill, &site.priority);
    section("scheduler", || {
        require(
            main.main_pass || backfill.enabled,
            "main_pass",
            "and backfill cannot both be off",
        )?;
        if let Some(name) = &main.policy {
            let policy = name.parse::<crate::policy::Factory>();
            policy.map_err(|error| ("policy", error.to_string()))?;
        }
        moment("started", main.started)?;
        time("interval", main.interval, 1.0)?;
        time("submit_delay", main.submit_delay, 0.0)?;
        time("over_time_limit", main.over_time_limit, 0.0)?;
        time("requeue_delay", main.requeue_delay, 0.0)?;
        counts(&[
            ("partition_depth", main.partition_depth),
            ("max_starts", main.max_starts),
        ])
    })?;
    section("backfill", || {
        time("interval", backfill.interval, 1.0)?;
        time("window", backfill.window, 1.0)?;
        time("resolution", backfill.resolution, 1.0)?;
        time("min_age", backfill.min_age, 0.0)?;
        counts(&[
            ("max_jobs", Some(backfill.max_jobs)),
            ("max_jobs_per_user", backfill.max_jobs_per_user),
            (
                "max_jobs_per_association",
                backfill.max_jobs_per_association,
            ),
            ("max_jobs_per_partition", backfill.max_jobs_per_partition),
            (
                "max_jobs_per_user_and_partition",
                backfill.max_jobs_per_user_and_partition,
            ),
            ("max_starts", backfill.max_starts),
            ("max_slices", backfill.max_slices),
        ])
    })?;
    section("priority", || {
        time("max_age", priority.max_age, 0.0)?;
        time("half_life", priority.half_life, 0.0)?;
        time("period", priority.period, 1.0)?;
        counts(&[("dampening", Some(priority.dampening))])?;
        tres("tres", &priority.tres, f64::MIN)
    })?;
    section("preemption", || {
        time("exempt_time", site.preemption.exempt_time, 0.0)
    })
}

/// Jobs that could preempt each other in a circle might never end.
fn preempts_itself(site: &Site, qos: &Qos) -> bool {
    let mut reached: HashSet<&str> = HashSet::new();
    let mut pending: Vec<&String> = qos.preempts.iter().collect();
    while let Some(name) = pending.pop() {
        if reached.insert(name) {
            let next = site.qos.iter().find(|other| other.name == *name);
            pending.extend(next.iter().flat_map(|other| &other.preempts));
        }
    }
    reached.contains(&*qos.name)
}

fn node_type(node: &NodeType) -> Checked {
    require(!node.name.contains('['), "name", "cannot hold a `[`")?;
    counts(&[("cores", Some(node.cores))])?;
    let memory = node
        .memory_mb
        .is_none_or(|size| (1..u32::MAX.into()).contains(&size));
    require(memory, "memory_mb", "must be from 1 to 4,294,967,294")?;
    let (models, each) = (NodeType::MAX_GPU_MODELS, NodeType::MAX_GPUS);
    let gpus = node.gpus.len() <= models && node.gpus.values().all(|&count| count <= each);
    require(
        gpus,
        "gpus",
        &format!("may have {models} models, and {each} GPUs of each"),
    )?;
    let amounts = [
        ("price", node.price),
        ("idle_watts", node.idle_watts),
        ("busy_watts", node.busy_watts),
    ];
    amounts.into_iter().try_for_each(|(key, amount)| {
        let holds = amount.is_none_or(|amount| amount.is_finite() && amount >= 0.0);
        require(holds, key, "must be 0 or more")
    })
}

fn size(site: &Site) -> Checked {
    let fault = if site.nodes() == 0 {
        "a site needs at least one node".to_owned()
    } else if site.nodes() > Site::MAX_NODES || site.cores() > u32::MAX.into() {
        format!(
            "a site may have {} nodes and {} cores",
            Site::MAX_NODES,
            u32::MAX
        )
    } else if site
        .node_types
        .len()
        .max(site.partitions.len())
        .max(site.qos.len())
        > Site::MAX_TYPES
    {
        format!(
            "a site may have {} node types, and as many partitions and QOS",
            Site::MAX_TYPES
        )
    } else {
        return Ok(());
    };
    Err(("count", fault))
}

fn associations(site: &Site, qos_names: &HashSet<&str>) -> Result<(), Fault> {
    let accounts = site
        .associations
        .iter()
        .filter(|entry| entry.user.is_none());
    let parents: HashMap<&str, Option<&str>> = accounts
        .map(|entry| (&*entry.account, entry.parent.as_deref()))
        .collect();
    let names: HashSet<&str> = parents.keys().copied().chain([Association::ROOT]).collect();
    let mut seen = HashSet::new();
    list("associations", &site.associations, |entry| {
        require(!entry.account.is_empty(), "account", "is missing")?;
        let is_new = seen.insert((&entry.account, &entry.user, &entry.partition));
        require(
            is_new,
            "account",
            &format!("repeats an association of `{}`", entry.account),
        )?;
        if let Some(name) = &entry.default_qos {
            known("default_qos", "QOS", name, qos_names)?;
        }
        let is_account = entry.user.is_none();
        require(
            !is_account || entry.partition.is_none(),
            "partition",
            "needs a `user`",
        )?;
        if let Some(parent) = &entry.parent {
            let may_have_one = is_account && entry.account != Association::ROOT;
            require(may_have_one, "parent", "is only for accounts below `root`")?;
            known("parent", "account", parent, &names)?;
            let mut above = std::iter::successors(Some(&**parent), |name| *parents.get(name)?);
            let depth = Site::MAX_ACCOUNT_DEPTH;
            let rule = format!("leads in a circle, or through more than {depth} accounts");
            require(above.nth(depth).is_none(), "parent", &rule)?;
        }
        limits(
            &[("total", &entry.total), ("per_user", &entry.per_user)],
            &entry.per_job,
        )
    })
}

fn moment(key: &'static str, moment: Option<Moment>) -> Checked {
    let holds = moment.is_none_or(|moment| match moment {
        Moment::Unix(time) => (-6e10..=2.5e11).contains(&time),
        Moment::Trace(time) => time.abs() <= Simulator::MAX_TIME,
    });
    require(holds, key, "is out of range")
}

fn closure(entry: &Closure, types: &HashSet<&str>, sizes: &HashMap<&str, u32>) -> Checked {
    moment("start", entry.start)?;
    moment("end", entry.end)?;
    match entry.start.zip(entry.end) {
        Some(
            (Moment::Unix(start), Moment::Unix(end)) | (Moment::Trace(start), Moment::Trace(end)),
        ) => {
            require(start <= end, "end", "is before `start`")?;
        }
        Some(_) => require(
            false,
            "end",
            "and `start` must both be dates, or both be seconds",
        )?,
        None => {}
    }
    for nodes in &entry.nodes {
        known("nodes", "node type", &nodes.node_type, types)?;
        let count = sizes[&*nodes.node_type];
        let exist = (nodes.numbers.as_ref())
            .is_none_or(|range| !range.is_empty() && *range.start() >= 1 && *range.end() <= count);
        require(
            exist,
            "nodes",
            &format!("names `{nodes}`, but that type has nodes 1 to {count}"),
        )?;
    }
    Ok(())
}
