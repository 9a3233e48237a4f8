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

impl<E> Node<E> {
    #[inline]
    pub(crate) fn entry(&self) -> Option<(Key, &E)> {
        Some((self.key, self.event.as_ref()?))
    }
}

impl<E> From<Entry<E>> for Node<E> {
    #[inline]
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
    /// The earliest node, which is the first of that slot.
    head: u32,
    last: Box<[u32; SLOTS]>,
    pub(crate) nodes: Vec<Node<E>>,
    free: u32,
    /// The slot and index of the nodes whose slot was crowded. The earliest is never among them.
    spill: BinaryHeap<Entry<(usize, u32)>>,
    /// The steps spent on crowded slots, which tell the calendar that its ticks are too coarse.
    pub(crate) collisions: usize,
}

impl<E> Wheel<E> {
    pub(crate) fn new() -> Self {
        Self {
            summary: 0,
            occupied: [0; 64],
            first: SLOTS,
            head: NO_NODE,
            last: Box::new([0; SLOTS]),
            nodes: Vec::new(),
            free: NO_NODE,
            spill: BinaryHeap::new(),
            collisions: 0,
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.head == NO_NODE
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
            self.find_head();
            return false;
        }
        self.summary |= 1 << (slot / 64);
        if slot < self.first {
            // A branch, where a conditional move would bring that wait back.
            std::hint::cold_path();
            (self.first, self.head) = (slot, index);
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
        self.find_head();
    }

    /// Puts a node that leads to itself in `slot`, and says whether it is alone there.
    #[inline]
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
                self.collisions += 1;
                if steps == LONGEST_WALK {
                    let event = (slot, index);
                    return self.spill.push(Entry { key, event });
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

    #[inline]
    pub(crate) fn peek(&self) -> Option<(Key, &E)> {
        self.nodes.get(self.head as usize)?.entry()
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Entry<E>> {
        let index = self.head;
        let node = self.nodes.get_mut(index as usize)?;
        let entry = Entry {
            key: node.key,
            event: node.event.take()?,
        };
        let next = std::mem::replace(&mut node.next, self.free);
        self.free = index;
        if next == index {
            self.vacate_first_slot();
            self.find_head();
        } else {
            self.nodes[self.last[self.first] as usize].next = next;
            self.head = next;
        }
        if !self.spill.is_empty() {
            self.promote();
        }
        Some(entry)
    }

    #[inline]
    fn vacate_first_slot(&mut self) {
        let bits = &mut self.occupied[self.first / 64 % 64];
        *bits &= bits.wrapping_sub(1);
        self.summary &= self.summary - u64::from(*bits == 0);
        self.find_first();
    }

    #[inline]
    fn find_first(&mut self) {
        let word = self.summary.trailing_zeros() as usize;
        self.first = self
            .occupied
            .get(word)
            .map_or(SLOTS, |bits| word * 64 + bits.trailing_zeros() as usize);
    }

    #[inline]
    fn find_head(&mut self) {
        let last = self.last.get(self.first);
        self.head = last.map_or(NO_NODE, |&last| self.nodes[last as usize].next);
    }

    /// Moves the heap's earliest node to the front of its slot, if it is the earliest of all.
    #[cold]
    fn promote(&mut self) {
        let head = self.peek().map(|(key, _)| key);
        let leads = |entry: &Entry<_>| head.is_none_or(|head| entry.key.precedes(head));
        if self.spill.peek().is_some_and(leads)
            && let Some((slot, index)) = self.spill.pop().map(|entry| entry.event)
        {
            self.link(slot, index);
            self.summary |= 1 << (slot / 64);
            (self.first, self.head) = (slot, index);
        }
    }

    /// Moves every event to `nodes`, in no particular order.
    pub(crate) fn drain_into(&mut self, nodes: &mut Vec<Node<E>>) {
        nodes.extend(self.nodes.drain(..).filter(|node| node.event.is_some()));
        self.spill.clear();
        (self.summary, self.occupied) = (0, [0; 64]);
        (self.first, self.head, self.free) = (SLOTS, NO_NODE, NO_NODE);
    }
}
