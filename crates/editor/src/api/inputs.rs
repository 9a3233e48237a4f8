//! The files that a run reads, and whether they have changed since it began.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::folder::{Folder, stamp};

/// A larger file is judged by its size and date, since the page asks every few seconds.
const MAX_COMPARED_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
enum State {
    Missing,
    Content(Option<String>),
    Large(u64, Option<SystemTime>),
}

impl State {
    fn of(folder: &Folder, file: &Path) -> Self {
        // The file may have become a link or a pipe since it was checked.
        let found = folder
            .file(folder.root(), file)
            .ok()
            .and_then(|file| Some((file.metadata().ok()?, file)));
        match found {
            Some((about, _)) if about.len() > MAX_COMPARED_BYTES => {
                Self::Large(about.len(), about.modified().ok())
            }
            Some((_, file)) => Self::Content(stamp(&[folder.read(&file).ok().flatten()])),
            None => Self::Missing,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Inputs(BTreeMap<PathBuf, State>);

impl Inputs {
    /// Notes a file, before it is read.
    pub(super) fn add(&mut self, folder: &Folder, file: PathBuf) {
        self.0
            .entry(file)
            .or_insert_with_key(|file| State::of(folder, file));
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// The names of those that are not as they were.
    pub(super) fn changed(&self, folder: &Folder) -> Vec<String> {
        let changed = self
            .0
            .iter()
            .filter(|(file, state)| State::of(folder, file) != **state);
        changed.map(|(file, _)| folder.relative(file)).collect()
    }
}
