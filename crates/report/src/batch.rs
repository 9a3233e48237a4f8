//! The charts and the page of a batch run.
//!
//! ```
//! use gridloom_core::Job;
//! use gridloom_experiment::batch::{Scenario, Trace};
//! use gridloom_report::batch::{Schedule, page};
//!
//! let job = |id| Job::new(id, 0.0).with_run_time(60.0).with_processors(2);
//! let scenario = Scenario::new(Trace::new((0..5).map(job))).with_nodes(4).with_node_ids(true);
//! let mut schedule = Schedule::new();
//! let run = scenario.run_observed(&mut schedule)?;
//! assert!(page(&run, &schedule).render().contains("5 jobs waited 48 s on average"));
//! # Ok::<(), gridloom_experiment::batch::Error>(())
//! ```

mod charts;
mod schedule;

use gridloom_batch::{Comparison, Group};
use gridloom_core::units::{
    format_count, format_counted, format_duration, format_fixed_percent, format_number,
    format_percent, or_dash,
};
use gridloom_experiment::batch::Results;
use gridloom_stats::Snapshot;

pub use charts::{
    free_nodes, gantt, queue_length, running_jobs, wait_distribution, waits_by_class,
};
pub use schedule::Schedule;
#[cfg(feature = "site")]
pub(crate) use {charts::gantt_of, schedule::Bar};

use crate::chart::Svg;
use crate::{Page, Table, fidelity, wording};

fn number(value: f64) -> String {
    format_number(value, 3)
}

fn percent(value: f64) -> String {
    format_percent(value, 3)
}

fn class_name(run: &Results, group: &Group) -> String {
    wording::class_name(run.group_by, group.class.as_ref())
}

fn row(name: String, group: &Group) -> Vec<String> {
    let both = |figures: Option<Snapshot>, format: fn(f64) -> String| {
        [
            or_dash(figures.map(|figures| figures.mean), format),
            or_dash(figures.map(|figures| figures.p95), format),
        ]
    };
    let queue = group.queue_length;
    [name, format_count(group.jobs)]
        .into_iter()
        .chain(both(group.wait_s, format_duration))
        .chain(both(group.response_s, format_duration))
        .chain(both(group.bounded_slowdown, number))
        .chain([
            or_dash(queue, |queue| format!("{:.2}", queue.mean)),
            or_dash(queue.map(|queue| queue.p95 as f64), number),
        ])
        .chain([or_dash(group.utilisation_pct, |used| {
            format_fixed_percent(used, 2)
        })])
        .collect()
}

fn class_table(run: &Results, used: &str) -> Table {
    let header = [
        &wording::capitalised(&run.group_by.to_string()),
        "Jobs",
        "Mean wait",
        "p95 wait",
        "Mean response",
        "p95 response",
        "Mean slowdown",
        "p95 slowdown",
        "Mean queue",
        "p95 queue",
        used,
    ];
    Table::new(header)
        .with_highlighted_row(row("all".to_owned(), &run.overall))
        .with_rows(run.classes.iter().map(|group| {
            row(
                wording::class_cell(run.group_by, group.class.as_ref()),
                group,
            )
        }))
}

fn comparison_table(comparison: &Comparison) -> Table {
    let row = |name: &str, waits: &Snapshot| {
        let figures = [
            waits.mean, waits.p50, waits.p90, waits.p95, waits.p99, waits.max,
        ];
        std::iter::once(name.to_owned()).chain(figures.map(format_duration))
    };
    Table::new(["Waits", "Mean", "Median", "p90", "p95", "p99", "Longest"])
        .with_row(row("simulated", &comparison.simulated_wait_s))
        .with_row(row("recorded", &comparison.measured_wait_s))
}

fn answer(run: &Results, machine: &str) -> String {
    let (summary, overall) = (&run.summary, &run.overall);
    let Some(wait) = overall.wait_s else {
        return "No job ran.".to_owned();
    };
    let (mean, p95) = (format_duration(wait.mean), format_duration(wait.p95));
    let used = summary
        .utilisation_pct
        .map(|used| format!(" The {machine} was {} used.", percent(used)))
        .unwrap_or_default();
    match overall.jobs {
        1 => format!("The one job waited {mean}.{used}"),
        jobs => format!(
            "{} jobs waited {mean} on average, and 95% of them at most {p95}.{used}",
            format_count(jobs)
        ),
    }
}

