//! What holds a job back, what rejects it, and what its wait is put down to.

use gridloom_cluster::policy::{Decisions, Manual, Policy, Pooled, Slurm};
use gridloom_cluster::{
    Array, Cause, Dependency, Ending, Error, Gpus, Job, Memory, Outcome, Rejection, Simulator,
};

use crate::support::{changed, job, outcomes, outcomes_under, site, starts, starts_of, with};

const EQUIPPED: &str = "memory_mb = 1000\ngpus = { a100 = 2, t4 = 1 }\nfeatures = ['intel', 'ib']";

fn causes(outcome: &Outcome) -> Vec<(Cause, f64)> {
    outcome
        .causes
        .iter()
        .filter(|&(_, seconds)| seconds != 0.0)
        .collect()
}

#[test]
fn a_wait_is_divided_as_its_cause_changes() {
    let jobs = [
        job(1, 0.0, 1, 300.0).with_memory(Memory::PerNode(900)),
        job(2, 0.0, 1, 200.0).with_gpus(3),
        job(3, 0.0, 2, 100.0),
        job(4, 0.0, 2, 50.0).with_memory(Memory::PerCore(100)),
    ];
    assert_eq!(
        causes(&outcomes(&site(1, EQUIPPED), &jobs)[3]),
        [(Cause::Cores, 100.0), (Cause::Memory, 200.0)]
    );
    let jobs = [
        jobs[1].clone(),
        job(3, 0.0, 1, 9.0).with_gpus(1),
        job(4, 0.0, 1, 500.0),
    ];
    let ran = outcomes(&site(1, EQUIPPED), &jobs);
    assert_eq!(
        [causes(&ran[1]), causes(&ran[2])],
        [[(Cause::Gpus, 200.0)], [(Cause::Priority, 200.0)]]
    );
}

#[test]
fn memory_has_a_default_and_may_go_untracked() {
    let site = with(
        &site(1, EQUIPPED),
        "scheduler.default_memory.per_core_mb",
        "400",
    );
    let jobs = [1, 2, 3].map(|id| job(id, 0.0, 1, 60.0));
    assert_eq!(starts(&site, &jobs), [0.0, 0.0, 60.0]);
    assert_eq!(
        starts(&with(&site, "scheduler.track_memory", "false"), &jobs),
        [0.0; 3]
    );
}

#[test]
fn gpus_are_counted_by_model() {
    let of = |id, model: &str| {
        changed(job(id, 0.0, 1, 60.0), |job| {
            job.gpus = Some(Gpus::new(1, Some(model.into())))
        })
    };
    assert_eq!(
        starts(
            &site(1, EQUIPPED),
            &[of(1, "a100"), of(2, "T4"), of(3, "t4")]
        ),
        [0.0, 0.0, 60.0]
    );
}

#[test]
fn a_job_that_could_never_run_is_rejected_and_blocks_nothing() {
    let site = site(
        2,
        &format!("{EQUIPPED}\n[[partitions]]\nname = 'p'\nnode_types = ['n']\nmax_time = '1h'"),
    );
    let small = || job(1, 0.0, 1, 60.0);
    let needing = |features: &str| changed(small(), |job| job.features = Some(features.into()));
    let cases = [
        (job(1, 0.0, 9, 60.0), Rejection::Cores("p".into())),
        (
            changed(job(1, 0.0, 5, 60.0), |job| job.base.nodes = Some(1)),
            Rejection::Cores("p".into()),
        ),
        (
            small().with_memory(Memory::PerNode(1001)),
            Rejection::Memory("p".into()),
        ),
        (small().with_gpus(4), Rejection::Gpus("p".into())),
        (needing("intel&(amd|opa)"), Rejection::Features("p".into())),
        (
            small().with_partition("q"),
            Rejection::UnknownPartition("q".into()),
        ),
        (
            job(1, 0.0, 1, 3601.0),
            Rejection::Limit("the limit of partition `p` on a job's time".into()),
        ),
    ];
    for (impossible, reason) in cases {
        let (jobs, mut ran) = ([impossible, job(2, 0.0, 8, 60.0)], Vec::new());
        let results = Simulator::new(&site)
            .unwrap()
            .measure(&jobs, Slurm::new(), &mut ran)
            .unwrap();
        assert_eq!(
            (&ran[0].ending, ran[1].base.wait()),
            (&Ending::Rejected(reason.clone()), Some(0.0))
        );
        assert_eq!(
            (
                results.pool.summary.rejected,
                &results.site.rejections[0].reason
            ),
            (1, &reason.to_string())
        );
    }
    assert_eq!(starts(&site, &[needing("(amd|intel)&ib")]), [0.0]);
}

