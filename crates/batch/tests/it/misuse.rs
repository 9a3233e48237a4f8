//! Misuse is an error, never a panic, a hang or a wrong number.

use std::sync::mpsc;

use gridloom_batch::policy::{self, Decisions, Easy, Fcfs, Manual, Policy, Pool, Request};
use gridloom_batch::{Error, Job, JobOutcome, Simulator};

use crate::own_policy::Own;
use crate::support::{jobs, starts};

#[test]
fn a_wake_up_that_is_ignored_hides_no_other() {
    let policy = Own(|pool, decisions| {
        [pool.now(), 10.0, -5.0, f64::INFINITY]
            .into_iter()
            .for_each(|time| decisions.wake_at(time));
        if pool.now() == 10.0 {
            Fcfs::new().schedule(pool, decisions);
        }
    });
    assert_eq!(
        starts(&Simulator::new(1), &jobs(&[(0, 5, 1, 5)]), policy),
        [10.0]
    );
}

#[test]
fn a_policy_that_only_sets_timers_has_stalled() {
    let policy = Own(|pool, decisions| decisions.wake_at(pool.now() + 1.0));
    let result = Simulator::new(1).run(jobs(&[(0, 5, 1, 5)]), policy, ());
    assert!(matches!(result, Err(Error::Stalled { queued: 1, .. })));
}

#[test]
fn an_impossible_decision_ends_the_run() {
    fn queued(pool: &Pool) -> &Request {
        pool.queue().next().unwrap()
    }
    type Pass = fn(&Pool, &mut Decisions);
    let cases: [(Pass, &str); 7] = [
        (
            |pool, decisions| {
                let mut job = queued(pool).clone();
                job.width = 1;
                decisions.try_start(&job);
            },
            "of width 2 on 1 nodes",
        ),
        (
            |pool, decisions| _ = decisions.try_start_on(queued(pool), 3),
            "of width 2 on 3 nodes",
        ),
        (
            |pool, decisions| decisions.suspend(queued(pool)),
            "not running",
        ),
        (
            |_, decisions| decisions.requeue(&Request::new(u32::MAX, 1.0)),
            "not running",
        ),
        (
            |pool, decisions| decisions.revise(queued(pool), -1.0),
            "negative",
        ),
        (
            |_, decisions| decisions.revise(&Request::new(1, 1.0), 1.0),
            "left the pool",
        ),
        (
            |_, decisions| {
                [f64::NAN, 5.0]
                    .into_iter()
                    .for_each(|time| decisions.wake_at(time))
            },
            "not a number",
        ),
    ];
    for (decide, message) in cases {
        let mut simulation = Simulator::new(4).start(Manual).unwrap();
        simulation.submit(&jobs(&[(0, 5, 2, 5)])[0]).unwrap();
        simulation.step(()).unwrap();
        let error = simulation.decide(decide).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(simulation.step(()), Err(error.clone()));
        assert_eq!(simulation.finish(()), Err(error));
    }
}

#[test]
fn a_bad_argument_leaves_the_run_unharmed() {
    let job = |submit| Job::new(1, submit).with_run_time(5.0).with_processors(1);
    let mut simulation = Simulator::new(1)
        .with_job_limit(1)
        .start(Easy::new())
        .unwrap();
    simulation.run_until(10.0, ()).unwrap();
    for time in [9.0, f64::NAN, f64::INFINITY] {
        assert!(simulation.run_until(time, ()).is_err());
        assert!(simulation.submit(job(time)).is_err());
    }
    assert!(
        simulation
            .submit(job(10.0).with_eligible(f64::NAN))
            .is_err()
    );
    simulation.submit(job(11.0)).unwrap();
    assert!(matches!(
        simulation.submit(job(12.0)),
        Err(Error::TooManyJobs { limit: 1, .. })
    ));
    assert!(simulation.clone().finish_measuring(()).is_err());
    assert_eq!(simulation.finish(()).unwrap().read, 1);
}

#[test]
fn jobs_that_an_observer_sends_to_the_input_are_not_lost_in_silence() {
    for rows in [&[(0, 5, 1, 5)][..], &[(0, 5, 1, 5), (100, 5, 1, 5)]] {
        let (sender, receiver) = mpsc::channel();
        jobs(rows)
            .into_iter()
            .for_each(|job| sender.send(job).unwrap());
        let resubmit = |ended: &JobOutcome| {
            let job = Job::new(9, ended.submit + 6.0)
                .with_run_time(5.0)
                .with_processors(1);
            sender.send(job).unwrap();
        };
        let error = Simulator::new(1)
            .run(receiver.try_iter(), Easy::new(), resubmit)
            .unwrap_err();
        assert!(error.to_string().contains("Simulation"), "{error}");
    }
}

#[test]
fn a_pool_refuses_times_and_estimates_that_cannot_be() {
    let (mut pool, mut policy, mut decisions) = (Pool::new(1), Easy::new(), Decisions::new());
    pool.set_time(-5.0);
    pool.submit(Request::new(1, 1.0), &mut policy);
    for time in [-6.0, f64::NAN] {
        pool.set_time(time);
        assert_eq!(pool.now(), -5.0);
        assert_eq!(
            pool.schedule(&mut policy, &mut decisions),
            Err(policy::Error::ClockWentBack)
        );
    }
    for estimate in [-1.0, f64::NAN] {
        pool.submit(Request::new(1, estimate), &mut policy);
        assert_eq!(
            pool.schedule(&mut policy, &mut decisions),
            Err(policy::Error::InvalidEstimate)
        );
    }
}
