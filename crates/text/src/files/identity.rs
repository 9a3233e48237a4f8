//! Which file a path names, however it is spelt or linked.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::is_standard_stream;

/// An ordinary file, or the place where one would be made. Pipes and devices have no identity,
/// because writing to them destroys nothing.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
    Place(PathBuf),
}

impl Identity {
    pub(super) fn of_input(path: &Path) -> Option<Self> {
        match is_standard_stream(path) {
            true => Self::of_stream(io::stdin()),
            false => Self::of_file(path, &path.metadata().ok()?),
        }
    }

    pub(super) fn of_output(path: &Path) -> Option<Self> {
        match is_standard_stream(path) {
            true => Self::of_stream(io::stdout()),
            false => Self::of_path(path),
        }
    }

    fn of_path(path: &Path) -> Option<Self> {
        if let Ok(metadata) = path.metadata() {
            return Self::of_file(path, &metadata);
        }
        let target = follow_links(path);
        let folder = Path::new(".").join(target.parent()?).canonicalize().ok()?;
        Some(Self::Place(folder.join(target.file_name()?)))
    }

    #[cfg(unix)]
    fn of_file(_path: &Path, metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.is_file().then(|| Self::Inode {
            device: metadata.dev(),
            number: metadata.ino(),
        })
    }

    #[cfg(not(unix))]
    fn of_file(path: &Path, metadata: &Metadata) -> Option<Self> {
        let place = path.canonicalize().ok().filter(|_| metadata.is_file());
        place.map(Self::Place)
    }

    /// The file to which the shell has redirected a standard stream.
    #[cfg(unix)]
    fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        let file = fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
        Self::of_file(Path::new("-"), &file.metadata().ok()?)
    }

    #[cfg(not(unix))]
    fn of_stream<S>(_stream: S) -> Option<Self> {
        None
    }
}

/// Whether writing to `output` would change the file that `input` names, by any link or spelling.
/// `-` is the file, if any, to which standard input or output has been redirected.
pub fn is_same_file(input: &Path, output: &Path) -> bool {
    Identity::of_input(input).is_some_and(|input| Some(input) == Identity::of_output(output))
}

/// Where a chain of symbolic links ends, even if there is no file there yet.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    /// As on Linux. Only a loop is longer.
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            break;
        };
        path.pop();
        path.push(target);
    }
    path
}
