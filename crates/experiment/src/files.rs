//! Finding the way between the folders of files that name each other.

use std::path::{Component, Path, PathBuf};

/// The folder that holds `file`; empty for the working folder.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// How a file in the folder `from` names the folder `to`, if both exist. The way is relative,
/// so that both may move together, unless they share no more than the root.
pub(crate) fn way_between(from: &Path, to: &Path) -> Option<PathBuf> {
    let real = |folder| Path::new(".").join(folder).canonicalize().ok();
    let (from, to) = (real(from)?, real(to)?);
    let pairs = from.components().zip(to.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    if shared <= 1 && from != to {
        return Some(to);
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    Some(up.chain(to.components().skip(shared)).collect())
}
