//! The index behind a long queue: one tree per width, in queue order, that knows the shortest
//! estimate below each node. A search costs the number of widths that fit times a tree's depth.

use super::queue::{Entry, Hole};

const NIL: u32 = u32::MAX;

/// A node of a treap.
#[derive(Debug, Clone)]
struct Node {
    entry: Entry,
    /// The shortest estimate in this subtree.
    shortest: f64,
    priority: u32,
    left: u32,
    right: u32,
}

/// The jobs of one width. The copies spare a search the visit to the tree.
#[derive(Debug, Clone)]
struct Shelf {
    first: Entry,
    shortest: f64,
    root: u32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Backlog {
    /// By width; none is empty.
    shelves: Vec<Shelf>,
    nodes: Vec<Node>,
    vacant: Vec<u32>,
    lottery: u64,
}

impl Backlog {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.shelves.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len() - self.vacant.len()
    }

    #[inline]
    pub(super) fn any_fits(&self, free: u32) -> bool {
        self.shelves
            .first()
            .is_some_and(|shelf| shelf.first.width <= free)
    }

    pub(super) fn insert(&mut self, entry: Entry) {
        let node = self.allocate(entry);
        match self.shelf_of(entry.width) {
            Ok(place) => {
                let root = self.attach(self.shelves[place].root, node);
                let shelf = &mut self.shelves[place];
                shelf.root = root;
                shelf.shortest = shelf.shortest.min(entry.estimate);
                if entry.precedes(&shelf.first) {
                    shelf.first = entry;
                }
            }
            Err(place) => {
                self.shelves.insert(
                    place,
                    Shelf {
                        first: entry,
                        shortest: entry.estimate,
                        root: node,
                    },
                );
            }
        }
    }

    /// The first job that `hole` admits.
    pub(super) fn find(&self, hole: &Hole) -> Option<Entry> {
        let mut best: Option<&Entry> = None;
        for shelf in self
            .shelves
            .iter()
            .take_while(|shelf| shelf.first.width <= hole.free)
        {
            let first = &shelf.first;
            if !hole.admits(first.width, shelf.shortest)
                || best.is_some_and(|best| best.precedes(first))
            {
                continue;
            }
            if hole.admits(first.width, first.estimate) {
                best = Some(first);
            } else if let Some(found) = self.first_in_time(shelf.root, hole)
                && best.is_none_or(|best| found.precedes(best))
            {
                best = Some(found);
            }
        }
        best.copied()
    }

    /// Removes the first job that `hole` admits.
    pub(super) fn take(&mut self, hole: &Hole) -> Option<Entry> {
        let entry = self.find(hole)?;
        let place = self.shelf_of(entry.width).ok()?;
        let root = self.detach(self.shelves[place].root, &entry);
        if root == NIL {
            self.shelves.remove(place);
        } else {
            let mut first = self.node(root);
            while first.left != NIL {
                first = self.node(first.left);
            }
            self.shelves[place] = Shelf {
                first: first.entry,
                shortest: self.shortest(root),
                root,
            };
        }
        Some(entry)
    }

    fn shelf_of(&self, width: u32) -> Result<usize, usize> {
        self.shelves
            .binary_search_by_key(&width, |shelf| shelf.first.width)
    }

    fn first_in_time(&self, mut tree: u32, hole: &Hole) -> Option<&Entry> {
        while tree != NIL {
            let node = self.node(tree);
            if node.left != NIL && hole.ends_in_time(self.shortest(node.left)) {
                tree = node.left;
            } else if hole.ends_in_time(node.entry.estimate) {
                return Some(&node.entry);
            } else {
                tree = node.right;
            }
        }
        None
    }

    fn allocate(&mut self, entry: Entry) -> u32 {
        // Priorities only balance the trees; no result depends on them.
        self.lottery = self
            .lottery
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        let priority = (self.lottery >> 32) as u32;
        let node = Node {
            entry,
            shortest: entry.estimate,
            priority,
            left: NIL,
            right: NIL,
        };
        if let Some(index) = self.vacant.pop() {
            *self.node_mut(index) = node;
            return index;
        }
        self.nodes.push(node);
        (self.nodes.len() - 1) as u32
    }

    #[inline]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline]
    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    #[inline]
    fn shortest(&self, tree: u32) -> f64 {
        self.nodes
            .get(tree as usize)
            .map_or(f64::INFINITY, |node| node.shortest)
    }

    /// Gives `tree` these children, and returns it.
    fn join(&mut self, tree: u32, left: u32, right: u32) -> u32 {
        let below = self.shortest(left).min(self.shortest(right));
        let node = self.node_mut(tree);
        (node.left, node.right, node.shortest) = (left, right, below.min(node.entry.estimate));
        tree
    }

    /// Adds the lone node `new` to `tree`, and returns the root.
    fn attach(&mut self, tree: u32, new: u32) -> u32 {
        let Node {
            entry, priority, ..
        } = *self.node(new);
        let (mut parent, mut went_left, mut at) = (NIL, false, tree);
        while at != NIL && self.node(at).priority >= priority {
            let node = self.node_mut(at);
            node.shortest = node.shortest.min(entry.estimate);
            (parent, went_left) = (at, entry.precedes(&node.entry));
            at = if went_left { node.left } else { node.right };
        }
        let (left, right) = self.split(at, &entry);
        self.join(new, left, right);
        match (parent, went_left) {
            (NIL, _) => return new,
            (_, true) => self.node_mut(parent).left = new,
            (_, false) => self.node_mut(parent).right = new,
        }
        tree
    }

    /// The parts of `tree` before and after `entry`.
    fn split(&mut self, tree: u32, entry: &Entry) -> (u32, u32) {
        if tree == NIL {
            return (NIL, NIL);
        }
        let Node { left, right, .. } = *self.node(tree);
        if self.node(tree).entry.precedes(entry) {
            let (before, after) = self.split(right, entry);
            (self.join(tree, left, before), after)
        } else {
            let (before, after) = self.split(left, entry);
            (before, self.join(tree, after, right))
        }
    }

    /// Removes `entry`, which `tree` holds, and returns the root.
    fn detach(&mut self, tree: u32, entry: &Entry) -> u32 {
        let node = self.node(tree);
        let (mut left, mut right, shortest) = (node.left, node.right, node.shortest);
        if node.entry.ticket == entry.ticket {
            self.vacant.push(tree);
            return self.merge(left, right);
        } else if entry.precedes(&node.entry) {
            left = self.detach(left, entry);
        } else {
            right = self.detach(right, entry);
        }
        if entry.estimate > shortest {
            // The minimum stands, so the other child need not be fetched.
            let node = self.node_mut(tree);
            (node.left, node.right) = (left, right);
            return tree;
        }
        self.join(tree, left, right)
    }

    fn merge(&mut self, before: u32, after: u32) -> u32 {
        if before == NIL || after == NIL {
            return before.min(after);
        }
        if self.node(before).priority >= self.node(after).priority {
            let right = self.merge(self.node(before).right, after);
            self.join(before, self.node(before).left, right)
        } else {
            let left = self.merge(before, self.node(after).left);
            self.join(after, left, self.node(after).right)
        }
    }
}
