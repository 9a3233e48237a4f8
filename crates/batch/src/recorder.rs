//! Turns what happens in a run into its summary and measurements.

use gridloom_core::{JobOutcome, Label};

use crate::results::Breakdown;
use crate::summary::Totals;
use crate::{Error, Measurements, Simulator, Summary};

/// A class of jobs, as one [`Recorder`] numbers it. It means nothing to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClassId(pub(crate) u32);

impl ClassId {
    /// Stands for the jobs that have no class.
    pub const NONE: Self = Self(0);
}

/// Computes [`Measurements`] for a simulator of your own, exactly as this crate does for its pool.
///
/// ```
/// use gridloom_batch::{ClassId, Execution, JobOutcome, Recorder, Simulator};
///
/// let mut recorder = Recorder::new(&Simulator::new(4))?;
/// recorder.enqueue(ClassId::NONE, 0.0);
/// recorder.dequeue(ClassId::NONE, 30.0);
/// recorder.record(ClassId::NONE, &JobOutcome::ran(1.into(), 0.0, 4, Execution::new(30.0, 60.0)));
/// assert_eq!(recorder.finish().summary.utilisation_pct, Some(50.0));
/// # Ok::<(), gridloom_batch::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Recorder {
    totals: Totals,
    /// Absent where only the totals are wanted.
    breakdown: Option<Box<Breakdown>>,
}

impl Recorder {
    /// A recorder for a pool with the size, unit, period and timeline steps of `settings`.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(settings: &Simulator) -> Result<Self, Error> {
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

    pub(crate) fn is_measuring(&self) -> bool {
        self.breakdown.is_some()
    }

    /// The number by which the other methods know `class`.
    ///
    /// # Errors
    /// If there are more than [`Simulator::MAX_CLASSES`] classes.
    #[inline]
    pub fn class(&mut self, class: Option<&Label>) -> Result<ClassId, Error> {
        match (&mut self.breakdown, class) {
            (Some(breakdown), Some(class)) => breakdown.class(class),
            _ => Ok(ClassId::NONE),
        }
    }

    /// Notes that a job joins the queue. Changes to the queue must come in order of time.
    #[inline]
    pub fn enqueue(&mut self, class: ClassId, now: f64) {
        if let Some(breakdown) = &mut self.breakdown {
            breakdown.change_queue(class, 1, now);
        }
    }

    /// Notes that a job leaves the queue.
    #[inline]
    pub fn dequeue(&mut self, class: ClassId, now: f64) {
        if let Some(breakdown) = &mut self.breakdown {
            breakdown.change_queue(class, -1, now);
        }
    }

    /// Counts a job that has left, whether it ran or not.
    #[inline]
    pub fn record(&mut self, class: ClassId, outcome: &JobOutcome) {
        self.totals.record(outcome);
        if let Some(breakdown) = &mut self.breakdown {
            breakdown.record(class, outcome);
        }
    }

    /// The totals of the jobs recorded so far.
    pub fn summary(&self) -> Summary {
        self.totals.summary()
    }

    /// All the figures.
    pub fn finish(self) -> Measurements {
        let breakdown = self.breakdown.unwrap_or_default();
        breakdown.finish(self.totals.summary(), self.totals.span())
    }
}
