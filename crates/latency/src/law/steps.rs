//! The jumps of a step law.

use std::borrow::Cow;
use std::ops::Range;

/// The jumps of a step law, which is level between them.
#[derive(Debug, Clone, PartialEq)]
pub struct Steps<'a> {
    /// Rising; they may repeat if the shares are even.
    pub(crate) times: Cow<'a, [f64]>,
    pub(super) shares: Shares<'a>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Shares<'a> {
    /// The cdf at each time.
    Listed(Cow<'a, [f64]>),
    /// Each time is one of so many probes. With millions, a list would cost half a sort.
    Even(f64),
}

/// Collects rising times, each with the value that the cdf jumps to there.
impl FromIterator<(f64, f64)> for Steps<'_> {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(steps: I) -> Self {
        let (times, cdf): (Vec<f64>, Vec<f64>) = steps.into_iter().unzip();
        Self {
            times: times.into(),
            shares: Shares::Listed(cdf.into()),
        }
    }
}

impl Steps<'_> {
    pub(super) fn borrowed(&self) -> Steps<'_> {
        let shares = match &self.shares {
            Shares::Listed(cdf) => Shares::Listed(Cow::Borrowed(cdf)),
            Shares::Even(probes) => Shares::Even(*probes),
        };
        Steps {
            times: Cow::Borrowed(&self.times),
            shares,
        }
    }

    /// The share of attempts in the first `count` steps.
    pub(crate) fn share(&self, count: usize) -> f64 {
        match &self.shares {
            Shares::Listed(cdf) => count.checked_sub(1).map_or(0.0, |last| cdf[last]),
            Shares::Even(probes) => count as f64 / probes,
        }
    }

    /// What the steps in `range` add to the mean of the latency, and of its square.
    pub(crate) fn moments(&self, range: Range<usize>) -> (f64, f64) {
        let times = self.times[range.clone()].iter();
        let add = |(first, second): (f64, f64), (time, mass): (&f64, f64)| {
            (first + mass * time, second + mass * time * time)
        };
        match &self.shares {
            Shares::Listed(cdf) => {
                let mut below = self.share(range.start);
                let masses = cdf[range]
                    .iter()
                    .map(|&share| share - std::mem::replace(&mut below, share));
                times.zip(masses).fold((0.0, 0.0), add)
            }
            Shares::Even(probes) => times
                .zip(std::iter::repeat(1.0 / probes))
                .fold((0.0, 0.0), add),
        }
    }
}
