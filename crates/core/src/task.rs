//! A task: MFlop to compute and Mbit to move.

use crate::Label;

/// One sequential piece of work for a grid.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Task {
    /// The task's name in its workload.
    pub id: Label,
    /// When it reaches its master, in seconds.
    pub submit: f64,
    /// What it computes, in MFlop.
    pub work: f64,
    /// What must reach its host first, in Mbit.
    pub data: f64,
    /// Who submitted it.
    pub user: Option<Label>,
    /// The master that it is submitted to, as an index into the platform's masters.
    /// `None` leaves the choice to the simulator.
    pub origin: Option<u32>,
}

impl Task {
    /// A task of `work` MFlop and `data` Mbit, submitted at `submit` seconds.
    #[inline]
    pub fn new(id: impl Into<Label>, submit: f64, work: f64, data: f64) -> Self {
        Self {
            id: id.into(),
            submit,
            work,
            data,
            user: None,
            origin: None,
        }
    }

    /// Sets [`user`](Self::user).
    #[inline]
    #[must_use]
    pub fn with_user(mut self, user: impl Into<Label>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// Sets [`origin`](Self::origin).
    #[inline]
    #[must_use]
    pub fn with_origin(mut self, master: u32) -> Self {
        self.origin = Some(master);
        self
    }
}
