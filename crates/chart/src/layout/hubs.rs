//! Circles each hub with the nodes that link to it alone.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::{Adjacency, Point, shelve, stress};

/// Stress majorisation is quadratic; more hubs than this are set in rows.
const MOST_FOR_STRESS: usize = 300;
/// The distance between rings, and between neighbours on one.
const PITCH: f64 = 1.1;

/// Places a connected graph of at least three nodes.
pub(super) fn place(graph: &Adjacency) -> Vec<Point> {
    let is_leaf = |node: usize| graph[node].len() == 1;
    let hubs: Vec<usize> = (0..graph.len()).filter(|node| !is_leaf(*node)).collect();
    let among_hubs = |hub: &usize| {
        graph[*hub]
            .iter()
            .filter_map(|next| hubs.binary_search(next).ok())
            .collect()
    };
    let core: Vec<Vec<usize>> = hubs.iter().map(among_hubs).collect();
    // A hub that links to others leaves a gap in its rings for those links.
    let arc = if hubs.len() == 1 { TAU } else { TAU * 0.72 };
    let seats: Vec<_> = hubs
        .iter()
        .zip(&core)
        .map(|(hub, others)| rings(graph[*hub].len() - others.len(), arc))
        .collect();
    let radii: Vec<f64> = seats
        .iter()
        .map(|seats| seats.last().map_or(0.0, |seat| seat.0))
        .collect();
    let centres = if hubs.len() <= MOST_FOR_STRESS {
        stress::place(&core, &radii)
    } else {
        in_rows(&radii)
    };

    let mut places = vec![(0.0, 0.0); graph.len()];
    for (index, &hub) in hubs.iter().enumerate() {
        let (x, y) = centres[index];
        let bearings = core[index]
            .iter()
            .map(|other| (centres[*other].1 - y).atan2(centres[*other].0 - x));
        let facing = widest_gap(bearings.collect());
        places[hub] = (x, y);
        for (leaf, (radius, turn)) in graph[hub]
            .iter()
            .filter(|next| is_leaf(**next))
            .zip(&seats[index])
        {
            places[*leaf] = (
                x + radius * (facing + turn).cos(),
                y + radius * (facing + turn).sin(),
            );
        }
    }
    places
}

/// The radius, and the angle from the middle of the arc, of `count` seats, from the inside out.
fn rings(count: usize, arc: f64) -> Vec<(f64, f64)> {
    let mut seats = Vec::with_capacity(count);
    // One ring reads best, while it stays small enough to take in.
    let is_one_ring = count <= if arc == TAU { 30 } else { 16 };
    let mut radius = if is_one_ring {
        (count as f64 * PITCH / arc + 0.01).max(1.4)
    } else {
        2.2
    };
    while seats.len() < count {
        let here = ((radius * arc / PITCH) as usize).min(count - seats.len());
        let step = if arc == TAU || !is_one_ring {
            arc / here as f64
        } else {
            PITCH / radius
        };
        seats
            .extend((0..here).map(|seat| (radius, (seat as f64 - (here - 1) as f64 / 2.0) * step)));
        radius += PITCH;
    }
    seats
}

/// The direction furthest from all these bearings.
fn widest_gap(mut bearings: Vec<f64>) -> f64 {
    bearings.sort_by(f64::total_cmp);
    bearings.extend(bearings.first().map(|first| first + TAU));
    let widest = bearings
        .windows(2)
        .max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    widest.map_or(FRAC_PI_2, |gap| gap[0].midpoint(gap[1]))
}

fn in_rows(radii: &[f64]) -> Vec<Point> {
    let sizes: Vec<Point> = radii
        .iter()
        .map(|radius| (2.0 * radius + 1.25, 2.0 * radius + 1.25))
        .collect();
    shelve(&sizes)
        .into_iter()
        .zip(radii)
        .map(|((x, y), radius)| (x + radius, y + radius))
        .collect()
}
