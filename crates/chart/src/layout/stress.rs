//! Places discs so that distances on the page follow distances along links, by stress
//! majorisation from a classical scaling.

use super::{Adjacency, Point};

/// The clear length of a link, between the edges of two discs.
const LINK: f64 = 1.5;
const ROUNDS: usize = 40;

/// The centres of discs with these radii, linked as in the connected `graph`.
pub(super) fn place(graph: &Adjacency, radii: &[f64]) -> Vec<Point> {
    let wanted: Vec<Vec<f64>> = (0..graph.len())
        .map(|from| distances(graph, radii, from))
        .collect();
    let mut places = classical_scaling(&wanted);
    for _ in 0..ROUNDS {
        for node in 0..places.len() {
            places[node] = relaxed(&places, &wanted[node], node);
        }
    }
    separate(&mut places, radii);
    places
}

/// The length of the path with the fewest links from one disc to each.
fn distances(graph: &Adjacency, radii: &[f64], from: usize) -> Vec<f64> {
    let mut lengths = vec![f64::INFINITY; graph.len()];
    lengths[from] = 0.0;
    let mut queue = std::collections::VecDeque::from([from]);
    while let Some(node) = queue.pop_front() {
        for &next in &graph[node] {
            if lengths[next].is_infinite() {
                lengths[next] = lengths[node] + radii[node] + radii[next] + LINK;
                queue.push_back(next);
            }
        }
    }
    lengths
}

/// The two main axes of the distances, by power iteration. The longer lies level.
fn classical_scaling(wanted: &[Vec<f64>]) -> Vec<Point> {
    let count = wanted.len();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let squares: Vec<Vec<f64>> = wanted
        .iter()
        .map(|row| row.iter().map(|d| -0.5 * d * d).collect())
        .collect();
    // Each axis stays at right angles to the constant vector, and to the axis before it.
    let mut axes = vec![(vec![(count as f64).sqrt().recip(); count], 0.0)];
    for phase in [1.0, 2.3] {
        let mut axis: Vec<f64> = (0..count)
            .map(|node| (node as f64 * 2.4 * phase + phase).sin())
            .collect();
        let mut size = 0.0;
        for round in 0..25 {
            if round > 0 {
                axis = squares.iter().map(|row| dot(row, &axis)).collect();
            }
            for (earlier, _) in &axes {
                let along = dot(earlier, &axis);
                axis.iter_mut()
                    .zip(earlier)
                    .for_each(|(value, earlier)| *value -= along * earlier);
            }
            size = dot(&axis, &axis).sqrt();
            axis.iter_mut().for_each(|value| *value /= size.max(1e-9));
        }
        axes.push((axis, size.sqrt()));
    }
    // A nudge parts nodes that the distances cannot tell apart.
    let coordinate = |axis: usize, node: usize| {
        axes[axis].0[node] * axes[axis].1 + 0.01 * ((node * axis) as f64 * 2.4).sin()
    };
    (0..count)
        .map(|node| (coordinate(1, node), coordinate(2, node)))
        .collect()
}

/// Where `node` best keeps its wanted distances, with the others fixed.
fn relaxed(places: &[Point], wanted: &[f64], node: usize) -> Point {
    let (mut x, mut y, mut total) = (0.0, 0.0, 0.0);
    for (other, &length) in places
        .iter()
        .zip(wanted)
        .filter(|(_, length)| **length > 0.0)
    {
        let (dx, dy) = (places[node].0 - other.0, places[node].1 - other.1);
        let stretch = length / (dx * dx + dy * dy).sqrt().max(1e-6);
        let weight = (length * length).recip();
        x += weight * (other.0 + dx * stretch);
        y += weight * (other.1 + dy * stretch);
        total += weight;
    }
    if total > 0.0 {
        (x / total, y / total)
    } else {
        places[node]
    }
}

/// Moves discs outwards, those nearest the middle first, until each clears those before it.
fn separate(places: &mut [Point], radii: &[f64]) {
    let mut order: Vec<usize> = (0..places.len()).collect();
    let from_middle = |node: &usize| places[*node].0.hypot(places[*node].1);
    order.sort_by(|a, b| from_middle(a).total_cmp(&from_middle(b)));
    for (settled, &node) in order.iter().enumerate() {
        let bearing = places[node].1.atan2(places[node].0);
        let touches = |places: &[Point], other: usize| {
            let (dx, dy) = (
                places[node].0 - places[other].0,
                places[node].1 - places[other].1,
            );
            dx * dx + dy * dy < (radii[node] + radii[other] + 1.05).powi(2)
        };
        let step = 0.25 + radii[node] / 8.0;
        while order[..settled].iter().any(|other| touches(places, *other)) {
            places[node] = (
                places[node].0 + step * bearing.cos(),
                places[node].1 + step * bearing.sin(),
            );
        }
    }
}
