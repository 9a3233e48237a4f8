//! One function for each chart.

use gridloom_latency::analysis::{Classes, Context, Group, Summary, Validity};
use gridloom_latency::fit::Fit;
use gridloom_latency::strategy::{Performance, Strategy};
use gridloom_latency::{LatencyLaw, Retry, TimeoutModel};

use super::seconds;
use crate::chart::{Axis, Bars, BoxPlot, Plot, Quartiles, Series, Svg};

/// As many curves as there are colours to tell apart, and as many boxes as can be labelled.
const MAX_CURVES: usize = 8;
const MAX_BOXES: usize = 24;
const POINTS: u32 = 400;

fn time_axis(name: &str) -> Axis {
    Axis::new(name).with_unit("s")
}

/// The `most` groups with most probes, in their own order; and a subtitle if others are left out.
fn largest<'a>(groups: &[&'a Group], most: usize) -> (Vec<&'a Group>, String) {
    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(groups[index].summary.probes));
    order.truncate(most);
    order.sort_unstable();
    let subtitle = if groups.len() > most {
        format!("The {most} largest of {} groups", groups.len())
    } else {
        String::new()
    };
    (
        order.into_iter().map(|index| groups[index]).collect(),
        subtitle,
    )
}

/// A logarithmic axis that holds the positive latencies, and its ends.
fn latency_axis<'a>(summaries: impl Iterator<Item = &'a Summary>) -> (Axis, f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, 0.0_f64);
    for summary in summaries {
        let shortest = summary
            .law
            .steps()
            .map(|(time, _)| time)
            .find(|&time| time > 0.0);
        low = low.min(shortest.unwrap_or(1.0));
        high = high.max(summary.cut_off_s.unwrap_or(summary.quartiles_s[4]));
    }
    let (low, high) = if low.is_finite() {
        (low / 1.25, 1.25 * high.max(low))
    } else {
        (1.0, 10.0)
    };
    (
        time_axis("Latency").with_log_scale().with_range(low, high),
        low,
        high,
    )
}

fn cdf_plot(title: String, axis: Axis) -> Plot {
    Plot::new(
        title,
        axis,
        Axis::percent("Attempts started").with_max(100.0),
    )
}

fn spaced(low: f64, high: f64) -> impl Iterator<Item = f64> {
    (0..=POINTS).map(move |i| low * (high / low).powf(f64::from(i) / f64::from(POINTS)))
}

fn cdf(name: &str, summary: &Summary, low: f64, high: f64) -> Series {
    let end = summary.cut_off_s.unwrap_or(high);
    let mut times: Vec<f64> = spaced(low, end.max(low)).collect();
    if summary.law.steps().nth(POINTS as usize).is_none() {
        let steps = summary
            .law
            .steps()
            .map(|(time, _)| time)
            .filter(|&time| time > low);
        times = [low]
            .into_iter()
            .chain(steps)
            .chain([end.max(low)])
            .collect();
    }
    Series::steps(
        name,
        times
            .into_iter()
            .map(|time| (time, 100.0 * summary.law.cdf(time))),
    )
}

/// The share of attempts that has started by each time, for the largest groups. Each curve
/// falls short of 100% by its outliers.
pub fn cdfs(factor: &str, groups: &[&Group]) -> Svg {
    let (groups, subtitle) = largest(groups, MAX_CURVES);
    let (axis, low, high) = latency_axis(groups.iter().map(|group| &group.summary));
    cdf_plot(format!("Latency by {factor}"), axis)
        .with_subtitle(subtitle)
        .with_all_series(
            groups
                .iter()
                .map(|group| cdf(&group.name, &group.summary, low, high)),
        )
        .render()
}

