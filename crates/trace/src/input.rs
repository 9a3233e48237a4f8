//! Files and streams, decompressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use gridloom_core::files::{self, Spool};
use gridloom_core::text::Decoder;

use crate::{Error, Log};

const BUFFER_BYTES: usize = 1 << 16;

pub(crate) type Bytes<'a> = Box<dyn BufRead + Send + 'a>;

/// So much of a file is enough to tell what it is.
const START_BYTES: u64 = 1 << 18;

type Stream<'a> = Box<dyn Read + Send + 'a>;

/// A file or a stream, gzipped or not, that can be looked into before it is read.
///
/// ```
/// let mut input = gridloom_trace::Input::new(&b"latency\n12\n"[..]);
/// assert!(input.start()?.starts_with(b"latency"));
/// assert_eq!(std::io::read_to_string(input.into_bytes()?)?, "latency\n12\n");
/// # Ok::<(), gridloom_trace::Error>(())
/// ```
pub struct Input<'a> {
    /// What messages call it.
    pub(crate) name: Option<PathBuf>,
    body: Body<'a>,
}

enum Body<'a> {
    /// A regular file, which can be read again.
    File(File),
    Stream(Stream<'a>),
    Spool(Spool<Stream<'a>>),
}

impl<'a> Input<'a> {
    /// The file at `path`, or standard input if that is `-`.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let body = match files::is_stream(path) {
            true => files::open(path).map(|stream| Body::Stream(Box::new(stream))),
            false => File::open(path).map(Body::File),
        };
        let is_standard = files::is_standard_stream(path);
        Ok(Self {
            name: Some(if is_standard {
                "standard input".into()
            } else {
                path.into()
            }),
            body: body.map_err(|error| Error::from(error).at(Some(path)))?,
        })
    }

    /// A stream without a name.
    pub fn new(stream: impl Read + Send + 'a) -> Self {
        Self {
            name: None,
            body: Body::Stream(Box::new(stream)),
        }
    }

    /// The whole lines of its first 256 KiB, decompressed, and with UTF-16 turned into UTF-8.
    /// Reading it later still begins with them.
    ///
    /// # Errors
    /// If reading fails. A damaged gzip stream is reported only when it is read in earnest.
    pub fn start(&mut self) -> Result<Vec<u8>, Error> {
        let mut packed = Vec::new();
        let read = self.raw(&Log::default()).and_then(|mut raw| {
            raw.by_ref().take(START_BYTES).read_to_end(&mut packed)?;
            Ok(raw)
        });
        let rest = read.map_err(|error| Error::from(error).at(self.name.as_deref()))?;
        if let Body::Stream(stream) = &mut self.body {
            // A terminal would wait for more if it were read again after its end.
            let more = if packed.len() as u64 == START_BYTES {
                u64::MAX
            } else {
                0
            };
            *stream = Box::new(Cursor::new(packed.clone()).chain(rest.take(more)));
        }
        let mut start = Vec::new();
        let _ = Decoder::new(Input::new(&packed[..]).into_bytes()?)
            .take(START_BYTES)
            .read_to_end(&mut start);
        let is_cut = packed.len().max(start.len()) as u64 == START_BYTES;
        let last_break = start.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
        start.truncate(last_break.filter(|_| is_cut).unwrap_or(start.len()));
        Ok(start)
    }

    /// Its whole content, decompressed, for a reader of something other than a trace.
    ///
    /// # Errors
    /// If reading fails.
    pub fn into_bytes(mut self) -> Result<impl BufRead + Send + 'a, Error> {
        match self.bytes(&Log::default()) {
            Ok((bytes, _)) => Ok(bytes),
            Err(error) => Err(Error::from(error).at(self.name.as_deref())),
        }
    }

    /// Lets [`bytes`](Self::bytes) be called more than once, one pass after another.
    pub(crate) fn make_rewindable(&mut self) -> Result<(), Error> {
        if let Body::Stream(stream) = &mut self.body {
            let spool = Spool::new(std::mem::replace(stream, Box::new(io::empty())));
            let spool = spool.map_err(|error| Error::from(error).at(self.name.as_deref()));
            self.body = Body::Spool(spool?);
        }
        Ok(())
    }

    fn raw(&mut self, log: &Log) -> io::Result<Stream<'a>> {
        Ok(match &mut self.body {
            Body::File(file) => {
                file.rewind()?;
                log.expect_bytes(file.metadata()?.len());
                Box::new(file.try_clone()?)
            }
            Body::Stream(stream) => std::mem::replace(stream, Box::new(io::empty())),
            Body::Spool(spool) => Box::new(spool.reader()),
        })
    }

    /// The content from its start, and whether it was gzipped.
    pub(crate) fn bytes(&mut self, log: &Log) -> io::Result<(Bytes<'a>, bool)> {
        let inner = self.raw(log)?;
        let log = log.clone();
        let mut counted = Counted { inner, log };
        let mut magic = Vec::new();
        // This is all that a reader sees at its first look, so it reaches past a byte-order mark.
        counted.by_ref().take(8).read_to_end(&mut magic)?;
        let compressed = magic.starts_with(&[0x1f, 0x8b]);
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

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Input").field("name", &self.name)).finish_non_exhaustive()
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
