//! The answer in words, and reasons to doubt it.

use gridloom_core::units::{format_count, format_number};

use super::Questions;
use crate::analysis::{Analysis, Method, Summary};
use crate::timeout::duration;
use crate::{LatencyLaw, OptimumKind, Outcome};

/// An optimum that rests on fewer starts than this is mostly noise.
const FEW: f64 = 30.0;

impl Summary {
    /// Whether so few probes started within the best timeout that it is mostly noise.
    pub fn has_few_starts(&self) -> bool {
        self.starts_in_time() < FEW
    }

    fn starts_in_time(&self) -> f64 {
        let timeout = self.optimum.timeout_s.unwrap_or(f64::INFINITY);
        self.probes as f64 * self.law.cdf(timeout)
    }
}

pub(super) fn recommendation(summary: &Summary) -> String {
    let best = summary.optimum;
    if best.kind != OptimumKind::Zero {
        return best.to_string();
    }
    format!(
        "Resubmit any job that is not among the {}% that start at once: jobs then start after {} on average.",
        format_number(100.0 * summary.law.cdf(0.0), 3),
        duration(best.expected_latency_s, 3)
    )
}

pub(super) fn warnings(
    analysis: &Analysis<'_>,
    summary: &Summary,
    questions: &Questions,
) -> Vec<String> {
    let (best, outcomes) = (summary.optimum, analysis.log.outcomes());
    let mut warnings = Vec::new();
    if summary.has_few_starts() {
        let starts = summary.starts_in_time();
        warnings.push(format!(
            "only {starts:.0} of the probes started within the best timeout, too few to trust it"
        ));
    }
    if best.kind == OptimumKind::Zero && analysis.retry.cost() == 0.0 {
        warnings.push(
            "a timeout of zero only shows that resubmission was taken to be free; give it a cost"
                .to_owned(),
        );
    }
    if let Some(cut_off) = summary.cut_off_s.filter(|_| best.reaches_cut_off) {
        warnings.push(format!(
            "the probes were cut off at {}, where the curve is still at its lowest; a longer timeout may be better",
            duration(cut_off, 7)
        ));
    }
    let longest = summary.quartiles_s[4];
    let at_longest = outcomes
        .iter()
        .filter(|outcome| outcome.latency() == Some(longest))
        .count();
    if summary.completed == summary.probes
        && at_longest >= 5.max(summary.probes / 200)
        && longest > summary.quartiles_s[1]
    {
        warnings.push(format!(
            "{} probes count as completed after exactly {}; if they timed out, give that as the cut-off, or name the status column",
            format_count(at_longest as u64),
            duration(longest, 7)
        ));
    }
    let lost = outcomes
        .iter()
        .filter(|&&outcome| outcome == Outcome::Lost)
        .count();
    if lost > 0 {
        warnings.push(format!(
            "probes with no latency count as never starting ({})",
            format_count(lost as u64)
        ));
    }
    if analysis.retry.is_immediate() && summary.law.failures().is_none() {
        warnings
            .push("immediate retry changes nothing: no probe failed at a known time".to_owned());
    }
    if questions
        .classes
        .as_ref()
        .is_some_and(|search| search.method == Method::Paper)
    {
        warnings.push("the paper's test uses the probes that made the classes, so its p-values overstate the evidence".to_owned());
    }
    warnings
}
