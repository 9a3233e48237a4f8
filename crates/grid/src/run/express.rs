//! One event in place of three, for a task that nothing can delay.
//!
//! Where a host has one master and links of its own, a task sent while all of them are idle has a
//! future that is known at once. It runs *express*: only its result is scheduled. If anything else
//! then enters the channel, the task becomes an ordinary attempt, in the state it has reached.

use gridloom_model::Platform;
use gridloom_policy::dispatch::{Request, TaskId};

use super::attempts::Record;
use super::{Channel, Event, Run, Step};
use crate::network::{Links, route_down, route_up};

/// The traffic of a channel that carries an express task.
const EXPRESS: u32 = u32::MAX;

/// All that an express task needs, in one place.
#[derive(Debug, Default)]
pub(super) struct Line {
    link_speed: f64,
    latency: f64,
    host_speed: f64,
    /// The seconds that a result takes.
    back: f64,
    sent: f64,
    task: TaskId,
    /// Rises when the scheduled result becomes void.
    stamp: u32,
    /// The totals of the tasks that ran express to their end.
    tasks: u64,
    work: f64,
    data: f64,
}

impl Line {
    /// The seconds on the way down, and the start and end of processing.
    #[inline(always)]
    fn timetable(&self, task: &Request) -> (f64, f64, f64) {
        let down = task.data / self.link_speed + self.latency;
        let start = self.sent + down;
        (down, start, start + task.work / self.host_speed)
    }
}

impl Channel {
    /// Whether a task could run express on it now.
    #[inline(always)]
    pub(super) fn is_clear(&self, links: &Links) -> bool {
        self.traffic == 0 && !links.watched.get()
    }
}

/// A line for each channel, or none at all. A channel that cannot run express is given traffic
/// that never ends.
pub(super) fn plan(
    platform: &Platform,
    links: &Links,
    channels: &mut [Channel],
    result_size: f64,
) -> Vec<Line> {
    let workers = platform.workers();
    let (mut users, mut masters) = (
        vec![0_u32; links.elements.len()],
        vec![0_u32; workers.len()],
    );
    for (index, channel) in (0..).zip(&*channels) {
        let (down, up) = (links.route(route_down(index)), links.route(route_up(index)));
        for &element in down
            .iter()
            .chain(up.iter().filter(|&element| down.first() != Some(element)))
        {
            users[element as usize] += 1;
        }
        if let Some(count) = masters.get_mut(channel.site as usize) {
            *count += 1;
        }
    }
    for outage in platform.outages() {
        masters[outage.workers.start as usize..outage.workers.end as usize].fill(0);
    }

    let (mut lines, count) = (Vec::new(), channels.len());
    for (index, channel) in (0..).zip(channels) {
        channel.traffic = 1;
        if let (&[down], &[up]) = (links.route(route_down(index)), links.route(route_up(index)))
            && [users[down as usize], users[up as usize]] == [1, 1]
            && masters.get(channel.site as usize) == Some(&1)
            && links.flows.is_none()
        {
            channel.traffic = 0;
            lines.resize_with(count, Line::default);
            let (down, up) = (&links.elements[down as usize], &links.elements[up as usize]);
            lines[index as usize] = Line {
                link_speed: down.speed,
                latency: down.latency,
                host_speed: workers[channel.site as usize].speed(),
                back: result_size / up.speed + up.latency,
                ..Line::default()
            };
        }
    }
    lines
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn send_express(&mut self, channel: u32, task: &Request) {
        self.channels[channel as usize].traffic = EXPRESS;
        let line = &mut self.lines[channel as usize];
        (line.sent, line.task) = (self.now, task.id);
        let (finish, stamp) = (line.timetable(task).2 + line.back, line.stamp);
        self.schedule(finish, Event::Express { channel, stamp });
    }

    #[inline(always)]
    pub(super) fn receive_express(&mut self, channel: u32, stamp: u32) -> Step {
        let line = &mut self.lines[channel as usize];
        if line.stamp != stamp {
            return Ok(());
        }
        let Channel {
            master,
            slave,
            site,
            ref mut traffic,
        } = self.channels[channel as usize];
        *traffic = 0;
        let task = self.masters[master as usize].open_task(line.task);
        let (down, start, end) = line.timetable(&task);
        line.tasks += 1;
        line.work += task.work;
        line.data += task.data;
        let record = Record {
            master_wait: line.sent - task.submit,
            communication_time: down + line.back,
            arrived: start,
            start,
            end,
            host: site,
            ..Record::default()
        };
        self.complete(master, slave, &task, &record)
    }

    /// Makes the express task of `channel`, if it has one, an ordinary attempt.
    #[inline(always)]
    pub(super) fn slow_down(&mut self, channel: u32) {
        if self.channels[channel as usize].traffic == EXPRESS {
            self.catch_up(channel);
        }
    }

    #[inline(never)]
    fn catch_up(&mut self, channel: u32) {
        let line = &mut self.lines[channel as usize];
        line.stamp = line.stamp.wrapping_add(1);
        self.channels[channel as usize].traffic = 0;
        let master = &self.masters[self.channels[channel as usize].master as usize];
        let (task, sent) = (master.open_task(line.task), line.sent);
        let (down, start, end) = line.timetable(&task);
        let index = self.open_attempt(
            channel,
            &task,
            Record {
                master_wait: sent - task.submit,
                ..Record::default()
            },
        );

        // Its past is played again on a clock that is set back, without the events that are over.
        let now = std::mem::replace(&mut self.now, sent);
        if start >= now {
            self.depart(index);
        } else {
            self.links.count(route_down(channel), 1, task.data);
            let attempt = &mut self.attempts[index];
            attempt.record.communication_time = down;
            if end >= now {
                self.now = start;
                self.reach_host(index);
            } else {
                (
                    attempt.record.arrived,
                    attempt.record.start,
                    attempt.record.end,
                ) = (start, start, end);
                attempt.record.host = attempt.site;
                self.sites[attempt.site as usize].busy += end - start;
                self.now = end;
                self.send_result(index);
            }
        }
        self.now = now;
    }

    /// Adds what ran express to the totals of hosts and links.
    pub(super) fn count_express(&mut self) {
        for (channel, line) in (0..).zip(&self.lines).filter(|(_, line)| line.tasks > 0) {
            let site = &mut self.sites[self.channels[channel as usize].site as usize];
            site.tasks += line.tasks;
            site.work += line.work;
            site.busy += line.work / line.host_speed;
            self.links.count(
                route_down(channel),
                line.tasks,
                line.data / line.tasks as f64,
            );
            self.links
                .count(route_up(channel), line.tasks, self.result_size);
        }
    }
}
