//! The hidden files of unfinished outputs, listed so that an interrupted program can remove them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Hidden files are made, renamed and removed only under this lock, so the list is never behind.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the hidden file of every unfinished [`OutputFile`](super::OutputFile), and calls `exit`,
/// which should end the process. Until that returns, no other thread can start or commit a file.
///
/// A signal ends a process without dropping anything. To leave nothing behind after Ctrl-C, call
/// this from the thread that waits for signals.
pub fn discard_unfinished<T>(exit: impl FnOnce() -> T) -> T {
    let mut paths = unfinished();
    for path in std::mem::take(&mut *paths) {
        let _ = fs::remove_file(path);
    }
    exit()
}

/// A hidden file beside its target, which is removed unless it is committed.
#[derive(Debug)]
pub(super) struct Partial {
    path: PathBuf,
    target: PathBuf,
}

impl Partial {
    pub(super) fn create(target: PathBuf) -> io::Result<(File, Self)> {
        // Absolute paths stay right if the program changes its working folder.
        let target = std::path::absolute(target)?;
        let mut paths = unfinished();
        // Made this way, the file has the user's usual permissions, as a shared folder needs.
        let (file, path) = tempfile::Builder::new()
            .prefix(".gridloom-")
            .suffix(".partial")
            .make_in(target.parent().unwrap_or(Path::new(".")), |path| {
                File::create_new(path)
            })?
            .keep()?;
        paths.insert(path.clone());
        Ok((file, Self { path, target }))
    }

    pub(super) fn commit(&self) -> io::Result<()> {
        let mut paths = unfinished();
        fs::rename(&self.path, &self.target)?;
        paths.remove(&self.path);
        Ok(())
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        let mut paths = unfinished();
        if paths.remove(&self.path) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
