//! What GridSim's constructors do to the grid.

use std::ops::Range;

use gridloom_core::Diagnostic;
use gridloom_model::limits::MAX_HOSTS;

use super::grid::{Access, Entity, Grid, NetworkLink, Role};
use super::statement::{Interpreter, Jump, Step};
use super::value::Value;

/// The constructors and methods that make a part of the grid.
pub(super) const BUILDERS: &[&str] = &[
    "PE",
    "Machine",
    "GridResource",
    "ARGridResource",
    "ParallelResource",
    "ResourceCharacteristics",
    "SimpleLink",
    "FlowLink",
    "RIPRouter",
    "FloodingRouter",
    "FlowRouter",
    "RateControlledRouter",
    "FnbRIPRouter",
    "GridSim",
    "GridUser",
    "attachHost",
    "attachRouter",
    "attach",
];

/// GridSim's own constants.
pub(super) fn constant(name: &str) -> Value {
    match name {
        "TIME_SHARED" => Value::Int(0),
        "SPACE_SHARED" => Value::Int(1),
        "DEFAULT_BAUD_RATE" => Value::Int(9600),
        "DEFAULT_PROP_DELAY" => Value::Int(5),
        _ => Value::Unknown,
    }
}

pub(super) struct Call<'t> {
    pub(super) name: &'t str,
    /// The index of the name's token.
    pub(super) at: usize,
    pub(super) arguments: Vec<(Value, Range<usize>)>,
}

impl Call<'_> {
    pub(super) fn values(&self) -> Vec<Value> {
        self.arguments
            .iter()
            .map(|(value, _)| value.clone())
            .collect()
    }
}

impl<'t> Interpreter<'_, 't, '_> {
    pub(super) fn warn_once(&mut self, call: &Call<'_>, message: &str) {
        if self.grid.warned.insert(message.to_owned()) {
            self.draft
                .report(Diagnostic::warning(message).with_span(self.tokens[call.at].span()));
        }
    }

    /// An argument as `read` understands it. Otherwise the source is refused at that argument.
    pub(super) fn argument<T>(
        &mut self,
        call: &Call<'_>,
        index: usize,
        what: &str,
        read: impl FnOnce(&Grid, &Value) -> Option<T>,
    ) -> Step<T> {
        let Some((value, span)) = call.arguments.get(index) else {
            return self.abort(
                call.at,
                format!("`{}` lacks {what} as its argument {}", call.name, index + 1),
            );
        };
        read(&self.grid, value).ok_or_else(|| {
            let error = Diagnostic::error(format!(
                "expected {what} that is given by literals or constants, in this file"
            ));
            self.draft.report(error.with_span(span.clone()));
            Jump::Abort
        })
    }

    fn number(&mut self, call: &Call<'_>, index: usize, what: &str) -> Step<f64> {
        self.argument(call, index, what, |_, value| value.number())
    }

    fn name(&mut self, call: &Call<'_>) -> Step<String> {
        self.argument(call, 0, "a name", |_, value| match value {
            Value::Text(name) => Some(name.to_string()),
            _ => None,
        })
    }

    pub(super) fn entity_argument(&mut self, call: &Call<'_>, index: usize) -> Step<usize> {
        self.argument(
            call,
            index,
            "a resource, a user or a router",
            |_, value| match *value {
                Value::Entity(entity) => Some(entity),
                _ => None,
            },
        )
    }

    fn access(&mut self, call: &Call<'_>) -> Step<Access> {
        self.argument(call, 1, "a link or a baud rate", |_, value| match *value {
            Value::Link(link) => Some(Access::Link(link)),
            ref other => other.number().map(Access::Direct),
        })
    }

    fn entity(&mut self, call: &Call<'_>, role: Role, access: Option<Access>) -> Step<Value> {
        let (name, span) = (self.name(call)?, self.tokens[call.at].span());
        self.spend(call.at, name.len() / 8)?;
        self.grid.entities.push(Entity {
            name,
            role,
            access,
            class: None,
            span,
        });
        Ok(Value::Entity(self.grid.entities.len() - 1))
    }

