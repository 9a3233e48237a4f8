//! Slurm's lists of host names, such as `n[01-16,20],gpu1`.

use gridloom_core::text::excerpt;

use crate::Error;

/// The most names in one list.
const MAX_HOSTS: usize = 1 << 20;
const MAX_NAME_BYTES: usize = 255;

/// Every name in a list of hosts, as Slurm writes one.
///
/// ```
/// let hosts = gridloom_cluster::expand_hosts("n[08-10],rack[1-2]gpu")?;
/// assert_eq!(hosts, ["n08", "n09", "n10", "rack1gpu", "rack2gpu"]);
/// # Ok::<(), gridloom_cluster::Error>(())
/// ```
///
/// # Errors
/// If the list is malformed, or has more than 1,048,576 names, or a name of more than 255 bytes.
pub fn expand_hosts(list: &str) -> Result<Vec<String>, Error> {
    let mut in_brackets = false;
    let patterns = list.split(|character: char| {
        in_brackets = character == '[' || in_brackets && character != ']';
        !in_brackets && (character == ',' || character.is_whitespace())
    });
    let mut hosts = Vec::new();
    for pattern in patterns.filter(|pattern| !pattern.is_empty()) {
        let names = expand(pattern, MAX_HOSTS - hosts.len());
        hosts.extend(names.map_err(|fault| {
            Error::Setting(format!("the hosts `{}` {fault}", excerpt(pattern)))
        })?);
    }
    Ok(hosts)
}

fn expand(pattern: &str, room: usize) -> Result<Vec<String>, &'static str> {
    const MALFORMED: &str = "are not of a form such as n[01-16,20]";
    const TOO_MANY: &str = "bring the list to more than 1,048,576 names";
    // The text before each pair of brackets, and the ranges in it, each with its least width.
    let mut parts = Vec::new();
    let (mut rest, mut count, mut length) = (pattern, 1_usize, 0);
    while let Some((before, after)) = rest.split_once('[') {
        let (inside, after) = after
            .split_once(']')
            .filter(|_| !before.contains(']'))
            .ok_or(MALFORMED)?;
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            let (first, last) = (first.trim(), last.trim());
            let numbers = first.parse::<u32>().ok()?..=last.parse::<u32>().ok()?;
            (!numbers.is_empty()).then_some((numbers, first.len(), first.len().max(last.len())))
        };
        let ranges = inside
            .split(',')
            .map(range)
            .collect::<Option<Vec<_>>>()
            .ok_or(MALFORMED)?;
        let choices = ranges
            .iter()
            .map(|(numbers, ..)| u64::from(numbers.end() - numbers.start()) + 1);
        count = count.saturating_mul(usize::try_from(choices.sum::<u64>()).unwrap_or(usize::MAX));
        length += before.len() + ranges.iter().map(|range| range.2).max().unwrap_or(0);
        parts.push((before, ranges));
        rest = after;
    }
    if rest.contains(']') {
        return Err(MALFORMED);
    } else if count > room {
        return Err(TOO_MANY);
    } else if length + rest.len() > MAX_NAME_BYTES {
        return Err("have a name of more than 255 bytes");
    }
    let mut names = vec![String::new()];
    for (before, ranges) in parts {
        let numbers = || {
            ranges
                .iter()
                .flat_map(|(numbers, width, _)| numbers.clone().map(move |number| (number, *width)))
        };
        let longer = |name: String| {
            numbers().map(move |(number, width)| format!("{name}{before}{number:0width$}"))
        };
        names = names.into_iter().flat_map(longer).collect();
    }
    names.iter_mut().for_each(|name| name.push_str(rest));
    Ok(names)
}

/// A name without its last number, and that number as it is written.
#[cfg(feature = "slurm")]
pub(crate) fn split_number(name: &str) -> (&str, &str) {
    name.split_at(
        name.trim_end_matches(|character: char| character.is_ascii_digit())
            .len(),
    )
}

/// A short list of `names`, in their order.
#[cfg(feature = "slurm")]
pub(crate) fn compress(names: &[&str]) -> String {
    let follows = |a: &&str, b: &&str| {
        let (a, b) = (split_number(a).1, split_number(b).1);
        a.parse::<u32>()
            .is_ok_and(|number| format!("{:0width$}", u64::from(number) + 1, width = a.len()) == b)
    };
    let is_numbered = |name: &str| split_number(name).1.parse::<u32>().is_ok();
    let families = names.chunk_by(|a, b| {
        split_number(a).0 == split_number(b).0 && is_numbered(a) && is_numbered(b)
    });
    let lists = families.map(|family| {
        let ranges = family.chunk_by(follows).map(|run| match run {
            [first, .., last] => format!("{}-{}", split_number(first).1, split_number(last).1),
            _ => split_number(run[0]).1.to_owned(),
        });
        match family {
            [only] => (*only).to_owned(),
            _ => format!(
                "{}[{}]",
                split_number(family[0]).0,
                ranges.collect::<Vec<_>>().join(",")
            ),
        }
    });
    lists.collect::<Vec<_>>().join(",")
}
