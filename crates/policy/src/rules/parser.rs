//! The grammar of clauses and expressions.

use gridloom_core::{Diagnostic, Diagnostics};

use super::expression::{Operator, Step, evaluate};
use super::tokens::{
    Fault, Parsed, blank, expected, failure, keyword, number, require, sign, word,
};
use super::{
    Expression, MAX_BYTES, MAX_NESTING, MAX_OPERANDS, Rule, Rules, Scope, Update, Variable,
    check_interval, check_limit,
};

const CLAUSES: [&str; 6] = [
    "SCHEDULER",
    "RESTRICT",
    "STATIC",
    "DYNAMIC",
    "TASK",
    "RESOURCE",
];
const MAX_FAULTS: usize = 20;

pub(super) fn file(text: &str) -> Result<Rules, Diagnostics> {
    check_length(text)?;
    let (mut draft, mut faults, mut input) = (Draft::default(), Vec::new(), text);
    while faults.len() < MAX_FAULTS && !matches!(blank(input), Ok(("", ()))) {
        input = match draft.clause(input) {
            Ok((rest, ())) => rest,
            Err(failure) => {
                let fault = Fault::from_failure(failure).locate(text);
                let clause_start = text.len() - blank(input).map_or(input, |ok| ok.0).len();
                let place = fault.span.as_ref().map_or(0, |span| span.start);
                faults.push(fault);
                next_clause(&text[text.ceil_char_boundary(place.max(clause_start + 1))..])
            }
        };
    }
    if faults.is_empty() {
        let end = text.trim_end().len();
        match draft.finish() {
            Ok(rules) => return Ok(rules),
            Err(missing) => faults.extend(missing.into_iter().map(|one| one.with_span(end..end))),
        }
    }
    Err(Diagnostics::new(text, faults))
}

pub(super) fn lone_expression(text: &str, scope: Scope) -> Result<Expression, Diagnostics> {
    check_length(text)?;
    expression(text, scope)
        .and_then(|(rest, expression)| match blank(rest)? {
            ("", ()) => Ok(expression),
            _ => Err(expected(rest, "an operator", &[])),
        })
        .map_err(|failure| Diagnostics::new(text, [Fault::from_failure(failure).locate(text)]))
}

fn check_length(text: &str) -> Result<(), Diagnostics> {
    if text.len() <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("the text is longer than the limit of {MAX_BYTES} bytes");
    Err(Diagnostics::new("", [Diagnostic::error(message)]))
}

/// Skips to the next line that begins with a clause's keyword.
fn next_clause(mut rest: &str) -> &str {
    while let Some((_, line)) = rest.split_once('\n') {
        rest = line.trim_start();
        let opens = |found: &str| CLAUSES.iter().any(|word| word.eq_ignore_ascii_case(found));
        if word(rest).is_ok_and(|(_, found)| opens(found)) {
            return rest;
        }
    }
    &rest[rest.len()..]
}

/// The clauses that have been read so far.
#[derive(Default)]
struct Draft {
    name: Option<String>,
    tasks_per_resource: Option<u32>,
    tasks_per_user: Option<u32>,
    update: Option<Update>,
    task_rule: Option<Rule>,
    resource_rule: Option<Rule>,
}

