//! A dump's timestamps.

use gridloom_core::dates::{DateParser, TimeZone};
use gridloom_core::units::DAY;

use super::values::{Parsed, is_blank};
use crate::error::{EXPECTED_GIVEN_TIME, EXPECTED_USUAL_TIME};
use crate::{Error, ReadOptions};

pub(super) struct Clock {
    zone: TimeZone,
    dates: DateParser,
    pattern: Option<String>,
}

impl Clock {
    pub(super) fn new(options: &ReadOptions) -> Result<Self, Error> {
        let zone = options.zone()?;
        Ok(Self {
            dates: DateParser::new(zone.clone()),
            zone,
            pattern: options.time_format.clone(),
        })
    }

    /// A timestamp as a Unix time.
    pub(super) fn parse(&self, text: &str) -> Parsed<f64> {
        if is_blank(text) {
            return Ok(None);
        }
        let instant = match &self.pattern {
            Some(pattern) => (self.parse_as(pattern, text)).ok_or(EXPECTED_GIVEN_TIME)?,
            None => self.dates.parse(text).map_err(|_| EXPECTED_USUAL_TIME)?,
        };
        match instant {
            // Slurm's "never" is 0.
            ..=0.0 => Ok(None),
            ..1e12 => Ok(Some(instant)),
            _ => Err("a date before the year 10000"),
        }
    }

    fn parse_as(&self, pattern: &str, text: &str) -> Option<f64> {
        let parts = jiff::fmt::strtime::parse(pattern, text).ok()?;
        match parts.to_timestamp() {
            Ok(instant) => Some(instant.as_second() as f64),
            Err(_) => self
                .dates
                .parse(&parts.to_datetime().ok()?.to_string())
                .ok(),
        }
    }

    /// The later instant at which the clocks, having gone back, showed the same time again.
    pub(super) fn second_occurrence(&self, instant: f64) -> Option<f64> {
        let offset = self.zone.offset_at(instant)?;
        let setback = offset - self.zone.offset_at(instant + DAY)?;
        let again = instant + f64::from(setback);
        (setback > 0 && self.zone.offset_at(again)? != offset).then_some(again)
    }
}
