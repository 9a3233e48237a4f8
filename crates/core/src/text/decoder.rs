//! Turns a stream of unknown encoding into ASCII-compatible bytes.

use std::io::{self, BufRead, Read};

/// A reader that drops a byte-order mark and turns UTF-16 into UTF-8.
///
/// Any other text passes through without a copy. Its fields may be UTF-8 or Latin-1, so read
/// them with [`decode`](super::decode). UTF-16 is known by its mark, or by the zero bytes of
/// its first two characters.
#[derive(Debug)]
pub struct Decoder<R> {
    inner: R,
    encoding: Option<Encoding>,
    /// Bytes for the caller that are no longer in `inner`, from `served` on.
    ready: Vec<u8>,
    served: usize,
    /// UTF-16 bytes that do not make a whole character yet.
    partial: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
enum Encoding {
    EightBit,
    Utf16 { big_endian: bool },
}

impl<R: BufRead> Decoder<R> {
    /// Wraps `inner`. Nothing is read until the first use.
    pub fn new(inner: R) -> Self {
        Self {
            inner,
            encoding: None,
            ready: Vec::new(),
            served: 0,
            partial: Vec::new(),
        }
    }

    /// The wrapped reader.
    pub fn get_ref(&self) -> &R {
        &self.inner
    }

    #[cold]
    fn detect(&mut self) -> io::Result<()> {
        let missing = 4 - self.partial.len() as u64;
        self.inner
            .by_ref()
            .take(missing)
            .read_to_end(&mut self.partial)?;
        let (encoding, mark) = match self.partial[..] {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::EightBit, 3),
            [0xff, 0xfe, ..] => (Encoding::Utf16 { big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16 { big_endian: true }, 2),
            [1..=255, 0, 1..=255, 0] => (Encoding::Utf16 { big_endian: false }, 0),
            [0, 1..=255, 0, 1..=255] => (Encoding::Utf16 { big_endian: true }, 0),
            _ => (Encoding::EightBit, 0),
        };
        self.partial.drain(..mark);
        if let Encoding::EightBit = encoding {
            self.ready = std::mem::take(&mut self.partial);
        }
        self.encoding = Some(encoding);
        Ok(())
    }

    /// Refills `ready`, which stays empty only at the end of the stream.
    fn transcode(&mut self, big_endian: bool) -> io::Result<()> {
        // A slice offers all its bytes at once; taking them in steps bounds the copy.
        const STEP: usize = 1 << 16;
        let unit = if big_endian {
            u16::from_be_bytes
        } else {
            u16::from_le_bytes
        };
        self.ready.clear();
        self.served = 0;
        while self.ready.is_empty() {
            let chunk = self.inner.fill_buf()?;
            let taken = chunk.len().min(STEP);
            self.partial.extend_from_slice(&chunk[..taken]);
            self.inner.consume(taken);

            let mut units = self.partial.as_chunks::<2>().0;
            if let [whole @ .., last] = units
                && (0xd800..0xdc00).contains(&unit(*last))
            {
                units = whole;
            }
            for character in char::decode_utf16(units.iter().copied().map(unit)) {
                let character = character.map_err(|_| invalid("holds half a surrogate pair"))?;
                self.ready
                    .extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            let used = units.len() * 2;
            self.partial.drain(..used);
            if taken == 0 && self.ready.is_empty() {
                return if self.partial.is_empty() {
                    Ok(())
                } else {
                    Err(invalid("ends in the middle of a character"))
                };
            }
        }
        Ok(())
    }
}

fn invalid(fault: &str) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("the UTF-16 text {fault}"),
    )
}

impl<R: BufRead> BufRead for Decoder<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.encoding.is_none() {
            self.detect()?;
        }
        if self.served == self.ready.len() {
            match self.encoding {
                Some(Encoding::Utf16 { big_endian }) => self.transcode(big_endian)?,
                _ => return self.inner.fill_buf(),
            }
        }
        Ok(&self.ready[self.served..])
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
