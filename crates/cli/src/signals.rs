//! Leaves no unfinished file behind when the program is told to stop.

use std::{fs, io, thread};

use gridloom::core::output::discard_unfinished;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Starts the thread that cleans up after a signal. The process then dies of that signal, so a
/// shell or a batch system sees why it ended.
pub(crate) fn watch() -> io::Result<()> {
    let hangup = hangup_is_fatal().then_some(SIGHUP);
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            let _ = discard_unfinished(|| emulate_default_handler(signal));
        }
    })?;
    Ok(())
}

/// Under `nohup` a hangup is ignored, and must stay so. Only Linux says this without unsafe code.
fn hangup_is_fatal() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & 1 << (SIGHUP - 1) == 0)
}
