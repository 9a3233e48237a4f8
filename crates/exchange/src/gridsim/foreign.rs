//! Objects of classes that are in other files, such as `ParallelResource` or a program's own user.
//!
//! Their code is not at hand, so they are judged by their names and by what they are made from.

use gridloom_syntax::lower::INSTANT;

use super::api::Call;
use super::grid::{Access, Entity, NetworkLink, Role};
use super::statement::{Interpreter, Step};
use super::value::Value;

fn is_user_class(class: &str) -> bool {
    class.contains("User") || class.contains("Broker") || class == "Workload"
}

/// GridSim's information services and replica catalogues.
fn is_service_class(class: &str) -> bool {
    class.contains("GIS") || class.ends_with("RC")
}

impl Interpreter<'_, '_, '_> {
    pub(super) fn foreign_object(&mut self, call: &Call<'_>) -> Step<Value> {
        let (class, values) = (call.name, call.values());
        let link = values.iter().find_map(|value| match *value {
            Value::Link(link) => Some(Access::Link(link)),
            _ => None,
        });
        let characteristics = values
            .iter()
            .position(|value| matches!(value, Value::Characteristics { .. }));
        if let Some(index) = characteristics.filter(|&index| index > 0) {
            let baud_rate = values[1].number().map(Access::Direct);
            let access = link
                .or(baud_rate)
                .or(class.contains("Resource").then(|| self.guess_link(call)));
            let Some(access) = access else {
                self.warn_once(call, &format!("`{class}` is given a resource's characteristics but no link, and is not read as a resource"));
                return Ok(Value::Unknown);
            };
            self.warn_once(call, &format!("`{class}` is read as a plain resource: its scheduler, and whatever else the class adds, are left out"));
            return self.resource(call, index, access);
        }
        let name = match (values.first(), link) {
            (Some(Value::Text(name)), _) => name.to_string(),
            (Some(Value::Link(_)), _) => class.to_owned(),
            _ => return Ok(Value::Unknown),
        };
        self.spend(call.at, 20 + name.len() / 8)?;
        self.grid.entities.push(Entity {
            name,
            role: if is_user_class(class) {
                Role::User
            } else {
                Role::Unknown
            },
            access: Some(link.unwrap_or_else(|| self.guess_link(call))),
            class: Some(class.to_owned()),
            span: self.tokens[call.at].span(),
        });
        let entity = self.grid.entities.len() - 1;
        self.say_what_is_assumed(call, entity);
        Ok(Value::Entity(entity))
    }

    /// The link that a constructor is likely to make of arguments such as `baud_rate` and `propDelay`.
    fn guess_link(&self, call: &Call<'_>) -> Access {
        let argument = |words: [&str; 2]| {
            call.arguments.iter().find_map(|(value, span)| {
                let last = self
                    .tokens
                    .partition_point(|token| token.span().end < span.end);
                let name = self.text(last).to_lowercase();
                value
                    .number()
                    .filter(|_| words.iter().any(|word| name.contains(word)))
            })
        };
        Access::Elsewhere {
            bits_per_second: argument(["baud", "bandwidth"]),
            milliseconds: argument(["delay", "latency"]),
        }
    }

    /// Makes an object that is being attached to a link a part of the grid.
    pub(super) fn admit(&mut self, call: &Call<'_>, index: usize) {
        let entity = &mut self.grid.entities[index];
        if let (Role::Unknown, Some(class)) = (&entity.role, &entity.class) {
            entity.role = if is_service_class(class) {
                Role::Service
            } else {
                Role::User
            };
            self.say_what_is_assumed(call, index);
        }
    }

    /// The link of an entity that is being attached to a router, if it has one.
    pub(super) fn link_of(&mut self, index: usize) -> Option<usize> {
        let entity = &mut self.grid.entities[index];
        match entity.access? {
            Access::Link(link) => Some(link),
            Access::Direct(_) => None,
            Access::Elsewhere {
                bits_per_second,
                milliseconds,
            } => {
                let link = self.grid.links.len();
                entity.access = Some(Access::Link(link));
                self.grid.links.push(NetworkLink {
                    name: format!("{}_link", entity.name),
                    bits_per_second: bits_per_second.unwrap_or(INSTANT * 1e6),
                    milliseconds: milliseconds.unwrap_or(0.0),
                    span: entity.span.clone(),
                    ends: None,
                });
                Some(link)
            }
        }
    }

    fn say_what_is_assumed(&mut self, call: &Call<'_>, index: usize) {
        let Entity {
            role,
            access,
            class,
            ..
        } = &self.grid.entities[index];
        let class = class.as_deref().unwrap_or_default();
        let link = match access {
            Some(Access::Elsewhere {
                bits_per_second: None,
                milliseconds: None,
            }) => ", and its link is taken to cost no time",
            Some(Access::Elsewhere { .. }) => {
                ", and its link is guessed from the arguments that are named for a baud rate and a delay"
            }
            _ => "",
        };
        let message = match role {
            Role::User => format!(
                "`{class}` is in another file, and is read as a user: what it submits is left out{link}"
            ),
            Role::Service => format!(
                "`{class}` is in another file, and is read as a service that computes and sends nothing"
            ),
            _ => return,
        };
        self.warn_once(call, &message);
    }
}
