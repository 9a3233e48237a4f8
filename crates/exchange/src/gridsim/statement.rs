//! Follows a program's statements from `main`, as far as constants decide them.

use std::collections::HashMap;
use std::ops::Range;

use gridloom_core::Diagnostic;
use gridloom_syntax::Draft;

use super::grid::Grid;
use super::lexer::{Token, inside, skip_generics, split};
use super::outline::{Outline, calls};
use super::value::Value;

const MAX_STEPS: usize = 20_000_000;
const MAX_DEPTH: usize = 100;
const MODIFIERS: [&str; 6] = [
    "public",
    "private",
    "protected",
    "static",
    "final",
    "volatile",
];

/// Why statements stop being followed.
pub(super) enum Jump {
    Break,
    Continue,
    Return(Value),
    /// The simulation starts, or an error has been reported, after which nothing is reliable.
    Abort,
}

pub(super) type Step<T> = Result<T, Jump>;
/// Each variable's type and value.
type Scope<'t> = HashMap<&'t str, (&'t str, Value)>;

pub(super) struct Interpreter<'a, 't, 'd> {
    pub(super) tokens: &'a [Token<'t>],
    pub(super) outline: &'a Outline<'t>,
    pub(super) draft: &'a mut Draft<'d>,
    pub(super) grid: Grid,
    /// The class whose constructor is being followed, and the entity that it has made.
    pub(super) constructing: Option<(&'t str, Value)>,
    fields: Scope<'t>,
    /// `None` while fields are initialised.
    locals: Option<Scope<'t>>,
    steps: usize,
    depth: usize,
}

