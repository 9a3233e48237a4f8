//! What the adaptors work on.

use crate::{Job, Record};

/// A [`Job`], a [`Record`], or a `Result` of either. Errors pass through every adaptor.
pub trait Item: sealed::Sealed {}

impl<T: sealed::Sealed> Item for T {}

pub(super) mod sealed {
    use super::{Job, Record};

    pub trait Sealed {
        /// The job, unless this is an error.
        fn job(&self) -> Option<&Job>;
        fn job_mut(&mut self) -> Option<&mut Job>;
        fn record_mut(&mut self) -> Option<&mut Record>;
        fn states_work(&self) -> bool;

        fn is_usable(&self) -> bool {
            self.job().is_none_or(|job| {
                (job.run_time.is_some() || self.states_work())
                    && job.processors.max(job.requested_processors) > Some(0)
            })
        }
    }
}

impl sealed::Sealed for Job {
    fn job(&self) -> Option<&Job> {
        Some(self)
    }

    fn job_mut(&mut self) -> Option<&mut Job> {
        Some(self)
    }

    fn record_mut(&mut self) -> Option<&mut Record> {
        None
    }

    fn states_work(&self) -> bool {
        false
    }
}

impl sealed::Sealed for Record {
    fn job(&self) -> Option<&Job> {
        Some(&self.job)
    }

    fn job_mut(&mut self) -> Option<&mut Job> {
        Some(&mut self.job)
    }

    fn record_mut(&mut self) -> Option<&mut Record> {
        Some(self)
    }

    fn states_work(&self) -> bool {
        self.work.is_some()
    }
}

impl<T: sealed::Sealed, E> sealed::Sealed for Result<T, E> {
    fn job(&self) -> Option<&Job> {
        self.as_ref().ok()?.job()
    }

    fn job_mut(&mut self) -> Option<&mut Job> {
        self.as_mut().ok()?.job_mut()
    }

    fn record_mut(&mut self) -> Option<&mut Record> {
        self.as_mut().ok()?.record_mut()
    }

    fn states_work(&self) -> bool {
        self.as_ref().is_ok_and(T::states_work)
    }
}
