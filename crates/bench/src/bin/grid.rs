//! The grid simulator beside SimGrid, its scaling with slaves and hosts, and its memory.
//!
//! Give `simgrid`, `slaves`, `polls`, `memory` or `hosts` to run one part.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use gridloom::core::Task;
use gridloom::experiment::grid::Scenario;
use gridloom::grid::{Network, Simulator, Summary};
use gridloom::model::{Duplex, Host, Link, Model, Platform, Route};
use gridloom::policy::rules;
use gridloom_bench::{Target, cpu_seconds, peer, report, report_against, run, side_by_side};

const POWERS: [f64; 9] = [
    101.0, 113.0, 127.0, 139.0, 151.0, 163.0, 179.0, 191.0, 211.0,
];
const BANDWIDTH: f64 = 100.0;
const LATENCY: f64 = 0.001;
const TRUNK_BANDWIDTH: f64 = 200.0;
const TRUNK_LATENCY: f64 = 0.0005;
const RESULT: f64 = 0.08;
const ROUNDS: usize = 3;
const STAR_TASKS: u64 = 100_000;
/// A name, whether one link is shared, and the gap between tasks. In a burst all tasks wait in our
/// master's queue; a stream keeps the workers 90% busy.
const STARS: [(&str, bool, f64); 3] = [
    ("nine workers, a burst", false, 0.0),
    ("nine workers, a stream", false, 0.345),
    ("nine workers behind one link, a stream", true, 0.355),
];

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => [beside_simgrid, many_slaves, polls, memory, many_hosts]
            .iter()
            .try_for_each(|part| part()),
        ["simgrid"] => beside_simgrid(),
        ["slaves"] => many_slaves(),
        ["polls"] => polls(),
        ["memory"] => memory(),
        ["hosts"] => many_hosts(),
        // The child whose memory is measured.
        ["run", model] => {
            println!("{}", Scenario::open(model)?.run()?.summary.completed);
            Ok(())
        }
        // The child that is timed beside SimGrid.
        ["star", case, network] => one_star(case.parse()?, network.parse()?),
        _ => anyhow::bail!("expected simgrid, slaves, polls, memory or hosts"),
    }
}

/// The work and data of task `k`, which repeat every 21 tasks.
fn sizes(k: u64) -> (f64, f64) {
    (100.0 * (1 + k % 7) as f64, 8.0 * (1 + k % 3) as f64)
}

/// Each slave has a link of its own, shared by both directions, and maybe one that all share.
fn star_model(policy: &str, slaves: usize, trunk: bool) -> Model {
    let shared = |name: &str, bandwidth, latency| {
        Link::new(name, bandwidth, latency).with_duplex(Duplex::Shared)
    };
    let names = (0..slaves).map(|slave| format!("w{slave}"));
    let mut model = Model::new()
        .with_host(Host::new("m", 1.0).with_master(policy, names.clone()))
        .with_link(shared("trunk", TRUNK_BANDWIDTH, TRUNK_LATENCY));
    for (name, power) in names.zip(POWERS.into_iter().cycle()) {
        let own = format!("to-{name}");
        let hops = trunk.then_some("trunk").into_iter().chain([own.as_str()]);
        model = (model.with_route(Route::new("m", &name, hops).with_two_way(true)))
            .with_link(shared(&own, BANDWIDTH, LATENCY))
            .with_host(Host::new(name, power));
    }
    model
}

fn star(policy: &str, slaves: usize, trunk: bool) -> Result<Platform> {
    Ok(Platform::new(&star_model(policy, slaves, trunk))?)
}

/// The `grid` command for one of the [`STARS`], whose model and trace it writes into `folder`.
fn star_command(folder: &Path, trunk: bool, gap: f64) -> Result<Command> {
    let (model, trace) = (folder.join("star.iconic"), folder.join("tasks.wmsx"));
    fs::write(
        &model,
        gridloom::iconic::print(&star_model("workqueue", POWERS.len(), trunk)),
    )?;
    let tasks = (0..STAR_TASKS).map(|k| Task::new(k, k as f64 * gap, sizes(k).0, sizes(k).1));
    Scenario::open(&model)?
        .with_tasks(tasks)
        .save_trace(&trace)?;
    let mut command = gridloom_bench::gridloom();
    command.arg("grid").arg(model).arg("--trace").arg(trace);
    command.args(["--quiet", "--result-size", &RESULT.to_string()]);
    Ok(command)
}

/// The CPU seconds per task when one arrives every `gap` seconds, set-up and summary included.
fn timed(simulator: &Simulator, count: u64, gap: f64) -> Result<(f64, Summary)> {
    let tasks = (0..count).map(|k| Task::new(k, k as f64 * gap, sizes(k).0, sizes(k).1));
    let (seconds, summary) = cpu_seconds(|| simulator.run(tasks, ()));
    Ok((seconds / count as f64, summary?))
}

