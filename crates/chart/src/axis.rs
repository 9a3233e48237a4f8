//! What an axis measures, and the scale that it becomes once the data is known.

use gridloom_text::units::{format_duration, format_number};

use crate::ticks::{self, Ticks};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Quantity {
    Real,
    Count,
    Duration,
    Percent,
}

/// What one axis of a chart measures. Its range follows the data unless it is set.
///
/// ```
/// use gridloom_chart::Axis;
///
/// let work = Axis::new("Work").with_unit("MFlop").with_zero();
/// let run_time = Axis::duration("Run time").with_log_scale();
/// ```
#[derive(Debug, Clone)]
pub struct Axis {
    name: String,
    unit: String,
    quantity: Quantity,
    log_base: Option<f64>,
    zero: bool,
    min: Option<f64>,
    max: Option<f64>,
    room: Option<(f64, f64)>,
    ticks: Option<Ticks>,
}

impl Axis {
    /// An axis of real numbers.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            unit: String::new(),
            quantity: Quantity::Real,
            log_base: None,
            zero: false,
            min: None,
            max: None,
            room: None,
            ticks: None,
        }
    }

    /// An axis whose ticks are whole numbers.
    pub fn count(name: impl Into<String>) -> Self {
        Self {
            quantity: Quantity::Count,
            ..Self::new(name)
        }
    }

    /// An axis of seconds, labelled in the unit that reads best.
    pub fn duration(name: impl Into<String>) -> Self {
        Self {
            quantity: Quantity::Duration,
            ..Self::new(name)
        }
    }

    /// An axis of percentages, where 100 is the whole. It includes zero.
    pub fn percent(name: impl Into<String>) -> Self {
        Self {
            quantity: Quantity::Percent,
            zero: true,
            ..Self::new(name).with_unit("%")
        }
    }

    /// Names the unit, which follows the axis's name in brackets.
    #[must_use]
    pub fn with_unit(mut self, unit: impl Into<String>) -> Self {
        self.unit = unit.into();
        self
    }

    /// Makes the scale logarithmic. Values of zero or less cannot be drawn on it, and the chart
    /// says how many there are.
    #[must_use]
    pub fn with_log_scale(mut self) -> Self {
        self.log_base = Some(10.0);
        self
    }

    /// Makes the scale logarithmic, with ticks at powers of two.
    #[must_use]
    pub fn with_log2_scale(mut self) -> Self {
        self.log_base = Some(2.0);
        self
    }

    /// Makes a linear axis include zero.
    #[must_use]
    pub fn with_zero(mut self) -> Self {
        self.zero = true;
        self
    }

    /// Makes the range hold these values too. Give charts that stand side by side each other's
    /// values, and they share one scale.
    #[must_use]
    pub fn with_room_for(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        let known = self.room.into_iter().flat_map(<[f64; 2]>::from);
        self.room = self.extent(values.into_iter().chain(known));
        self
    }

    /// Fixes the lower end. Data beyond it is clipped.
    #[must_use]
    pub fn with_min(mut self, min: f64) -> Self {
        self.min = Some(min);
        self
    }

    /// Fixes the upper end. Data beyond it is clipped.
    #[must_use]
    pub fn with_max(mut self, max: f64) -> Self {
        self.max = Some(max);
        self
    }

    /// Fixes both ends.
    #[must_use]
    pub fn with_range(self, min: f64, max: f64) -> Self {
        self.with_min(min).with_max(max)
    }

    /// Labels these values in place of round numbers: dates or weekdays, say. Labels that would
    /// overlap are left out.
    #[must_use]
    pub fn with_ticks<S: Into<String>>(
        mut self,
        ticks: impl IntoIterator<Item = (f64, S)>,
    ) -> Self {
        let mut ticks: Ticks = ticks
            .into_iter()
            .map(|(at, label)| (at, label.into()))
            .collect();
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.ticks = Some(ticks);
        self
    }

    pub(crate) fn log_base(&self) -> Option<f64> {
        self.log_base
    }

    pub(crate) fn is_count(&self) -> bool {
        self.quantity == Quantity::Count
    }

    /// Whether `value` has a place on this axis. The bounds keep spans and ratios finite.
    pub(crate) fn admits(&self, value: f64) -> bool {
        value.abs() < 1e100 && (self.log_base.is_none() || value > 1e-100)
    }

    /// One value, as a label.
    pub(crate) fn format(&self, value: f64) -> String {
        match self.quantity {
            Quantity::Duration => format_duration(value),
            Quantity::Percent => format_number(value, 3) + "%",
            Quantity::Real | Quantity::Count => format_number(value, 3),
        }
    }

    /// The least and greatest of the values that the axis admits.
    pub(crate) fn extent(&self, values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
        let admitted = values.into_iter().filter(|value| self.admits(*value));
        admitted
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The scale that holds `extent`, with about `most` ticks at most.
    pub(crate) fn scale(&self, extent: (f64, f64), most: usize, ends: Ends) -> Scale {
        let room = self
            .room
            .into_iter()
            .chain([extent])
            .flat_map(<[f64; 2]>::from);
        let extent = self.room.and(self.extent(room)).unwrap_or(extent);
        let min = self.min.filter(|min| self.admits(*min));
        let max = self
            .max
            .filter(|max| self.admits(*max) && min.is_none_or(|min| min < *max));
        let (mut low, mut high) = self.padded(extent, ends);
        (low, high) = (min.unwrap_or(low), max.unwrap_or(high));
        if high - low <= (high.abs() * 1e-12).max(1e-200) {
            // A fixed end has left all the data outside.
            let around = self.padded(min.or(max).map_or(extent, |end| (end, end)), Ends::Padded);
            (low, high) = around;
        }
        let (unit, unit_name) = match self.quantity {
            Quantity::Duration if self.ticks.is_none() => {
                ticks::time_unit(low.abs().max(high.abs()))
            }
            _ => (1.0, self.unit.as_str()),
        };
        let step = ticks::round_step((high - low) / unit / most as f64) * unit;
        let step = if self.is_count() { step.max(1.0) } else { step };
        if ends == Ends::Round && self.log_base.is_none() {
            low = min.unwrap_or((low / step + 1e-9).floor() * step).min(low);
            high = max.unwrap_or((high / step - 1e-9).ceil() * step).max(high);
        }
        let log_ticks = self.log_ticks(low, high, most);
        let in_own_units = log_ticks.is_some() && self.quantity == Quantity::Duration;
        let ticks = match &self.ticks {
            Some(given) => given
                .iter()
                .filter(|(at, _)| (low..=high).contains(at))
                .cloned()
                .collect(),
            None => log_ticks.unwrap_or_else(|| ticks::linear(low, high, step, unit)),
        };
        let remarks = [
            if in_own_units { "" } else { unit_name },
            if self.log_base.is_some() {
                "log scale"
            } else {
                ""
            },
        ];
        let remarks: Vec<_> = remarks
            .into_iter()
            .filter(|remark| !remark.is_empty())
            .collect();
        let title = match remarks.is_empty() {
            true => self.name.clone(),
            false => format!("{} ({})", self.name, remarks.join(", ")),
        };
        Scale {
            low,
            high,
            log: self.log_base.is_some(),
            title,
            ticks,
            grid: true,
            pixels: (0.0, 1.0),
        }
    }

    /// `None` on a linear axis, and where the range is too narrow to hold two such ticks.
    fn log_ticks(&self, low: f64, high: f64, most: usize) -> Option<Ticks> {
        let base = self.log_base?;
        let mut ticks = match self.quantity {
            Quantity::Duration => ticks::durations(low, high, most),
            _ => ticks::powers(low, high, base, most),
        };
        ticks.retain(|(at, _)| !self.is_count() || *at >= 1.0);
        (ticks.len() >= 2).then_some(ticks)
    }

    /// The extent with some room around it, and never a single point.
    fn padded(&self, (mut low, mut high): (f64, f64), ends: Ends) -> (f64, f64) {
        if self.log_base.is_some() {
            let low = if low > 0.0 { low } else { high / 2.0 };
            let room = match ends {
                _ if high / low < 1.0 + 1e-9 => 2.0,
                Ends::Tight => 1.0,
                _ => (high / low).powf(0.04),
            };
            return (low / room, high * room);
        }
        if self.zero {
            (low, high) = (low.min(0.0), high.max(0.0));
        }
        let size = low.abs().max(high.abs());
        let room = match ends {
            _ if size < 1e-100 => 1.0,
            _ if high - low <= size * 1e-9 && self.is_count() => (size * 0.1).max(1.0),
            _ if high - low <= size * 1e-9 => size * 0.5,
            Ends::Padded => (high - low) * 0.03,
            _ => 0.0,
        };
        // Room must not suggest negative values where there are none.
        (
            if low >= 0.0 {
                (low - room).max(0.0)
            } else {
                low - room
            },
            high + room,
        )
    }
}

