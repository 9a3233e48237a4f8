//! Expected values come from quadrature outside this project, confirmed by Monte Carlo.

use gridloom_latency::strategy::{Strategies, Strategy};
use gridloom_latency::{Empirical, Error, Outcome, Parametric};

use crate::{near, rounds_to};

fn law() -> Parametric {
    Parametric::log_normal(350.0, 0.5)
        .unwrap()
        .with_outliers(0.17)
        .unwrap()
}

#[test]
fn multiple_submission() {
    let law = law();
    let strategies = Strategies::new(&law);
    for (copies, printed) in [
        (1, ["660.92", "569.9163", "572.5636", "1.4018"]),
        (2, ["711.04", "344.3824", "346.4182", "2.1790"]),
        (3, ["755.73", "275.3646", "276.4291", "3.0723"]),
        (5, ["824.59", "222.7451", "222.9042", "5.0097"]),
    ] {
        let best = strategies.best_multiple(copies).unwrap();
        let Strategy::Multiple { timeout_s, .. } = best.strategy else {
            panic!("{best:?}")
        };
        let at_600 = strategies
            .evaluate(Strategy::Multiple {
                copies,
                timeout_s: 600.0,
            })
            .unwrap();
        let found = [
            timeout_s,
            best.expected_latency_s,
            at_600.expected_latency_s,
            at_600.copies,
        ];
        found
            .iter()
            .zip(printed)
            .for_each(|(&found, printed)| rounds_to(found, printed));
        near(
            best.time_saved_pct.unwrap(),
            100.0 * (1.0 - best.expected_latency_s / 569.9163),
            1e-4,
        );
    }
}

#[test]
fn delayed_resubmission_and_luby_restarts() {
    let law = law();
    let evaluate = |strategy| Strategies::new(&law).evaluate(strategy).unwrap();
    for (delay_s, latency, copies) in [
        (400.0, "492.0628", "1.6975"),
        (300.0, "450.3961", "1.9609"),
        (600.0, "572.5636", "1.4018"),
    ] {
        let delayed = evaluate(Strategy::Delayed {
            delay_s,
            timeout_s: 600.0,
        });
        rounds_to(delayed.expected_latency_s, latency);
        rounds_to(delayed.copies, copies);
    }
    rounds_to(
        evaluate(Strategy::Luby { unit_s: 100.0 }).expected_latency_s,
        "1500.03",
    );
    rounds_to(
        evaluate(Strategy::Luby { unit_s: 600.0 }).expected_latency_s,
        "577.61",
    );
}

#[test]
fn hedging_at_the_95th_percentile() {
    let law = Parametric::log_normal(300.0, 1.0).unwrap();
    let (strategies, hedge) = (
        Strategies::new(&law),
        Strategy::Hedged {
            delay_s: 300.0 * 1.644_853_627_f64.exp(),
            timeout_s: f64::INFINITY,
        },
    );
    let hedged = strategies.evaluate(hedge).unwrap();
    rounds_to(hedged.expected_latency_s, "458.968");
    rounds_to(hedged.copies, "1.0500");
}

#[test]
fn granularity() {
    let law = law();
    let strategies = Strategies::new(&law);
    rounds_to(
        strategies
            .split(36_000.0, 10, 600.0)
            .unwrap()
            .expected_time_s,
        "5082.34",
    );
    let best = strategies.best_split(36_000.0, 600.0).unwrap();
    rounds_to(best.expected_time_s, "2908.90");
    assert_eq!(best.pieces, 75);
}

#[test]
fn a_step_law_worked_out_exactly() {
    // Half the attempts start after 10.1 s, and the others never.
    let law = Empirical::new([10.1], 1).unwrap();
    for (strategy, latency, copies) in [
        (
            Strategy::Multiple {
                copies: 2,
                timeout_s: 10.1,
            },
            10.1 / 0.75,
            2.0 / 0.75,
        ),
        (
            Strategy::Hedged {
                delay_s: 0.2,
                timeout_s: 20.0,
            },
            (10.1 + 0.1 + 9.7 / 4.0) / 0.75,
            2.0 / 0.75,
        ),
        (
            Strategy::Delayed {
                delay_s: 3.0,
                timeout_s: 11.0,
            },
            13.1,
            5.0,
        ),
    ] {
        let found = Strategies::new(&law).evaluate(strategy).unwrap();
        near(found.expected_latency_s, latency, 1e-9);
        near(found.copies, copies, 1e-9);
    }
}