#[test]
fn unlike_nodes_share_a_job_unevenly() {
    let site = site(1, "[[node_types]]\nname = 'big'\ncount = 1\ncores = 12");
    let held = outcomes(
        &site,
        &[changed(job(1, 0.0, 16, 60.0), |job| {
            job.base.nodes = Some(2)
        })],
    )[0]
    .held;
    assert_eq!((held.nodes, held.cores), (2, 16));
}

#[test]
fn dependencies_holds_and_throttles_keep_jobs_out_of_the_queue() {
    let task = |id| {
        changed(job(id, 0.0, 1, 100.0), |job| {
            job.array = Some(Array::new("array", Some(2)))
        })
    };
    let jobs = [
        task(1),
        task(2),
        task(3),
        job(4, 0.0, 1, 10.0).with_dependency(Dependency::Started(3.into())),
        job(5, 0.0, 1, 10.0).with_dependency(Dependency::Ended("array".into())),
        changed(job(6, 0.0, 1, 10.0), |job| job.base.eligible = Some(360.0))
            .with_dependency(Dependency::Ended(1.into())),
        job(7, 0.0, 1, 10.0)
            .with_dependency(Dependency::Ended("long gone".into()))
            .with_dependency(Dependency::Singleton("x".into())),
        job(8, 0.0, 1, 10.0).with_dependency(Dependency::Singleton("x".into())),
    ];
    let ran = outcomes(&site(4, "[scheduler]\ninterval = 20"), &jobs);
    assert_eq!(
        starts_of(&ran),
        [0.0, 0.0, 100.0, 120.0, 200.0, 360.0, 0.0, 10.0]
    );
    assert_eq!(causes(&ran[2]), [(Cause::Limit, 100.0)]);
    assert_eq!(
        causes(&ran[5]),
        [(Cause::Dependency, 100.0), (Cause::Hold, 260.0)]
    );
}

#[test]
fn a_job_cancelled_in_the_queue_holds_its_place_until_then() {
    let cancelled = |cores| {
        changed(job(2, 0.0, cores, 60.0), |job| {
            (job.base.run_time, job.cancel_after) = (None, Some(120.0))
        })
    };
    let site = site(1, "[backfill]\nenabled = false");
    let ran = outcomes(
        &site,
        &[job(1, 0.0, 1, 500.0), cancelled(4), job(3, 0.0, 1, 9.0)],
    );
    assert_eq!(
        (starts_of(&ran), &ran[1].ending),
        (vec![0.0, -1.0, 120.0], &Ending::Cancelled)
    );
    assert_eq!(
        starts(&site, &[cancelled(4), job(3, 0.0, 1, 9.0)]),
        [-1.0, 0.0]
    );
}

#[test]
fn only_its_own_jobs_run_in_a_reservation() {
    let site = site(
        1,
        "[[calendar]]\nkind = 'reservation'\nname = 'course'\nstart = 120\nend = 240",
    );
    let own = changed(job(3, 0.0, 1, 50.0), |job| {
        job.reservation = Some("course".into())
    });
    let ran = outcomes(&site, &[job(1, 0.0, 1, 121.0), job(2, 0.0, 1, 120.0), own]);
    assert_eq!(starts_of(&ran), [240.0, 0.0, 120.0]);
    assert_eq!(causes(&ran[0]), [(Cause::Reservation, 240.0)]);
}

#[test]
fn an_outage_stops_jobs_and_a_drain_does_not() {
    let closed = |kind: &str| {
        site(
            1,
            &format!("[[calendar]]\nkind = '{kind}'\nstart = 60\nend = 600\nnodes = ['n[1]']"),
        )
    };
    let jobs = [job(1, 0.0, 1, 100.0), job(2, 70.0, 1, 100.0)];
    assert_eq!(starts(&closed("drain"), &jobs), [0.0, 600.0]);
    let ran = outcomes(&closed("outage"), &jobs);
    assert_eq!(
        causes(&ran[0]),
        [(Cause::Outage, 420.0), (Cause::Preemption, 180.0)]
    );
    let ran = outcomes(
        &with(&closed("outage"), "scheduler.requeue", "false"),
        &jobs,
    );
    assert_eq!(
        (&ran[0].ending, ran[0].base.run_time()),
        (&Ending::NodeFailure, Some(60.0))
    );
}

