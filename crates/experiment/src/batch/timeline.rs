//! A timeline as CSV.

use std::io::{self, Write};

use gridloom_batch::Timeline;
use gridloom_core::table::Writer;

/// Writes one row per step: its start, then the mean queue length, running jobs and free nodes,
/// simulated and measured. Gives back `inner`.
///
/// # Errors
/// If writing fails.
pub fn write_timeline<W: Write>(timeline: &Timeline, inner: W) -> io::Result<W> {
    let columns = [
        "time_s",
        "queued",
        "running",
        "free_nodes",
        "measured_queued",
        "measured_running",
        "measured_free_nodes",
    ];
    let mut table = Writer::new(inner, &columns)?;
    for (step, time) in timeline.times().enumerate() {
        table.number(time)?;
        for levels in [Some(&timeline.simulated), timeline.measured.as_ref()] {
            let values = levels.map(|levels| {
                [&levels.queued, &levels.running, &levels.free_nodes]
                    .map(|level| level.get(step).copied())
            });
            for value in values.unwrap_or_default() {
                // Digits past the sixth decimal are rounding noise.
                table.number(value.map(|value| (value * 1e6).round() / 1e6))?;
            }
        }
        table.end_row()?;
    }
    table.finish()
}
