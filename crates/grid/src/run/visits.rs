//! What the simulator knows of the tasks at one master, beyond the dispatcher's books.

use gridloom_core::Label;
use gridloom_policy::dispatch::TaskId;

use crate::slab::NONE;

/// The parent of a visit that its own master no longer wants.
pub(super) const ABANDONED: u32 = NONE - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Copies {
    NeverSent,
    Express,
    Attempts,
}

/// A task at a master. A long queue holds millions, so what most lack is kept in [`Details`].
#[derive(Debug, Clone, Copy)]
pub(super) struct Visit {
    /// The task's name, if that is a number. Only the origin knows it.
    number: u64,
    /// The channel on which it runs express, or the first attempt that is not written off.
    link: u32,
    copies: Copies,
    pub(super) names_user: bool,
    detailed: bool,
    finished: bool,
}

impl Visit {
    #[inline(always)]
    pub(super) fn new(number: u64, names_user: bool) -> Self {
        Self {
            number,
            link: NONE,
            copies: Copies::NeverSent,
            names_user,
            detailed: false,
            finished: false,
        }
    }

    /// Whether it is at its origin, has a number for a name, and has never been sent.
    #[inline(always)]
    pub(super) fn is_fresh(&self) -> bool {
        self.copies == Copies::NeverSent && !self.detailed
    }

    pub(super) fn was_sent(&self) -> bool {
        self.copies != Copies::NeverSent
    }

    pub(super) fn is_queued(&self) -> bool {
        self.link == NONE
    }

    /// The channel on which it runs express.
    pub(super) fn express(&self) -> Option<u32> {
        (self.copies == Copies::Express).then_some(self.link)
    }

    #[inline(always)]
    pub(super) fn set_express(&mut self, channel: u32) {
        (self.copies, self.link) = (Copies::Express, channel);
    }

    /// The first of its attempts that are not written off.
    #[inline(always)]
    pub(super) fn first_attempt(&self) -> u32 {
        match self.copies {
            Copies::Express => NONE,
            _ => self.link,
        }
    }

    #[inline(always)]
    pub(super) fn set_first_attempt(&mut self, attempt: u32) {
        (self.copies, self.link) = (Copies::Attempts, attempt);
    }
}

/// The rest of a visit that has text for a name, comes from another master, or is sent again.
#[derive(Debug)]
pub(super) struct Details {
    pub(super) name: Option<Label>,
    pub(super) id: TaskId,
    /// The attempt that brought it here; `NONE` at its origin.
    pub(super) parent: u32,
    /// The times that it was sent, after the first.
    pub(super) retries: u32,
    pub(super) losses: u16,
}

impl Details {
    fn new(id: TaskId) -> Self {
        Self {
            name: None,
            id,
            parent: NONE,
            retries: 0,
            losses: 0,
        }
    }
}

/// Each visit lies under the index of its task's id, and stays until another takes its place.
#[derive(Debug, Default)]
pub(super) struct Visits {
    visits: Vec<Visit>,
    /// Only as long as it has had to be.
    details: Vec<Details>,
}

impl Visits {
    #[inline(always)]
    pub(super) fn open(&mut self, id: TaskId, visit: Visit) {
        match self.visits.get_mut(id.index()) {
            Some(vacant) => *vacant = visit,
            None => self.visits.push(visit),
        }
    }

    /// Marks a visit as finished, and returns the task's name and retries.
    #[inline(always)]
    pub(super) fn finish(&mut self, id: TaskId) -> (Label, u32) {
        let visit = &mut self.visits[id.index()];
        visit.finished = true;
        if visit.copies == Copies::Express {
            visit.set_first_attempt(NONE);
        }
        if !visit.detailed {
            return (visit.number.into(), 0);
        }
        let details = &mut self.details[id.index()];
        let name = details.name.take().unwrap_or(visit.number.into());
        (name, details.retries)
    }

    #[inline(always)]
    pub(super) fn get(&mut self, id: TaskId) -> &mut Visit {
        &mut self.visits[id.index()]
    }

    pub(super) fn at(&self, index: usize) -> Option<&Visit> {
        self.visits.get(index)
    }

    /// The details of a visit, which has them from now on.
    #[inline(never)]
    pub(super) fn detail(&mut self, id: TaskId) -> &mut Details {
        let index = id.index();
        if self.details.len() <= index {
            self.details.resize_with(index + 1, || Details::new(id));
        }
        if !std::mem::replace(&mut self.visits[index].detailed, true) {
            self.details[index] = Details::new(id);
        }
        &mut self.details[index]
    }

    #[inline(always)]
    pub(super) fn parent(&self, index: usize) -> u32 {
        match self.visits[index].detailed {
            true => self.details[index].parent,
            false => NONE,
        }
    }

    /// Marks a visit that has a parent as no longer wanted.
    pub(super) fn abandon(&mut self, index: usize) {
        self.details[index].parent = ABANDONED;
    }

    /// The task of the visit at `index`, if that is no longer wanted.
    pub(super) fn abandoned(&self, index: usize) -> Option<TaskId> {
        (self.parent(index) == ABANDONED).then(|| self.details[index].id)
    }

    /// How many wait for the policy to send them.
    pub(super) fn queued(&self) -> usize {
        let visits = self.visits.iter().enumerate();
        let open = visits.filter(|&(at, visit)| !visit.finished && self.parent(at) != ABANDONED);
        open.filter(|(_, visit)| visit.is_queued()).count()
    }
}