#[test]
fn dates_are_placed_by_the_start_time() {
    let site = site(
        1,
        "[[calendar]]\nkind = 'absent'\nend = 1970-01-02T01:00:00+01:00",
    );
    let simulator = Simulator::new(&site)
        .unwrap()
        .with_start_time(86_400.0 - 600.0);
    assert_eq!(
        simulator
            .run([job(1, 0.0, 1, 9.0)], Slurm::new(), ())
            .unwrap()
            .mean_wait_s,
        Some(600.0)
    );
}

#[test]
fn nodes_that_leave_take_their_capacity_and_the_jobs_that_needed_them() {
    let site = site(
        2,
        "[[calendar]]\nkind = 'absent'\nstart = 100\nnodes = ['n[2]']",
    );
    let jobs = [
        job(1, 0.0, 8, 100.0),
        job(2, 1.0, 8, 9.0),
        job(3, 1.0, 4, 100.0),
        job(4, 150.0, 8, 9.0),
    ];
    for policy in [
        Box::new(Slurm::new()) as Box<dyn Policy>,
        Box::new(Pooled::new("fcfs".parse().unwrap())),
    ] {
        let mut ran = Vec::new();
        let summary = Simulator::new(&site)
            .unwrap()
            .run(&jobs, policy, &mut ran)
            .unwrap();
        assert_eq!(
            (
                summary.rejected,
                summary.makespan_s,
                summary.utilisation_pct
            ),
            (2, Some(200.0), Some(100.0))
        );
        assert_eq!(ran[1].ending, Ending::Rejected(Rejection::Closed));
    }
}

#[test]
fn results_break_down_by_group_and_resource() {
    let jobs = [
        job(1, 0.0, 4, 3600.0)
            .with_account("a")
            .with_qos("q")
            .with_gpus(3),
        job(2, 0.0, 1, 3600.0)
            .with_account("b")
            .with_qos("q")
            .with_memory(Memory::PerNode(500)),
    ];
    let site = Simulator::new(&site(1, EQUIPPED))
        .unwrap()
        .measure(&jobs, Slurm::new(), ())
        .unwrap()
        .site;
    let all = &site.overall;
    assert_eq!(
        [all.cores_pct, all.memory_pct, all.gpus_pct],
        [Some(62.5), Some(25.0), Some(50.0)]
    );
    assert_eq!(
        (all.causes[Cause::Cores], all.core_hours, all.gpu_hours),
        (1800.0, 5.0, 3.0)
    );
    let rows = |groups: &[gridloom_cluster::Group]| {
        groups
            .iter()
            .map(|group| format!("{} {}", group.name, group.wait_s.unwrap().mean))
            .collect::<Vec<_>>()
    };
    assert_eq!(rows(&site.accounts), ["a 0", "b 3600"]);
    assert_eq!(rows(&site.sizes), ["1 core 3600", "2-4 cores 0"]);
    assert_eq!(
        [rows(&site.partitions), rows(&site.qos)],
        [["all 1800"], ["q 1800"]]
    );
}

#[test]
fn a_batch_policy_waits_for_what_it_cannot_see() {
    let site = site(
        1,
        &format!("{EQUIPPED}\n[[qos]]\nname = 'one'\ntotal.jobs = 1"),
    );
    let limited = |id| job(id, 0.0, 3, 50.0).with_qos("one");
    let jobs = [
        limited(1),
        changed(limited(2), |job| job.base.processors = Some(1)),
        job(3, 0.0, 1, 20.0).with_gpus(3),
        job(4, 60.0, 1, 9.0).with_gpus(3),
        job(5, 60.0, 1, 9.0).with_gpus(3),
    ];
    let ran = outcomes_under(&site, &jobs, Pooled::new("fcfs".parse().unwrap()));
    assert_eq!(starts_of(&ran), [0.0, 50.0, 0.0, 60.0, 69.0]);
}