    pub(super) fn construct(&mut self, call: &Call<'t>) -> Step<Value> {
        if self.outline.methods.contains_key(call.name) {
            let outer = self.constructing.replace((call.name, Value::Unknown));
            let outcome = self.call(call.name, call.values());
            let made = std::mem::replace(&mut self.constructing, outer);
            return outcome.map(|_| made.map_or(Value::Unknown, |(_, value)| value));
        }
        match call.name {
            "MachineList" | "PEList" | "ArrayList" | "LinkedList" | "Vector" => {
                let copied = call
                    .arguments
                    .first()
                    .filter(|(first, _)| first.number().is_none());
                match copied
                    .map_or(Some(&[][..]), |(first, _)| self.grid.items(first))
                    .map(<[Value]>::to_vec)
                {
                    Some(items) => self
                        .spend(call.at, items.len())
                        .map(|()| self.grid.list(items)),
                    None => Ok(Value::Unknown),
                }
            }
            "Integer" | "Double" | "Long" => Ok(call.values().pop().unwrap_or(Value::Unknown)),
            "PE" => self.number(call, 1, "a rating").map(Value::Pe),
            "Machine" => self.machine(call),
            "ResourceCharacteristics" => {
                let machines =
                    self.argument(call, 2, "a list of machines", |_, value| match *value {
                        Value::List(list) => Some(list),
                        _ => None,
                    })?;
                let time_shared = call
                    .arguments
                    .get(3)
                    .is_some_and(|(policy, _)| *policy == constant("TIME_SHARED"));
                Ok(Value::Characteristics {
                    machines,
                    time_shared,
                })
            }
            "ResourceCalendar" => {
                self.warn_of_local_load(call, 1);
                Ok(Value::Unknown)
            }
            "GridResource" | "ARGridResource" => {
                let access = self.access(call)?;
                // The long form has a seed before the characteristics.
                self.resource(call, 2 + usize::from(call.arguments.len() >= 9), access)
            }
            "SimpleLink" | "FlowLink" => self.link(call),
            "RIPRouter"
            | "FloodingRouter"
            | "FlowRouter"
            | "RateControlledRouter"
            | "FnbRIPRouter" => self.entity(call, Role::Router, None),
            "GridSim" | "GridUser" => {
                // Without a link or a baud rate, an entity has no ports to send through.
                let access = (call.arguments.len() > 1)
                    .then(|| self.access(call))
                    .transpose()?;
                access.map_or(Ok(Value::Unknown), |access| {
                    self.entity(call, Role::User, Some(access))
                })
            }
            "Gridlet" => {
                self.grid
                    .gridlets
                    .get_or_insert(self.tokens[call.at].span());
                Ok(Value::Unknown)
            }
            _ => self.foreign_object(call),
        }
    }

    fn machine(&mut self, call: &Call<'_>) -> Step<Value> {
        let (cores, rating) = if call.arguments.len() == 2 {
            self.argument(call, 1, "a list of equal PEs", |grid, value| {
                match grid.items(value)? {
                    all @ [first @ Value::Pe(rating), ..] if all.iter().all(|pe| pe == first) => {
                        Some((all.len() as f64, *rating))
                    }
                    _ => None,
                }
            })?
        } else {
            (
                self.number(call, 1, "a number of PEs")?,
                self.number(call, 2, "a rating")?,
            )
        };
        self.spend(
            call.at,
            if call.arguments.len() == 2 {
                cores as usize
            } else {
                0
            },
        )?;
        Ok(Value::Machine {
            cores: cores as u32,
            rating,
        })
    }

    fn warn_of_local_load(&mut self, call: &Call<'_>, first: usize) {
        if call
            .arguments
            .iter()
            .skip(first)
            .take(3)
            .any(|(load, _)| load.number() != Some(0.0))
        {
            self.warn_once(
                call,
                "the peak, off-peak and holiday loads of resources are ignored",
            );
        }
    }

    /// A resource whose characteristics are the argument `index`.
    pub(super) fn resource(
        &mut self,
        call: &Call<'_>,
        index: usize,
        access: Access,
    ) -> Step<Value> {
        let (machines, time_shared) =
            self.argument(call, index, "a list of machines", |grid, value| {
                let Value::Characteristics {
                    machines,
                    time_shared,
                } = *value
                else {
                    return None;
                };
                let machine = |value: &Value| match *value {
                    Value::Machine { cores, rating } => Some((cores, rating)),
                    _ => None,
                };
                Some((
                    grid.lists[machines]
                        .as_ref()?
                        .iter()
                        .map(machine)
                        .collect::<Option<Vec<_>>>()?,
                    time_shared,
                ))
            })?;
        if index == 3 && call.arguments.len() >= 9 {
            self.warn_of_local_load(call, 4);
        }
        if time_shared {
            self.warn_once(
                call,
                "time-shared resources become space-shared: a core runs one task at a time",
            );
        }
        self.grid.machines += machines.len() as u64;
        if self.grid.machines > MAX_HOSTS {
            return self.abort(
                call.at,
                format!("this resource takes the model past the limit of {MAX_HOSTS} hosts"),
            );
        }
        self.entity(call, Role::Resource(machines), Some(access))
    }

    fn link(&mut self, call: &Call<'_>) -> Step<Value> {
        let name = self.name(call)?;
        let [bits_per_second, milliseconds] = match call.arguments.len() {
            1 => ["DEFAULT_BAUD_RATE", "DEFAULT_PROP_DELAY"]
                .map(|name| constant(name).number().unwrap_or_default()),
            _ => [
                self.number(call, 1, "a baud rate")?,
                self.number(call, 2, "a propagation delay")?,
            ],
        };
        self.spend(call.at, name.len() / 8)?;
        let span = self.tokens[call.at].span();
        self.grid.links.push(NetworkLink {
            name,
            bits_per_second,
            milliseconds,
            span,
            ends: None,
        });
        Ok(Value::Link(self.grid.links.len() - 1))
    }
}
