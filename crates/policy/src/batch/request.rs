//! A job as a policy sees it.

use gridloom_core::Label;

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
    /// When it was submitted, in seconds; set on submission.
    pub submit: f64,
    /// The nodes that it needs.
    pub width: u32,
    /// How long it is expected to hold them, in seconds.
    pub estimate: f64,
    /// When it was given its nodes; `None` while it is queued.
    pub start: Option<f64>,
    /// Who submitted it.
    pub user: Option<Label>,
    /// Its class.
    pub class: Option<Label>,
}

impl Request {
    /// A request for `width` nodes during `estimate` seconds.
    #[inline]
    pub fn new(width: u32, estimate: f64) -> Self {
        Self {
            ticket: Ticket::NONE,
            submit: 0.0,
            width,
            estimate,
            start: None,
            user: None,
            class: None,
        }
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

    /// Whom the job is charged to: its user or, failing that, its class.
    #[inline]
    pub fn account(&self) -> Option<&Label> {
        self.user.as_ref().or(self.class.as_ref())
    }
}
