//! Checking a policy's decisions, and bringing a task all that it needs on its host.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Due, State, open};
use crate::plan::{Place, Plan, sort_key};
use crate::policy::{Decision, Decisions, Event, TaskId};
use crate::simulation::chain::Cause;
use crate::simulation::instance::{Attempt, Order, Replica, Waiter};
use crate::{Error, TransferOutcome};

impl State<'_> {
    pub(in crate::simulation) fn carry_out(&mut self, decisions: Decisions) -> Result<(), Error> {
        let mut cancelled = Vec::new();
        for decision in decisions.0 {
            match decision {
                Decision::Assign(task, host) => self.assign(task, host, Order::Given, &[])?,
                Decision::Follow(workflow, plan) => self.follow(workflow, &plan)?,
                Decision::Cancel(task, host) => {
                    self.count_fruitless()?;
                    cancelled.extend(self.remove_attempt(task, host).map(|_| task));
                }
                Decision::Wake(time, token) => {
                    if !(time >= self.now && time.is_finite()) {
                        return Err(Error::Policy(format!(
                            "at {} s, the policy set a timer for {time} s",
                            self.now
                        )));
                    }
                    self.last_serial += 1;
                    self.timers.insert(self.last_serial, token);
                    self.schedule(
                        time,
                        Due::Timer {
                            token: self.last_serial,
                        },
                    )?;
                }
            }
        }
        cancelled.sort_unstable();
        cancelled.dedup();
        cancelled.retain(|task| self.instances[&task.workflow].tasks[task.task].is_ready());
        self.events
            .extend(cancelled.into_iter().map(|task| Event::Ready { task }));
        Ok(())
    }

    /// The estimate of `task` on `host` and the cores that it would hold, if it may go there.
    fn check_assignment(
        &self,
        TaskId { workflow, task }: TaskId,
        host: usize,
    ) -> Result<(f64, u32), Error> {
        let instance = self
            .instances
            .get(&workflow)
            .filter(|instance| task < instance.tasks.len());
        let (Some(instance), Some(machine)) = (instance, self.hosts.list().get(host)) else {
            return Err(Error::Policy(format!(
                "the policy gave task {task} of workflow {workflow} to host {host}, but no such task is open or no such host exists"
            )));
        };
        let (described, state) = (&instance.workflow.tasks()[task], &instance.tasks[task]);
        let cores = machine.cores_for(described);
        let cause = match instance.problem(&self.hosts).run_time(task, host) {
            _ if state.host.is_some() => "the task has ended".to_owned(),
            _ if state.on(host).is_some() => "that host holds it already".to_owned(),
            Some(estimate) => return Ok((estimate, cores)),
            None if cores > machine.cores => format!(
                "it needs {cores} cores there, for its work or its memory, and the host has {}",
                machine.cores
            ),
            None => "its run time there is infinite".to_owned(),
        };
        Err(Error::Policy(format!(
            "the policy gave task `{}` to host `{}`, but {cause}",
            described.id, machine.name
        )))
    }

    /// Gives a task to a host, where it comes after the tasks in `after`.
    fn assign(
        &mut self,
        id: TaskId,
        host: usize,
        order: Order,
        after: &[usize],
    ) -> Result<(), Error> {
        let (estimate, cores) = self.check_assignment(id, host)?;
        let (TaskId { workflow, task }, now) = (id, self.now);
        let (instance, machine) = (
            open(&mut self.instances, workflow),
            &mut self.host_states[host],
        );
        self.last_serial += 1;
        let waiter = Waiter {
            task,
            serial: self.last_serial,
        };
        let cause = instance.history.trigger(
            now,
            [
                instance.tasks[task].enabled_by,
                machine.freed_by(workflow),
                instance.last_task_end,
            ],
        );

        // One more is missing until the attempt is complete.
        let mut missing = 1 + u32::from(instance.tasks[task].parents_left > 0) + after.len() as u32;
        after
            .iter()
            .for_each(|&before| instance.tasks[before].followers.push(waiter));
        for index in 0..instance.workflow.inputs(task).len() {
            let file = instance.workflow.inputs(task)[index];
            let source = instance.source(file);
            match instance.find_replica(file, host) {
                _ if source == Some(Place::Host(host)) => continue,
                Ok(found) if instance.replicas[file][found].waiters.is_empty() => continue,
                Ok(found) => instance.replicas[file][found].waiters.push(waiter),
                Err(place) => {
                    let (mbit, waiters) = (instance.workflow.files()[file].size, [waiter].into());
                    instance.replicas[file].insert(
                        place,
                        Replica {
                            host,
                            mbit,
                            waiters,
                        },
                    );
                    if let Some(from) = source {
                        let transfer = TransferOutcome {
                            workflow,
                            file,
                            from,
                            to: Place::Host(host),
                            start: now,
                            end: now,
                        };
                        self.network.send(transfer, mbit, cause)?;
                    }
                }
            }
            missing += 1;
        }

        let state = &mut instance.tasks[task];
        state.attempts_made += 1;
        state.attempts.push(Attempt {
            host,
            turn: (
                sort_key(if let Order::Planned(start) = order {
                    now + start
                } else {
                    now
                }),
                waiter.serial,
            ),
            cores,
            estimate,
            order,
            missing,
            cause,
            queued: now,
            run: None,
        });
        if order == Order::Given {
            machine.unplanned.insert(waiter.serial, id);
        }
        machine.held_cores += u64::from(cores);
        machine.held_core_s += estimate * f64::from(cores);
        self.note_idleness(host);
        self.satisfy(workflow, waiter, cause);
        Ok(())
    }

    /// Assigns the tasks in the order of their starts, each behind the last on the cores it takes.
    fn follow(&mut self, workflow: usize, plan: &Plan) -> Result<(), Error> {
        let order = self.check_plan(workflow, plan)?;
        open(&mut self.instances, workflow).planned_makespan =
            plan.is_timed().then(|| plan.makespan());
        // For each host, the planned end and the task of each core that has one.
        let mut used_cores = vec![BinaryHeap::new(); self.host_states.len()];
        let mut after = Vec::new();
        for task in order {
            let (id, slot) = (TaskId { workflow, task }, plan.slots()[task]);
            after.clear();
            if plan.is_timed() {
                let (_, cores) = self.check_assignment(id, slot.host)?;
                let used = &mut used_cores[slot.host];
                let unused = self.hosts.list()[slot.host].cores as usize - used.len();
                after.extend(
                    (unused..cores as usize)
                        .filter_map(|_| used.pop())
                        .map(|Reverse((_, before))| before),
                );
                after.dedup();
                used.extend((0..cores).map(|_| Reverse((sort_key(slot.end), task))));
            }
            self.assign(
                id,
                slot.host,
                if plan.is_timed() {
                    Order::Planned(slot.start)
                } else {
                    Order::Arrival
                },
                &after,
            )?;
        }
        Ok(())
    }

    /// The tasks that need a host, in the order in which the plan starts them.
    fn check_plan(&self, workflow: usize, plan: &Plan) -> Result<Vec<usize>, Error> {
        let refuse = |cause| {
            Err(Error::Policy(format!(
                "the plan for workflow {workflow} cannot be followed: {cause}"
            )))
        };
        let Some(instance) = self.instances.get(&workflow) else {
            return refuse("no such workflow is open".to_owned());
        };
        let (graph, slots) = (&instance.workflow, plan.slots());
        if slots.len() != graph.tasks().len() {
            return refuse(format!(
                "it has {} slots for {} tasks",
                slots.len(),
                graph.tasks().len()
            ));
        }
        // Tasks of no length go before others that start with them.
        let key = |task: usize| {
            (
                sort_key(slots[task].start),
                slots[task].end > slots[task].start,
            )
        };
        for (task, (slot, described)) in slots.iter().zip(graph.tasks()).enumerate() {
            if !(slot.start >= 0.0 && slot.end >= slot.start && slot.end.is_finite()) {
                return refuse(format!(
                    "task `{}` runs from {} to {}",
                    described.id, slot.start, slot.end
                ));
            }
            if let Some(edge) = graph
                .parents(task)
                .iter()
                .find(|edge| key(edge.task) > key(task))
            {
                return refuse(format!(
                    "task `{}` starts before its parent `{}`",
                    described.id,
                    graph.tasks()[edge.task].id
                ));
            }
        }
        let open = graph
            .order()
            .iter()
            .copied()
            .filter(|&task| instance.tasks[task].needs_host());
        let mut order: Vec<_> = open.collect();
        order.sort_by_cached_key(|&task| key(task));
        Ok(order)
    }

    pub(super) fn file_has_come(&mut self, workflow: usize, file: usize, host: usize, step: Cause) {
        let instance = open(&mut self.instances, workflow);
        if let Ok(found) = instance.find_replica(file, host) {
            for waiter in std::mem::take(&mut instance.replicas[file][found].waiters) {
                self.satisfy(workflow, waiter, step);
            }
        }
    }

    /// One thing that an attempt waited for has come. After the last, it queues for cores.
    pub(super) fn satisfy(
        &mut self,
        workflow: usize,
        Waiter { task, serial }: Waiter,
        step: Cause,
    ) {
        let attempts = &mut open(&mut self.instances, workflow).tasks[task].attempts;
        let Some(attempt) = attempts.iter_mut().find(|attempt| attempt.turn.1 == serial) else {
            return;
        };
        (attempt.missing, attempt.cause) = (attempt.missing - 1, step);
        if attempt.missing == 0 {
            attempt.queued = self.now;
            if attempt.order == Order::Arrival {
                attempt.turn.0 = sort_key(self.now);
            }
            self.host_states[attempt.host]
                .queue
                .insert(attempt.turn, TaskId { workflow, task });
            self.changed_hosts.push(attempt.host);
        }
    }
}
