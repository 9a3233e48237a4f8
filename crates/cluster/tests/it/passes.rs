//! The main pass, backfill, the choice of nodes and preemption, on cases worked out on paper.

use gridloom_cluster::policy::{Offer, Request, Slurm};
use gridloom_cluster::{Cause, Ending, Job, Outcome, Simulator, Site};

use crate::support::{by, changed, job, outcomes, site, starts, with};

/// On two nodes: one is busy until 600, a job that needs both waits, and a short one could pass it.
fn blocked() -> Vec<Job> {
    vec![
        job(1, 0.0, 4, 600.0),
        job(2, 1.0, 8, 600.0),
        job(3, 2.0, 4, 100.0),
    ]
}

#[test]
fn backfill_starts_a_job_at_its_next_cycle_if_that_delays_no_other() {
    let site = site(2, "");
    assert_eq!(starts(&site, &blocked()), [0.0, 600.0, 30.0]);
    assert_eq!(
        starts(&with(&site, "backfill.interval", "200"), &blocked()),
        [0.0, 600.0, 200.0]
    );
    assert_eq!(
        starts(&with(&site, "backfill.enabled", "false"), &blocked()),
        [0.0, 600.0, 1200.0]
    );
    let mut too_long = blocked();
    too_long[2] = job(3, 2.0, 4, 590.0);
    assert_eq!(starts(&site, &too_long), [0.0, 600.0, 1200.0]);
}

#[test]
fn backfill_books_nothing_beyond_its_window() {
    let mut jobs = blocked();
    jobs[2] = job(3, 2.0, 4, 900.0);
    assert_eq!(
        starts(&with(&site(2, ""), "backfill.window", "5m"), &jobs),
        [0.0, 930.0, 30.0]
    );
}

#[test]
fn backfill_rounds_a_booking_down_to_its_resolution() {
    let mut jobs = blocked();
    jobs[2] = job(3, 2.0, 4, 480.0);
    assert_eq!(starts(&site(2, ""), &jobs)[2], 30.0);
    assert_eq!(
        starts(&with(&site(2, ""), "backfill.resolution", "500"), &jobs)[2],
        1200.0
    );
}

#[test]
fn backfill_tests_only_so_many_jobs() {
    let jobs = [
        job(1, 0.0, 4, 600.0),
        job(2, 1.0, 8, 600.0),
        job(3, 1.0, 8, 600.0),
        job(4, 2.0, 4, 100.0),
    ];
    let site = with(&site(2, ""), "backfill.max_slices", "100");
    let start = |path: &str, value, jobs: &[Job]| {
        starts(&with(&site, &format!("backfill.{path}"), value), jobs)[3]
    };
    assert_eq!(start("max_jobs", "3", &jobs), 30.0);
    assert_eq!(start("max_jobs", "2", &jobs), 1800.0);
    for quota in ["user", "association", "partition", "user_and_partition"] {
        let path = format!("max_jobs_per_{quota}");
        assert_eq!(
            [start(&path, "3", &jobs), start(&path, "2", &jobs)],
            [30.0, 1800.0]
        );
    }
    let mut of_another = jobs.to_vec();
    of_another[3] = by("other", jobs[3].clone());
    assert_eq!(start("max_jobs_per_user", "1", &of_another), 30.0);
    // The first booking cuts the window into three, which fills the table.
    assert_eq!(start("max_slices", "3", &jobs), 1800.0);
}

#[test]
fn backfill_books_whole_nodes() {
    // Job 2 is booked for 5 of the 8 cores, and so for both nodes.
    let jobs = [
        job(1, 0.0, 4, 600.0),
        job(2, 1.0, 5, 600.0),
        job(3, 2.0, 1, 900.0),
    ];
    assert_eq!(starts(&site(2, ""), &jobs), [0.0, 600.0, 600.0]);
}

#[test]
fn no_nodes_are_kept_for_a_job_that_is_too_young() {
    let mut jobs = blocked();
    jobs[2] = job(3, 2.0, 4, 900.0);
    assert_eq!(
        starts(&with(&site(2, ""), "backfill.min_age", "1h"), &jobs),
        [0.0, 902.0, 2.0]
    );
}

#[test]
fn a_pass_after_an_event_is_shallow_and_the_periodic_one_is_not() {
    let site = site(1, "[scheduler]\ndepth = 2\n[backfill]\nenabled = false");
    let mut jobs = vec![job(1, 0.0, 4, 10.0)];
    jobs.extend((2..6).map(|id| job(id, 1.0, 1, 500.0)));
    assert_eq!(starts(&site, &jobs), [0.0, 10.0, 10.0, 60.0, 60.0]);
    assert_eq!(
        starts(&with(&site, "scheduler.interval", "25"), &jobs)[4],
        25.0
    );
}

#[test]
fn submissions_share_a_pass() {
    let site = with(
        &site(1, "[backfill]\nenabled = false"),
        "scheduler.submit_delay",
        "3",
    );
    let jobs = [0.0, 10.0, 11.0, 12.0].map(|submit| job(submit as u64, submit, 1, 500.0));
    assert_eq!(starts(&site, &jobs), [0.0, 10.0, 13.0, 13.0]);
}

const OVERLAPPING: &str = "
[[node_types]]
name = 'm'
count = 1
cores = 4
[[partitions]]
name = 'wide'
node_types = ['n', 'm']
[[partitions]]
name = 'm'
node_types = ['m']
";

