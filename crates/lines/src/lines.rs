//! Splits a stream into lines of bounded length.

use std::io::{self, BufRead, Read};

use gridloom_core::records::{Error, MAX_LINE_BYTES};
use gridloom_core::text::Decoder;

/// Bytes that can be read past the end of any line, so that it can be scanned in whole blocks.
pub(super) const PADDING: usize = 64;
const FIRST_CAPACITY: usize = 1 << 16;

/// A reader of lines that end in LF, CRLF or CR, in any encoding that [`Decoder`] knows.
#[derive(Debug)]
pub struct Lines<R> {
    inner: Decoder<R>,
    buffer: Vec<u8>,
    /// The current line is `start..end`; the unread bytes are `next..filled`.
    start: usize,
    end: usize,
    next: usize,
    filled: usize,
    number: u64,
    exhausted: bool,
}

/// One line, without its ending.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// The line, and then at least [`PADDING`] bytes of no meaning.
    pub(super) padded: &'a [u8],
    pub(super) len: usize,
    /// Its number, from 1.
    pub number: u64,
}

impl<'a> Line<'a> {
    /// The line's bytes.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        &self.padded[..self.len]
    }
}

impl<R: BufRead> Lines<R> {
    /// Wraps `inner`.
    pub fn new(inner: R) -> Self {
        Self {
            inner: Decoder::new(inner),
            buffer: vec![0; FIRST_CAPACITY + PADDING],
            start: 0,
            end: 0,
            next: 0,
            filled: 0,
            number: 0,
            exhausted: false,
        }
    }

    /// The line that [`advance`](Self::advance) last reached.
    #[inline]
    pub fn current(&self) -> Line<'_> {
        Line {
            padded: &self.buffer[self.start..],
            len: self.end - self.start,
            number: self.number,
        }
    }

    /// Moves to the next line, or returns `false` at the end. An error ends the stream.
    ///
    /// # Errors
    /// If reading fails, or the line is longer than [`MAX_LINE_BYTES`].
    #[inline]
    pub fn advance(&mut self) -> Result<bool, Error> {
        let unread = &self.buffer[self.next..self.filled];
        match memchr::memchr2(b'\n', b'\r', unread) {
            Some(at) if at + 1 < unread.len() => {
                self.take(at);
                Ok(true)
            }
            _ => self.refill_and_advance().inspect_err(|_| self.close()),
        }
    }

    /// Ends the stream here.
    pub(crate) fn close(&mut self) {
        self.next = self.filled;
        self.exhausted = true;
    }

    /// Makes the next `length` bytes the current line, and passes its ending.
    #[inline]
    fn take(&mut self, length: usize) {
        self.start = self.next;
        self.end = self.next + length;
        let ending = 1 + usize::from(self.buffer[self.end..self.end + 2] == *b"\r\n");
        self.next = (self.end + ending).min(self.filled);
        self.number += 1;
    }

    #[cold]
    fn refill_and_advance(&mut self) -> Result<bool, Error> {
        let mut searched = 0;
        loop {
            let unread = &self.buffer[self.next..self.filled];
            let ending = memchr::memchr2(b'\n', b'\r', &unread[searched..]);
            searched = ending.map_or(unread.len(), |at| searched + at);
            if searched > MAX_LINE_BYTES {
                let limit = MAX_LINE_BYTES >> 20;
                let cause = format!("the line is longer than the limit of {limit} MiB");
                return Err(Error::invalid(self.number + 1, cause));
            }
            if unread.is_empty() && self.exhausted {
                return Ok(false);
            }
            // A CR at the end of the buffer may be the first half of a CRLF.
            if self.exhausted || searched + 1 < unread.len() || unread.get(searched) == Some(&b'\n')
            {
                self.take(searched);
                return Ok(true);
            }
            self.refill()?;
        }
    }

    fn refill(&mut self) -> io::Result<()> {
        if self.next > 0 {
            self.buffer.copy_within(self.next..self.filled, 0);
            self.filled -= self.next;
            (self.start, self.end, self.next) = (0, 0, 0);
        }
        if self.filled + PADDING == self.buffer.len() {
            self.buffer.resize(self.filled * 2 + PADDING, 0);
        }
        let capacity = self.buffer.len() - PADDING;
        match self.inner.read(&mut self.buffer[self.filled..capacity]) {
            Ok(0) => self.exhausted = true,
            Ok(count) => self.filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
