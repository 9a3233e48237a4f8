//! Inverting a distribution function.

/// Where a rising function of a non-negative argument reaches zero, to 12 digits.
pub(crate) fn rising_root(function: impl Fn(f64) -> f64) -> f64 {
    if function(0.0) >= 0.0 {
        return 0.0;
    }
    let (mut low, mut high) = (0.0, 1.0);
    while function(high) < 0.0 && high < 1e150 {
        (low, high) = (high, 2.0 * high);
    }
    while high - low > 1e-12 * high.max(1e-6) {
        let middle = f64::midpoint(low, high);
        if function(middle) < 0.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    f64::midpoint(low, high)
}
