//! What holds for any site, any jobs and any policy.

use std::collections::HashMap;

use gridloom_batch::policy::Builtin;
use gridloom_cluster::policy::{Factory, Pooled};
use gridloom_cluster::{
    Array, Attempt, ClosureKind, Dependency, Ending, Job, Memory, NodeType, Outcome, Resources,
    Simulator, Site,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{by, job, outcomes_under, starts_of};

const SITE: &str = "
version = 1
node_types = [
    { name = 'cpu', count = 3, cores = 4, memory_mb = 1000 },
    { name = 'thin', count = 66, cores = 1, weight = 3 },
    { name = 'gpu', count = 2, cores = 6, memory_mb = 2000, gpus = { a = 2, b = 1 }, weight = 2 },
]
partitions = [
    { name = 'all', node_types = ['cpu', 'gpu'], tier = 2 },
    { name = 'gpu', node_types = ['gpu'], tier = 3 },
    { name = 'low', node_types = ['cpu', 'thin', 'gpu'] },
]
qos = [
    { name = 'normal', priority = 1, per_user.tres.cpu = 12, preempts = ['small'] },
    { name = 'small', total = { jobs = 2, tres.node = 3 } },
]
associations = [{ account = 'root', total.tres.'gres/gpu' = 4 }]
calendar = [
    { kind = 'outage', start = 200, end = 300, nodes = ['cpu[1-2]'] },
    { kind = 'drain', start = 100, end = 500, nodes = ['gpu[1]'] },
    { kind = 'reservation', start = 600, end = 700 },
    { kind = 'absent', end = 250, nodes = ['thin[60-66]'] },
    { kind = 'absent', start = 800, nodes = ['cpu[3]'] },
]
";

const CHANGES: &[(&str, &str)] = &[
    ("scheduler.whole_nodes", "true"),
    ("scheduler.least_loaded", "true"),
    ("scheduler.depth", "2"),
    ("scheduler.requeue_delay", "0"),
    ("scheduler.over_time_limit", "30"),
    ("backfill.enabled", "false"),
    ("backfill.max_jobs", "3"),
    ("backfill.resolution", "1"),
    ("priority.fair_share", "1000"),
    ("priority.size", "1000"),
    ("priority.period", "60"),
    ("preemption.by", "partition"),
    ("preemption.by", "qos"),
    ("preemption.mode", "cancel"),
];

fn sites() -> impl Strategy<Value = Site> {
    let site = Site::parse(SITE).unwrap();
    vec(select(CHANGES), 0..6).prop_map(move |changes| {
        let mut site = site.clone();
        changes
            .iter()
            .for_each(|(path, value)| site.set(path, value).unwrap());
        site
    })
}

fn workloads() -> impl Strategy<Value = Vec<Job>> {
    let times = (select(&[0_u8, 0, 1, 7, 40][..]), 0..200_u8, 1..250_u8);
    let size = (
        1..10_u32,
        0..3_u32,
        select(&[0, 0, 0, 1, 3][..]),
        0..600_u64,
    );
    vec((times, size, 0..12_usize, 0..14_u64), 1..50).prop_map(|draws| {
        let mut submit = 0.0;
        let jobs = draws.into_iter().zip(0..).map(
            |((times, (cores, nodes, gpus, memory), names, twist), id)| {
                submit += f64::from(times.0);
                let job = job(id, submit, cores, times.1.into()).with_gpus(gpus);
                let mut job = by(["ada", "bo"][names % 2], job)
                    .with_partition(["all", "gpu", "low"][names % 3]);
                (job.base.requested_time, job.base.nodes) = (Some(times.2.into()), Some(nodes));
                job.qos = (names > 8).then(|| "small".into());
                job.memory = Some(if nodes > 0 {
                    Memory::PerNode(memory)
                } else {
                    Memory::PerCore(memory)
                });
                match twist {
                    0 => job.dependencies.push(Dependency::Ended((id / 2).into())),
                    1 => job
                        .dependencies
                        .push(Dependency::Started(id.saturating_sub(1).into())),
                    2 => job.base.eligible = Some(submit + 50.0),
                    3 | 4 => job.array = Some(Array::new("array", Some(1))),
                    5 => job.cancel_after = Some(30.0),
                    6 => (job.cancel_after, job.base.run_time) = (Some(90.0), None),
                    7 => job.exclusive = true,
                    8 => job.partitions.push("low".into()),
                    _ => {}
                }
                job
            },
        );
        jobs.collect()
    })
}

fn policies() -> impl Strategy<Value = Factory> {
    let batch = select(Builtin::ALL).prop_map(|policy| policy.name().parse().unwrap());
    prop_oneof![2 => Just(Factory::default()), 1 => batch]
}

/// Checks the nodes and the limits of `SITE` against the attempts that are under way at `time`.
fn check_moment(site: &Site, jobs: &[Job], outcomes: &[Outcome], time: f64) {
    let mut on_node: HashMap<u32, (&NodeType, Resources)> = HashMap::new();
    let (mut counts, mut small_nodes) = (HashMap::<String, u32>::new(), Vec::new());
    for (job, outcome) in jobs.iter().zip(outcomes) {
        let Some(attempt) = outcome
            .attempts
            .iter()
            .find(|attempt| (attempt.start..attempt.end).contains(&time))
        else {
            continue;
        };
        let mut count = |name: &str, amount| *counts.entry(name.into()).or_default() += amount;
        count("array", job.array.is_some().into());
        count("small", job.qos.is_some().into());
        for (share, node) in attempt
            .shares
            .iter()
            .flat_map(|share| share.nodes().map(move |node| (share, node)))
        {
            let held = &mut on_node
                .entry(node)
                .or_insert((&site.node_types[share.node_type], Resources::default()))
                .1;
            held.cores += share.cores;
            held.memory_mb += share.memory_mb;
            held.gpus += u64::from(share.gpus);
            count("gpus", share.gpus);
            match job.qos {
                Some(_) => small_nodes.push(node),
                None => count(&job.base.user.clone().unwrap().to_string(), share.cores),
            }
        }
    }
    for (node, held) in on_node.values() {
        let fits = held.cores <= node.cores
            && held.gpus <= node.gpu_count()
            && node.memory_mb.is_none_or(|size| held.memory_mb <= size);
        assert!(fits, "{held:?} on {node:?} at {time}");
    }
    small_nodes.sort_unstable();
    small_nodes.dedup();
    assert!(small_nodes.len() <= 3);
    for (name, most) in [
        ("array", 1),
        ("small", 2),
        ("gpus", 4),
        ("ada", 12),
        ("bo", 12),
    ] {
        assert!(counts.get(name) <= Some(&most), "{name} at {time}");
    }
}

fn check_calendar(site: &Site, job: &Job, attempt: &Attempt) {
    let first_of = |name: &str| {
        site.node_types
            .iter()
            .take_while(|node| node.name != name)
            .map(|node| node.count)
            .sum::<u32>()
    };
    for closure in &site.calendar {
        let closes = |node: u32| {
            closure.nodes.is_empty()
                || (closure.nodes.iter()).any(|nodes| {
                    nodes
                        .numbers
                        .clone()
                        .unwrap()
                        .any(|number| first_of(&nodes.node_type) + number - 1 == node)
                })
        };
        let start = closure
            .start
            .map_or(f64::MIN, |moment| moment.on_trace(0.0));
        let end = closure.end.map_or(f64::MAX, |moment| moment.on_trace(0.0));
        let reach = match closure.kind {
            ClosureKind::Reservation => attempt.start + job.base.requested_time.unwrap(),
            ClosureKind::Outage => attempt.end,
            _ => attempt.start,
        };
        let overlaps = attempt.start < end
            && (reach > start || attempt.start == start && reach > attempt.start - 1.0);
        assert!(
            !overlaps
                || !attempt
                    .shares
                    .iter()
                    .flat_map(|share| share.nodes())
                    .any(closes),
            "{attempt:?} in {closure:?}"
        );
    }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap())))]

    #[test]
    fn nothing_is_overcommitted_early_or_lost(site in sites(), jobs in workloads(), policy in policies()) {
        let mut outcomes: Vec<Outcome> = Vec::new();
        let summary = Simulator::new(&site).unwrap().run(&jobs, policy.build(), &mut outcomes).unwrap();
        outcomes.sort_by(|a, b| a.base.id.cmp(&b.base.id));
        prop_assert!(outcomes.iter().map(|job| &job.base.id).eq(jobs.iter().map(|job| &job.base.id)));
        prop_assert_eq!(summary.completed + summary.killed + summary.rejected + summary.skipped, jobs.len() as u64);

        for (job, outcome) in jobs.iter().zip(&outcomes) {
            for attempt in &outcome.attempts {
                check_moment(&site, &jobs, &outcomes, attempt.start);
                check_calendar(&site, job, attempt);
                prop_assert!(attempt.start >= job.base.eligible.unwrap_or(job.base.submit));
                let (Dependency::Ended(other) | Dependency::Started(other)) = job.dependencies.first().unwrap_or(&Dependency::Singleton(0.into())).clone() else { continue };
                let other = &outcomes[other.as_number().unwrap() as usize];
                let times = other.attempts.first().zip(other.attempts.last()).filter(|_| other.base.id != job.base.id);
                let ended = matches!(job.dependencies[0], Dependency::Ended(_));
                prop_assert!(times.is_none_or(|(first, last)| attempt.start >= if ended { last.end } else { first.start }), "too early");
            }
            if let Some(wait) = outcome.base.wait() {
                prop_assert!((outcome.causes.total() - wait).abs() < 1e-6, "{:?}", outcome);
                prop_assert!(Some(outcome.held.cores) >= job.base.processors);
            }
            prop_assert!(outcome.ending != Ending::Completed || outcome.base.run_time() == job.base.run_time);
        }
    }

    #[test]
    fn stepping_and_forking_change_nothing(site in sites(), jobs in workloads(), policy in policies(), stops in vec(0..900_u16, 0..6)) {
        let simulator = Simulator::new(&site).unwrap();
        let (mut whole, mut stepped): (Vec<Outcome>, Vec<Outcome>) = Default::default();
        let summary = simulator.run(&jobs, policy.build(), &mut whole).unwrap();

        let mut simulation = simulator.start(policy.build()).unwrap();
        for same_time in jobs.chunk_by(|a, b| a.base.submit == b.base.submit).rev() {
            same_time.iter().try_for_each(|job| simulation.submit(job)).unwrap();
        }
        for stop in stops {
            simulation.run_until(simulation.now().max(f64::from(stop) / 2.0), &mut stepped).unwrap();
            simulation.step(&mut stepped).unwrap();
        }
        let mut forked = stepped.clone();
        prop_assert_eq!(&simulation.fork().unwrap().finish(&mut forked).unwrap(), &summary);
        for other in ["slurm", "easy"] {
            let other = simulation.fork_with(other.parse::<Factory>().unwrap().build());
            prop_assert_eq!(other.unwrap().finish(()).unwrap().read, summary.read);
        }
        prop_assert_eq!(simulation.finish(&mut stepped).unwrap(), summary);
        prop_assert_eq!(&stepped, &whole);
        prop_assert_eq!(&forked, &whole);

        let (mut simulation, mut fed) = (simulator.start(policy.build()).unwrap(), Vec::new());
        for job in &jobs {
            simulation.run_until(job.base.submit, &mut fed).unwrap();
            simulation.submit(job).unwrap();
        }
        simulation.finish(&mut fed).unwrap();
        prop_assert_eq!(&fed, &whole);
    }

    #[test]
    fn on_identical_nodes_a_batch_policy_starts_jobs_as_in_a_pool(
        draws in vec((select(&[0_u8, 0, 1, 30][..]), 1..20_u32, 0..90_u8, 0..120_u8), 1..60),
        (cores, whole_nodes) in (1..5_u32, any::<bool>()),
    ) {
        let mut submit = 0.0;
        let jobs: Vec<Job> = (draws.into_iter().zip(0..)).map(|((gap, width, run_time, limit), id)| {
            submit += f64::from(gap);
            let mut job = by(["ada", "bo"][id as usize % 2], job(id, submit, width, run_time.into()));
            job.base.requested_time = (limit > 9).then_some(limit.into());
            job
        }).collect();
        let mut site = Site::new("flat").with_node_type(NodeType::new("n", 9, cores));
        site.scheduler.whole_nodes = whole_nodes;
        let pool = match whole_nodes {
            true => gridloom_batch::Simulator::new(9).with_rules(gridloom_batch::Rules::new().with_cores_per_node(cores)),
            false => gridloom_batch::Simulator::new(9 * cores),
        };
        for policy in [Builtin::Fcfs, Builtin::Easy, Builtin::Conservative] {
            let mut expected = vec![-1.0; jobs.len()];
            let note = |job: &gridloom_core::JobOutcome| {
                expected[job.id.as_number().unwrap() as usize] = job.execution.as_ref().map_or(-1.0, |run| run.start);
            };
            pool.run(jobs.iter().map(|job| &job.base), policy.build(), note).unwrap();
            prop_assert_eq!(starts_of(&outcomes_under(&site, &jobs, Pooled::new(policy.into()))), expected, "{}", policy);
        }
    }
}
