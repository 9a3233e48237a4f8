//! When masters poll their slaves. Polls follow every other event of their instant, so they stay
//! outside the event list.

use super::Step;
use super::master::Master;
use crate::Error;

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
    pub(super) masters: Vec<u32>,
}

/// What to do about the round that is due.
pub(super) enum Rounds {
    /// Send a poll to each slave.
    Send,
    /// Count this many rounds as traffic, without telling the policies.
    Skip(u64),
}

impl PollGroup {
    pub(super) fn next(&self) -> f64 {
        self.round * self.period
    }

    /// Takes the round that is due, or several. Nothing else happens until `next_event`.
    /// `empty_after` is the number of tasks read, if the grid is empty.
    pub(super) fn take(&mut self, next_event: f64, empty_after: Option<u64>) -> Step<Rounds> {
        let (time, period) = (self.next(), self.period);
        let ahead = (next_event - time) / period;
        // Once a policy has heard that the grid is empty, the same answers are not repeated.
        let repeated = empty_after.is_some() && self.empty_after == empty_after && ahead > 2.0;
        let rounds = if repeated { ahead.floor() - 1.0 } else { 1.0 };
        let endless = empty_after.is_none() && next_event.is_finite() && ahead > MAX_ROUNDS;
        if endless || self.round + rounds >= 2_f64.powi(52) {
            let cause = format!(
                "slaves are polled every {period} s, and nothing else happens until {next_event:e} s"
            );
            return Err(Box::new(Error::NoProgress { time, cause }));
        }
        self.empty_after = empty_after;
        self.round += rounds;
        Ok(match repeated {
            true => Rounds::Skip(rounds as u64),
            false => Rounds::Send,
        })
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
    pub(super) fn new(masters: &[Master], now: f64) -> Self {
        let mut polls = Self::default();
        for (index, master) in (0..).zip(masters) {
            let Some(period) = master.dispatcher.poll_period() else {
                continue;
            };
            match polls.groups.iter_mut().find(|group| group.period == period) {
                Some(group) => group.masters.push(index),
                None => polls.groups.push(PollGroup {
                    period,
                    round: (now / period).floor() + 1.0,
                    empty_after: None,
                    masters: vec![index],
                }),
            }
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
