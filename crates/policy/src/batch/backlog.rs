//! The index behind a long queue: one tree per width, in queue order, that knows the shortest
//! estimate below each node. A search costs at most the number of widths that fit times a tree's
//! depth.

use super::queue::{Entry, Hole};
use super::shapes::Shape;

/// The most entries in a leaf, and the most children of a branch.
const FAN_OUT: usize = 16;

/// A B-tree that is never empty. Nodes are dropped when they empty, and never merged.
#[derive(Debug, Clone)]
struct Tree {
    first: Entry,
    shortest: f64,
    body: Body,
}

#[derive(Debug, Clone)]
enum Body {
    Leaf(Vec<Entry>),
    Branch(Vec<Tree>),
}

/// Inserts `item`, and returns the later part of `items` if they were full.
fn insert_or_split<T>(items: &mut Vec<T>, place: usize, item: T) -> Option<Vec<T>> {
    if items.len() < FAN_OUT {
        items.insert(place, item);
        return None;
    }
    // A queue in arrival order grows only at its end, and is best packed full.
    let cut = if place == FAN_OUT {
        FAN_OUT
    } else {
        FAN_OUT / 2
    };
    let mut later = Vec::with_capacity(FAN_OUT);
    later.extend(items.drain(cut..));
    match place.checked_sub(cut) {
        Some(place) => later.insert(place, item),
        None => items.insert(place, item),
    }
    Some(later)
}

impl Body {
    fn first(&self) -> Option<Entry> {
        match self {
            Self::Leaf(entries) => entries.first().copied(),
            Self::Branch(children) => children.first().map(|child| child.first),
        }
    }

    fn shortest(&self) -> f64 {
        let shorter = |a: f64, b: f64| if b < a { b } else { a };
        match self {
            Self::Leaf(entries) => entries
                .iter()
                .map(|entry| entry.estimate)
                .fold(f64::INFINITY, shorter),
            Self::Branch(children) => children
                .iter()
                .map(|child| child.shortest)
                .fold(f64::INFINITY, shorter),
        }
    }
}

impl Tree {
    fn new(body: Body) -> Option<Self> {
        Some(Self {
            first: body.first()?,
            shortest: body.shortest(),
            body,
        })
    }

    /// Adds `entry`, and returns the new sibling if this node had to split.
    fn insert(&mut self, entry: Entry) -> Option<Self> {
        let later = match &mut self.body {
            Body::Leaf(entries) => {
                let place = entries
                    .iter()
                    .rposition(|other| other.precedes(&entry))
                    .map_or(0, |at| at + 1);
                insert_or_split(entries, place, entry).map(Body::Leaf)
            }
            Body::Branch(children) => {
                let place = children
                    .iter()
                    .rposition(|child| child.first.precedes(&entry))
                    .unwrap_or(0);
                let sibling = children[place].insert(entry);
                sibling
                    .and_then(|sibling| insert_or_split(children, place + 1, sibling))
                    .map(Body::Branch)
            }
        };
        if entry.precedes(&self.first) {
            self.first = entry;
        }
        self.shortest = if later.is_some() {
            self.body.shortest()
        } else {
            self.shortest.min(entry.estimate)
        };
        Self::new(later?)
    }

    /// The first entry that ends in time, unless `rival` precedes it.
    fn first_in_time(&self, hole: &Hole, rival: Option<&Entry>) -> Option<&Entry> {
        let beaten = |entry: &Entry| rival.is_some_and(|rival| rival.precedes(entry));
        match &self.body {
            Body::Leaf(entries) => entries
                .iter()
                .find(|entry| hole.ends_in_time(entry.estimate))
                .filter(|entry| !beaten(entry)),
            Body::Branch(children) => {
                let child = children
                    .iter()
                    .find(|child| hole.ends_in_time(child.shortest))?;
                if beaten(&child.first) {
                    None
                } else {
                    child.first_in_time(hole, rival)
                }
            }
        }
    }

    /// Removes `job`, and says whether any entry is left; `None` if it is not here.
    fn remove(&mut self, job: &Entry) -> Option<bool> {
        match &mut self.body {
            Body::Leaf(entries) => {
                entries.remove(
                    entries
                        .iter()
                        .position(|entry| entry.ticket == job.ticket)?,
                );
            }
            Body::Branch(children) => {
                let place = children[1..]
                    .iter()
                    .take_while(|child| !job.precedes(&child.first))
                    .count();
                if !children[place].remove(job)? {
                    children.remove(place);
                }
            }
        }
        if job.estimate <= self.shortest {
            self.shortest = self.body.shortest();
        }
        let first = self.body.first();
        self.first = first.unwrap_or(*job);
        Some(first.is_some())
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Backlog {
    /// By width.
    trees: Vec<Tree>,
    len: usize,
}

impl Backlog {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Each width, with its shortest estimate.
    pub(super) fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.trees
            .iter()
            .map(|tree| (tree.first.width, tree.shortest))
    }

    pub(super) fn insert(&mut self, entry: Entry) {
        self.len += 1;
        match self
            .trees
            .binary_search_by_key(&entry.width, |tree| tree.first.width)
        {
            Ok(place) => {
                let root = &mut self.trees[place];
                if let Some(sibling) = root.insert(entry) {
                    let body = std::mem::replace(&mut root.body, Body::Leaf(Vec::new()));
                    root.body = Body::Branch(vec![Tree { body, ..*root }, sibling]);
                    root.shortest = root.body.shortest();
                }
            }
            Err(place) => self.trees.insert(
                place,
                Tree {
                    first: entry,
                    shortest: entry.estimate,
                    body: Body::Leaf(vec![entry]),
                },
            ),
        }
    }

    /// The first job that `hole` admits.
    pub(super) fn find(&self, hole: &Hole) -> Option<Entry> {
        self.locate(hole).map(|(_, entry)| *entry)
    }

    /// Removes the first job that `hole` admits.
    pub(super) fn take(&mut self, hole: &Hole) -> Option<Entry> {
        let (place, &job) = self.locate(hole)?;
        self.remove_at(place, &job).map(|()| job)
    }

    /// Removes a job, and says whether it was here.
    pub(super) fn remove(&mut self, job: &Entry) -> bool {
        let place = (self.trees).binary_search_by_key(&job.width, |tree| tree.first.width);
        place.is_ok_and(|place| self.remove_at(place, job).is_some())
    }

    fn remove_at(&mut self, place: usize, job: &Entry) -> Option<()> {
        let root = &mut self.trees[place];
        let is_left = root.remove(job)?;
        self.len -= 1;
        if !is_left {
            self.trees.remove(place);
        } else if let Body::Branch(children) = &mut root.body
            && children.len() == 1
        {
            *root = children.remove(0);
        }
        Some(())
    }

    fn locate(&self, hole: &Hole) -> Option<(usize, &Entry)> {
        let fitting = self
            .trees
            .partition_point(|tree| tree.first.width <= hole.free);
        let mut best: Option<(usize, &Entry)> = None;
        // Narrow jobs find more holes, so the oldest that are left are wide. Starting with those
        // cuts the other searches short.
        for (place, tree) in self.trees[..fitting].iter().enumerate().rev() {
            let (first, rival) = (&tree.first, best.map(|(_, entry)| entry));
            if !hole.admits(first.width, tree.shortest)
                || rival.is_some_and(|rival| rival.precedes(first))
            {
                continue;
            }
            if hole.admits(first.width, first.estimate) {
                best = Some((place, first));
            } else if let Some(found) = tree.first_in_time(hole, rival) {
                best = Some((place, found));
            }
        }
        best
    }
}
