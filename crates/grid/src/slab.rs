//! Records that come and go, in one reused vector.

use std::ops::{Index, IndexMut};

/// The index that names no record.
pub(crate) const NONE: u32 = u32::MAX;

/// A vacated record keeps its content, so that its buffers and stamps carry over to the next use.
#[derive(Debug, Default)]
pub(crate) struct Slab<T> {
    records: Vec<T>,
    vacant: Vec<u32>,
}

impl<T: Default> Slab<T> {
    #[inline]
    pub(crate) fn occupy(&mut self) -> u32 {
        self.vacant.pop().unwrap_or_else(|| {
            self.records.push(T::default());
            self.records.len() as u32 - 1
        })
    }

    #[inline]
    pub(crate) fn vacate(&mut self, index: u32) {
        self.vacant.push(index);
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len() - self.vacant.len()
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.records[index as usize]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.records[index as usize]
    }
}
