//! k-means clustering, by squared Euclidean distance.
//!
//! ```
//! use gridloom_stats::kmeans::{KMeans, Points};
//!
//! let rows = [[0.0, 0.0], [9.0, 9.0], [0.0, 1.0], [9.0, 8.0]];
//! let points = Points::new(rows.as_flattened(), 2)?;
//! let fit = KMeans::new().with_seed(7).fit(points, 2)?;
//! assert_eq!(fit.labels, [0, 1, 0, 1]);
//! assert_eq!(fit.centres[1], [9.0, 8.5]);
//! # Ok::<(), gridloom_stats::kmeans::Error>(())
//! ```

mod lloyd;
mod start;

use gridloom_random::Seed;

use lloyd::Solution;
pub use start::Start;

/// Why points could not be clustered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The values do not make whole points.
    #[error("{values} values do not make one or more points of {features} features")]
    #[non_exhaustive]
    Shape {
        /// How many values were given.
        values: usize,
        /// How many make a point.
        features: usize,
    },
    /// A feature is NaN, or so large that distances would overflow.
    #[error("point {index} has a feature that is not a number within ±1e100")]
    #[non_exhaustive]
    OutOfRange {
        /// The point's index, from 0.
        index: usize,
    },
    /// The number of clusters is 0, or above [`KMeans::MAX_CLUSTERS`].
    #[error(
        "the number of clusters must be from 1 to {}, not {clusters}",
        KMeans::MAX_CLUSTERS
    )]
    #[non_exhaustive]
    Clusters {
        /// The number asked for.
        clusters: usize,
    },
    /// There are fewer distinct points than clusters.
    #[error("{clusters} clusters need as many distinct points, and there are only {distinct}")]
    #[non_exhaustive]
    TooFewPoints {
        /// The number asked for.
        clusters: usize,
        /// The number of distinct points.
        distinct: usize,
    },
}

/// Points of equally many features, laid end to end.
#[derive(Debug, Clone, Copy)]
pub struct Points<'a> {
    values: &'a [f64],
    features: usize,
}

impl<'a> Points<'a> {
    /// Takes each run of `features` values as a point. Scaling them is up to the caller.
    ///
    /// # Errors
    /// If there is no point, the last is incomplete, or a value is not finite.
    pub fn new(values: &'a [f64], features: usize) -> Result<Self, Error> {
        if values.is_empty() || !values.len().is_multiple_of(features) {
            return Err(Error::Shape {
                values: values.len(),
                features,
            });
        }
        match values
            .iter()
            .position(|value| !(-1e100..=1e100).contains(value))
        {
            Some(at) => Err(Error::OutOfRange {
                index: at / features,
            }),
            None => Ok(Self { values, features }),
        }
    }

    fn len(self) -> usize {
        self.values.len() / self.features
    }

    fn get(self, index: usize) -> &'a [f64] {
        &self.values[index * self.features..][..self.features]
    }

    fn iter(self) -> std::slice::ChunksExact<'a, f64> {
        self.values.chunks_exact(self.features)
    }

    /// The number of distinct points, counting no further than `limit`.
    fn distinct(self, limit: usize) -> usize {
        let mut found = Vec::new();
        for point in self.iter() {
            if found.len() == limit {
                break;
            }
            if found
                .iter()
                .all(|other: &&[f64]| squared_distance(point, other) > 0.0)
            {
                found.push(point);
            }
        }
        found.len()
    }
}

#[inline]
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The settings of a search for clusters.
///
/// Each restart runs Lloyd's iteration, and the best is kept. A cluster that falls empty
/// takes the point that is farthest from its own centre, so no result has an empty one.
#[derive(Debug, Clone)]
pub struct KMeans {
    start: Start,
    restarts: usize,
    max_iterations: usize,
    sample_size: usize,
    seed: Seed,
}

/// Points divided into clusters, which are numbered in the order of their centres.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Clustering {
    /// The mean of each cluster.
    pub centres: Vec<Vec<f64>>,
    /// The number of points in each cluster.
    pub sizes: Vec<usize>,
    /// The cluster of each point.
    pub labels: Vec<usize>,
    /// The sum of squared distances from the points to their centres.
    pub inertia: f64,
    /// Whether the iteration came to rest within its limit.
    pub converged: bool,
}

/// The best clustering for each number of clusters, from 1 up.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FitCurve {
    /// The clustering with k clusters is at index k − 1. Inertia never rises along it.
    pub fits: Vec<Clustering>,
}

impl KMeans {
    /// The most clusters that can be asked for.
    pub const MAX_CLUSTERS: usize = 1000;

