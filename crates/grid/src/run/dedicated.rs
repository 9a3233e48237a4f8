//! Forecasts for the channels on which nothing can get in a task's way.
//!
//! A channel is *dedicated* if its host never fails, and no other channel shares the host or its
//! single link. An attempt that finds such a channel empty has a future that is known at once, so
//! only the arrival of its result needs an event. If anything else then enters the channel, the
//! attempt takes the steps that are past, and goes on step by step.

use gridloom_model::Platform;
use gridloom_model::platform::{self, Node};
use gridloom_policy::dispatch::Request;

use super::attempts::Record;
use crate::slab::Key;

#[derive(Debug, Clone, Copy)]
pub(super) struct Forecast {
    pub(super) attempt: Key,
    pub(super) sent: f64,
    /// When the data reaches the host, when processing ends, and when the result arrives.
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) finish: f64,
}

impl Forecast {
    pub(super) fn next_step(&self, now: f64) -> f64 {
        let steps = [self.start, self.end].into_iter();
        steps
            .filter(|&time| time >= now)
            .fold(self.finish, f64::min)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Dedicated {
    link_speed: f64,
    latency: f64,
    host_speed: f64,
    result_time: f64,
    /// Whether transfers queue for the link, and whether results use it too.
    contended: bool,
    half_duplex: bool,
    /// The totals of the forecasts that came true, which the host and the link never saw.
    pub(super) tasks: u64,
    pub(super) data: f64,
    work: f64,
}

impl Dedicated {
    /// One for each slave of each master in turn, or `None` where the channel is not dedicated.
    pub(super) fn find(
        platform: &Platform,
        result_size: f64,
    ) -> impl Iterator<Item = Option<Self>> {
        let slaves = || platform.masters().iter().flat_map(|master| &master.slaves);
        let mut link_users = vec![0_u32; platform.elements().len()];
        let mut host_users = vec![0_u32; platform.workers().len()];
        for slave in slaves() {
            let (down, up) = (platform.route(slave.down), platform.route(slave.up));
            let back = up.iter().filter(|&element| down.first() != Some(element));
            (down.iter().chain(back)).for_each(|&element| link_users[element as usize] += 1);
            if let Node::Worker(worker) = slave.node {
                host_users[worker as usize] += 1;
            }
        }
        for outage in platform.outages() {
            host_users[outage.workers.start as usize..outage.workers.end as usize].fill(0);
        }
        slaves().map(move |slave: &platform::Slave| {
            let (Node::Worker(host), &[down], &[up]) = (
                slave.node,
                platform.route(slave.down),
                platform.route(slave.up),
            ) else {
                return None;
            };
            let (host, down, up) = (host as usize, down as usize, up as usize);
            let link = &platform.elements()[down];
            ([host_users[host], link_users[down], link_users[up]] == [1; 3]).then(|| Self {
                link_speed: link.speed(),
                latency: link.latency,
                host_speed: platform.workers()[host].speed(),
                result_time: platform.elements()[up].transfer_time(result_size),
                contended: link.contended,
                half_duplex: down == up,
                ..Self::default()
            })
        })
    }

    /// The record of a task that is sent `now` to `host`, and when its result will arrive.
    #[inline]
    pub(super) fn forecast(&self, now: f64, task: &Request, host: u32) -> (Record, f64) {
        let down = task.data / self.link_speed + self.latency;
        let start = now + down;
        let mut record = Record::sent(now, task);
        (record.host, record.arrived, record.start) = (host, start, start);
        record.end = start + task.work / self.host_speed;
        record.communication.alone = down + self.result_time;
        (record, record.end + self.result_time)
    }

    #[inline]
    pub(super) fn count(&mut self, task: &Request) {
        self.tasks += 1;
        self.work += task.work;
        self.data += task.data;
    }

    pub(super) fn busy_time(&self) -> f64 {
        self.work / self.host_speed
    }

    /// When the link lets through data that is sent `now`, while `forecast` holds.
    pub(super) fn free_at(&self, now: f64, forecast: &Forecast) -> f64 {
        match self.contended {
            true if self.half_duplex && forecast.end < now => forecast.finish,
            true => forecast.start.max(now),
            false => now,
        }
    }
}
