//! Amounts of resources as Slurm writes them, such as `cpu=8,mem=62.50G,gres/gpu=2`.

/// Each name in a list, in lower case, with the text of its amount.
pub(crate) fn entries(list: &str) -> impl Iterator<Item = (String, &str)> {
    list.split(',')
        .filter(|entry| !entry.trim().is_empty())
        .map(|entry| {
            let (name, amount) = entry.split_once('=').unwrap_or((entry, ""));
            (name.trim().to_ascii_lowercase(), amount.trim())
        })
}

/// A number, and the power of 1024 that its K, M, G, T or P stands for, if it has one.
pub(crate) fn scaled(text: &str) -> Option<(f64, Option<i32>)> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = match text[digits.len()..]
        .to_ascii_uppercase()
        .trim_end_matches('B')
    {
        "" => None,
        unit => Some(
            ["K", "M", "G", "T", "P"]
                .iter()
                .position(|known| *known == unit)? as i32
                + 1,
        ),
    };
    Some((
        digits
            .trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())?,
        power,
    ))
}

/// An amount of the resource `name`. Memory is in megabytes, with or without a unit.
pub(crate) fn amount(name: &str, text: &str) -> Option<f64> {
    let (number, power) = scaled(text)?;
    let plain = if name == "mem" { 2 } else { 0 };
    Some(number * 1024_f64.powi(power.unwrap_or(plain) - plain))
}