impl Draft {
    fn clause<'a>(&mut self, input: &'a str) -> Parsed<'a, ()> {
        let start = blank(input)?.0;
        let (input, opening) = keyword(input, &CLAUSES)?;
        let (rest, repeated, what) = match opening {
            "SCHEDULER" => {
                let (rest, name) = word(blank(input)?.0)
                    .map_err(|_| expected(input, "the scheduler's name", &[]))?;
                (rest, self.name.replace(name.to_owned()).is_some(), "name")
            }
            "RESTRICT" => {
                let (rest, limit) = limit(input)?;
                let (rest, _) = keyword(rest, &["TASKPER"])?;
                let (rest, per) = keyword(rest, &["RESOURCE", "USER"])?;
                let (slot, what) = match per {
                    "USER" => (&mut self.tasks_per_user, "restriction per user"),
                    _ => (&mut self.tasks_per_resource, "restriction per resource"),
                };
                (rest, slot.replace(limit).is_some(), what)
            }
            "STATIC" | "DYNAMIC" => {
                let (rest, update) = match opening {
                    "STATIC" => (input, Update::Static),
                    _ => dynamic(input)?,
                };
                (rest, self.update.replace(update).is_some(), "update mode")
            }
            _ => {
                let (slot, scope, what) = match opening {
                    "TASK" => (&mut self.task_rule, Scope::Task, "task rule"),
                    _ => (&mut self.resource_rule, Scope::Resource, "resource rule"),
                };
                let (rest, _) = keyword(input, &["SCHEDULER"])?;
                let (rest, rule) = rule(require(rest, ":", "`:`")?.0, scope)?;
                (rest, slot.replace(rule).is_some(), what)
            }
        };
        if repeated {
            let message = format!("a second {what}; a scheduler has one");
            return Err(failure(between(start, rest), Diagnostic::error(message)));
        }
        Ok((rest, ()))
    }

    fn finish(self) -> Result<Rules, Vec<Diagnostic>> {
        let missing = [
            (self.name.is_none(), "name", "`SCHEDULER MyPolicy`"),
            (self.update.is_none(), "update mode", "`STATIC`"),
            (
                self.task_rule.is_none(),
                "task rule",
                "`TASK SCHEDULER: FIFO`",
            ),
            (
                self.resource_rule.is_none(),
                "resource rule",
                "`RESOURCE SCHEDULER: FIFO`",
            ),
        ];
        let rules = || {
            Some(Rules {
                name: self.name?,
                tasks_per_resource: self.tasks_per_resource,
                tasks_per_user: self.tasks_per_user,
                update: self.update?,
                task_rule: self.task_rule?,
                resource_rule: self.resource_rule?,
            })
        };
        rules().ok_or_else(|| {
            let describe = |(_, what, example)| {
                Diagnostic::error(format!("the scheduler has no {what}"))
                    .with_help(format!("add a line such as {example}"))
            };
            missing
                .into_iter()
                .filter(|one| one.0)
                .map(describe)
                .collect()
        })
    }
}

/// The text from the start of `start` to the start of `rest`.
fn between<'a>(start: &'a str, rest: &str) -> &'a str {
    &start[..start.len() - rest.len()]
}

fn limit(input: &str) -> Parsed<'_, u32> {
    const WHAT: &str = "a whole number of tasks";
    let (rest, (value, text)) = number(input, WHAT)?;
    if value.fract() != 0.0 || value > f64::from(u32::MAX) {
        return Err(expected(input, &format!("{WHAT} up to {}", u32::MAX), &[]));
    }
    let limit = check_limit(value as u32).map_err(|why| failure(text, Diagnostic::error(why)))?;
    Ok((rest, limit))
}

fn dynamic(input: &str) -> Parsed<'_, Update> {
    let (rest, trigger) = keyword(input, &["TASK", "TIME"])?;
    if trigger == "TIME" {
        let (rest, _) = keyword(rest, &["INTERVAL"])?;
        let (rest, (value, text)) = number(rest, "a number of seconds")?;
        let seconds = check_interval(value).map_err(|why| failure(text, Diagnostic::error(why)))?;
        return Ok((rest, Update::Interval(seconds)));
    }
    let (rest, event) = keyword(rest, &["ENTRY", "DISPATCH", "DISPACTH", "COMPLETED"])?;
    let update = match event {
        "ENTRY" => Update::TaskEntry,
        "COMPLETED" => Update::TaskCompleted,
        _ => Update::TaskDispatch,
    };
    Ok((rest, update))
}

fn rule(input: &str, scope: Scope) -> Parsed<'_, Rule> {
    let (rest, kind) = keyword(input, &["FIFO", "RANDOM", "CRESCENT", "DECREASING"])?;
    let ranking = match kind {
        "FIFO" => return Ok((rest, Rule::Fifo)),
        "RANDOM" => return Ok((rest, Rule::Random)),
        "CRESCENT" => Rule::Crescent,
        _ => Rule::Decreasing,
    };
    let (rest, expression) = expression(require(rest, "(", "`(`")?.0, scope)?;
    Ok((
        require(rest, ")", "an operator or `)`")?.0,
        ranking(expression),
    ))
}

fn expression(input: &str, scope: Scope) -> Parsed<'_, Expression> {
    let mut postfix = Postfix {
        scope,
        steps: Vec::new(),
        operands: 0,
    };
    let (rest, ()) = postfix.sum(input, 0)?;
    let steps = postfix.steps;
    Ok((rest, Expression { steps }))
}

/// Writes an expression's steps as it reads them.
struct Postfix {
    scope: Scope,
    steps: Vec<Step>,
    operands: usize,
}

