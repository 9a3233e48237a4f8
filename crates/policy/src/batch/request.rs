//! A job as a policy sees it.

use std::ops::RangeInclusive;

use gridloom_core::Label;

use super::Moldable;

/// Names a job from its submission to its release. Tickets sort in the order of submission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
// Twelve bytes, so that an entry of a policy's queue takes 32.
#[repr(Rust, packed(4))]
pub struct Ticket {
    pub(super) serial: u64,
    pub(super) slot: u32,
}

impl Ticket {
    const NONE: Self = Self {
        serial: u64::MAX,
        slot: u32::MAX,
    };

    /// A small index that no other job in the pool has, for tables kept beside the pool.
    /// Indices count up from 0, and each is given out again after its job's release.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// A job as a scheduler knows it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// Its name in the pool, set on submission.
    pub ticket: Ticket,
    /// Its name in the workload.
    pub id: Label,
    /// When it first joined the queue, in seconds; set on submission.
    pub submit: f64,
    /// The nodes that it needs.
    pub width: u32,
    /// How long it is expected to hold them from its start, in seconds.
    pub estimate: f64,
    /// The estimate that it came with, before any prediction or revision; set on submission.
    pub requested_time: f64,
    /// For how long it had held nodes when it was last suspended, in seconds; otherwise 0.
    pub held: f64,
    /// When it was given its nodes; `None` while it is queued.
    pub start: Option<f64>,
    /// Who submitted it.
    pub user: Option<Label>,
    /// Its class.
    pub class: Option<Label>,
    /// With the width for which the workload gave its times.
    moldable: Option<Box<(Moldable, u32)>>,
}

impl Request {
    /// A request for `width` nodes during `estimate` seconds.
    #[inline]
    pub fn new(width: u32, estimate: f64) -> Self {
        Self {
            ticket: Ticket::NONE,
            id: Label::default(),
            submit: 0.0,
            width,
            estimate,
            requested_time: estimate,
            held: 0.0,
            start: None,
            user: None,
            class: None,
            moldable: None,
        }
    }

    /// Sets [`id`](Self::id).
    #[inline]
    #[must_use]
    pub fn with_id(mut self, id: impl Into<Label>) -> Self {
        self.id = id.into();
        self
    }

    /// Lets the policy choose the job's width when it first starts. The present width is the one
    /// for which the estimate holds, and gives way to the nearest that `moldable` allows.
    #[must_use]
    pub fn with_moldable(mut self, moldable: Moldable) -> Self {
        let nearest = self
            .width
            .clamp(*moldable.widths.start(), *moldable.widths.end());
        self.width = self.width.max(1);
        self.moldable = Some(Box::new((moldable, self.width)));
        self.mold(nearest);
        self
    }

    /// Sets [`user`](Self::user).
    #[must_use]
    pub fn with_user(mut self, user: impl Into<Label>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// Sets [`class`](Self::class).
    #[must_use]
    pub fn with_class(mut self, class: impl Into<Label>) -> Self {
        self.class = Some(class.into());
        self
    }

    /// When a running job should release its nodes. It lies in the past if the job has overrun.
    #[inline]
    pub fn expected_end(&self) -> Option<f64> {
        self.start.map(|start| start + self.estimate)
    }

    /// The widths at which the job can start. There is only one, unless the job is
    /// [moldable](Moldable) and has never started.
    pub fn widths(&self) -> RangeInclusive<u32> {
        (self.moldable.as_ref()).map_or(self.width..=self.width, |moldable| moldable.0.widths())
    }

    /// What the estimate would be if the job started on `width` nodes.
    pub fn estimate_on(&self, width: u32) -> f64 {
        self.estimate * self.slowdown(self.width, width)
    }

    /// By what a simulator must multiply the job's run time, because it is moldable and its width
    /// has changed. It is 1 for other jobs.
    #[inline]
    pub fn time_scale(&self) -> f64 {
        (self.moldable.as_ref()).map_or(1.0, |moldable| self.slowdown(moldable.1, self.width))
    }

    fn slowdown(&self, from: u32, to: u32) -> f64 {
        let speedup = self.moldable.as_ref().map(|moldable| moldable.0.speedup);
        speedup.map_or(1.0, |speedup| speedup.on(from) / speedup.on(to))
    }

    fn mold(&mut self, width: u32) {
        let slowdown = self.slowdown(self.width, width);
        self.estimate *= slowdown;
        self.requested_time *= slowdown;
        self.width = width;
    }

    /// Gives the job `width` for good, and says whether it allows that.
    #[inline]
    pub(super) fn settle_on(&mut self, width: u32) -> bool {
        let Some(moldable) = self
            .moldable
            .as_mut()
            .filter(|moldable| moldable.0.widths.contains(&width))
        else {
            return width == self.width;
        };
        moldable.0.widths = width..=width;
        self.mold(width);
        true
    }

    /// What the estimate would be if no policy had changed it.
    pub(super) fn unrevised_estimate(&self) -> f64 {
        (self.requested_time - self.held).max(0.0)
    }

    /// Whom the job is charged to: its user or, failing that, its class.
    #[inline]
    pub fn account(&self) -> Option<&Label> {
        self.user.as_ref().or(self.class.as_ref())
    }
}
