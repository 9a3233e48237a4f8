//! Metrics in words and units.

use gridloom_text::units::{DAY, HOUR, MINUTE, format_duration, format_number, format_percent};

use crate::Estimate;

/// A metric's name, which tells its unit: `_s` is seconds and `_pct` a percentage.
///
/// ```
/// use gridloom_study::Metric;
///
/// let metric = Metric::new("mean_wait_s");
/// assert_eq!((metric.title(), metric.format(600.0)), ("mean wait".into(), "10 min".into()));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metric<'a>(&'a str);

impl<'a> Metric<'a> {
    /// The metric called `name`.
    pub fn new(name: &'a str) -> Self {
        Self(name)
    }

    /// Its name in the table.
    pub fn name(self) -> &'a str {
        self.0
    }

    /// Whether its values are seconds.
    pub fn is_duration(self) -> bool {
        self.0.ends_with("_s")
    }

    /// Whether its values are percentages.
    pub fn is_percentage(self) -> bool {
        self.0.ends_with("_pct")
    }

    /// Its name in words, without the unit.
    pub fn title(self) -> String {
        let stem = self.0.strip_suffix("_s").or(self.0.strip_suffix("_pct"));
        stem.unwrap_or(self.0).replace('_', " ")
    }

    /// A value with its unit.
    pub fn format(self, value: f64) -> String {
        if self.is_duration() {
            format_duration(value)
        } else if self.is_percentage() {
            format_percent(value, 3)
        } else {
            format_number(value, 3)
        }
    }

    fn unit_for(self, value: f64) -> (f64, &'static str) {
        if !self.is_duration() {
            return (1.0, if self.is_percentage() { "%" } else { "" });
        }
        let units = [(DAY, " d"), (HOUR, " h"), (MINUTE, " min")];
        units
            .into_iter()
            .find(|(size, _)| value >= 2.0 * size)
            .unwrap_or((1.0, " s"))
    }

    /// A mean and half its interval, such as `10.00 ± 0.42 min`; `-` if there is no mean. Both end
    /// at the second significant digit of the interval, or else at the mean's fifth.
    pub fn format_estimate(self, estimate: &Estimate) -> String {
        match (estimate.mean, estimate.half_width()) {
            (Some(mean), Some(half)) if half > 0.0 => {
                let (size, unit) = self.unit_for(mean.abs().max(half));
                let (mean, half) = (mean / size, half / size);
                let last_place =
                    |value: f64, digits: f64| (digits - 1.0 - value.abs().log10().floor()).max(0.0);
                let decimals = last_place(half, 2.0).min(last_place(mean, 5.0)).min(9.0) as usize;
                // An interval is never rounded down to nothing.
                let half = half.max(0.1_f64.powi(decimals as i32));
                format!(
                    "{} ± {}{unit}",
                    fixed(mean, decimals),
                    fixed(half, decimals)
                )
            }
            (Some(mean), _) => self.format(mean),
            (None, _) => "-".to_owned(),
        }
    }
}

/// Like `format_number`, but with trailing zeros, which are significant here.
fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let is_negative = value < 0.0 && text.contains(|digit| matches!(digit, '1'..='9'));
    let sign = if is_negative { "-" } else { "" };
    format!(
        "{sign}{}{fraction}",
        format_number(whole.parse().unwrap_or(value), 3)
    )
}
