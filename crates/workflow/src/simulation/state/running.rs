//! Starting and ending tasks, and losing them to failures.

use super::{Due, State, open};
use crate::plan::Place;
use crate::policy::{Event, TaskId};
use crate::simulation::chain::Cause;
use crate::simulation::instance::{Attempt, Order, Waiter};
use crate::{Activity, Error, Outcome, TaskOutcome, TransferOutcome};

impl State<'_> {
    /// Each host starts the tasks at the head of its queue, for as long as they fit.
    pub(in crate::simulation) fn start_tasks(&mut self) -> Result<(), Error> {
        for host in self.changed_hosts.drain(..) {
            let (machine, cores) = (&mut self.host_states[host], self.hosts.list()[host].cores);
            while !machine.is_down
                && let Some(head) = machine.queue.first_entry()
            {
                let task = *head.get();
                let instance = open(&mut self.instances, task.workflow);
                let state = &mut instance.tasks[task.task];
                let factor = state.factor;
                let Some(attempt) = state
                    .on_mut(host)
                    .filter(|attempt| machine.busy_cores + attempt.cores <= cores)
                else {
                    break;
                };
                head.remove();
                let end = self.engine.schedule_cancellable_at(
                    self.now + attempt.estimate * factor,
                    Due::End { task, host },
                );
                attempt.run = Some((
                    self.now,
                    end.map_err(|error| Error::Setting(error.to_string()))?,
                ));
                attempt.cause = instance
                    .history
                    .trigger(self.now, [attempt.cause, machine.freed_by(task.workflow)]);
                machine.running.push(task);
                machine.busy_cores += attempt.cores;
                machine.core_starts += f64::from(attempt.cores) * self.now;
            }
        }
        Ok(())
    }

    pub(super) fn end_task(&mut self, id: TaskId, host: usize) -> Result<(), Error> {
        let (TaskId { workflow, task }, now) = (id, self.now);
        let Some(Attempt {
            cores,
            cause,
            queued,
            run: Some((start, _)),
            ..
        }) = self.remove_attempt(id, host)
        else {
            unreachable!("the end of a task is cancelled with its attempt");
        };
        while let Some(replica) = self.instances[&workflow].tasks[task].attempts.last() {
            self.remove_attempt(id, replica.host);
        }
        let instance = open(&mut self.instances, workflow);
        let step = instance
            .history
            .record(Activity::Task { task, host }, start, now, cause);
        (instance.tasks_left, instance.last_task_end) = (instance.tasks_left - 1, step);
        let (state, graph) = (&mut instance.tasks[task], instance.workflow.clone());
        state.host = Some(host);
        let followers = std::mem::take(&mut state.followers);
        let (ready, attempts) = (
            instance.history.end_of(state.enabled_by),
            state.attempts_made,
        );
        let machine = &mut self.host_states[host];
        (machine.last_end, machine.ended_tasks) = (Some((workflow, step)), machine.ended_tasks + 1);
        self.fruitless_events = 0;
        self.events.push(Event::Ended { task: id, host });

        for &file in graph.outputs(task) {
            self.send_output(workflow, file, host, step)?;
        }
        for follower in followers {
            self.satisfy(workflow, follower, step);
        }
        for edge in graph.children(task) {
            self.parent_has_ended(
                TaskId {
                    workflow,
                    task: edge.task,
                },
                step,
            );
        }
        self.outcomes.push(Outcome::Task(TaskOutcome {
            id,
            workflow: graph,
            host,
            cores,
            ready,
            queued,
            start,
            end: now,
            attempts,
        }));
        self.retire_if_ended(workflow);
        Ok(())
    }

    /// Sends a new file to the hosts that have asked for it, or to storage if no task reads it.
    fn send_output(
        &mut self,
        workflow: usize,
        file: usize,
        host: usize,
        step: Cause,
    ) -> Result<(), Error> {
        let instance = open(&mut self.instances, workflow);
        let (graph, replicas) = (&instance.workflow, &instance.replicas[file]);
        let is_result = replicas.is_empty() && graph.readers(file).is_empty();
        instance.results_in_flight += usize::from(is_result);
        let others = replicas.iter().filter(|replica| replica.host != host);
        let result = is_result.then(|| (Place::Storage, graph.files()[file].size));
        for (to, mbit) in others
            .map(|replica| (Place::Host(replica.host), replica.mbit))
            .chain(result)
        {
            let transfer = TransferOutcome {
                workflow,
                file,
                from: Place::Host(host),
                to,
                start: self.now,
                end: self.now,
            };
            self.network.send(transfer, mbit, step)?;
        }
        self.file_has_come(workflow, file, host, step);
        Ok(())
    }

    fn parent_has_ended(&mut self, id: TaskId, step: Cause) {
        let state = &mut open(&mut self.instances, id.workflow).tasks[id.task];
        (state.parents_left, state.enabled_by) = (state.parents_left - 1, step);
        if state.parents_left > 0 {
            return;
        }
        self.events
            .extend(state.needs_host().then_some(Event::Ready { task: id }));
        for index in 0..state.attempts.len() {
            let serial = self.instances[&id.workflow].tasks[id.task].attempts[index]
                .turn
                .1;
            self.satisfy(
                id.workflow,
                Waiter {
                    task: id.task,
                    serial,
                },
                step,
            );
        }
    }

    /// Takes an attempt off its host, if there is one, and gives it as it was.
    pub(super) fn remove_attempt(&mut self, id: TaskId, host: usize) -> Option<Attempt> {
        let state = self
            .instances
            .get_mut(&id.workflow)?
            .tasks
            .get_mut(id.task)?;
        let attempt = state.attempts.remove(
            state
                .attempts
                .iter()
                .position(|attempt| attempt.host == host)?,
        );
        self.stop(id, &attempt);
        let machine = &mut self.host_states[host];
        machine.queue.remove(&attempt.turn);
        machine.unplanned.remove(&attempt.turn.1);
        machine.held_cores -= u64::from(attempt.cores);
        machine.held_core_s -= attempt.estimate * f64::from(attempt.cores);
        if machine.held_cores == 0 {
            (machine.held_core_s, machine.core_starts) = (0.0, 0.0);
        }
        self.changed_hosts.push(host);
        self.note_idleness(host);
        Some(attempt)
    }

    /// Frees the cores of an attempt, if it runs. Its time is wasted unless it has ended.
    fn stop(&mut self, id: TaskId, attempt: &Attempt) {
        let Some((start, end)) = attempt.run else {
            return;
        };
        let (machine, cores) = (
            &mut self.host_states[attempt.host],
            f64::from(attempt.cores),
        );
        machine.running.retain(|&other| other != id);
        machine.busy_cores -= attempt.cores;
        machine.core_starts -= cores * start;
        machine.busy_core_s += cores * (self.now - start);
        if self.engine.cancel(end) {
            self.totals.wasted_core_s += cores * (self.now - start);
        }
    }

    pub(super) fn fail_host(&mut self, host: usize) {
        self.host_states[host].is_down = true;
        self.note_idleness(host);
        self.events.push(Event::Down { host });
        // A task that ends at this very instant has done its work.
        let is_spared = |state: &Self, id: TaskId| {
            let run = state.instances[&id.workflow].tasks[id.task]
                .on(host)
                .and_then(|attempt| attempt.run);
            run.is_some_and(|(_, end)| state.engine.time_of(end) == Some(state.now))
        };
        let machine = &self.host_states[host];
        let mut lost: Vec<_> = machine
            .running
            .iter()
            .chain(machine.unplanned.values())
            .copied()
            .collect();
        lost.retain(|&id| !is_spared(self, id));
        let running = machine
            .running
            .iter()
            .filter(|&&id| !is_spared(self, id))
            .count();
        self.totals.lost_tasks += running as u64;
        lost.into_iter().for_each(|id| self.lose(id, host));
    }

    fn lose(&mut self, id: TaskId, host: usize) {
        let state = &mut open(&mut self.instances, id.workflow).tasks[id.task];
        let Some(attempt) = state.on_mut(host) else {
            return;
        };
        if attempt.order == Order::Given {
            self.remove_attempt(id, host);
            self.events.push(Event::Lost { task: id, host });
            let is_ready = self.instances[&id.workflow].tasks[id.task].is_ready();
            self.events
                .extend(is_ready.then_some(Event::Ready { task: id }));
        } else {
            let was = *attempt;
            attempt.run = None;
            state.attempts_made += 1;
            self.stop(id, &was);
            self.host_states[host].queue.insert(was.turn, id);
        }
    }

    pub(super) fn repair_host(&mut self, host: usize) {
        self.host_states[host].is_down = false;
        self.note_idleness(host);
        self.changed_hosts.push(host);
        self.events.push(Event::Up { host });
    }

    pub(super) fn note_idleness(&mut self, host: usize) {
        let machine = &self.host_states[host];
        if !machine.is_down && machine.held_cores < self.hosts.list()[host].cores.into() {
            self.idle_hosts.insert(host);
        } else {
            self.idle_hosts.remove(&host);
        }
    }
}
