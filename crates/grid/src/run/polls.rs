//! When masters poll their slaves. Polls follow every other event of their instant, so they stay
//! outside the event list.

use std::ops::Range;

use super::Step;
use super::channels::{route_down, route_up};
use super::master::Master;
use crate::Error;
use crate::network::{Links, RoundTrip};

/// The most rounds of polling between two other events, while tasks are in the grid.
const MAX_ROUNDS: f64 = 1e7;

/// The masters that poll with one period.
#[derive(Debug, Clone)]
pub(super) struct PollGroup {
    period: f64,
    /// The multiple of the period that comes next.
    round: f64,
    /// The tasks that had been read by the last round, if it found the grid empty.
    empty_after: Option<u64>,
    /// Each with its channels.
    pub(super) masters: Vec<(u32, Range<u32>)>,
    pub(super) trip: RoundTrip,
}

impl PollGroup {
    pub(super) fn next(&self) -> f64 {
        self.round * self.period
    }

    pub(super) fn previous(&self) -> f64 {
        (self.round - 1.0) * self.period
    }

    pub(super) fn pass(&mut self, rounds: u64) {
        self.round += rounds as f64;
    }

    pub(super) fn channels(&self) -> impl Iterator<Item = u32> {
        (self.masters.iter()).flat_map(|(_, channels)| channels.clone())
    }

    /// How many rounds from this one on would only repeat that the grid is empty, which policies
    /// are not told again. `empty_after` is the number of tasks read, if it is empty.
    pub(super) fn repeats(&mut self, next_event: f64, empty_after: Option<u64>) -> Step<u64> {
        let (time, period) = (self.next(), self.period);
        let ahead = (next_event - time) / period;
        let endless = match empty_after {
            None => next_event.is_finite() && ahead > MAX_ROUNDS,
            Some(_) => self.round + ahead >= 2_f64.powi(52),
        };
        if endless {
            let cause = format!(
                "slaves are polled every {period} s, and nothing else happens until {next_event:e} s"
            );
            return Err(Box::new(Error::NoProgress { time, cause }));
        }
        let before = std::mem::replace(&mut self.empty_after, empty_after);
        let repeated = empty_after.is_some() && before == empty_after && ahead > 2.0;
        Ok(if repeated { ahead as u64 - 1 } else { 0 })
    }

    /// A time by which every answer to a round that is `sent` then has arrived, rounding included.
    pub(super) fn end_of_round(&self, sent: f64) -> f64 {
        (sent + self.trip.longest) * (1.0 + self.trip.hops as f64 * 4.0 * f64::EPSILON)
    }

    /// How many rounds from this one on are over before `time`, each before the next begins.
    pub(super) fn rounds_before(&self, time: f64) -> u64 {
        let whole = ((time - self.next()) / self.period).floor();
        let fits = |later: &f64| {
            let sent = (self.round + later) * self.period;
            *later >= 0.0 && self.end_of_round(sent) < time.min(sent + self.period)
        };
        [whole, whole - 1.0]
            .into_iter()
            .find(fits)
            .map_or(0, |later| later as u64 + 1)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Polls {
    pub(super) groups: Vec<PollGroup>,
    next: f64,
}

impl Default for Polls {
    fn default() -> Self {
        Self {
            groups: Vec::new(),
            next: f64::INFINITY,
        }
    }
}

impl Polls {
    /// The polls after `now`.
    pub(super) fn new(masters: &[Master], links: &Links, now: f64) -> Self {
        let mut polls = Self::default();
        for (index, master) in (0..).zip(masters) {
            let Some(period) = master.dispatcher.poll_period() else {
                continue;
            };
            match polls.groups.iter_mut().find(|group| group.period == period) {
                Some(group) => group.masters.push((index, master.channels.clone())),
                None => polls.groups.push(PollGroup {
                    period,
                    round: (now / period).floor() + 1.0,
                    empty_after: None,
                    masters: vec![(index, master.channels.clone())],
                    trip: RoundTrip::default(),
                }),
            }
        }
        for group in &mut polls.groups {
            let routes: Vec<_> =
                (group.channels().map(|it| [route_down(it), route_up(it)])).collect();
            group.trip = links.round_trip(&routes);
        }
        polls.update();
        polls
    }

    /// When the next round is due; infinite if nobody polls.
    pub(super) fn next(&self) -> f64 {
        self.next
    }

    /// Call this after taking rounds.
    pub(super) fn update(&mut self) {
        self.next = (self.groups.iter().map(PollGroup::next)).fold(f64::INFINITY, f64::min);
    }
}
