//! The imminent events, in exact order.

use std::collections::BinaryHeap;

use crate::entry::{Entry, Key};

/// As many slots as a bitmap of two 64-bit levels can index.
pub(crate) const SLOTS: usize = 64 * 64;
/// An event that would go deeper into a slot's list goes to the heap instead.
const LONGEST_WALK: usize = 12;
const NO_NODE: u32 = u32::MAX;

/// An entry with room for its link, so that the wheel can take over a vector of them as it is.
#[derive(Debug, Clone)]
pub(crate) struct Node<E> {
    pub(crate) key: Key,
    /// The next node of the slot, or of the free list.
    next: u32,
    /// Absent once the node is free.
    event: Option<E>,
}

impl<E> From<Entry<E>> for Node<E> {
    #[inline(always)]
    fn from(entry: Entry<E>) -> Self {
        Self {
            key: entry.key,
            next: NO_NODE,
            event: Some(entry.event),
        }
    }
}

/// A priority queue for events that come with a slot number that never falls as time rises.
///
/// Each slot is a sorted, circular list known by its last node, so that both serving the first
/// event and appending one more tie take constant time.
#[derive(Debug, Clone)]
pub(crate) struct Wheel<E> {
    /// Bit `w` is set if `occupied[w]` is not zero.
    summary: u64,
    occupied: [u64; 64],
    /// The earliest slot in use, or `SLOTS`. With it, a pop need not wait for the push before it.
    first: usize,
    last: Box<[u32; SLOTS]>,
    nodes: Vec<Node<E>>,
    free: u32,
    /// The nodes whose slot was crowded.
    spill: BinaryHeap<Entry<u32>>,
    /// The steps spent on crowded slots, which tell the calendar that its ticks are too coarse.
    pub(crate) strain: usize,
}

