//! The style rules that depend on how wide a page's own charts and tables are.

use std::collections::BTreeSet;

use super::Block;
use crate::markup::put;

/// Shrunk to this share of its width, a chart's text is just over 10 px.
const LEAST_SCALE: f64 = 0.85;
const TABLE_RULES: &str = include_str!("narrow_table.css");

pub(super) fn style(blocks: &[Block]) -> String {
    let (mut charts, mut tables) = (BTreeSet::new(), BTreeSet::new());
    for block in blocks {
        match block {
            Block::Chart(chart) => charts.extend(chart.drawings.iter().map(|it| it.width)),
            Block::Table(table) => tables.extend(table.least_width()),
            _ => {}
        }
    }
    let mut style = String::new();
    for width in charts {
        let least = (f64::from(width) * LEAST_SCALE).ceil();
        let chart = format!("figure > svg[width=\"{width}\"]");
        put!(
            style,
            "@container (width < {least}px) {{ {chart}:not(:last-child) {{ display: none; }} \
             {chart} + svg {{ display: block; }} }}\n"
        );
    }
    for width in tables {
        style += &TABLE_RULES.replace("LEAST", &width.to_string());
    }
    style
}
