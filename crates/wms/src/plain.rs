//! A short cut for tasks that are spelt as iSPD and this crate write them.
//!
//! Whatever it does not recognise goes to the XML parser, which alone reports faults. The
//! `readers` benchmark times both, and this is nearly three times as fast.

use gridloom_core::text::number::{parse_real, to_whole};
use gridloom_core::{Interner, Label};

use crate::Record;

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn expect(&mut self, text: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(text)?;
        Some(())
    }

    /// The value of the attribute `name`, if XML takes it as it stands.
    #[inline]
    fn value(&mut self, name: &[u8]) -> Option<&'a [u8]> {
        self.expect(name)?;
        self.expect(b"=\"").or_else(|| self.expect(b" =\""))?;
        let is_special = |&byte: &u8| matches!(byte, ..b' ' | b'"' | b'&' | b'<');
        let value;
        (value, self.0) = self.0.split_at(self.0.iter().position(is_special)?);
        self.expect(b"\"")?;
        Some(value)
    }

    #[inline]
    fn number(&mut self, name: &[u8]) -> Option<Option<f64>> {
        match self.value(name)? {
            b"-1" => Some(None),
            text => parse_real(text).filter(|&number| number >= 0.0).map(Some),
        }
    }
}

/// The task at the start of `text`, and its length. `user` is the previous task's.
#[inline]
pub(crate) fn task(text: &[u8], names: &mut Interner, user: &mut Label) -> Option<(Record, usize)> {
    let mut cursor = Cursor(text);
    let mut task = Record::unnamed();
    task.id = std::str::from_utf8(cursor.value(b"<task id")?).ok()?.into();
    task.arrival = cursor.number(b" arr")?;
    task.status = match cursor.number(b" sts")? {
        Some(code) => Some(to_whole(code)?.try_into().ok()?),
        None => None,
    };
    task.computing_size = cursor.number(b" cpsz")?;
    task.communication_size = cursor.number(b" cmsz")?;
    let name = cursor.value(b" usr")?;
    cursor.expect(b" />").or_else(|| cursor.expect(b"/>"))?;
    if user.as_text().map(str::as_bytes) != Some(name) {
        *user = names.label(std::str::from_utf8(name).ok()?);
    }
    task.user = user.clone();
    Some((task, text.len() - cursor.0.len()))
}
