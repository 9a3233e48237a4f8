//! Student-t confidence intervals.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::beta_reg;

use crate::Moments;
use crate::root::rising_root;

/// An estimate of a mean, with its confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Interval {
    /// The estimate.
    pub mean: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The confidence level, such as 0.95.
    pub confidence: f64,
    /// How many values it rests on.
    pub count: u64,
}

impl Interval {
    /// The two-sided Student-t interval for the mean of independent `values`.
    ///
    /// `None` with fewer than two values, if any is not finite, or if `confidence` is
    /// not between 0 and 1.
    pub fn of_mean(values: &[f64], confidence: f64) -> Option<Self> {
        Self::from_moments(&values.iter().copied().collect(), confidence)
    }

    /// [`of_mean`](Self::of_mean) for values that were not kept.
    pub fn from_moments(moments: &Moments, confidence: f64) -> Option<Self> {
        let (mean, error, count) = (moments.mean()?, moments.std_error()?, moments.count());
        let half_width = error * student_t_quantile(0.5 + confidence / 2.0, (count - 1) as f64)?;
        (confidence > 0.0 && half_width.is_finite()).then_some(Self {
            mean,
            low: mean - half_width,
            high: mean + half_width,
            confidence,
            count,
        })
    }

    /// The interval for the mean of `first[i] - second[i]`, as for two policies run on the
    /// same workloads. `None` also if the lengths differ.
    ///
    /// ```
    /// use gridloom_stats::Interval;
    ///
    /// let gain = Interval::of_paired_difference(&[11.0, 52.1, 90.9], &[10.0, 51.0, 90.0], 0.95);
    /// assert!(!gain.unwrap().contains(0.0));
    /// ```
    pub fn of_paired_difference(first: &[f64], second: &[f64], confidence: f64) -> Option<Self> {
        let differences = first.iter().zip(second).map(|(a, b)| a - b).collect();
        Self::from_moments(&differences, confidence).filter(|_| first.len() == second.len())
    }

    /// The distance from the mean to either end.
    pub fn half_width(&self) -> f64 {
        (self.high - self.low) / 2.0
    }

    /// Whether `value` lies within the interval, ends included.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// The `p`-quantile of Student's t. `None` unless `p` is between 0 and 1, and there is at
/// least one degree of freedom.
pub fn student_t_quantile(p: f64, degrees_of_freedom: f64) -> Option<f64> {
    let df = degrees_of_freedom;
    if !(p > 0.0 && p < 1.0 && df >= 1.0) {
        return None;
    }
    if df > 1e4 {
        // The beta function converges slowly here, and the Cornish-Fisher series fast.
        let z = Normal::standard().inverse_cdf(p);
        let first = (z.powi(3) + z) / 4.0;
        let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0;
        return Some(z + (first + second / df) / df);
    }
    let tails = 2.0 * p.min(1.0 - p);
    let size = rising_root(|t| tails - beta_reg(df / 2.0, 0.5, df / (df + t * t)));
    Some(size.copysign(p - 0.5))
}