fn simgrid_case(trunk: bool, count: u64, gap: f64) -> Result<String> {
    let mut case = format!("link {TRUNK_BANDWIDTH} {TRUNK_LATENCY} shared\n");
    for (link, power) in (1..).zip(POWERS) {
        let route = if trunk { "2 0" } else { "1" };
        writeln!(
            case,
            "link {BANDWIDTH} {LATENCY} shared\nworker {power} {route} {link}"
        )?;
    }
    for (work, data) in (0..21).map(sizes) {
        writeln!(case, "task {work} {data}")?;
    }
    Ok(case + &format!("count {count}\ngap {gap}\nresult {RESULT}\n"))
}

/// Prints the processor time of this whole process, which is too short for GNU time, and the end.
fn one_star(case: usize, network: Network) -> Result<()> {
    let &(_, trunk, gap) = STARS.get(case).context("no such case")?;
    let platform = star("workqueue", POWERS.len(), trunk)?;
    let simulator = Simulator::new(&platform).with_result_size(RESULT);
    let (_, summary) = timed(&simulator.with_network(network), STAR_TASKS, gap)?;
    let seconds = ProcessTime::now().as_duration().as_secs_f64();
    println!("{seconds} {}", summary.simulated_time_s);
    Ok(())
}

/// The processor time per task and the end. Like SimGrid's, each run has a process of its own, so
/// that none finds its memory already mapped.
fn our_star(case: usize, network: Network) -> Result<(f64, f64)> {
    let arguments = ["star".to_owned(), case.to_string(), network.to_string()];
    let usage = run(Command::new(env::current_exe()?).args(arguments))?;
    let (seconds, end) = usage.stdout.trim().split_once(' ').context("no figures")?;
    Ok((seconds.parse::<f64>()? / STAR_TASKS as f64, end.parse()?))
}

fn beside_simgrid() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (program, case) = (folder.path().join("peer"), folder.path().join("case"));
    run(Command::new("c++")
        .args(["-O2", "-std=c++17"])
        .arg(peer("simgrid_workqueue.cpp"))
        .args(["-lsimgrid", "-o"])
        .arg(&program))?;

    for (index, (name, trunk, gap)) in STARS.into_iter().enumerate() {
        fs::write(&case, simgrid_case(trunk, STAR_TASKS, gap)?)?;
        let (_, our_end) = our_star(index, Network::Flow)?;
        let ours = |network| Ok(our_star(index, network)?.0);
        let mut theirs = || {
            let usage = run(Command::new(&program).arg(&case))?;
            let end: f64 = usage
                .stdout
                .trim()
                .strip_prefix("end ")
                .context("no end time")?
                .parse()?;
            ensure!(
                (our_end / end - 1.0).abs() < 1e-3,
                "SimGrid ends at {end} s, and the flow model at {our_end} s"
            );
            Ok(usage.cpu_seconds / STAR_TASKS as f64)
        };
        let command = star_command(folder.path(), trunk, gap)?;
        let [simgrid, stored, flowing, whole] = side_by_side(
            7,
            [
                &mut theirs,
                &mut || ours(Network::StoreAndForward),
                &mut || ours(Network::Flow),
                &mut || Ok(gridloom_bench::command_seconds(&command)? / STAR_TASKS as f64),
            ],
        )?;
        report(&format!("{name}: SimGrid"), simgrid.recip(), "tasks/s");
        report(
            &format!("{name}: store-and-forward"),
            stored.recip(),
            "tasks/s",
        );
        report(&format!("{name}: flow"), flowing.recip(), "tasks/s");
        let unit = "x SimGrid";
        report(&format!("{name}: whole command"), simgrid / whole, unit);
        let stored_name = format!("{name}: store-and-forward");
        report_against(&stored_name, simgrid / stored, unit, Target::AtLeast(100.0));
        report_against(
            &format!("{name}: flow"),
            simgrid / flowing,
            unit,
            Target::AtLeast(10.0),
        );
    }
    Ok(())
}

fn many_slaves() -> Result<()> {
    const TASKS: u64 = 2_000_000;
    for policy in ["round-robin", "workqueue"] {
        let (few, many) = (star(policy, 10, false)?, star(policy, 10_000, false)?);
        // A task takes 4 s on the slowest slave, so every slave is kept busy and none overflows.
        let per_task = |platform: &Platform| {
            Ok(timed(
                &Simulator::new(platform),
                TASKS,
                4.5 / platform.workers().len() as f64,
            )?
            .0)
        };
        let [few, many] = side_by_side(ROUNDS, [&mut || per_task(&few), &mut || per_task(&many)])?;
        report(&format!("{policy}, 10 slaves"), few * 1e9, "ns/task");
        report_against(
            &format!("{policy}, 10,000 slaves"),
            many / few,
            "x that",
            Target::AtMost(3.0),
        );
    }
    Ok(())
}