impl<E> Wheel<E> {
    pub(crate) fn new() -> Self {
        Self {
            summary: 0,
            occupied: [0; 64],
            first: SLOTS,
            last: Box::new([0; SLOTS]),
            nodes: Vec::new(),
            free: NO_NODE,
            spill: BinaryHeap::new(),
            strain: 0,
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.first == SLOTS && self.spill.is_empty()
    }

    /// Adds `entry`, and says whether it had its slot to itself.
    #[inline(always)]
    pub(crate) fn push(&mut self, slot: usize, entry: Entry<E>) -> bool {
        if self.free == NO_NODE {
            self.grow();
        }
        let (slot, index) = (slot % SLOTS, self.free);
        let node = &mut self.nodes[index as usize];
        self.free = node.next;
        *node = Node {
            next: index,
            ..entry.into()
        };
        if !self.link(slot, index) {
            return false;
        }
        self.summary |= 1 << (slot / 64);
        if slot < self.first {
            // A branch, where a conditional move would bring that wait back.
            std::hint::cold_path();
            self.first = slot;
        }
        true
    }

    /// Fills the empty wheel with `nodes`, which stay where they are.
    #[inline]
    pub(crate) fn load(&mut self, nodes: Vec<Node<E>>, slot_of: impl Fn(f64) -> usize) {
        Self::check_count(nodes.len());
        (self.nodes, self.free) = (nodes, NO_NODE);
        let mut index = 0;
        while let Some(node) = self.nodes.get_mut(index as usize) {
            node.next = index;
            let slot = slot_of(node.key.time) % SLOTS;
            self.link(slot, index);
            index += 1;
        }
        let words = self.occupied.iter().rev();
        self.summary = words.fold(0, |summary, &bits| summary << 1 | u64::from(bits != 0));
        self.find_first();
    }

    /// Puts a node that leads to itself in `slot`, and says whether it is alone there.
    #[inline(always)]
    fn link(&mut self, slot: usize, index: u32) -> bool {
        let (word, bit) = (slot / 64, 1 << (slot % 64));
        if self.occupied[word] & bit != 0 {
            self.link_among_others(slot, index);
            return false;
        }
        self.occupied[word] |= bit;
        self.last[slot] = index;
        true
    }

    #[inline(never)]
    fn link_among_others(&mut self, slot: usize, index: u32) {
        let (key, last) = (self.nodes[index as usize].key, self.last[slot]);
        let (mut before, mut after) = (last, self.nodes[last as usize].next);
        let goes_last = self.nodes[last as usize].key.precedes(key);
        // Beside a single node, either order makes the same circle, and so needs no branch.
        if after != last && !goes_last {
            let mut steps = 0;
            while self.nodes[after as usize].key.precedes(key) {
                steps += 1;
                self.strain += 1;
                if steps == LONGEST_WALK {
                    return self.spill.push(Entry { key, event: index });
                }
                before = after;
                after = self.nodes[after as usize].next;
            }
        }
        self.nodes[index as usize].next = after;
        self.nodes[before as usize].next = index;
        self.last[slot] = std::hint::select_unpredictable(goes_last, index, last);
    }

    #[cold]
    fn grow(&mut self) {
        Self::check_count(self.nodes.len() + 1);
        self.free = self.nodes.len() as u32;
        self.nodes.push(Node {
            key: Key {
                time: 0.0,
                serial: 0,
            },
            next: NO_NODE,
            event: None,
        });
    }

    fn check_count(nodes: usize) {
        assert!(
            nodes <= NO_NODE as usize,
            "at most 2^32 - 1 events can be pending"
        );
    }

    #[inline(always)]
    fn first_in_slots(&self) -> Option<&Node<E>> {
        let last = &self.nodes[*self.last.get(self.first)? as usize];
        Some(&self.nodes[last.next as usize])
    }

    /// The heap's earliest node, if it comes before everything in the slots.
    #[inline(always)]
    fn leading_spill(&self) -> Option<u32> {
        let entry = self.spill.peek()?;
        std::hint::cold_path();
        self.first_in_slots()
            .is_none_or(|node| entry.key.precedes(node.key))
            .then_some(entry.event)
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> Option<(Key, &E)> {
        let node = match self.leading_spill() {
            Some(index) => &self.nodes[index as usize],
            None => self.first_in_slots()?,
        };
        Some((node.key, node.event.as_ref()?))
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Entry<E>> {
        let index = match self.leading_spill() {
            Some(_) => self.pop_spill()?,
            None => self.unlink_first()?,
        };
        let node = &mut self.nodes[index as usize];
        node.next = std::mem::replace(&mut self.free, index);
        Some(Entry {
            key: node.key,
            event: node.event.take()?,
        })
    }

    #[inline(always)]
    fn unlink_first(&mut self) -> Option<u32> {
        let last = *self.last.get(self.first)?;
        let first = self.nodes[last as usize].next;
        if first == last {
            self.vacate_first_slot();
        } else {
            self.nodes[last as usize].next = self.nodes[first as usize].next;
        }
        Some(first)
    }

    #[inline(always)]
    fn vacate_first_slot(&mut self) {
        let bits = &mut self.occupied[self.first / 64 % 64];
        *bits &= bits.wrapping_sub(1);
        self.summary &= self.summary - u64::from(*bits == 0);
        self.find_first();
    }

    #[inline(always)]
    fn find_first(&mut self) {
        let word = self.summary.trailing_zeros() as usize;
        self.first = self
            .occupied
            .get(word)
            .map_or(SLOTS, |bits| word * 64 + bits.trailing_zeros() as usize);
    }

    #[inline(never)]
    fn pop_spill(&mut self) -> Option<u32> {
        Some(self.spill.pop()?.event)
    }

    /// Moves every event to `nodes`, in no particular order.
    pub(crate) fn drain_into(&mut self, nodes: &mut Vec<Node<E>>) {
        nodes.extend(self.nodes.drain(..).filter(|node| node.event.is_some()));
        self.spill.clear();
        (self.summary, self.occupied, self.first, self.free) = (0, [0; 64], SLOTS, NO_NODE);
    }
}
