//! One timeout per class, when a retry may land in another class.

use crate::error::{Error, positive};
use crate::{Empirical, LatencyLaw, Retry, TimeoutModel};

/// The best timeouts when each attempt lands in a class at random, and its timeout can be
/// set once the class is known.
///
/// These are not the classes' own optima, which assume that every retry comes back: it pays
/// to leave a slow class early, and to stay longer in a fast one.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct JointOptimum {
    /// The timeout of each class, chosen among its observed latencies. Where it is the
    /// class's shortest, leaving the class at once would do better still.
    pub timeouts_s: Vec<f64>,
    /// The expected latency with these timeouts.
    pub expected_latency_s: f64,
    /// The expected latency if each class used its own optimum instead.
    pub separate_latency_s: f64,
}

impl JointOptimum {
    /// The joint optimum of `classes`, each with the weight of the attempts that it receives.
    ///
    /// # Errors
    /// If there are no classes, or a weight is not positive and finite.
    pub fn new(classes: &[(f64, &Empirical)], retry: Retry) -> Result<Self, Error> {
        let mut models = Vec::new();
        for &(weight, law) in classes {
            models.push((
                positive("a weight", weight)?,
                law,
                TimeoutModel::new(law).with_retry(retry),
            ));
        }
        if models.is_empty() {
            return Err(Error::Empty);
        }
        let expected = |timeouts: &[f64]| {
            let (mut time, mut started) = (0.0, 0.0);
            for ((weight, law, model), &timeout) in models.iter().zip(timeouts) {
                time += weight * model.attempt_time(timeout);
                started += weight * law.cdf(timeout);
            }
            time / started
        };
        let mut timeouts_s: Vec<f64> = models
            .iter()
            .map(|(.., model)| model.optimum().timeout_s.unwrap_or(0.0))
            .collect();
        let separate_latency_s = expected(&timeouts_s);

        // Dinkelbach's method: price a start at the current expected latency, let each class
        // choose for itself, and repeat until nothing is gained.
        let mut price = separate_latency_s;
        loop {
            let choose = |(_, law, model): &(f64, &Empirical, TimeoutModel<'_>)| {
                let costs = law
                    .steps()
                    .map(|(time, share)| (time, model.attempt_time(time) - price * share));
                costs
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .map_or(0.0, |(time, _)| time)
            };
            let chosen: Vec<f64> = models.iter().map(choose).collect();
            let latency = expected(&chosen);
            if latency >= price {
                return Ok(Self {
                    timeouts_s,
                    expected_latency_s: price,
                    separate_latency_s,
                });
            }
            (timeouts_s, price) = (chosen, latency);
        }
    }
}
