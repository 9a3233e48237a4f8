//! What a process sees of its simulation.

use std::borrow::Cow;
use std::cell::{RefCell, RefMut};
use std::fmt;
use std::future::{pending, poll_fn};
use std::rc::Rc;
use std::task::Poll;

use gridloom_engine::Ticket;

use crate::kernel::{Kernel, ProcessId};
use crate::{Either, Event, Interrupt, either};

/// A handle on a [`Simulation`](crate::Simulation), for its processes. It is cheap to clone.
///
/// Every wait gives `Err` if the process is [interrupted](Interrupt), and is abandoned by dropping
/// its future. Asking for the impossible, such as a negative timeout, stops the run with an error.
#[derive(Clone)]
pub struct Env(Rc<RefCell<Kernel>>);

impl Env {
    pub(crate) fn new() -> Self {
        Self(Rc::default())
    }

    #[inline]
    pub(crate) fn kernel(&self) -> RefMut<'_, Kernel> {
        self.0.borrow_mut()
    }

    /// The clock's time.
    #[inline]
    pub fn now(&self) -> f64 {
        self.0.borrow().engine.now()
    }

    /// Starts a process at the present time, behind those that are ready to run. The name, which
    /// need not be unique, is for error messages.
    pub fn spawn<T: 'static>(
        &self,
        name: impl Into<Cow<'static, str>>,
        body: impl Future<Output = Result<T, Interrupt>> + 'static,
    ) -> Process<T> {
        self.start(name.into(), false, body)
    }

    /// Like [`spawn`](Self::spawn), for a process that waits for work for ever. It is no deadlock
    /// if only such processes are left waiting.
    pub fn spawn_server<T: 'static>(
        &self,
        name: impl Into<Cow<'static, str>>,
        body: impl Future<Output = Result<T, Interrupt>> + 'static,
    ) -> Process<T> {
        self.start(name.into(), true, body)
    }

    fn start<T: 'static>(
        &self,
        name: Cow<'static, str>,
        is_server: bool,
        body: impl Future<Output = Result<T, Interrupt>> + 'static,
    ) -> Process<T> {
        let end = Event::new(self, "");
        let ending = end.clone();
        let body = Box::pin(async move {
            match body.await {
                Ok(value) => drop(ending.trigger(value)),
                Err(interrupt) => ending
                    .env()
                    .fail(format!("{interrupt}, which it did not handle")),
            }
        });
        let id = self.kernel().spawn(name, is_server, body);
        Process { id, end }
    }

    /// Waits until `delay` after this call. Even a delay of zero lets the ready processes run.
    pub fn timeout(&self, delay: f64) -> impl Future<Output = Result<(), Interrupt>> {
        if !(delay >= 0.0 && delay.is_finite()) {
            self.fail(format!(
                "a timeout must be finite and not negative, found {delay}"
            ));
        }
        let due = self.now() + delay;
        let mut timer = Timer {
            env: self,
            ticket: None,
        };
        self.wait(
            move |process| timer.has_rung(due, process).then_some(()),
            move || format!("the time {due}"),
        )
    }

    /// Waits for `future`, but gives up with `None` after `patience`, which may be infinite. A
    /// request that is given up leaves its queue: this is reneging.
    ///
    /// # Errors
    /// If the process is interrupted.
    pub async fn within<T>(
        &self,
        patience: f64,
        future: impl Future<Output = Result<T, Interrupt>>,
    ) -> Result<Option<T>, Interrupt> {
        if patience == f64::INFINITY {
            return future.await.map(Some);
        }
        Ok(match either(future, self.timeout(patience)).await? {
            Either::First(value) => Some(value),
            Either::Second(()) => None,
        })
    }

    /// Stops the run with an [`Error::Process`](crate::Error::Process), as soon as the running
    /// process waits or ends.
    pub fn fail(&self, cause: impl fmt::Display) {
        let cause = cause.to_string();
        self.kernel().fail(cause);
    }

    /// Stops the run, and never returns.
    pub(crate) async fn refuse<T>(&self, cause: String) -> T {
        self.fail(cause);
        pending().await
    }

    /// Waits until `attempt` succeeds. When it does not, it must see to it that the process that
    /// it is given will be woken.
    pub(crate) fn wait<T>(
        &self,
        mut attempt: impl FnMut(ProcessId) -> Option<T>,
        describe: impl Fn() -> String,
    ) -> impl Future<Output = Result<T, Interrupt>> {
        poll_fn(move |_| self.poll(&mut attempt, &describe))
    }

    pub(crate) fn poll<T>(
        &self,
        attempt: impl FnOnce(ProcessId) -> Option<T>,
        describe: impl FnOnce() -> String,
    ) -> Poll<Result<T, Interrupt>> {
        let mut kernel = self.kernel();
        let Some(process) = kernel.running.filter(|_| kernel.fault.is_none()) else {
            return Poll::Pending;
        };
        if kernel.descriptions.is_some() {
            drop(kernel);
            let description = describe();
            self.kernel()
                .descriptions
                .get_or_insert_default()
                .push(description);
            return Poll::Pending;
        }
        let interrupt = kernel
            .record(process)
            .and_then(|record| record.interrupts.pop_front());
        drop(kernel);
        let Some(result) = interrupt.map(Err).or_else(|| attempt(process).map(Ok)) else {
            return Poll::Pending;
        };
        self.kernel().count_step();
        Poll::Ready(result)
    }
}

impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Env")
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}

/// An event in the engine, which is cancelled if the wait is abandoned.
struct Timer<'a> {
    env: &'a Env,
    ticket: Option<Ticket>,
}

impl Timer<'_> {
    fn has_rung(&mut self, due: f64, process: ProcessId) -> bool {
        let mut kernel = self.env.kernel();
        let now = kernel.engine.now();
        match self.ticket {
            Some(ticket) if now < due || kernel.engine.time_of(ticket).is_some() => return false,
            Some(_) => self.ticket = None,
            None if now > due => {}
            None => {
                match kernel.engine.schedule_cancellable_at(due, process) {
                    Ok(ticket) => self.ticket = Some(ticket),
                    Err(error) => kernel.fail(error.to_string()),
                }
                return false;
            }
        }
        true
    }
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket {
            self.env.kernel().engine.cancel(ticket);
        }
    }
}

/// A handle on a process that ends with a `T`. Dropping the handle leaves the process running.
#[derive(Debug, Clone)]
pub struct Process<T> {
    id: ProcessId,
    end: Event<T>,
}

impl<T> Process<T> {
    /// Whether the process has yet to end.
    pub fn is_alive(&self) -> bool {
        !self.end.has_happened()
    }

    /// Ends the process's present or next wait with [`Interrupt::Sent`], at the present time.
    /// Gives `false`, and does nothing, if the process has ended.
    pub fn interrupt(&self, cause: impl Into<String>) -> bool {
        let interrupt = Interrupt::Sent(cause.into());
        self.end.env().kernel().interrupt(self.id, interrupt)
    }
}

impl<T: Clone> Process<T> {
    /// What the process ended with, once it has.
    pub fn result(&self) -> Option<T> {
        self.end.value()
    }

    /// Waits for the process to end, and gives its result.
    pub fn join(&self) -> impl Future<Output = Result<T, Interrupt>> {
        self.end
            .wait_as(|| format!("the end of {}", self.end.env().kernel().name(self.id)))
    }
}
