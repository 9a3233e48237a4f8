//! Exact quantiles by nearest rank.

/// The rank, from 1, of the `q`-quantile among `count` values.
pub(crate) fn nearest_rank(count: u64, q: f64) -> Option<u64> {
    // 0.07 * 100 is a hair over 7 in binary, and must not round up to 8.
    let rank = (q * count as f64 * (1.0 - 2.0 * f64::EPSILON)).ceil() as u64;
    (count > 0 && (0.0..=1.0).contains(&q)).then(|| rank.clamp(1, count))
}

/// The ⌈`q` n⌉-th smallest of n values, found in linear time by reordering them.
///
/// `None` if there are no values, or `q` is not from 0 to 1.
///
/// ```
/// assert_eq!(gridloom_stats::quantile(&mut [9.0, 1.0, 5.0, 3.0], 0.5), Some(3.0));
/// ```
pub fn quantile(values: &mut [f64], q: f64) -> Option<f64> {
    let index = nearest_rank(values.len() as u64, q)? as usize - 1;
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}

/// [`quantile`] for values that are already in rising order.
pub fn quantile_sorted(sorted: &[f64], q: f64) -> Option<f64> {
    Some(sorted[nearest_rank(sorted.len() as u64, q)? as usize - 1])
}
