//! The zones of a SimGrid platform. A model does not hold them, but the page groups hosts by them.

use std::collections::HashMap;

use gridloom::text::xml::{Document, Element};

/// For each host of a platform that the importer has accepted: the zones around it, from the
/// outermost, and then its cluster or cabinet, or "" if it has none.
pub(super) fn of_hosts(platform: &str) -> HashMap<String, Vec<String>> {
    let mut zones = HashMap::new();
    // Version 2 is not quite XML, and has no zones.
    if let Ok(document) = Document::parse(platform) {
        collect(document.root(), &[], &mut zones);
    }
    zones
}

fn collect(parent: Element<'_>, path: &[String], zones: &mut HashMap<String, Vec<String>>) {
    for element in parent.children() {
        let [id, prefix, suffix, radical] =
            ["id", "prefix", "suffix", "radical"].map(|name| element.get(name).unwrap_or_default());
        let within = |last: &str| [path, &[last.to_owned()]].concat();
        if element.is("host") {
            zones.insert(id.to_owned(), within(""));
        } else if element.is("zone") || element.is("AS") {
            collect(element, &within(id), zones);
        } else if element.is("cluster") || element.is("cabinet") {
            let host = |number| (format!("{prefix}{number}{suffix}"), within(id));
            zones.extend(numbers(radical).map(host));
        }
    }
}

/// Numbers such as `0-7,10`.
fn numbers(radical: &str) -> impl Iterator<Item = u64> {
    let range = |piece: &str| {
        let (first, last) = piece.split_once('-').unwrap_or((piece, piece));
        Some(first.trim().parse::<u64>().ok()?..=last.trim().parse().ok()?)
    };
    radical.split(',').filter_map(range).flatten()
}
