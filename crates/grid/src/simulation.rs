//! A run in progress, as its caller sees it.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use gridloom_core::{Observer, Task, TaskOutcome};
use gridloom_policy::dispatch::{self, Decisions, NamedPolicy, View};

use crate::run::{Listener, Run, Step};
use crate::{Error, Summary};

/// A run in progress, which can be fed, stepped, looked at and forked.
///
/// At each instant, tasks are submitted first, then events happen, and last the policies place
/// what they have gathered. [`run_until`](Self::run_until) stops before the events, so submitting
/// a task for the time that it has reached gives the same result as
/// [`Simulator::run`](crate::Simulator::run). [`step`](Self::step) stops after the events, so a
/// task that you then submit for [`now`](Self::now) can answer a result of that instant.
///
/// While every task is done, the grid stands still, because the run may be over. The failures,
/// timers and polls of such a pause are played when the next task arrives.
///
/// ```
/// use gridloom_grid::model::{Cluster, Model, Platform};
/// use gridloom_grid::policy::{RoundRobin, Workqueue};
/// use gridloom_grid::{Simulator, Task};
///
/// let cluster = Cluster::new("lab", 2, 100.0, 1000.0, 0.0).with_head("workqueue");
/// let platform = Platform::new(&Model::new().with_cluster(cluster))?;
/// let mut simulation = Simulator::new(&platform).with_result_size(0.0).start([Workqueue::new()])?;
/// for (id, work) in (0..).zip([3000.0, 1000.0, 1000.0, 1000.0]) {
///     simulation.submit(Task::new(id, 0.0, work, 0.0))?;
/// }
/// simulation.run_until(5.0, ())?;
///
/// // What if another policy took over now?
/// let trial = simulation.fork_with([RoundRobin::new()])?;
/// assert_eq!(trial.finish(())?.makespan_s, Some(40.0));
/// assert_eq!(simulation.finish(())?.makespan_s, Some(30.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A call with a bad argument returns an error and changes nothing. A fault of a policy ends the
/// run: every later call returns the same error.
#[derive(Debug)]
pub struct Simulation<'a> {
    run: Run<'a>,
    /// It is ahead of the run's own clock while the grid stands still.
    now: f64,
    /// The tasks that have yet to arrive, by the bits of their time and then by the order of calls.
    future: BTreeMap<(u64, u64), Task>,
    submissions: u64,
    failure: Option<Error>,
}

impl<'a> Simulation<'a> {
    pub(crate) fn new(run: Run<'a>) -> Self {
        Self {
            run,
            now: 0.0,
            future: BTreeMap::new(),
            submissions: 0,
            failure: None,
        }
    }

