//! What a slave answers to a poll.

use std::collections::VecDeque;
use std::ops::Range;

use gridloom_policy::dispatch::{Report, Request};

use super::attempts::{Attempt, AttemptId, Attempts, Phase};
use super::channels::Channels;
use super::master::Master;
use super::sites::Sites;

/// The tasks of one channel that waited at its last poll. A host serves in order, so the next poll
/// need only strike off the first few and add the newcomers, however long the queue is.
#[derive(Debug, Clone, Default)]
struct WaitingList {
    attempts: VecDeque<AttemptId>,
    /// It ends with their tasks. Answers that are on their way refer to earlier stretches.
    log: Vec<Request>,
    /// How many tasks have been dropped from the start of the log.
    dropped: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Answer {
    /// A stretch of the channel's log, counting the dropped tasks too.
    waiting: Range<usize>,
    running: Vec<Request>,
    /// The MFlop done of the running tasks.
    progress: f64,
    /// The number of other masters' tasks, and their MFlop left.
    other_tasks: usize,
    other_work: f64,
}

/// The parts of a run that a poll looks at.
#[derive(Clone, Copy)]
pub(super) struct Polled<'a> {
    pub(super) masters: &'a [Master],
    pub(super) channels: &'a Channels,
    pub(super) sites: &'a Sites,
    pub(super) attempts: &'a Attempts,
}

/// Whether an attempt at a site has started: on a core, or by leaving a lower master.
/// `None` while it travels.
pub(super) fn has_started(attempt: &Attempt, sites: &Sites, masters: &[Master]) -> Option<bool> {
    match attempt.phase {
        Phase::Waiting => Some(false),
        Phase::Running => Some(true),
        Phase::Delegated => {
            let lower = &masters[sites.master(attempt.site)? as usize];
            Some(lower.visit(attempt.delegated_as).copies > 0)
        }
        Phase::Forecast | Phase::Outbound | Phase::Returning => None,
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Reports {
    /// One for each channel, up to the last that was polled.
    lists: Vec<WaitingList>,
}

impl Reports {
    /// Has the next poll of `channel` walk the whole queue, because a task has left out of turn.
    pub(super) fn forget(&mut self, channel: u32) {
        if let Some(list) = self.lists.get_mut(channel as usize) {
            list.attempts.clear();
        }
    }

    /// Answers a poll that reaches the slave of `channel` at `now`.
    pub(super) fn answer(&mut self, now: f64, channel: u32, grid: Polled) -> Answer {
        let Polled {
            masters,
            sites,
            attempts,
            ..
        } = grid;
        if self.lists.len() <= channel as usize {
            (self.lists).resize_with(channel as usize + 1, WaitingList::default);
        }
        let list = &mut self.lists[channel as usize];
        let waits = |id| {
            attempts
                .get(id)
                .is_some_and(|it| it.phase == Phase::Waiting)
        };
        while list.attempts.pop_front_if(|id| !waits(*id)).is_some() {}
        let known = (list.attempts.front().zip(list.attempts.back()))
            .map(|(first, last)| (first.key, last.key));

        let site = grid.channels[channel].site;
        let master = &masters[grid.channels[channel].master as usize];
        // A lower master starts tasks in any order, and other masters' tasks are not on the list.
        let mut in_order = sites.master(site).is_none();
        let (mut answer, mut next) = (Answer::default(), sites.first(site));
        while let Some(key) = next {
            if let Some((_, last)) = known.filter(|&(first, _)| first == key) {
                next = attempts[last].after;
                continue;
            }
            let attempt = &attempts[key];
            let started = has_started(attempt, sites, masters) == Some(true);
            if attempt.channel != channel {
                answer.other_tasks += 1;
                answer.other_work += attempt.work - sites.work_done(now, attempt);
                in_order &= started;
            } else if !attempt.written_off && started {
                answer.running.push(master.request(attempt.task));
                answer.progress += sites.work_done(now, attempt);
            } else if !attempt.written_off {
                list.attempts.push_back(attempts.id(key));
                list.log.push(master.request(attempt.task));
            }
            next = attempt.after;
        }
        let end = list.dropped + list.log.len();
        answer.waiting = end - list.attempts.len()..end;
        if !in_order {
            list.attempts.clear();
        }
        answer
    }

    /// The report of an answer that has reached its master. Those of a channel arrive in order.
    pub(super) fn read<'a>(
        &'a mut self,
        channel: u32,
        slave: u32,
        answer: &'a Answer,
    ) -> Report<'a> {
        let list = &mut self.lists[channel as usize];
        let obsolete = answer.waiting.start - list.dropped;
        if obsolete > list.log.len() / 2 {
            list.log.drain(..obsolete);
            list.dropped += obsolete;
        }
        let waiting = answer.waiting.start - list.dropped..answer.waiting.end - list.dropped;
        Report::new(slave as usize, &list.log[waiting], &answer.running)
            .with_progress(answer.progress)
            .with_others(answer.other_tasks, answer.other_work)
    }
}