#[test]
fn a_job_without_room_closes_its_nodes_in_other_partitions_too() {
    let site = with(&site(1, OVERLAPPING), "backfill.enabled", "false");
    let mut jobs = blocked();
    jobs[0] = changed(job(1, 0.0, 4, 600.0), |job| job.base.nodes = Some(1));
    jobs[2].partitions = vec!["m".into()];
    assert_eq!(starts(&site, &jobs), [0.0, 600.0, 1200.0]);
    assert_eq!(
        starts(&with(&site, "partitions.m.tier", "2"), &jobs),
        [0.0, 600.0, 2.0]
    );
}

#[test]
fn a_job_of_several_partitions_starts_in_the_first_with_room() {
    let site = with(&site(1, OVERLAPPING), "partitions.wide.node_types", "['n']");
    let either = |id| {
        job(id, 0.0, 4, 60.0)
            .with_partition("wide")
            .with_partition("m")
    };
    let ran = outcomes(&site, &[either(1), either(2), either(3)]);
    let places: Vec<_> = ran
        .iter()
        .map(|job| {
            (
                job.partition.clone().unwrap().to_string(),
                job.base.wait().unwrap(),
            )
        })
        .collect();
    assert_eq!(
        places,
        [
            ("wide".into(), 0.0),
            ("m".into(), 0.0),
            ("wide".into(), 60.0)
        ]
    );
}

fn first_nodes(outcomes: &[Outcome]) -> Vec<u32> {
    outcomes
        .iter()
        .map(|job| job.attempts[0].shares[0].first)
        .collect()
}

#[test]
fn nodes_go_by_weight_and_then_by_fit() {
    let site = site(
        2,
        "weight = 5\n[[node_types]]\nname = 'light'\ncount = 2\ncores = 4",
    );
    let jobs = [(1, 2), (2, 3), (3, 1), (4, 3)]
        .map(|(id, cores)| changed(job(id, 0.0, cores, 60.0), |job| job.base.nodes = Some(1)));
    assert_eq!(first_nodes(&outcomes(&site, &jobs)), [2, 3, 3, 0]);
    assert_eq!(
        first_nodes(&outcomes(
            &with(&site, "scheduler.least_loaded", "true"),
            &jobs
        )),
        [2, 3, 2, 0]
    );

    let mut own = Vec::new();
    let heaviest = |_: &Request, offer: &Offer| -f64::from(offer.weight);
    Simulator::new(&site)
        .unwrap()
        .with_node_choice(heaviest)
        .run(&jobs, Slurm::new(), &mut own)
        .unwrap();
    assert_eq!(first_nodes(&own), [0, 1, 0, 2]);
}

#[test]
fn whole_nodes_are_held_whatever_was_asked() {
    let jobs = [job(1, 0.0, 1, 60.0), job(2, 0.0, 1, 60.0)];
    let ran = outcomes(&site(1, "[scheduler]\nwhole_nodes = true"), &jobs);
    assert_eq!((ran[1].base.wait(), ran[1].held.cores), (Some(60.0), 4));
    let [shared, alone] = jobs;
    assert_eq!(
        starts(
            &site(1, ""),
            &[shared, changed(alone, |job| job.exclusive = true)]
        ),
        [0.0, 60.0]
    );
}

fn tiers() -> (Site, Vec<Job>) {
    let partitions = "[[partitions]]\nname = 'high'\nnode_types = ['n']\ntier = 2\n[[partitions]]\nname = 'low'\nnode_types = ['n']";
    let jobs =
        [job(1, 0.0, 1, 1000.0), job(2, 0.0, 3, 1000.0)].map(|job| job.with_partition("low"));
    let site = site(1, &format!("[preemption]\nby = 'partition'\n{partitions}"));
    (site, [&jobs[..], &[job(3, 50.0, 3, 100.0)]].concat())
}

#[test]
fn a_higher_tier_preempts_no_more_jobs_than_it_must() {
    let (site, jobs) = tiers();
    let ran = outcomes(&site, &jobs);
    // Job 2 is eligible again at 170, when the cycle of backfill that was due at 150 is 20 s old.
    assert_eq!(crate::support::starts_of(&ran), [0.0, 180.0, 50.0]);
    assert_eq!(
        (ran[1].attempts.len(), ran[1].base.run_time()),
        (2, Some(1000.0))
    );
    assert_eq!(
        [Cause::Preemption, Cause::Priority].map(|cause| ran[1].causes[cause]),
        [170.0, 10.0]
    );
}

#[test]
fn preemption_follows_the_mode_the_job_and_the_exempt_time() {
    let (site, mut jobs) = tiers();
    let cancelled = &outcomes(&with(&site, "partitions.low.preempt_mode", "cancel"), &jobs)[1];
    assert_eq!(
        (&cancelled.ending, cancelled.base.run_time()),
        (&Ending::Preempted, Some(50.0))
    );
    assert_eq!(
        starts(&with(&site, "partitions.low.preempt_mode", "off"), &jobs)[2],
        1000.0
    );
    assert_eq!(
        starts(&with(&site, "preemption.exempt_time", "5m"), &jobs)[2],
        300.0
    );
    jobs[1].requeue = Some(false);
    assert_eq!(outcomes(&site, &jobs)[1].ending, Ending::Preempted);
}

#[test]
fn a_qos_preempts_only_those_that_it_lists() {
    let qos = "[[qos]]\nname = 'urgent'\npreempts = ['spare']\n[[qos]]\nname = 'spare'\n[[qos]]\nname = 'normal'";
    let site = site(
        1,
        &format!("[preemption]\nby = 'qos'\nmode = 'cancel'\n{qos}"),
    );
    let after = |qos: &str| {
        starts(
            &site,
            &[
                job(1, 0.0, 4, 500.0).with_qos(qos),
                job(2, 7.0, 4, 9.0).with_qos("urgent"),
            ],
        )[1]
    };
    assert_eq!([after("spare"), after("normal")], [7.0, 500.0]);
}
