//! Turns a stream of unknown encoding into ASCII-compatible bytes.

use std::fmt;
use std::io::{self, BufRead, Read};

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// A reader that drops a byte-order mark and turns UTF-16 into UTF-8.
///
/// Any other text passes through without a copy. Its fields may be UTF-8 or Latin-1, so read
/// them with [`decode`](super::decode). UTF-16 is known by its mark, or by the zero bytes of
/// its first two characters.
pub struct Decoder<R> {
    inner: R,
    state: State,
    /// Bytes for the caller that are no longer in `inner`, from `served` on.
    ready: Vec<u8>,
    served: usize,
}

enum State {
    Unread,
    PassingThrough,
    Utf16(encoding_rs::Decoder),
    Ended,
}

impl<R: BufRead> Decoder<R> {
    /// Wraps `inner`. Nothing is read until the first use.
    pub fn new(inner: R) -> Self {
        Self {
            inner,
            state: State::Unread,
            ready: Vec::new(),
            served: 0,
        }
    }

    /// The wrapped reader.
    pub fn get_ref(&self) -> &R {
        &self.inner
    }

    #[cold]
    fn start(&mut self) -> io::Result<()> {
        let missing = 4 - self.ready.len() as u64;
        (&mut self.inner)
            .take(missing)
            .read_to_end(&mut self.ready)?;
        let (encoding, mark) = Encoding::for_bom(&self.ready).unwrap_or(match self.ready[..] {
            [1..=255, 0, 1..=255, 0] => (UTF_16LE, 0),
            [0, 1..=255, 0, 1..=255] => (UTF_16BE, 0),
            _ => (UTF_8, 0),
        });
        self.ready.drain(..mark);
        self.state = State::PassingThrough;
        if encoding != UTF_8 {
            let mut decoder = encoding.new_decoder_without_bom_handling();
            let started = transcode(&mut decoder, &std::mem::take(&mut self.ready), false);
            self.state = State::Utf16(decoder);
            self.ready = started?;
        }
        Ok(())
    }

    /// Refills `ready` from UTF-16. It stays empty only at the end of the stream.
    fn refill(&mut self) -> io::Result<()> {
        // A slice offers all its bytes at once; taking them in steps bounds the copy.
        const STEP: usize = 1 << 16;
        while self.served == self.ready.len()
            && let State::Utf16(decoder) = &mut self.state
        {
            let chunk = self.inner.fill_buf()?;
            let taken = chunk.len().min(STEP);
            let text = transcode(decoder, &chunk[..taken], taken == 0);
            self.inner.consume(taken);
            if taken == 0 || text.is_err() {
                self.state = State::Ended;
            }
            (self.ready, self.served) = (text?, 0);
        }
        Ok(())
    }
}

fn transcode(decoder: &mut encoding_rs::Decoder, bytes: &[u8], last: bool) -> io::Result<Vec<u8>> {
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = vec![0; room.unwrap_or_default()];
    let (result, _, length) = decoder.decode_to_utf8_without_replacement(bytes, &mut text, last);
    text.truncate(length);
    let cause = match result {
        DecoderResult::InputEmpty => return Ok(text),
        _ if last => "the UTF-16 text ends in the middle of a character",
        _ => "the UTF-16 text holds half a surrogate pair",
    };
    Err(io::Error::new(io::ErrorKind::InvalidData, cause))
}

impl<R: fmt::Debug> fmt::Debug for Decoder<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Decoder").field(&self.inner).finish()
    }
}

impl<R: BufRead> BufRead for Decoder<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if let State::Unread = self.state {
            self.start()?;
        }
        match self.state {
            State::PassingThrough if self.served == self.ready.len() => self.inner.fill_buf(),
            _ => self.refill().map(|()| &self.ready[self.served..]),
        }
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        if self.served < self.ready.len() {
            self.served = (self.served + amount).min(self.ready.len());
        } else {
            self.inner.consume(amount);
        }
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
