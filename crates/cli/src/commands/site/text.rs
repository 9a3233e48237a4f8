//! What is printed about a site that has been written.

use std::path::Path;

use gridloom::cluster::{NodeType, Site};
use gridloom::core::output;
use gridloom::core::units::{format_count, format_number, or_dash};

use crate::ui::{Table, Ui, facts, paragraphs};

/// Writes a site's file, and says what is in it.
pub(super) fn save(site: &Site, path: &Path, ui: &Ui) -> anyhow::Result<()> {
    output::write(path, site.print())?;
    ui.note(&site.assumed);
    let summary = serde_json::json!({
        "name": site.name,
        "nodes": site.nodes(),
        "cores": site.cores(),
        "gpus": site.gpus(),
        "ignored": site.ignored,
        "assumed": site.assumed,
    });
    ui.result(&summary, || describe(site))
}

fn describe(site: &Site) -> String {
    let counts = [
        ("nodes", site.nodes()),
        ("cores", site.cores()),
        ("GPUs", site.gpus()),
        ("QOS", site.qos.len() as u64),
        ("associations", site.associations.len() as u64),
        ("calendar entries", site.calendar.len() as u64),
    ];
    let mut types = Table::new([
        "node type",
        "nodes",
        "cores",
        "memory (GiB)",
        "GPUs",
        "partitions",
    ]);
    for node in &site.node_types {
        types.row([
            node.name.clone(),
            format_count(node.count.into()),
            format_count(node.cores.into()),
            or_dash(node.memory_mb, |size| {
                format_number(size as f64 / 1024.0, 3)
            }),
            format_count(node.gpu_count()),
            partitions_of(node, site),
        ]);
    }
    let mut parts = vec![
        facts(counts.map(|(name, count)| (name, format_count(count)))),
        types.to_string(),
    ];
    if !site.ignored.is_empty() {
        let settings = site.ignored.join("\n  ");
        parts.push(format!(
            "These settings affect scheduling, and are not modelled:\n  {settings}"
        ));
    }
    paragraphs(&parts)
}

fn partitions_of(node: &NodeType, site: &Site) -> String {
    let holding = site
        .partitions
        .iter()
        .filter(|partition| partition.node_types.contains(&node.name));
    let names: Vec<&str> = holding.map(|partition| &*partition.name).collect();
    or_dash(Some(names).filter(|names| !names.is_empty()), |names| {
        names.join(", ")
    })
}
