//! Redoes the accuracy study of Manacero et al., "iSPD: an iconic-based modeling simulator for
//! distributed grids" (2012), and writes its figures to `target/figures/manacero`.
//!
//! The paper ran 20 to 120 equal tasks under round-robin on a cluster of eight nodes, and set the
//! measured times beside iSPD's and SimGrid's. Give a model file as the argument to simulate your
//! own description of that cluster; its load is replaced.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use gridloom::core::Task;
use gridloom::experiment::grid::{Scenario, policy};
use gridloom::experiment::model;
use gridloom::report::chart::{Axis, Plot, Series};
use gridloom::report::grid::{self, Run, Timeline};
use gridloom::report::{Page, Table};

/// The paper gives no latency for the switch. Its iSPD times imply 10 ms.
const CLUSTER: &str = "CLUSTER gspd 8 768.9 100.0 0.01 RoundRobin";
const WORK: f64 = 384.45;
const DATA: f64 = 1.0 / 1024.0;

const TASKS: [u64; 6] = [20, 40, 60, 80, 100, 120];
/// The seconds of the paper's Table 1.
const MEASURED: [f64; 6] = [1.819, 2.831, 4.306, 5.308, 6.797, 7.807];
const ISPD: [f64; 6] = [1.552, 2.592, 4.050, 5.090, 6.550, 7.590];
const SIMGRID: [f64; 6] = [1.511, 2.513, 4.016, 5.018, 6.521, 7.523];

fn main() -> anyhow::Result<()> {
    let document = match std::env::args_os().nth(1) {
        Some(path) => model::open(path)?,
        None => model::parse(CLUSTER)?,
    };
    let cluster = Scenario::from_document(&document)?.with_policy(policy("round-robin")?);
    let with_tasks = |count| {
        cluster
            .clone()
            .with_tasks((0..count).map(|id| Task::new(id, 0.0, WORK, DATA)))
    };

    let mut ours = [0.0; 6];
    for (seconds, count) in ours.iter_mut().zip(TASKS) {
        *seconds = with_tasks(count).run()?.summary.simulated_time_s;
    }
    let columns = [
        ("measured", MEASURED),
        ("iSPD", ISPD),
        ("SimGrid", SIMGRID),
        ("Gridloom", ours),
    ];
    let errors =
        |times: [f64; 6]| std::array::from_fn(|at| 100.0 * (times[at] / MEASURED[at] - 1.0));
    let mean_error = |times| errors(times).map(f64::abs).iter().sum::<f64>() / 6.0;

    let mut rows = vec![
        ["tasks".to_owned()]
            .into_iter()
            .chain(columns.map(|(name, _)| format!("{name} (s)")))
            .collect::<Vec<_>>(),
    ];
    for (at, count) in TASKS.iter().enumerate() {
        let times = columns.map(|(_, times)| format!("{:.3}", times[at]));
        rows.push([count.to_string()].into_iter().chain(times).collect());
    }
    for row in &rows {
        println!(
            "{}",
            row.iter()
                .map(|cell| format!("{cell:>14}"))
                .collect::<String>()
        );
    }
    let answer = format!(
        "Gridloom's times are {:.1}% from the measured ones on average; iSPD's were {:.1}% and SimGrid's {:.1}%.",
        mean_error(ours),
        mean_error(ISPD),
        mean_error(SIMGRID),
    );
    println!("\n{answer}");

    let curve = |at: usize, values: [f64; 6]| {
        let series = Series::line(
            columns[at].0,
            TASKS.map(|count| count as f64).into_iter().zip(values),
        );
        // Gridloom's curve lies on iSPD's, which shows through the dashes.
        let series = if columns[at].0 == "Gridloom" {
            series.with_dashes()
        } else {
            series
        };
        series.with_markers().with_colour(at)
    };
    let times = Plot::new(
        "Measured and simulated times",
        Axis::count("Tasks"),
        Axis::duration("Time").with_zero(),
    )
    .with_all_series((0..4).map(|at| curve(at, columns[at].1)));
    let error = Plot::new(
        "Error against the cluster",
        Axis::count("Tasks"),
        Axis::new("Error").with_unit("%").with_zero(),
    )
    .with_all_series((1..4).map(|at| curve(at, errors(columns[at].1))));
    let mut timeline = Timeline::new(cluster.platform());
    let smallest =
        with_tasks(TASKS[0]).run_with_progress(&mut timeline, |_| ControlFlow::Continue(()))?;
    let schedule = grid::gantt(&Run::new("round-robin", &smallest.summary, &timeline));

    let page = Page::new("Manacero et al.: the accuracy of a grid simulator")
        .with_answer(answer)
        .with_table(Table::new(&rows[0]).with_rows(&rows[1..]))
        .with_note("The measured, iSPD and SimGrid times are those of the paper's Table 1.")
        .with_charts([times.render(), error.render(), schedule]);
    let folder = Path::new("target/figures/manacero");
    fs::create_dir_all(folder)?;
    for (name, figure) in ["times.svg", "errors.svg", "schedule.svg"]
        .iter()
        .zip(page.charts())
    {
        fs::write(folder.join(name), figure)?;
    }
    fs::write(folder.join("study.html"), page.render())?;
    println!("The figures and study.html are in {}.", folder.display());
    Ok(())
}
