//! The imminent events, in exact order.

use std::collections::BinaryHeap;

use crate::entry::{Entry, Key};

/// As many slots as a bitmap of two 64-bit levels can index.
pub(crate) const SLOTS: usize = 64 * 64;
/// An event that would go deeper into a slot's list goes to the heap instead.
const LONGEST_WALK: usize = 12;
const NO_NODE: u32 = u32::MAX;

#[derive(Debug, Clone)]
struct Node<E> {
    key: Key,
    /// The next node of the slot, or of the free list.
    next: u32,
    event: Option<E>,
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
    /// Events whose slot was crowded.
    spill: BinaryHeap<Entry<E>>,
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
        let slot = slot % SLOTS;
        let (word, bit) = (slot / 64, 1 << (slot % 64));
        if self.occupied[word] & bit != 0 {
            self.push_among_others(slot, entry);
            return false;
        }
        self.occupied[word] |= bit;
        self.summary |= 1 << word;
        self.last[slot] = self.allocate(entry, None);
        if slot < self.first {
            // A branch, where a conditional move would bring that wait back.
            std::hint::cold_path();
            self.first = slot;
        }
        true
    }

    #[inline(never)]
    fn push_among_others(&mut self, slot: usize, entry: Entry<E>) {
        let last = self.last[slot];
        let mut before = last;
        let goes_last = self.nodes[last as usize].key.precedes(entry.key);
        let mut after = self.nodes[last as usize].next;
        if !goes_last {
            let mut steps = 0;
            while self.nodes[after as usize].key.precedes(entry.key) {
                steps += 1;
                self.strain += 1;
                if steps == LONGEST_WALK {
                    return self.spill.push(entry);
                }
                before = after;
                after = self.nodes[after as usize].next;
            }
        }
        let node = self.allocate(entry, Some(after));
        self.nodes[before as usize].next = node;
        self.last[slot] = if goes_last { node } else { last };
    }

    /// A node that leads to `next`, or to itself.
    #[inline(always)]
    fn allocate(&mut self, entry: Entry<E>, next: Option<u32>) -> u32 {
        if self.free == NO_NODE {
            self.grow();
        }
        let index = self.free;
        let node = &mut self.nodes[index as usize];
        self.free = node.next;
        *node = Node {
            key: entry.key,
            next: next.unwrap_or(index),
            event: Some(entry.event),
        };
        index
    }

    #[cold]
    fn grow(&mut self) {
        assert!(
            self.nodes.len() < NO_NODE as usize,
            "at most 2^32 - 1 events can be pending"
        );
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

    #[inline(always)]
    fn first_in_slots(&self) -> Option<&Node<E>> {
        let last = &self.nodes[*self.last.get(self.first)? as usize];
        Some(&self.nodes[last.next as usize])
    }

    /// The heap's earliest entry, if it comes before everything in the slots.
    #[inline(always)]
    fn leading_spill(&self) -> Option<&Entry<E>> {
        let entry = self.spill.peek()?;
        self.first_in_slots()
            .is_none_or(|node| entry.key.precedes(node.key))
            .then_some(entry)
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<(Key, &E)> {
        if let Some(entry) = self.leading_spill() {
            return Some((entry.key, &entry.event));
        }
        let node = self.first_in_slots()?;
        Some((node.key, node.event.as_ref()?))
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Entry<E>> {
        if self.leading_spill().is_some() {
            return self.pop_spill();
        }
        let slot = self.first;
        let last = *self.last.get(slot)?;
        let first = self.nodes[last as usize].next;
        if first == last {
            self.vacate_first_slot();
        } else {
            self.nodes[last as usize].next = self.nodes[first as usize].next;
        }
        let node = &mut self.nodes[first as usize];
        node.next = std::mem::replace(&mut self.free, first);
        Some(Entry {
            key: node.key,
            event: node.event.take()?,
        })
    }

    #[inline(always)]
    fn vacate_first_slot(&mut self) {
        let bits = &mut self.occupied[self.first / 64 % 64];
        *bits &= bits.wrapping_sub(1);
        self.summary &= self.summary - u64::from(*bits == 0);
        let word = self.summary.trailing_zeros() as usize;
        self.first = self
            .occupied
            .get(word)
            .map_or(SLOTS, |bits| word * 64 + bits.trailing_zeros() as usize);
    }

    #[inline(never)]
    fn pop_spill(&mut self) -> Option<Entry<E>> {
        self.spill.pop()
    }

    /// Moves every event to `entries`, in no particular order.
    pub(crate) fn drain_into(&mut self, entries: &mut Vec<Entry<E>>) {
        if self.is_empty() {
            return;
        }
        let live = self.nodes.drain(..).filter_map(|node| {
            Some(Entry {
                key: node.key,
                event: node.event?,
            })
        });
        entries.extend(live.chain(self.spill.drain()));
        (self.summary, self.occupied, self.first, self.free) = (0, [0; 64], SLOTS, NO_NODE);
    }
}
