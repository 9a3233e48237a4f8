//! Simulated against measured.

use gridloom_stats::{Digest, Snapshot};

use crate::Timeline;

/// How the simulation differs from the recorded machine, over the jobs whose real wait is known.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Comparison {
    /// Their recorded waits.
    pub measured_wait_s: Snapshot,
    /// Their simulated waits.
    pub simulated_wait_s: Snapshot,
    /// The mean size of the difference between a job's two waits.
    pub mean_absolute_error_s: f64,
    /// Pearson's correlation of the two waits; absent if either never varies.
    pub wait_correlation: Option<f64>,
    /// The correlation of the numbers of running jobs, over the steps of the timeline.
    pub running_correlation: Option<f64>,
    /// The area between the two curves of running jobs, as a share of that under the measured one.
    pub running_error_pct: Option<f64>,
}

/// Sums of pairs, taken from the first pair so that large, steady values do not cancel.
#[derive(Debug, Clone, Default)]
struct Correlation {
    origin: Option<(f64, f64)>,
    count: f64,
    x: f64,
    y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Correlation {
    #[inline]
    fn push(&mut self, x: f64, y: f64) {
        let origin = *self.origin.get_or_insert((x, y));
        let (x, y) = (x - origin.0, y - origin.1);
        self.count += 1.0;
        self.x += x;
        self.y += y;
        self.xx += x * x;
        self.yy += y * y;
        self.xy += x * y;
    }

    fn value(&self) -> Option<f64> {
        let spread = |square: f64, sum: f64| (self.count * square - sum * sum).sqrt();
        let value = (self.count * self.xy - self.x * self.y)
            / (spread(self.xx, self.x) * spread(self.yy, self.y));
        value.is_finite().then(|| value.clamp(-1.0, 1.0))
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Comparer {
    measured: Digest,
    simulated: Digest,
    absolute_error: f64,
    correlation: Correlation,
}

impl Comparer {
    #[inline]
    pub(crate) fn push(&mut self, measured: f64, simulated: f64) {
        self.measured.push(measured);
        self.simulated.push(simulated);
        self.absolute_error += (simulated - measured).abs();
        self.correlation.push(measured, simulated);
    }

    pub(crate) fn finish(&self, timeline: &Timeline) -> Option<Comparison> {
        let (mut running, mut gap, mut area) = (Correlation::default(), 0.0, 0.0);
        for (&measured, &simulated) in timeline
            .measured
            .as_ref()?
            .running
            .iter()
            .zip(&timeline.simulated.running)
        {
            running.push(measured, simulated);
            gap += (simulated - measured).abs();
            area += measured;
        }
        Some(Comparison {
            measured_wait_s: self.measured.snapshot()?,
            simulated_wait_s: self.simulated.snapshot()?,
            mean_absolute_error_s: self.absolute_error / self.correlation.count,
            wait_correlation: self.correlation.value(),
            running_correlation: running.value(),
            running_error_pct: (area > 0.0).then(|| 100.0 * gap / area),
        })
    }
}
