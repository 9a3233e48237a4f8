//! Opening inputs, and finding the way between folders.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use gridloom_core::text::read_to_string;

/// The file at `path`, or standard input if that is `-`.
pub(crate) fn open(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    Ok(match path == Path::new("-") {
        true => Box::new(BufReader::new(io::stdin())),
        false => Box::new(BufReader::new(File::open(path)?)),
    })
}

/// Its whole text, in any encoding.
pub(crate) fn read_text(path: &Path, max_bytes: u64) -> io::Result<String> {
    read_to_string(open(path)?, max_bytes)
}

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
