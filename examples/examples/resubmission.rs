//! Simulates every resubmission strategy with the engine, and checks it against the formulas.
//!
//! ```text
//! submit ──▶ copy waits ──▶ starts: the job's other copies are dropped
//!   ▲            │
//!   └── timeout ─┘
//! ```
//!
//! `cargo run --release --example resubmission [JOBS]`. It fails if any figure is more than four
//! standard errors from its formula.

use anyhow::{Context, Result, ensure};
use gridloom::engine::{Engine, Ticket};
use gridloom::latency::Parametric;
use gridloom::latency::strategy::{Strategies, Strategy};
use gridloom::random::{Seed, Stream};
use gridloom::stats::Moments;

const MEDIAN: f64 = 350.0;
const SIGMA: f64 = 0.5;
const OUTLIERS: f64 = 0.17;

enum Event {
    /// A round of the strategy begins; they count from 1.
    Round(u64),
    /// A copy is submitted, to be cancelled so much later.
    Submit {
        timeout: f64,
    },
    Start,
    Cancel(Ticket),
}

/// Term `index` of 1, 1, 2, 1, 1, 2, 4, …
fn luby(index: u64) -> u64 {
    let half = 1 << index.ilog2();
    if index == 2 * half - 1 {
        half
    } else {
        luby(index - half + 1)
    }
}

/// When the copies of a round are submitted, with their timeouts; and when the next round begins.
fn plan(strategy: Strategy, round: u64) -> Option<(Vec<(f64, f64)>, f64)> {
    Some(match strategy {
        Strategy::Single { timeout_s } => (vec![(0.0, timeout_s)], timeout_s),
        Strategy::Multiple { copies, timeout_s } => {
            (vec![(0.0, timeout_s); copies as usize], timeout_s)
        }
        Strategy::Delayed { delay_s, timeout_s } => (vec![(0.0, timeout_s)], delay_s),
        Strategy::Hedged { delay_s, timeout_s } => (
            vec![(0.0, timeout_s), (delay_s, timeout_s - delay_s)],
            timeout_s,
        ),
        Strategy::Luby { unit_s } => {
            return plan(
                Strategy::Single {
                    timeout_s: unit_s * luby(round) as f64,
                },
                round,
            );
        }
        _ => return None,
    })
}

/// The time until one job starts, and the copies that it took.
fn start_job(strategy: Strategy, stream: &mut Stream) -> Result<(f64, f64)> {
    let mut engine = Engine::new();
    engine.schedule_in(0.0, Event::Round(1))?;
    let mut copies = 0.0;
    loop {
        match engine.step().context("a round always follows")? {
            (_, Event::Round(round)) => {
                let (submissions, length) = plan(strategy, round).context("unknown strategy")?;
                for (delay, timeout) in submissions {
                    engine.schedule_in(delay, Event::Submit { timeout })?;
                }
                engine.schedule_in(length, Event::Round(round + 1))?;
            }
            (_, Event::Submit { timeout }) => {
                copies += 1.0;
                if !stream.chance(OUTLIERS) {
                    let latency = MEDIAN * (SIGMA * stream.standard_normal()).exp();
                    let start = engine.schedule_cancellable_in(latency, Event::Start)?;
                    engine.schedule_in(timeout, Event::Cancel(start))?;
                }
            }
            (_, Event::Cancel(start)) => _ = engine.cancel(start),
            (now, Event::Start) => return Ok((now, copies)),
        }
    }
}

/// Prints a formula's value beside the simulated one, which must agree.
fn compare(expected: f64, simulated: &Moments) -> Result<String> {
    let (mean, error) = simulated
        .mean()
        .zip(simulated.std_error())
        .context("simulate at least two jobs")?;
    ensure!(
        (mean - expected).abs() <= 4.0 * error,
        "simulated {mean} ± {error}, but the formula gives {expected}"
    );
    Ok(format!("{expected:>9.2} {mean:>9.2} ± {error:<6.3}"))
}

fn main() -> Result<()> {
    let jobs: usize = std::env::args()
        .nth(1)
        .map_or(Ok(50_000), |jobs| jobs.parse())?;
    let law = Parametric::log_normal(MEDIAN, SIGMA)?.with_outliers(OUTLIERS)?;
    let strategies = Strategies::new(&law);
    let mut stream = Seed::new(1).stream("latencies");

    println!(
        "{law}\n\n{:<42}{:>9} {:<19}{:>9} simulated",
        "", "time, s", "simulated", "copies"
    );
    for formula in strategies.compare() {
        let (mut times, mut copies) = (Moments::new(), Moments::new());
        for _ in 0..jobs {
            let (time, count) = start_job(formula.strategy, &mut stream)?;
            times.push(time);
            copies.push(count);
        }
        let (times, copies) = (
            compare(formula.expected_latency_s, &times)?,
            compare(formula.copies, &copies)?,
        );
        println!("{:<42}{times} {copies}", formula.strategy.to_string());
    }

    let (work, timeout_s) = (36_000.0, 600.0);
    let split = strategies.best_split(work, timeout_s)?;
    let (mut times, mut copies) = (Moments::new(), Moments::new());
    for _ in 0..jobs / 25 {
        let (mut slowest, mut total) = (0.0_f64, 0.0);
        for _ in 0..split.pieces {
            let (time, count) = start_job(Strategy::Single { timeout_s }, &mut stream)?;
            (slowest, total) = (slowest.max(time), total + count);
        }
        times.push(slowest + work / f64::from(split.pieces));
        copies.push(total);
    }
    let (times, copies) = (
        compare(split.expected_time_s, &times)?,
        compare(split.copies, &copies)?,
    );
    println!(
        "{:<42}{times} {copies}",
        format!("10 h of work in {} pieces", split.pieces)
    );
    Ok(())
}
