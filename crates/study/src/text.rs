//! Results for a terminal.

use std::fmt;

use gridloom_text::table::align;
use gridloom_text::units::{format_count, format_percent};

use crate::{Overview, Results};

/// As many as fit beside the levels on a line.
const USUAL_METRICS: usize = 3;

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(align(&self.header, &self.rows).trim_end())
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(USUAL_METRICS))
    }
}

impl Results {
    /// Each sweep's finding, with an [`Overview`] of up to `metrics` of its metrics. The wording
    /// may change; programs should use the fields.
    pub fn describe(&self, metrics: usize) -> String {
        let [made, planned] = [self.runs.len(), self.planned].map(|runs| format_count(runs as u64));
        let mut paragraphs = vec![format!("{}: {made} of {planned} runs", self.name)];
        for sweep in &self.simulations {
            let fixed = Some(sweep.describe_fixed()).filter(|fixed| !fixed.is_empty());
            let fixed = fixed.map(|fixed| format!(" ({fixed})")).unwrap_or_default();
            paragraphs.push(format!("{}{fixed}\n{}", sweep.name, self.finding(sweep)));
            let mut shown = self.metrics(sweep);
            shown.truncate(metrics);
            if !shown.is_empty() {
                paragraphs.push(self.overview(sweep, &shown).to_string());
            }
        }
        if self.rows.iter().any(|row| row.estimate.low.is_some()) {
            let level = format_percent(100.0 * self.confidence, 4);
            let mut key = format!(
                "Each mean is followed by ± half the width of its {level} confidence interval."
            );
            if self.rows.iter().any(|row| row.difference.is_some()) {
                key += "\nA difference is taken between runs with the same seed, and * marks one that is too large to be chance.";
            }
            paragraphs.push(key);
        }
        paragraphs.join("\n\n")
    }
}
