//! Processes and resources, seen from outside.

// The example is written against the facade, whose three modules these stand in for.
extern crate self as gridloom;
use {gridloom_process as process, gridloom_random as random, gridloom_stats as stats};

mod buffers;
mod processes;
mod queues;
mod resources;
#[expect(dead_code, reason = "its `main` only prints")]
#[path = "../../../../examples/examples/tandem_queue.rs"]
mod tandem_queue;

use gridloom_process::{Env, Interrupt, Process, Simulation};

/// Spawns `body`, with its own handles on the simulation and on `shared`.
fn spawn<S: Clone + 'static, T: 'static>(
    simulation: &Simulation,
    shared: &S,
    body: impl AsyncFnOnce(Env, S) -> Result<T, Interrupt> + 'static,
) -> Process<T> {
    let (env, shared) = (simulation.env(), shared.clone());
    simulation
        .env()
        .spawn("p", async move { body(env, shared).await })
}
