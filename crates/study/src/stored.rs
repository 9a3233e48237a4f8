//! Results in the two forms that hold them whole, and that every later release reads: JSON and XML.

use std::fmt::Display;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use gridloom_text::{files, read_to_string};
use serde::{Deserialize, Serialize, Serializer};

use crate::error::too_new;
use crate::{Error, Results, xml};

const FORMAT: &str = "gridloom-study-results";
const FORMAT_VERSION: u64 = 1;
const MAX_JSON_BYTES: u64 = 4 << 30;

/// Opens the results in JSON, so that a reader can refuse a format that it does not know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Stamp;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let header = Header {
            format: FORMAT.to_owned(),
            version: FORMAT_VERSION,
        };
        header.serialize(serializer)
    }
}

impl Results {
    /// Reads a file of results in JSON or XML, whichever it holds. `-` is standard input.
    ///
    /// # Errors
    /// If it cannot be read, holds no such results, contradicts itself, or is from a later release.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = files::open(path).and_then(|file| read_to_string(file, MAX_JSON_BYTES));
        let text = text.map_err(Error::io(path))?;
        let results = match text.trim_start().starts_with('<') {
            true => Self::read_xml(text.as_bytes()),
            false => Self::from_json(&text),
        };
        results.map_err(|error| match error {
            Error::Text(faults) => faults.with_path(path).into(),
            other => Error::Stored(format!("{}: {other}", path.display())),
        })
    }

    /// Writes everything, as [`read_json`](Self::read_json) reads it.
    ///
    /// # Errors
    /// If writing fails, or the text would be too long to be read back: over 4 GiB.
    pub fn write_json(&self, output: impl Write) -> io::Result<()> {
        let mut output = Bounded {
            inner: output,
            room: MAX_JSON_BYTES,
        };
        serde_json::to_writer_pretty(&mut output, self)?;
        writeln!(output)?;
        output.flush()
    }

    /// Reads results that this or an earlier release wrote as JSON.
    ///
    /// # Errors
    /// If reading fails, the text is not such results, its table disagrees with its sweeps or its
    /// runs, or it is from a later release.
    pub fn read_json(input: impl Read) -> Result<Self, Error> {
        Self::from_json(&read_to_string(BufReader::new(input), MAX_JSON_BYTES).map_err(unreadable)?)
    }

    /// Reads the results in a study file, as this or an earlier release wrote them.
    /// The study before them is passed over, so it may name policies of your own.
    ///
    /// # Errors
    /// As for [`read_json`](Self::read_json), with the place of each fault of form.
    pub fn read_xml(input: impl Read) -> Result<Self, Error> {
        let text = read_to_string(BufReader::new(input), xml::MAX_BYTES).map_err(unreadable)?;
        xml::parse_results(&text)?.restored()
    }

    fn from_json(text: &str) -> Result<Self, Error> {
        if text.trim_start().is_empty() {
            return Err(unreadable("the file is empty"));
        }
        let header: Header = serde_json::from_str(text).map_err(unreadable)?;
        if header.format != FORMAT {
            return Err(unreadable(format_args!(
                "the format is `{}`",
                header.format
            )));
        }
        if header.version > FORMAT_VERSION {
            return Err(Error::Stored(too_new(
                "file of results",
                header.version,
                FORMAT_VERSION,
            )));
        }
        let results: Self = serde_json::from_str(text).map_err(unreadable)?;
        results.restored()
    }

    fn restored(self) -> Result<Self, Error> {
        let altered = |fault| Error::Stored(format!("these results have been altered: {fault}"));
        self.checked().map(Self::with_rejections).map_err(altered)
    }
}

fn unreadable(cause: impl Display) -> Error {
    Error::Stored(format!("cannot read a study's results: {cause}"))
}

/// Refuses to write more than the readers take.
struct Bounded<W> {
    inner: W,
    room: u64,
}

impl<W: Write> Write for Bounded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() as u64 > self.room {
            let refusal =
                "the results are longer than the limit of 4 GiB of JSON; keep fewer metrics";
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, refusal));
        }
        let written = self.inner.write(bytes)?;
        self.room -= written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writing_stops_just_past_the_limit() {
        let mut output = Bounded {
            room: 5,
            inner: Vec::new(),
        };
        output.write_all(b"123").unwrap();
        output.write_all(b"45").unwrap();
        let refusal = output.write_all(b"6").unwrap_err();
        assert_eq!(
            (refusal.kind(), &output.inner[..]),
            (io::ErrorKind::FileTooLarge, &b"12345"[..])
        );
    }
}
