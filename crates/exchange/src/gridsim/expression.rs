//! Evaluates the expressions that constants decide. All others are unknown.

use std::ops::Range;

use super::api::Call;
use super::lexer::{inside, skip_generics, split};
use super::statement::{Interpreter, Step};
use super::value::Value;

/// Where a value came from, so that it can be assigned to.
#[derive(Clone, Copy)]
enum Place<'t> {
    Temporary,
    /// A name, which may also be that of a class.
    Variable(&'t str),
    Field(&'t str),
    /// A list, and the index in it if that is known.
    Item(usize, Option<usize>),
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" => 3,
        "<" | "<=" | ">" | ">=" => 4,
        "+" | "-" => 5,
        "*" | "/" | "%" => 6,
        _ => return None,
    })
}

impl<'t> Interpreter<'_, 't, '_> {
    pub(super) fn evaluate(&mut self, mut range: Range<usize>) -> Step<Value> {
        range.end = range.end.min(self.tokens.len());
        self.nested(range.start, |this| {
            let (value, place) = this.binary(&mut range, 0)?;
            let rest = range.start + 1..range.end;
            match this.peek(&range) {
                "" => Ok(value),
                operator @ ("=" | "+=" | "-=" | "*=" | "/=" | "%=") => {
                    let right = this.evaluate(rest)?;
                    let new = if operator == "=" {
                        right
                    } else {
                        value.combined(&operator[..1], &right)
                    };
                    this.store(place, new.clone());
                    Ok(new)
                }
                operator => match (operator, value, &split(this.tokens, rest.clone(), ":")[..]) {
                    ("?", Value::Bool(first), [yes, no]) => {
                        this.evaluate(if first { yes } else { no }.clone())
                    }
                    _ => {
                        if matches!(operator, "<" | ">" | "&=" | "|=" | "^=") {
                            this.store(place, Value::Unknown);
                        }
                        this.skip(range).map(|()| Value::Unknown)
                    }
                },
            }
        })
    }

