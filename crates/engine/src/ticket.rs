//! Tickets, and the events that they stand for.

use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher, RandomState};

use crate::entry::Key;

/// The right to cancel one event.
///
/// It is good in the engine that gave it, and in every later clone or checkpoint of that engine.
/// Any other engine treats it as the ticket of an event that is not pending.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ticket {
    pub(crate) serial: u64,
    issuer: Issuer,
}

// The issuer differs from run to run, so it stays out of hashes and printed text.
impl Hash for Ticket {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ticket").field(&self.serial).finish()
    }
}

/// Tells engines apart. It is random, since a checkpoint takes tickets to other processes.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Issuer(u64);

impl Issuer {
    fn new() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

#[derive(Clone)]
pub(crate) struct Pending<E> {
    pub(crate) issuer: Issuer,
    pub(crate) time: f64,
    pub(crate) event: E,
}

/// The pending events that have tickets. They are kept out of the calendar, where they could be
/// found only by a search.
pub(crate) struct Ticketed<E> {
    issuer: Issuer,
    pub(crate) by_serial: HashMap<u64, Pending<E>, BuildHasherDefault<SerialHasher>>,
}

impl<E> Ticketed<E> {
    pub(crate) fn new() -> Self {
        Self {
            issuer: Issuer::new(),
            by_serial: HashMap::default(),
        }
    }

    pub(crate) fn insert(&mut self, Key { time, serial }: Key, event: E) -> Ticket {
        let issuer = self.issuer;
        self.by_serial.insert(
            serial,
            Pending {
                issuer,
                time,
                event,
            },
        );
        Ticket { serial, issuer }
    }

    pub(crate) fn time_of(&self, ticket: Ticket) -> Option<f64> {
        let pending = self.by_serial.get(&ticket.serial)?;
        (pending.issuer == ticket.issuer).then_some(pending.time)
    }

    pub(crate) fn get(&self, serial: u64) -> Option<&E> {
        Some(&self.by_serial.get(&serial)?.event)
    }

    pub(crate) fn remove(&mut self, serial: u64) -> Option<E> {
        Some(self.by_serial.remove(&serial)?.event)
    }
}

/// A clone goes on to use the same serial numbers for other events, so it is a new issuer.
impl<E: Clone> Clone for Ticketed<E> {
    fn clone(&self) -> Self {
        Self {
            issuer: Issuer::new(),
            by_serial: self.by_serial.clone(),
        }
    }
}

/// Serial numbers are our own, so one multiplication spreads them well enough.
#[derive(Default)]
pub(crate) struct SerialHasher(u64);

impl Hasher for SerialHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, serial: u64) {
        self.0 = (self.0 ^ serial)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
