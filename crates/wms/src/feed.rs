//! The bytes that the XML parser sees.

use std::io::{self, BufRead, Read};

use gridloom_core::Position;
use gridloom_core::records::MAX_LINE_BYTES;
use gridloom_core::text::{Decoder, decode};

const STEP: usize = 1 << 16;

/// Serves any encoding as UTF-8, knows the line and column, and bounds the size of one event.
#[derive(Debug)]
pub(crate) struct Feed<R> {
    inner: Decoder<R>,
    text: Vec<u8>,
    served: usize,
    /// `position` is that of `text[counted]`.
    counted: usize,
    position: Position,
    after_return: bool,
    event_bytes: usize,
}

#[inline]
fn count_characters(utf8: &[u8]) -> u64 {
    match utf8.is_ascii() {
        true => utf8.len() as u64,
        false => utf8.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64,
    }
}

impl<R: BufRead> Feed<R> {
    pub(crate) fn new(inner: R) -> Self {
        Self {
            inner: Decoder::new(inner),
            text: Vec::new(),
            served: 0,
            counted: 0,
            position: Position::new(1, 1),
            after_return: false,
            event_bytes: 0,
        }
    }

    /// Notes that an event starts, and says where.
    #[inline]
    pub(crate) fn start_event(&mut self) -> Position {
        self.event_bytes = 0;
        self.count();
        // The line break between two tasks is not worth an event.
        while let Some(&byte @ (b' ' | b'\t' | b'\r' | b'\n')) = self.text.get(self.served) {
            let Position { line, column, .. } = self.position;
            self.position = match byte {
                b'\n' if self.after_return => self.position,
                b'\n' | b'\r' => Position::new(line + 1, 1),
                _ => Position::new(line, column + 1),
            };
            self.after_return = byte == b'\r';
            self.served += 1;
        }
        self.counted = self.served;
        self.position
    }

    /// The text that can be had without reading more.
    #[inline]
    pub(crate) fn ready(&self) -> &[u8] {
        &self.text[self.served..]
    }

    /// Passes the first `length` bytes of an event, which hold no line break.
    #[inline]
    pub(crate) fn pass_within_line(&mut self, length: usize) {
        self.position.column += count_characters(&self.ready()[..length]);
        self.served += length;
        (self.counted, self.after_return) = (self.served, false);
    }

    #[inline]
    fn count(&mut self) {
        let text = &self.text[self.counted..self.served];
        let Some(&last) = text.last() else { return };
        let mut line_start = 0;
        for at in memchr::memchr2_iter(b'\n', b'\r', text) {
            let after_return = at
                .checked_sub(1)
                .map_or(self.after_return, |i| text[i] == b'\r');
            self.position.line += u64::from(text[at] == b'\r' || !after_return);
            self.position.column = 1;
            line_start = at + 1;
        }
        self.position.column += count_characters(&text[line_start..]);
        self.after_return = last == b'\r';
        self.counted = self.served;
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        if self.event_bytes > MAX_LINE_BYTES {
            let limit = MAX_LINE_BYTES >> 20;
            let cause = format!("a tag, comment or text is longer than the limit of {limit} MiB");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        self.count();
        self.text.clear();
        (self.served, self.counted) = (0, 0);
        let chunk = self.inner.fill_buf()?;
        self.text.extend_from_slice(&chunk[..chunk.len().min(STEP)]);
        self.inner.consume(self.text.len());
        // Reading on to the end of a tag leaves no character cut in two.
        if self.text.last().is_some_and(|&last| last != b'>') {
            let mut rest = (&mut self.inner).take(MAX_LINE_BYTES as u64);
            rest.read_until(b'>', &mut self.text)?;
        }
        if !self.text.is_ascii() {
            // iSPD declares ISO-8859-1 and writes in its platform's encoding, so either may come.
            let pieces = self.text.utf8_chunks();
            let pieces = pieces.flat_map(|piece| [piece.valid().into(), decode(piece.invalid())]);
            self.text = pieces.collect::<String>().into_bytes();
        }
        Ok(())
    }
}

impl<R: BufRead> BufRead for Feed<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.served == self.text.len() {
            self.refill()?;
        }
        Ok(&self.text[self.served..])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.served += amount;
        self.event_bytes += amount;
    }
}

impl<R: BufRead> Read for Feed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
