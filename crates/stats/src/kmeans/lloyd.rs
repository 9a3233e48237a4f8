//! Lloyd's iteration, with Hamerly's bounds to skip the points that cannot change cluster.

use super::{Clustering, Points, squared_distance};

pub(super) struct Solution {
    pub(super) centres: Vec<f64>,
    pub(super) inertia: f64,
    sizes: Vec<usize>,
    labels: Vec<usize>,
    converged: bool,
}

/// The index of the nearest centre, and the squared distances to it and to the next.
#[inline]
pub(super) fn two_nearest<'a>(
    point: &[f64],
    centres: impl Iterator<Item = &'a [f64]>,
) -> (usize, f64, f64) {
    let (mut label, mut nearest, mut second) = (0, f64::INFINITY, f64::INFINITY);
    for (index, centre) in centres.enumerate() {
        let distance = squared_distance(point, centre);
        if distance < nearest {
            (label, nearest, second) = (index, distance, nearest);
        } else if distance < second {
            second = distance;
        }
    }
    (label, nearest, second)
}

struct State<'a> {
    points: Points<'a>,
    centres: Vec<f64>,
    sums: Vec<f64>,
    sizes: Vec<usize>,
    labels: Vec<usize>,
    /// For each point, a lower bound on how much farther the second centre is than its own.
    margins: Vec<f64>,
}

/// Iterates from `centres`. There must be at least as many points as centres.
pub(super) fn solve(points: Points<'_>, centres: Vec<f64>, max_iterations: usize) -> Solution {
    let k = centres.len() / points.features;
    let mut state = State {
        points,
        sums: vec![0.0; centres.len()],
        centres,
        sizes: vec![0; k],
        labels: vec![0; points.len()],
        margins: vec![f64::NEG_INFINITY; points.len()],
    };
    state.recount();
    state.assign(&vec![0.0; k]);
    let converged = (0..max_iterations).any(|_| {
        let erosion = state.move_centres();
        !state.assign(&erosion)
    });
    // The running sums have gathered rounding error.
    state.recount();
    state.move_centres();
    Solution {
        inertia: (0..points.len()).map(|index| state.cost(index)).sum(),
        centres: state.centres,
        sizes: state.sizes,
        labels: state.labels,
        converged,
    }
}

impl State<'_> {
    fn cost(&self, index: usize) -> f64 {
        let centres = Points {
            values: &self.centres,
            ..self.points
        };
        squared_distance(self.points.get(index), centres.get(self.labels[index]))
    }

    fn add_to_sum(&mut self, index: usize, sign: f64) {
        let sum = &mut self.sums[self.labels[index] * self.points.features..];
        for (sum, value) in sum.iter_mut().zip(self.points.get(index)) {
            *sum += sign * value;
        }
    }

    fn recount(&mut self) {
        self.sums.fill(0.0);
        self.sizes.fill(0);
        for index in 0..self.labels.len() {
            self.add_to_sum(index, 1.0);
            self.sizes[self.labels[index]] += 1;
        }
    }

    fn relabel(&mut self, index: usize, label: usize) {
        self.add_to_sum(index, -1.0);
        self.sizes[self.labels[index]] -= 1;
        self.labels[index] = label;
        self.add_to_sum(index, 1.0);
        self.sizes[label] += 1;
    }

    /// Gives each point to its nearest centre, and says whether any moved.
    fn assign(&mut self, erosion: &[f64]) -> bool {
        let mut changed = false;
        for index in 0..self.labels.len() {
            self.margins[index] -= erosion[self.labels[index]];
            if self.margins[index] > 0.0 {
                continue;
            }
            let centres = self.centres.chunks_exact(self.points.features);
            let (label, nearest, second) = two_nearest(self.points.get(index), centres);
            self.margins[index] = second.sqrt() - nearest.sqrt();
            if label != self.labels[index] {
                self.relabel(index, label);
                changed = true;
            }
        }
        changed | self.fill_empty_clusters()
    }

    fn fill_empty_clusters(&mut self) -> bool {
        let mut changed = false;
        while let Some(empty) = self.sizes.iter().position(|&size| size == 0) {
            let spare = (0..self.labels.len()).filter(|&index| self.sizes[self.labels[index]] > 1);
            let costs = spare.map(|index| (index, self.cost(index)));
            let Some((farthest, _)) = costs.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            self.relabel(farthest, empty);
            self.margins[farthest] = f64::NEG_INFINITY;
            changed = true;
        }
        changed
    }

    /// Moves each centre to its mean. Returns, for each cluster, the most that this can
    /// have taken from the margins of its points.
    fn move_centres(&mut self) -> Vec<f64> {
        let features = self.points.features;
        let clusters = self
            .centres
            .chunks_exact_mut(features)
            .zip(self.sums.chunks_exact(features));
        let mut shifts = Vec::with_capacity(self.sizes.len());
        for ((centre, sums), &size) in clusters.zip(&self.sizes) {
            let mut squares = 0.0;
            for (value, sum) in centre.iter_mut().zip(sums) {
                let mean = sum / size as f64;
                squares += (mean - *value) * (mean - *value);
                *value = mean;
            }
            shifts.push(f64::sqrt(squares));
        }
        let largest = shifts.iter().copied().fold(0.0, f64::max);
        shifts.iter().map(|shift| shift + largest).collect()
    }
}

impl Solution {
    /// Numbers the clusters in the order of their centres, whatever the start was.
    pub(super) fn into_clustering(mut self) -> Clustering {
        let features = self.centres.len() / self.sizes.len();
        let mut order: Vec<_> = self.centres.chunks_exact(features).enumerate().collect();
        order.sort_by(|a, b| a.1.partial_cmp(b.1).unwrap_or(std::cmp::Ordering::Equal));
        let mut renumbered = vec![0; order.len()];
        for (new, &(old, _)) in order.iter().enumerate() {
            renumbered[old] = new;
        }
        for label in &mut self.labels {
            *label = renumbered[*label];
        }
        Clustering {
            centres: order.iter().map(|(_, centre)| centre.to_vec()).collect(),
            sizes: order.iter().map(|&(old, _)| self.sizes[old]).collect(),
            labels: self.labels,
            inertia: self.inertia,
            converged: self.converged,
        }
    }
}
