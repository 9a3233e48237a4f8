//! The classes, methods and fields of a source file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::api::BUILDERS;
use super::lexer::{Token, inside, split};

pub(super) struct Method {
    /// The tokens of each parameter's type and name.
    pub(super) parameters: Vec<Range<usize>>,
    pub(super) body: Range<usize>,
}

#[derive(Default)]
pub(super) struct Outline<'t> {
    /// Methods and constructors, by name. Those of different classes are not told apart.
    pub(super) methods: HashMap<&'t str, Vec<Method>>,
    /// The class that each class extends.
    pub(super) parents: HashMap<&'t str, &'t str>,
    /// The declarations of fields, and the static blocks.
    pub(super) initialisers: Vec<Range<usize>>,
    /// The classes and methods that make a part of the grid, directly or through others.
    pub(super) builders: HashSet<&'t str>,
}

impl<'t> Outline<'t> {
    pub(super) fn new(tokens: &[Token<'t>]) -> Self {
        let mut outline = Self::default();
        let mut callers: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut start = 0;
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let head = &tokens[start..at];
            let position = |text: &str| head.iter().position(|token| token.text == text);
            let word_after = |text: &str| head.get(position(text)? + 1).map(|token| token.text);
            at = match token.text {
                ";" => {
                    outline
                        .initialisers
                        .extend(position("=").map(|_| start..at + 1));
                    at + 1
                }
                "}" => at + 1,
                "{" if !matches!(head.last().map(|token| token.text), Some("=" | "]")) => {
                    if let Some(class) = word_after("class") {
                        if let Some(parent) = word_after("extends") {
                            outline.parents.insert(class, parent);
                            callers.entry(parent).or_default().push(class);
                        }
                        at + 1
                    } else {
                        let body = inside(tokens, at);
                        match head
                            .iter()
                            .rposition(|token| token.text == "(")
                            .filter(|&open| open > 0)
                        {
                            Some(open) => {
                                let name = head[open - 1].text;
                                calls(&tokens[body.clone()]).for_each(|called| {
                                    callers.entry(called).or_default().push(name)
                                });
                                let parameters = split(tokens, inside(tokens, start + open), ",");
                                outline
                                    .methods
                                    .entry(name)
                                    .or_default()
                                    .push(Method { parameters, body });
                            }
                            None => outline.initialisers.extend(
                                (head.len() == 1 && head[0].text == "static").then_some(body),
                            ),
                        }
                        token.after()
                    }
                }
                _ => {
                    at = token.after();
                    continue;
                }
            };
            start = at;
        }
        let mut pending = BUILDERS.to_vec();
        while let Some(name) = pending.pop() {
            if outline.builders.insert(name) {
                pending.extend(callers.remove(name).unwrap_or_default());
            }
        }
        outline
    }
}

/// The names of the methods and constructors that `tokens` call.
pub(super) fn calls<'a, 't>(tokens: &'a [Token<'t>]) -> impl Iterator<Item = &'t str> + 'a {
    tokens
        .windows(2)
        .filter(|pair| pair[1].text == "(" && pair[0].is_word())
        .map(|pair| pair[0].text)
}
