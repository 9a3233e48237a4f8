//! The policy `slurm`, with its default settings, on the RICC log beside `easy` on a pool. Then how
//! time and memory grow with the number of jobs.
//!
//! Give `ricc` or `growth` to run one part.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use gridloom::batch::policy::Easy;
use gridloom::cluster::policy::Slurm;
use gridloom::cluster::{Job, Memory, NodeType, Simulator, Site, trace};
use gridloom::random::Seed;
use gridloom::trace::Reader;
use gridloom_bench::{Target, cpu_seconds, report, report_against, run, shared, side_by_side};

const RICC_JOBS: u64 = 447_794;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [_stream, count] = &arguments[..] {
        return one_stream(count.parse()?);
    }
    let wanted = |name: &str| arguments.first().is_none_or(|part| part == name);
    if wanted("ricc") {
        beside_easy()?;
    }
    if wanted("growth") {
        growth()?;
    }
    Ok(())
}

fn beside_easy() -> Result<()> {
    let jobs = trace::read(Reader::open(shared("data/traces/RICC-2010-2.swf.gz")?)?)?.jobs;
    let plain: Vec<_> = jobs.iter().map(|job| job.base.clone()).collect();
    let pool = gridloom::batch::Simulator::new(8192);
    let site = Simulator::new(&Site::new("RICC").with_node_type(NodeType::new("n", 1024, 8)))?;
    let [easy, slurm] = side_by_side(
        3,
        [
            &mut || {
                let (seconds, summary) = cpu_seconds(|| pool.run(&plain, Easy::new(), ()));
                ensure!(
                    summary.is_ok_and(|summary| summary.completed + summary.killed == RICC_JOBS)
                );
                Ok(seconds)
            },
            &mut || {
                let (seconds, summary) = cpu_seconds(|| site.run(&jobs, Slurm::new(), ()));
                ensure!(
                    summary.is_ok_and(|summary| summary.completed + summary.killed == RICC_JOBS)
                );
                Ok(seconds)
            },
        ],
    )?;
    report("easy on RICC, on a pool", easy, "s");
    report("slurm on RICC, on 1,024 nodes of 8 cores", slurm, "s");
    report_against(
        "slurm against easy",
        slurm / easy,
        "x the time",
        Target::AtMost(100.0),
    );
    Ok(())
}

/// Prints the processor time of a stream of synthetic jobs that load a site to about 85%.
fn one_stream(count: u64) -> Result<()> {
    let mut site =
        Site::new("synthetic").with_node_type(NodeType::new("n", 128, 16).with_memory(64_000));
    (site.priority.age, site.priority.fair_share) = (1000, 1000);
    let (mut stream, mut submit) = (Seed::new(1).stream("jobs"), 0.0);
    let jobs = (0..count).map(|id| {
        submit += stream.exponential(80.0);
        let run_time = 1.0 + stream.exponential(3000.0);
        let job = gridloom::core::Job::new(id, submit)
            .with_run_time(run_time)
            .with_processors(stream.between(0.0, 8.0).exp2() as u32)
            .with_requested_time((run_time * stream.between(1.0, 4.0) / 900.0).ceil() * 900.0)
            .with_user(id % 50);
        Job::from(job).with_memory(Memory::PerCore(2000 + 1000 * (id % 3)))
    });
    let simulator = Simulator::new(&site)?;
    let (seconds, summary) = cpu_seconds(|| simulator.run(jobs, Slurm::new(), ()));
    let summary = summary?;
    ensure!(
        summary.completed == count && summary.utilisation_pct > Some(80.0),
        "{summary:?}"
    );
    println!("{seconds}");
    Ok(())
}

fn growth() -> Result<()> {
    let mut peaks = [0.0; 2];
    let measure = |count: u64, peak: &mut f64| {
        let usage =
            run(Command::new(std::env::current_exe()?).args(["stream", &count.to_string()]))?;
        *peak = usage.peak_mb;
        usage.stdout.trim().parse().context("expected a time")
    };
    let [small_peak, large_peak] = &mut peaks;
    let [small, large] = side_by_side(
        3,
        [&mut || measure(30_000, small_peak), &mut || {
            measure(300_000, large_peak)
        }],
    )?;
    report_against(
        "slurm, 300,000 jobs against 30,000",
        large / small,
        "x the time",
        Target::AtMost(12.0),
    );
    report("the same, peak memory with 30,000", peaks[0], "MB");
    report("the same, peak memory with 300,000", peaks[1], "MB");
    Ok(())
}
