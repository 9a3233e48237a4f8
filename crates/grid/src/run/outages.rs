//! The hosts that can fail, and whether they are down.

use gridloom_model::Platform;
use gridloom_random::Seed;

use super::channels::Channels;
use crate::{Downtimes, Error};

#[derive(Debug, Clone)]
pub(super) struct FailingHost {
    downtimes: Downtimes,
    /// The end of the present or next downtime.
    repair: f64,
    down_since: Option<f64>,
    down_before: f64,
    /// The channels that lead to it.
    pub(super) channels: Vec<u32>,
}

impl FailingHost {
    pub(super) fn worker(&self) -> u32 {
        self.downtimes.worker()
    }

    fn down_time(&self, now: f64) -> f64 {
        self.down_before + self.down_since.map_or(0.0, |since| now - since)
    }

    /// Fails if it is up, and is repaired otherwise. Returns whether it is now up.
    pub(super) fn toggle(&mut self, now: f64) -> bool {
        self.down_before = self.down_time(now);
        self.down_since = self.down_since.xor(Some(now));
        self.down_since.is_none()
    }

    /// When it next fails or is repaired. Ask once after each change.
    pub(super) fn next_change(&mut self) -> Option<f64> {
        if self.down_since.is_some() {
            return Some(self.repair);
        }
        let downtime = self.downtimes.next()?;
        self.repair = downtime.end;
        Some(downtime.start)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Outages {
    pub(super) hosts: Vec<FailingHost>,
}

impl Outages {
    pub(super) fn new(platform: &Platform, seed: Seed, channels: &Channels) -> Result<Self, Error> {
        let host = |downtimes| FailingHost {
            downtimes,
            repair: 0.0,
            down_since: None,
            down_before: 0.0,
            channels: Vec::new(),
        };
        let mut hosts: Vec<_> = (Downtimes::of(platform, seed)?.into_iter().map(host)).collect();
        for channel in 0..channels.len() as u32 {
            if let Ok(at) = hosts.binary_search_by_key(&channels[channel].site, FailingHost::worker)
            {
                hosts[at].channels.push(channel);
            }
        }
        Ok(Self { hosts })
    }

    /// Each of these hosts, with the seconds that it has been down until `now`.
    pub(super) fn down_times(&self, now: f64) -> impl Iterator<Item = (u32, f64)> {
        (self.hosts.iter()).map(move |host| (host.worker(), host.down_time(now)))
    }
}
