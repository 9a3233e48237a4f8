//! Writes WMS.

use std::io::Write;

use gridloom_core::records::MAX_NUMBER;
use gridloom_core::xml;

use crate::task::{field_index, is_name};
use crate::{Error, FIELDS, Header, Record};

const OPENING: &str = r#"<?xml version="1.0" encoding="ISO-8859-1" standalone="no"?>
<!DOCTYPE system SYSTEM "iSPDcarga.dtd">
<system>
<trace>
"#;

/// A streaming writer of WMS in the layout that iSPD reads: five lines of header, one line per
/// task, two closing lines. The text is ASCII, with references for other characters.
///
/// It writes once per task, so wrap a file in a [`BufWriter`](std::io::BufWriter).
#[derive(Debug)]
#[must_use = "the document is whole only after `finish`"]
pub struct Writer<W> {
    inner: W,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(mut inner: W, header: &Header) -> Result<Self, Error> {
        let mut tag = start_tag(OPENING, "format");
        tag.set("kind", checked("kind", header.kind.as_str())?);
        write_line(&mut inner, tag)?;
        Ok(Self { inner })
    }

    /// Writes one task.
    ///
    /// # Errors
    /// If writing fails, a number is negative or not finite, or a name holds a control
    /// character that XML forbids.
    pub fn write_record(&mut self, record: &Record) -> Result<(), Error> {
        for (field, label) in [("id", &record.id), ("usr", &record.user)] {
            checked(field, label.as_text().unwrap_or_default())?;
        }
        let mut tag = start_tag("", "task");
        tag.set("id", &record.id);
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
            tag.set_number(
                FIELDS[index],
                number.unwrap_or(record.extras.unknown_at(index)),
            );
        }
        tag.set("usr", &record.user);
        for (at, (name, value)) in record.other_attributes.iter().enumerate() {
            let repeats = record.other_attributes[..at].iter().any(|(n, _)| n == name);
            if repeats || !is_name(name) || field_index(name).is_some() {
                let cause = "it needs an XML name of its own";
                return Err(Error::unwritable("the attribute", name, cause));
            }
            tag.set(name, checked(name, value)?);
        }
        write_line(&mut self.inner, tag)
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

/// Each line has an XML writer of its own, so that memory does not grow with the file.
#[inline]
fn start_tag(prolog: &'static str, name: &str) -> xml::Writer {
    let mut tag = xml::Writer::new(prolog, 0).with_ascii_only();
    tag.open(name);
    tag
}

/// Ends the tag with a space before `/>`, as iSPD does.
#[inline]
fn write_line(out: &mut impl Write, tag: xml::Writer) -> Result<(), Error> {
    let mut line = tag.finish();
    line.truncate(line.len() - "/>\n".len());
    line.push_str(" />\n");
    Ok(out.write_all(line.as_bytes())?)
}

/// `text`, unless the XML writer would have to replace one of its characters.
#[inline]
fn checked<'t>(field: &str, text: &'t str) -> Result<&'t str, Error> {
    let is_control = |c| c < ' ' && !matches!(c, '\t' | '\n' | '\r');
    match text.contains(|c| is_control(c) || matches!(c, '\u{fffe}' | '\u{ffff}')) {
        true => Err(Error::unwritable(
            field,
            text,
            "XML cannot hold its control character",
        )),
        false => Ok(text),
    }
}
