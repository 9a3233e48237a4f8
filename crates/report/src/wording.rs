//! Names as charts and tables show them.

#[cfg(any(feature = "batch", feature = "capacity"))]
use {gridloom_core::Label, gridloom_experiment::batch::GroupBy};

/// `name`, after the `kind` of thing that it is if it is a bare number: `user 3`.
pub(crate) fn legible(kind: &str, name: &str) -> String {
    match name.parse::<f64>() {
        Ok(_) => format!("{kind} {name}"),
        Err(_) => name.to_owned(),
    }
}

/// A class of jobs under a heading that says how they are grouped.
#[cfg(any(feature = "batch", feature = "capacity"))]
pub(crate) fn class_cell(by: GroupBy, class: Option<&Label>) -> String {
    let name = class.map_or_else(|| format!("no {by}"), ToString::to_string);
    match name.parse::<u64>() {
        // Widths are rounded up to a power of two, which may be more than any job had.
        Ok(high @ 4..) if by == GroupBy::Width => format!("{}–{high}", high / 2 + 1),
        _ => name,
    }
}

/// A class of jobs where it stands alone, as in a legend.
#[cfg(any(feature = "batch", feature = "capacity"))]
pub(crate) fn class_name(by: GroupBy, class: Option<&Label>) -> String {
    let cell = class_cell(by, class);
    match class {
        Some(_) if by == GroupBy::Width => format!("{by} {cell}"),
        _ => legible(&by.to_string(), &cell),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}
