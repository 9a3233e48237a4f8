//! Writes WMS.

use std::io::Write;

use gridloom_core::records::MAX_NUMBER;
use gridloom_core::xml;

use crate::task::{field_index, is_name};
use crate::{Error, FIELDS, Header, Label, Record};

const OPENING: &str = r#"<?xml version="1.0" encoding="ISO-8859-1" standalone="no"?>
<!DOCTYPE system SYSTEM "iSPDcarga.dtd">
<system>
<trace>
"#;

const BATCH: usize = 256;

/// A streaming writer of WMS in the layout that iSPD reads: five lines of header, one line per
/// task, two closing lines. The text is ASCII, with references for other characters.
///
/// It passes tasks on a few hundred at a time, so its memory does not grow with the file.
#[derive(Debug)]
#[must_use = "the document is whole only after `finish`"]
pub struct Writer<W> {
    inner: W,
    /// The elements that have not been passed on yet, and how many they are.
    batch: xml::Writer,
    held: usize,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(inner: W, header: &Header) -> Result<Self, Error> {
        check_text("kind", header.kind.as_str())?;
        let mut writer = Self {
            inner,
            batch: new_batch(OPENING),
            held: 0,
        };
        writer.batch.empty("format", &[("kind", &header.kind)]);
        writer.pass_on()?;
        Ok(writer)
    }

    /// Writes one task.
    ///
    /// # Errors
    /// If writing fails, a number is negative or not finite, or a name holds a control
    /// character that XML forbids.
    pub fn write_record(&mut self, record: &Record) -> Result<(), Error> {
        check(record)?;
        let task = self.batch.open("task");
        set_label(task, "id", &record.id);
        for (index, number) in numbers(record) {
            task.set_number(
                FIELDS[index],
                number.unwrap_or(record.extras.unknown_at(index)),
            );
        }
        set_label(task, "usr", &record.user);
        for (name, value) in &record.other_attributes {
            task.set_text(name, value);
        }
        task.close();
        self.held += 1;
        if self.held == BATCH {
            self.pass_on()?;
        }
        Ok(())
    }

    /// Writes the batch, with a space before each `/>`, as iSPD has it.
    fn pass_on(&mut self) -> Result<(), Error> {
        self.held = 0;
        let text = std::mem::replace(&mut self.batch, new_batch("")).finish();
        let (mut spaced, mut start) = (Vec::with_capacity(text.len() + BATCH), 0);
        for end in memchr::memmem::find_iter(text.as_bytes(), "/>") {
            spaced.extend_from_slice(&text.as_bytes()[start..end]);
            spaced.push(b' ');
            start = end;
        }
        spaced.extend_from_slice(&text.as_bytes()[start..]);
        Ok(self.inner.write_all(&spaced)?)
    }

    /// Closes the document, flushes, and returns the wrapped writer.
    ///
    /// # Errors
    /// If writing fails.
    pub fn finish(mut self) -> Result<W, Error> {
        if self.held > 0 {
            self.pass_on()?;
        }
        self.inner.write_all(b"</trace>\n</system>\n")?;
        self.inner.flush()?;
        Ok(self.inner)
    }
}

fn new_batch(prolog: &'static str) -> xml::Writer {
    xml::Writer::new(prolog, 0).with_ascii_only()
}

/// Each numeric attribute, with its index in [`FIELDS`].
#[inline]
fn numbers(record: &Record) -> [(usize, Option<f64>); 4] {
    [
        (1, record.arrival),
        (2, record.status.map(f64::from)),
        (3, record.computing_size),
        (4, record.communication_size),
    ]
}

#[inline]
fn set_label(task: &mut xml::Writer, name: &str, label: &Label) {
    match label.as_number() {
        Some(number) => task.set_whole(name, number),
        None => task.set_text(name, label.as_text().unwrap_or_default()),
    };
}

/// Refuses a task that would not read back, before any of it is written.
#[inline]
fn check(record: &Record) -> Result<(), Error> {
    check_text("id", record.id.as_text().unwrap_or_default())?;
    for (index, number) in numbers(record) {
        if let Some(number) = number.filter(|number| !(0.0..=MAX_NUMBER).contains(number)) {
            let cause = "a number must lie between 0 and 1e30";
            return Err(Error::unwritable(FIELDS[index], number, cause));
        }
    }
    check_text("usr", record.user.as_text().unwrap_or_default())?;
    for (at, (name, value)) in record.other_attributes.iter().enumerate() {
        let repeats = record.other_attributes[..at].iter().any(|(n, _)| n == name);
        if repeats || !is_name(name) || field_index(name).is_some() {
            let cause = "it needs an XML name of its own";
            return Err(Error::unwritable("the attribute", name, cause));
        }
        check_text(name, value)?;
    }
    Ok(())
}

#[inline]
fn check_text(field: &str, text: &str) -> Result<(), Error> {
    let is_control = |c| c < ' ' && !matches!(c, '\t' | '\n' | '\r');
    if text.contains(|c| is_control(c) || matches!(c, '\u{fffe}' | '\u{ffff}')) {
        let cause = "XML cannot hold its control character";
        return Err(Error::unwritable(field, text, cause));
    }
    Ok(())
}
