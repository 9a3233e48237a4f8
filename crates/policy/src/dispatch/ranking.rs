//! Ordering by a float, and keeping the best of many slaves at hand.

/// A float as a key: equal zeros, and NaN after everything else.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u64);

impl Rank {
    #[inline]
    pub(crate) fn of(value: f64) -> Self {
        let bits = (value + 0.0).to_bits();
        Self(match value {
            _ if value.is_nan() => u64::MAX,
            _ if value < 0.0 => !bits,
            _ => bits | 1 << 63,
        })
    }
}

/// Whether a slave may be given a task. It counts for more than any [`Rank`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Open,
    /// Failed, and chosen only if no slave is open.
    LastResort,
    Closed,
}

impl Standing {
    /// The standing of a slave under a policy that never holds a task back.
    #[inline]
    pub(crate) fn unless_down(up: bool) -> Self {
        if up { Self::Open } else { Self::LastResort }
    }
}

/// The first slave with the least standing and rank, under changes that take logarithmic time.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tournament {
    /// A binary tree of minima whose second half is the slaves. Each node packs a standing, a
    /// rank and an index, so that one comparison settles a match.
    nodes: Vec<u128>,
}

impl Tournament {
    /// Every slave starts closed.
    pub(crate) fn new(slaves: usize) -> Self {
        Self {
            nodes: vec![u128::MAX; 2 * slaves],
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, slave: usize, standing: Standing, rank: Rank) {
        let mut node = self.nodes.len() / 2 + slave;
        let mut least = (standing as u128) << 96 | u128::from(rank.0) << 32 | slave as u128;
        while node > 1 {
            self.nodes[node] = least;
            least = least.min(self.nodes[node ^ 1]);
            node /= 2;
        }
        self.nodes[1] = least;
    }

    /// `None` if every slave is closed.
    #[inline]
    pub(crate) fn winner(&self) -> Option<usize> {
        let root = *self.nodes.get(1)?;
        (root >> 96 < Standing::Closed as u128).then_some(root as u32 as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_the_floats_and_put_nan_last() {
        let rising = [
            -f64::INFINITY,
            -2.0,
            -1e-320,
            0.0,
            1e-320,
            f64::INFINITY,
            -f64::NAN,
        ];
        assert!(rising.map(Rank::of).is_sorted_by(|a, b| a < b));
        assert_eq!(Rank::of(-0.0), Rank::of(0.0));
    }
}
