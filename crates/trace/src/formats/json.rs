//! Walks through a JSON text one value at a time, so that a long array never has to be in memory.
//!
//! It finds only where each value ends. Whoever takes a value gives it to `serde_json` to check.

use std::io::{BufRead, Write};

use gridloom_core::Position;
use gridloom_core::records::Error;
use gridloom_core::text::decode;
use serde_json::Value;

/// The longest value that is parsed in one piece.
const MAX_VALUE_BYTES: u64 = 16 << 20;

pub(super) struct Json<R> {
    input: R,
    position: Position,
    previous: u8,
    /// Whether the next entry is the first of its object or array, and so follows no comma.
    is_first: bool,
}

pub(super) fn broken(line: u64, cause: impl std::fmt::Display) -> Error {
    Error::invalid(line, format!("the JSON is broken: {cause}"))
}

/// The value that `text` spells, where `text` starts at `position`.
pub(super) fn parse(text: &str, position: Position) -> Result<Value, Error> {
    serde_json::from_str(text).map_err(|error| syntax_error(&error, position))
}

pub(super) fn syntax_error(error: &serde_json::Error, position: Position) -> Error {
    // Its own line and column count from the start of the value.
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let cause = cause.replace(
        "recursion limit exceeded",
        "values may be nested at most 128 deep",
    );
    broken(position.line + (error.line() as u64).max(1) - 1, cause)
}

impl<R: BufRead> Json<R> {
    /// A text whose first byte is at `position` in its file.
    pub(super) fn new(input: R, position: Position) -> Self {
        Self {
            input,
            position,
            previous: b' ',
            is_first: true,
        }
    }

    /// Where the next value starts, after [`next_key`](Self::next_key) or
    /// [`next_element`](Self::next_element).
    pub(super) fn position(&self) -> Position {
        self.position
    }

    /// The rest of the input.
    #[cfg(feature = "batsim")]
    pub(super) fn unread(&self) -> &R {
        &self.input
    }

    /// Passes the bytes that `wanted` accepts on to `output`, up to `limit` of them.
    fn copy_while(
        &mut self,
        mut wanted: impl FnMut(u8) -> bool,
        output: &mut impl Write,
        limit: u64,
    ) -> Result<(), Error> {
        let (line, mut copied) = (self.position.line, 0);
        loop {
            let buffer = self.input.fill_buf()?;
            let count = buffer.iter().take_while(|&&byte| wanted(byte)).count();
            for &byte in &buffer[..count] {
                match byte {
                    b'\n' if self.previous == b'\r' => {}
                    b'\n' | b'\r' => self.position = Position::new(self.position.line + 1, 1),
                    0x80..0xc0 => {}
                    _ => self.position.column += 1,
                }
                self.previous = byte;
            }
            copied += count as u64;
            if copied > limit {
                let limit = limit.div_ceil(1 << 20);
                let cause = format!("a JSON value is longer than the limit of {limit} MiB");
                return Err(Error::invalid(line, cause));
            }
            output.write_all(&buffer[..count])?;
            let is_done = count < buffer.len() || count == 0;
            self.input.consume(count);
            if is_done {
                return Ok(());
            }
        }
    }

    /// The next byte that is not white space.
    pub(super) fn peek(&mut self) -> Result<Option<u8>, Error> {
        self.copy_while(|byte| byte <= b' ', &mut std::io::sink(), u64::MAX)?;
        Ok(self.input.fill_buf()?.first().copied())
    }

    fn accept(&mut self, mark: u8) -> Result<bool, Error> {
        let is_next = self.peek()? == Some(mark);
        if is_next {
            self.input.consume(1);
            self.position.column += 1;
            self.previous = mark;
        }
        Ok(is_next)
    }

    fn expected(&self, what: &str) -> Error {
        broken(self.position.line, format!("expected {what}"))
    }

    /// Goes into the object or array that `bracket` opens, if that is what comes next.
    pub(super) fn enter(&mut self, bracket: u8) -> Result<bool, Error> {
        let has_entered = self.accept(bracket)?;
        self.is_first = has_entered;
        Ok(has_entered)
    }

    fn next_entry(&mut self, closing: u8) -> Result<bool, Error> {
        let is_first = std::mem::take(&mut self.is_first);
        if self.accept(closing)? {
            return Ok(false);
        }
        if !is_first && !self.accept(b',')? {
            return Err(self.expected(&format!("`,` or `{}`", char::from(closing))));
        }
        self.peek().map(|_| true)
    }

    /// Whether the array has another value. If not, it has been left.
    pub(super) fn next_element(&mut self) -> Result<bool, Error> {
        self.next_entry(b']')
    }

    /// The key of the object's next value. If there is none, the object has been left.
    pub(super) fn next_key(&mut self) -> Result<Option<String>, Error> {
        if !self.next_entry(b'}')? {
            return Ok(None);
        }
        let key = serde_json::from_str(&self.text()?).map_err(|_| self.expected("a key"))?;
        if !self.accept(b':')? {
            return Err(self.expected("`:`"));
        }
        self.peek().map(|_| Some(key))
    }

    /// Passes the next value on to `output`, if it has at most `limit` bytes.
    pub(super) fn copy(&mut self, output: &mut impl Write, limit: u64) -> Result<(), Error> {
        let (mut depth, mut in_string, mut is_escaped, mut is_empty) = (0_u64, false, false, true);
        let belongs = |byte| {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'"' => in_string = !in_string,
                _ if in_string => is_escaped = byte == b'\\',
                b'{' | b'[' => depth += 1,
                b'}' | b']' | b',' | b':' | ..=b' ' if depth == 0 => return false,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            is_empty = false;
            true
        };
        self.copy_while(belongs, output, limit)?;
        match depth > 0 || in_string || is_empty {
            true => Err(self.expected("a whole value")),
            false => Ok(()),
        }
    }

    #[cfg(feature = "sacct")]
    pub(super) fn skip(&mut self) -> Result<(), Error> {
        self.copy(&mut std::io::sink(), u64::MAX)
    }

    /// The text of the next value.
    pub(super) fn text(&mut self) -> Result<String, Error> {
        let mut bytes = Vec::new();
        self.copy(&mut bytes, MAX_VALUE_BYTES)?;
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes()).into_owned()))
    }
}
