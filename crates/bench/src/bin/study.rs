//! A study on two cores against one, beside what two independent processes get from the machine.

use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use gridloom_bench::{Target, gridloom, report, report_against, repository, run, side_by_side};

const REPLICATIONS: u32 = 40;

/// Runs the study into an empty store, and gives its table.
fn study(folder: &Path, threads: u32) -> Result<String> {
    let store = tempfile::tempdir_in(folder)?;
    let mut command = gridloom();
    command
        .args(["study", "run", "--quiet", "--output", "-", "--classes"])
        .arg(repository("fixtures/classes/lu-2006.csv"))
        .args([
            "--horizon",
            "steady:2000h",
            "--nodes",
            "90,110",
            "--policy",
            "fcfs,easy",
        ])
        .args([
            "--replications",
            &REPLICATIONS.to_string(),
            "--threads",
            &threads.to_string(),
            "--store",
        ])
        .arg(store.path());
    Ok(run(&command)?.stdout)
}

fn wall_seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let table = study(folder.path(), 1)?;
    let checked = |threads| {
        ensure!(study(folder.path(), threads)? == table, "the tables differ");
        Ok(())
    };
    let two_processes = || {
        thread::scope(|scope| {
            let other = scope.spawn(|| checked(1));
            checked(1).and(other.join().expect("the thread only runs a process"))
        })
    };
    let [one, two, apart] = side_by_side(
        3,
        [
            &mut || wall_seconds(|| checked(1)),
            &mut || wall_seconds(|| checked(2)),
            &mut || wall_seconds(two_processes),
        ],
    )?;
    let limit = 2.0 * one / apart;
    report(
        &format!("study of {} stored runs, one thread", 4 * REPLICATIONS),
        one,
        "s",
    );
    report(
        "two independent processes over one: the machine's limit",
        limit,
        "x",
    );
    report_against(
        "two threads over one",
        one / two,
        "x",
        Target::AtLeast(((limit * 100.0).floor() / 100.0).min(1.7)),
    );
    Ok(())
}
