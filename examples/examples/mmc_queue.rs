//! An M/M/c queue on the engine alone, beside Erlang's formula for its mean wait.

use std::collections::VecDeque;

use gridloom::engine::{Engine, TimeError};

const SERVERS: u32 = 3;
const ARRIVAL_RATE: f64 = 2.4;
const SERVICE_RATE: f64 = 1.0;

enum Event {
    Arrival,
    Departure,
}

fn main() -> Result<(), TimeError> {
    // The engine has no random numbers of its own: bring any generator.
    let mut state = 1_u64;
    let mut exponential = |rate: f64| {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        -(1.0 - (state >> 11) as f64 / 2_f64.powi(53)).ln() / rate
    };
    let (mut queue, mut idle) = (VecDeque::new(), SERVERS);
    let (mut served, mut waited) = (0_u32, 0.0);

    let mut engine = Engine::new();
    engine.schedule_at(0.0, Event::Arrival)?;
    engine.run_until(1e6, |engine, event| {
        match event {
            Event::Arrival => {
                queue.push_back(engine.now());
                engine.schedule_in(exponential(ARRIVAL_RATE), Event::Arrival)?;
            }
            Event::Departure => idle += 1,
        }
        if let Some(arrived) = queue.pop_front_if(|_| idle > 0) {
            idle -= 1;
            served += 1;
            waited += engine.now() - arrived;
            engine.schedule_in(exponential(SERVICE_RATE), Event::Departure)?;
        }
        Ok::<_, TimeError>(())
    })?;

    let (servers, load) = (f64::from(SERVERS), ARRIVAL_RATE / SERVICE_RATE);
    let blocking = (1..=SERVERS).fold(1.0, |b, n| load * b / (f64::from(n) + load * b));
    let delayed = blocking / (1.0 - load / servers * (1.0 - blocking));
    let exact = delayed / (servers * SERVICE_RATE - ARRIVAL_RATE);
    let simulated = waited / f64::from(served);
    println!("mean wait of {served} customers: {simulated:.3} s (Erlang C: {exact:.3} s)");
    assert!((simulated / exact - 1.0).abs() < 0.05);
    Ok(())
}
