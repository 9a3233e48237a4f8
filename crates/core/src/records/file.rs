//! Opens the file of a trace.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::Error;

const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

/// Opens a file that is not compressed. A failure names the path.
pub fn open_file(path: &Path) -> Result<BufReader<File>, Error> {
    let open = || {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        if file.fill_buf()?.starts_with(&GZIP_MARK) {
            let cause = "the file is gzipped; decompress it, or read it with gridloom-trace";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        Ok(file)
    };
    let with_path = |error: io::Error| {
        io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
    };
    open().map_err(with_path)
}
