//! Records that come and go, in one vector.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// The place of a record in its slab. A later record may be given the same place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(NonZeroU32);

impl Key {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Slab<T> {
    records: Vec<Option<T>>,
    vacant: Vec<Key>,
}

const IN_USE: &str = "a key is not used after its record is removed";

impl<T> Slab<T> {
    pub(crate) fn new() -> Self {
        Self {
            records: Vec::new(),
            vacant: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, record: T) -> Key {
        let key = self.vacant.pop().unwrap_or_else(|| self.grow());
        self.records[key.index()] = Some(record);
        key
    }

    #[cold]
    fn grow(&mut self) -> Key {
        let key = Key(NonZeroU32::MIN.saturating_add(self.records.len() as u32));
        self.records.push(None);
        key
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key) -> T {
        self.vacant.push(key);
        self.records[key.index()].take().expect(IN_USE)
    }

    pub(crate) fn get(&self, key: Key) -> Option<&T> {
        self.records[key.index()].as_ref()
    }

    pub(crate) fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.records[key.index()].as_mut()
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.records.iter_mut().flatten()
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len() - self.vacant.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<T> Index<Key> for Slab<T> {
    type Output = T;

    fn index(&self, key: Key) -> &T {
        self.get(key).expect(IN_USE)
    }
}

impl<T> IndexMut<Key> for Slab<T> {
    fn index_mut(&mut self, key: Key) -> &mut T {
        self.get_mut(key).expect(IN_USE)
    }
}
