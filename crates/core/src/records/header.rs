//! The comments at the top of an SWF or GWF file.

use std::fmt::Display;

/// The comments before the first record, in which `Key: value` lines describe the machine.
///
/// Every line is kept as it was written. Keys are compared without regard to case or spaces.
///
/// ```
/// use gridloom_core::records::Header;
///
/// let header = Header::new().with("MaxProcs", "128 (16 nodes of 8)").with("MaxNodes", -1);
/// assert_eq!(header.max_procs(), Some(128));
/// assert_eq!(header.max_nodes(), None);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Header {
    lines: Vec<String>,
}

/// The key and the value of a `Key: value` line.
fn split_entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim();
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.split(' ').count() <= 3
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ')
        && !value.starts_with("//");
    is_key.then_some((key, value.trim()))
}

fn has_key(line: &str, wanted: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        let kept = key.bytes().filter(|&byte| byte != b' ');
        kept.map(|byte| byte.to_ascii_lowercase())
    }
    split_entry(line).is_some_and(|(key, _)| letters(key).eq(letters(wanted)))
}

impl Header {
    /// A header with no lines.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `Key: value` line. Further lines of the value are indented.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Display) -> Self {
        let value = value.to_string().replace('\n', "\n    ");
        self.push(&format!(" {key}: {value}"));
        self
    }

    /// Adds a comment: the text after the mark. Each of its lines becomes a comment.
    pub fn push(&mut self, comment: &str) {
        let lines = comment.split(['\r', '\n']);
        self.lines
            .extend(lines.map(|line| line.trim_ascii_end().to_owned()));
    }

    /// Replaces the value of `key`, or adds the key.
    pub fn set(&mut self, key: &str, value: impl Display) {
        let entry = format!(" {key}: {value}").replace(['\r', '\n'], " ");
        match self.lines.iter_mut().find(|line| has_key(line, key)) {
            Some(line) => *line = entry,
            None => self.lines.push(entry),
        }
    }

    /// Removes every line with this key.
    pub fn remove(&mut self, key: &str) {
        self.lines.retain(|line| !has_key(line, key));
    }

    /// Every comment, without its mark.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = &str> {
        self.lines.iter().map(String::as_str)
    }

    /// The first value of `key`.
    pub fn get(&self, key: &str) -> Option<String> {
        self.get_all(key).next()
    }

    /// Every value of `key`. An indented comment continues the value above it, on a new line.
    pub fn get_all(&self, key: &str) -> impl Iterator<Item = String> {
        let continues = |line: &&String| {
            (line.starts_with("  ") || line.starts_with('\t')) && split_entry(line).is_none()
        };
        let lines = self.lines.iter().enumerate();
        lines
            .filter(move |(_, line)| has_key(line, key))
            .filter_map(move |(at, line)| {
                let mut value = split_entry(line)?.1.to_owned();
                for more in self.lines[at + 1..].iter().take_while(continues) {
                    value.push('\n');
                    value.push_str(more.trim());
                }
                Some(value)
            })
    }

    /// The whole number with which the value of `key` begins. A negative one is unknown.
    pub fn number(&self, key: &str) -> Option<u64> {
        let value = self.get(key)?;
        let end = value.find(|c: char| !c.is_ascii_digit() && c != ',');
        let mut groups = value[..end.unwrap_or(value.len())].split(',');
        let mut digits = groups.next()?.to_owned();
        digits.extend(groups.take_while(|group| group.len() == 3));
        digits.parse().ok()
    }

    fn size(&self, key: &str) -> Option<u32> {
        let size = u32::try_from(self.number(key)?).ok()?;
        (size > 0).then_some(size)
    }

    /// `MaxProcs`: the machine's processors.
    pub fn max_procs(&self) -> Option<u32> {
        self.size("MaxProcs")
    }

    /// `MaxNodes`: the machine's nodes.
    pub fn max_nodes(&self) -> Option<u32> {
        self.size("MaxNodes")
    }

    /// `UnixStartTime`: when the log starts, in seconds since 1970.
    pub fn unix_start_time(&self) -> Option<u64> {
        self.number("UnixStartTime")
    }

    /// `TimeZoneString`, such as `Europe/Stockholm`.
    pub fn time_zone(&self) -> Option<String> {
        let value = self.get("TimeZoneString")?;
        value.split_whitespace().next().map(str::to_owned)
    }
}
