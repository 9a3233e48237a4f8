//! One setting, and the ways to read its value.

use std::ops::Range;

use gridloom_core::dates::DateParser;
use gridloom_core::text::excerpt;
use gridloom_core::units::{DAY, HOUR, MINUTE};

use super::files::File;
use crate::site::{Moment, PreemptMode};
use crate::{Error, expand_hosts};

/// A key and its value, as places in a file.
#[derive(Debug, Clone)]
pub(super) struct Setting {
    pub(super) file: File,
    pub(super) key: Range<usize>,
    pub(super) value: Range<usize>,
}

impl Setting {
    pub(super) fn key(&self) -> &str {
        &self.file.text[self.key.clone()]
    }

    /// The value, with any continued lines joined.
    pub(super) fn text(&self) -> String {
        let text = self.file.text[self.value.clone()].trim().trim_matches('"');
        match text.contains('\\') {
            true => text
                .lines()
                .map(|line| line.trim().trim_end_matches('\\'))
                .collect::<String>()
                .replace("\\#", "#"),
            false => text.to_owned(),
        }
    }

    pub(super) fn is(&self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word)
    }

    /// Whether the value is one of Slurm's words for none, or for no limit.
    pub(super) fn is_unset(&self) -> bool {
        let text = self.text().to_ascii_lowercase();
        matches!(
            &*text,
            "" | "(null)" | "n/a" | "none" | "unknown" | "unlimited" | "infinite" | "-1"
        )
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        self.file.error(self.value.clone(), message)
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        self.error(format!(
            "{}: expected {what}, found `{}`",
            excerpt(self.key().trim()),
            excerpt(&self.text())
        ))
    }

    /// The items of a list with commas, each split at its `=`. One that has none is all key.
    pub(super) fn items(&self) -> Vec<Self> {
        let is_padding = |c: char| c.is_whitespace() || "\"\\".contains(c);
        let (mut items, mut start) = (Vec::new(), self.value.start);
        for item in self.file.text[self.value.clone()].split(',') {
            let from = start + item.len() - item.trim_start_matches(is_padding).len();
            start += item.len() + 1;
            let item = item.trim_matches(is_padding);
            let end = from + item.len();
            let (key_end, value_start) = item
                .find('=')
                .map_or((end, end), |at| (from + at, from + at + 1));
            if !item.is_empty() {
                items.push(Self {
                    file: self.file.clone(),
                    key: from..key_end,
                    value: value_start..end,
                });
            }
        }
        items
    }

    /// The words of a list with commas, in lower case.
    pub(super) fn words(&self) -> Vec<String> {
        self.items()
            .iter()
            .map(|item| item.key().to_ascii_lowercase())
            .collect()
    }

    pub(super) fn yes(&self) -> Result<bool, Error> {
        match &*self.text().to_ascii_lowercase() {
            "yes" | "y" | "true" | "up" | "1" => Ok(true),
            "no" | "n" | "false" | "down" | "0" => Ok(false),
            _ => Err(self.expected("YES or NO")),
        }
    }

    /// A spreadsheet may have written it as `40.0` or `1E+06`.
    pub(super) fn count(&self) -> Result<u32, Error> {
        let is_count =
            |number: &f64| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(number);
        let count = self.text().parse().ok().filter(is_count);
        (count.map(|count| count as u32))
            .ok_or_else(|| self.expected("a whole number from 0 to 4,294,967,295"))
    }

    /// A count in which 0 means no limit.
    pub(super) fn limit(&self) -> Result<Option<u32>, Error> {
        Ok(Some(self.count()?).filter(|&count| count > 0))
    }

    /// A count of at least 1.
    pub(super) fn positive(&self) -> Result<u32, Error> {
        self.limit()?.ok_or_else(|| self.expected("at least 1"))
    }

    /// Minutes, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, in seconds.
    pub(super) fn time(&self) -> Result<f64, Error> {
        let text = self.text();
        let text = text.trim_end_matches(" min");
        let (days, clock) = text
            .split_once('-')
            .map_or((None, text), |(days, clock)| (Some(days), clock));
        let units: &[f64] = match (days, clock.split(':').count()) {
            (None, 1 | 2) => &[DAY, MINUTE, 1.0],
            (_, 1..=3) => &[DAY, HOUR, MINUTE, 1.0],
            _ => return Err(self.expected("a time such as 30 or 2-12:00:00")),
        };
        let parts = std::iter::once(days.unwrap_or("0"))
            .chain(clock.split(':'))
            .zip(units);
        let seconds: Option<f64> = parts
            .map(|(part, unit)| Some(f64::from(part.parse::<u32>().ok()?) * unit))
            .sum();
        seconds.ok_or_else(|| self.expected("a time such as 30 or 2-12:00:00"))
    }

    /// A time from `sacctmgr`, which always prints the seconds. Without them, `12:00` is a
    /// spreadsheet's twelve hours or Slurm's twelve minutes.
    pub(super) fn printed_time(&self) -> Result<f64, Error> {
        match self.text() {
            text if text.matches(':').count() == 1 && !text.contains('-') => {
                Err(self.expected("hours, minutes and seconds, such as 12:00:00"))
            }
            _ => self.time(),
        }
    }

    pub(super) fn moment(&self, dates: &DateParser) -> Result<Moment, Error> {
        let text = self.text();
        // A spreadsheet's count of days would pass for seconds, and land in January 1970.
        if text
            .parse::<f64>()
            .is_ok_and(|seconds| seconds < 365.0 * DAY)
        {
            return Err(self.expected("a date such as 2026-01-31T12:00:00"));
        }
        dates
            .parse(&text)
            .map(Moment::Unix)
            .map_err(|error| self.error(format!("{}: {error}", self.key().trim())))
    }

    /// `left` is how many more names the import may spell out.
    pub(super) fn hosts(&self, left: &mut usize) -> Result<Vec<String>, Error> {
        let hosts = expand_hosts(&self.text()).map_err(|error| self.error(error.to_string()))?;
        self.spend(hosts.len(), left).map(|()| hosts)
    }

    pub(super) fn spend(&self, hosts: usize, left: &mut usize) -> Result<(), Error> {
        let too_many =
            || self.error("the site's lists of hosts have more than 16,777,216 names together");
        *left = left.checked_sub(hosts).ok_or_else(too_many)?;
        Ok(())
    }

    /// The mode, unless it is left to the cluster, and whether all that it says is modelled.
    pub(super) fn preempt_mode(&self) -> Result<(Option<PreemptMode>, bool), Error> {
        let (mut mode, mut is_modelled) = (None, true);
        for word in self.words() {
            match &*word {
                "off" => mode = Some(PreemptMode::Off),
                "requeue" => mode = Some(PreemptMode::Requeue),
                "cancel" => mode = Some(PreemptMode::Cancel),
                "suspend" => (mode, is_modelled) = (Some(PreemptMode::Off), false),
                "gang" | "within" | "priority" => is_modelled = false,
                "cluster" => {}
                _ => return Err(self.expected("OFF, CANCEL, REQUEUE or SUSPEND")),
            }
        }
        Ok((mode, is_modelled))
    }
}
