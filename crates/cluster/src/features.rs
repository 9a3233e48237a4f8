//! Expressions over a node's features, such as `intel&(ib|opa)`.

/// The deepest parentheses that are followed.
const MAX_DEPTH: usize = 32;

pub(crate) fn is_sign(character: char) -> bool {
    "&|,()[]".contains(character)
}

/// Whether a node with `features` satisfies `expression`.
///
/// As in Slurm, `&` and `|` apply from left to right. Its brackets are read as parentheses, and a
/// term with a count, such as `big*2`, is about some of a job's nodes and so rules out none.
pub(crate) fn satisfies(expression: &str, features: &[String]) -> bool {
    // The value so far and the pending operator, for each open parenthesis.
    let mut outer: Vec<(bool, bool)> = Vec::new();
    let (mut value, mut is_or) = (true, false);
    let join =
        |left: bool, is_or: bool, right: bool| if is_or { left || right } else { left && right };
    for piece in expression.split_inclusive(is_sign) {
        let name = piece.trim_end_matches(is_sign).trim();
        if !name.is_empty() {
            let has = name.contains('*') || features.iter().any(|feature| feature == name);
            value = join(value, is_or, has);
        }
        match piece.chars().last() {
            Some('&' | ',') => is_or = false,
            Some('|') => is_or = true,
            Some('(' | '[') if outer.len() == MAX_DEPTH => return false,
            Some('(' | '[') => {
                outer.push((value, is_or));
                (value, is_or) = (true, false);
            }
            Some(')' | ']') => {
                let (left, was_or) = outer.pop().unwrap_or((true, false));
                (value, is_or) = (join(left, was_or, value), false);
            }
            _ => {}
        }
    }
    value
}
