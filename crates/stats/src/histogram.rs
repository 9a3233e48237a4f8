//! Counts of values in bins.

/// Counts of values between fixed edges.
///
/// A bin holds its lower edge; the last holds its upper edge too. Values outside the
/// edges are counted [`below`](Self::below) and [`above`](Self::above).
///
/// ```
/// let mut widths = gridloom_stats::Histogram::logarithmic(1.0, 8.0, 3).unwrap();
/// widths.extend([1.0, 2.0, 3.0, 8.0, 64.0]);
/// assert_eq!(widths.counts(), [1, 2, 1]);
/// assert_eq!(widths.above(), 1);
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Histogram {
    edges: Vec<f64>,
    counts: Vec<u64>,
    below: u64,
    above: u64,
}

/// One bin of a [`Histogram`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// The lower edge.
    pub low: f64,
    /// The upper edge.
    pub high: f64,
    /// How many values fell in the bin.
    pub count: u64,
}

impl Histogram {
    /// The most bins that [`linear`](Self::linear) and [`logarithmic`](Self::logarithmic) make.
    pub const MAX_BINS: usize = 1 << 20;

    /// Empty bins between `edges`. `None` unless there are at least two, finite and rising.
    pub fn new(edges: Vec<f64>) -> Option<Self> {
        let valid = edges.len() > 1
            && edges.iter().all(|edge| edge.is_finite())
            && edges.is_sorted_by(|a, b| a < b);
        valid.then(|| Self {
            counts: vec![0; edges.len() - 1],
            edges,
            below: 0,
            above: 0,
        })
    }

    /// Bins of equal width. `None` unless `low` is below `high` and `bins` is at least 1.
    pub fn linear(low: f64, high: f64, bins: usize) -> Option<Self> {
        Self::spaced(low, high, bins, |i| low + (high - low) * i / bins as f64)
    }

    /// Bins of equal ratio; as [`linear`](Self::linear), and `low` must be above zero.
    pub fn logarithmic(low: f64, high: f64, bins: usize) -> Option<Self> {
        Self::spaced(low, high, bins, |i| {
            let edge = low * ((high / low).log2() * i / bins as f64).exp2();
            // A value of 1000 must not miss its bin because the edge is 1000.0000000000001.
            let whole = edge.round();
            if (edge - whole).abs() < 1e-13 * edge {
                whole
            } else {
                edge
            }
        })
        .filter(|_| low > 0.0)
    }

    fn spaced(low: f64, high: f64, bins: usize, edge: impl Fn(f64) -> f64) -> Option<Self> {
        if !(1..=Self::MAX_BINS).contains(&bins) {
            return None;
        }
        let inner = (1..bins).map(|i| edge(i as f64));
        Self::new([low].into_iter().chain(inner).chain([high]).collect())
    }

    /// Counts one value. NaN counts as below.
    pub fn push(&mut self, value: f64) {
        let bins = self.counts.len();
        match self.edges[..bins].partition_point(|&edge| edge <= value) {
            0 => self.below += 1,
            _ if value > self.edges[bins] => self.above += 1,
            passed => self.counts[passed - 1] += 1,
        }
    }

    /// The edges: one more than there are bins.
    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// The count of each bin.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// The bins, rising.
    pub fn bins(&self) -> impl ExactSizeIterator<Item = Bin> {
        self.edges
            .windows(2)
            .zip(&self.counts)
            .map(|(edges, &count)| Bin {
                low: edges[0],
                high: edges[1],
                count,
            })
    }

    /// How many values were below the first edge.
    pub fn below(&self) -> u64 {
        self.below
    }

    /// How many values were above the last edge.
    pub fn above(&self) -> u64 {
        self.above
    }
}

impl Extend<f64> for Histogram {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.push(value));
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Histogram {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        struct Stored {
            edges: Vec<f64>,
            counts: Vec<u64>,
            below: u64,
            above: u64,
        }

        let Stored {
            edges,
            counts,
            below,
            above,
        } = Stored::deserialize(deserializer)?;
        let empty = Self::new(edges).filter(|empty| empty.counts.len() == counts.len());
        empty
            .map(|empty| Self {
                counts,
                below,
                above,
                ..empty
            })
            .ok_or_else(|| {
                serde::de::Error::custom(
                    "a histogram needs rising edges, and one count fewer than edges",
                )
            })
    }
}
