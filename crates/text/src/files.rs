//! Inputs and outputs by their paths, where `-` is standard input or output.

mod identity;
mod set;
#[cfg(feature = "output")]
mod spool;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

#[cfg(feature = "output")]
pub(crate) use identity::follow_links;
pub use identity::is_same_file;
pub use set::{Conflict, FileSet};
#[cfg(feature = "output")]
pub use spool::{Spool, SpoolReader};

/// Whether `path` is `-`, which stands for standard input or standard output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is `-`, a pipe or a device. Such an input can be read only once, and such an
/// output cannot be taken back. A folder is not a stream, and neither is a path with nothing there.
pub fn is_stream(path: &Path) -> bool {
    is_standard_stream(path)
        || path
            .metadata()
            .is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The file at `path`, or standard input if that is `-`.
///
/// # Errors
/// If the file cannot be opened.
pub fn open(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    Ok(match is_standard_stream(path) {
        true => Box::new(BufReader::new(io::stdin())),
        false => Box::new(BufReader::new(File::open(path)?)),
    })
}

/// The file at `path`, for a reader that does not decompress.
///
/// # Errors
/// If the file cannot be opened or is gzipped. The error names the path.
pub fn open_uncompressed(path: &Path) -> io::Result<BufReader<File>> {
    const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];
    let open = || {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        if file.fill_buf()?.starts_with(&GZIP_MARK) {
            let cause = "the file is gzipped; decompress it, or read it with gridloom-trace";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        Ok(file)
    };
    open().map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}
