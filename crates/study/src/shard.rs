//! Shares of a plan, for several processes.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// One of several equal shares of a plan's runs, written `2/8`. Runs are dealt in turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { index: 1, count: 1 };

    /// Share `index` of `count`, counting from 1.
    ///
    /// # Errors
    /// If `index` is 0 or above `count`.
    pub fn new(index: usize, count: usize) -> Result<Self, Error> {
        if !(1..=count).contains(&index) {
            return Err(Self::unlike(&format!("{index}/{count}")));
        }
        Ok(Self { index, count })
    }

    /// The indices of its runs, among so many.
    pub(crate) fn runs(self, runs: usize) -> impl Iterator<Item = usize> {
        (self.index - 1..runs).step_by(self.count)
    }

    fn unlike(text: &str) -> Error {
        Error::Setting(format!(
            "expected a share from 1/n to n/n, such as 2/8, found `{text}`"
        ))
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |text: &str| text.trim().parse().ok();
        let parts = text
            .split_once('/')
            .and_then(|(index, count)| number(index).zip(number(count)));
        let (index, count) = parts.ok_or_else(|| Self::unlike(text))?;
        Self::new(index, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
