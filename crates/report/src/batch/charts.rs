//! The charts of a batch run.

use std::cmp::Reverse;

use gridloom_batch::{Group, Levels};
use gridloom_core::units::format_duration;
use gridloom_experiment::batch::Results;
use gridloom_stats::{Digest, Snapshot};

use super::{Schedule, class_name};
use crate::chart::{Axis, Bars, Gantt, Plot, Series, Span, Svg};

/// The palette's colours.
const COLOURS: usize = 8;

fn time_axis() -> Axis {
    Axis::duration("Time since the first submit").with_zero()
}

/// Which job held which nodes, coloured by class or, with no classes, by width.
pub fn gantt(run: &Results, schedule: &Schedule) -> Svg {
    let axis = Axis::count("Place in the pool").with_unit(run.summary.unit.to_string());
    gantt_of(run, schedule, ("Jobs on the pool", ""), axis)
}

pub(crate) fn gantt_of(
    run: &Results,
    schedule: &Schedule,
    (title, subtitle): (&str, &str),
    axis: Axis,
) -> Svg {
    let summary = &run.summary;
    let (origin, nodes) = (summary.first_submit_s.unwrap_or(0.0), summary.nodes);
    let mut heaviest: Vec<_> = run.classes.iter().collect();
    if heaviest.len() > COLOURS {
        heaviest.sort_by(|a, b| {
            b.utilisation_pct
                .unwrap_or(0.0)
                .total_cmp(&a.utilisation_pct.unwrap_or(0.0))
        });
        heaviest.truncate(COLOURS - 1);
    }
    let mut groups: Vec<_> = heaviest
        .iter()
        .map(|group| class_name(run, group))
        .collect();
    let mut colour_of = vec![heaviest.len(); schedule.classes.len()];
    for (colour, group) in heaviest.iter().enumerate() {
        if let Some(&class) = schedule.classes.get(&group.class) {
            colour_of[class as usize] = colour;
        }
    }
    // The widest job of each band. The last band takes whatever is left.
    let bands: Vec<u32> = [1, 4, 16, 64, 256, 1024, 4096]
        .into_iter()
        .filter(|&high| high < nodes)
        .chain([nodes])
        .collect();
    if heaviest.is_empty() {
        let name = |(low, &high): (u32, &u32)| {
            if low == high {
                format!("width {low}")
            } else {
                format!("width {low}–{high}")
            }
        };
        groups = std::iter::once(1)
            .chain(bands.iter().map(|high| high.saturating_add(1)))
            .zip(&bands)
            .map(name)
            .collect();
    } else if heaviest.len() < run.classes.len() {
        groups.push("others".to_owned());
    }
    let spans = schedule.bars.iter().enumerate().map(|(index, bar)| {
        let group = if heaviest.is_empty() {
            bands.partition_point(|&high| high < bar.width)
        } else {
            colour_of[bar.class as usize]
        };
        let span = Span::on_nodes(
            bar.nodes.start as usize..bar.nodes.end as usize,
            bar.start - origin,
            bar.end - origin,
        )
        .with_group(group);
        match schedule.names.get(index) {
            Some(name) => span.with_label(format!("job {name}")),
            None => span,
        }
    });
    let subtitle = match run.classes.len() {
        all if all > heaviest.len() => format!(
            "The {} heaviest of {all} classes have colours of their own. {subtitle}",
            heaviest.len()
        ),
        _ => subtitle.to_owned(),
    };
    Gantt::nodes(title, time_axis(), axis, nodes as usize)
        .with_subtitle(subtitle)
        .with_groups(groups)
        .with_spans(spans)
        .render()
}

fn over_time(
    run: &Results,
    recorded: Option<&Levels>,
    title: &str,
    axis: Axis,
    level: fn(&Levels) -> &[f64],
) -> Svg {
    let timeline = &run.timeline;
    // More steps than half the chart's pixels would only blur it.
    let joined = level(&timeline.simulated)
        .len()
        .div_ceil(256)
        .next_power_of_two();
    let step = timeline.step_s * joined as f64;
    let series = |name: &str, levels: &Levels| {
        // The last step reaches past the end of the run, and would show a false dip.
        let whole = &level(levels)[..level(levels).len().saturating_sub(1)];
        let means: Vec<_> = whole
            .chunks(joined)
            .map(|values| values.iter().sum::<f64>() / values.len() as f64)
            .collect();
        let end = means
            .last()
            .map(|&last| (whole.len() as f64 * timeline.step_s, last));
        Series::steps(
            name,
            means
                .into_iter()
                .enumerate()
                .map(|(index, mean)| (index as f64 * step, mean))
                .chain(end),
        )
    };
    let simulated = series(
        if recorded.is_some() { "simulated" } else { "" },
        &timeline.simulated,
    );
    Plot::new(title, time_axis(), axis.with_zero())
        .with_subtitle(format!("Means over steps of {}", format_duration(step)))
        .with_all_series(recorded.map(|levels| series("recorded", levels).with_colour(1)))
        .with_series(simulated.with_colour(0))
        .render()
}

