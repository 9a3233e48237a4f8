//! Names as charts and tables show them.

/// `name`, after the `kind` of thing that it is if it is a bare number: `user 3`.
pub(crate) fn legible(kind: &str, name: &str) -> String {
    match name.parse::<f64>() {
        Ok(_) => format!("{kind} {name}"),
        Err(_) => name.to_owned(),
    }
}

/// The name of a class of jobs, which are grouped by `kind`.
pub(crate) fn class_name(kind: impl ToString, class: Option<&impl ToString>) -> String {
    let kind = kind.to_string();
    class.map_or_else(
        || format!("no {kind}"),
        |class| legible(&kind, &class.to_string()),
    )
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}
