//! Tasks that reach a master: from the workload, or from a master further up.

use gridloom_core::Task;
use gridloom_policy::dispatch::{Request, TaskId};

use super::attempts::Phase;
use super::visits::{Visit, Visits};
use super::{Run, Step};
use crate::Error;

impl Run<'_> {
    /// The submit time of the next task, if it can be simulated.
    #[inline(always)]
    pub(super) fn check(&self, task: &Task, previous: f64) -> Result<f64, Box<Error>> {
        // One sum passes nearly every task, and spares a test of each value.
        let plain = task.submit >= previous
            && task.work >= 0.0
            && task.data >= 0.0
            && task.submit + task.work + task.data < f64::INFINITY
            && (task.origin).is_none_or(|origin| (origin as usize) < self.masters.len());
        if !plain {
            self.check_each(task, previous)?;
        }
        Ok(task.submit)
    }

    #[cold]
    fn check_each(&self, task: &Task, previous: f64) -> Step {
        let values = [
            ("submit time", task.submit),
            ("work", task.work),
            ("data size", task.data),
        ];
        let unusable = |(_, value): &(_, f64)| !(value.is_finite() && *value >= 0.0);
        let masters = self.masters.len();
        let problem = if let Some((name, value)) = values.into_iter().find(unusable) {
            format!("has {value} as its {name}, which must be finite and not negative")
        } else if task.submit < previous {
            format!(
                "is submitted at {} s, after a task of {previous} s; sort the tasks by submit time",
                task.submit
            )
        } else if let Some(origin) = task.origin.filter(|&origin| origin as usize >= masters) {
            format!(
                "is submitted to master {origin}, but the platform has only {masters}, counted from 0"
            )
        } else {
            return Ok(());
        };
        Err(Box::new(Error::Task {
            task: task.id.clone(),
            problem,
        }))
    }

    /// A task enters the grid.
    #[inline(always)]
    pub(super) fn submit(&mut self, task: &Task) -> Step {
        self.now = task.submit;
        self.tally.read += 1;
        let master = task.origin.unwrap_or_else(|| {
            let master = self.top_masters[self.next_top];
            self.next_top += 1;
            if self.next_top == self.top_masters.len() {
                self.next_top = 0;
            }
            master
        });
        let user = match &task.user {
            Some(name) => self.tally.user_index(name),
            None => self.masters[master as usize].owner,
        };
        let seen = Request::new(task.submit, task.work, task.data).with_user(user as usize);
        self.admit(
            master,
            seen,
            #[inline(always)]
            |visits, id| {
                let number = task.id.as_number();
                visits.open(id, Visit::new(number.unwrap_or(0), task.user.is_some()));
                if number.is_none() {
                    visits.detail(id).name = Some(task.id.clone());
                }
            },
        )?;
        Ok(())
    }

    /// An attempt has reached a lower master, which passes on nothing that is already cancelled.
    #[inline(never)]
    pub(super) fn delegate(&mut self, index: u32) -> Step {
        let attempt = &self.attempts[index];
        if attempt.written_off {
            self.discard(index);
            return Ok(());
        }
        let upper = self.channels[attempt.channel as usize].master;
        let task = self.masters[upper as usize].open_task(attempt.task);
        let lower = attempt.site - self.workers;
        self.enlist(index);
        let visit = self.admit(lower, task, |visits, id| {
            visits.open(id, Visit::new(0, false));
            visits.detail(id).parent = index;
        })?;
        let attempt = &mut self.attempts[index];
        (attempt.phase, attempt.delegated_as) = (Phase::Delegated, visit.index() as u32);
        Ok(())
    }

    /// Gives a master a task, whose visit is made by `open` before any decision is carried out.
    #[inline(always)]
    fn admit(
        &mut self,
        index: u32,
        task: Request,
        open: impl FnOnce(&mut Visits, TaskId),
    ) -> Result<TaskId, Box<Error>> {
        if self.masters[index as usize].named_users as usize <= task.user {
            self.name_users(index, task.user);
        }
        self.consult_often(
            index,
            #[inline(always)]
            |master, at| {
                let id = master.dispatcher.submit(at, task)?;
                open(&mut master.visits, id);
                Ok(id)
            },
        )
    }

    #[cold]
    fn name_users(&mut self, master: u32, last: usize) {
        let master = &mut self.masters[master as usize];
        for user in master.named_users as usize..=last {
            master
                .dispatcher
                .name_user(user, self.tally.user_name(user));
        }
        master.named_users = last as u32 + 1;
    }

    /// Takes a delegated attempt away from its lower master, which cancels its own attempts.
    pub(super) fn abandon(&mut self, index: u32) -> Step {
        self.delist(index);
        let attempt = &self.attempts[index];
        let (master, visit) = (attempt.site - self.workers, attempt.delegated_as);
        self.masters[master as usize].visits.abandon(visit as usize);
        self.withdraw(master, visit)
    }

    #[inline(never)]
    pub(super) fn withdraw(&mut self, master: u32, visit: u32) -> Step {
        let Some(id) = self.masters[master as usize]
            .visits
            .abandoned(visit as usize)
        else {
            return Ok(());
        };
        self.consult(master, |dispatcher, at| dispatcher.withdraw(at, id))
    }
}
