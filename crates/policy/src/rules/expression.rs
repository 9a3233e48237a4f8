//! Arithmetic over variables, kept in postfix order so that nothing here recurses.

use std::fmt;

use gridloom_core::Diagnostics;

use super::{Scope, Variable};

/// A checked formula such as `([MFE] + [TCT]) / [PP]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    pub(super) steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Step {
    Constant(f64),
    Variable(Variable),
    Negate,
    Binary(Operator),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// How tightly a printed part holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Operand,
}

impl Operator {
    #[inline]
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        }
    }

    fn spelling(self) -> (char, Binding) {
        match self {
            Self::Add => ('+', Binding::Sum),
            Self::Subtract => ('-', Binding::Sum),
            Self::Multiply => ('*', Binding::Product),
            Self::Divide => ('/', Binding::Product),
        }
    }
}

const WELL_FORMED: &str = "the parser gives every operator its operands";

impl Expression {
    /// Reads the text between the parentheses of `CRESCENT` or `DECREASING`.
    ///
    /// # Errors
    /// The first fault, with its place in `text`.
    pub fn parse(text: &str, scope: Scope) -> Result<Self, Diagnostics> {
        super::parser::lone_expression(text, scope)
    }

    /// Each use of a variable, from left to right.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Variable(variable) => Some(variable),
            _ => None,
        })
    }

    pub(super) fn uses(&self, any_of: &[Variable]) -> bool {
        self.variables().any(|variable| any_of.contains(&variable))
    }
}

/// The value of postfix `steps`. `stack` is scratch space, passed in to spare an allocation.
#[inline]
pub(super) fn evaluate(
    steps: &[Step],
    stack: &mut Vec<f64>,
    value_of: impl Fn(Variable) -> f64,
) -> f64 {
    stack.clear();
    let mut top = 0.0;
    for step in steps {
        match *step {
            Step::Constant(value) => stack.push(std::mem::replace(&mut top, value)),
            Step::Variable(name) => stack.push(std::mem::replace(&mut top, value_of(name))),
            Step::Negate => top = -top,
            Step::Binary(operator) => top = operator.apply(stack.pop().expect(WELL_FORMED), top),
        }
    }
    top
}

/// What a variable is worth for each of many candidates.
pub(super) enum Column<'a> {
    Same(f64),
    Each(&'a [f64]),
}

/// Evaluates an expression for many candidates at once. Each step is interpreted once and then
/// runs as a plain loop, which is what keeps a rule file near the speed of compiled code.
#[derive(Debug, Clone, Default)]
pub(super) struct Columns {
    stack: Vec<Vec<f64>>,
}

impl Columns {
    pub(super) fn evaluate<'a>(
        &mut self,
        steps: &[Step],
        rows: usize,
        column_of: impl Fn(Variable) -> Column<'a>,
    ) -> &[f64] {
        let mut depth = 0;
        let mut steps = steps.iter().peekable();
        while let Some(step) = steps.next() {
            let operand = match *step {
                Step::Constant(value) => Column::Same(value),
                Step::Variable(variable) => column_of(variable),
                Step::Negate => {
                    self.stack[depth - 1].iter_mut().for_each(|x| *x = -*x);
                    continue;
                }
                Step::Binary(operator) => {
                    depth -= 1;
                    let (below, top) = self.stack.split_at_mut(depth);
                    combine(operator, &mut below[depth - 1], Column::Each(&top[0]));
                    continue;
                }
            };
            // An operand that the next step consumes need not be copied to the stack.
            if let Some(&&Step::Binary(operator)) = steps.peek() {
                steps.next();
                combine(operator, &mut self.stack[depth - 1], operand);
                continue;
            }
            if depth == self.stack.len() {
                self.stack.push(Vec::new());
            }
            let top = &mut self.stack[depth];
            top.clear();
            match operand {
                Column::Same(value) => top.resize(rows, value),
                Column::Each(values) => top.extend_from_slice(values),
            }
            depth += 1;
        }
        &self.stack[0]
    }
}

fn combine(operator: Operator, left: &mut [f64], right: Column<'_>) {
    // Each closure gets a loop of its own, which the compiler can vectorise.
    fn each(left: &mut [f64], right: Column<'_>, apply: impl Fn(f64, f64) -> f64) {
        match right {
            Column::Same(y) => left.iter_mut().for_each(|x| *x = apply(*x, y)),
            Column::Each(ys) => (left.iter_mut().zip(ys)).for_each(|(x, y)| *x = apply(*x, *y)),
        }
    }
    match operator {
        Operator::Add => each(left, right, |x, y| x + y),
        Operator::Subtract => each(left, right, |x, y| x - y),
        Operator::Multiply => each(left, right, |x, y| x * y),
        Operator::Divide => each(left, right, |x, y| x / y),
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wrap = |text: String, loose| if loose { format!("({text})") } else { text };
        let mut parts: Vec<(String, Binding)> = Vec::new();
        for step in &self.steps {
            let part = match *step {
                Step::Constant(value) => (format!("[{value}]"), Binding::Operand),
                Step::Variable(variable) => (variable.to_string(), Binding::Operand),
                Step::Negate => {
                    let (text, binding) = parts.pop().expect(WELL_FORMED);
                    let text = wrap(text, binding < Binding::Operand);
                    (format!("-{text}"), Binding::Operand)
                }
                Step::Binary(operator) => {
                    let (sign, binding) = operator.spelling();
                    let (right, right_binding) = parts.pop().expect(WELL_FORMED);
                    let (left, left_binding) = parts.pop().expect(WELL_FORMED);
                    let left = wrap(left, left_binding < binding);
                    // Rounding depends on the grouping, so even `a + (b + c)` keeps its own.
                    let right = wrap(right, right_binding <= binding);
                    (format!("{left} {sign} {right}"), binding)
                }
            };
            parts.push(part);
        }
        f.write_str(&parts.pop().expect(WELL_FORMED).0)
    }
}
