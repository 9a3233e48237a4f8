//! Charts that hold one run or several.

use gridloom_core::units::format_count;
use gridloom_grid::Summary;
use gridloom_stats::Snapshot;

use super::Run;
use super::timeline::Level;
use crate::chart::{Axis, Bars, Plot, Series, Svg};

/// More hosts than this are drawn as a curve.
const MOST_BARS: usize = 40;
/// The timeline's slices in one step of a curve.
const SLICES_PER_STEP: usize = 16;
const NOTHING: &str = "No task ran";

/// One run needs no legend.
fn legend_name<'a>(run: &Run<'a>, runs: &[Run]) -> &'a str {
    if runs.len() > 1 { run.name } else { "" }
}

/// Each host's share of the finished work. Many hosts are drawn as a curve, busiest first.
pub fn work_per_host(runs: &[Run]) -> Svg {
    let title = "Work per host";
    let axis = Axis::new("Share of all work").with_unit("%").with_zero();
    let shares = |run: &Run| -> Vec<f64> {
        let Summary {
            hosts, work_mflop, ..
        } = run.summary;
        let shares = hosts
            .iter()
            .map(|host| 100.0 * host.work_mflop / work_mflop);
        shares.filter(|share| share.is_finite()).collect()
    };
    let hosts = runs.first().map_or(&[][..], |run| &run.summary.hosts);
    if hosts.len() * runs.len() <= MOST_BARS {
        let bars = Bars::new(title, axis, hosts.iter().map(|host| host.name.to_string()));
        let add = |bars: Bars, run| bars.with_series(legend_name(run, runs), shares(run));
        return runs
            .iter()
            .fold(bars, add)
            .with_empty_message("No work was done")
            .render();
    }
    let curve = |run| {
        let mut shares = shares(run);
        shares.sort_by(|a, b| b.total_cmp(a));
        shares.extend(shares.last().copied());
        Series::steps(legend_name(run, runs), (0..).map(f64::from).zip(shares))
    };
    Plot::new(title, Axis::count("Hosts, busiest first"), axis)
        .with_all_series(runs.iter().map(curve))
        .with_empty_message("No work was done")
        .render()
}

fn over_time(runs: &[Run], plot: Plot, levels: impl Fn(&Run) -> (Vec<Level>, f64)) -> Svg {
    let curve = |run| {
        let (levels, scale) = levels(run);
        let starts = levels.iter().map(|level| (level.start, level.mean * scale));
        let end = levels.last().map(|level| (level.end, level.mean * scale));
        let series = Series::steps(legend_name(run, runs), starts.chain(end));
        if runs.len() == 1 {
            series.with_fill()
        } else {
            series
        }
    };
    (plot
        .with_all_series(runs.iter().map(curve))
        .with_empty_message(NOTHING))
    .render()
}

/// The share of all cores that ran tasks, over time. Copies that were cancelled or lost are left out.
pub fn use_over_time(runs: &[Run]) -> Svg {
    let busy = Axis::percent("Busy cores").with_range(0.0, 100.0);
    let plot = Plot::new("Use over time", Axis::duration("Time"), busy);
    over_time(runs, plot, |&Run { timeline, .. }| {
        let cores = timeline.cores_of(0..timeline.cores.len());
        (
            timeline.running(0..timeline.bands(), SLICES_PER_STEP),
            100.0 / cores as f64,
        )
    })
}

/// The tasks that were submitted and had no result yet, over time.
pub fn tasks_over_time(runs: &[Run]) -> Svg {
    let plot = Plot::new(
        "Tasks in the grid",
        Axis::duration("Time"),
        Axis::count("Tasks").with_zero(),
    );
    over_time(runs, plot, |run| (run.timeline.open(SLICES_PER_STEP), 1.0))
}

fn by_run(title: &str, runs: &[Run]) -> Bars {
    let names = runs.iter().map(|run| run.name);
    // The two charts of turnarounds stand side by side, so they share a scale.
    let times = runs.iter().filter_map(|run| run.summary.turnaround_s);
    let axis =
        Axis::duration("Turnaround").with_room_for(times.map(|times| times.mean.max(times.p95)));
    let bars = Bars::new(title, axis, names).with_empty_message(NOTHING);
    match runs.first().map(|run| run.summary.completed) {
        Some(tasks @ 2..) => bars.with_subtitle(format!("{} tasks", format_count(tasks))),
        _ => bars,
    }
    .with_horizontal_bars()
}

/// The median, the mean and the 95th percentile of each run's turnaround.
pub fn turnaround(runs: &[Run]) -> Svg {
    let column = |pick: fn(&Snapshot) -> f64| {
        runs.iter()
            .map(move |run| run.summary.turnaround_s.as_ref().map(pick))
    };
    by_run("Turnaround", runs)
        .with_series("median", column(|times| times.p50))
        .with_series("mean", column(|times| times.mean))
        .with_series("95th percentile", column(|times| times.p95))
        .render()
}

/// The parts that add up to the turnaround.
pub(super) fn parts(summary: &Summary) -> [(&'static str, Option<&Snapshot>); 5] {
    [
        ("waiting at masters", summary.master_wait_s.as_ref()),
        (
            "waiting for the network",
            summary.communication_wait_s.as_ref(),
        ),
        ("in transfer", summary.communication_time_s.as_ref()),
        ("waiting at the host", summary.processing_wait_s.as_ref()),
        ("processing", summary.processing_time_s.as_ref()),
    ]
}

/// Each run's mean turnaround, split into waiting, transfer and processing.
pub fn turnaround_parts(runs: &[Run]) -> Svg {
    let all: Vec<_> = runs.iter().map(|run| parts(run.summary)).collect();
    let mut bars = by_run("Where the mean turnaround goes", runs).with_stacking();
    for (at, (name, _)) in all.first().into_iter().flatten().enumerate() {
        bars = bars.with_series(
            *name,
            all.iter().map(|parts| parts[at].1.map(|part| part.mean)),
        );
    }
    bars.render()
}
