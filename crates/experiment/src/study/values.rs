//! Lists of pool sizes and intensities, as study files and flags write them.

use gridloom_study::xml::Element;
use gridloom_text::xml::Writer;

use super::{Error, Plan};

/// The most values in one list.
const MAX_VALUES: usize = 10_000;

/// Reads numbers and `from:to:step` ranges, separated by spaces. A range includes its end, and
/// its step is 1 if left out.
///
/// ```
/// use gridloom_experiment::study::parse_values;
///
/// assert_eq!(parse_values("0.5 1:1.3:0.1")?, [0.5, 1.0, 1.1, 1.2, 1.3]);
/// # Ok::<(), gridloom_experiment::study::Error>(())
/// ```
///
/// # Errors
/// If there is no value or more than 10,000, or one is negative or not a number.
pub fn parse_values(text: &str) -> Result<Vec<f64>, Error> {
    let unlike = |found: &str| {
        Error::Setting(format!(
            "expected numbers such as `1 1.5`, or a rising range such as `60:130:10`, found `{found}`"
        ))
    };
    let mut values = Vec::new();
    for word in text.split_whitespace() {
        let number = |part: &str| {
            part.parse::<f64>()
                .ok()
                .filter(|x| x.is_finite() && x.is_sign_positive())
        };
        let parts: Option<Vec<_>> = word.split(':').map(number).collect();
        let (from, to, step) = match parts.as_deref() {
            Some(&[value]) => (value, value, 1.0),
            Some(&[from, to]) if from <= to => (from, to, 1.0),
            Some(&[from, to, step]) if from <= to && step > 0.0 => (from, to, step),
            _ => return Err(unlike(word)),
        };
        let steps = ((to - from) / step + 1e-9).floor();
        if steps + values.len() as f64 >= MAX_VALUES as f64 {
            let message = format!("the list has more than the limit of {MAX_VALUES} values");
            return Err(Error::Setting(message));
        }
        // Twelve digits turn 1.2000000000000002 back into the 1.2 that was meant.
        let tidy = |value: f64| format!("{:.11e}", value.min(to)).parse().unwrap_or(value);
        values.push(from);
        values.extend((1..=steps as u32).map(|index| tidy(from + f64::from(index) * step).min(to)));
    }
    if values.is_empty() {
        return Err(unlike(text));
    }
    Ok(values)
}

/// [`parse_values`] for pool sizes.
///
/// # Errors
/// Also if a value is 0 or not whole.
pub fn parse_sizes(text: &str) -> Result<Vec<u32>, Error> {
    let size = |value: f64| {
        let whole = value.fract() == 0.0 && (1.0..=f64::from(u32::MAX)).contains(&value);
        let fault = || {
            format!(
                "expected a whole pool size from 1 to {}, found {value:?}",
                u32::MAX
            )
        };
        whole
            .then_some(value as u32)
            .ok_or_else(|| Error::Setting(fault()))
    };
    parse_values(text)?.into_iter().map(size).collect()
}

/// Reads the lists of one study file. A short range stands for many values, so they are counted.
#[derive(Default)]
pub(super) struct ValueLists {
    values_read: usize,
}

impl ValueLists {
    pub(super) fn read<T>(
        &mut self,
        element: &mut Element<'_>,
        parse: fn(&str) -> Result<Vec<T>, Error>,
    ) -> Vec<T> {
        let list = element
            .require("values")
            .with("values", parse)
            .unwrap_or_default();
        self.values_read += list.len();
        if self.values_read > Plan::MAX_RUNS {
            element.fault(Plan::too_many());
        }
        list
    }
}

/// In pieces, so that a long list reads back.
pub(super) fn print_values(xml: &mut Writer, element: &str, values: &[impl ToString]) {
    for values in values.chunks(1000) {
        xml.open(element).set("values", spaced(values)).close();
    }
}

pub(super) fn spaced(values: &[impl ToString]) -> String {
    Vec::from_iter(values.iter().map(ToString::to_string)).join(" ")
}
