//! Hangs a small tree from its root.

use super::{Adjacency, Point};

/// Wider or deeper trees make better use of the page around hubs.
const MOST_LEAVES: usize = 12;
const MOST_LEVELS: usize = 6;

/// Places a connected graph whose nodes are numbered breadth first, if it is a small tree.
pub(super) fn place(graph: &Adjacency) -> Option<Vec<Point>> {
    let edges = graph.iter().map(Vec::len).sum::<usize>() / 2;
    let leaves = graph
        .iter()
        .skip(1)
        .filter(|neighbours| neighbours.len() == 1)
        .count();
    if edges >= graph.len() || leaves > MOST_LEAVES {
        return None;
    }
    let mut places = vec![(0.0, 0.0); graph.len()];
    hang(graph, 0, 0, &mut 0.0, &mut places)?;
    // Links that fan out widely need more height to stay clear of the nodes they pass.
    let level = (leaves as f64 / 6.0).max(1.25);
    let chain = leaves == 1;
    Some(
        places
            .into_iter()
            .map(|(x, y)| if chain { (y * 1.6, x) } else { (x, y * level) })
            .collect(),
    )
}

/// Gives each leaf the next column, and centres each parent over its children.
fn hang(
    graph: &Adjacency,
    node: usize,
    depth: usize,
    column: &mut f64,
    places: &mut [Point],
) -> Option<()> {
    if depth == MOST_LEVELS {
        return None;
    }
    let children: Vec<usize> = graph[node]
        .iter()
        .copied()
        .filter(|next| *next > node)
        .collect();
    for &child in &children {
        hang(graph, child, depth + 1, column, places)?;
    }
    let x = match children.first().zip(children.last()) {
        Some((&first, &last)) => places[first].0.midpoint(places[last].0),
        None => std::mem::replace(column, *column + 1.0),
    };
    places[node] = (x, depth as f64);
    Some(())
}
