//! The largest SimGrid platform that is read or written.
//!
//! One line of SimGrid or of iconic text can stand for millions of nodes, and a conversion spells
//! out each of them with its links and its routes.

pub(super) const MAX_HOSTS: u64 = 250_000;
/// Links on routes, summed over all routes.
pub(super) const MAX_HOPS: usize = 4_000_000;
/// Of a cluster's id, prefix and suffix together.
pub(super) const MAX_AFFIX_BYTES: usize = 200;
/// Of the search for routes.
pub(super) const MAX_STEPS: usize = 30_000_000;

/// Names are copied into routes, so a host or a hop with a long one counts as several.
pub(super) fn weight_of(name: &str) -> usize {
    1 + name.len() / 48
}
