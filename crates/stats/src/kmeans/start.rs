//! First centres.

use gridloom_random::Stream;

use super::{Points, squared_distance};

/// How the first centres are chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Start {
    /// k-means++: each centre is a point, drawn in proportion to its squared distance from
    /// the centres so far.
    #[default]
    PlusPlus,
    /// Scrambled midpoints: each feature's range is cut into k equal bins, and each centre
    /// takes the middle of a random bin, drawn with replacement, for each feature.
    ScrambledMidpoints,
}

impl Start {
    pub(super) fn centres(self, points: Points<'_>, k: usize, stream: &mut Stream) -> Vec<f64> {
        match self {
            Self::PlusPlus => plus_plus(points, k, stream),
            Self::ScrambledMidpoints => scrambled_midpoints(points, k, stream),
        }
    }
}

fn plus_plus(points: Points<'_>, k: usize, stream: &mut Stream) -> Vec<f64> {
    let mut latest = points.get(stream.index(points.len()));
    let mut centres = latest.to_vec();
    let mut weights = vec![f64::INFINITY; points.len()];
    for _ in 1..k {
        for (weight, point) in weights.iter_mut().zip(points.iter()) {
            *weight = weight.min(squared_distance(point, latest));
        }
        let mut left = stream.uniform() * weights.iter().sum::<f64>();
        let drawn = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        latest = points.get(drawn.unwrap_or(0));
        centres.extend_from_slice(latest);
    }
    centres
}

fn scrambled_midpoints(points: Points<'_>, k: usize, stream: &mut Stream) -> Vec<f64> {
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); points.features];
    for point in points.iter() {
        for ((min, max), &value) in ranges.iter_mut().zip(point) {
            (*min, *max) = (min.min(value), max.max(value));
        }
    }
    (0..k)
        .flat_map(|_| &ranges)
        .map(|(min, max)| min + (stream.index(k) as f64 + 0.5) * (max - min) / k as f64)
        .collect()
}