/// The jobs waiting over time, beside the recorded machine's if the trace has real waits.
pub fn queue_length(run: &Results) -> Svg {
    over_time(
        run,
        run.timeline.measured.as_ref(),
        "Queue length",
        Axis::count("Jobs waiting"),
        |levels| &levels.queued,
    )
}

/// The jobs running over time, beside the recorded machine's, as Lu et al. validate their model.
pub fn running_jobs(run: &Results) -> Svg {
    over_time(
        run,
        run.timeline.measured.as_ref(),
        "Running jobs",
        Axis::count("Jobs running"),
        |levels| &levels.running,
    )
}

/// The free nodes over time, beside the recorded machine's.
pub fn free_nodes(run: &Results) -> Svg {
    let unit = run.summary.unit;
    // The jobs that a filter left out also held nodes, so the rest say nothing of what was free.
    let recorded = run.timeline.measured.as_ref().filter(|_| !run.altered);
    over_time(
        run,
        recorded,
        &format!("Free {unit}"),
        Axis::count("Free").with_unit(unit.to_string()),
        |levels| &levels.free_nodes,
    )
}

/// The share of jobs that waited at most each time, simulated and recorded.
pub fn wait_distribution(schedule: &Schedule) -> Svg {
    let (simulated, measured) = (&schedule.simulated_waits, &schedule.measured_waits);
    let series = |name: &str, waits: &Digest| {
        let point = |step: u32| {
            Some((
                waits.quantile(f64::from(step) / 400.0)?.max(1.0),
                f64::from(step) / 4.0,
            ))
        };
        // A logarithmic axis has no 0, so the curve opens at 1 s with the jobs that waited less.
        let points: Vec<_> = (0..=400).filter_map(point).collect();
        let first = points
            .partition_point(|point| point.0 <= 1.0)
            .saturating_sub(1);
        Series::steps(name, points[first..].iter().copied())
    };
    let waited = simulated.max() > Some(1.0) || measured.max() > Some(1.0);
    let plot = Plot::new(
        "Distribution of waits",
        Axis::duration("Wait").with_log_scale(),
        Axis::percent("Jobs that waited no longer").with_range(0.0, 100.0),
    )
    .with_empty_message("No job waited more than a second.");
    let curves = [
        (measured.count() > 0).then(|| series("recorded", measured).with_colour(1)),
        Some(
            series(
                if measured.count() > 0 {
                    "simulated"
                } else {
                    ""
                },
                simulated,
            )
            .with_colour(0),
        ),
    ];
    plot.with_all_series(curves.into_iter().flatten().filter(|_| waited))
        .render()
}

/// The mean and 95th-percentile waits of the twelve classes with the most jobs.
pub fn waits_by_class(run: &Results) -> Svg {
    const MOST: usize = 12;
    let mut classes: Vec<&Group> = run.classes.iter().collect();
    let cut = classes.len() > MOST;
    if cut {
        classes.sort_by_key(|group| Reverse(group.jobs));
        classes.truncate(MOST);
    }
    let waits =
        |figure: fn(Snapshot) -> f64| classes.iter().map(move |group| group.wait_s.map(figure));
    let subtitle = match cut {
        true => format!(
            "The {MOST} of {} classes with the most jobs",
            run.classes.len()
        ),
        false => String::new(),
    };
    Bars::new(
        "Waits by class",
        Axis::duration("Wait"),
        classes.iter().map(|group| class_name(run, group)),
    )
    .with_subtitle(subtitle)
    .with_series("mean", waits(|waits| waits.mean))
    .with_series("95th percentile", waits(|waits| waits.p95))
    .render()
}
