//! The periodic polling of slaves.

use super::masters::Master;
use super::messages::{Errand, MESSAGE_SIZE};
use super::{Run, Step};
use crate::Error;
use crate::network::{route_down, route_up};

/// The most rounds of polling between two other events, while tasks are in the grid.
const MAX_ROUNDS: f64 = 1e7;

/// The masters that poll with one period.
#[derive(Debug)]
struct Rhythm {
    period: f64,
    /// The multiple of the period that comes next.
    round: f64,
    /// The tasks read by the last round that found the grid empty.
    empty_after: Option<u64>,
    masters: Vec<u32>,
}

impl Rhythm {
    fn next(&self) -> f64 {
        self.round * self.period
    }
}

/// Polls stay outside the event list, since they follow every other event of their instant.
#[derive(Debug, Default)]
pub(super) struct Polls {
    pub(super) next: f64,
    rhythms: Vec<Rhythm>,
}

impl Polls {
    pub(super) fn new(masters: &[Master]) -> Self {
        let mut polls = Self::default();
        for (index, master) in (0..).zip(masters) {
            let Some(period) = master.dispatcher.poll_period() else {
                continue;
            };
            match polls
                .rhythms
                .iter_mut()
                .find(|rhythm| rhythm.period == period)
            {
                Some(rhythm) => rhythm.masters.push(index),
                None => polls.rhythms.push(Rhythm {
                    period,
                    round: 1.0,
                    empty_after: None,
                    masters: vec![index],
                }),
            }
        }
        polls.plan();
        polls
    }

    fn plan(&mut self) {
        self.next = self
            .rhythms
            .iter()
            .map(Rhythm::next)
            .fold(f64::INFINITY, f64::min);
    }
}

impl Run<'_> {
    /// Makes the round of polls that is due. Nothing else is until `next_event`.
    pub(super) fn poll(&mut self, next_event: f64) -> Step {
        let mut polls = std::mem::take(&mut self.polls);
        self.now = polls.next;
        let empty = self.tally.completed == self.tally.read && self.attempts.len() == 0;
        for rhythm in polls
            .rhythms
            .iter_mut()
            .filter(|rhythm| rhythm.next() == polls.next)
        {
            let rounds_ahead = (next_event - self.now) / rhythm.period;
            // Once a policy has heard that the grid is empty, the same answers are not repeated.
            // They still count as traffic.
            let repeated =
                empty && rhythm.empty_after == Some(self.tally.read) && rounds_ahead > 2.0;
            let rounds = if repeated {
                rounds_ahead.floor() - 1.0
            } else {
                1.0
            };
            let endless = !empty && next_event.is_finite() && rounds_ahead > MAX_ROUNDS;
            if endless || rhythm.round + rounds >= 2_f64.powi(52) {
                let period = rhythm.period;
                let cause = format!(
                    "slaves are polled every {period} s, and nothing else happens until {next_event:e} s"
                );
                return Err(Box::new(Error::NoProgress {
                    time: self.now,
                    cause,
                }));
            }
            rhythm.empty_after = empty.then_some(self.tally.read);
            rhythm.round += rounds;
            for &master in &rhythm.masters {
                let first = self.masters[master as usize].first_channel;
                let slaves = self.platform.masters()[master as usize].slaves.len() as u32;
                for channel in first..first + slaves {
                    if repeated {
                        self.links
                            .count(route_down(channel), rounds as u64, MESSAGE_SIZE);
                        self.links
                            .count(route_up(channel), rounds as u64, MESSAGE_SIZE);
                    } else {
                        self.post(channel, Errand::Status);
                    }
                }
            }
        }
        polls.plan();
        self.polls = polls;
        Ok(())
    }
}
