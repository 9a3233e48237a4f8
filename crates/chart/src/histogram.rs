//! Counts values into bins that suit an axis.

use crate::axis::Axis;
use crate::ticks;

/// The lower end, the upper end and the height of a bar.
pub(crate) type Bin = (f64, f64, f64);

/// Bin edges that cover `count` values from `low` to `high`.
pub(crate) fn edges(axis: &Axis, (low, high): (f64, f64), count: usize) -> Vec<f64> {
    let wanted = (2.0 * (count as f64).cbrt()).clamp(8.0, 48.0);
    let Some(base) = axis.log_base() else {
        let span = (high - low).max(high.abs() * 1e-6);
        let step = if span > 1e-100 {
            ticks::round_step(span / wanted / 1.5)
        } else {
            1.0
        };
        let step = if high == low && high != 0.0 {
            ticks::round_step(high.abs().max(1e-100) / 10.0)
        } else {
            step
        };
        // Whole numbers sit in the middle of their bars.
        let (step, shift) = if axis.is_count() && step <= 1.0 {
            (1.0, 0.5)
        } else {
            (step, 0.0)
        };
        return steps(low + shift, high + shift, step)
            .map(|edge| edge - shift)
            .collect();
    };
    let (low, high) = (low.log(base), high.log(base));
    let step = match base == 2.0 {
        true => ((high - low) / 48.0).ceil().max(1.0),
        false => ticks::round_step(((high - low) / wanted / 1.5).max(0.01)),
    };
    // Powers of two, the commonest job widths, sit in the middle of theirs.
    let shift = if base == 2.0 { 0.5 } else { 1e-9 };
    steps(low + shift, high + shift, step)
        .map(|edge| base.powf(edge - shift))
        .collect()
}

/// The multiples of `step` from the last not above `low` to the first above `high`, with empty
/// bins on each side where one or two bars would otherwise fill the chart.
fn steps(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step).floor(), (high / step).floor() + 1.0);
    let room = if last - first < 3.0 { 3.0 } else { 0.0 };
    let (first, last) = (
        if first >= 0.0 {
            (first - room).max(0.0)
        } else {
            first - room
        },
        last + room,
    );
    (0..=((last - first) as usize).clamp(1, 200)).map(move |index| (first + index as f64) * step)
}

/// Counts `values` between `edges`, of which there are at least two.
pub(crate) fn count(edges: &[f64], values: impl Iterator<Item = f64>) -> Vec<Bin> {
    let mut bins: Vec<Bin> = edges
        .windows(2)
        .map(|pair| (pair[0], pair[1], 0.0))
        .collect();
    let inner = &edges[1..edges.len() - 1];
    for value in values {
        bins[inner.partition_point(|edge| *edge <= value)].2 += 1.0;
    }
    bins
}