/// The page: the waits, the pool over time, the classes, and simulated against recorded.
pub fn page(run: &Results, schedule: &Schedule) -> Page {
    page_of("pool", run, schedule, gantt(run, schedule))
}

/// The page of a `machine`, which is "pool" or "site".
pub(crate) fn page_of(machine: &str, run: &Results, schedule: &Schedule, gantt: Svg) -> Page {
    let used = format!("{} used", wording::capitalised(machine));
    let summary = &run.summary;
    let horizon = run
        .horizon
        .map(|horizon| format!(", {}", horizon.describe()))
        .unwrap_or_default();
    let load = run
        .offered_load_nodes
        .map(|load| format!("offered load {} {}", number(load), summary.unit));
    let [killed, rejected, skipped] =
        [summary.killed, summary.rejected, summary.skipped].map(format_count);
    let pool = format_counted(
        summary.nodes.into(),
        summary.unit.to_string().trim_end_matches('s'),
    );
    let mut page = Page::new("Batch simulation")
        .with_subtitle(format!("{} on {pool}{horizon}", run.policy))
        .with_answer(fidelity::qualified(
            answer(run, machine),
            run.fidelity.as_ref(),
        ))
        .with_key_figure("Mean wait", or_dash(summary.mean_wait_s, format_duration))
        .with_key_figure(
            "Mean bounded slowdown",
            or_dash(summary.mean_bounded_slowdown, number),
        )
        .with_detailed_key_figure(
            &used,
            or_dash(summary.utilisation_pct, percent),
            load.unwrap_or_default(),
        )
        .with_key_figure("Makespan", or_dash(summary.makespan_s, format_duration))
        .with_detailed_key_figure(
            match run.failed_in_log + run.cancelled_in_log {
                0 => "Completed",
                _ => "Ran to their end",
            },
            format_count(summary.completed),
            format!("{killed} killed, {rejected} rejected, {skipped} skipped"),
        );
    page = run.fidelity.iter().fold(page, fidelity::with_verdict);
    page = run.warnings.iter().fold(page, Page::with_warning);
    if summary.completed + summary.killed == 0 {
        return page;
    }
    page = page
        .with_section(format!("The {machine} over time"))
        .with_chart(gantt)
        .with_charts([
            queue_length(run),
            free_nodes(run),
            running_jobs(run),
            wait_distribution(schedule),
        ]);
    let mut recorded_free = run
        .timeline
        .measured
        .iter()
        .flat_map(|levels| &levels.free_nodes);
    if !run.altered && recorded_free.any(|&free| free < -0.5) {
        page = page.with_note(
            format!("A recorded value below 0 means that the recorded jobs held more than this {machine} has."),
        );
    }
    page = run.fidelity.iter().fold(page, fidelity::with_grounds);
    if let Some(comparison) = &run.comparison {
        page = page.with_section("Simulated against recorded").with_table(comparison_table(comparison)).with_text(format!(
            "Over the {} jobs with a recorded wait, the two waits of a job differ by {} on average (correlation {}). The curves of running jobs differ by {} (correlation {}).",
            format_count(comparison.measured_wait_s.count),
            format_duration(comparison.mean_absolute_error_s),
            or_dash(comparison.wait_correlation, |value| format!("{value:.2}")),
            or_dash(comparison.running_error_pct, percent),
            or_dash(comparison.running_correlation, |value| format!("{value:.2}")),
        ));
    }
    page = page
        .with_section("Waits, responses and queues")
        .with_table(class_table(run, &used));
    if run.classes.len() > 1 {
        page = page.with_chart(waits_by_class(run));
    }
    if run.failed_in_log + run.cancelled_in_log > 0 {
        page = page.with_note(format!("Jobs: {}.", run.describe_jobs()));
    }
    if summary.estimate_fallbacks > 0 {
        let count = format_count(summary.estimate_fallbacks);
        page = page.with_note(format!("Jobs with no requested time, whose true run time the policy was given instead: {count}."));
    }
    page
}