/// Five slow hosts that cannot keep up, under policies that poll them every minute.
fn polls() -> Result<()> {
    let platform = star("dynamic-fpltf", 5, false)?;
    let seconds = |simulator: &Simulator, count: u64| {
        let tasks = (0..count).map(|k| Task::new(k, k as f64, 1000.0 * sizes(k).0, sizes(k).1));
        let (seconds, summary) = cpu_seconds(|| simulator.run(tasks, ()));
        anyhow::Ok((seconds, summary?.returned))
    };
    let rule = rules::parse(
        "SCHEDULER Polling DYNAMIC TIME INTERVAL 60
         TASK SCHEDULER: FIFO RESOURCE SCHEDULER: CRESCENT([MFE] / [PP])",
    )?;
    let polling = Simulator::new(&platform).with_policy(rule.into());
    let [short, long] = side_by_side(
        ROUNDS,
        [&mut || Ok(seconds(&polling, 10_000)?.0), &mut || {
            Ok(seconds(&polling, 100_000)?.0)
        }],
    )?;
    report_against(
        "a rule that polls, 100,000 queued tasks against 10,000",
        long / short,
        "x the time",
        Target::AtMost(15.0),
    );
    for count in [1000, 4000] {
        let (seconds, recalls) = seconds(&Simulator::new(&platform), count)?;
        let name = format!("dynamic-fpltf, {count} queued tasks");
        report(&name, recalls as f64, "recalls");
        report(&name, seconds * 1e9 / recalls as f64, "ns/recall");
    }
    Ok(())
}

/// An iconic model of single hosts behind one internet node.
fn hub(hosts: usize, load: &str) -> Result<String> {
    let mut text =
        format!("VERSION 1\n{load}\nINET hub 1e6 0 0%\nLINK up 1e6 0 0% CONNECTS m hub SPLIT\n");
    let mut slaves = String::new();
    for (host, power) in (0..hosts).zip(POWERS.into_iter().cycle()) {
        writeln!(
            text,
            "HOST w{host} {power} 0% SLAVE\nLINK l{host} {BANDWIDTH} {LATENCY} 0% CONNECTS hub w{host} SPLIT"
        )?;
        write!(slaves, " w{host}")?;
    }
    Ok(text + "HOST m 1 0% MASTER workqueue HOST_LIST" + &slaves + "\n")
}

/// The peak memory of a process that loads and runs `model`.
fn peak_mb(model: &Path, tasks: u64) -> Result<f64> {
    let usage = run(Command::new(env::current_exe()?).arg("run").arg(model))?;
    ensure!(
        usage.stdout.trim() == tasks.to_string(),
        "{} tasks completed",
        usage.stdout
    );
    Ok(usage.peak_mb)
}

fn memory() -> Result<()> {
    const TASKS: u64 = 10_000_000;
    let folder = tempfile::tempdir()?;
    let model = folder.path().join("grid.iconic");
    fs::write(
        &model,
        hub(
            9,
            &format!("LOAD RANDOM TASKS {TASKS} WORK exponential(400) DATA 16 POISSON 0.4"),
        )?,
    )?;
    report_against(
        "ten million drawn tasks",
        peak_mb(&model, TASKS)?,
        "MB",
        Target::AtMost(50.0),
    );

    Scenario::open(&model)?.save_trace(folder.path().join("tasks.wmsx"))?;
    fs::write(&model, hub(9, "LOAD TRACE tasks.wmsx")?)?;
    report_against(
        "ten million tasks from a WMS trace",
        peak_mb(&model, TASKS)?,
        "MB",
        Target::AtMost(50.0),
    );
    Ok(())
}

fn many_hosts() -> Result<()> {
    const TASKS: u64 = 1_000_000;
    let folder = tempfile::tempdir()?;
    let (small, large) = (
        folder.path().join("small.iconic"),
        folder.path().join("large.iconic"),
    );
    let load = format!("LOAD RANDOM TASKS {TASKS} WORK exponential(400) DATA 16 BURST 5");
    fs::write(&small, hub(10_000, &load)?)?;
    fs::write(&large, hub(100_000, &load)?)?;
    report_against(
        "100,000 hosts, a burst of a million tasks",
        peak_mb(&large, TASKS)?,
        "MB",
        Target::AtMost(1000.0),
    );

    let set_up = |model: &Path| {
        let (seconds, results) = cpu_seconds(|| Scenario::open(model)?.with_tasks([]).run());
        Ok(results.map(|_| seconds)?)
    };
    let [small, large] = side_by_side(ROUNDS, [&mut || set_up(&small), &mut || set_up(&large)])?;
    report(
        "set-up of 10,000 hosts, from text to an empty run",
        small * 1e3,
        "ms",
    );
    report_against(
        "set-up of 100,000 hosts",
        large / small,
        "x that",
        Target::AtMost(15.0),
    );
    Ok(())
}