/// The share of attempts that has started by each time, beside the first three of `fits`.
pub fn fitted_laws(summary: &Summary, fits: &[Fit]) -> Svg {
    let (axis, low, high) = latency_axis([summary].into_iter());
    let (title, name) = if fits.is_empty() {
        ("Latency of one attempt", "")
    } else {
        ("The best formulas", "probes")
    };
    let end = summary.cut_off_s.unwrap_or(high);
    let fitted = fits.iter().take(3).map(|fit| {
        let times = spaced(low, end);
        Series::line(
            fit.family.to_string(),
            times.map(|time| (time, 100.0 * fit.law.cdf(time))),
        )
        .with_dashes()
    });
    cdf_plot(title.to_owned(), axis)
        .with_series(cdf(name, summary, low, high))
        .with_all_series(fitted)
        .render()
}

/// Curves of expected latency, each with its optimum marked, zoomed to where the optima are.
fn curves(title: String, curves: &[(&str, &Summary)], retry: Retry) -> Plot {
    let most = |value: fn(&Summary) -> f64| {
        curves
            .iter()
            .map(|(_, summary)| value(summary))
            .fold(0.0, f64::max)
    };
    // With an optimum at zero, the median says how far to look.
    let right = 3.0
        * most(|summary| {
            summary
                .optimum
                .timeout_s
                .unwrap_or(0.0)
                .max(summary.quartiles_s[2] / 2.0)
        });
    let right = if right > 0.0 {
        right
    } else {
        most(|summary| summary.mean_s).max(1.0)
    };
    let top = 2.5 * most(|summary| summary.optimum.expected_latency_s);
    let mut plot = Plot::new(
        title,
        time_axis("Timeout").with_range(0.0, right),
        time_axis("Expected latency").with_zero(),
    );
    for (colour, &(name, summary)) in curves.iter().enumerate() {
        let (model, best) = (
            TimeoutModel::new(&summary.law).with_retry(retry),
            summary.optimum,
        );
        let even = (0..=POINTS).map(|i| right * f64::from(i) / f64::from(POINTS));
        let mut timeouts: Vec<f64> = even.chain(best.timeout_s).collect();
        timeouts.sort_by(f64::total_cmp);
        let points = timeouts
            .into_iter()
            .filter_map(|timeout| Some((timeout, model.expected_latency(timeout).ok()?)));
        // The curve comes down from infinity.
        let points = points.skip_while(|&(_, latency)| latency > top);
        let mark = best
            .timeout_s
            .map(|timeout| (timeout, best.expected_latency_s));
        plot = plot
            .with_series(Series::line(name, points).with_colour(colour))
            .with_series(Series::scatter("", mark).with_colour(colour));
    }
    plot
}

/// Expected latency against the timeout, with the optimum marked.
pub fn expected_latency(summary: &Summary, retry: Retry) -> Svg {
    let plot = curves(
        "Expected latency against the timeout".to_owned(),
        &[("", summary)],
        retry,
    );
    let mark =
        |plot: Plot, timeout| plot.with_x_reference(timeout, format!("best: {}", seconds(timeout)));
    summary
        .optimum
        .timeout_s
        .into_iter()
        .fold(plot, mark)
        .render()
}

/// [`expected_latency`] for the largest groups.
pub fn group_curves(factor: &str, groups: &[&Group], retry: Retry) -> Svg {
    let (groups, subtitle) = largest(groups, MAX_CURVES);
    let named: Vec<_> = groups
        .iter()
        .map(|group| (group.name.as_str(), &group.summary))
        .collect();
    curves(
        format!("Expected latency and best timeout by {factor}"),
        &named,
        retry,
    )
    .with_subtitle(subtitle)
    .render()
}

/// Box plots of the completed latencies, for the largest groups. Whiskers reach at most one
/// and a half boxes.
pub fn boxes(factor: &str, groups: &[&Group]) -> Svg {
    let (groups, subtitle) = largest(groups, MAX_BOXES);
    let plot = BoxPlot::new(
        format!("Completed latencies by {factor}"),
        time_axis("Latency").with_zero(),
    );
    let with_box = |plot: BoxPlot, group: &&Group| {
        let [_, first, median, third, _] = group.summary.quartiles_s;
        let reach = 1.5 * (third - first);
        let within = group
            .summary
            .law
            .steps()
            .map(|(time, _)| time)
            .filter(|time| (first - reach..=third + reach).contains(time));
        let (low, high) = within.fold((first, third), |(low, high), time| {
            (low.min(time), high.max(time))
        });
        plot.with_box(&group.name, Quartiles::new(low, first, median, third, high))
    };
    groups
        .iter()
        .fold(plot, with_box)
        .with_subtitle(subtitle)
        .render()
}

