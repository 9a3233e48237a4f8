//! Turns what happens in a run into its summary and measurements.

use gridloom_core::{JobOutcome, Label};

use crate::results::Breakdown;
use crate::summary::Totals;
use crate::{Error, Measurements, Simulator, Summary};

/// A class of jobs, as one recorder numbers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClassId(pub(crate) u32);

impl ClassId {
    /// Stands for the jobs that have no class.
    pub(crate) const NONE: Self = Self(0);
}

#[derive(Debug, Clone)]
pub(crate) struct Recorder {
    totals: Totals,
    /// Absent where only the totals are wanted.
    breakdown: Option<Box<Breakdown>>,
}

impl Recorder {
    /// A recorder for a pool with the size, unit, period and timeline steps of `settings`.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub(crate) fn new(settings: &Simulator) -> Result<Self, Error> {
        let mut recorder = Self::of_totals(settings)?;
        recorder.breakdown = Some(Box::new(Breakdown::new(settings)));
        Ok(recorder)
    }

    pub(crate) fn of_totals(settings: &Simulator) -> Result<Self, Error> {
        settings.validate()?;
        Ok(Self {
            totals: Totals::new(settings),
            breakdown: None,
        })
    }

    /// The number by which the other methods know `class`.
    ///
    /// # Errors
    /// If there are more than [`Simulator::MAX_CLASSES`] classes.
    #[inline]
    pub(crate) fn class(&mut self, class: Option<&Label>) -> Result<ClassId, Error> {
        match (&mut self.breakdown, class) {
            (Some(breakdown), Some(class)) => breakdown.class(class),
            _ => Ok(ClassId::NONE),
        }
    }

    /// Notes that a job joins the queue. Changes to the queue must come in order of time.
    #[inline]
    pub(crate) fn enqueue(&mut self, class: ClassId, now: f64) {
        if let Some(breakdown) = &mut self.breakdown {
            breakdown.change_queue(class, 1, now);
        }
    }

    /// Notes that a job leaves the queue.
    #[inline]
    pub(crate) fn dequeue(&mut self, class: ClassId, now: f64) {
        if let Some(breakdown) = &mut self.breakdown {
            breakdown.change_queue(class, -1, now);
        }
    }

    /// Counts a job that has left, whether it ran or not.
    #[inline]
    pub(crate) fn record(&mut self, class: ClassId, outcome: &JobOutcome) {
        self.totals.record(outcome);
        if let Some(breakdown) = &mut self.breakdown {
            breakdown.record(class, outcome);
        }
    }

    /// The totals of the jobs recorded so far.
    pub(crate) fn summary(&self) -> Summary {
        self.totals.summary()
    }

    /// All the figures.
    pub(crate) fn finish(self) -> Measurements {
        let breakdown = self.breakdown.unwrap_or_default();
        breakdown.finish(self.totals.summary(), self.totals.span())
    }
}
