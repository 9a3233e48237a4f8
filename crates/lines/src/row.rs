//! The fields of one line, as typed values.

use gridloom_core::text::decode;
use gridloom_core::text::number::{explain_number, parse_real, to_whole};
use gridloom_core::{Interner, Position};

use crate::edges::Edges;
use crate::{Error, Extras, Label, Layout, Line, Malformed};

const MINUS_ONE: u64 = u16::from_le_bytes(*b"-1") as u64;

/// The fields in which a value that cannot be read is unknown, and no fault of the record.
#[derive(Debug, Default)]
pub(super) struct OptionalFields {
    pub(super) indices: Vec<usize>,
    /// The first such value in the current record.
    pub(super) odd_value: Option<Box<Malformed>>,
}

/// The fields of one record. A field that is absent, empty or negative is `None`.
///
/// The first fault is kept until the line has been read, so that the common case tests for none.
#[derive(Debug)]
pub struct Row<'a> {
    pub(super) line: Line<'a>,
    pub(super) edges: &'a Edges,
    pub(super) layout: &'static Layout,
    pub(super) names: &'a mut Interner,
    pub(super) negatives: &'a mut Vec<(usize, f64)>,
    pub(super) fault: Option<Box<Malformed>>,
    pub(super) optional: &'a mut OptionalFields,
}

impl<'a> Row<'a> {
    /// Reads -1 and short whole numbers, which are nearly all of a log, and leaves the rest
    /// to `general`.
    #[inline]
    fn field<T>(
        &mut self,
        index: usize,
        from_whole: impl FnOnce(u32) -> T,
        general: impl FnOnce(&mut Self, usize) -> Option<T>,
    ) -> Option<T> {
        let (start, end) = self.edges.span(index);
        let length = end.wrapping_sub(start);
        let word = self.line.padded[start..start + 8].try_into();
        let word = u64::from_le_bytes(word.expect("the slice has eight bytes"));
        // One comparison: the length alone would often be mispredicted.
        if (length as u64) << 16 | word & 0xffff == 2 << 16 | MINUS_ONE {
            return None;
        }
        match parse_digits(word, length) {
            Some(whole) => Some(from_whole(whole)),
            None => general(self, index),
        }
    }

    /// Field `index` as a real number.
    #[inline]
    pub(crate) fn real(&mut self, index: usize) -> Option<f64> {
        self.field(index, f64::from, Self::any_real)
    }

    /// Field `index` as a whole number.
    #[inline]
    pub(crate) fn whole(&mut self, index: usize) -> Option<u64> {
        self.field(index, u64::from, Self::any_whole)
    }

    /// Field `index` as a whole number of 32 bits.
    #[inline]
    pub(crate) fn count(&mut self, index: usize) -> Option<u32> {
        self.field(index, u32::from, Self::any_count)
    }

    /// Field `index` as a name. Only -1 is unknown.
    // Left to itself, the compiler calls this for each name, which adds 90 instructions to a line.
    #[inline(always)]
    pub(crate) fn label(&mut self, index: usize) -> Option<Label> {
        // A leading zero makes digits a name, not a number.
        let (start, end) = self.edges.span(index);
        if self.line.padded[start] == b'0' && end > start + 1 {
            return self.any_label(index);
        }
        self.field(index, |n| u64::from(n).into(), Self::any_label)
    }

    fn text(&self, index: usize) -> &'a [u8] {
        let (start, end) = self.edges.span(index);
        &self.line.padded[start..end]
    }

    #[inline(never)]
    fn any_real(&mut self, index: usize) -> Option<f64> {
        let text = self.text(index);
        match parse_real(text) {
            Some(value) if value >= 0.0 => return Some(value),
            Some(-1.0) => {}
            Some(value) => self.negatives.push((index, value)),
            None if text.is_empty() => {}
            None => self.refuse(index, explain_number(&decode(text))),
        }
        None
    }

    #[inline(never)]
    fn any_whole(&mut self, index: usize) -> Option<u64> {
        if let Ok(whole) = decode(self.text(index)).parse() {
            return Some(whole);
        }
        let whole = to_whole(self.any_real(index)?);
        if whole.is_none() {
            self.refuse(index, "a whole number below 2^64");
        }
        whole
    }

    #[inline(never)]
    fn any_count(&mut self, index: usize) -> Option<u32> {
        let count = to_whole(self.any_real(index)?).and_then(|whole| whole.try_into().ok());
        if count.is_none() {
            self.refuse(index, "a whole number below 2^32");
        }
        count
    }

    #[inline(never)]
    fn any_label(&mut self, index: usize) -> Option<Label> {
        let text = self.text(index);
        (!spells_unknown(text)).then(|| self.names.label(&decode(text)))
    }

    #[cold]
    fn refuse(&mut self, index: usize, expected: &str) {
        let position = self.position(self.edges.span(index).0);
        let field = format!("field {} ({})", index + 1, self.layout.fields[index]);
        let fault = Malformed::in_field(position, &field, expected, &decode(self.text(index)));
        let first = match self.optional.indices.contains(&index) {
            true => &mut self.optional.odd_value,
            false => &mut self.fault,
        };
        first.get_or_insert(Box::new(fault));
    }

    fn position(&self, offset: usize) -> Position {
        let before = decode(&self.line.padded[..offset]).chars().count();
        Position::new(self.line.number, before as u64 + 1)
    }

    /// Puts what lies beside the fields in `extras`, and reports the first fault.
    #[inline]
    pub(crate) fn finish(self, extras: &mut Extras) -> Result<(), Error> {
        let is_whole = self.edges.fields == self.layout.fields.len();
        if is_whole && self.fault.is_none() && self.negatives.is_empty() {
            return Ok(());
        }
        self.finish_irregular(extras)
    }

    #[inline(never)]
    fn finish_irregular(self, extras: &mut Extras) -> Result<(), Error> {
        /// A line that stops before the run time says nothing of a job.
        const FEWEST_FIELDS: usize = 4;
        let (found, wanted) = (self.edges.fields, self.layout.fields.len());
        extras.negatives.append(self.negatives);
        if let Some(fault) = self.fault {
            return Err(Error::Malformed(fault));
        }
        if found < FEWEST_FIELDS {
            let field = format!("field {} ({})", found + 1, self.layout.fields[found]);
            let end = self.position(self.line.len);
            return Err(Malformed::in_field(end, &field, "a number", "").into());
        }
        if found > wanted {
            let tail = &self.line.bytes()[self.edges.span(wanted).0..];
            let tail = decode(tail);
            extras.tail.push_str(tail.trim_matches(|c| c <= ' '));
        }
        Ok(())
    }
}

/// Whether a name field says "unknown", as the formats do or as a data frame rewrites it.
pub(super) fn spells_unknown(text: &[u8]) -> bool {
    matches!(text, b"" | b"-1" | b"-1.0")
}

/// The value of the first `length` bytes of `word`, if they are one to eight digits.
#[inline]
fn parse_digits(word: u64, length: usize) -> Option<u32> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    if length.wrapping_sub(1) >= 8 {
        return None;
    }
    // The shift drops what follows the number and gives it leading zeros.
    let digits = (word ^ (EACH * 0x30)) << (64 - 8 * length);
    if (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80) != 0 {
        return None;
    }
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as u32)
}
