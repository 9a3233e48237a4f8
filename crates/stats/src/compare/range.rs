//! The studentised range distribution.
//!
//! Both integrands are smooth and die away on either side, where the trapezoid rule
//! converges faster than any power of its step.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::LazyLock;

use statrs::function::erf::erfc;

fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

/// The nodes for the largest value: each with the normal cdf there, and its weight.
static NODES: LazyLock<Vec<(f64, f64, f64)>> = LazyLock::new(|| {
    const STEP: f64 = 0.25;
    let node = |z: f64| (z, normal_cdf(z), STEP * (-z * z / 2.0).exp() / TAU.sqrt());
    (-24..=36).map(|i| node(f64::from(i) * STEP)).collect()
});

/// The chance that the range of `count` standard normal values exceeds `width`.
fn range_exceedance(width: f64, count: usize) -> f64 {
    let others = count as i32 - 1;
    let heights = NODES.iter().map(|&(largest, below, weight)| {
        let within = below - normal_cdf(largest - width);
        weight * (below.powi(others) - within.powi(others))
    });
    heights.sum::<f64>() * count as f64
}

/// The same, with the range divided by a deviation estimated on `df` degrees of freedom.
pub(super) fn studentised_exceedance(q: f64, count: usize, df: u64) -> f64 {
    let df = df as f64;
    let step = (0.4 / df.sqrt()).min(0.15);
    let (mut sum, mut total) = (0.0, 0.0);
    for direction in [-1.0, 1.0] {
        for i in 0_u32.. {
            // The density of the logarithm of the estimate, up to a constant.
            let log = direction * (f64::from(i) + 0.5) * step;
            let weight = (df * (log - (2.0 * log).exp_m1() / 2.0)).exp();
            if weight < 1e-15 {
                break;
            }
            sum += weight * range_exceedance(q * log.exp(), count);
            total += weight;
        }
    }
    (sum / total).clamp(0.0, 1.0)
}
