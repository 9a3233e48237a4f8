//! The law of the first of several copies to start.

use crate::timeout::Curve;
use crate::{LatencyLaw, Outline};

#[derive(Debug)]
pub(super) struct Race<'a> {
    one: &'a Curve<'a>,
    at_once: u32,
    backup_after: Option<f64>,
}

impl<'a> Race<'a> {
    pub(super) fn at_once(one: &'a Curve<'a>, copies: u32) -> Self {
        Self {
            one,
            at_once: copies,
            backup_after: None,
        }
    }

    pub(super) fn with_backup(one: &'a Curve<'a>, delay: f64) -> Self {
        Self {
            one,
            at_once: 1,
            backup_after: Some(delay),
        }
    }

    pub(super) fn copies_per_round(&self) -> f64 {
        f64::from(self.at_once)
            + self
                .backup_after
                .map_or(0.0, |delay| self.one.law.survival(delay))
    }

    /// The backup's age, a hair on the late side so that rounding cannot miss a step.
    fn backup_age(&self, time: f64) -> Option<f64> {
        self.backup_after
            .filter(|&delay| time >= delay)
            .map(|delay| time.next_up() - delay)
    }

    fn first_of_all(&self, share: f64) -> f64 {
        -(f64::from(self.at_once) * (-share).ln_1p()).exp_m1()
    }
}

impl LatencyLaw for Race<'_> {
    fn cdf(&self, time: f64) -> f64 {
        let first = self.first_of_all(self.one.law.cdf(time));
        first
            + (1.0 - first)
                * self
                    .backup_age(time)
                    .map_or(0.0, |age| self.one.law.cdf(age))
    }

    fn survival(&self, time: f64) -> f64 {
        let backup = self
            .backup_age(time)
            .map_or(1.0, |age| self.one.law.survival(age));
        backup * self.one.law.survival(time).powi(self.at_once as i32)
    }

    fn cut_off(&self) -> Option<f64> {
        self.one.law.cut_off()
    }

    fn outline(&self) -> Outline<'_> {
        let mut knots = self
            .one
            .outline
            .shifted_knots(self.backup_after.into_iter().chain([0.0]));
        knots.retain(|&knot| knot > 0.0 || self.cdf(0.0) > 0.0);
        match self.one.outline {
            Outline::Smooth(_) => Outline::Smooth(knots),
            Outline::Steps(..) => {
                Outline::Steps(knots.iter().map(|&time| (time, self.cdf(time))).collect())
            }
        }
    }
}
