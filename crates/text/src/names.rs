//! Names that match however they are spelt.

/// A name as it is compared: in lower case, without spaces, `-` and `_`.
///
/// ```
/// use gridloom_text::fold_name;
///
/// assert_eq!(fold_name("Round_Robin"), fold_name("round-robin"));
/// ```
pub fn fold_name(name: &str) -> String {
    name.chars()
        .filter(|c| !(c.is_whitespace() || matches!(c, '-' | '_')))
        .flat_map(char::to_lowercase)
        .collect()
}
