//! Quadrature, root finding and minimisation in one variable.

/// The positive nodes and weights of ten-point Gauss-Legendre quadrature.
const GAUSS: [(f64, f64); 5] = [
    (0.148_874_338_981_631_2, 0.295_524_224_714_752_87),
    (0.433_395_394_129_247_2, 0.269_266_719_309_996_35),
    (0.679_409_568_299_024_4, 0.219_086_362_515_982_04),
    (0.865_063_366_688_984_5, 0.149_451_349_150_580_6),
    (0.973_906_528_517_171_7, 0.066_671_344_308_688_14),
];

/// Visits the nodes and weights for integrating a smooth function over a finite range.
///
/// No panel spans more than a doubling, which keeps power-law tails accurate.
pub(crate) fn smooth_nodes(from: f64, to: f64, visit: &mut impl FnMut(f64, f64)) {
    let mut low = from;
    while low < to {
        let high = if low > 0.0 { to.min(2.0 * low) } else { to };
        let (middle, half) = (f64::midpoint(low, high), (high - low) / 2.0);
        for (node, weight) in GAUSS {
            visit(middle - half * node, half * weight);
            visit(middle + half * node, half * weight);
        }
        low = high;
    }
}

pub(crate) fn integrate(from: f64, to: f64, function: impl Fn(f64) -> f64) -> f64 {
    let mut sum = 0.0;
    smooth_nodes(from, to, &mut |at, weight| sum += weight * function(at));
    sum
}

/// The integral from a positive `from` to infinity; infinite if it does not settle.
pub(crate) fn integrate_tail(from: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut low) = (0.0, from.max(f64::MIN_POSITIVE));
    while low < 1e100 {
        let panel = integrate(low, 2.0 * low, &function);
        sum += panel;
        if panel <= 1e-12 * sum {
            return sum;
        }
        low *= 2.0;
    }
    f64::INFINITY
}

/// The least float from `low` to `high`, both non-negative, at which `holds` has turned true.
/// It is `high` if there is none.
pub(crate) fn first_where(low: f64, high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    // Non-negative floats are ordered as their bits are.
    let (mut low, mut high) = (low.to_bits(), high.to_bits());
    while low < high {
        let middle = u64::midpoint(low, high);
        if holds(f64::from_bits(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    f64::from_bits(high)
}

/// Golden-section search for the minimum of a function that has one between `low` and `high`.
pub(crate) fn minimise(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    const RATIO: f64 = 0.381_966_011_250_105_1;
    let mut best = low + RATIO * (high - low);
    let mut least = function(best);
    for _ in 0..50 {
        let far = if high - best > best - low { high } else { low };
        let mut other = best + RATIO * (far - best);
        let value = function(other);
        if value < least {
            least = value;
            std::mem::swap(&mut best, &mut other);
        }
        if other < best {
            low = other;
        } else {
            high = other;
        }
    }
    best
}

/// Sorts times that are neither negative nor NaN; as integers, which is faster.
pub(crate) fn sort_times(times: &mut [f64]) {
    times.sort_unstable_by_key(|time| time.to_bits());
}
