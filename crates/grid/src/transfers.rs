//! The grid's network, for other simulators.

use gridloom_engine::Engine;
use gridloom_model::Platform;

use crate::network::{Advance, FlowEnd, Links, Transfer, TransferTimes};
use crate::slab::{Key, Slab};
use crate::{Error, LinkUse, Network};

/// The transfers that are under way on a platform's network, each with a tag of type `T`.
///
/// It is the network of [`Simulator`](crate::Simulator) with an event list of its own. A simulator
/// moves its clock to the earlier of its own next event and [`next_event`](Self::next_event), and
/// then calls [`pop_finished`](Self::pop_finished) until nothing more has finished.
///
/// ```
/// use gridloom_grid::model::{Cluster, Model, Platform};
/// use gridloom_grid::{Network, Transfers};
///
/// // The one element of this network is a switch of 100 Mbit/s.
/// let cluster = Cluster::new("lab", 4, 500.0, 100.0, 0.0).with_head("workqueue");
/// let platform = Platform::new(&Model::new().with_cluster(cluster))?;
/// let mut network = Transfers::new(&platform, Network::Flow);
/// let route = network.add_route(&[0])?;
/// network.start(0.0, route, 300.0, "large")?;
/// network.start(0.0, route, 100.0, "small")?;
///
/// let mut ends = Vec::new();
/// while let Some(delivery) = network.pop_finished(f64::INFINITY)? {
///     ends.push((delivery.tag, delivery.time));
/// }
/// assert_eq!(ends, [("small", 2.0), ("large", 4.0)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Transfers<T> {
    now: f64,
    links: Links,
    elements: usize,
    routes: u32,
    engine: Engine<Event>,
    under_way: Slab<Tagged<T>>,
}

/// A route of the [`Transfers`] that gave it, or of a clone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Route(u32);

/// A transfer that has finished.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Delivery<T> {
    /// What it was started with.
    pub tag: T,
    /// When it finished, in seconds.
    pub time: f64,
    /// The time that it would have taken on an idle network.
    pub transfer_s: f64,
    /// The time that other traffic added.
    pub wait_s: f64,
}

#[derive(Debug, Clone)]
struct Tagged<T> {
    tag: T,
    route: u32,
    transfer: Transfer,
    times: TransferTimes,
}

#[derive(Debug, Clone, Copy)]
enum Event {
    Advance(Key),
    FlowEnd(FlowEnd),
}

impl<T> Transfers<T> {
    /// An idle network with no routes yet.
    pub fn new(platform: &Platform, network: Network) -> Self {
        Self {
            now: 0.0,
            links: Links::new(platform, network),
            elements: platform.elements().len(),
            routes: 0,
            engine: Engine::new(),
            under_way: Slab::new(),
        }
    }

    /// Adds the route that crosses `elements`, which are indices into [`Platform::elements`].
    ///
    /// # Errors
    /// If the route is empty, or the platform has no such element.
    pub fn add_route(&mut self, elements: &[u32]) -> Result<Route, Error> {
        let count = self.elements;
        if elements.is_empty() || elements.iter().any(|&element| element as usize >= count) {
            return Err(Error::Setting(format!(
                "a route must cross some of the platform's {count} network elements, found {elements:?}"
            )));
        }
        self.routes += 1;
        Ok(Route(self.links.add_route(elements)))
    }

    /// Sends `mbit` along `route` at `now`.
    ///
    /// # Errors
    /// If the size or the route is not valid, or if `now` lies before what has already been played
    /// or after [`next_event`](Self::next_event).
    pub fn start(&mut self, now: f64, route: Route, mbit: f64, tag: T) -> Result<(), Error> {
        let (Route(route), next) = (route, self.next_event().unwrap_or(f64::MAX));
        let problem = if route >= self.routes {
            "on a route of another network".to_owned()
        } else if !(mbit.is_finite() && mbit >= 0.0) {
            format!("with a size of {mbit} Mbit")
        } else if now > next && now.is_finite() {
            format!("at {now} s, before the network's event at {next} s has been played")
        } else if !(self.now..=next).contains(&now) {
            format!("at {now} s, when the network's time is {} s", self.now)
        } else {
            let (mut transfer, mut times) = Default::default();
            let due = self
                .links
                .depart(now, (route, mbit), &mut transfer, &mut times);
            let key = self.under_way.insert(Tagged {
                tag,
                route,
                transfer,
                times,
            });
            self.now = now;
            return schedule(&mut self.engine, due, Event::Advance(key));
        };
        Err(Error::Setting(format!("a transfer cannot start {problem}")))
    }

