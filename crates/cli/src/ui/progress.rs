//! Progress of long runs.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Shorter runs end before a bar would be of use.
const DELAY: Duration = Duration::from_millis(400);

/// A progress bar that any thread may move, and that clears itself when dropped.
/// Moving it reads the clock, so a hot loop should do so only every few hundred items.
#[derive(Debug)]
pub(crate) struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    visible_from: Option<Instant>,
}

impl Progress {
    pub(super) fn new(unit: &'static str, total: Option<u64>, visible: bool) -> Self {
        let visible = visible && std::io::IsTerminal::is_terminal(&std::io::stderr());
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden());
        let progress = Self {
            bar,
            unit,
            visible_from: visible.then(|| Instant::now() + DELAY),
        };
        progress.set_total(total);
        progress
    }

    /// Says that `done` of `total` units are done.
    pub(crate) fn set(&self, done: u64, total: Option<u64>) {
        if total != self.bar.length() {
            self.set_total(total);
        }
        if self.is_visible() && self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position(done);
    }

    pub(crate) fn is_visible(&self) -> bool {
        self.visible_from.is_some_and(|from| Instant::now() >= from)
    }

    fn set_total(&self, total: Option<u64>) {
        let unit = self.unit;
        let template = match total {
            Some(total) => {
                self.bar.set_length(total);
                format!("{{bar:30}} {{human_pos}} of {{human_len}} {unit}, {{eta}} left")
            }
            None => {
                self.bar.unset_length();
                format!("{{spinner}} {{human_pos}} {unit} in {{elapsed}}")
            }
        };
        if let Ok(style) = ProgressStyle::with_template(&template) {
            self.bar.set_style(style);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
