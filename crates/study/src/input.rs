//! Inputs, known by the hash of their content.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::Error;

/// Something that results depend on. Stored runs are reused only while its content is the same.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    name: String,
    sha256: String,
    file: Option<(PathBuf, Stamp)>,
}

/// A file's length and time of change, which are cheap to check after every run.
type Stamp = (u64, Option<SystemTime>);

impl Input {
    /// An input held in memory, such as a setting or the revision of your own code.
    pub fn new(name: impl Into<String>, content: impl AsRef<[u8]>) -> Self {
        Self {
            name: name.into(),
            sha256: sha256(content.as_ref()),
            file: None,
        }
    }

    /// The file at `path`, as it is now. Results call it `name`, so that it may move. If it
    /// changes while a study runs, the runs that use it fail.
    ///
    /// # Errors
    /// If it cannot be read, or is a pipe or a device, which could not be read again.
    pub fn file(name: impl Into<String>, path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let stamp = stamp(path).map_err(Error::io(path))?;
        Ok(Self {
            name: name.into(),
            sha256: hash_file(path).map_err(Error::io(path))?,
            file: Some((path.to_owned(), stamp)),
        })
    }

    /// What results call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The SHA-256 of its content, as `sha256sum` prints it.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.file.as_ref().is_some_and(|(path, before)| {
            stamp(path).ok() != Some(*before) && hash_file(path).ok().as_ref() != Some(&self.sha256)
        })
    }
}

fn stamp(path: &Path) -> io::Result<Stamp> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        let message = "the input of a study must be an ordinary file";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok((metadata.len(), metadata.modified().ok()))
}

fn hash_file(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            return Ok(hex(&hasher.finalize()));
        }
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
