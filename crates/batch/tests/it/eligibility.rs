//! Jobs that were held back, and jobs that say how many nodes they had.

use gridloom_batch::policy::Fcfs;
use gridloom_batch::{Job, Rules, Simulator};

use crate::support::{jobs, starts};

#[test]
fn a_chain_of_jobs_never_waits() {
    // Each became eligible as the last one ended, and began 2 s later on the recorded machine.
    let link = |n: u32| {
        let (submit, eligible) = (f64::from(n), 100.0 * f64::from(n));
        let job = Job::new(u64::from(n), submit)
            .with_run_time(100.0)
            .with_processors(8);
        job.with_eligible(eligible)
            .with_wait(eligible + 2.0 - submit)
    };
    let results = Simulator::new(8)
        .measure((0..3).map(link), Fcfs::new(), ())
        .unwrap();
    assert_eq!(
        (results.summary.mean_wait_s, results.summary.mean_response_s),
        (Some(0.0), Some(100.0))
    );
    assert_eq!(results.overall.queue_length.unwrap().max, 0);
    assert_eq!(results.comparison.unwrap().mean_absolute_error_s, 2.0);
}

#[test]
fn a_job_takes_its_place_in_the_queue_when_it_becomes_eligible() {
    let mut jobs = jobs(&[
        (0, 10, 1, 10),
        (1, 10, 1, 10),
        (2, 10, 1, 10),
        (5, 10, 1, 10),
    ]);
    (jobs[1].eligible, jobs[2].eligible) = (Some(5.0), Some(-3.0));
    assert_eq!(
        starts(&Simulator::new(1), &jobs, Fcfs::new()),
        [0.0, 20.0, 10.0, 30.0]
    );
}

#[test]
fn a_job_occupies_at_least_its_nodes() {
    let (rules, job) = (
        Rules::new().with_cores_per_node(32),
        Job::new(1, 0.0).with_nodes(4),
    );
    assert_eq!(rules.width_of(&job), Some(4));
    assert_eq!(rules.width_of(&job.clone().with_processors(4)), Some(4));
    assert_eq!(rules.width_of(&job.clone().with_processors(200)), Some(7));
    assert_eq!(Rules::new().width_of(&job.with_processors(2)), Some(2));
}
