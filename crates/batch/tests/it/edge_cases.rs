//! Inputs on which other simulators went wrong.

use gridloom_batch::policy::{Builtin, Easy, Fcfs};
use gridloom_batch::{Error, Fate, Job, Overrun, PoolUnit, Rules, Simulator, Width};

use crate::support::{jobs, run, starts};

#[test]
fn nothing_can_run() {
    for policy in Builtin::ALL {
        let results = Simulator::new(2)
            .measure(jobs(&[(0, 10, 4, 20), (5, 10, 8, 20)]), policy.build(), ())
            .unwrap();
        let summary = &results.summary;
        assert_eq!(
            (summary.read, summary.completed, summary.rejected),
            (2, 0, 2)
        );
        assert_eq!(
            [
                summary.mean_wait_s,
                summary.mean_bounded_slowdown,
                summary.makespan_s,
                summary.utilisation_pct
            ],
            [None; 4]
        );
        assert_eq!(
            (results.overall.wait_s, results.overall.queue_length),
            (None, None)
        );
    }
}

#[test]
fn the_limit_is_enforced_unless_jobs_may_overrun() {
    let jobs = jobs(&[(0, 100, 1, 30), (0, 5, 1, -1)]);
    for (overrun, fate, end) in [
        (Overrun::Kill, Fate::Killed, 30.0),
        (Overrun::Extend, Fate::Completed, 100.0),
    ] {
        let simulator = Simulator::new(1).with_rules(Rules::new().with_overrun(overrun));
        let (summary, outcomes) = run(&simulator, &jobs, Easy::new());
        assert_eq!(
            (outcomes[0].fate, outcomes[0].response()),
            (fate, Some(end))
        );
        assert_eq!(
            (outcomes[1].wait(), outcomes[1].response()),
            (Some(end), Some(end + 5.0))
        );
        assert_eq!((summary.overruns, summary.estimate_fallbacks), (1, 1));
    }
}

#[test]
fn submit_times_are_respected() {
    let jobs = jobs(&[(0, 10, 1, 20), (100, 10, 1, 20)]);
    for policy in Builtin::ALL {
        assert_eq!(
            starts(&Simulator::new(2), &jobs, policy.build()),
            [0.0, 100.0]
        );
        assert_eq!(
            run(&Simulator::new(2), &jobs, policy.build()).0.makespan_s,
            Some(110.0)
        );
    }
}

#[test]
fn backfilling_sees_the_estimate_and_not_the_run_time() {
    let jobs = jobs(&[(0, 100, 1, 100), (1, 10, 2, 10), (2, 5, 1, 200)]);
    assert_eq!(
        starts(&Simulator::new(2), &jobs, Easy::new()),
        [0.0, 100.0, 110.0]
    );
}

#[test]
fn an_unusable_record_is_skipped_with_its_line_and_reason() {
    let jobs = jobs(&[
        (0, 10, 1, 20),
        (1, -1, -1, 20),
        (2, 10, 1, 20),
        (3, 10, 0, 20),
    ]);
    let (summary, outcomes) = run(&Simulator::new(2), &jobs, Fcfs::new());
    assert_eq!(
        (summary.read, summary.completed, summary.skipped),
        (4, 2, 2)
    );
    assert_eq!(
        (outcomes[1].line, outcomes[1].fate),
        (Some(2), Fate::NoRunTime)
    );
    assert_eq!(
        (outcomes[3].line, outcomes[3].fate),
        (Some(4), Fate::NoWidth)
    );
}

#[test]
fn runs_on_two_threads_equal_a_run_alone() {
    let rows: Vec<_> = (0..300).map(|n| (n, n * 7 % 23, 1 + n % 4, 20)).collect();
    let jobs = jobs(&rows);
    for policy in Builtin::ALL {
        let simulate = || run(&Simulator::new(24), &jobs, policy.build());
        let alone = simulate();
        std::thread::scope(|scope| {
            for thread in [scope.spawn(simulate), scope.spawn(simulate)] {
                assert_eq!(thread.join().unwrap(), alone);
            }
        });
    }
}

#[test]
fn jobs_of_no_length_take_their_turn() {
    let jobs = jobs(&[(5, 0, 2, -1), (5, 0, 2, 0), (5, 10, 2, -1)]);
    for policy in Builtin::ALL {
        let (summary, _) = run(&Simulator::new(2), &jobs, policy.build());
        assert_eq!(
            (summary.mean_wait_s, summary.mean_bounded_slowdown),
            (Some(0.0), Some(1.0)),
            "{policy}"
        );
    }
    assert_eq!(
        run(&Simulator::new(2), &jobs[..1], Fcfs::new())
            .0
            .utilisation_pct,
        None
    );
}

#[test]
fn delays_hold_the_nodes() {
    let simulator = Simulator::new(1).with_rules(
        Rules::new()
            .with_allocation_delay(3.0)
            .with_release_delay(2.0),
    );
    let (summary, outcomes) = run(
        &simulator,
        &jobs(&[(0, 10, 1, 10), (0, 10, 1, 10)]),
        Easy::new(),
    );
    let second = outcomes[1].execution.as_ref().unwrap();
    assert_eq!(
        [second.allocated, second.start, second.end, second.released],
        [15.0, 18.0, 28.0, 30.0]
    );
    assert_eq!(
        (summary.killed, summary.makespan_s, summary.utilisation_pct),
        (0, Some(28.0), Some(100.0))
    );
}

#[test]
fn widths_follow_the_rules_and_results_name_the_unit() {
    let job = Job::new(0, 0.0)
        .with_run_time(1.0)
        .with_processors(17)
        .with_requested_processors(8);
    for (rules, width, unit) in [
        (Rules::new(), 17, PoolUnit::Processors),
        (
            Rules::new().with_width(Width::Requested),
            8,
            PoolUnit::Processors,
        ),
        (Rules::new().with_cores_per_node(8), 3, PoolUnit::Nodes),
    ] {
        let (summary, outcomes) = run(
            &Simulator::new(u32::MAX)
                .with_rules(rules)
                .with_node_ids(true),
            std::slice::from_ref(&job),
            Easy::new(),
        );
        assert_eq!((outcomes[0].width, summary.unit), (Some(width), unit));
    }
    assert_eq!(Rules::new().width_of(&job.with_processors(0)), Some(8));
}

#[test]
fn bad_jobs_and_settings_are_errors() {
    let fail =
        |simulator: Simulator, jobs: &[Job]| simulator.run(jobs, Fcfs::new(), ()).unwrap_err();
    let unsorted = fail(Simulator::new(1), &jobs(&[(5, 1, 1, 1), (4, 1, 1, 1)]));
    assert!(
        unsorted
            .to_string()
            .starts_with("line 2: job 1 is submitted at 4 s"),
        "{unsorted}"
    );
    for (submit, run_time) in [(f64::NAN, 1.0), (-1e300, 1.0), (0.0, f64::INFINITY)] {
        let job = Job::new(1, submit)
            .with_run_time(run_time)
            .with_processors(1);
        assert!(matches!(
            fail(Simulator::new(1), &[job]),
            Error::TimeOutOfRange { .. }
        ));
    }
    for simulator in [
        Simulator::new(0),
        Simulator::new(1).with_period(3.0..f64::NAN),
        Simulator::new(1).with_timeline_steps(0),
        Simulator::new(1).with_rules(Rules::new().with_cores_per_node(0)),
        Simulator::new(1).with_rules(Rules::new().with_release_delay(-1.0)),
    ] {
        assert!(matches!(fail(simulator, &[]), Error::Setting(_)));
    }
}
