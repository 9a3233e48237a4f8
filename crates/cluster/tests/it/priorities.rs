//! Multifactor priority and fair share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use gridloom_cluster::policy::{Factors, Request, Slurm};
use gridloom_cluster::site::Association;
use gridloom_cluster::{Job, Memory, Site};

use crate::support::{by, changed, fixture, job, outcomes_under, site, starts, starts_of, with};

/// The factors of each job when it joined the queue, by name.
fn factors(site: &Site, jobs: &[Job]) -> Vec<Factors> {
    let seen = Arc::new(Mutex::new(BTreeMap::new()));
    let keep = Arc::clone(&seen);
    let note = move |job: &Request, factors: &Factors| {
        keep.lock()
            .unwrap()
            .entry(job.id.clone())
            .or_insert(*factors);
        0.0
    };
    outcomes_under(site, jobs, Slurm::new().with_priority(note));
    seen.lock().unwrap().values().copied().collect()
}

/// Each user's fair share, after each has used so many core-seconds.
fn fair_shares(site: &Site, usage: &[(&str, f64)]) -> Vec<f64> {
    let past = usage.iter().zip(0..).map(|(&(user, seconds), id)| {
        changed(by(user, job(id, 0.0, 1, seconds)), |job| {
            job.base.requested_time = None
        })
    });
    let probes = usage
        .iter()
        .zip(100..)
        .map(|(&(user, _), id)| by(user, job(id, 100_001.0, 1, 1.0)));
    // Job 99 brings a calculation, which the probes then see.
    let jobs: Vec<Job> = past
        .chain([by(usage[0].0, job(99, 100_000.0, 1, 9.0))])
        .chain(probes)
        .collect();
    let all = factors(&with(site, "priority.half_life", "0"), &jobs);
    all[usage.len() + 1..]
        .iter()
        .map(|factors| (factors.fair_share * 1e6).round() / 1e6)
        .collect()
}

#[test]
fn priorities_are_those_that_slurm_gave_on_an_unused_site() {
    let site = Site::open(fixture("slurm/multifactor/a")).unwrap().site;
    let asking = |id, user, qos: &str, nodes, cores| {
        changed(by(user, job(id, 0.0, cores, 60.0)).with_qos(qos), |job| {
            job.base.nodes = Some(nodes)
        })
    };
    let jobs = [
        asking(2, "u4", "low", 1, 2),
        asking(3, "u1", "high", 1, 2),
        asking(4, "u2", "normal", 4, 32),
        asking(5, "u2", "normal", 1, 1),
    ];
    // The column `Priority` of the jobs with these numbers in the recording.
    assert_eq!(
        factors(&site, &jobs)
            .iter()
            .map(|factors| factors.priority)
            .collect::<Vec<_>>(),
        [4050.0, 7050.0, 5509.0, 5246.0]
    );
}

#[test]
fn fair_tree_gives_what_sshare_printed() {
    let site = Site::open(fixture("slurm/multifactor/a")).unwrap().site;
    let usage = [
        ("u1", 15892.0),
        ("u2", 10260.0),
        ("u3", 4101.0),
        ("u4", 14586.0),
        ("u5", 850.0),
        ("u6", 9259.0),
    ];
    assert_eq!(
        fair_shares(&site, &usage),
        [0.142857, 0.285714, 0.428571, 0.571429, 0.714286, 0.857143]
    );
}

