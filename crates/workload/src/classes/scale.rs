//! Turning features into points in which each feature weighs the same.

use std::cmp::Reverse;

use gridloom_stats::Moments;

use super::log::Column;

/// How quantities are brought to a common scale before clustering.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Scaling {
    /// ln(1 + x), then mean 0 and variance 1. Job sizes span many orders of magnitude, and
    /// without the logarithm the few largest jobs take most of the classes.
    #[default]
    Log,
    /// Mean 0 and variance 1.
    Standard,
    /// From 0 to 1.
    Range,
}

/// A category gets an axis for each of its commonest names, and one for all the others.
const NAMED_AXES: usize = 8;

/// How one feature fills its axes.
#[derive(Debug)]
pub(super) enum Axes {
    Quantity {
        scaling: Scaling,
        mean: f64,
        spread: f64,
    },
    Category {
        axis_of_code: Vec<usize>,
        shares: Vec<f64>,
        weight: f64,
    },
}

impl Scaling {
    fn transform(self, value: f64) -> f64 {
        match self {
            Self::Log => value.abs().ln_1p().copysign(value),
            Self::Standard | Self::Range => value,
        }
    }
}

impl Axes {
    /// `None` if the feature is the same for every job that has it.
    pub(super) fn new(column: &Column, scaling: Scaling) -> Option<Self> {
        if column.codes.is_empty() {
            Self::quantity(column, scaling)
        } else {
            Self::category(column, scaling)
        }
    }

    fn quantity(column: &Column, scaling: Scaling) -> Option<Self> {
        let moments: Moments = column
            .known()
            .map(|value| scaling.transform(value))
            .collect();
        let range = moments.max()? - moments.min()?;
        let spread = match scaling {
            Scaling::Range => range,
            Scaling::Log | Scaling::Standard => moments.population_variance()?.sqrt(),
        };
        (range > 0.0 && spread > 0.0).then_some(Self::Quantity {
            scaling,
            mean: moments.mean()?,
            spread,
        })
    }

    fn category(column: &Column, scaling: Scaling) -> Option<Self> {
        let mut counts = vec![0_usize; column.codes.len()];
        column.known().for_each(|code| counts[code as usize] += 1);
        let total: usize = counts.iter().sum();
        // Ties go by name, so that the order of the jobs does not matter.
        let mut ranked: Vec<_> = column.codes.iter().collect();
        ranked.sort_by_key(|&(name, &code)| (Reverse(counts[code]), name));
        let mut axis_of_code = vec![0; counts.len()];
        let mut shares = vec![0.0; counts.len().min(NAMED_AXES + 1)];
        for (rank, (_, &code)) in ranked.into_iter().enumerate() {
            axis_of_code[code] = rank.min(NAMED_AXES);
            shares[rank.min(NAMED_AXES)] += counts[code] as f64 / total as f64;
        }
        let variance: f64 = shares.iter().map(|share| share * (1.0 - share)).sum();
        let weight = match scaling {
            // Two names then lie 1 apart, as the ends of a range do.
            Scaling::Range => std::f64::consts::FRAC_1_SQRT_2,
            // No more than for two equally common names, or one rare name would take a class.
            Scaling::Log | Scaling::Standard => variance.max(0.5).sqrt().recip(),
        };
        (variance > 0.0).then_some(Self::Category {
            axis_of_code,
            shares,
            weight,
        })
    }

    /// Appends a job's coordinates. An unknown value is put at the mean.
    pub(super) fn place(&self, value: Option<f64>, point: &mut Vec<f64>) {
        match self {
            Self::Quantity {
                scaling,
                mean,
                spread,
            } => point.push(value.map_or(0.0, |value| (scaling.transform(value) - mean) / spread)),
            Self::Category {
                axis_of_code,
                shares,
                weight,
            } => {
                let own = value.map(|code| axis_of_code[code as usize]);
                let height = |(axis, &share)| own.map_or(share, |own| f64::from(own == axis));
                point.extend(shares.iter().enumerate().map(height).map(|x| x * weight));
            }
        }
    }
}