    /// Ten k-means++ starts of up to 300 iterations, on a sample of 20,000, with seed 1.
    pub fn new() -> Self {
        Self {
            start: Start::default(),
            restarts: 10,
            max_iterations: 300,
            sample_size: 20_000,
            seed: Seed::new(1),
        }
    }

    /// Sets how the first centres are chosen.
    #[must_use]
    pub fn with_start(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// Sets the number of starts; at least one is made.
    #[must_use]
    pub fn with_restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// Sets the limit on iterations from one start.
    #[must_use]
    pub fn with_max_iterations(self, max_iterations: usize) -> Self {
        Self {
            max_iterations,
            ..self
        }
    }

    /// With more points than this, the starts compete on a random sample of this size, and
    /// only the winner is iterated on all points. `usize::MAX` turns sampling off.
    #[must_use]
    pub fn with_sample_size(self, sample_size: usize) -> Self {
        Self {
            sample_size,
            ..self
        }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: impl Into<Seed>) -> Self {
        Self {
            seed: seed.into(),
            ..self
        }
    }

    /// Divides `points` into exactly `clusters` clusters.
    ///
    /// # Errors
    /// If `clusters` is out of range, or above the number of distinct points.
    pub fn fit(&self, points: Points<'_>, clusters: usize) -> Result<Clustering, Error> {
        let distinct = usable_clusters(points, clusters)?;
        if distinct < clusters {
            return Err(Error::TooFewPoints { clusters, distinct });
        }
        Ok(self.search(points, clusters).into_clustering())
    }

    /// Fits 1 to `max_clusters` clusters, stopping early if distinct points run out.
    ///
    /// # Errors
    /// If `max_clusters` is out of range.
    pub fn fit_curve(&self, points: Points<'_>, max_clusters: usize) -> Result<FitCurve, Error> {
        let mut fits: Vec<Clustering> = Vec::new();
        for clusters in 1..=usable_clusters(points, max_clusters)? {
            let mut best = self.search(points, clusters);
            if let Some(previous) = fits.last().filter(|fit| fit.inertia < best.inertia) {
                // A repeated centre starts empty, and so moves to the worst-served point.
                let mut centres = previous.centres.concat();
                centres.extend_from_within(..points.features);
                best = lloyd::solve(points, centres, self.max_iterations);
            }
            fits.push(best.into_clustering());
        }
        Ok(FitCurve { fits })
    }

    fn search(&self, points: Points<'_>, clusters: usize) -> Solution {
        let mut stream = self.seed.stream("k-means");
        let mut sample = Vec::new();
        if points.len() > self.sample_size && clusters > 1 {
            for _ in 0..self.sample_size {
                sample.extend_from_slice(points.get(stream.index(points.len())));
            }
        }
        let sample = Points {
            values: &sample,
            ..points
        };
        let sampled = sample.distinct(clusters) == clusters;
        let arena = if sampled { sample } else { points };
        let mut attempt = || {
            let centres = self.start.centres(arena, clusters, &mut stream);
            lloyd::solve(arena, centres, self.max_iterations)
        };
        let mut best = attempt();
        for _ in 1..if clusters > 1 { self.restarts } else { 1 } {
            let other = attempt();
            if other.inertia < best.inertia {
                best = other;
            }
        }
        if sampled {
            best = lloyd::solve(points, best.centres, self.max_iterations);
        }
        best
    }
}

fn usable_clusters(points: Points<'_>, clusters: usize) -> Result<usize, Error> {
    if (1..=KMeans::MAX_CLUSTERS).contains(&clusters) {
        Ok(points.distinct(clusters))
    } else {
        Err(Error::Clusters { clusters })
    }
}

impl Default for KMeans {
    fn default() -> Self {
        Self::new()
    }
}

impl Clustering {
    /// The cluster whose centre is nearest to `point`.
    pub fn nearest(&self, point: &[f64]) -> usize {
        lloyd::two_nearest(point, self.centres.iter().map(Vec::as_slice)).0
    }
}

impl FitCurve {
    /// The number of clusters past which more gain little: where the inertia lies farthest
    /// below the straight line between the ends of the curve. With no such bend, the last.
    pub fn knee(&self) -> usize {
        let [first, .., last] = self.fits.as_slice() else {
            return self.fits.len();
        };
        let slope = (last.inertia - first.inertia) / (self.fits.len() - 1) as f64;
        let mut best = (self.fits.len(), 1e-12 * first.inertia);
        for (index, fit) in self.fits.iter().enumerate() {
            let depth = first.inertia + slope * index as f64 - fit.inertia;
            if depth > best.1 {
                best = (index + 1, depth);
            }
        }
        best.0
    }
}