/// Box plots of the best timeouts of the queues in each class.
pub fn class_timeouts(found: &Classes) -> Svg {
    let mut plot = BoxPlot::new(
        format!("Best timeout of each {}", found.factor),
        time_axis("Timeout").with_zero(),
    );
    for class in &found.classes {
        let name = format!("{} ({})", class.group.name, class.members.len());
        plot = plot.with_box(name, Quartiles::of(class.member_timeouts_s.iter().copied()));
    }
    plot.render()
}

/// Box plots of each group's best timeouts over the weeks, for a factor such as the weekday.
pub fn weekly_timeouts(context: &Context) -> Svg {
    let title = format!("Best timeout in each week, by {}", context.factor);
    let mut plot = BoxPlot::new(title, time_axis("Timeout").with_zero())
        .with_empty_message("No week has enough probes");
    for (group, timeouts) in context.groups.iter().zip(&context.weekly_timeouts_s) {
        plot = plot.with_box(&group.name, Quartiles::of(timeouts.iter().copied()));
    }
    plot.render()
}

/// Each week's best timeout, with the range within 1% of it, and its expected latency.
pub fn weekly_optimum(validity: &Validity) -> Svg {
    let weeks = || {
        (0_u32..)
            .map(f64::from)
            .zip(validity.weeks.iter().map(|week| &week.group))
    };
    let optima = || weeks().map(|(at, week)| (at, week.summary.optimum));
    let ticks = weeks()
        .step_by(validity.weeks.len().div_ceil(5).max(1))
        .map(|(at, week)| (at, &week.name));
    let axis = Axis::new("Week")
        .with_ticks(ticks)
        .with_range(-0.5, validity.weeks.len() as f64 - 0.5);
    let timeouts =
        Series::line(
            "best timeout",
            optima().filter_map(|(at, best)| Some((at, best.timeout_s?))),
        )
        .with_band(optima().filter_map(|(at, best)| {
            Some((at, best.near_from_s, best.near_to_s.or(best.timeout_s)?))
        }));
    let latencies = Series::line(
        "expected latency",
        optima().map(|(at, best)| (at, best.expected_latency_s)),
    );
    Plot::new("The weekly optimum", axis, time_axis("Time").with_zero())
        .with_subtitle("Shaded: timeouts within 1% of the best")
        .with_all_series([timeouts.with_markers(), latencies.with_markers()])
        .render()
}

/// What each rule for updating the timeout costs, against hindsight.
pub fn update_rules(validity: &Validity) -> Svg {
    let scores = || validity.forward.iter().skip(1);
    Bars::new(
        "The cost of an old timeout",
        Axis::percent("Latency above hindsight"),
        scores().map(|score| score.rule.to_string()),
    )
    .with_series("", scores().map(|score| score.excess_pct))
    .with_horizontal_bars()
    .with_empty_message("It takes two weeks to score a rule")
    .render()
}

/// Each strategy's expected latency against its load.
pub fn strategies(rows: &[Performance]) -> Svg {
    let kind = |row: &Performance| match row.strategy {
        Strategy::Single { .. } => "one copy",
        Strategy::Multiple { .. } => "multiple",
        Strategy::Delayed { .. } => "delayed",
        Strategy::Hedged { .. } => "hedged",
        Strategy::Luby { .. } => "Luby",
        _ => "other",
    };
    let series = rows.chunk_by(|a, b| kind(a) == kind(b)).map(|rows| {
        Series::scatter(
            kind(&rows[0]),
            rows.iter().map(|row| (row.copies, row.expected_latency_s)),
        )
    });
    let load = Axis::new("Copies submitted per job").with_zero();
    Plot::new(
        "Latency against load",
        load,
        time_axis("Expected latency").with_zero(),
    )
    .with_all_series(series)
    .render()
}