    fn peek(&self, range: &Range<usize>) -> &'t str {
        if range.is_empty() {
            ""
        } else {
            self.text(range.start)
        }
    }

    /// The inside of the brackets that `range` starts with, which it moves past.
    fn enter(&self, range: &mut Range<usize>) -> Range<usize> {
        let inner = inside(self.tokens, range.start);
        range.start = self.after(range.start);
        inner
    }

    fn store(&mut self, place: Place<'t>, value: Value) {
        match place {
            Place::Temporary => {}
            Place::Variable(name) => self.assign(name, false, value),
            Place::Field(name) => self.assign(name, true, value),
            Place::Item(list, index) => {
                let list = &mut self.grid.lists[list];
                match list
                    .as_mut()
                    .zip(index)
                    .and_then(|(items, index)| items.get_mut(index))
                {
                    Some(slot) => *slot = value,
                    None => *list = None,
                }
            }
        }
    }

    fn binary(&mut self, range: &mut Range<usize>, above: u8) -> Step<(Value, Place<'t>)> {
        let mut left = self.unary(range)?;
        while let Some(level) = precedence(self.peek(range)).filter(|&level| level > above) {
            let operator = self.peek(range);
            range.start += 1;
            let right = self
                .nested(range.start, |this| this.binary(range, level))?
                .0;
            left = (left.0.combined(operator, &right), Place::Temporary);
        }
        Ok(left)
    }

    fn unary(&mut self, range: &mut Range<usize>) -> Step<(Value, Place<'t>)> {
        self.spend(range.start, 1)?;
        let operator = self.peek(range);
        let inner = inside(self.tokens, range.start);
        let follower = self
            .tokens
            .get(self.after(range.start))
            .filter(|_| self.after(range.start) < range.end);
        let starts_operand = follower.is_some_and(|token| {
            token.is_word() || token.text == "(" || Value::literal(token.text).is_some()
        });
        let is_cast = operator == "(" && starts_operand;
        if !(is_cast || matches!(operator, "-" | "+" | "!" | "++" | "--")) {
            return self.postfix(range);
        }
        range.start = self.after(range.start);
        let (value, place) = self.nested(range.start, |this| this.unary(range))?;
        let value = match operator {
            "(" => value.converted(self.text(inner.start)),
            "!" => value.combined("==", &Value::Bool(false)),
            "-" | "+" => Value::Int(0).combined(operator, &value),
            _ => {
                let new = value.combined(&operator[..1], &Value::Int(1));
                self.store(place, new.clone());
                new
            }
        };
        Ok((value, Place::Temporary))
    }

    fn arguments(&mut self, name_at: usize, range: &mut Range<usize>) -> Step<Call<'t>> {
        let inner = self.enter(range);
        let mut call = Call {
            name: self.text(name_at),
            at: name_at,
            arguments: Vec::new(),
        };
        self.spend(name_at, inner.len() / 8)?;
        for part in split(self.tokens, inner, ",")
            .into_iter()
            .filter(|part| !part.is_empty())
        {
            call.arguments
                .push((self.evaluate(part.clone())?, self.span(&part)));
        }
        Ok(call)
    }

    fn postfix(&mut self, range: &mut Range<usize>) -> Step<(Value, Place<'t>)> {
        let (mut value, mut place) = self.primary(range)?;
        loop {
            self.spend(range.start, 1)?;
            (value, place) = match self.peek(range) {
                "." if range.len() > 1 => {
                    let name_at = range.start + 1;
                    range.start += 2;
                    let name = self.text(name_at);
                    let holder = match place {
                        Place::Variable(holder) | Place::Field(holder) => holder,
                        _ => "",
                    };
                    if self.peek(range) == "(" {
                        let call = self.arguments(name_at, range)?;
                        (self.invoke(&value, holder, &call)?, Place::Temporary)
                    } else if let Some(items) = self.grid.items(&value).filter(|_| name == "length")
                    {
                        (Value::Int(items.len() as i64), Place::Temporary)
                    } else {
                        (self.named(name, true), Place::Field(name))
                    }
                }
                "[" => {
                    let inner = self.enter(range);
                    let index = self.evaluate(inner)?;
                    let index = index
                        .number()
                        .filter(|&index| index >= 0.0)
                        .map(|index| index as usize);
                    let item = self
                        .grid
                        .items(&value)
                        .zip(index)
                        .and_then(|(items, index)| items.get(index));
                    let place = match value {
                        Value::List(list) => Place::Item(list, index),
                        _ => Place::Temporary,
                    };
                    (item.cloned().unwrap_or(Value::Unknown), place)
                }
                operator @ ("++" | "--") => {
                    range.start += 1;
                    self.store(place, value.combined(&operator[..1], &Value::Int(1)));
                    (value, Place::Temporary)
                }
                _ => return Ok((value, place)),
            };
        }
    }

    fn named(&mut self, name: &str, field: bool) -> Value {
        let known = self.variable(name, field).map(|(_, value)| value.clone());
        known.unwrap_or_else(|| super::api::constant(name))
    }

    fn primary(&mut self, range: &mut Range<usize>) -> Step<(Value, Place<'t>)> {
        let (at, text) = (range.start, self.peek(range));
        let value = match text {
            "(" => {
                let inner = self.enter(range);
                self.evaluate(inner)?
            }
            "{" => self.array(range)?,
            "new" => self.creation(range)?,
            _ if Value::literal(text).is_some() || text.starts_with('\'') => {
                range.start += 1;
                Value::literal(text).unwrap_or(Value::Unknown)
            }
            _ if !text.is_empty() && self.tokens[at].is_word() => {
                range.start += 1;
                if self.peek(range) != "(" {
                    return Ok((self.named(text, false), Place::Variable(text)));
                }
                let call = self.arguments(at, range)?;
                self.invoke(&Value::Unknown, "this", &call)?
            }
            _ => Value::Unknown,
        };
        Ok((value, Place::Temporary))
    }

    fn array(&mut self, range: &mut Range<usize>) -> Step<Value> {
        let items = self.arguments(range.start, range)?.values();
        Ok(self.grid.list(items))
    }

    /// What follows `new`.
    fn creation(&mut self, range: &mut Range<usize>) -> Step<Value> {
        let mut name_at = range.start + 1;
        while self.text(name_at + 1) == "." {
            name_at += 2;
        }
        range.start = skip_generics(self.tokens, name_at + 1).unwrap_or(name_at + 1);
        match self.peek(range) {
            "(" => {
                let call = self.arguments(name_at, range)?;
                self.construct(&call)
            }
            "[" => {
                let inner = self.enter(range);
                match (self.evaluate(inner)?, self.peek(range)) {
                    (_, "{") => self.array(range),
                    (Value::Int(length @ 0..), "") => {
                        self.spend(name_at, length as usize)?;
                        Ok(self.grid.list(vec![Value::Unknown; length as usize]))
                    }
                    _ => Ok(Value::Unknown),
                }
            }
            _ => Ok(Value::Unknown),
        }
    }
}
