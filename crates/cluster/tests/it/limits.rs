//! The limits of associations and QOS.

use gridloom_cluster::{Cause, Ending, Job, Memory, Rejection, Site};

use crate::support::{by, changed, job, outcomes, site, starts, with};

const ACCOUNTS: &str = "
[[qos]]
name = 'normal'
[[qos]]
name = 'of-partition'
[[partitions]]
name = 'p'
node_types = ['n']
qos = 'of-partition'
[[associations]]
account = 'science'
[[associations]]
account = 'physics'
parent = 'science'
[[associations]]
account = 'physics'
user = 'ada'
";

/// Jobs of 2 cores and a minute: two of Ada's and one of Bo's in physics, and Cy's in no account.
fn jobs() -> Vec<Job> {
    let physics = |id, user| by(user, job(id, 0.0, 2, 60.0)).with_account("physics");
    vec![
        by("ada", job(1, 0.0, 2, 60.0)),
        physics(2, "ada"),
        physics(3, "bo"),
        by("cy", job(4, 0.0, 2, 60.0)),
    ]
}

fn limited(limits: &[(&str, &str)]) -> Site {
    limits
        .iter()
        .fold(site(4, ACCOUNTS), |site, (path, value)| {
            with(&site, path, value)
        })
}

#[test]
fn each_limit_holds_its_own_jobs_and_no_others() {
    for (path, value, expected) in [
        ("qos.normal.total.jobs", "3", [0, 0, 0, 60]),
        ("qos.normal.per_user.jobs", "1", [0, 60, 0, 0]),
        ("qos.normal.per_user.submitted_jobs", "1", [0, 60, 0, 0]),
        ("qos.normal.per_account.tres.cpu", "5", [0, 0, 60, 0]),
        (
            "qos.of-partition.total.tres.billing",
            "2",
            [0, 60, 120, 180],
        ),
        ("qos.normal.total.tres.node", "1", [0, 0, 60, 60]),
        ("associations.science.total.tres.cpu", "2", [0, 60, 120, 0]),
        ("associations.science.per_user.jobs", "1", [0, 60, 0, 0]),
        (
            "associations.physics/ada.total.running_minutes.cpu",
            "2",
            [0, 60, 0, 0],
        ),
    ] {
        let site = limited(&[(path, value)]);
        let ran = outcomes(&site, &jobs());
        let waits: Vec<_> = ran
            .iter()
            .map(|job| (job.base.wait().unwrap(), job.causes[Cause::Limit]))
            .collect();
        assert_eq!(
            waits,
            expected.map(|wait| (f64::from(wait), f64::from(wait))),
            "{path}"
        );
        assert_eq!(
            starts(&with(&site, "scheduler.enforce_limits", "false"), &jobs()),
            [0.0; 4]
        );
    }
}

#[test]
fn the_partitions_qos_goes_before_the_jobs_and_that_before_the_association() {
    let second_start = |limits: &[(&str, &str)]| starts(&limited(limits), &jobs())[1];
    let (strict, loose) = (
        ("qos.normal.per_user.jobs", "1"),
        ("qos.of-partition.per_user.jobs", "2"),
    );
    assert_eq!(second_start(&[strict, loose]), 0.0);
    assert_eq!(
        second_start(&[strict, loose, ("qos.normal.over_partition_qos", "true")]),
        60.0
    );
    assert_eq!(
        second_start(&[("associations.physics.per_user.jobs", "1"), loose]),
        0.0
    );
    assert_eq!(
        second_start(&[
            ("associations.science.total.jobs", "1"),
            ("associations.physics.total.jobs", "9")
        ]),
        60.0
    );
}

#[test]
fn a_job_that_passes_a_limit_alone_is_rejected() {
    for (path, value) in [
        ("qos.normal.per_job.time", "59"),
        ("qos.normal.per_job.tres.cpu", "1"),
        ("qos.normal.per_job.tres_per_node.cpu", "1"),
        ("qos.normal.per_job.min_tres.cpu", "3"),
        ("qos.normal.total.tres.cpu", "1"),
        ("associations.science.per_job.minutes.cpu", "1"),
        ("associations.science.per_user.jobs", "0"),
    ] {
        let ending = &outcomes(&limited(&[(path, value)]), &jobs())[0].ending;
        assert!(
            matches!(ending, Ending::Rejected(Rejection::Limit(_))),
            "{path}"
        );
    }
}

