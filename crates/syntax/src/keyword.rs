//! Keywords, and those that both languages use.
#![allow(missing_docs, reason = "a keyword is named as it is spelt")]

use gridloom_model::Language;

/// A keyword's English and Portuguese spellings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Keyword(pub &'static str, pub &'static str);

pub const MASTER: Keyword = Keyword("MASTER", "MESTRE");
pub const SLAVE: Keyword = Keyword("SLAVE", "ESCRAVO");
pub const HOST_LIST: Keyword = Keyword("HOST_LIST", "LMAQ");
pub const RANDOM: Keyword = Keyword::common("RANDOM");
pub const MACHINE: Keyword = Keyword("MACHINE", "MAQUINA");
pub const TRACE: Keyword = Keyword::common("TRACE");
pub const LOAD_KINDS: &[Keyword] = &[RANDOM, MACHINE, TRACE];

/// What stands for a missing policy.
pub const NO_POLICY: &str = "---";

impl Keyword {
    /// A keyword that is the same in both languages.
    pub const fn common(spelling: &'static str) -> Self {
        Self(spelling, spelling)
    }

    /// Its English and its Portuguese spelling.
    pub fn spellings(self) -> [&'static str; 2] {
        [self.0, self.1]
    }

    pub(crate) fn spelt_in(self, language: Language) -> &'static str {
        match language {
            Language::Portuguese => self.1,
            _ => self.0,
        }
    }

    /// Whether `word` spells it, in any letter case.
    pub fn matches(self, word: &str) -> bool {
        word.eq_ignore_ascii_case(self.0) || word.eq_ignore_ascii_case(self.1)
    }

    /// The language that this spelling of it shows a text to be in.
    pub(crate) fn language_of(self, word: &str) -> Option<Language> {
        match [self.0, self.1].map(|spelling| word.eq_ignore_ascii_case(spelling)) {
            [true, false] => Some(Language::English),
            // The paper's English figures use `LMAQ` too.
            [false, true] if self != HOST_LIST => Some(Language::Portuguese),
            _ => None,
        }
    }
}
