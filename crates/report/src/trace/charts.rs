//! A summary's charts.

use gridloom_core::units::{format_count, format_duration};
use gridloom_trace::{Bin, Summary};

use crate::chart::{Axis, Bars, Plot, Series, Svg};

/// With fewer bins than this the axis is lengthened, so that a lone bar does not fill the chart.
const FEWEST_BINS: usize = 12;

/// A plot of an amount per second of each arrival bin, against the time since the first submission.
fn over_time(summary: &Summary, title: &str, y: Axis, amount: impl Fn(&Bin) -> f64) -> Plot {
    let (first, step) = (summary.first_submit_s.unwrap_or(0.0), step(summary));
    let mut x = Axis::duration("Time since the first submission");
    if summary.arrivals.len() < FEWEST_BINS {
        x = x.with_range(0.0, step * FEWEST_BINS as f64);
    }
    // The trace covers only a part of its first and last bins. The rate over a small part would be
    // mostly noise, so such a part joins its neighbour.
    let span = summary.span_s.filter(|&span| span > 0.0).unwrap_or(step);
    let mut bars: Vec<(f64, f64, f64)> = Vec::new();
    for bin in &summary.arrivals {
        let (from, to) = ((bin.low - first).max(0.0), (bin.high - first).min(span));
        match bars.last_mut() {
            Some(last) if (last.1 - last.0).min(to - from) < step / 2.0 => {
                *last = (last.0, to, last.2 + amount(bin));
            }
            _ => bars.push((from, to, amount(bin))),
        }
    }
    let rates = bars
        .into_iter()
        .map(|(from, to, amount)| (from, to, amount / (to - from)));
    Plot::new(title, x, y).with_series(Series::bins("", rates))
}

/// The seconds in an arrival bin.
fn step(summary: &Summary) -> f64 {
    let first = summary.arrivals.first();
    first.map_or(1.0, |bin| bin.high - bin.low)
}

/// Jobs submitted over time.
pub fn arrivals(summary: &Summary) -> Svg {
    let step = step(summary);
    let period = match step.round() as u64 {
        1 => "second".to_owned(),
        60 => "minute".to_owned(),
        3600 => "hour".to_owned(),
        86_400 => "day".to_owned(),
        604_800 => "week".to_owned(),
        _ => format_duration(step),
    };
    let y = Axis::count(format!("Jobs per {period}")).with_zero();
    over_time(summary, "Arrivals", y, |bin| bin.jobs as f64 * step)
        .with_empty_message("The trace has no submit times")
        .render()
}

/// The processors that each period's submissions would keep busy, beside the machine's size.
pub fn offered_load(summary: &Summary) -> Svg {
    let y = Axis::new("Offered load")
        .with_unit("processors")
        .with_zero();
    let plot = over_time(summary, "Work submitted", y, |bin| bin.processor_time_s);
    match summary.processors {
        Some(size) => plot.with_y_reference(size.into(), "machine").render(),
        None => plot.render(),
    }
}

/// The share of the jobs and of the processor time at each width.
pub fn widths(summary: &Summary) -> Svg {
    /// More ranges than this do not fit under upright bars.
    const MOST_BARS: usize = 8;
    let bins = &summary.widths;
    let shares = |name, value: fn(&Bin) -> f64| {
        let total: f64 = bins.iter().map(value).sum();
        let shares: Vec<f64> = bins.iter().map(|bin| 100.0 * value(bin) / total).collect();
        (total > 0.0).then_some((name, shares))
    };
    let jobs = shares("jobs", |bin| bin.jobs as f64);
    let series = jobs
        .into_iter()
        .chain(shares("processor time", |bin| bin.processor_time_s));
    let y = Axis::percent("Share");
    if bins.len() > MOST_BARS {
        let x = Axis::count("Processors, rounded up to a power of two").with_log2_scale();
        let line = |(name, shares): (&str, Vec<f64>)| {
            Series::line(name, bins.iter().map(|bin| bin.high).zip(shares)).with_markers()
        };
        return Plot::new("Widths", x, y)
            .with_all_series(series.map(line))
            .render();
    }
    let name = |bin: &Bin| match (bin.low as u64 + 1, bin.high as u64) {
        (low, high) if low == high => format_count(high),
        (low, high) => format!("{}–{}", format_count(low), format_count(high)),
    };
    let bars = Bars::new("Widths, in processors", y, bins.iter().map(name));
    series
        .fold(bars, |bars, (name, shares)| bars.with_series(name, shares))
        .with_empty_message("The trace has no widths")
        .render()
}

fn histogram(title: &str, mut x: Axis, bins: &[Bin], known: u64) -> Plot {
    if let Some((first, last)) = bins.first().zip(bins.last())
        && bins.len() < FEWEST_BINS
    {
        x = x.with_range(first.low / 10.0, last.high * 10.0);
    }
    let zeros = known - bins.iter().map(|bin| bin.jobs).sum::<u64>();
    let bins = bins.iter().map(|bin| (bin.low, bin.high, bin.jobs as f64));
    let plot = Plot::new(title, x.with_log_scale(), Axis::count("Jobs").with_zero())
        .with_series(Series::bins("", bins));
    match zeros {
        0 => plot,
        _ => plot.with_subtitle(format!("Not shown: {} at zero", format_count(zeros))),
    }
}

/// Jobs by run time.
pub fn run_times(summary: &Summary) -> Svg {
    let known = summary.run_time_s.as_ref().map_or(0, |all| all.count);
    histogram(
        "Run times",
        Axis::duration("Run time"),
        &summary.run_times,
        known,
    )
    .with_empty_message("The trace has no positive run times")
    .render()
}

/// Jobs by work, for a trace that states work.
pub fn work(summary: &Summary) -> Svg {
    let known = summary.work_mflop.as_ref().map_or(0, |all| all.count);
    histogram(
        "Work",
        Axis::new("Work").with_unit("MFlop"),
        &summary.works,
        known,
    )
    .with_empty_message("The trace states no work")
    .render()
}
