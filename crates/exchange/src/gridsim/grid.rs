//! What a program has made so far.

use std::collections::HashSet;
use std::ops::Range;

use super::value::Value;

pub(super) struct NetworkLink {
    pub(super) name: String,
    pub(super) bits_per_second: f64,
    pub(super) milliseconds: f64,
    pub(super) span: Range<usize>,
    /// The entities that it joins, once it is attached.
    pub(super) ends: Option<[usize; 2]>,
}

pub(super) enum Role {
    /// The cores and the rating of each machine.
    Resource(Vec<(u32, f64)>),
    User,
    Router,
    /// An object of a class from another file. It is part of the grid only if it is attached.
    Unknown,
    /// An attached object that neither computes nor submits, such as an information service.
    Service,
}

/// How a resource or a user reaches the others.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Link(usize),
    /// Without a network, at this many bits a second.
    Direct(f64),
    /// By a link that is made in another file, so that its figures are at best a guess.
    Elsewhere {
        bits_per_second: Option<f64>,
        milliseconds: Option<f64>,
    },
}

pub(super) struct Entity {
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) access: Option<Access>,
    /// Its class, if that is in another file.
    pub(super) class: Option<String>,
    pub(super) span: Range<usize>,
}

#[derive(Default)]
pub(super) struct Grid {
    pub(super) entities: Vec<Entity>,
    pub(super) links: Vec<NetworkLink>,
    /// `None` for a list that code which could not be followed may have changed.
    pub(super) lists: Vec<Option<Vec<Value>>>,
    /// Where the first gridlet is made.
    pub(super) gridlets: Option<Range<usize>>,
    pub(super) machines: u64,
    pub(super) warned: HashSet<String>,
}

impl Grid {
    pub(super) fn list(&mut self, items: Vec<Value>) -> Value {
        self.lists.push(Some(items));
        Value::List(self.lists.len() - 1)
    }

    pub(super) fn items(&self, value: &Value) -> Option<&[Value]> {
        match *value {
            Value::List(list) => self.lists[list].as_deref(),
            _ => None,
        }
    }
}
