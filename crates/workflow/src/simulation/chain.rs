//! What led to what, from which the critical chain is read backwards.

use crate::{Activity, Step};

/// A step that has ended, or `None` for the workflow's submission.
pub(super) type Cause = Option<u32>;

#[derive(Debug, Clone)]
pub(super) struct History {
    submit: f64,
    /// In the order in which they ended, each with the last thing that it had waited for.
    steps: Vec<(Step, Cause)>,
}

impl History {
    pub(super) fn new(submit: f64) -> Self {
        Self {
            submit,
            steps: Vec::new(),
        }
    }

    pub(super) fn record(
        &mut self,
        activity: Activity,
        start_s: f64,
        end_s: f64,
        cause: Cause,
    ) -> Cause {
        self.steps.push((
            Step {
                activity,
                start_s,
                end_s,
            },
            cause,
        ));
        Some(self.steps.len() as u32 - 1)
    }

    pub(super) fn end_of(&self, cause: Cause) -> f64 {
        cause.map_or(self.submit, |step| self.steps[step as usize].0.end_s)
    }

    /// The first of `causes` that ended at `now`, or else the first of all.
    pub(super) fn trigger<const N: usize>(&self, now: f64, causes: [Cause; N]) -> Cause {
        causes
            .into_iter()
            .find(|&cause| self.end_of(cause) == now)
            .unwrap_or(causes[0])
    }

    /// The steps that led to the last one, with waits where they leave gaps.
    pub(super) fn critical_chain(&self) -> Vec<Step> {
        let (mut chain, mut next) = (Vec::new(), self.steps.last());
        while let Some(&(step, cause)) = next {
            let free = self.end_of(cause);
            chain.push(step);
            chain.extend((free < step.start_s).then_some(Step {
                activity: Activity::Wait,
                start_s: free,
                end_s: step.start_s,
            }));
            next = cause.map(|step| &self.steps[step as usize]);
        }
        chain.reverse();
        chain
    }
}
