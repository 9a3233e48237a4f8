//! Running the processes.

use std::task::{Context, Waker};

use gridloom_engine::Engine;

use crate::kernel::ProcessId;
use crate::{Env, Error, Wait};

/// A clock, which starts at zero, and the processes that run by it. See the [crate page](crate)
/// for an example.
///
/// At one instant, processes that were spawned or woken run in that order, each until it waits.
/// Only when none is ready does the next timeout end; equal timeouts end in the order in which
/// they were first awaited.
#[derive(Debug)]
pub struct Simulation {
    env: Env,
}

impl Simulation {
    /// A simulation with no processes.
    pub fn new() -> Self {
        Self { env: Env::new() }.with_instant_limit(10_000_000)
    }

    /// Sets how many waits may end, and processes start, while the clock stands still. Past that
    /// the model is taken to loop for ever, and the run fails. The default is ten million.
    #[must_use]
    pub fn with_instant_limit(self, steps: u64) -> Self {
        self.env.kernel().instant_limit = steps;
        self
    }

    /// A handle with which to spawn processes, make resources and wait.
    pub fn env(&self) -> Env {
        self.env.clone()
    }

    /// The clock's time.
    pub fn now(&self) -> f64 {
        self.env.now()
    }

    /// Plays the next instant at which anything happens, and gives its time. `None` means that
    /// nothing will happen until you spawn or wake a process.
    ///
    /// # Errors
    /// If a process fails, now or in an earlier call.
    pub fn step(&mut self) -> Result<Option<f64>, Error> {
        let kernel = self.env.kernel();
        let next = if kernel.has_ready() {
            Some(kernel.engine.now())
        } else {
            kernel.engine.peek().map(|(time, _)| time)
        };
        drop(kernel);
        self.play(next.unwrap_or(0.0)).map(|()| next)
    }

    /// Runs until no event is left.
    ///
    /// # Errors
    /// If a process fails, or if one that is not a [server](Env::spawn_server) is left waiting.
    pub fn run(&mut self) -> Result<(), Error> {
        self.play(f64::INFINITY)?;
        self.refuse_deadlock()
    }

    /// Plays everything up to and including `time`, and leaves the clock there.
    ///
    /// # Errors
    /// As [`run`](Self::run), and if `time` is in the past or not finite.
    pub fn run_until(&mut self, time: f64) -> Result<(), Error> {
        // An empty engine judges the time before anything is played.
        if !(time >= self.now() && time.is_finite()) {
            Engine::<()>::starting_at(self.now())?.advance_to(time)?;
        }
        self.play(time)?;
        self.refuse_deadlock()?;
        let mut kernel = self.env.kernel();
        kernel.steps_at_instant = 0;
        Ok(kernel.engine.advance_to(time)?)
    }

    /// Plays what is ready at this instant, and then tells what each process waits for.
    ///
    /// # Errors
    /// If a process fails, now or in an earlier call.
    pub fn waits(&mut self) -> Result<Vec<Wait>, Error> {
        self.play(self.now())?;
        let mut waiting: Vec<_> = self
            .env
            .kernel()
            .processes
            .iter()
            .flatten()
            .map(|record| record.id)
            .collect();
        waiting.sort_unstable();
        let describe = |id| {
            self.env.kernel().descriptions = Some(Vec::new());
            self.resume(id);
            let mut kernel = self.env.kernel();
            Wait {
                process: kernel.name(id),
                awaited: kernel.descriptions.take().unwrap_or_default(),
            }
        };
        Ok(waiting.into_iter().map(describe).collect())
    }

    fn play(&mut self, limit: f64) -> Result<(), Error> {
        loop {
            let mut kernel = self.env.kernel();
            if let Some(fault) = &kernel.fault {
                return Err(fault.clone());
            }
            let Some(id) = kernel.next(limit) else {
                return Ok(());
            };
            drop(kernel);
            self.resume(id);
        }
    }

    /// Runs a process until it waits or ends.
    fn resume(&self, id: ProcessId) {
        let mut kernel = self.env.kernel();
        let Some(mut body) = kernel.record(id).and_then(|record| record.body.take()) else {
            return;
        };
        kernel.running = Some(id);
        drop(kernel);
        let has_ended = body
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_ready();
        let mut kernel = self.env.kernel();
        kernel.running = None;
        if has_ended {
            kernel.end(id);
        } else if let Some(record) = kernel.record(id) {
            record.body = Some(body);
        }
    }

    fn refuse_deadlock(&mut self) -> Result<(), Error> {
        let kernel = self.env.kernel();
        if !kernel.engine.is_empty()
            || kernel
                .processes
                .iter()
                .flatten()
                .all(|record| record.is_server)
        {
            return Ok(());
        }
        drop(kernel);
        Err(Error::Deadlock {
            time: self.now(),
            waits: self.waits()?,
        })
    }
}

impl Default for Simulation {
    fn default() -> Self {
        Self::new()
    }
}

/// Processes hold handles on the kernel that holds them, so they must be dropped by hand.
impl Drop for Simulation {
    fn drop(&mut self) {
        let mut kernel = self.env.kernel();
        kernel.is_closed = true;
        let bodies: Vec<_> = kernel
            .processes
            .iter_mut()
            .flatten()
            .map(|record| record.body.take())
            .collect();
        drop(kernel);
        drop(bodies);
    }
}
