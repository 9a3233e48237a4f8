//! The optimal timeout of ten million probes, against sorting them.

use anyhow::{Result, ensure};
use gridloom::latency::{Empirical, TimeoutModel};
use gridloom::random::Seed;
use gridloom::stats::Digest;
use gridloom_bench::{Target, cpu_seconds, report, report_against, side_by_side};

const PROBES: usize = 10_000_000;

fn main() -> Result<()> {
    let mut stream = Seed::new(1).stream("latencies");
    let distinct: Vec<f64> = (0..PROBES)
        .map(|_| 300.0 * stream.standard_normal().exp())
        .collect();
    let whole: Vec<f64> = distinct.iter().map(|latency| latency.ceil()).collect();

    for (kind, latencies) in [("all distinct", &distinct), ("in whole seconds", &whole)] {
        let sort = |sort: fn(&mut [f64])| {
            let mut copy = latencies.clone();
            Ok(cpu_seconds(|| sort(&mut copy)).0)
        };
        let mut optimum = || {
            let copy = latencies.clone();
            let (seconds, best) = cpu_seconds(|| {
                Empirical::new(copy, 0).map(|law| TimeoutModel::new(&law).optimum())
            });
            // The law itself has its optimum at 441.3 s.
            ensure!(
                (best?.expected_latency_s - 441.3).abs() < 2.0,
                "the optimum is wrong"
            );
            Ok(seconds)
        };
        let [by_value, by_bits, optimum] = side_by_side(
            5,
            [
                &mut || sort(|values| values.sort_unstable_by(f64::total_cmp)),
                &mut || sort(|values| values.sort_unstable_by_key(|value| value.to_bits())),
                &mut optimum,
            ],
        )?;
        report(
            &format!("optimum of ten million probes, {kind}"),
            optimum,
            "s",
        );
        report_against(
            "  against the faster of two sorts",
            optimum / by_value.min(by_bits),
            "x",
            Target::AtMost(1.5),
        );
    }

    let mut digest =
        || Ok(cpu_seconds(|| distinct.iter().copied().collect::<Digest>().snapshot()).0);
    let [seconds] = side_by_side(5, [&mut digest])?;
    report(
        "one value into a digest",
        1e9 * seconds / PROBES as f64,
        "ns",
    );
    Ok(())
}