#[test]
fn no_strategy_looks_past_the_cut_off() {
    let law =
        Empirical::from_outcomes([Outcome::Completed(10.0), Outcome::Cancelled(60.0)]).unwrap();
    let (strategies, timeout_s) = (Strategies::new(&law), 61.0);
    for strategy in [
        Strategy::Single { timeout_s },
        Strategy::Multiple {
            copies: 2,
            timeout_s,
        },
        Strategy::Delayed {
            delay_s: 40.0,
            timeout_s,
        },
        Strategy::Hedged {
            delay_s: 40.0,
            timeout_s,
        },
    ] {
        assert!(matches!(
            strategies.evaluate(strategy),
            Err(Error::PastCutOff { .. })
        ));
    }
    assert!(matches!(
        strategies.best_split(1e3, timeout_s),
        Err(Error::PastCutOff { .. })
    ));
    near(
        strategies
            .evaluate(Strategy::Luby { unit_s: 500.0 })
            .unwrap()
            .expected_latency_s,
        70.0,
        1e-9,
    );
}

type Schedule<'a> = &'a dyn Fn(u32) -> (f64, f64);

/// The time at which the first of a job's copies starts, where copy `n` is sent and cancelled as
/// `schedule` says, and takes `draw()`.
fn first_start(schedule: Schedule<'_>, mut draw: impl FnMut() -> f64) -> f64 {
    let mut first = f64::INFINITY;
    for (sent, timeout) in (0..).map(schedule) {
        if sent >= first {
            break;
        }
        first = first.min(
            Some(draw())
                .filter(|&wait| wait <= timeout)
                .map_or(first, |wait| sent + wait),
        );
    }
    first
}

#[test]
fn quantiles_and_deviations_agree_with_simulated_requests() {
    const JOBS: usize = 40_000;
    const COST: f64 = 20.0;
    let units = |count: u32| {
        let terms = std::iter::successors(Some((1_i32, 1)), |&(u, v)| {
            Some(if u & -u == v { (u + 1, 1) } else { (u, 2 * v) })
        });
        terms
            .take(count as usize)
            .map(|(_, term)| 300.0 * f64::from(term))
    };
    let round = |copy: u32| f64::from(copy / 2) * (900.0 + COST);
    let cases: [(_, Schedule<'_>); 5] = [
        (
            Strategy::Hedged {
                delay_s: 400.0,
                timeout_s: 900.0,
            },
            &|copy| [(round(copy), 900.0), (round(copy) + 400.0, 500.0)][copy as usize % 2],
        ),
        (
            Strategy::Multiple {
                copies: 2,
                timeout_s: 900.0,
            },
            &|copy| (round(copy), 900.0),
        ),
        (
            Strategy::Delayed {
                delay_s: 250.0,
                timeout_s: 600.0,
            },
            &|copy| (f64::from(copy) * 250.0, 600.0),
        ),
        (
            Strategy::Delayed {
                delay_s: 700.0,
                timeout_s: 600.0,
            },
            &|copy| (f64::from(copy) * 700.0, 600.0),
        ),
        (Strategy::Luby { unit_s: 300.0 }, &|copy| {
            (
                units(copy).map(|time| time + COST).sum(),
                units(copy + 1).last().unwrap(),
            )
        }),
    ];
    let probes = [
        0.0,
        130.0,
        210.0,
        210.0,
        340.0,
        555.0,
        2000.0,
        f64::INFINITY,
    ];
    let (smooth, steps) = (law(), Empirical::new(probes, 0).unwrap());
    let mut stream = gridloom_random::Seed::new(1).stream("requests");
    for ((strategy, schedule), is_smooth) in cases
        .into_iter()
        .flat_map(|case| [(case, true), (case, false)])
    {
        let mut draw = || match is_smooth {
            true if stream.chance(0.17) => f64::INFINITY,
            true => 350.0 * (0.5 * stream.standard_normal()).exp(),
            false => probes[stream.index(probes.len())],
        };
        let times: Vec<_> = (0..JOBS)
            .map(|_| first_start(schedule, &mut draw))
            .collect();
        let strategies = if is_smooth {
            Strategies::new(&smooth)
        } else {
            Strategies::new(&steps)
        };
        let strategies =
            strategies.with_retry(gridloom_latency::Retry::new().with_cost(COST).unwrap());
        let found = strategies.evaluate(strategy).unwrap();
        let simulated: gridloom_stats::Moments = times.iter().copied().collect();
        near(
            found.std_dev_s.unwrap() / simulated.std_dev().unwrap(),
            1.0,
            0.035,
        );
        let rarest = strategies.quantile(strategy, 0.999).unwrap();
        for (q, time) in [
            (0.5, found.p50_latency_s),
            (0.95, found.p95_latency_s),
            (0.99, found.p99_latency_s),
            (0.999, rarest),
        ] {
            let share = |limit: f64| {
                times.iter().filter(|&&time| time <= limit).count() as f64 / JOBS as f64
            };
            let error = 4.0 * f64::sqrt(q * (1.0 - q) / JOBS as f64);
            assert!(
                share(time - 1e-6) < q + error && share(time + 1e-6) > q - error,
                "{strategy} at {q}: {time}"
            );
        }
    }
}