impl Postfix {
    fn sum<'a>(&mut self, input: &'a str, depth: usize) -> Parsed<'a, ()> {
        let (mut rest, ()) = self.product(input, depth)?;
        while let (after, Some(found)) = sign(rest, "+-")? {
            (rest, ()) = self.product(after, depth)?;
            self.steps.push(Step::Binary(match found {
                '+' => Operator::Add,
                _ => Operator::Subtract,
            }));
        }
        Ok((rest, ()))
    }

    fn product<'a>(&mut self, input: &'a str, depth: usize) -> Parsed<'a, ()> {
        let (mut rest, ()) = self.factor(input, depth)?;
        while let (after, Some(found)) = sign(rest, "*/")? {
            let first_step = self.steps.len();
            (rest, ()) = self.factor(after, depth)?;
            if found == '/' && is_always_zero(&self.steps[first_step..]) {
                let divisor = between(blank(after)?.0, rest);
                return Err(failure(divisor, Diagnostic::error("division by zero")));
            }
            self.steps.push(Step::Binary(match found {
                '*' => Operator::Multiply,
                _ => Operator::Divide,
            }));
        }
        Ok((rest, ()))
    }

    fn factor<'a>(&mut self, input: &'a str, depth: usize) -> Parsed<'a, ()> {
        let (input, negative) = signs(input)?;
        let start = blank(input)?.0;
        let (rest, ()) = match sign(input, "(")? {
            (_, Some(_)) if depth == MAX_NESTING => {
                let message = format!("parentheses nest deeper than the limit of {MAX_NESTING}");
                return Err(failure(&start[..1], Diagnostic::error(message)));
            }
            (inside, Some(_)) => {
                let (rest, ()) = self.sum(inside, depth + 1)?;
                require(rest, ")", "an operator or `)`")?
            }
            (_, None) => self.operand(input)?,
        };
        if self.operands > MAX_OPERANDS {
            let message = format!("an expression may have at most {MAX_OPERANDS} operands");
            return Err(failure(between(start, rest), Diagnostic::error(message)));
        }
        self.negate_if(negative);
        Ok((rest, ()))
    }

    fn operand<'a>(&mut self, input: &'a str) -> Parsed<'a, ()> {
        self.operands += 1;
        let (inside, bracket) = sign(input, "[")?;
        if bracket.is_none() {
            if let Ok((_, bare)) = word(blank(input)?.0)
                && let Some(variable) = variable(bare)
            {
                let diagnostic = Diagnostic::error("a variable stands in brackets")
                    .with_help(format!("write `{variable}`"));
                return Err(failure(bare, diagnostic));
            }
            let (rest, (value, _)) = number(input, "a variable, a constant or `(`")?;
            self.steps.push(Step::Constant(value));
            return Ok((rest, ()));
        }
        let (inside, negative) = signs(inside)?;
        let (rest, step) = match word(blank(inside)?.0) {
            Ok((rest, code)) => (rest, Step::Variable(self.variable_in_scope(inside, code)?)),
            Err(_) => {
                let (rest, (value, _)) = number(inside, "a variable or a number")?;
                (rest, Step::Constant(value))
            }
        };
        self.steps.push(step);
        self.negate_if(negative);
        require(rest, "]", "`]`")
    }

    fn variable_in_scope<'a>(
        &self,
        input: &'a str,
        code: &'a str,
    ) -> Result<Variable, nom::Err<Fault<'a>>> {
        let codes: Vec<_> = self.scope.variables().map(Variable::code).collect();
        let list = codes.join(", ");
        match variable(code) {
            Some(variable) if variable.scope() == self.scope => Ok(variable),
            Some(stray) => {
                let help = format!("{} may use {list}", self.scope.clause());
                Err(failure(
                    code,
                    Diagnostic::error(stray.misplaced()).with_help(help),
                ))
            }
            None => Err(expected(input, &format!("a variable ({list})"), &codes)),
        }
    }

    /// Two negations cancel, so that a run of signs costs no steps.
    fn negate_if(&mut self, negative: bool) {
        if negative && self.steps.pop_if(|last| *last == Step::Negate).is_none() {
            self.steps.push(Step::Negate);
        }
    }
}

/// Reads any number of unary signs, and says whether they negate.
fn signs(mut input: &str) -> Parsed<'_, bool> {
    let mut negative = false;
    while let (rest, Some(found)) = sign(input, "+-")? {
        negative ^= found == '-';
        input = rest;
    }
    Ok((input, negative))
}

fn variable(code: &str) -> Option<Variable> {
    (Variable::ALL.iter().copied()).find(|variable| variable.code().eq_ignore_ascii_case(code))
}

/// Any variable makes the value NaN, which is not zero.
fn is_always_zero(steps: &[Step]) -> bool {
    evaluate(steps, &mut Vec::new(), |_| f64::NAN) == 0.0
}
