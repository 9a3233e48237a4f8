//! Files and streams, decompressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::{Error, Log};

const BUFFER_BYTES: usize = 1 << 16;

pub(crate) type Bytes<'a> = Box<dyn BufRead + Send + 'a>;

/// Where a trace comes from.
pub(crate) struct Input<'a> {
    /// What messages call it.
    pub(crate) name: Option<PathBuf>,
    body: Body<'a>,
}

enum Body<'a> {
    /// A regular file, which can be read again.
    File(File),
    Stream(Box<dyn Read + Send + 'a>),
}

impl<'a> Input<'a> {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        if path == Path::new("-") {
            return Ok(Self {
                name: Some("standard input".into()),
                ..Self::stream(io::stdin())
            });
        }
        let body = File::open(path).and_then(|file| match file.metadata()?.is_file() {
            true => Ok(Body::File(file)),
            false => Ok(Body::Stream(Box::new(file))),
        });
        Ok(Self {
            name: Some(path.to_owned()),
            body: body.map_err(|error| Error::from(error).at(Some(path)))?,
        })
    }

    pub(crate) fn stream(stream: impl Read + Send + 'a) -> Self {
        Self {
            name: None,
            body: Body::Stream(Box::new(stream)),
        }
    }

    /// Lets [`bytes`](Self::bytes) be called more than once, one pass after another.
    pub(crate) fn make_rewindable(&mut self) -> Result<(), Error> {
        if let Body::Stream(stream) = &mut self.body {
            let copy = tempfile::tempfile().and_then(|mut copy| {
                io::copy(stream, &mut copy)?;
                Ok(copy)
            });
            self.body = Body::File(copy.map_err(|error| {
                let cause = format!("cannot copy it to a temporary file: {error}");
                Error::from(io::Error::new(error.kind(), cause)).at(self.name.as_deref())
            })?);
        }
        Ok(())
    }

    /// The content from its start, and whether it was gzipped.
    pub(crate) fn bytes(&mut self, log: &Log) -> io::Result<(Bytes<'a>, bool)> {
        let inner: Box<dyn Read + Send> = match &mut self.body {
            Body::File(file) => {
                file.rewind()?;
                log.expect_bytes(file.metadata()?.len());
                Box::new(file.try_clone()?)
            }
            Body::Stream(stream) => std::mem::replace(stream, Box::new(io::empty())),
        };
        let log = log.clone();
        let mut counted = Counted { inner, log };
        let mut magic = Vec::new();
        counted.by_ref().take(2).read_to_end(&mut magic)?;
        let compressed = magic == [0x1f, 0x8b];
        let bytes = BufReader::with_capacity(BUFFER_BYTES, Cursor::new(magic).chain(counted));
        if compressed {
            let plain = Gunzip(MultiGzDecoder::new(bytes));
            Ok((
                Box::new(BufReader::with_capacity(BUFFER_BYTES, plain)),
                true,
            ))
        } else {
            Ok((Box::new(bytes), false))
        }
    }
}

struct Counted<R> {
    inner: R,
    log: Log,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.inner.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.inspect(|&count| self.log.add_bytes(count)),
            }
        }
    }
}

/// A decompressor whose errors name gzip as the cause.
struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::UnexpectedEof => {
                    "the gzip stream is truncated: the file ends before its data does".to_owned()
                }
                io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                    format!("the gzip stream is damaged: {error}")
                }
                _ => return error,
            };
            io::Error::new(io::ErrorKind::InvalidData, cause)
        })
    }
}
