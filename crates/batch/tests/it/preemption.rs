//! Policies that preempt, choose widths and revise estimates.

use gridloom_batch::policy::{
    Builtin, Decisions, Easy, Fcfs, Manual, MeanOfLastTwo, Moldable, Policy, Pool, Predicted,
    Request, Speedup,
};
use gridloom_batch::{Fate, Job, JobOutcome, Rules, Simulator};
use proptest::prelude::*;

use crate::support::{config, jobs, run, starts, workload};

/// Suspends a job that has had its slice, and starts those that have had least.
#[derive(Clone)]
pub(crate) struct TimeSlices(pub(crate) f64);

impl Policy for TimeSlices {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        let mut waiting: Vec<_> = pool.queue().collect();
        waiting.sort_by(|a, b| a.held.total_cmp(&b.held));
        for job in pool
            .running()
            .filter(|job| job.start.unwrap() + self.0 <= pool.now())
        {
            decisions.suspend(job);
            waiting.push(job);
        }
        waiting
            .into_iter()
            .for_each(|job| _ = decisions.try_start(job));
        decisions.wake_at(pool.now() + self.0);
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(self.clone()))
    }
}

/// Spends whole passes on preempting or revising, by a script, and leaves the rest to a policy.
struct Meddler(Box<dyn Policy + Send>, Vec<u8>);

impl Policy for Meddler {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        match (
            self.1.pop(),
            pool.running().next(),
            pool.queue().next_back(),
        ) {
            (Some(0), Some(job), _) => decisions.requeue(job),
            (Some(1), Some(job), _) => decisions.suspend(job),
            (Some(2), Some(job), _) | (Some(3), _, Some(job)) => decisions.revise(job, 7.0),
            _ => return self.0.schedule(pool, decisions),
        }
        decisions.wake_at(pool.now() + 1.0);
    }

    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        self.0.on_submit(pool, job);
    }

    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.0.on_release(pool, job);
    }

    fn on_revise(&mut self, pool: &Pool, job: &Request, old_estimate: f64) {
        self.0.on_revise(pool, job, old_estimate);
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn preempted_jobs_do_all_their_work_on_nodes_of_their_own(
        jobs in workload(8, 20, 1..30),
        script in prop::collection::vec(0..9u8, 0..60),
        delay in prop_oneof![Just(0.0), Just(1.5)],
    ) {
        let rules = Rules::new().with_allocation_delay(delay).with_release_delay(delay);
        let simulator = Simulator::new(8).with_rules(rules).with_node_ids(true);
        let (_, undisturbed) = run(&simulator, &jobs, Fcfs::new());
        for policy in Builtin::ALL {
            let (_, outcomes) = run(&simulator, &jobs, Meddler(policy.build(), script.clone()));
            let mut holds = vec![Vec::new(); 8];
            for (job, alone) in outcomes.iter().zip(&undisturbed) {
                prop_assert_eq!((job.fate, job.run_time()), (alone.fate, alone.run_time()));
                let last = job.execution.as_ref().unwrap();
                let earlier = job.preempted.iter().map(|run| (&run.nodes, run.allocated, run.released));
                for (nodes, from, to) in earlier.chain([(&last.nodes, last.allocated, last.released)]) {
                    nodes.iter().cloned().flatten().for_each(|node| holds[node as usize].push((from, to)));
                }
            }
            for mut holds in holds {
                holds.sort_by(|a, b| a.partial_cmp(b).unwrap());
                prop_assert!(holds.windows(2).all(|pair| pair[0].1 <= pair[1].0));
            }
        }
    }
}

type Preempt = fn(&mut Decisions, &Request);

/// A job of 100 s gives way at 30 s to one of 10 s.
fn interrupted(preempt: Preempt) -> (JobOutcome, gridloom_batch::Measurements) {
    let mut simulation = Simulator::new(1).start_measuring(Manual).unwrap();
    let mut outcomes: Vec<JobOutcome> = Vec::new();
    for job in jobs(&[(0, 100, 1, 100), (30, 10, 1, 10)]) {
        simulation.submit(job).unwrap();
    }
    let mut times = Vec::new();
    while let Some(now) = simulation.step(&mut outcomes).unwrap() {
        times.push(now);
        let newest_first = |pool: &Pool, decisions: &mut Decisions| {
            pool.running().for_each(|job| preempt(decisions, job));
            decisions.try_start(pool.queue().next_back().unwrap());
        };
        simulation.decide(newest_first).unwrap();
    }
    assert!(
        times.starts_with(&[0.0, 30.0, 40.0]) && times.len() == 4,
        "{times:?}"
    );
    (outcomes.remove(1), simulation.finish_measuring(()).unwrap())
}

