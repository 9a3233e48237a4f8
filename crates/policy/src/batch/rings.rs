//! The order of a pool's queued jobs and of its running ones.

/// Each ring is closed by a link of its own that stands for no job, so linking needs no branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ring {
    Queued,
    Running,
}

/// The link of slot 0, which follows those of the rings.
const FIRST_SLOT: u32 = 2;

#[derive(Debug, Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

impl Link {
    fn alone(index: u32) -> Self {
        Self {
            previous: index,
            next: index,
        }
    }
}

/// Two doubly linked lists of slots. The links lie apart from the jobs, so that those of a long
/// queue stay in cache.
#[derive(Debug, Clone)]
pub(super) struct Rings(Vec<Link>);

impl Rings {
    pub(super) fn new() -> Self {
        Self((0..FIRST_SLOT).map(Link::alone).collect())
    }

    /// Makes room for exactly `slots`. Any that are cut off must be in neither ring.
    #[inline]
    pub(super) fn resize(&mut self, slots: usize) {
        if self.0.len() != slots + FIRST_SLOT as usize {
            self.0.resize(slots + FIRST_SLOT as usize, Link::alone(0));
        }
    }

    #[inline]
    pub(super) fn append(&mut self, ring: Ring, slot: u32) {
        self.link_before(ring as u32, slot);
    }

    pub(super) fn insert_before(&mut self, later: u32, slot: u32) {
        self.link_before(later + FIRST_SLOT, slot);
    }

    #[inline]
    fn link_before(&mut self, next: u32, slot: u32) {
        let (links, added) = (&mut self.0[..], slot + FIRST_SLOT);
        let previous = std::mem::replace(&mut links[next as usize].previous, added);
        links[previous as usize].next = added;
        links[added as usize] = Link { previous, next };
    }

    #[inline]
    pub(super) fn unlink(&mut self, slot: u32) {
        let links = &mut self.0[..];
        let Link { previous, next } = links[(slot + FIRST_SLOT) as usize];
        links[previous as usize].next = next;
        links[next as usize].previous = previous;
    }

    #[inline]
    pub(super) fn walk(&self, ring: Ring) -> Walk<'_> {
        Walk {
            links: &self.0,
            ends: self.0[ring as usize],
        }
    }
}

/// The slots of a ring, from either end. Its owner counts them, and stops in time.
#[derive(Debug, Clone)]
pub(super) struct Walk<'a> {
    links: &'a [Link],
    ends: Link,
}

impl Walk<'_> {
    #[inline]
    pub(super) fn take_first(&mut self) -> usize {
        let first = self.ends.next;
        self.ends.next = self.links[first as usize].next;
        (first - FIRST_SLOT) as usize
    }

    #[inline]
    pub(super) fn take_last(&mut self) -> usize {
        let last = self.ends.previous;
        self.ends.previous = self.links[last as usize].previous;
        (last - FIRST_SLOT) as usize
    }
}
