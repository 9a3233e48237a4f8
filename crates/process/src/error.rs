//! What ends a wait early, and what ends a run.

use std::fmt;

use gridloom_engine::TimeError;

/// Why a process was woken before its wait was over.
///
/// A process that passes one on with `?`, and so ends with it, stops the run with an [`Error`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Interrupt {
    /// [`Process::interrupt`](crate::Process::interrupt) was called, with this cause.
    #[error("interrupted: {0}")]
    Sent(String),
    /// A more urgent request took the unit of a resource that the process held.
    #[error("preempted from `{resource}`")]
    #[non_exhaustive]
    Preempted {
        /// The resource's name.
        resource: String,
        /// When the process had been granted the unit.
        since: f64,
    },
}

/// A process that is waiting.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wait {
    /// Its name and its number, counted from 1 in the order of spawning, as in `customer #7`.
    pub process: String,
    /// What it waits for, in words. This is empty for a future from outside the simulation.
    pub awaited: Vec<String>,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} waits for ", self.process)?;
        if self.awaited.is_empty() {
            return f.write_str("something outside this simulation");
        }
        f.write_str(&first_few(&self.awaited, ", and for "))
    }
}

/// Why a run stopped.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No event is left, and these processes still wait.
    #[error("deadlock at time {time}: {}", first_few(waits, "; "))]
    #[non_exhaustive]
    Deadlock {
        /// When the last event happened.
        time: f64,
        /// Every waiting process, in the order of spawning.
        waits: Vec<Wait>,
    },
    /// A process asked for something impossible, left an interrupt unhandled, or called
    /// [`Env::fail`](crate::Env::fail). The simulation cannot go on.
    #[error("at time {time}, in {process}: {cause}")]
    #[non_exhaustive]
    Process {
        /// When it happened.
        time: f64,
        /// The process's name and number.
        process: String,
        /// What went wrong.
        cause: String,
    },
    /// The time to run until is in the past or not finite.
    #[error(transparent)]
    Time(#[from] TimeError),
    /// A setting is out of range.
    #[error("{0}")]
    Setting(String),
}

/// Lists `items`, and only counts those past the tenth.
fn first_few(items: &[impl ToString], separator: &str) -> String {
    const SHOWN: usize = 10;
    let mut words: Vec<_> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    if items.len() > SHOWN {
        words.push(format!("{} more", items.len() - SHOWN));
    }
    words.join(separator)
}
