//! Hours of the day.

use std::fmt;
use std::str::FromStr;

use gridloom_core::text::fold_name;
use gridloom_core::units::{DAY, HOUR, parse_duration};

use super::Error;

/// The same hours of every day. It may run past midnight.
///
/// ```
/// use gridloom_workload::classes::DailyWindow;
///
/// let night: DailyWindow = "22:00-06:30".parse()?;
/// assert_eq!(night.length(), 8.5 * 3600.0);
/// assert_eq!("8-18".parse::<DailyWindow>()?.to_string(), "08:00-18:00");
/// # Ok::<(), gridloom_workload::classes::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct DailyWindow {
    start_s: f64,
    length_s: f64,
}

impl DailyWindow {
    /// All 24 hours.
    pub const WHOLE_DAY: Self = Self {
        start_s: 0.0,
        length_s: DAY,
    };

    /// From 08:00 to 18:00, the peak hours of Lu et al.
    pub const OFFICE_HOURS: Self = Self {
        start_s: 8.0 * HOUR,
        length_s: 10.0 * HOUR,
    };

    /// Opens `start` seconds after midnight, for `length` seconds.
    ///
    /// # Errors
    /// Unless it opens within the day, and lasts from a second to a day.
    pub fn new(start: f64, length: f64) -> Result<Self, Error> {
        if !((0.0..DAY).contains(&start) && (1.0..=DAY).contains(&length)) {
            return Err(Error::Setting(format!(
                "a daily window must open before 24:00 and last from 1 s to 24 h, \
                 found {length} s from second {start}"
            )));
        }
        Ok(Self {
            start_s: start,
            length_s: length,
        })
    }

    /// When it opens, in seconds after midnight.
    pub fn start(&self) -> f64 {
        self.start_s
    }

    /// How long it stays open, in seconds.
    pub fn length(&self) -> f64 {
        self.length_s
    }

    /// The day whose window holds `time`, on a clock that starts at a midnight.
    pub fn day_of(&self, time: f64) -> Option<i64> {
        let since = time - self.start_s;
        (since.rem_euclid(DAY) < self.length_s).then(|| since.div_euclid(DAY) as i64)
    }

    /// The time at which the windows have been open for `open` seconds in all.
    #[inline]
    pub(super) fn time_after(&self, open: f64) -> f64 {
        let day = (open / self.length_s) as u64 as f64;
        let within = (open - day * self.length_s).clamp(0.0, self.length_s);
        day * DAY + self.start_s + within
    }
}

impl fmt::Display for DailyWindow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = self.start_s + self.length_s;
        let end = if end > DAY { end - DAY } else { end };
        for (time, separator) in [(self.start_s, "-"), (end, "")] {
            let seconds = time.round() as u32;
            write!(f, "{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
            if !seconds.is_multiple_of(60) {
                write!(f, ":{:02}", seconds % 60)?;
            }
            f.write_str(separator)?;
        }
        Ok(())
    }
}

/// Reads `8-18`, `08:30-17:00`, `8h-18h` or `all`.
impl FromStr for DailyWindow {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if fold_name(text) == "all" {
            return Ok(Self::WHOLE_DAY);
        }
        let ends = text.split_once('-');
        let ends = ends.and_then(|(start, end)| time_of_day(start).zip(time_of_day(end)));
        let Some((start, end)) = ends.filter(|(start, end)| start != end) else {
            return Err(Error::Setting(format!(
                "expected hours such as 8-18, 08:30-17:00 or all, found `{text}`"
            )));
        };
        Self::new(start, end - start + if end < start { DAY } else { 0.0 })
    }
}

fn time_of_day(text: &str) -> Option<f64> {
    let mut seconds = 0.0;
    if text.contains(char::is_alphabetic) {
        seconds = parse_duration(text).ok()?;
    } else {
        let mut units = [HOUR, 60.0, 1.0].into_iter();
        for part in text.split(':') {
            let part = part.trim().parse::<f64>().ok();
            seconds += part.filter(|part| (0.0..60.0).contains(part))? * units.next()?;
        }
    }
    (seconds <= DAY).then(|| seconds.round())
}
