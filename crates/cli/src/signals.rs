//! Leaves no unfinished file behind when the program is told to stop.

use std::{fs, io, thread};

use gridloom::core::output::discard_unfinished;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Starts the thread that cleans up after a signal. The process then dies of that signal, so a
/// shell or a batch system sees why it ended.
pub(crate) fn watch() -> io::Result<()> {
    // `nohup`, and a script that starts a job in the background, mean a signal to stay ignored.
    // Where that cannot be known, a hangup is left as it is.
    let ignored = ignored_signals().unwrap_or(1 << (SIGHUP - 1));
    let is_fatal = |signal: &i32| ignored & 1 << (signal - 1) == 0;
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM].into_iter().filter(is_fatal))?;
    thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            let _ = discard_unfinished(|| emulate_default_handler(signal));
        }
    })?;
    Ok(())
}

/// A bit for each signal. Only Linux says this without unsafe code.
fn ignored_signals() -> Option<u128> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
