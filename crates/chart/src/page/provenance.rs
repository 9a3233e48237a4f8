//! What a page was made from, and how to make it again.

use std::path::Path;

use gridloom_text::quote_for_shell;

use super::{Block, element};
use crate::markup::{escaped, put};

/// More inputs than this are named only in the last section.
const MOST_NAMED_FIRST: usize = 4;

/// What was run to make a [`Page`](super::Page), so that a reader who gets only the page can
/// judge it and repeat it. The version of Gridloom is added by itself.
///
/// ```
/// use gridloom_chart::{Page, Provenance};
///
/// let provenance = Provenance::new()
///     .with_input("jobs.swf", "28,489 jobs")
///     .with_filter("user 15")
///     .with_setting("policy easy")
///     .with_seed(7)
///     .with_command(["simulate", "my jobs.swf"]);
/// let html = Page::new("Waits").with_provenance(provenance).render();
/// assert!(html.contains("user 15") && html.contains("simulate &#39;my jobs.swf&#39;"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Provenance {
    inputs: Vec<(String, String)>,
    filters: Vec<String>,
    settings: Vec<String>,
    defaults: Vec<String>,
    seeds: Vec<String>,
    listings: Vec<(String, String)>,
}

impl Provenance {
    /// A record that says nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an input, with a `detail` that identifies its content, such as a checksum, or "".
    #[must_use]
    pub fn with_input(mut self, name: impl Into<String>, detail: impl Into<String>) -> Self {
        let (name, detail) = (name.into(), detail.into());
        // One file may come by a longer and a shorter path, which only a detail can confirm.
        let ends_with =
            |path: &str, end: &str| !detail.is_empty() && Path::new(path).ends_with(end);
        let is_known = self.inputs.iter().any(|(other, its_detail)| {
            *its_detail == detail
                && (*other == name || ends_with(other, &name) || ends_with(&name, other))
        });
        self.inputs.extend((!is_known).then_some((name, detail)));
        self
    }

    /// Adds something that selected or changed the input's data. The page says so under its title.
    #[must_use]
    pub fn with_filter(mut self, filter: impl Into<String>) -> Self {
        add_new(&mut self.filters, [filter.into()]);
        self
    }

    /// Adds a setting that the user chose.
    #[must_use]
    pub fn with_setting(mut self, setting: impl Into<String>) -> Self {
        add_new(&mut self.settings, [setting.into()]);
        self
    }

    /// Adds a setting that was left at its default.
    #[must_use]
    pub fn with_default(mut self, setting: impl Into<String>) -> Self {
        add_new(&mut self.defaults, [setting.into()]);
        self
    }

    /// Adds the seed of the random numbers.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        add_new(&mut self.seeds, [seed.to_string()]);
        self
    }

    /// Adds a text to show whole, such as a file of settings.
    #[must_use]
    pub fn with_listing(mut self, title: impl Into<String>, text: impl Into<String>) -> Self {
        self.listings.push((title.into(), text.into()));
        self
    }

    /// Adds the program and arguments that make the page again. They are quoted for a POSIX shell.
    #[must_use]
    pub fn with_command(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words = words.into_iter();
        let quoted = words.map(|word| quote_for_shell(word.as_ref()).into_owned());
        self.with_listing("Command", Vec::from_iter(quoted).join(" "))
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (name, detail) in other.inputs {
            *self = std::mem::take(self).with_input(name, detail);
        }
        add_new(&mut self.filters, other.filters);
        add_new(&mut self.settings, other.settings);
        add_new(&mut self.defaults, other.defaults);
        add_new(&mut self.seeds, other.seeds);
        add_new(&mut self.listings, other.listings);
    }

    /// The lines under the title.
    pub(super) fn write_summary(&self, html: &mut String) {
        let named = self.inputs.iter().take(MOST_NAMED_FIRST);
        // The last section has the whole path.
        let names = named.filter_map(|(name, _)| name.rsplit('/').find(|part| !part.is_empty()));
        let mut names = Vec::from_iter(names).join(", ");
        if self.inputs.len() > MOST_NAMED_FIRST {
            put!(names, " and {} more", self.inputs.len() - MOST_NAMED_FIRST);
        }
        if !names.is_empty() {
            element(html, "p", "subtitle", &format!("From {names}"));
        }
        if !self.filters.is_empty() {
            let filters = self.filters.join("; ");
            let text = format!(
                "The input was filtered or changed: {filters}. Every figure on this page describes the data after that."
            );
            element(html, "p", "filters", &text);
        }
    }

    /// The last section.
    pub(super) fn write_section(&self, html: &mut String) {
        if *self == Self::new() {
            return;
        }
        element(html, "h2", "section", "What was run");
        html.push_str("<dl class=\"provenance\">\n");
        if !self.inputs.is_empty() {
            html.push_str("<dt>Inputs</dt>");
        }
        for (name, detail) in &self.inputs {
            put!(*html, "<dd>{}", escaped(name));
            element(html, "div", "detail", detail);
            html.push_str("</dd>\n");
        }
        let lines = [
            ("Filters", self.filters.join("; ")),
            ("Settings", self.settings.join("; ")),
            ("Defaults", self.defaults.join("; ")),
            ("Seed", self.seeds.join(", ")),
            ("Version", format!("Gridloom {}", env!("CARGO_PKG_VERSION"))),
        ];
        for (name, text) in lines.iter().filter(|(_, text)| !text.is_empty()) {
            put!(*html, "<dt>{name}</dt><dd>{}</dd>\n", escaped(text));
        }
        for (title, text) in &self.listings {
            put!(*html, "<dt>{}</dt><dd>", escaped(title));
            Block::Code(text.clone()).write(html);
            html.push_str("</dd>\n");
        }
        html.push_str("</dl>\n");
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
