//! The site file: TOML, with a version.

use std::fmt::Write;
use std::ops::Range;

use gridloom_core::{Diagnostic, Diagnostics};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::de::DeTable;
use toml::{Table, Value};

use super::{Association, Moment, NodeType, Nodes, Partition, Qos, Site, unknown, validation};
use crate::Error;

const VERSION: u32 = 1;
/// The sections in the order in which they are printed.
const SECTIONS: [&str; 10] = [
    "drafted_from",
    "scheduler",
    "backfill",
    "priority",
    "preemption",
    "node_types",
    "partitions",
    "qos",
    "associations",
    "calendar",
];
/// The keys that say what an entry is, and so are printed first.
const LEADING_KEYS: [&str; 8] = [
    "name", "account", "user", "kind", "count", "cores", "start", "end",
];
const DATE_KEYS: [&str; 3] = ["start", "end", "started"];

impl Site {
    /// Reads the text of a site file.
    ///
    /// ```
    /// use gridloom_cluster::Site;
    ///
    /// let site = Site::parse("version = 1\n[[node_types]]\nname = 'cpu'\ncount = 4\ncores = 8")?;
    /// assert_eq!(site.cores(), 32);
    /// assert_eq!(Site::parse(&site.print())?, site);
    /// # Ok::<(), gridloom_cluster::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is not a valid site of a version that this release knows.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let fail = |message: &str, span: Option<Range<usize>>| {
            let diagnostic = Diagnostic::error(message.trim()).with_span(span.unwrap_or(0..0));
            Error::Text(Diagnostics::new(text, [diagnostic]))
        };
        let refuse = |error: toml::de::Error| fail(&in_plain_words(&error), error.span());
        let mut document = DeTable::parse(text).map_err(refuse)?;
        // The version comes first, since a later one may have keys that this release would refuse.
        let Some(version) = document.get_mut().remove("version") else {
            return Err(fail(
                &format!("a site file starts with `version = {VERSION}`"),
                None,
            ));
        };
        if version
            .get_ref()
            .as_integer()
            .is_none_or(|number| number.as_str() != VERSION.to_string())
        {
            let message = format!(
                "expected the number {VERSION}: this release reads site files of version {VERSION}"
            );
            return Err(fail(&message, Some(version.span())));
        }
        let site = Self::deserialize(toml::Deserializer::from(document.clone())).map_err(refuse)?;
        validation::check(&site).map_err(|fault| {
            let (section, index, key) = fault.place;
            let span = document.get_ref().get(section).map(|section| {
                let entry = section.get_ref().get(index).unwrap_or(section);
                entry.get_ref().get(key).unwrap_or(entry).span()
            });
            fail(&fault.message, span)
        })?;
        // A type may have no nodes, so a count that was forgotten would pass for that.
        let types = document.get_ref().get("node_types");
        let mut types = types
            .and_then(|types| types.get_ref().as_array())
            .into_iter()
            .flatten();
        if let Some(entry) = types.find(|entry| entry.get_ref().get("count").is_none()) {
            return Err(fail(
                "a node type needs a `count`, even if it is 0",
                Some(entry.span()),
            ));
        }
        Ok(site)
    }

    /// The text of the site's file. Settings that have their default values are left out.
    pub fn print(&self) -> String {
        let mut file = changes(table(self), &table(&Self::default()));
        let sections = SECTIONS.map(|name| (name, file.remove(name)));
        let mut text = format!("version = {VERSION}\n");
        print_keys(&mut text, file);
        for (name, section) in sections {
            let (header, entries) = match section {
                Some(Value::Array(entries)) => (format!("[[{name}]]"), entries),
                single => (format!("[{name}]"), Vec::from_iter(single)),
            };
            let default = match name {
                // No valid type has this count, so the count is always printed.
                "node_types" => table(&NodeType::new("", u32::MAX, 0)),
                "partitions" => table(&Partition::default()),
                "qos" => table(&Qos::default()),
                "associations" => table(&Association::default()),
                "calendar" => Table::from_iter([("nodes".to_owned(), Value::Array(Vec::new()))]),
                _ => Table::new(),
            };
            for entry in entries {
                if let Value::Table(entry) = entry {
                    let _ = write!(text, "\n{header}\n");
                    print_keys(&mut text, changes(entry, &default));
                }
            }
        }
        text
    }

    /// Changes one value, given by its path in the site file. An entry of a list goes by its name,
    /// and an association by `ACCOUNT` or `ACCOUNT/USER`. The value `none` restores the default.
    ///
    /// ```
    /// use gridloom_cluster::{NodeType, Site};
    ///
    /// let mut site = Site::new("small").with_node_type(NodeType::new("cpu", 8, 32));
    /// site.set("node_types.cpu.count", "10")?;
    /// site.set("backfill.window", "3d")?;
    /// assert_eq!((site.nodes(), site.backfill.window), (10, 259_200.0));
    /// # Ok::<(), gridloom_cluster::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the path is unknown, or the site would not be valid. The site is then unchanged.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), Error> {
        let fail = |cause: &str| Error::Setting(format!("cannot set `{path}`: {}", cause.trim()));
        let steps: Vec<&str> = path.split('.').take(8).map(str::trim).collect();
        let Some((key, parents)) = steps.split_last() else {
            return Err(fail("the path is empty"));
        };
        let mut file = Value::Table(table(self));
        let parent = parents
            .iter()
            .try_fold(&mut file, |parent, step| child(parent, step));
        let Value::Table(parent) = parent.map_err(|cause| fail(&cause))? else {
            return Err(fail("the path does not end at a setting"));
        };
        let (key, value) = (key.to_string(), value.trim());
        if value != "none" {
            parent.insert(key, value.parse().unwrap_or_else(|_| value.into()));
        } else if parent.remove(&key).is_none() {
            return Err(fail("the site does not set it"));
        }
        let changed: Self =
            (file.try_into()).map_err(|error: toml::de::Error| fail(&in_plain_words(&error)))?;
        validation::check(&changed).map_err(|fault| fail(&fault.message))?;
        *self = changed;
        Ok(())
    }
}