#[test]
fn the_caller_can_decide() {
    let mut simulation = Simulator::new(&site(1, "")).unwrap().start(Manual).unwrap();
    [1, 2]
        .into_iter()
        .try_for_each(|id| simulation.submit(job(id, 0.0, 4, 60.0)))
        .unwrap();
    simulation.run_until(5.0, ()).unwrap();
    let newest_first = |decisions: &mut Decisions<'_>| {
        let queue: Vec<_> = decisions.queue().rev().map(|job| job.ticket).collect();
        assert_eq!(
            [0, 1, 0].map(|place| decisions.try_start(queue[place])),
            [true, false, false]
        );
    };
    simulation.decide(newest_first).unwrap();
    let mut ran = Vec::new();
    simulation
        .fork_with(Slurm::new())
        .unwrap()
        .finish(&mut ran)
        .unwrap();
    assert_eq!(
        (&ran[0].base.id, starts_of(&ran)),
        (&2.into(), vec![5.0, 65.0])
    );
    assert!(matches!(
        simulation.finish(()),
        Err(Error::Stalled { queued: 1, .. })
    ));
}

#[test]
fn a_job_submitted_for_now_is_seen_at_once_and_its_outcome_is_never_lost() {
    let simulator = Simulator::new(&site(1, "")).unwrap();
    let mut simulation = simulator.start_measuring(Manual).unwrap();
    simulation.run_until(5.0, ()).unwrap();
    let fragile = changed(job(1, 5.0, 4, 60.0), |job| job.requeue = Some(false));
    simulation.submit(fragile).unwrap();
    simulation.submit(job(2, 5.0, 99, 60.0)).unwrap();
    let ticket = simulation.view().queue().next().unwrap().ticket;
    simulation
        .decide(|decisions| assert!(decisions.try_start(ticket)))
        .unwrap();
    simulation
        .decide(|decisions| assert!(decisions.preempt(ticket)))
        .unwrap();
    let mut left: Vec<gridloom_cluster::Outcome> = Vec::new();
    let measured = simulation.finish_measuring(&mut left).unwrap();
    let endings: Vec<_> = left.iter().map(|job| job.ending.to_string()).collect();
    assert_eq!(endings, ["rejected", "preempted"]);
    assert_eq!(measured.site.preemptions, 1);
    let plain = simulator.start(Manual).unwrap();
    assert!(matches!(plain.finish_measuring(()), Err(Error::Setting(_))));
}

#[test]
fn the_job_limit_counts_only_the_jobs_in_flight() {
    let simulator = Simulator::new(&site(1, "")).unwrap().with_job_limit(2);
    let run = |gap: f64| {
        let jobs = (0..9).map(|id| job(id, gap * id as f64, 4, 60.0));
        simulator.run(jobs, Slurm::new(), ())
    };
    assert_eq!(run(60.0).unwrap().completed, 9);
    assert!(matches!(run(1.0), Err(Error::TooManyJobs { limit: 2, .. })));

    let mut simulation = simulator.start(Slurm::new()).unwrap();
    let taken = [1, 2, 3].map(|id| simulation.submit(job(id, 9.0, 4, 60.0)).is_ok());
    assert_eq!(taken, [true, true, false]);
    assert_eq!(simulation.finish(()).unwrap().completed, 2);
}

#[test]
fn misuse_is_an_error() {
    struct OnlyTimers;
    impl Policy for OnlyTimers {
        fn schedule(&mut self, decisions: &mut Decisions<'_>) {
            decisions.wake_at(decisions.now() + 1.0);
        }
    }
    let simulator = Simulator::new(&site(1, "")).unwrap();
    let run = |jobs: &[Job]| simulator.run(jobs, OnlyTimers, ()).unwrap_err().to_string();
    assert!(run(&[job(1, 0.0, 1, 9.0)]).contains("never started 1"));
    assert!(run(&[job(1, 5.0, 1, 9.0), job(2, 4.0, 1, 9.0)]).contains("sort the jobs"));
    assert!(run(&[job(1, f64::NAN, 1, 9.0)]).contains("job 1 has a time of NaN"));
    assert_eq!(
        simulator.start(OnlyTimers).unwrap().fork().err(),
        Some(Error::CannotFork)
    );

    fn is_send(_: &impl Send) {}
    is_send(&simulator.start(Slurm::new()).unwrap());
}

#[test]
fn a_job_of_a_million_years_takes_few_passes() {
    let site = site(
        1,
        "[priority]\nage = 10\n[[qos]]\nname = 'normal'\ntotal.running_minutes.cpu = 1e15",
    );
    assert_eq!(
        starts(&site, &[job(1, 0.0, 4, 3e13), job(2, 0.0, 4, 9.0)]),
        [0.0, 3e13]
    );
}
