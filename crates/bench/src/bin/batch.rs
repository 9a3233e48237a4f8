//! EASY backfilling on the KTH log: the loop alone, and the whole process beside AccaSim. Then how
//! the cost grows with the queue on an overloaded pool.
//!
//! Give `loop`, `accasim` or `overload` to run one part.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use gridloom::batch::policy::{Builtin, Easy};
use gridloom::batch::{Job, Rules, Simulator, Width};
use gridloom::experiment::batch::TraceFile;
use gridloom::random::Seed;
use gridloom_bench::{
    Target, cpu_seconds, gridloom, peer, python, report, report_against, run, shared, side_by_side,
};

const KTH: &str = "data/traces/KTH-SP2-filtered.swf.gz";
const KTH_JOBS: u64 = 28_481;
const KTH_NODES: u32 = 100;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [_flood, policy, count] = &arguments[..] {
        return one_flood(policy.parse()?, count.parse()?);
    }
    let wanted = |name: &str| arguments.first().is_none_or(|part| part == name);
    if wanted("loop") {
        in_the_loop()?;
    }
    if wanted("accasim") {
        beside_accasim()?;
    }
    if wanted("overload") {
        overloaded()?;
    }
    Ok(())
}

fn in_the_loop() -> Result<()> {
    const PASSES: u32 = 20;
    let trace = TraceFile::new(shared(KTH)?).load()?;
    let simulator = Simulator::new(KTH_NODES).with_rules(Rules::new().with_width(Width::Requested));
    let [seconds] = side_by_side(
        9,
        [&mut || {
            let (seconds, runs) = cpu_seconds(|| {
                (0..PASSES)
                    .map(|_| simulator.run(trace.jobs(), Easy::new(), ()))
                    .collect::<Result<Vec<_>, _>>()
            });
            ensure!(runs?.iter().all(|summary| summary.completed == KTH_JOBS));
            Ok(seconds / f64::from(PASSES))
        }],
    )?;
    report_against(
        "easy on KTH, the loop alone",
        KTH_JOBS as f64 / seconds / 1e6,
        "million jobs/s",
        Target::AtLeast(10.0),
    );
    Ok(())
}

fn beside_accasim() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let trace = folder.path().join("kth.swf");
    std::io::copy(
        &mut flate2::read::GzDecoder::new(File::open(shared(KTH)?)?),
        &mut File::create(&trace)?,
    )?;
    let [ours, theirs] = side_by_side(3, [&mut || whole_process(&trace), &mut || accasim(&trace)])?;
    report(
        "easy on KTH, whole process",
        KTH_JOBS as f64 / ours,
        "jobs/s",
    );
    report("AccaSim, the same", KTH_JOBS as f64 / theirs, "jobs/s");
    report_against(
        "easy on KTH against AccaSim",
        theirs / ours,
        "x",
        Target::AtLeast(1500.0),
    );
    Ok(())
}

/// One run is shorter than the clock's tick, so a shell repeats it. The shell's time counts against us.
fn whole_process(trace: &Path) -> Result<f64> {
    const RUNS: usize = 100;
    let script = format!(
        r#"for _ in $(seq {RUNS}); do "$0" batch "$1" --policy easy --width requested --json; done"#
    );
    let usage = run(Command::new("sh")
        .args(["-ec", &script])
        .arg(gridloom().get_program())
        .arg(trace))?;
    ensure!(
        usage
            .stdout
            .matches(&format!("\"completed\": {KTH_JOBS},"))
            .count()
            == RUNS
    );
    Ok(usage.cpu_seconds / RUNS as f64)
}

fn accasim(trace: &Path) -> Result<f64> {
    let results = trace.with_extension("results");
    fs::create_dir_all(&results)?;
    let usage = run(python()
        .arg(peer("accasim_easy.py"))
        .arg(trace)
        .arg(KTH_NODES.to_string())
        .arg(results))?;
    let dispatched: u64 = usage
        .stdout
        .lines()
        .last()
        .context("AccaSim printed nothing")?
        .parse()?;
    ensure!(dispatched == KTH_JOBS, "AccaSim ran {dispatched} jobs");
    Ok(usage.cpu_seconds)
}

/// Jobs of mixed shapes that arrive some hundred times faster than 128 nodes can serve them, so
/// that nearly all are queued at once.
fn flood(count: u64) -> impl Iterator<Item = Job> {
    let mut stream = Seed::new(1).stream("flood");
    (0..count).map(move |id| {
        let width = stream.between(0.0, 7.0).exp2().round() as u32;
        let run_time = 1.0 + stream.exponential(3000.0);
        Job::new(id, id as f64)
            .with_run_time(run_time)
            .with_processors(width)
            .with_requested_time(run_time * stream.between(1.0, 4.0))
    })
}

/// Prints the processor time of one flood.
fn one_flood(policy: Builtin, count: u64) -> Result<()> {
    let (seconds, summary) =
        cpu_seconds(|| Simulator::new(128).run(flood(count), policy.build(), ()));
    let summary = summary?;
    ensure!(summary.completed == count && summary.mean_wait_s > Some(20.0 * count as f64));
    println!("{seconds}");
    Ok(())
}

fn overloaded() -> Result<()> {
    for policy in [Builtin::Fcfs, Builtin::FillIn, Builtin::Easy] {
        // A process for each run, or only the small ones would find their memory already mapped.
        let time = |count: u64| {
            let usage = run(Command::new(std::env::current_exe()?).args([
                "flood",
                policy.name(),
                &count.to_string(),
            ]))?;
            Ok(usage.stdout.trim().parse()?)
        };
        let [small, medium, large] = side_by_side(
            5,
            [&mut || time(10_000), &mut || time(100_000), &mut || {
                time(1_000_000)
            }],
        )?;
        report(
            &format!("{policy}, 100,000 jobs queued"),
            0.1 / medium,
            "million jobs/s",
        );
        for (what, ratio) in [
            ("100,000 queued against 10,000", medium / small),
            ("1,000,000 queued against 100,000", large / medium),
        ] {
            report_against(
                &format!("{policy}, {what}"),
                ratio,
                "x the time",
                Target::AtMost(15.0),
            );
        }
    }
    Ok(())
}
