//! Several questions answered at once, ready to show.

mod advice;
mod tables;

use super::{Analysis, Bootstrap, ClassSearch, Classes, Context, Summary, Validity};
use crate::fit::{Fit, fit_all};
use crate::strategy::{Performance, Split, Strategies};
use crate::{Error, Evaluation, Factor, Retry, percent};
pub use tables::{Table, Topic};

/// What to find out about a log, beyond its best timeout.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Questions {
    factors: Vec<Factor>,
    timeout: Option<f64>,
    resamples: Option<usize>,
    weeks: bool,
    classes: Option<ClassSearch>,
    strategies: bool,
    work: Option<f64>,
    fits: bool,
    extras: bool,
}

impl Questions {
    /// Only the best timeout, and how sure it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a factor to split the log by.
    #[must_use]
    pub fn with_factor(mut self, factor: Factor) -> Self {
        self.factors.push(factor);
        self
    }

    /// Also judges this timeout, and makes it the reference of the weekly tables.
    #[must_use]
    pub fn with_timeout(self, timeout: f64) -> Self {
        Self {
            timeout: Some(timeout),
            ..self
        }
    }

    /// Sets the bootstrap's resamples; 0 for no bootstrap. The default is 500, falling to 100
    /// for logs of 200,000 probes or more, and none if under ten completed.
    #[must_use]
    pub fn with_resamples(self, resamples: usize) -> Self {
        Self {
            resamples: Some(resamples),
            ..self
        }
    }

    /// Sets whether to make the weekly tables and the forward test.
    #[must_use]
    pub fn with_weeks(self, weeks: bool) -> Self {
        Self { weeks, ..self }
    }

    /// Also searches for classes of queues.
    #[must_use]
    pub fn with_classes(self, search: ClassSearch) -> Self {
        Self {
            classes: Some(search),
            ..self
        }
    }

    /// Sets whether to compare other strategies.
    #[must_use]
    pub fn with_strategies(self, strategies: bool) -> Self {
        Self { strategies, ..self }
    }

    /// Also finds the best number of pieces for so many seconds of work.
    #[must_use]
    pub fn with_work(self, work: f64) -> Self {
        Self {
            work: Some(work),
            ..self
        }
    }

    /// Sets whether to fit formulas.
    #[must_use]
    pub fn with_fits(self, fits: bool) -> Self {
        Self { fits, ..self }
    }

    /// Sets whether to add weeks, strategies and fits wherever the log allows, as for a report.
    #[must_use]
    pub fn with_extras(self, extras: bool) -> Self {
        Self { extras, ..self }
    }
}

/// What the timeout in the [`Questions`] gives.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Tried {
    /// The timeout.
    pub timeout_s: f64,
    /// Its figures.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub evaluation: Evaluation,
    /// How far its expected latency lies above the best.
    pub excess_pct: Option<f64>,
}

/// The answers to [`Questions`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Findings {
    /// What to do, in a sentence.
    pub recommendation: String,
    /// The best timeout.
    pub timeout_s: Option<f64>,
    /// The expected latency with it.
    pub expected_latency_s: f64,
    /// The median of the total latency with it.
    pub p50_latency_s: Option<f64>,
    /// The 95th percentile.
    pub p95_latency_s: Option<f64>,
    /// The 99th percentile.
    pub p99_latency_s: Option<f64>,
    /// The figures of the whole log.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub summary: Summary,
    /// How resubmission was taken to work.
    pub retry: Retry,
    /// The time zone of weeks, days and hours.
    pub time_zone: String,
    /// The 95% intervals of the optimum.
    pub bootstrap: Option<Bootstrap>,
    /// The timeout that was asked about.
    pub tried: Option<Tried>,
    /// The effect of each factor.
    pub contexts: Vec<Context>,
    /// The weekly tables.
    pub validity: Option<Validity>,
    /// The classes of queues.
    pub classes: Option<Classes>,
    /// Other strategies.
    pub strategies: Vec<Performance>,
    /// The work in one piece, in the best number, and in numbers around it.
    pub splits: Vec<Split>,
    /// Fitted formulas, the best first.
    pub fits: Vec<Fit>,
    /// Reasons to doubt the answer.
    pub warnings: Vec<String>,
}

impl Analysis<'_> {
    /// Answers `questions`.
    ///
    /// # Errors
    /// If no probe completed, or the log cannot answer one of them.
    pub fn findings(&self, questions: &Questions) -> Result<Findings, Error> {
        let summary = self.summary()?;
        let (model, best) = (self.model(&summary.law), summary.optimum);
        let tried = |timeout_s| {
            let evaluation = model.evaluate(timeout_s)?;
            let excess = evaluation.expected_latency_s - best.expected_latency_s;
            Ok::<_, Error>(Tried {
                timeout_s,
                evaluation,
                excess_pct: percent(excess.max(0.0), best.expected_latency_s),
            })
        };
        let [p50_latency_s, p95_latency_s, p99_latency_s] =
            [0.5, 0.95, 0.99].map(|q| model.quantile(best.timeout_s?, q).ok());
        let resamples = questions.resamples.unwrap_or(match summary.completed {
            ..10 => 0,
            _ => (20_000_000 / summary.probes).clamp(100, 500),
        });
        let strategies = Strategies::new(&summary.law).with_retry(self.retry);
        let wanted = |asked| asked || questions.extras;
        Ok(Findings {
            recommendation: advice::recommendation(&summary),
            timeout_s: best.timeout_s,
            expected_latency_s: best.expected_latency_s,
            p50_latency_s,
            p95_latency_s,
            p99_latency_s,
            retry: self.retry,
            time_zone: self.log.time_zone().to_string(),
            tried: questions.timeout.map(tried).transpose()?,
            contexts: questions
                .factors
                .iter()
                .map(|factor| self.by(factor))
                .collect::<Result<_, _>>()?,
            validity: match wanted(questions.weeks).then(|| self.validity(questions.timeout)) {
                Some(validity) if questions.weeks => Some(validity?),
                optional => optional
                    .and_then(Result::ok)
                    .filter(|validity| validity.weeks.len() > 1),
            },
            classes: questions
                .classes
                .as_ref()
                .map(|search| self.classes(search))
                .transpose()?,
            splits: questions
                .work
                .map_or(Ok(Vec::new()), |work| splits(&strategies, work))?,
            strategies: if wanted(questions.strategies) {
                strategies.compare()
            } else {
                Vec::new()
            },
            fits: if wanted(questions.fits) {
                fit_all(&summary.law)
            } else {
                Vec::new()
            },
            bootstrap: (resamples > 0)
                .then(|| self.bootstrap(resamples, 0.95))
                .transpose()?,
            warnings: advice::warnings(self, &summary, questions),
            summary,
        })
    }
}

fn splits(strategies: &Strategies<'_>, work: f64) -> Result<Vec<Split>, Error> {
    let timeout = strategies.best_single_timeout();
    let best = strategies.best_split(work, timeout)?.pieces;
    let mut counts = vec![1, best.div_ceil(4), best.div_ceil(2), best, 2 * best];
    counts.dedup();
    Ok(counts
        .into_iter()
        .flat_map(|pieces| strategies.split(work, pieces, timeout))
        .collect())
}
