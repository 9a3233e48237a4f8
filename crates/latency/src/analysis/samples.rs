//! Pooling, resampling and ordering the outcomes of probes.

use gridloom_random::Stream;

use crate::Outcome;
use crate::law::Sample;

impl Outcome {
    pub(crate) fn sort_key(self) -> (u8, u64) {
        match self {
            Self::Completed(time) => (0, time.to_bits()),
            Self::Failed(time) => (1, time.to_bits()),
            Self::Cancelled(time) => (2, time.to_bits()),
            Self::Lost => (3, 0),
        }
    }
}

impl Sample {
    /// As many outcomes again, drawn with replacement. Counting the draws saves a sort.
    pub(crate) fn resample(&self, stream: &mut Stream) -> Self {
        let total = self.len();
        let mut counts = vec![0_u8; total];
        for _ in 0..total {
            let count = &mut counts[stream.index(total)];
            *count = count.saturating_add(1);
        }
        let mut counts = counts.into_iter().map(usize::from);
        let mut draw = |times: &[f64]| {
            let mut drawn = Vec::with_capacity(times.len() + times.len() / 16);
            for (&time, count) in times.iter().zip(&mut counts) {
                drawn.resize(drawn.len() + count, time);
            }
            drawn
        };
        Self {
            completed: draw(&self.completed),
            failed: draw(&self.failed),
            cancelled: draw(&self.cancelled),
            lost: counts.sum(),
        }
    }
}
