//! Inverting a distribution function.

/// Where a rising function of a non-negative argument reaches zero, to 12 digits.
pub(crate) fn rising_root(function: impl Fn(f64) -> f64) -> f64 {
    let point = |at: f64| (at, function(at));
    let (mut old, mut new) = (point(0.0), point(1.0));
    if old.1 >= 0.0 {
        return 0.0;
    }
    while new.1 < 0.0 && new.0 < 1e150 {
        (old, new) = (new, point(2.0 * new.0));
    }
    // The Illinois method: false position, with a nudge to an end that stays put.
    for _ in 0..200 {
        if new.1 == 0.0 || (new.0 - old.0).abs() <= 1e-12 * new.0 {
            break;
        }
        let next = point(new.0 - new.1 * (new.0 - old.0) / (new.1 - old.1));
        old = if (next.1 < 0.0) == (new.1 < 0.0) {
            (old.0, old.1 / 2.0)
        } else {
            new
        };
        new = next;
    }
    new.0
}