    /// The time, in seconds.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// What the policy of `master`, an index into the platform's masters, sees. Its transfer times
    /// are those of an idle network; the view in [`decide`](Self::decide) counts the traffic.
    pub fn view(&self, master: u32) -> Option<View<'_>> {
        Some(self.run.dispatcher(master)?.view(self.now))
    }

    /// The totals of what has finished so far.
    pub fn summary(&self) -> Summary {
        self.run.summary()
    }

    /// Submits a task for now or for any later time. Tasks of the same time arrive in the order of
    /// the calls.
    ///
    /// # Errors
    /// If the task's time is past, a size is negative or not finite, its origin is unknown, or it
    /// would pass the [limit on tasks](crate::Simulator::with_task_limit).
    pub fn submit(&mut self, task: impl Borrow<Task>) -> Result<(), Error> {
        let (task, now) = (task.borrow(), self.now);
        self.check()?;
        if task.submit < now {
            let submit = task.submit;
            return Err(Error::Task {
                task: task.id.clone(),
                problem: format!("is submitted at {submit} s, but the clock is already at {now} s"),
            });
        }
        self.run.check(task)?;
        self.run.check_room(self.future.len() as u64)?;
        self.submissions += 1;
        // Times that are not negative sort as their bits; adding 0 turns -0 into one of them.
        let place = ((task.submit + 0.0).to_bits(), self.submissions);
        self.future.insert(place, task.clone());
        Ok(())
    }

    /// Finishes the present instant, plays the submissions and events of the next, and gives its
    /// time. If some are still due at the present instant, it plays only those. `None` means that
    /// nothing more will happen unless you submit or decide something.
    ///
    /// # Errors
    /// If a policy misbehaves.
    pub fn step(&mut self, observer: impl Observer<TaskOutcome>) -> Result<Option<f64>, Error> {
        self.play(observer, |this, listener| {
            let more_tasks = this.next_arrival().is_some();
            if this.next_arrival() != Some(this.now) {
                this.run.finish_instant(more_tasks, listener)?;
            }
            let times = [this.next_arrival(), this.run.next_time()];
            let Some(time) = times.into_iter().flatten().reduce(f64::min) else {
                return Ok(None);
            };
            this.advance(time, listener)?;
            this.run.play_events_due(more_tasks, listener)?;
            Ok(Some(time))
        })
    }

    /// Plays everything before `time` and the submissions at `time`, and moves the clock there.
    ///
    /// # Errors
    /// If `time` is past or not finite, or a policy misbehaves.
    pub fn run_until(
        &mut self,
        time: f64,
        observer: impl Observer<TaskOutcome>,
    ) -> Result<(), Error> {
        let now = self.now;
        if !(now..f64::INFINITY).contains(&time) {
            return Err(Error::Setting(format!(
                "cannot run until {time} s: the time must be finite, and the clock is already at {now} s"
            )));
        }
        self.play(observer, |this, listener| this.advance(time, listener))
    }

    /// Declares that no more tasks will come, plays the run to its end, and gives the totals.
    ///
    /// # Errors
    /// If a policy misbehaves, or leaves tasks undone.
    pub fn finish(mut self, observer: impl Observer<TaskOutcome>) -> Result<Summary, Error> {
        self.play(observer, |this, listener| {
            this.let_in(f64::INFINITY, listener)?;
            this.run.play_to_end(listener)
        })?;
        Ok(self.summary())
    }

    /// Lets `decide` look at the view of `master` and make decisions for it, at the present time.
    /// That master's policy must be [`Manual`](dispatch::Manual).
    ///
    /// # Errors
    /// If there is no such master or it has another policy, or if a decision is impossible.
    pub fn decide(
        &mut self,
        master: u32,
        decide: impl FnOnce(&View, &mut Decisions),
    ) -> Result<(), Error> {
        match self.run.dispatcher(master) {
            None => Err(Error::Setting(format!(
                "the platform has no master {master}"
            ))),
            Some(it) if !it.is_manual() => {
                Err(Error::Setting(dispatch::Error::NotManual.to_string()))
            }
            Some(_) => self.play((), |this, _| {
                this.run
                    .consult(master, |dispatcher, at| dispatcher.decide(at, decide))
            }),
        }
    }

    /// An independent copy of the run. Its cost follows the size of the platform and the most tasks
    /// that have been in flight at once, not the tasks that have finished.
    ///
    /// # Errors
    /// If a policy cannot [fork](dispatch::Policy::fork).
    pub fn fork(&self) -> Result<Self, Error> {
        self.check()?;
        Ok(self.with_run(self.run.fork()?))
    }

    /// A copy of the run in which `policies`, one for each master, take over. The present policies
    /// need not be able to fork.
    ///
    /// # Errors
    /// If the number of policies is wrong, or one of them misbehaves at once.
    pub fn fork_with(
        &self,
        policies: impl IntoIterator<Item = impl Into<NamedPolicy>>,
    ) -> Result<Self, Error> {
        self.check()?;
        let policies = policies.into_iter().map(Into::into);
        Ok(self.with_run(self.run.fork_with(policies)?))
    }

    fn with_run(&self, run: Run<'a>) -> Self {
        Self {
            run,
            future: self.future.clone(),
            failure: None,
            ..*self
        }
    }

    fn check(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Does something that may end the run with an error, which is then kept.
    fn play<T>(
        &mut self,
        mut observer: impl Observer<TaskOutcome>,
        action: impl FnOnce(&mut Self, &mut Listener) -> Step<T>,
    ) -> Result<T, Error> {
        self.check()?;
        let mut listener = Listener {
            outcome: &mut |outcome| observer.observe(outcome),
            progress: &mut |_| ControlFlow::Continue(()),
        };
        action(self, &mut listener)
            .and_then(|value| self.run.check_clock().map(|()| value))
            .map_err(|error| self.failure.insert(*error).clone())
    }

    fn next_arrival(&self) -> Option<f64> {
        self.future.values().next().map(|task| task.submit)
    }

    /// Plays up to each task that arrives by `time`, and lets it in.
    fn let_in(&mut self, time: f64, listener: &mut Listener) -> Step {
        while let Some(next) = self.future.first_entry()
            && next.get().submit <= time
        {
            self.run.feed(&next.remove(), listener)?;
        }
        Ok(())
    }

    fn advance(&mut self, time: f64, listener: &mut Listener) -> Step {
        self.let_in(time, listener)?;
        self.now = time;
        self.run.pause_at(time, listener)
    }
}