    /// When the network next changes, which is not always by the end of a transfer.
    pub fn next_event(&self) -> Option<f64> {
        match self.links.needs_rating() {
            _ if self.is_empty() => None,
            true => Some(self.now),
            // A void event may have been left behind while nothing was under way.
            false => self.engine.peek().map(|(time, _)| time.max(self.now)),
        }
    }

    /// Plays the network up to and including `until`, and stops at the first transfer that finishes.
    ///
    /// # Errors
    /// [`Error::Overflow`] if a time becomes infinite.
    pub fn pop_finished(&mut self, until: f64) -> Result<Option<Delivery<T>>, Error> {
        while self.next_event().is_some_and(|time| time <= until) {
            if self.links.needs_rating()
                && self.engine.peek().is_none_or(|(time, _)| time > self.now)
            {
                let mut scheduled = Ok(());
                self.links.rate(self.now, |time, end| {
                    if scheduled.is_ok() {
                        scheduled = schedule(&mut self.engine, time, Event::FlowEnd(end));
                    }
                });
                scheduled?;
            } else if let Some((time, event)) = self.engine.step() {
                self.now = self.now.max(time);
                if let Some(key) = self.handle(event)? {
                    let Tagged { tag, times, .. } = self.under_way.remove(key);
                    return Ok(Some(Delivery {
                        tag,
                        time,
                        transfer_s: times.alone,
                        wait_s: times.wait,
                    }));
                }
            }
        }
        Ok(None)
    }

    /// Returns the transfer that `event` finishes, if any.
    fn handle(&mut self, event: Event) -> Result<Option<Key>, Error> {
        let key = match event {
            Event::Advance(key) => key,
            Event::FlowEnd(end) => {
                let Some((key, again)) = self.links.end_flow(self.now, end) else {
                    return Ok(None);
                };
                if again {
                    schedule(&mut self.engine, self.now, event)?;
                }
                let Tagged {
                    transfer, times, ..
                } = &mut self.under_way[key];
                transfer.end_flow(self.now, times);
                return Ok(Some(key));
            }
        };
        let Tagged {
            route,
            transfer,
            times,
            ..
        } = &mut self.under_way[key];
        match self.links.advance(self.now, (*route, key), transfer, times) {
            Advance::Due(time) => schedule(&mut self.engine, time, event)?,
            Advance::Flowing(Some((time, end))) => {
                schedule(&mut self.engine, time, Event::FlowEnd(end))?
            }
            Advance::Flowing(None) => {}
            Advance::Arrived => return Ok(Some(key)),
        }
        Ok(None)
    }

    /// The seconds that `mbit` takes along `route` when nothing else is under way. It is infinite
    /// for a route that this network does not have.
    pub fn time_alone(&self, route: Route, mbit: f64) -> f64 {
        match route.0 < self.routes {
            true => self.links.time_alone(route.0, mbit),
            false => f64::INFINITY,
        }
    }

    /// How many transfers are under way.
    pub fn len(&self) -> usize {
        self.under_way.len()
    }

    /// Whether no transfer is under way.
    pub fn is_empty(&self) -> bool {
        self.under_way.is_empty()
    }

    /// What each element of `platform` has carried, in a run of `time` seconds.
    pub fn uses(&self, platform: &Platform, time: f64) -> Vec<LinkUse> {
        self.links.uses(platform, time)
    }
}

fn schedule(engine: &mut Engine<Event>, time: f64, event: Event) -> Result<(), Error> {
    engine.schedule_at(time, event).map_err(|_| Error::Overflow)
}
