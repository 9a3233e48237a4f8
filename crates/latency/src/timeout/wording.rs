//! An optimum in words.

use std::fmt;

use gridloom_core::units::{format_duration, format_number};

use super::{Optimum, OptimumKind};

/// Seconds, since that is what a timeout is set in; and a larger unit too where it helps.
pub(crate) fn duration(seconds: f64, digits: u8) -> String {
    match seconds {
        1e-9..0.1 => format!("{} ms", format_number(1e3 * seconds, digits)),
        7200.0.. => format!(
            "{} s ({})",
            format_number(seconds, digits),
            format_duration(seconds)
        ),
        _ => format!("{} s", format_number(seconds, digits)),
    }
}

/// One sentence of advice. Its wording may change.
impl fmt::Display for Optimum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            OptimumKind::Interior | OptimumKind::RangeEnd => {
                // Rounded down, a timeout would fall just short of the latency that it waits for.
                let timeout = duration(self.timeout_s.unwrap_or(0.0), 7);
                write!(
                    f,
                    "Resubmit a job that has not started after {timeout}: jobs then start"
                )
            }
            OptimumKind::Zero => {
                f.write_str("Resubmit any job that does not start at once: jobs then start")
            }
            OptimumKind::Flat => f.write_str("The timeout makes no difference: jobs start"),
            OptimumKind::FlatAbove | OptimumKind::Never => {
                f.write_str("Never cancel: no timeout beats waiting, and jobs start")
            }
        }?;
        write!(
            f,
            " after {} on average.",
            duration(self.expected_latency_s, 3)
        )
    }
}
