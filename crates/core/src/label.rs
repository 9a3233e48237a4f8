//! Identifiers that are numbers in some files and text in others.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

/// The name of a job, task, user, queue or class: a whole number or shared text. Cloning is cheap.
///
/// Text that spells a number in the usual way becomes that number, so a label is equal to
/// itself after any trip through a file. Numbers sort before text.
///
/// ```
/// use gridloom_core::Label;
///
/// assert_eq!(Label::from("12"), Label::from(12));
/// assert_eq!(Label::from("012").as_text(), Some("012"));
/// ```
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(Repr);

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Repr {
    Number(u64),
    Text(Text),
}

/// A thin pointer, unlike `Arc<str>`. A label, even an optional one, then travels in two registers.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Text(Arc<Box<str>>);

impl Text {
    fn new(text: &str) -> Self {
        Self(Arc::new(text.into()))
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Label {
    /// The label's value, if it is a whole number.
    #[inline]
    pub fn as_number(&self) -> Option<u64> {
        match self.0 {
            Repr::Number(number) => Some(number),
            Repr::Text(_) => None,
        }
    }

    /// The label's text, if it is not a whole number.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        match &self.0 {
            Repr::Number(_) => None,
            Repr::Text(text) => Some(&text.0),
        }
    }
}

/// The number that prints back as exactly `text`.
#[inline]
fn canonical_number(text: &str) -> Option<u64> {
    match text.as_bytes() {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] => text.parse().ok(),
        _ => None,
    }
}

impl Default for Label {
    #[inline]
    fn default() -> Self {
        Self::from(0)
    }
}

impl From<u64> for Label {
    #[inline]
    fn from(number: u64) -> Self {
        Self(Repr::Number(number))
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        canonical_number(text).map_or_else(|| Self(Repr::Text(Text::new(text))), Self::from)
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self::from(text.as_str())
    }
}

impl From<&Label> for Label {
    #[inline]
    fn from(label: &Label) -> Self {
        label.clone()
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Number(number) => number.fmt(f),
            Repr::Text(text) => text.0.fmt(f),
        }
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Number(number) => fmt::Debug::fmt(number, f),
            Repr::Text(text) => fmt::Debug::fmt(&text.0, f),
        }
    }
}

/// A label is always serialised as a string, so that a JSON key has one type.
#[cfg(feature = "serde")]
impl serde::Serialize for Label {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Label {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

/// Makes labels that share their text, so that a reader does not allocate for a repeated name.
#[derive(Debug, Clone, Default)]
pub struct Interner {
    seen: HashSet<Text>,
}

impl Interner {
    /// These two bound the memory taken by a column whose values never repeat.
    const MAX_NAMES: usize = 1 << 14;
    const MAX_NAME_BYTES: usize = 128;

    /// An interner that has seen no name.
    pub fn new() -> Self {
        Self::default()
    }

    /// The label for `text`; equal to `Label::from(text)`.
    pub fn label(&mut self, text: &str) -> Label {
        if let Some(number) = canonical_number(text) {
            return Label::from(number);
        }
        if let Some(shared) = self.seen.get(text) {
            return Label(Repr::Text(shared.clone()));
        }
        let shared = Text::new(text);
        if text.len() <= Self::MAX_NAME_BYTES {
            if self.seen.len() == Self::MAX_NAMES {
                self.seen.clear();
            }
            self.seen.insert(shared.clone());
        }
        Label(Repr::Text(shared))
    }
}
