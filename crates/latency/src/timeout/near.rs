//! The timeouts that are nearly as good as the best.

use std::ops::Range;

use super::TimeoutModel;
use super::optimum::TINY;
use crate::Outline;
use crate::numeric::first_where;

const NEAR: f64 = 1.01;
/// A rise this high parts one valley of a sawtooth curve from another.
const RIDGE: f64 = 1.02;

impl TimeoutModel<'_> {
    /// The outermost timeouts in the valley of `best` that come near its latency, `least`.
    pub(super) fn near(&self, best: f64, least: f64) -> (f64, f64) {
        let limit = NEAR * least;
        let Outline::Steps(steps) = &self.starts.outline else {
            return self.unbroken(best, limit);
        };
        let times = &steps.times;
        let (from, to) = self.unbroken(best, RIDGE * least);
        let valley =
            times.partition_point(|&time| time < from)..times.partition_point(|&time| time <= to);
        let too_high = |first, last| self.floor(steps, first, last) > limit;
        let outermost = |backwards| {
            first_unclear(valley.clone(), backwards, &too_high).map_or(best, |step| times[step])
        };
        (outermost(false), self.unbroken(outermost(true), limit).1)
    }

    /// The unbroken range of timeouts around `best` whose expected latency is at most `limit`.
    fn unbroken(&self, best: f64, limit: f64) -> (f64, f64) {
        if limit == 0.0 && best <= TINY && self.expected(f64::INFINITY) > 0.0 {
            return (0.0, 0.0);
        }
        let knots = self.starts.outline.knots();
        let (end, at) = (self.end(), knots.partition_point(|&knot| knot <= best));
        let over = |time: f64| self.expected(time) > limit;
        // A step law is at its worst just before a step.
        let peak = |index: usize| knots[index].next_down().max(0.0);
        // No timeout in a block is worse than its last attempt time over its first share.
        let clear = |first: usize, last: usize| {
            let (from, to) = (
                self.starts.law.cdf(peak(first)),
                self.starts.law.cdf(peak(last)),
            );
            let ceiling = (self.attempt_time(peak(last)) + self.cost * (to - from)) / from;
            ceiling <= limit
        };
        let from = match first_unclear(0..at, true, &clear) {
            Some(index) => first_where(
                peak(index),
                best.min(knots.get(index + 1).map_or(best, |next| next.next_down())),
                |time| !over(time),
            ),
            None if over(TINY) => first_where(TINY, best, |time| !over(time)),
            None => 0.0,
        };
        let known = knots.partition_point(|&knot| knot <= end).max(at);
        let beyond = first_unclear(at..known, false, &clear);
        let (last, high) = beyond.map_or((known, end), |index| (index, peak(index)));
        let low = if last > at { knots[last - 1] } else { best };
        let to = if beyond.is_some() || over(end) {
            first_where(low, high.min(1e100), over)
                .next_down()
                .max(best)
        } else {
            end
        };
        (from, to)
    }
}

/// The first index of `range`, or the last if `backwards`, that `clear` does not vouch for.
/// It vouches for whole blocks, given by their first and last index.
fn first_unclear(
    range: Range<usize>,
    backwards: bool,
    clear: &impl Fn(usize, usize) -> bool,
) -> Option<usize> {
    if range.is_empty() || clear(range.start, range.end - 1) {
        return None;
    }
    if range.len() == 1 {
        return Some(range.start);
    }
    let middle = range.start.midpoint(range.end);
    let mut halves = [range.start..middle, middle..range.end];
    if backwards {
        halves.reverse();
    }
    halves
        .into_iter()
        .find_map(|half| first_unclear(half, backwards, clear))
}