impl<'a, 't, 'd> Interpreter<'a, 't, 'd> {
    pub(super) fn run(
        tokens: &'a [Token<'t>],
        outline: &'a Outline<'t>,
        draft: &'a mut Draft<'d>,
    ) -> Grid {
        let mut interpreter = Self {
            tokens,
            outline,
            draft,
            grid: Grid::default(),
            constructing: None,
            fields: Scope::new(),
            locals: None,
            steps: 0,
            depth: 0,
        };
        let initialised = outline
            .initialisers
            .iter()
            .try_for_each(|range| interpreter.block(range.clone()));
        if initialised.is_ok() && matches!(interpreter.call("main", vec![Value::Unknown]), Ok(None))
        {
            interpreter.draft.report(
                Diagnostic::error("expected Java source with a `main` method")
                    .with_span(tokens[0].span()),
            );
        }
        interpreter.grid
    }

    pub(super) fn text(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The index after the token at `at`, or after its brackets.
    pub(super) fn after(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(at + 1, |token| token.after())
    }

    pub(super) fn span(&self, range: &Range<usize>) -> Range<usize> {
        let token = |at: usize| self.tokens[at.min(self.tokens.len() - 1)].span();
        token(range.start).start..token(range.end.max(range.start + 1) - 1).end
    }

    pub(super) fn abort<T>(&mut self, at: usize, message: impl Into<String>) -> Step<T> {
        self.draft
            .report(Diagnostic::error(message).with_span(self.span(&(at..at))));
        Err(Jump::Abort)
    }

    pub(super) fn spend(&mut self, at: usize, steps: usize) -> Step<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            return self.abort(
                at,
                "following the program takes more than the limit of 20 million steps",
            );
        }
        if self.draft.has_too_many_errors() {
            Err(Jump::Abort)
        } else {
            Ok(())
        }
    }

    /// Runs `inner` one level deeper.
    pub(super) fn nested<T>(
        &mut self,
        at: usize,
        inner: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        self.spend(at, 1)?;
        if self.depth == MAX_DEPTH {
            return self.abort(
                at,
                format!("the program is nested deeper than the limit of {MAX_DEPTH}"),
            );
        }
        self.depth += 1;
        let outcome = inner(self);
        self.depth -= 1;
        outcome
    }

    pub(super) fn variable(&mut self, name: &str, field: bool) -> Option<&mut (&'t str, Value)> {
        let local = self
            .locals
            .as_mut()
            .filter(|_| !field)
            .and_then(|locals| locals.get_mut(name));
        local.or_else(|| self.fields.get_mut(name))
    }

    pub(super) fn assign(&mut self, name: &'t str, field: bool, value: Value) {
        match self.variable(name, field) {
            Some((kind, slot)) => *slot = value.converted(kind),
            None => drop(self.fields.insert(name, ("", value))),
        }
    }

    /// Follows the file's method of this name. `None` if it has none for these arguments.
    pub(super) fn call(&mut self, name: &str, arguments: Vec<Value>) -> Step<Option<Value>> {
        let overloads = self
            .outline
            .methods
            .get(name)
            .map_or(&[][..], Vec::as_slice);
        self.spend(0, overloads.len())?;
        let mut fitting = overloads
            .iter()
            .filter(|method| method.parameters.len() == arguments.len());
        let Some(method) = fitting.next() else {
            return Ok(None);
        };
        if let Some(other) = fitting.next() {
            if self.outline.builders.contains(name) {
                return self.abort(
                    other.body.start - 1,
                    format!(
                        "several methods are named `{name}` and take as many arguments; rename one"
                    ),
                );
            }
            self.skip(method.body.clone())?;
            return self.skip(other.body.clone()).map(|()| Some(Value::Unknown));
        }
        let bind = |(parameter, value): (&Range<usize>, Value)| {
            let mut words = self.tokens[parameter.clone()]
                .iter()
                .rev()
                .filter(|token| token.is_word());
            let [name, kind] = [(); 2].map(|()| words.next().map_or("", |token| token.text));
            (name, (kind, value.converted(kind)))
        };
        let scope = method.parameters.iter().zip(arguments).map(bind).collect();
        let outer = self.locals.replace(scope);
        let outcome = self.block(method.body.clone());
        self.locals = outer;
        match outcome {
            Err(Jump::Abort) => Err(Jump::Abort),
            Err(Jump::Return(value)) => Ok(Some(value)),
            _ => Ok(Some(Value::Unknown)),
        }
    }

    fn block(&mut self, mut range: Range<usize>) -> Step<()> {
        while !range.is_empty() {
            let end = self.end_of(range.start)?.min(range.end);
            self.statement(range.start..end)?;
            range.start = end;
        }
        Ok(())
    }

    /// The index after the statement that starts at `at`.
    fn end_of(&mut self, at: usize) -> Step<usize> {
        self.nested(at, |this| match this.text(at) {
            "{" => Ok(this.after(at)),
            "if" => {
                let end = this.end_of(this.after(at + 1))?;
                if this.text(end) == "else" {
                    this.end_of(end + 1)
                } else {
                    Ok(end)
                }
            }
            "for" | "while" | "switch" | "synchronized" => this.end_of(this.after(at + 1)),
            "try" => {
                let mut end = at;
                while end == at || matches!(this.text(end), "catch" | "finally") {
                    end = this.after(if this.text(end + 1) == "(" {
                        this.after(end + 1)
                    } else {
                        end + 1
                    });
                }
                Ok(end)
            }
            _ => {
                let mut end = at;
                while !matches!(this.text(end), ";" | "}" | "") {
                    this.spend(at, 1)?;
                    end = this.after(end);
                }
                Ok(end + 1)
            }
        })
    }

    fn statement(&mut self, range: Range<usize>) -> Step<()> {
        let at = range.start;
        let (head, body) = (inside(self.tokens, at + 1), self.after(at + 1)..range.end);
        self.nested(at, |this| match this.text(at) {
            "{" => this.block(inside(this.tokens, at)),
            "try" if this.text(at + 1) == "{" => {
                this.block(head)?;
                let last = (body.start..body.end)
                    .rfind(|&at| this.text(at) == "finally" && this.after(at + 1) == body.end);
                last.map_or(Ok(()), |at| this.block(inside(this.tokens, at + 1)))
            }
            "if" => {
                let end = this.end_of(body.start)?.min(range.end);
                match this.evaluate(head)? {
                    Value::Bool(true) => this.block(body.start..end),
                    Value::Bool(false) => this.block(end + 1..range.end),
                    _ => this.undecided(range),
                }
            }
            "for" => match &split(this.tokens, head.clone(), ";")[..] {
                [first, condition, next] => {
                    this.simple(first.clone())?;
                    this.repeat(range, condition.clone(), body, next.clone())
                }
                _ => this.for_each(range, head, body),
            },
            "while" => this.repeat(range, head, body, 0..0),
            "do" | "switch" | "try" | "synchronized" => this.undecided(range),
            "break" => Err(Jump::Break),
            "continue" => Err(Jump::Continue),
            "throw" => Err(Jump::Return(Value::Unknown)),
            "return" => Err(Jump::Return(this.evaluate(at + 1..range.end - 1)?)),
            _ if this.text(at + 1) == ":" => this.undecided(range),
            _ => this.simple(at..range.end - 1),
        })
    }

    /// Runs a loop's body once. Returns whether the loop goes on.
    fn iteration(&mut self, body: Range<usize>) -> Step<bool> {
        match self.block(body) {
            Ok(()) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(other) => Err(other),
        }
    }

    fn repeat(
        &mut self,
        whole: Range<usize>,
        condition: Range<usize>,
        body: Range<usize>,
        next: Range<usize>,
    ) -> Step<()> {
        loop {
            match self.evaluate(condition.clone())? {
                Value::Bool(true) if self.iteration(body.clone())? => self.simple(next.clone())?,
                Value::Bool(_) => return Ok(()),
                _ => return self.undecided(whole),
            }
        }
    }

    fn for_each(
        &mut self,
        whole: Range<usize>,
        head: Range<usize>,
        body: Range<usize>,
    ) -> Step<()> {
        let [variable, source] = &split(self.tokens, head, ":")[..] else {
            return self.undecided(whole);
        };
        let source = self.evaluate(source.clone())?;
        let Some(items) = self.grid.items(&source).map(<[Value]>::to_vec) else {
            return self.undecided(whole);
        };
        self.spend(whole.start, items.len())?;
        for item in items {
            self.declare(self.text(variable.end - 1), self.text(variable.start), item);
            if !self.iteration(body.clone())? {
                break;
            }
        }
        Ok(())
    }

    /// A statement that may or may not run. Those that only leave, such as a check of the
    /// arguments, are taken not to.
    fn undecided(&mut self, range: Range<usize>) -> Step<()> {
        let leaves_loop = |token: &Token<'_>| matches!(token.text, "break" | "continue");
        let tokens = &self.tokens[range.start..range.end.min(self.tokens.len())];
        if self.text(range.start) == "if" && tokens.iter().any(leaves_loop) {
            return self.abort(
                range.start,
                "this decides how a loop goes on, but its condition is not a constant",
            );
        }
        self.skip(range)
    }

    /// Passes over code that cannot be followed, and forgets whatever it may change.
    pub(super) fn skip(&mut self, range: Range<usize>) -> Step<()> {
        let range =
            range.start.min(self.tokens.len())..range.end.max(range.start).min(self.tokens.len());
        self.spend(range.start, range.len())?;
        let called: Vec<_> = calls(&self.tokens[range.clone()]).collect();
        if let Some(name) = called
            .iter()
            .find(|name| self.outline.builders.contains(*name))
        {
            return self.abort(range.start, format!("this code builds the grid with `{name}`, but what it does is not decided by constants"));
        }
        let calls_own = called
            .iter()
            .any(|name| self.outline.methods.contains_key(name));
        let constructs = range.clone().any(|at| self.text(at) == "new");
        for at in range {
            let (previous, next) = (self.text(at.wrapping_sub(1)), self.text(at + 1));
            let assigned = matches!(next, "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "++" | "--")
                || matches!(previous, "++" | "--");
            let edited = match next {
                "." => !matches!(self.text(at + 2), "get" | "size" | "length" | "isEmpty"),
                "[" => self.text(self.after(at + 1)) == "=",
                _ => calls_own,
            };
            match self.variable(self.text(at), false) {
                Some((_, Value::Characteristics { .. }))
                    if constructs && matches!(next, "," | ")") =>
                {
                    return self.abort(at, "this code may make a resource, but what it does is not decided by constants");
                }
                Some((_, value)) if assigned => *value = Value::Unknown,
                Some(&mut (_, Value::List(list))) if edited => self.grid.lists[list] = None,
                _ => {}
            }
        }
        Ok(())
    }

    fn declare(&mut self, name: &'t str, kind: &'t str, value: Value) {
        self.locals
            .as_mut()
            .unwrap_or(&mut self.fields)
            .insert(name, (kind, value.converted(kind)));
    }

    /// A declaration, or expressions between commas.
    fn simple(&mut self, mut range: Range<usize>) -> Step<()> {
        self.spend(range.start, range.len() / 8)?;
        while !range.is_empty() && MODIFIERS.contains(&self.text(range.start)) {
            range.start += 1;
        }
        let is_word = |at: usize| at < range.end && self.tokens[at].is_word();
        let mut at = range.start + 1;
        while self.text(at) == "." && is_word(at + 1) {
            at += 2;
        }
        at = skip_generics(self.tokens, at).unwrap_or(at);
        while self.text(at) == "[" && self.text(at + 1) == "]" {
            at += 2;
        }
        let kind = self.text(range.start);
        if !(is_word(range.start) && kind != "new" && is_word(at)) {
            return split(self.tokens, range, ",")
                .into_iter()
                .try_for_each(|part| self.evaluate(part).map(drop));
        }
        for declarator in split(self.tokens, at..range.end, ",") {
            let equals = declarator.clone().find(|&at| self.text(at) == "=");
            let value = equals.map_or(Ok(Value::Unknown), |equals| {
                self.evaluate(equals + 1..declarator.end)
            })?;
            self.declare(self.text(declarator.start), kind, value);
        }
        Ok(())
    }
}
