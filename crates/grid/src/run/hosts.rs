//! Hosts: one queue, and a server for each core.

use gridloom_core::units::percent_of;

use super::attempts::Phase;
use super::{Event, Run};
use crate::HostUse;
use crate::slab::NONE;

/// A host or a lower master, with a list of the attempts that are there, in order of arrival.
/// A host serves in that order, so its running attempts come first.
#[derive(Debug)]
pub(super) struct Site {
    speed: f64,
    pub(super) busy: f64,
    pub(super) work: f64,
    pub(super) tasks: u64,
    pub(super) first: u32,
    last: u32,
    first_waiting: u32,
    /// Zero while the host is down.
    pub(super) free_cores: u32,
}

impl Site {
    pub(super) fn new(speed: f64, cores: u32) -> Self {
        Self {
            speed,
            busy: 0.0,
            work: 0.0,
            tasks: 0,
            first: NONE,
            last: NONE,
            first_waiting: NONE,
            free_cores: cores,
        }
    }
}

impl Run<'_> {
    #[inline]
    pub(super) fn enlist(&mut self, index: u32) {
        let attempt = &mut self.attempts[index];
        let site = &mut self.sites[attempt.site as usize];
        attempt.record.arrived = self.now;
        (attempt.before, attempt.after) = (site.last, NONE);
        match std::mem::replace(&mut site.last, index) {
            NONE => site.first = index,
            last => self.attempts[last].after = index,
        }
    }

    #[inline(always)]
    pub(super) fn delist(&mut self, index: u32) {
        let attempt = &self.attempts[index];
        let (before, after) = (attempt.before, attempt.after);
        let site = &mut self.sites[attempt.site as usize];
        if site.first_waiting == index {
            site.first_waiting = after;
        }
        match before {
            NONE => site.first = after,
            _ => self.attempts[before].after = after,
        }
        match after {
            NONE => site.last = before,
            _ => self.attempts[after].before = before,
        }
    }

    #[inline]
    pub(super) fn reach_host(&mut self, index: u32) {
        self.enlist(index);
        let attempt = &mut self.attempts[index];
        let site = &mut self.sites[attempt.site as usize];
        if site.free_cores > 0 {
            return self.begin(index);
        }
        attempt.phase = Phase::Waiting;
        if site.first_waiting == NONE {
            site.first_waiting = index;
        }
    }

    #[inline(always)]
    fn begin(&mut self, index: u32) {
        let attempt = &mut self.attempts[index];
        let site = &mut self.sites[attempt.site as usize];
        site.free_cores -= 1;
        attempt.phase = Phase::Running;
        let end = self.now + attempt.work / site.speed;
        (
            attempt.record.start,
            attempt.record.end,
            attempt.record.host,
        ) = (self.now, end, attempt.site);
        let stamp = attempt.stamp;
        self.schedule(
            end,
            Event::Processed {
                attempt: index,
                stamp,
            },
        );
    }

    /// Starts waiting attempts on the free cores.
    #[inline(always)]
    pub(super) fn serve(&mut self, host: u32) {
        loop {
            let site = &mut self.sites[host as usize];
            let next = site.first_waiting;
            if next == NONE || site.free_cores == 0 {
                return;
            }
            site.first_waiting = self.attempts[next].after;
            self.begin(next);
        }
    }

    #[inline]
    pub(super) fn processed(&mut self, index: u32, stamp: u32) {
        let attempt = &self.attempts[index];
        if attempt.stamp != stamp {
            return;
        }
        let host = attempt.site;
        let site = &mut self.sites[host as usize];
        site.busy += self.now - attempt.record.start;
        site.free_cores += 1;
        self.delist(index);
        self.send_result(index);
        self.serve(host);
    }

    /// The MFlop that a core has done so far of an attempt at a site.
    pub(super) fn work_done(&self, index: u32) -> f64 {
        let attempt = &self.attempts[index];
        match attempt.phase {
            Phase::Running => ((self.now - attempt.record.start)
                * self.sites[attempt.site as usize].speed)
                .min(attempt.work),
            _ => 0.0,
        }
    }

    /// Takes a waiting or running attempt off its host, which the caller then lets serve.
    pub(super) fn evict(&mut self, index: u32) {
        self.tally.wasted_work += self.work_done(index);
        self.void_roll(self.attempts[index].channel);
        let attempt = &self.attempts[index];
        if attempt.phase == Phase::Running {
            let site = &mut self.sites[attempt.site as usize];
            site.busy += self.now - attempt.record.start;
            site.free_cores += 1;
        }
        self.delist(index);
    }

    pub(super) fn host_uses(&self, time: f64) -> Vec<HostUse> {
        let mut uses: Vec<_> = (self.platform.workers().iter().zip(&self.sites))
            .map(|(worker, site)| HostUse {
                name: worker.name.clone(),
                cores: worker.cores,
                tasks: site.tasks,
                work_mflop: site.work,
                busy_s: site.busy,
                utilisation_pct: percent_of(site.busy, time * f64::from(worker.cores)),
                down_s: 0.0,
            })
            .collect();
        for host in &self.fallible {
            uses[host.site as usize].down_s = host.down_time(time);
        }
        uses
    }
}
