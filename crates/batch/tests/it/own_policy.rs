use gridloom_batch::policy::{self, Decisions, Easy, Policy, Pool, Request};
use gridloom_batch::{Error, Simulator};

use crate::support::{jobs, starts};

pub(crate) struct Own(pub(crate) fn(&Pool, &mut Decisions));

impl Policy for Own {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        self.0(pool, decisions);
    }
}

fn failure(schedule: fn(&Pool, &mut Decisions)) -> Error {
    Simulator::new(4)
        .run(jobs(&[(0, 10, 2, 10), (0, 10, 3, 10)]), Own(schedule), ())
        .unwrap_err()
}

#[test]
fn a_policy_can_run_in_cycles() {
    let every_minute = Own(|pool, decisions| {
        if pool.now() % 60.0 == 0.0 {
            pool.queue().for_each(|job| _ = decisions.try_start(job));
        }
        decisions.wake_at((pool.now() / 60.0).floor() * 60.0 + 60.0);
    });
    let jobs = jobs(&[(1, 70, 1, -1), (2, 10, 1, -1), (200, 10, 1, -1)]);
    assert_eq!(
        starts(&Simulator::new(1), &jobs, every_minute),
        [60.0, 180.0, 240.0]
    );
}

#[test]
fn a_policy_that_starts_nothing_is_reported() {
    assert!(matches!(
        failure(|pool, decisions| decisions.wake_at(pool.now())),
        Error::Stalled { queued: 2, .. }
    ));
}

#[test]
fn impossible_decisions_are_reported() {
    let twice = failure(|pool, decisions| {
        let job = pool.queue().next().unwrap();
        assert!(decisions.try_start(job) && decisions.try_start(job));
    });
    assert_eq!(twice, Error::Policy(policy::Error::NotQueued));
    let narrowed = failure(|pool, decisions| {
        for mut job in pool.queue().cloned() {
            job.width = 1;
            decisions.try_start(&job);
        }
    });
    assert!(matches!(
        narrowed,
        Error::Policy(policy::Error::DoesNotFit {
            width: 3,
            free: 2,
            ..
        })
    ));
}

#[test]
fn a_ticket_names_its_job_only_until_the_release() {
    struct StartsAll;

    impl Policy for StartsAll {
        fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
            pool.queue().for_each(|job| _ = decisions.try_start(job));
        }

        fn on_release(&mut self, pool: &Pool, job: &Request) {
            assert_eq!((pool.job(job.ticket), pool.free()), (None, 4));
        }
    }

    let (mut pool, policy) = (Pool::new(4), &mut StartsAll);
    let first = pool.submit(Request::new(3, 60.0).with_user("ada"), policy);
    assert_eq!(pool.release(first, policy), None, "it is still queued");
    pool.schedule(policy, &mut Decisions::new()).unwrap();
    let job = pool.release(first, policy).unwrap();
    assert_eq!((job.ticket, job.user), (first, Some("ada".into())));

    let second = pool.submit(Request::new(1, 60.0), policy);
    pool.schedule(policy, &mut Decisions::new()).unwrap();
    assert_eq!(second.index(), first.index());
    assert_eq!(pool.job(second).unwrap().user, None);
    assert_eq!(pool.job(first), None);
    assert_eq!(pool.release(first, policy), None);
}

#[test]
fn easy_goes_on_when_its_wrapper_frees_nodes_unseen() {
    /// Starts jobs of width 3 itself, and keeps them from EASY.
    struct Wrapper(Easy);

    impl Policy for Wrapper {
        fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
            for job in pool.queue().filter(|job| job.width == 3) {
                decisions.try_start(job);
            }
            self.0.schedule(pool, decisions);
        }

        fn on_submit(&mut self, pool: &Pool, job: &Request) {
            if job.width != 3 {
                self.0.on_submit(pool, job);
            }
        }

        fn on_release(&mut self, pool: &Pool, job: &Request) {
            if job.width != 3 {
                self.0.on_release(pool, job);
            }
        }
    }

    let jobs = jobs(&[(0, 10, 3, 10), (1, 10, 2, 10)]);
    let found = starts(&Simulator::new(4), &jobs, Wrapper(Easy::new()));
    assert_eq!(found, [0.0, 10.0]);
}
