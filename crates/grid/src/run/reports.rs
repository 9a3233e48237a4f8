//! What a slave answers to a poll.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem;
use std::ops::Range;
use std::rc::Rc;

use gridloom_policy::dispatch::{Report, Request};

use super::attempts::Phase;
use super::{Channel, Run, Step};
use crate::slab::NONE;

/// Tasks are only ever added at the end, so an answer on its way needs no copy of its part.
type Log = Rc<RefCell<Vec<Request>>>;

/// The tasks of one channel that waited at its last poll. A host serves in order, so the next poll
/// need only strike off the first few and add the newcomers, however long the queue.
#[derive(Debug, Default)]
pub(super) struct Roll {
    /// Their attempts, with stamps.
    attempts: VecDeque<(u32, u32)>,
    /// It ends with their tasks.
    log: Log,
}

impl Roll {
    fn listed(&self) -> Range<usize> {
        let end = self.log.borrow().len();
        end - self.attempts.len()..end
    }

    /// Starts a new log once most of this one is struck off.
    fn tidy(&mut self) {
        let listed = self.listed();
        if listed.start > listed.len() + 16 {
            let kept = self.log.borrow()[listed].to_vec();
            self.log = Rc::new(RefCell::new(kept));
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Answer {
    waiting: Option<(Log, Range<usize>)>,
    running: Vec<Request>,
    /// The MFlop done of the running tasks.
    progress: f64,
    /// The number of other masters' tasks, and their MFlop left.
    others: (usize, f64),
}

impl Run<'_> {
    /// Has the next poll of `channel` start afresh, because a task has left out of turn.
    pub(super) fn void_roll(&mut self, channel: u32) {
        if let Some(roll) = self.rolls.get_mut(channel as usize) {
            roll.attempts.clear();
        }
    }

    /// Answers a poll that has reached its slave.
    pub(super) fn answer(&mut self, channel: u32) -> u32 {
        let Channel { master, site, .. } = self.channels[channel as usize];
        let index = self.answers.occupy();
        let mut answer = mem::take(&mut self.answers[index]);
        answer.running.clear();
        (answer.progress, answer.others) = (0.0, (0, 0.0));
        let mut rolls = mem::take(&mut self.rolls);
        rolls.resize_with(rolls.len().max(channel as usize + 1), Roll::default);
        let roll = &mut rolls[channel as usize];
        while let Some(&(first, stamp)) = roll.attempts.front()
            && (self.attempts[first].stamp, self.attempts[first].phase) != (stamp, Phase::Waiting)
        {
            roll.attempts.pop_front();
        }
        roll.tidy();

        // A lower master starts tasks in any order, and other masters' tasks are on no roll.
        let mut lasting = site < self.workers;
        let known = roll
            .attempts
            .front()
            .copied()
            .zip(roll.attempts.back().copied());
        let view = self.masters[master as usize].dispatcher.view(self.now);
        let mut present = self.sites[site as usize].first;
        while present != NONE {
            if let Some(((first, _), (last, _))) = known
                && present == first
            {
                present = self.attempts[last].after;
                continue;
            }
            let attempt = &self.attempts[present];
            let started = self.has_started(present) == Some(true);
            if attempt.channel != channel {
                answer.others.0 += 1;
                answer.others.1 += attempt.work - self.work_done(present);
                lasting &= started;
            } else if let Some(task) = view.task(attempt.task).filter(|_| !attempt.written_off) {
                if started {
                    answer.running.push(task);
                    answer.progress += self.work_done(present);
                } else {
                    roll.attempts.push_back((present, attempt.stamp));
                    roll.log.borrow_mut().push(task);
                }
            }
            present = attempt.after;
        }
        answer.waiting = Some((Rc::clone(&roll.log), roll.listed()));
        if !lasting {
            roll.attempts.clear();
        }
        (self.rolls, self.answers[index]) = (rolls, answer);
        index
    }

    /// An answer has reached its master.
    pub(super) fn deliver(&mut self, channel: u32, index: u32) -> Step {
        let Channel { master, slave, .. } = self.channels[channel as usize];
        let mut answer = mem::take(&mut self.answers[index]);
        if let Some((log, listed)) = answer.waiting.take() {
            let log = log.borrow();
            let report = Report::new(slave as usize, &log[listed], &answer.running)
                .with_progress(answer.progress)
                .with_others(answer.others.0, answer.others.1);
            self.consult(master, |dispatcher, at| dispatcher.report(at, &report))?;
        }
        self.answers[index] = answer;
        self.answers.vacate(index);
        Ok(())
    }
}
