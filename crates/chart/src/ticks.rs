//! Chooses round values to label an axis with.

use gridloom_text::units::{DAY, HOUR, MINUTE, format_number};

pub(crate) type Ticks = Vec<(f64, String)>;

/// The smallest of 1, 2 or 5 times a power of ten that is at least `rough`.
pub(crate) fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let factor = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|factor| factor * power >= rough * (1.0 - 1e-9));
    factor.unwrap_or(10.0) * power
}

/// The multiples of `step` from `low` to `high`.
pub(crate) fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - 1e-6).ceil(), (high / step + 1e-6).floor());
    (0..(last - first + 1.0).min(100.0) as usize).map(move |index| (first + index as f64) * step)
}

/// Ticks every `step`, labelled in multiples of `unit`.
pub(crate) fn linear(low: f64, high: f64, step: f64, unit: f64) -> Ticks {
    let largest = low.abs().max(high.abs());
    let digits = ((largest / step).log10().max(0.0) as u8 + 2).min(15);
    let label = |value: f64| number(value / unit, largest / unit, digits);
    multiples(low, high, step)
        .map(|value| (value, label(value)))
        .collect()
}

/// A tick's label, with the suffix that suits a number as large as `size`.
fn number(value: f64, size: f64, digits: u8) -> String {
    let suffix = [(1e12, "T"), (1e9, "G"), (1e6, "M")]
        .into_iter()
        .find(|(unit, _)| size >= *unit);
    match suffix {
        Some((unit, suffix)) if value != 0.0 && size < 1e15 => {
            format_number(value / unit, digits) + suffix
        }
        _ => format_number(value, digits).replace(".00e", "e"),
    }
}

/// The unit in which durations up to `largest` seconds read best.
pub(crate) fn time_unit(largest: f64) -> (f64, &'static str) {
    match largest {
        _ if largest >= 4.0 * DAY => (DAY, "days"),
        _ if largest >= 4.0 * HOUR => (HOUR, "h"),
        _ if largest >= 5.0 * MINUTE => (MINUTE, "min"),
        _ if largest < 0.1 => (1e-3, "ms"),
        _ => (1.0, "s"),
    }
}

/// Powers of `base`; with 2 and 5 times each power of ten, if there is room for them.
pub(crate) fn powers(low: f64, high: f64, base: f64, most: usize) -> Ticks {
    let (first, last) = (low.log(base).floor() as i32, high.log(base).ceil() as i32);
    let roomy = base == 10.0 && (high / low).log10() * 3.0 < most as f64;
    let factors: &[f64] = if roomy { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let stride = ((last - first) as usize).div_ceil(2 * most).max(1);
    (first..=last)
        .step_by(stride)
        .flat_map(|power| factors.iter().map(move |factor| factor * base.powi(power)))
        .filter(|value| (low * (1.0 - 1e-9)..=high * (1.0 + 1e-9)).contains(value))
        .map(|value| {
            (
                value,
                number(value, if base == 10.0 { value } else { 0.0 }, 3),
            )
        })
        .collect()
}

/// Familiar durations for a logarithmic axis, each with its own unit.
pub(crate) fn durations(low: f64, high: f64, most: usize) -> Ticks {
    let units: [(f64, &str, &[f64], &[f64]); 6] = [
        (1e-6, "µs", &[1.0, 10.0, 100.0], &[3.0, 30.0, 300.0]),
        (1e-3, "ms", &[1.0, 10.0, 100.0], &[3.0, 30.0, 300.0]),
        (1.0, "s", &[1.0, 10.0], &[2.0, 5.0, 30.0]),
        (MINUTE, "min", &[1.0, 10.0], &[2.0, 5.0, 30.0]),
        (HOUR, "h", &[1.0, 6.0], &[2.0, 12.0]),
        (DAY, "d", &[1.0, 7.0, 30.0, 365.0], &[3.0, 14.0, 100.0]),
    ];
    let pick = |fine: bool| {
        let mut ticks = Ticks::new();
        for (unit, name, major, minor) in units {
            let counts = major.iter().chain(if fine { minor } else { &[] });
            ticks.extend(counts.map(|count| (count * unit, format!("{count} {name}"))));
        }
        ticks.retain(|(value, _)| (low..=high).contains(value));
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks
    };
    Some(pick(true))
        .filter(|ticks| ticks.len() <= most + 2)
        .unwrap_or_else(|| pick(false))
}