/// The example in Slurm's page on the classic algorithm.
#[test]
fn classic_fair_share_gives_the_manuals_example() {
    let mut site = site(2, "[priority]\nalgorithm = 'classic'");
    for (name, parent, shares) in [
        ("A", None, 40),
        ("B", Some("A"), 30),
        ("C", Some("A"), 10),
        ("D", None, 60),
        ("E", Some("D"), 25),
        ("F", Some("D"), 35),
        ("rest", None, 0),
    ] {
        let mut account = Association::account(name);
        (account.parent, account.shares) = (parent.map(String::from), shares);
        site.associations.push(account);
    }
    let users = [
        ("B", "u1"),
        ("C", "u2"),
        ("C", "u3"),
        ("E", "u4"),
        ("F", "u5"),
        ("rest", "u6"),
    ];
    site.associations
        .extend(users.map(|(account, user)| Association::user(account, user)));
    let usage = [
        ("u1", 200.0),
        ("u2", 250.0),
        ("u3", 0.0),
        ("u4", 250.0),
        ("u5", 0.0),
        ("u6", 300.0),
    ];
    assert_eq!(
        fair_shares(&site, &usage)[..5],
        [0.408479, 0.022097, 0.125, 0.5, 0.749154]
    );
}

#[test]
fn old_usage_fades() {
    let site = site(1, "[priority]\nfair_share = 1000\nperiod = 1");
    let jobs = [
        by("old", job(1, 0.0, 4, 1000.0)),
        by("new", job(2, 5000.0, 4, 200.0)),
        by("new", job(3, 5100.0, 4, 9.0)),
        by("old", job(4, 5100.0, 4, 9.0)),
    ];
    assert_eq!(
        starts(&with(&site, "priority.half_life", "0"), &jobs)[2..],
        [5200.0, 5209.0]
    );
    assert_eq!(
        starts(&with(&site, "priority.half_life", "10m"), &jobs)[2..],
        [5209.0, 5200.0]
    );
}

#[test]
fn each_weight_adds_its_factor() {
    let site = site(
        4,
        "memory_mb = 1000\n[[partitions]]\nname = 'p'\nnode_types = ['n']\npriority = 5\n[[partitions]]\nname = 'q'\npriority = 20\n[[associations]]\naccount = 'root'\npriority = 7",
    );
    let jobs = [changed(
        job(1, 0.0, 8, 240.0).with_memory(Memory::PerNode(500)),
        |job| job.base.nodes = Some(2),
    )];
    for (settings, priority) in [
        (&[("partition", "1000")][..], 250.0),
        (
            &[("partition", "1000"), ("unscaled", "['partition']")],
            5000.0,
        ),
        (&[("association", "1000")], 1000.0),
        (&[("size", "1000")], 500.0),
        (&[("size", "1000"), ("size_per_minute", "true")], 125.0),
        (
            &[
                ("size", "1000"),
                ("size_per_minute", "true"),
                ("favor_small", "true"),
            ],
            875.0,
        ),
        (&[("tres.cpu", "1000"), ("tres.mem", "400")], 600.0),
    ] {
        let site = settings.iter().fold(site.clone(), |site, (key, value)| {
            with(&site, &format!("priority.{key}"), value)
        });
        assert_eq!(factors(&site, &jobs)[0].priority, priority, "{settings:?}");
    }
}

#[test]
fn age_overtakes_size_and_a_priority_of_your_own_overrules_both() {
    let site = site(
        1,
        "[priority]\nsize = 100\nage = 1000\nmax_age = '1h'\n[backfill]\nenabled = false",
    );
    let order = |wide_submit| {
        starts(
            &site,
            &[
                job(1, 0.0, 4, 1000.0),
                job(2, 1.0, 1, 9.0),
                job(3, wide_submit, 4, 9.0),
            ],
        )
    };
    assert_eq!(
        [order(2.0), order(800.0)],
        [[0.0, 1009.0, 1000.0], [0.0, 1000.0, 1009.0]]
    );
    let newest_first = Slurm::new().with_priority(|job: &Request, _: &Factors| job.submit);
    let jobs = [
        job(1, 0.0, 4, 1000.0),
        job(2, 1.0, 4, 9.0),
        job(3, 800.0, 4, 9.0),
    ];
    assert_eq!(
        starts_of(&outcomes_under(&site, &jobs, newest_first)),
        [0.0, 1009.0, 1000.0]
    );
}
