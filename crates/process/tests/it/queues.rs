//! Whole models, against queueing formulas and against SimPy.

use std::cell::RefCell;
use std::rc::Rc;

use gridloom_process::{Resource, Simulation};
use gridloom_random::Seed;
use gridloom_stats::{Interval, Moments};

use crate::{spawn, tandem_queue};

/// Poisson arrivals of each class at its rate, with exponential services of mean 1, where earlier
/// classes preempt later ones. Gives each class's mean sojourn, and the servers.
fn queue(servers: usize, rates: &[f64], end: f64) -> (Vec<f64>, Resource) {
    let mut simulation = Simulation::new();
    let servers = Resource::new(&simulation.env(), "servers", servers);
    let sojourns = Rc::new(RefCell::new(vec![Moments::new(); rates.len()]));
    for (class, &rate) in (0_u8..).zip(rates) {
        spawn::<_, ()>(
            &simulation,
            &(servers.clone(), sojourns.clone()),
            async move |env, shared| {
                let mut stream = Seed::new(1).child(class.into()).stream("class");
                loop {
                    env.timeout(stream.exponential(rate.recip())).await?;
                    let (own, (servers, sojourns), mut left) =
                        (env.clone(), shared.clone(), stream.exponential(1.0));
                    env.spawn("job", async move {
                        let arrival = own.now();
                        loop {
                            let _claim = servers
                                .request()
                                .with_priority(class)
                                .with_preemption()
                                .await?;
                            let began = own.now();
                            if own.timeout(left).await.is_ok() {
                                sojourns.borrow_mut()[usize::from(class)].push(own.now() - arrival);
                                return Ok(());
                            }
                            left -= own.now() - began;
                        }
                    });
                }
            },
        );
    }
    simulation.run_until(end).unwrap();
    (
        sojourns.take().iter().filter_map(Moments::mean).collect(),
        servers,
    )
}

#[track_caller]
fn assert_within(share: f64, found: f64, expected: f64) {
    assert!(
        (found / expected - 1.0).abs() < share,
        "{found} is not {expected}"
    );
}

#[test]
fn m_m_3_follows_erlangs_formula() {
    // With an offered load of 2, a job waits with probability 4/9, and then for 1 / (3 - 2).
    let (sojourns, servers) = queue(3, &[2.0], 60_000.0);
    let usage = servers.usage();
    assert_within(0.02, sojourns[0], 1.0 + 4.0 / 9.0);
    assert_within(0.05, usage.waits.mean().unwrap(), 4.0 / 9.0);
    assert_within(0.05, usage.queue.mean().unwrap(), 8.0 / 9.0);
    assert_within(0.01, usage.utilisation().unwrap(), 2.0 / 3.0);
}

#[test]
fn preemptive_priorities_follow_their_formula() {
    // A class's sojourn is 1 / ((1 - the load above it) (1 - the load down to it)).
    let (sojourns, _) = queue(1, &[0.3, 0.3], 150_000.0);
    assert_within(0.03, sojourns[0], 1.0 / 0.7);
    assert_within(0.03, sojourns[1], 1.0 / (0.7 * 0.4));
}

#[test]
fn the_tandem_queue_agrees_with_simpy() {
    // Means and 95% half-widths from 20 replications of `crates/bench/peers/tandem_simpy.py`.
    const SIMPY: [(f64, f64); 5] = [
        (3.6835, 0.0233),
        (0.0210, 0.0009),
        (0.1376, 0.0017),
        (3.8836, 0.0258),
        (4.2407, 0.0274),
    ];
    let runs: Vec<_> = (0..8)
        .map(|seed| tandem_queue::replicate(seed).unwrap())
        .collect();
    for (column, (mean, half_width)) in SIMPY.into_iter().enumerate() {
        let values: Vec<_> = runs.iter().map(|run| run[column]).collect();
        let ours = Interval::of_mean(&values, 0.95).unwrap();
        assert!(
            (ours.mean - mean).abs() < ours.half_width() + half_width,
            "{ours:?} against {mean}"
        );
        assert!(ours.half_width() < 3.0 * half_width);
    }
}
