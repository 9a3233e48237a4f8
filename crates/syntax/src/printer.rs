//! Writes the words of an iconic or queueing text.

use std::fmt::{Display, Write};

use crate::keyword::{HOST_LIST, Keyword, MASTER, NO_POLICY, SLAVE};
use crate::shifted;
use crate::token::is_space;
use gridloom_model::{Language, Master};

/// Lists of names are wrapped after this column.
const WIDTH: usize = 88;

/// A text being written.
#[derive(Debug)]
pub struct Printer {
    text: String,
    line_start: usize,
    language: Language,
    is_reserved: fn(&str) -> bool,
    /// Whether the text may go beyond iSPD's grammar, which allows shorter numbers.
    extended: bool,
    /// Whether something that iSPD's grammar lacks has been written.
    pub used_extension: bool,
}

impl Printer {
    /// An empty text, in which the names that `is_reserved` must be quoted.
    pub fn new(language: Language, extended: bool, is_reserved: fn(&str) -> bool) -> Self {
        Self {
            text: String::new(),
            line_start: 0,
            language,
            is_reserved,
            extended,
            used_extension: false,
        }
    }

    /// Any word, as it is.
    pub fn word(&mut self, word: impl Display) -> &mut Self {
        if self.text.len() > self.line_start {
            self.text.push(' ');
        }
        write!(self.text, "{word}").expect("a string takes any text");
        self
    }

    /// Ends the line, unless it is empty.
    pub fn end_line(&mut self) -> &mut Self {
        if self.text.len() > self.line_start {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
        self
    }

    /// Goes on with the statement on a new line.
    pub fn continue_line(&mut self) -> &mut Self {
        self.end_line().word(" ")
    }

    /// Goes on on a new line if this one is full.
    pub fn wrap(&mut self) -> &mut Self {
        if self.text.len() - self.line_start > WIDTH {
            self.continue_line();
        }
        self
    }

    /// A keyword of iSPD's grammar.
    pub fn keyword(&mut self, keyword: Keyword) -> &mut Self {
        self.word(keyword.spelt_in(self.language))
    }

    /// A keyword that iSPD's grammar lacks.
    pub fn extension(&mut self, keyword: Keyword) -> &mut Self {
        self.used_extension = true;
        self.keyword(keyword)
    }

    /// A name, in quotes if it needs them.
    pub fn name(&mut self, name: &str) -> &mut Self {
        self.quoted_unless(name, name.starts_with(char::is_alphabetic))
    }

    /// A path, in quotes if it needs them.
    pub fn path(&mut self, path: &str) -> &mut Self {
        self.quoted_unless(path, !path.is_empty())
    }

    fn quoted_unless(&mut self, text: &str, starts_well: bool) -> &mut Self {
        let special = |c: char| is_space(c) || c.is_control() || matches!(c, '#' | '"');
        if starts_well && !text.contains(special) && !(self.is_reserved)(text) {
            return self.word(text);
        }
        self.used_extension = true;
        let text = text.replace('"', "\"\"").replace(['\n', '\r'], "\u{fffd}");
        self.word(format_args!("\"{text}\""))
    }

    /// A number where iSPD wants digits on both sides of a point.
    pub fn real(&mut self, value: f64) -> &mut Self {
        if !self.extended {
            self.digits(&shifted(value, 0))
        } else if value == 0.0 || (1e-7..1e16).contains(&value.abs()) {
            self.word(value)
        } else {
            self.word(format_args!("{value:e}"))
        }
    }

    fn digits(&mut self, digits: &str) -> &mut Self {
        let point = if digits.contains('.') { "" } else { ".0" };
        self.word(format_args!("{digits}{point}"))
    }

    /// A number where iSPD wants a whole one.
    pub fn whole(&mut self, value: f64) -> &mut Self {
        self.used_extension |= value.fract() != 0.0;
        self.word(value)
    }

    /// A background load.
    pub fn load(&mut self, fraction: f64) -> &mut Self {
        let percent = shifted(fraction, 2);
        match self.language {
            Language::Portuguese if !self.extended => self.real(fraction),
            // Without its sign, a load below 1% would look like a fraction.
            Language::English if !self.extended && (fraction == 0.0 || fraction >= 0.01) => {
                self.digits(&percent)
            }
            _ => self.word(format_args!("{percent}%")),
        }
    }

    /// A policy, or the mark for none.
    pub fn policy(&mut self, policy: Option<&str>) -> &mut Self {
        match policy {
            Some(policy) => self.name(policy),
            None => self.word(NO_POLICY),
        }
    }

    /// `SLAVE`, or `MASTER` with a policy and slaves. `prefix` goes before each slave's name.
    pub fn role(&mut self, master: Option<&Master>, prefix: &str) -> &mut Self {
        let Some(master) = master else {
            return self.keyword(SLAVE);
        };
        self.keyword(MASTER)
            .policy(master.policy.as_deref())
            .keyword(HOST_LIST);
        for slave in &master.slaves {
            self.wrap().name(&format!("{prefix}{slave}"));
        }
        self
    }

    /// The text, with its last line ended.
    pub fn finish(mut self) -> String {
        self.end_line();
        self.text
    }
}
