//! Results that reach a master, and the outcomes that they become at the origin.

use gridloom_core::{Task, TaskOutcome};
use gridloom_policy::dispatch::Request;

use super::attempts::{Attempt, Record};
use super::{Channel, Run, Step};
use crate::slab::NONE;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn receive_result(&mut self, index: u32) -> Step {
        let Attempt {
            mut record, work, ..
        } = self.attempts[index];
        let Some((task, Channel { master, slave, .. })) = self.retire(index) else {
            self.tally.wasted_work += work;
            return Ok(());
        };
        let here = &mut self.masters[master as usize];
        let parent = here.visits.parent(task.index());
        if parent == NONE {
            let host = &mut self.sites[record.host as usize];
            host.tasks += 1;
            host.work += work;
            let task = here.open_task(task);
            return self.complete(master, slave, &task, &record);
        }
        // An abandoned visit has no attempts, so this one has a parent.
        let (_, retries) = here.visits.finish(task);
        record.retries = record.retries.saturating_add(retries);
        self.attempts[parent].record = record;
        self.delist(parent);
        self.send_result(parent);
        self.consult(master, |dispatcher, at| {
            dispatcher.finish(at, task, slave as usize)
        })
    }

    /// A task's result has reached its origin.
    #[inline(always)]
    pub(super) fn complete(
        &mut self,
        master: u32,
        slave: u32,
        seen: &Request,
        record: &Record,
    ) -> Step {
        let visits = &mut self.masters[master as usize].visits;
        let names_user = visits.get(seen.id).names_user;
        let (name, retries) = visits.finish(seen.id);
        let task = Task::new(name, seen.submit, seen.work, seen.data).with_origin(master);
        let mut outcome = TaskOutcome::new(task, record.host, record.start, record.end);
        outcome.finish = self.now;
        outcome.master_wait = record.master_wait;
        outcome.communication_wait = record.communication_wait;
        outcome.communication_time = record.communication_time;
        outcome.processing_wait = record.start - record.arrived;
        outcome.attempts = record.retries.saturating_add(retries).saturating_add(1);
        self.tally.record(&outcome, seen.user);
        if names_user {
            outcome.task.user = Some(self.tally.user_name(seen.user));
        }
        (self.observer)(&outcome);
        self.consult_often(
            master,
            #[inline(always)]
            |master, at| master.dispatcher.finish(at, seen.id, slave as usize),
        )
    }
}
