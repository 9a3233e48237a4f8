//! Arrival rates in the peak hours.

use gridloom_core::units::{DAY, HOUR};

use super::DailyWindow;

/// How a class's arrival rate is taken from its arrivals in the peak hours.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum RateMethod {
    /// One over the mean gap between arrivals in the same day's peak, as Lu et al. do.
    ///
    /// It sees no gap longer than the peak and no day without two arrivals, so it overstates
    /// the rate of a rare or bursty class. A class with no such gap is counted instead.
    #[default]
    Gaps,
    /// The arrivals divided by the peak hours that the log spans. It has no such bias.
    Count,
}

/// The hours that count as peak.
#[derive(Debug, Clone, Copy)]
pub(super) struct Peak {
    pub(super) window: DailyWindow,
    pub(super) weekdays_only: bool,
}

impl Peak {
    /// 1 January 1970 was a Thursday, which is day 3 of a week that starts on Monday.
    const FIRST_WEEKDAY: i64 = 3;

    fn counts(self, day: i64) -> bool {
        !self.weekdays_only || (day + Self::FIRST_WEEKDAY).rem_euclid(7) < 5
    }

    /// A number for the unbroken stretch of peak time that holds `time`.
    pub(super) fn stretch_of(self, time: f64) -> Option<i64> {
        let day = self.window.day_of(time).filter(|&day| self.counts(day))?;
        Some(match (self.window.length() == DAY, self.weekdays_only) {
            (false, _) => day,
            (true, false) => 0,
            (true, true) => (day + Self::FIRST_WEEKDAY).div_euclid(7),
        })
    }

    /// The peak hours between two times.
    pub(super) fn hours_between(self, from: f64, to: f64) -> f64 {
        (self.seconds_before(to) - self.seconds_before(from)) / HOUR
    }

    /// The peak time from a fixed Monday up to `time`.
    fn seconds_before(self, time: f64) -> f64 {
        let since = time - self.window.start();
        let day = since.div_euclid(DAY) as i64;
        let today = since.rem_euclid(DAY).min(self.window.length());
        let from_monday = day + Self::FIRST_WEEKDAY;
        let days = if self.weekdays_only {
            from_monday.div_euclid(7) * 5 + from_monday.rem_euclid(7).min(5)
        } else {
            from_monday
        };
        days as f64 * self.window.length() + if self.counts(day) { today } else { 0.0 }
    }

    /// Arrivals per hour by [`RateMethod::Gaps`], from peak arrivals in rising order.
    pub(super) fn rate_from_gaps(self, submits: &[f64]) -> Option<f64> {
        let within = submits
            .windows(2)
            .filter(|pair| self.stretch_of(pair[0]) == self.stretch_of(pair[1]));
        let (gaps, seconds) = within.fold((0.0, 0.0), |(gaps, seconds), pair| {
            (gaps + 1.0, seconds + (pair[1] - pair[0]))
        });
        (seconds > 0.0).then(|| gaps * HOUR / seconds)
    }
}
