//! Writes WMS.

use std::io::Write;

use gridloom_core::Label;
use gridloom_core::records::MAX_NUMBER;
use gridloom_core::records::support::{push_real, push_whole};

use crate::task::{field_index, is_name};
use crate::{Error, FIELDS, Header, Record};

const OPENING: &str = r#"<?xml version="1.0" encoding="ISO-8859-1" standalone="no"?>
<!DOCTYPE system SYSTEM "iSPDcarga.dtd">
<system>
<trace>
<format kind=""#;

/// A streaming writer of WMS in the layout that iSPD reads: five lines of header, one line per
/// task, two closing lines. The text is ASCII, with references for other characters.
///
/// It writes once per task, so wrap a file in a [`BufWriter`](std::io::BufWriter).
#[derive(Debug)]
#[must_use = "the document is whole only after `finish`"]
pub struct Writer<W> {
    inner: W,
    line: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(mut inner: W, header: &Header) -> Result<Self, Error> {
        let mut line = OPENING.as_bytes().to_vec();
        push_text(&mut line, "kind", header.kind.as_str())?;
        line.extend_from_slice(b"\" />\n");
        inner.write_all(&line)?;
        Ok(Self { inner, line })
    }

    /// Writes one task.
    ///
    /// # Errors
    /// If writing fails, a number is negative or not finite, or a name holds a control
    /// character that XML forbids.
    pub fn write_record(&mut self, record: &Record) -> Result<(), Error> {
        let line = &mut self.line;
        line.clear();
        line.extend_from_slice(b"<task id=\"");
        push_label(line, "id", &record.id)?;
        let numbers = [
            (1, record.arrival),
            (2, record.status.map(f64::from)),
            (3, record.computing_size),
            (4, record.communication_size),
        ];
        for (index, number) in numbers {
            if let Some(number) = number.filter(|number| !(0.0..=MAX_NUMBER).contains(number)) {
                let cause = "a number must lie between 0 and 1e30";
                return Err(Error::unwritable(FIELDS[index], number, cause));
            }
            next_attribute(line, FIELDS[index]);
            push_real(line, number.unwrap_or(record.extras.unknown_at(index)));
        }
        next_attribute(line, "usr");
        push_label(line, "usr", &record.user)?;
        for (at, (name, value)) in record.other_attributes.iter().enumerate() {
            let repeats = record.other_attributes[..at].iter().any(|(n, _)| n == name);
            if repeats || !is_name(name) || field_index(name).is_some() {
                let cause = "it needs an XML name of its own";
                return Err(Error::unwritable("the attribute", name, cause));
            }
            next_attribute(line, name);
            push_text(line, name, value)?;
        }
        line.extend_from_slice(b"\" />\n");
        Ok(self.inner.write_all(line)?)
    }

    /// Closes the document, flushes, and returns the wrapped writer.
    ///
    /// # Errors
    /// If writing fails.
    pub fn finish(mut self) -> Result<W, Error> {
        self.inner.write_all(b"</trace>\n</system>\n")?;
        self.inner.flush()?;
        Ok(self.inner)
    }
}

/// Closes one attribute's value and opens the next one's.
#[inline]
fn next_attribute(line: &mut Vec<u8>, name: &str) {
    line.extend_from_slice(b"\" ");
    line.extend_from_slice(name.as_bytes());
    line.extend_from_slice(b"=\"");
}

fn push_label(line: &mut Vec<u8>, field: &str, label: &Label) -> Result<(), Error> {
    if let Some(number) = label.as_number() {
        push_whole(line, number);
    }
    push_text(line, field, label.as_text().unwrap_or_default())
}

fn push_text(line: &mut Vec<u8>, field: &str, text: &str) -> Result<(), Error> {
    for character in text.chars() {
        match character {
            '&' => line.extend_from_slice(b"&amp;"),
            '<' => line.extend_from_slice(b"&lt;"),
            '>' => line.extend_from_slice(b"&gt;"),
            '"' => line.extend_from_slice(b"&quot;"),
            ' '..='~' => line.push(character as u8),
            '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}' => {
                let cause = "XML cannot hold its control character";
                return Err(Error::unwritable(field, text, cause));
            }
            _ => write!(line, "&#{};", u32::from(character))?,
        }
    }
    Ok(())
}
