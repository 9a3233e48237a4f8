//! One short list for each task or file, all in one allocation.

#[derive(Clone, PartialEq)]
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    /// `count` lists, from pairs of a list's index and an item. Items keep their order.
    pub(super) fn new(count: usize, pairs: impl IntoIterator<Item = (usize, T)>) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by_key(|&(list, _)| list);
        let mut starts = vec![0; count + 1];
        pairs.iter().for_each(|&(list, _)| starts[list + 1] += 1);
        (0..count).for_each(|list| starts[list + 1] += starts[list]);
        let mut items: Vec<_> = pairs.into_iter().map(|(_, item)| item).collect();
        items.shrink_to_fit();
        Self { starts, items }
    }

    #[inline]
    pub(super) fn of(&self, list: usize) -> &[T] {
        match self.starts.get(list..) {
            Some(&[start, end, ..]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }

    pub(super) fn items(&self) -> usize {
        self.items.len()
    }
}
