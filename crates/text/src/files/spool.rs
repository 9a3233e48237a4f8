//! A copy of a pipe, so that it can be read more than once.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// Keeps what has been read of a stream, so that any number of readers can each read all of it.
///
/// Only what some reader has asked for is copied, so a reader that refuses an endless stream ends
/// the copying too. The copy is a temporary file without a name, which vanishes however the
/// process ends.
///
/// ```
/// let spool = gridloom_text::files::Spool::new(&b"read twice"[..])?;
/// for _ in 0..2 {
///     assert_eq!(std::io::read_to_string(spool.reader())?, "read twice");
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Spool<R>(Arc<Mutex<Shared<R>>>);

/// One pass over a [`Spool`], from its start. It has no buffer of its own.
pub struct SpoolReader<R> {
    spool: Spool<R>,
    position: u64,
}

struct Shared<R> {
    /// `None` once it has ended: a terminal would wait for more if it were read again.
    stream: Option<R>,
    copy: File,
    length: u64,
    max_bytes: u64,
    /// Set when bytes were taken from the stream and could not be kept.
    failure: Option<(io::ErrorKind, String)>,
}

impl<R: Read> Spool<R> {
    /// Wraps `stream`, of which up to 16 GiB can be read.
    ///
    /// # Errors
    /// If no temporary file can be made.
    pub fn new(stream: R) -> io::Result<Self> {
        Self::with_limit(stream, 16 << 30)
    }

    /// Wraps `stream`, of which up to `max_bytes` can be read.
    ///
    /// # Errors
    /// If no temporary file can be made.
    pub fn with_limit(stream: R, max_bytes: u64) -> io::Result<Self> {
        let copy = tempfile::tempfile().map_err(|e| io::Error::new(e.kind(), cannot_copy(&e)))?;
        Ok(Self(Arc::new(Mutex::new(Shared {
            stream: Some(stream),
            copy,
            length: 0,
            max_bytes,
            failure: None,
        }))))
    }

    /// A new pass over the stream.
    pub fn reader(&self) -> SpoolReader<R> {
        SpoolReader {
            spool: Self(Arc::clone(&self.0)),
            position: 0,
        }
    }
}

fn cannot_copy(error: &io::Error) -> String {
    format!("cannot copy the stream to a temporary file: {error}")
}

impl<R: Read> Shared<R> {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some((kind, cause)) = &self.failure {
            return Err(io::Error::new(*kind, cause.clone()));
        }
        self.copy.seek(SeekFrom::Start(position))?;
        let is_new = position == self.length && !buffer.is_empty();
        let Some(stream) = self.stream.as_mut().filter(|_| is_new) else {
            return self.copy.read(buffer);
        };
        let count = stream.read(buffer)?;
        self.length += count as u64;
        if count == 0 {
            self.stream = None;
        } else if self.length > self.max_bytes {
            let limit = crate::units::format_count(self.max_bytes);
            let cause =
                format!("the stream is longer than the limit of {limit} bytes; save it to a file");
            self.failure = Some((io::ErrorKind::FileTooLarge, cause));
        } else if let Err(error) = self.copy.write_all(&buffer[..count]) {
            self.failure = Some((error.kind(), cannot_copy(&error)));
        }
        match &self.failure {
            Some((kind, cause)) => Err(io::Error::new(*kind, cause.clone())),
            None => Ok(count),
        }
    }
}

impl<R: Read> Read for SpoolReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut shared = self.spool.0.lock().unwrap_or_else(PoisonError::into_inner);
        let count = shared.read_at(self.position, buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl<R> fmt::Debug for Spool<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spool").finish_non_exhaustive()
    }
}

impl<R> fmt::Debug for SpoolReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpoolReader").field(&self.position).finish()
    }
}
