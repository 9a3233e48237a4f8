//! What a simulator says of the present with each event.

use std::fmt;

/// A simulator's knowledge of the traffic on the routes to one master's slaves.
pub trait Traffic {
    /// The seconds that `data` Mbit sent at `now` would need to reach `slave`, given the present
    /// traffic.
    fn transfer_time(&self, now: f64, slave: usize, data: f64) -> f64;

    /// A number that is the same, for the whole run, for slaves whose routes are alike. A transfer
    /// takes the same time to each of those, unless [`busy_routes`](Self::busy_routes) names it, and then
    /// takes no less. A policy thus need ask about only one. By default no two routes are alike.
    fn route_class(&self, slave: usize) -> usize {
        slave
    }

    /// Shows `visit` at least those slaves whose own links have traffic on them or coming.
    #[allow(unused_variables)]
    fn busy_routes(&self, visit: &mut dyn FnMut(usize)) {}
}

/// The time of an event, and optionally the state of the network then. An `f64` converts into one.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub(super) now: f64,
    pub(super) network: Option<&'a dyn Traffic>,
}

impl<'a> Moment<'a> {
    /// `now` seconds, with `network` to answer [`View::transfer_time`](super::View::transfer_time).
    #[inline]
    pub fn new(now: f64, network: &'a dyn Traffic) -> Self {
        Self {
            now,
            network: Some(network),
        }
    }
}

impl From<f64> for Moment<'_> {
    #[inline]
    fn from(now: f64) -> Self {
        Self { now, network: None }
    }
}

impl fmt::Debug for Moment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Moment")
            .field("now", &self.now)
            .finish_non_exhaustive()
    }
}