#[test]
fn a_budget_of_minutes_comes_back_only_with_decay() {
    let jobs = [
        by("ada", job(1, 0.0, 2, 60.0)),
        by("ada", job(2, 0.0, 2, 60.0)),
    ];
    for budget in [
        ("qos.normal.total.minutes.cpu", "3"),
        ("qos.normal.total.time", "90"),
    ] {
        let for_ever = outcomes(&limited(&[budget, ("priority.half_life", "0")]), &jobs);
        assert_eq!(for_ever[1].ending, Ending::Rejected(Rejection::LimitUsedUp));
        // Half of the first job's use must fade, which takes a day; it is looked at every 5 minutes.
        let start = starts(&limited(&[budget, ("priority.half_life", "1d")]), &jobs)[1];
        assert!((86_430.0..86_790.0).contains(&start), "{start}");
    }
}

#[test]
fn a_job_is_stopped_at_its_time_limit_and_its_grace() {
    let jobs = [changed(job(1, 0.0, 1, 60.0), |job| {
        job.base.run_time = Some(500.0)
    })];
    for (grace, run_time) in [("0", 60.0), ("2m", 180.0)] {
        let ran = &outcomes(
            &with(&site(1, ""), "scheduler.over_time_limit", grace),
            &jobs,
        )[0];
        assert_eq!(
            (&ran.ending, ran.base.run_time()),
            (&Ending::TimedOut, Some(run_time))
        );
    }
}

#[test]
fn a_usage_factor_scales_what_a_job_takes_from_a_budget() {
    // Each job needs room for two core-minutes, and takes the factor times that.
    let jobs = [1, 2].map(|id| by("ada", job(id, 0.0, 2, 60.0)));
    let second_start = |budget, factor| {
        let factor = ("qos.normal.usage_factor", factor);
        starts(
            &limited(&[budget, factor, ("priority.half_life", "0")]),
            &jobs,
        )[1]
    };
    let spent = ("qos.normal.total.minutes.cpu", "3");
    assert_eq!(
        ["1", "0.5"].map(|factor| second_start(spent, factor)),
        [-1.0, 0.0]
    );
    let running = ("qos.normal.total.running_minutes.cpu", "4");
    assert_eq!(
        ["1", "2"].map(|factor| second_start(running, factor)),
        [0.0, 60.0]
    );
}

#[test]
fn a_qos_lifts_a_partitions_most_and_fewest_nodes_apart() {
    let on = |nodes: u32| {
        changed(job(nodes.into(), 0.0, nodes, 9.0), |job| {
            job.base.nodes = Some(nodes)
        })
    };
    for (flag, expected) in [
        ("qos.normal.over_partition_nodes", [-1.0, 0.0]),
        ("qos.normal.under_partition_nodes", [0.0, -1.0]),
    ] {
        let bounds = [
            ("partitions.p.min_nodes", "2"),
            ("partitions.p.max_nodes", "2"),
        ];
        let site = limited(&[bounds[0], bounds[1], (flag, "true")]);
        assert_eq!(starts(&site, &[on(1), on(3)]), expected, "{flag}");
    }
}

#[test]
fn an_exclusive_job_counts_for_all_the_cores_but_only_the_memory_that_it_asks_for() {
    let site = limited(&[
        ("node_types.n.memory_mb", "1000"),
        ("qos.normal.total.tres.mem", "1000"),
    ]);
    let asked = [Some(Memory::PerNode(300)), Some(Memory::PerCore(100)), None];
    let jobs: Vec<Job> = (asked.into_iter().zip(1..))
        .map(|(memory, id)| {
            changed(job(id, 0.0, 1, 60.0), |job| {
                (job.exclusive, job.memory) = (true, memory)
            })
        })
        .collect();
    let held: Vec<_> = outcomes(&site, &jobs)
        .iter()
        .map(|job| (job.held.cores, job.held.memory_mb, job.base.wait().unwrap()))
        .collect();
    assert_eq!(held, [(4, 300, 0.0), (4, 400, 0.0), (4, 1000, 60.0)]);
}
