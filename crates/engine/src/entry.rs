//! A pending event and its place in the order.

use std::cmp::Ordering;

/// Orders events by time, then by `serial`. The time is always finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Key {
    pub(crate) time: f64,
    pub(crate) serial: u64,
}

impl Key {
    #[inline]
    pub(crate) fn precedes(self, other: Self) -> bool {
        self.time < other.time || (self.time == other.time && self.serial < other.serial)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Entry<E> {
    pub(crate) key: Key,
    pub(crate) event: E,
}

/// The earliest entry is the greatest, since `BinaryHeap` serves the greatest first.
impl<E> Ord for Entry<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key
            .precedes(other.key)
            .cmp(&other.key.precedes(self.key))
    }
}

impl<E> PartialOrd for Entry<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<E> Eq for Entry<E> {}
