//! Hosts that fail and are repaired.

use std::rc::Rc;

use gridloom_model::{Platform, Schedule, Window};
use gridloom_policy::dispatch::Release;
use gridloom_random::{Sampler, Seed, Stream};

use super::{Channel, Event, Run, Step};
use crate::Error;
use crate::slab::NONE;

/// How often one task may be lost before the run is given up.
const MAX_LOSSES: u16 = 50_000;

#[derive(Debug, Clone)]
enum Timetable {
    /// The windows, and how many have ended.
    Listed(Rc<[Window]>, usize),
    /// The laws of failure and repair.
    Random(Rc<(Sampler, Sampler)>, Stream),
}

#[derive(Debug)]
pub(super) struct Fallible {
    pub(super) site: u32,
    timetable: Timetable,
    /// The channels that lead to it.
    channels: Vec<u32>,
    down_since: Option<f64>,
    down_before: f64,
}

impl Fallible {
    pub(super) fn down_time(&self, now: f64) -> f64 {
        self.down_before + self.down_since.map_or(0.0, |since| now - since)
    }

    /// When it next fails or is repaired.
    fn next_change(&mut self, now: f64) -> Option<f64> {
        match (&mut self.timetable, self.down_since) {
            (Timetable::Listed(windows, ended), None) => Some(windows.get(*ended)?.start),
            (Timetable::Listed(windows, ended), Some(_)) => {
                *ended += 1;
                Some(windows[*ended - 1].end)
            }
            (Timetable::Random(laws, stream), None) => Some(now + laws.0.sample(stream)),
            (Timetable::Random(laws, stream), Some(_)) => Some(now + laws.1.sample(stream)),
        }
    }
}

/// Each host draws from a stream of its own name, so its outages depend on nothing else in the run.
pub(super) fn plan(
    platform: &Platform,
    channels: &[Channel],
    seed: Seed,
) -> Result<Vec<Fallible>, Error> {
    let seed = seed.named("outages");
    let mut hosts = Vec::new();
    for outage in platform.outages() {
        let sampler = |law| Sampler::new(law).map_err(|error| Error::Setting(error.to_string()));
        let template = match &outage.schedule {
            Schedule::Listed(windows) => Timetable::Listed(windows[..].into(), 0),
            Schedule::Random { failure, repair } => Timetable::Random(
                Rc::new((sampler(failure)?, sampler(repair)?)),
                seed.stream(""),
            ),
            other => {
                return Err(Error::Setting(format!(
                    "this simulator cannot follow the outages {other:?}"
                )));
            }
        };
        hosts.extend(outage.workers.clone().map(|site| {
            let mut timetable = template.clone();
            if let Timetable::Random(_, stream) = &mut timetable {
                *stream = seed.stream(
                    &platform.workers()[site as usize]
                        .name
                        .to_string()
                        .to_lowercase(),
                );
            }
            Fallible {
                site,
                timetable,
                channels: Vec::new(),
                down_since: None,
                down_before: 0.0,
            }
        }));
    }
    hosts.sort_by_key(|host| host.site);
    for (index, channel) in (0..).zip(channels) {
        if let Ok(host) = hosts.binary_search_by_key(&channel.site, |host| host.site) {
            hosts[host].channels.push(index);
        }
    }
    Ok(hosts)
}

impl Run<'_> {
    /// A host that is down from time zero is so before the first task arrives.
    pub(super) fn start_outages(&mut self) -> Step {
        for host in 0..self.fallible.len() as u32 {
            match self.fallible[host as usize].next_change(0.0) {
                Some(0.0) => self.toggle(host)?,
                Some(time) => self.schedule(time, Event::Outage { host }),
                None => {}
            }
        }
        Ok(())
    }

    /// A host fails, or is repaired.
    pub(super) fn toggle(&mut self, index: u32) -> Step {
        let host = &mut self.fallible[index as usize];
        let (site, up) = (host.site, host.down_since.is_some());
        host.down_before = host.down_time(self.now);
        host.down_since = (!up).then_some(self.now);
        if let Some(time) = host.next_change(self.now) {
            self.schedule(time, Event::Outage { host: index });
        }

        let mut lost = Vec::new();
        if up {
            self.sites[site as usize].free_cores = self.platform.workers()[site as usize].cores;
            self.serve(site);
        } else {
            self.tally.failures += 1;
            while self.sites[site as usize].first != NONE {
                let attempt = self.sites[site as usize].first;
                self.evict(attempt);
                lost.push(attempt);
            }
            self.sites[site as usize].free_cores = 0;
        }
        for turn in 0..self.fallible[index as usize].channels.len() {
            let channel = self.fallible[index as usize].channels[turn];
            let Channel { master, slave, .. } = self.channels[channel as usize];
            self.consult(master, |dispatcher, at| {
                dispatcher.set_up(at, slave as usize, up)
            })?;
        }
        lost.into_iter().try_for_each(|attempt| self.lose(attempt))
    }

    fn lose(&mut self, index: u32) -> Step {
        let attempt = &self.attempts[index];
        if !attempt.written_off {
            self.tally.lost += 1;
            let master = self.channels[attempt.channel as usize].master;
            let visit = self.masters[master as usize].visits.detail(attempt.task);
            visit.losses += 1;
            if visit.losses > MAX_LOSSES {
                let work = attempt.work;
                let cause = format!(
                    "a task of {work} MFlop was lost {MAX_LOSSES} times; hosts fail sooner than it can finish"
                );
                return Err(Box::new(Error::NoProgress {
                    time: self.now,
                    cause,
                }));
            }
        }
        self.give_back(index, Release::Lost)
    }
}