/// How far a scale reaches beyond its data.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ends {
    Tight,
    Padded,
    /// To the next tick.
    Round,
}

/// A mapping from values to pixels, with its labels.
pub(crate) struct Scale {
    pub(crate) low: f64,
    pub(crate) high: f64,
    log: bool,
    pub(crate) title: String,
    pub(crate) ticks: Ticks,
    pub(crate) grid: bool,
    /// Where `low` and `high` fall; set by the frame.
    pub(crate) pixels: (f64, f64),
}

impl Scale {
    /// A slot for each name: the slot `i` covers `i..i + 1`.
    pub(crate) fn slots<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let centred = |(index, name): (usize, &str)| (index as f64 + 0.5, name.to_owned());
        let ticks: Ticks = names.into_iter().enumerate().map(centred).collect();
        Self {
            low: 0.0,
            high: ticks.len().max(1) as f64,
            log: false,
            title: String::new(),
            ticks,
            grid: false,
            pixels: (0.0, 1.0),
        }
    }

    /// The same scale, running the other way.
    pub(crate) fn reversed(self) -> Self {
        Self {
            low: self.high,
            high: self.low,
            ..self
        }
    }

    /// The pixel of `value`, which may lie outside the frame.
    pub(crate) fn at(&self, value: f64) -> f64 {
        let share = match self.log {
            true => (value.max(1e-150) / self.low).ln() / (self.high / self.low).ln(),
            false => (value - self.low) / (self.high - self.low),
        };
        self.pixels.0 + share.clamp(-1e3, 1e3) * (self.pixels.1 - self.pixels.0)
    }

    /// The pixel of `value`, or of the end that it lies beyond.
    pub(crate) fn within(&self, value: f64) -> f64 {
        let (a, b) = self.pixels;
        self.at(value).clamp(a.min(b), a.max(b))
    }

    pub(crate) fn contains(&self, value: f64) -> bool {
        (self.at(value) - self.within(value)).abs() < 0.01
    }
}
