//! Hosts and lower masters, with the attempts that are at each.

use gridloom_core::units::percent_of;
use gridloom_model::Platform;

use super::attempts::{Attempt, Attempts, Phase};
use crate::HostUse;
use crate::slab::Key;

/// A site lists its attempts in order of arrival. A host serves in that order, so its running
/// attempts come first.
#[derive(Debug, Clone, Default)]
struct Site {
    speed: f64,
    /// Zero while the host is down.
    free_cores: u32,
    first: Option<Key>,
    last: Option<Key>,
    first_waiting: Option<Key>,
    tasks: u64,
    work: f64,
    /// The time that its cores were busy, added up.
    busy: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Sites {
    sites: Vec<Site>,
    hosts: u32,
}

impl Sites {
    pub(super) fn new(platform: &Platform) -> Self {
        let hosts = platform.workers().iter().map(|worker| Site {
            speed: worker.speed(),
            free_cores: worker.cores,
            ..Site::default()
        });
        let masters = platform.masters().iter().map(|_| Site::default());
        Self {
            sites: hosts.chain(masters).collect(),
            hosts: platform.workers().len() as u32,
        }
    }

    /// The index of the master that `site` is, unless it is a host.
    pub(super) fn master(&self, site: u32) -> Option<u32> {
        site.checked_sub(self.hosts)
    }

    /// The attempt that has been at `site` longest.
    pub(super) fn first(&self, site: u32) -> Option<Key> {
        self.sites[site as usize].first
    }

    /// Adds an attempt to the list of its site.
    #[inline]
    pub(super) fn join(&mut self, now: f64, key: Key, attempts: &mut Attempts) {
        let attempt = &mut attempts[key];
        let site = &mut self.sites[attempt.site as usize];
        attempt.record.arrived = now;
        attempt.before = site.last;
        match site.last.replace(key) {
            None => site.first = Some(key),
            Some(last) => attempts[last].after = Some(key),
        }
    }

    /// Takes an attempt off the list of its site, and frees its core if it has one.
    #[inline]
    pub(super) fn leave(&mut self, now: f64, key: Key, attempts: &mut Attempts) {
        let attempt = &attempts[key];
        let Attempt { before, after, .. } = *attempt;
        let site = &mut self.sites[attempt.site as usize];
        if attempt.phase == Phase::Running {
            site.free_cores += 1;
            site.busy += now - attempt.record.start;
        } else if site.first_waiting == Some(key) {
            site.first_waiting = after;
        }
        match before {
            None => site.first = after,
            Some(before) => attempts[before].after = after,
        }
        match after {
            None => site.last = before,
            Some(after) => attempts[after].before = before,
        }
    }

    /// An attempt reaches its host. Returns the end of its processing, if a core is free.
    #[inline]
    pub(super) fn arrive(&mut self, now: f64, key: Key, attempts: &mut Attempts) -> Option<f64> {
        self.join(now, key, attempts);
        let attempt = &mut attempts[key];
        let site = &mut self.sites[attempt.site as usize];
        if site.free_cores > 0 {
            return Some(site.start(now, attempt));
        }
        attempt.phase = Phase::Waiting;
        site.first_waiting.get_or_insert(key);
        None
    }

    /// Starts the first waiting attempt if a core is free, and returns it with its end.
    #[inline]
    pub(super) fn start_next(
        &mut self,
        now: f64,
        host: u32,
        attempts: &mut Attempts,
    ) -> Option<(Key, f64)> {
        let site = &mut self.sites[host as usize];
        let key = site.first_waiting.filter(|_| site.free_cores > 0)?;
        let attempt = &mut attempts[key];
        site.first_waiting = attempt.after;
        Some((key, site.start(now, attempt)))
    }

    /// Sets the cores of a host that runs nothing: none when it fails, and all when it is repaired.
    pub(super) fn set_cores(&mut self, host: u32, cores: u32) {
        self.sites[host as usize].free_cores = cores;
    }

    /// The MFlop that a core has done of an attempt that is at a site.
    pub(super) fn work_done(&self, now: f64, attempt: &Attempt) -> f64 {
        let speed = self.sites[attempt.site as usize].speed;
        match attempt.phase {
            Phase::Running => ((now - attempt.record.start) * speed).min(attempt.work),
            _ => 0.0,
        }
    }

    /// Counts a finished task for the host that ran it.
    pub(super) fn credit(&mut self, host: u32, work: f64) {
        let site = &mut self.sites[host as usize];
        site.tasks += 1;
        site.work += work;
    }

    pub(super) fn add_busy_time(&mut self, host: u32, seconds: f64) {
        self.sites[host as usize].busy += seconds;
    }

    pub(super) fn uses(&self, platform: &Platform, time: f64) -> Vec<HostUse> {
        (platform.workers().iter().zip(&self.sites))
            .map(|(worker, site)| HostUse {
                name: worker.name.clone(),
                cores: worker.cores,
                tasks: site.tasks,
                work_mflop: site.work,
                busy_s: site.busy,
                utilisation_pct: percent_of(site.busy, time * f64::from(worker.cores)),
                down_s: 0.0,
            })
            .collect()
    }
}

impl Site {
    /// Puts an attempt on a free core, and returns its end.
    fn start(&mut self, now: f64, attempt: &mut Attempt) -> f64 {
        self.free_cores -= 1;
        attempt.phase = Phase::Running;
        let record = &mut attempt.record;
        (record.host, record.start) = (attempt.site, now);
        record.end = now + attempt.work / self.speed;
        record.end
    }
}
