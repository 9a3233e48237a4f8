//! A new copy at a fixed interval.

use super::{MAX_COPIES, Total, first_past, std_dev};
use crate::TimeoutModel;
use crate::error::{Error, positive, require, seconds};
use crate::timeout::Curve;

pub(super) struct Delayed<'a> {
    one: &'a Curve<'a>,
    delay: f64,
    timeout: f64,
    /// From this time on, each further delay multiplies the chance of still waiting by that of
    /// one copy timing out: a geometric series.
    steady: f64,
}

impl<'a> Delayed<'a> {
    pub(super) fn new(
        single: &'a TimeoutModel<'a>,
        delay: f64,
        timeout: f64,
    ) -> Result<Self, Error> {
        single.expected_latency(seconds("the timeout", timeout)?)?;
        let alive = (timeout / positive("the delay", delay)?).ceil();
        require(
            alive <= MAX_COPIES.into(),
            "the delay",
            "at least a hundredth of the timeout",
            delay,
        )?;
        Ok(Self {
            one: &single.starts,
            delay,
            timeout,
            steady: (timeout - delay).max(0.0),
        })
    }

    /// When the copies are sent, up to the end of the first one's timeout.
    fn sent(&self) -> impl Iterator<Item = f64> {
        (0..=(self.timeout / self.delay).ceil() as u32).map(|copy| f64::from(copy) * self.delay)
    }

    fn survival(&self, age: f64) -> f64 {
        self.one.law.survival(age.min(self.timeout))
    }

    /// The chance that no copy has started by `time`.
    fn waiting(&self, time: f64) -> f64 {
        let rounds = ((time - self.steady) / self.delay).floor().max(0.0);
        let time = (time - rounds * self.delay).clamp(0.0, self.steady + self.delay);
        let sent = self.sent().take_while(|&at| at <= time);
        let earlier = if rounds > 0.0 {
            (rounds * (-self.one.law.cdf(self.timeout)).ln_1p()).exp()
        } else {
            1.0
        };
        earlier * sent.map(|at| self.survival(time - at)).product::<f64>()
    }

    pub(super) fn total<const N: usize>(&self, shares: [f64; N]) -> Total<N> {
        let (outline, started) = (&self.one.outline, self.one.law.cdf(self.timeout));
        let mut knots = outline.shifted_knots(self.sent());
        knots.extend([self.steady, self.timeout]);
        crate::numeric::sort_times(&mut knots);
        let mean_repeats = self.survival(self.timeout) / started;
        let (mut mean, mut square) = (0.0, 0.0);
        outline.nodes(&knots, self.steady + self.delay, |time, weight| {
            let (area, time) = if time < self.steady {
                (weight * self.waiting(time), time)
            } else {
                (
                    weight * self.waiting(time) / started,
                    time + mean_repeats * self.delay,
                )
            };
            mean += area;
            square += 2.0 * time * area;
        });
        let (mut copies, mut still) = (0.0, 1.0);
        for age in self.sent().skip(1).take_while(|&age| age < self.timeout) {
            copies += still;
            still *= self.survival(age);
        }
        Total {
            mean,
            std_dev: std_dev(mean, square),
            copies: copies + still / started,
            quantiles: shares.map(|q| first_past(q, |time| self.waiting(time))),
        }
    }
}
