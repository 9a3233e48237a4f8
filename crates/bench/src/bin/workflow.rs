//! The workflow simulator beside SimGrid, and the growth of every kind of policy.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use gridloom::workflow::policy::Factory;
use gridloom::workflow::{Generator, Simulator};
use gridloom_bench::{
    Target, cpu_seconds, peer, report, report_against, repository, run, side_by_side,
};

#[path = "../../../workflow/tests/it/simgrid_case.rs"]
mod simgrid_case;

fn beside_simgrid() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (program, file) = (folder.path().join("peer"), folder.path().join("case"));
    run(Command::new("c++")
        .args(["-O2", "-std=c++17"])
        .arg(peer("simgrid_workflow.cpp"))
        .args(["-lsimgrid", "-o"])
        .arg(&program))?;
    for (levels, width) in [(50, 20), (250, 20)] {
        let case = simgrid_case::case(1, 8, levels, width, false);
        fs::write(&file, &case.text)?;
        let ours = || {
            let submitted = [(0.0, case.workflow.clone())];
            let (seconds, summary) = cpu_seconds(|| {
                Simulator::new(&case.platform).run(submitted, case.policy.clone(), ())
            });
            anyhow::Ok((seconds, summary?.makespan_s))
        };
        let (_, makespan) = ours()?;
        let mut theirs = || {
            let printed = run(Command::new(&program).arg(&file))?.stdout;
            let (end, seconds) = printed
                .trim()
                .trim_start_matches("end ")
                .split_once(' ')
                .context("no figures")?;
            // Contention amplifies rounding in a deep graph. Tests compare small ones exactly.
            ensure!(
                (end.parse::<f64>()? / makespan - 1.0).abs() < 0.01,
                "SimGrid ends at {end}, and we at {makespan}"
            );
            Ok(seconds.parse()?)
        };
        let [ours, theirs] = side_by_side(3, [&mut || Ok(ours()?.0), &mut theirs])?;
        report(
            &format!("{levels} levels of {width} tasks, on contended links"),
            ours,
            "s",
        );
        report_against(
            "  against SimGrid",
            theirs / ours,
            "times",
            Target::AtLeast(20.0),
        );
    }
    Ok(())
}

/// Plans and simulates 20 levels, with three parents a task, and prints the CPU seconds.
fn one_run(policy: &str, tasks: usize) -> Result<()> {
    let text = fs::read_to_string(repository("fixtures/workflow/eight.iconic"))?;
    let platform = gridloom::model::Platform::new(&gridloom::iconic::parse(&text)?.model)?;
    let (workflow, policy) = (
        Generator::layered(20, tasks / 20, 3).generate()?,
        Factory::named(policy)?,
    );
    let (seconds, summary) =
        cpu_seconds(|| Simulator::new(&platform).run([(0.0, workflow)], policy.build(), ()));
    ensure!(summary?.tasks == tasks as u64, "tasks were left out");
    println!("{seconds}");
    Ok(())
}

fn growth(policy: &str) -> Result<()> {
    let measure = |tasks: &str| run(Command::new(env::current_exe()?).args([policy, tasks]));
    let mut peak = 0.0;
    let mut large = || {
        let usage = measure("100000")?;
        peak = usage.peak_mb;
        Ok(usage.stdout.trim().parse()?)
    };
    let [small, large] = side_by_side(
        7,
        [
            &mut || Ok(measure("10000")?.stdout.trim().parse()?),
            &mut large,
        ],
    )?;
    report(&format!("{policy}: 100,000 tasks"), large, "s");
    report_against("  against 10,000", large / small, "x", Target::AtMost(15.0));
    report_against("  peak memory", peak, "MB", Target::AtMost(500.0));
    Ok(())
}

fn main() -> Result<()> {
    if let [policy, tasks] = &env::args().skip(1).collect::<Vec<_>>()[..] {
        return one_run(policy, tasks.parse()?);
    }
    beside_simgrid()?;
    ["heft", "cpop", "peft", "list", "mct"]
        .into_iter()
        .try_for_each(growth)
}
