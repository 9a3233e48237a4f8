//! The input and the error of the nom parsers for both languages.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use gridloom_core::{Diagnostic, Diagnostics};
use nom::error::{ErrorKind, ParseError};

use crate::keyword::Keyword;
use crate::value::BackgroundLoad;
use crate::{Draft, Numbers, Token};
use gridloom_model::{Field, Language, Model, Parsed, Subject};

/// The result of a parser.
pub type Parse<'a, T> = nom::IResult<Input<'a>, T, Fault>;

/// A value and the bytes that it was read from.
#[derive(Debug, Clone)]
pub struct Spanned<T>(pub T, pub Range<usize>);

impl<T> Spanned<T> {
    /// The value, after noting where it stands.
    pub fn mark(self, draft: &mut Draft<'_>, subject: Subject, field: Field) -> T {
        draft.mark(subject, field, self.1);
        self.0
    }
}

/// A text, and what is learnt about it as a whole while it is read.
#[derive(Debug)]
pub struct Text<'t> {
    source: &'t str,
    ends_statement: fn(Input<'_>) -> bool,
    pub(crate) numbers: RefCell<Numbers>,
    /// The first keyword that is only English, and the first that is only Portuguese.
    first_keywords: RefCell<[Option<Range<usize>>; 2]>,
    /// Loads without `%`, which must wait until the language is known.
    bare_loads: RefCell<Vec<(Subject, Spanned<BackgroundLoad>)>>,
    /// Whether a version statement has turned the extensions on.
    pub extended: Cell<bool>,
}

impl<'t> Text<'t> {
    /// `ends_statement` tells whether the next token cannot belong to a list of names.
    pub fn new(source: &'t str, ends_statement: fn(Input<'_>) -> bool) -> Self {
        Self {
            source,
            ends_statement,
            numbers: RefCell::default(),
            first_keywords: RefCell::default(),
            bare_loads: RefCell::default(),
            extended: Cell::new(false),
        }
    }

    /// The start of the text.
    pub fn input(&self) -> Input<'_> {
        Input { text: self, at: 0 }
    }

    pub(crate) fn note_keyword(&self, keyword: Keyword, token: Token<'_>) {
        if let Some(language) = keyword.language_of(token.text) {
            let slot = usize::from(language == Language::Portuguese);
            self.first_keywords.borrow_mut()[slot].get_or_insert(token.span());
        }
    }

    /// The background load of `subject`. It is corrected at the end if the text is Portuguese.
    pub fn load(
        &self,
        draft: &mut Draft<'_>,
        subject: Subject,
        load: Spanned<BackgroundLoad>,
    ) -> f64 {
        if load.0.bare.is_some_and(|bare| bare != 0.0) {
            self.bare_loads.borrow_mut().push((subject, load.clone()));
        }
        load.mark(draft, subject, Field::Load).as_percentage
    }

    /// Settles what depends on the whole text, and finishes the draft.
    pub fn finish(&self, mut draft: Draft<'_>) -> Result<Parsed, Diagnostics> {
        self.numbers.take().finish(&mut draft);
        let loads = self.bare_loads.take();
        match self.first_keywords.take() {
            [Some(english), Some(portuguese)] => {
                let (first, second) = (
                    &self.source[english.clone()],
                    &self.source[portuguese.clone()],
                );
                let message = format!(
                    "the English keyword `{first}` and the Portuguese `{second}` are mixed"
                );
                let later = std::cmp::max_by_key(english, portuguese, |span| span.start);
                let help = "keep to one language: loads are percentages in English, and fractions in Portuguese";
                draft.report(Diagnostic::error(message).with_span(later).with_help(help));
            }
            [None, Some(_)] => {
                for (subject, Spanned(load, _)) in loads {
                    set_load(&mut draft.model, subject, load.bare.unwrap_or_default());
                }
            }
            _ => {
                let all_small = loads
                    .iter()
                    .all(|(_, load)| (0.0..0.01).contains(&load.0.as_percentage));
                if let Some((_, Spanned(load, span))) = loads.first().filter(|_| all_small) {
                    let found = &self.source[span.clone()];
                    let meant = crate::shifted(load.as_percentage, 4);
                    let message = format!(
                        "the loads look like fractions, but with English keywords `{found}` is {found}%"
                    );
                    let help = format!("write `{meant}%` or `{found}%`");
                    draft.report(
                        Diagnostic::warning(message)
                            .with_span(span.clone())
                            .with_help(help),
                    );
                }
            }
        }
        draft.finish()
    }
}

fn set_load(model: &mut Model, subject: Subject, fraction: f64) {
    match subject {
        Subject::Host(index) => model.hosts[index as usize].load = fraction,
        Subject::Internet(index) => model.internets[index as usize].load = fraction,
        Subject::Link(index) => model.links[index as usize].load = fraction,
        _ => {}
    }
}

