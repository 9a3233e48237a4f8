//! What calls of methods do to the grid.

use super::api::Call;
use super::grid::Access;
use super::statement::{Interpreter, Jump, Step};
use super::value::Value;

impl<'t> Interpreter<'_, 't, '_> {
    /// Calls a method of `receiver`, which the source names `holder`.
    pub(super) fn invoke(
        &mut self,
        receiver: &Value,
        holder: &str,
        call: &Call<'t>,
    ) -> Step<Value> {
        let numbers: Option<Vec<f64>> = call
            .arguments
            .iter()
            .map(|(value, _)| value.number())
            .collect();
        match (receiver, call.name) {
            (&Value::List(list), _) => return Ok(self.list_method(list, call)),
            (&Value::Entity(entity), "get_name") => {
                return Ok(Value::Text(self.grid.entities[entity].name.as_str().into()));
            }
            (&Value::Entity(router), "attachHost") => {
                let host = self.entity_argument(call, 0)?;
                self.admit(call, host);
                let Some(link) = self.link_of(host) else {
                    return self.abort(
                        call.at,
                        "this attaches an entity that was made without a link",
                    );
                };
                self.attach(call, link, [host, router])?;
            }
            (&Value::Entity(router), "attachRouter") => {
                let other = self.entity_argument(call, 0)?;
                let link = self.argument(call, 1, "a link", |_, value| match *value {
                    Value::Link(link) => Some(link),
                    _ => None,
                })?;
                self.attach(call, link, [router, other])?;
            }
            (&Value::Link(link), "attach") => {
                let ends = [
                    self.entity_argument(call, 0)?,
                    self.entity_argument(call, 1)?,
                ];
                for end in ends {
                    self.admit(call, end);
                    self.grid.entities[end]
                        .access
                        .iter_mut()
                        .for_each(|access| *access = Access::Link(link));
                }
                self.attach(call, link, ends)?;
            }
            (_, "attachHost" | "attachRouter") => {
                return self.abort(
                    call.at,
                    "this router is not given by literals or constants, in this file",
                );
            }
            // The grid is complete, and what follows only prints results.
            (_, "startGridSimulation") => return Err(Jump::Abort),
            (_, "super" | "this") => return self.chain_constructor(call).map(|()| Value::Unknown),
            (_, "asList" | "of") if matches!(holder, "Arrays" | "List") => {
                return Ok(match &call.values()[..] {
                    [array @ Value::List(_)] => array.clone(),
                    items => self.grid.list(items.to_vec()),
                });
            }
            (_, "pow") if holder == "Math" => {
                if let Some(&[base, exponent]) = numbers.as_deref() {
                    return Ok(Value::Real(base.powf(exponent)));
                }
            }
            // Only the grid matters, so a method of some other object is followed if it builds one.
            _ if holder == "this"
                || holder.starts_with(char::is_uppercase)
                || self.outline.builders.contains(call.name) =>
            {
                return Ok(self
                    .call(call.name, call.values())?
                    .unwrap_or(Value::Unknown));
            }
            _ => {}
        }
        Ok(Value::Unknown)
    }

    /// `super(...)` or `this(...)` in a constructor.
    fn chain_constructor(&mut self, call: &Call<'t>) -> Step<()> {
        let class = self.constructing.as_ref().map(|(class, _)| *class);
        let target = if call.name == "this" {
            class
        } else {
            class.and_then(|class| self.outline.parents.get(class).copied())
        };
        if let Some((class, name)) = class.zip(target) {
            let made = self.construct(&Call {
                name,
                at: call.at,
                arguments: call.arguments.clone(),
            })?;
            self.constructing = Some((class, made));
        }
        Ok(())
    }

    fn attach(&mut self, call: &Call<'_>, link: usize, ends: [usize; 2]) -> Step<()> {
        match self.grid.links[link].ends.replace(ends) {
            Some(earlier) if earlier != ends && earlier != [ends[1], ends[0]] => self.abort(
                call.at,
                format!(
                    "the link `{}` already joins two other entities",
                    self.grid.links[link].name
                ),
            ),
            _ => Ok(()),
        }
    }

    fn list_method(&mut self, list: usize, call: &Call<'_>) -> Value {
        let list = &mut self.grid.lists[list];
        match (list.as_mut(), call.name, &call.values()[..]) {
            (Some(items), "add" | "addLast" | "addElement", [item]) => items.push(item.clone()),
            (Some(items), "size", []) => return Value::Int(items.len() as i64),
            (Some(items), "get" | "elementAt", &[Value::Int(index @ 0..)]) => {
                return items.get(index as usize).cloned().unwrap_or(Value::Unknown);
            }
            (_, "get" | "isEmpty" | "toString", _) => {}
            _ => *list = None,
        }
        Value::Unknown
    }
}