/// The parser's message, without the names of Rust's types.
fn in_plain_words(error: &toml::de::Error) -> String {
    let words = [
        (
            "expected u32",
            "expected a whole number from 0 to 4,294,967,295",
        ),
        ("expected u64", "expected a whole number of 0 or more"),
        ("expected f64", "expected a number"),
        (
            "expected a map",
            "expected names with their values, as in { name = 4 }",
        ),
        (
            "expected a sequence",
            "expected a list, in [ ] or under [[ ]]",
        ),
        (
            "wanted string or table",
            "expected a word in quotes or, for memory, { per_core_mb = 2000 } or the like",
        ),
    ];
    let message = error.message().to_owned();
    words
        .iter()
        .fold(message, |message, (from, to)| message.replace(from, to))
}

fn child<'a>(parent: &'a mut Value, step: &str) -> Result<&'a mut Value, String> {
    match parent {
        Value::Table(table) => Ok(table.entry(step).or_insert_with(|| Table::new().into())),
        Value::Array(entries) => {
            let name = |entry: &Value| {
                let parts = ["name", "account", "user"].map(|key| entry.get(key)?.as_str());
                parts.into_iter().flatten().collect::<Vec<_>>().join("/")
            };
            let names: Vec<String> = entries.iter().map(name).collect();
            let index = names.iter().position(|name| name == step);
            let index =
                index.ok_or_else(|| unknown("entry", step, names.iter().map(|name| &**name)))?;
            Ok(&mut entries[index])
        }
        _ => Err(format!("there is no `{step}` in a single value")),
    }
}

/// Only a number beyond TOML's range can fail, and no valid site has one.
fn table(value: &impl Serialize) -> Table {
    Table::try_from(value).unwrap_or_default()
}

/// The part of `table` that differs from `default`.
fn changes(table: Table, default: &Table) -> Table {
    let changed = |(key, value): (String, Value)| match (value, default.get(&key)) {
        (value, Some(default)) if value == *default => None,
        (Value::Table(inner), Some(Value::Table(default))) => {
            Some((key, changes(inner, default).into()))
        }
        (value, _) => Some((key, value)),
    };
    table.into_iter().filter_map(changed).collect()
}

fn print_keys(text: &mut String, mut table: Table) {
    let leading = LEADING_KEYS.map(|key| table.remove_entry(key));
    for (key, mut value) in leading.into_iter().flatten().chain(table) {
        tidy(&mut value);
        let date = value.as_str().filter(|_| DATE_KEYS.contains(&&*key));
        if let Some(date) = date.and_then(|date| date.parse().ok()) {
            value = Value::Datetime(date);
        }
        let line = format!("{key} = {value}");
        let _ = match value {
            Value::Array(items) if line.len() > 100 => {
                let items: String = items.iter().map(|item| format!("    {item},\n")).collect();
                writeln!(text, "{key} = [\n{items}]")
            }
            _ => writeln!(text, "{line}"),
        };
    }
}

/// Drops the `.0` of whole numbers.
fn tidy(value: &mut Value) {
    match value {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            *value = Value::Integer(*number as i64);
        }
        Value::Table(table) => table.iter_mut().for_each(|(_, inner)| tidy(inner)),
        _ => {}
    }
}

/// A length of time: text such as `90m`, or a number of seconds.
pub(super) mod time {
    use gridloom_core::units::{format_exact_duration, parse_duration};

    use super::*;

    pub(in crate::site) fn serialize<S: Serializer>(
        seconds: &f64,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.serialize_str(&format_exact_duration(*seconds))
    }

    pub(in crate::site) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<f64, D::Error> {
        match Value::deserialize(from)? {
            Value::Integer(seconds) => Ok(seconds as f64),
            Value::Float(seconds) => Ok(seconds),
            Value::String(text) => parse_duration(&text).map_err(D::Error::custom),
            _ => Err(D::Error::custom(
                "expected a length of time, such as \"90m\" or \"2d\"",
            )),
        }
    }
}

pub(super) mod optional_time {
    use super::*;

    pub(in crate::site) fn serialize<S: Serializer>(
        seconds: &Option<f64>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        match seconds {
            Some(seconds) => time::serialize(seconds, to),
            None => to.serialize_none(),
        }
    }

    pub(in crate::site) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<f64>, D::Error> {
        time::deserialize(from).map(Some)
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let date = |time: f64| {
            let since = jiff::SignedDuration::try_from_secs_f64(time).ok()?;
            jiff::Timestamp::from_duration(since).ok()
        };
        match *self {
            Self::Trace(time) => to.serialize_f64(time),
            Self::Unix(time) => match date(time) {
                Some(date) => to.collect_str(&date),
                None => to.serialize_f64(f64::NAN),
            },
        }
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(from)? {
            Value::Integer(seconds) => return Ok(Self::Trace(seconds as f64)),
            Value::Float(seconds) => return Ok(Self::Trace(seconds)),
            Value::String(text) => text,
            other => other.to_string(),
        };
        let date: jiff::Timestamp = text.parse().map_err(|_| {
            D::Error::custom(format!(
                "expected seconds on the trace's clock, or a date with its offset from UTC such as \
                 2026-03-01T08:00:00Z or 2026-03-01T08:00:00+01:00, found `{text}`"
            ))
        })?;
        Ok(Self::Unix(date.as_duration().as_secs_f64()))
    }
}

impl Serialize for Nodes {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Nodes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}