#[test]
fn a_suspended_job_keeps_its_work_and_a_requeued_one_loses_it() {
    let cases: [(Preempt, _, _); 2] = [
        (Decisions::suspend, 110.0, 30.0),
        (Decisions::requeue, 140.0, 0.0),
    ];
    for (preempt, end, kept) in cases {
        let (job, results) = interrupted(preempt);
        assert_eq!(
            (job.response(), job.run_time(), job.wait()),
            (Some(end), Some(100.0), Some(end - 100.0))
        );
        assert_eq!(
            (job.preempted[0].released, job.preempted[0].kept),
            (30.0, kept)
        );
        assert_eq!(results.summary.utilisation_pct, Some(100.0));
        assert_eq!(results.overall.queue_length.unwrap().mean, 10.0 / end);
        let timeline = &results.timeline;
        let area = |levels: &[f64]| levels.iter().sum::<f64>() * timeline.step_s;
        assert!((area(&timeline.simulated.queued) - 10.0).abs() < 1e-9);
        assert!((area(&timeline.simulated.running) - end).abs() < 1e-9);
    }
}

#[test]
fn a_moldable_job_runs_for_as_long_as_its_law_says() {
    struct AsWideAsPossible;

    impl Policy for AsWideAsPossible {
        fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
            pool.queue()
                .for_each(|job| _ = decisions.try_start_on(job, *job.widths().end()));
        }
    }

    let amdahl = Speedup::Amdahl {
        serial_fraction: 0.2,
    };
    // On one node the job takes 1,000 s: 200 + 800 / 2 on two, and 200 + 800 / 8 on eight.
    for (width, run_time, limit, widths, expected) in [
        (2, 600.0, 900.0, 1..=64, Some((Fate::Completed, 300.0))),
        (2, 600.0, 500.0, 1..=8, Some((Fate::Killed, 250.0))),
        (16, 250.0, 900.0, 4..=16, Some((Fate::Completed, 300.0))),
        (2, 600.0, 900.0, 9..=16, None),
    ] {
        let job = Job::new(1, 0.0)
            .with_run_time(run_time)
            .with_requested_time(limit)
            .with_processors(width);
        let mut simulation = Simulator::new(8).start(AsWideAsPossible).unwrap();
        simulation
            .submit_moldable(job, Moldable::new(widths, amdahl).unwrap())
            .unwrap();
        let mut outcomes: Vec<JobOutcome> = Vec::new();
        simulation.finish(&mut outcomes).unwrap();
        let job = &outcomes[0];
        let Some((fate, run_time)) = expected else {
            assert_eq!(job.fate, Fate::Rejected);
            continue;
        };
        assert_eq!((job.fate, job.width), (fate, Some(8)));
        assert!((job.run_time().unwrap() - run_time).abs() < 1e-9, "{job:?}");
    }
}

#[test]
fn downeys_speedup_rises_from_one_to_the_parallelism() {
    let downey = |variance| Speedup::Downey {
        parallelism: 8.0,
        variance,
    };
    assert_eq!(
        [1, 5, 8, 100].map(|width| downey(0.0).on(width)),
        [1.0, 5.0, 8.0, 8.0]
    );
    // The plateau begins at 2A - 1 for a variance up to 1, and at A + Aσ - σ above it.
    for (variance, plateau) in [(0.5, 15), (1.0, 15), (3.0, 29)] {
        let law = downey(variance);
        assert_eq!(
            [1, plateau, 1000].map(|width| law.on(width)),
            [1.0, 8.0, 8.0]
        );
        assert!((1..plateau).all(|width| law.on(width) < law.on(width + 1)));
    }
    assert!(Moldable::new(0..=4, Speedup::Linear).is_err());
    assert!(Moldable::new(1..=4, downey(f64::NAN)).is_err());
}

#[test]
fn a_prediction_lets_a_job_overtake_and_is_corrected() {
    // Ada's first two jobs take 10 and 20 s, so her third is predicted to take 15 s.
    let rows = [
        (0, 10, 1, 500),
        (0, 20, 1, 500),
        (30, 70, 1, 70),
        (31, 10, 3, 10),
        (32, 200, 1, 500),
        (33, 90, 1, 90),
    ];
    let users = ["ada", "ada", "bob", "cy", "ada", "di"];
    let jobs: Vec<_> = jobs(&rows)
        .into_iter()
        .zip(users)
        .map(|(job, user)| job.with_user(user))
        .collect();
    let simulator = Simulator::new(3);
    assert_eq!(
        starts(&simulator, &jobs, Easy::new())[3..],
        [100.0, 110.0, 110.0]
    );
    // At 47 s it outlives that. The wide job's reservation slips, and leaves room for the last.
    let predicted = Easy::new().with_predictor(MeanOfLastTwo::new());
    assert_eq!(
        starts(&simulator, &jobs, predicted.clone())[3..],
        [232.0, 32.0, 47.0]
    );
    // A predictor that knows nothing leaves the estimates of the policy inside it as they were.
    let wrapped = Predicted::new(predicted, |job: &Request| job.requested_time);
    assert_eq!(starts(&simulator, &jobs, wrapped)[3..], [232.0, 32.0, 47.0]);
}