/// A place between two tokens of a text.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    /// The whole text.
    pub text: &'a Text<'a>,
    at: usize,
}

impl<'a> Input<'a> {
    /// The next token, and the place after it.
    pub fn token(self) -> Option<(Self, Token<'a>)> {
        let token = Token::read(self.text.source, self.at)?;
        Some((self.moved_to(token.span().end), token))
    }

    /// The next `N` tokens, as far as there are any.
    pub fn peek<const N: usize>(mut self) -> [Option<Token<'a>>; N] {
        std::array::from_fn(|_| {
            let (rest, token) = self.token()?;
            self = rest;
            Some(token)
        })
    }

    /// Whether the next token is one of `keywords`.
    pub fn is_at(self, keywords: &[Keyword]) -> bool {
        self.token().is_some_and(|(_, token)| token.is(keywords))
    }

    /// Whether the text ends here, or something that cannot belong to a list of names follows.
    pub fn is_at_end(self) -> bool {
        self.token().is_none() || (self.text.ends_statement)(self)
    }

    pub(crate) fn moved_to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    pub(crate) fn rest_from(self, at: usize) -> &'a str {
        &self.text.source[at..]
    }

    /// The error for finding the next token in place of `what`.
    pub fn expected(self, what: &'static str) -> nom::Err<Fault> {
        nom::Err::Error(Fault {
            at: self.at,
            cause: Cause::Value(what),
        })
    }

    /// The error for finding the next token in place of one of `keywords`.
    pub fn expected_keyword(self, keywords: &'static [Keyword]) -> nom::Err<Fault> {
        nom::Err::Error(Fault {
            at: self.at,
            cause: Cause::Keyword(keywords),
        })
    }

    /// An error that no alternative may recover from.
    pub fn refuse(self, diagnostic: Diagnostic) -> nom::Err<Fault> {
        nom::Err::Failure(Fault {
            at: self.at,
            cause: Cause::Other(Box::new(diagnostic)),
        })
    }

    /// Reports the fault of the statement that starts here. Returns where to read on: the next
    /// place where `resumes` holds.
    pub fn recover(
        self,
        error: nom::Err<Fault>,
        draft: &mut Draft<'_>,
        resumes: fn(Input<'_>) -> bool,
    ) -> Self {
        let mut input = self.token().map_or(self, |(rest, _)| rest);
        if let nom::Err::Error(fault) | nom::Err::Failure(fault) = error {
            input.at = input.at.max(fault.at);
            draft.report(
                self.moved_to(fault.at)
                    .explain(fault.cause, fault.at > self.at),
            );
        }
        while let Some((rest, _)) = input.token().filter(|_| !resumes(input)) {
            input = rest;
        }
        input
    }

    fn explain(self, cause: Cause, inside_statement: bool) -> Diagnostic {
        let (expected, keywords) = match cause {
            Cause::Other(diagnostic) => return *diagnostic,
            Cause::Value(what) => (what.to_owned(), &[][..]),
            Cause::Keyword(keywords) => (self.list(keywords), keywords),
        };
        let before = &self.text.source[..self.at];
        let previous = before.trim_end_matches(|c: char| !c.is_whitespace()).len()..self.at;
        let Some((_, token)) = self.token() else {
            return Diagnostic::error(format!("expected {expected}, found the end of the text"))
                .with_span(previous);
        };
        let known = keywords.iter().flat_map(|keyword| keyword.spellings());
        let shown = &token.text[..token.text.floor_char_boundary(60)];
        let found = Diagnostic::error(format!("expected {expected}, found `{shown}`"))
            .with_span(token.span())
            .with_suggestion(token.text, known);
        if inside_statement && found.help.is_none() && token.first_on_line && self.is_at_end() {
            return Diagnostic::error(format!(
                "expected {expected}, found the end of the statement"
            ))
            .with_span(previous);
        }
        found
    }

    /// `keywords` in the text's language, as a sentence lists them.
    fn list(self, keywords: &[Keyword]) -> String {
        let language = match *self.text.first_keywords.borrow() {
            [None, Some(_)] => Language::Portuguese,
            _ => Language::English,
        };
        let words: Vec<_> = keywords
            .iter()
            .map(|keyword| keyword.spelt_in(language))
            .collect();
        match words.split_last() {
            Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
            _ => words.concat(),
        }
    }
}

/// Why a parser failed, and where. It becomes a message only if no alternative succeeds.
#[derive(Debug)]
pub struct Fault {
    at: usize,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    Value(&'static str),
    Keyword(&'static [Keyword]),
    Other(Box<Diagnostic>),
}

impl ParseError<Input<'_>> for Fault {
    fn from_error_kind(input: Input<'_>, _: ErrorKind) -> Self {
        Self {
            at: input.at,
            cause: Cause::Value("something else"),
        }
    }

    fn append(_: Input<'_>, _: ErrorKind, other: Self) -> Self {
        other
    }
}
