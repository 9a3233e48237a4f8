//! Redoes the study of Silva et al., "Development of a marked structure for traces of parallel and
//! distributed systems", and writes its figures to `target/figures/silva`.
//!
//! It converts a trace to WMS, measuring the cost, and replays that on the paper's grid under three
//! policies: as it is, like the paper's NASA log, and then as an overload, like its AuverGrid log.
//! The trace is a bundled synthetic one, or the file given as the argument.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;
use gridloom::core::units::format_number;
use gridloom::experiment::grid::{Scenario, policy};
use gridloom::model::{Duplex, Host, Internet, Link, Model, Platform};
use gridloom::report::chart::{Axis, Plot, Series, Svg};
use gridloom::report::grid::{self, Run, Timeline};
use gridloom::report::{Page, Table};
use gridloom::trace::{Converter, ReadOptions, Transform};

const BUNDLED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../fixtures/traces/cluster.swf"
);
const POLICIES: [&str; 3] = ["round-robin", "workqueue", "dynamic-fpltf"];
/// The work offered in the overload, as a multiple of what the grid can do.
const OVERLOAD: f64 = 10.0;

/// The paper's Figure 7. Powers and bandwidths are the paper's; the wiring and latency are guesses.
fn figure_7() -> Model {
    let link = |from: &str, to: &str| {
        Link::new(format!("{from}-{to}"), 100.0, 0.01)
            .with_ends(from, to)
            .with_duplex(Duplex::Split)
    };
    let slaves: Vec<_> = (1..=9).map(|number| format!("slave{number}")).collect();
    let mut model = Model::new()
        .with_host(Host::new("master", 50_000.0).with_master("round-robin", &slaves))
        .with_internet(Internet::new("internet", 100.0, 0.01))
        .with_link(link("master", "internet"));
    for (number, name) in (1..).zip(&slaves) {
        let power = if matches!(number, 7 | 8) {
            150_000.0
        } else {
            50_000.0
        };
        let neighbour = if number >= 8 { "internet" } else { "master" };
        model = model
            .with_host(Host::new(name, power))
            .with_link(link(neighbour, name));
    }
    model
}

/// Converts ever more of `trace`, and last all of it: the paper's Table 1 and Figure 5.
fn convert(trace: &Path, wms: &Path) -> anyhow::Result<(String, Svg)> {
    let jobs = Converter::new().convert(trace, wms)?.written.records;
    let mut times = Vec::new();
    for count in (1..=5).map(|fifths| (jobs * fifths).div_ceil(5)) {
        let options =
            ReadOptions::new().with_transform(Transform::new().with_first(count as usize));
        let start = Instant::now();
        Converter::new().with_options(options).convert(trace, wms)?;
        times.push((count as f64, start.elapsed().as_secs_f64()));
    }
    let megabytes = |path| fs::metadata(path).map(|file| format_number(file.len() as f64 / 1e6, 3));
    let cost = format!(
        "{jobs} jobs: {} MB on disk as given, {} MB as WMS.",
        megabytes(trace)?,
        megabytes(wms)?
    );
    let plot = Plot::new(
        "Conversion to WMS",
        Axis::count("Jobs").with_zero(),
        Axis::duration("Time").with_zero(),
    );
    Ok((
        cost,
        plot.with_series(Series::line("", times).with_markers())
            .render(),
    ))
}

/// Runs the three policies. Gives the first to finish, one of the paper's Tables 3 and 4, and its
/// figure of work per node.
fn replay(title: &str, scenario: &Scenario) -> anyhow::Result<(&'static str, Table, [Svg; 2])> {
    println!(
        "\n{title:<16}{:>20}{:>20}{:>20}",
        "simulated time (s)", "processors idle (%)", "network idle (%)"
    );
    let mut table = Table::new([
        "Policy",
        "Simulated time (s)",
        "Processors idle (%)",
        "Network idle (%)",
    ]);
    let mut played = Vec::new();
    for name in POLICIES {
        let mut timeline = Timeline::new(scenario.platform());
        let scenario = scenario.clone().with_policy(policy(name)?);
        let summary = scenario
            .run_with_progress(&mut timeline, |_| ControlFlow::Continue(()))?
            .summary;
        let idle = |percent: Option<f64>| format!("{:.2}", percent.unwrap_or(100.0));
        let time = format_number(summary.simulated_time_s, 5);
        let (processors, network) = (
            idle(summary.processor_idle_pct),
            idle(summary.network_idle_pct),
        );
        println!("{name:<16}{time:>20}{processors:>20}{network:>20}");
        table = table.with_row([name.to_owned(), time, processors, network]);
        played.push((name, summary, timeline));
    }
    let runs: Vec<_> = played
        .iter()
        .map(|(name, summary, timeline)| Run::new(name, summary, timeline))
        .collect();
    let times = played
        .iter()
        .map(|(name, summary, _)| (*name, summary.simulated_time_s));
    let (first, _) = times
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .context("no policy ran")?;
    Ok((
        first,
        table,
        [grid::work_per_host(&runs), grid::use_over_time(&runs)],
    ))
}

fn main() -> anyhow::Result<()> {
    let given = std::env::args_os().nth(1).map(PathBuf::from);
    let source = given
        .as_ref()
        .map_or("Synthetic data".into(), |path| path.to_string_lossy());
    let folder = Path::new("target/figures/silva");
    fs::create_dir_all(folder)?;
    let wms = folder.join("trace.wmsx");
    let (cost, conversion) = convert(given.as_deref().unwrap_or(Path::new(BUNDLED)), &wms)?;
    println!("{source}, {cost}");

    let model = figure_7();
    let recorded = Scenario::new(Platform::new(&model)?).with_trace(&wms);
    let used = recorded
        .run()?
        .summary
        .efficiency_pct
        .filter(|used| *used > 0.0);
    let intensity = OVERLOAD * 100.0 / used.context("the trace holds no work")?;
    let (_, recorded_table, recorded_charts) = replay("As recorded", &recorded)?;
    let (fastest, overload_table, overload_charts) =
        replay("Overloaded", &recorded.clone().with_intensity(intensity))?;

    let page = Page::new("Silva et al.: replaying a trace on a grid")
        .with_subtitle(source)
        .with_answer(format!(
            "When the trace overloads the grid, {fastest} finishes it first."
        ))
        .with_text(cost)
        .with_charts([
            conversion,
            grid::topology(&model, recorded.platform(), None),
        ])
        .with_section("The trace as recorded")
        .with_table(recorded_table)
        .with_charts(recorded_charts)
        .with_section(format!(
            "Arrivals {} times as fast",
            format_number(intensity, 3)
        ))
        .with_table(overload_table)
        .with_charts(overload_charts);
    let names = [
        "conversion",
        "grid",
        "work-recorded",
        "use-recorded",
        "work-overloaded",
        "use-overloaded",
    ];
    for (name, figure) in names.iter().zip(page.charts()) {
        fs::write(folder.join(format!("{name}.svg")), figure)?;
    }
    fs::write(folder.join("study.html"), page.render())?;
    println!("\nThe figures and study.html are in {}.", folder.display());
    Ok(())
}
