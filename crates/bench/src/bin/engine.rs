//! The engine beside other event lists, on the hold model: take the next event, and schedule it
//! again an exponential time later. Every contender draws the same numbers inside the timed loop.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use anyhow::{Result, ensure};
use gridloom::engine::Engine;
use gridloom::random::{Seed, Stream};
use gridloom_bench::{Target, cpu_seconds, report, report_against, side_by_side};

/// For the peers whose clock is an integer.
const TICKS_PER_SECOND: f64 = 1e9;

trait Hold {
    fn with_pending(count: u32, stream: Stream) -> Self;
    /// Holds `events` times and returns the clock, in seconds.
    fn hold(&mut self, events: u32) -> f64;
}

struct Ours(Engine<u32>, Stream);

impl Hold for Ours {
    fn with_pending(count: u32, mut stream: Stream) -> Self {
        let mut engine = Engine::new();
        (0..count).for_each(|event| engine.schedule_in(stream.exponential(1.0), event).unwrap());
        Self(engine, stream)
    }

    fn hold(&mut self, events: u32) -> f64 {
        for _ in 0..events {
            let (_, event) = self.0.step().unwrap();
            self.0.schedule_in(self.1.exponential(1.0), event).unwrap();
        }
        self.0.now()
    }
}

/// Ordered by the bits of its time, which is quicker than comparing floats.
#[derive(PartialEq, Eq)]
struct Pending {
    time_bits: u64,
    serial: u64,
    event: u32,
}

impl Ord for Pending {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time_bits, other.serial).cmp(&(self.time_bits, self.serial))
    }
}

impl PartialOrd for Pending {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

struct Heap(BinaryHeap<Pending>, Stream, u64);

impl Hold for Heap {
    fn with_pending(count: u32, mut stream: Stream) -> Self {
        let pending = |event: u32| Pending {
            time_bits: stream.exponential(1.0).to_bits(),
            serial: event.into(),
            event,
        };
        Self((0..count).map(pending).collect(), stream, count.into())
    }

    fn hold(&mut self, events: u32) -> f64 {
        let mut now = 0.0;
        for _ in 0..events {
            let Pending {
                time_bits, event, ..
            } = self.0.pop().unwrap();
            now = f64::from_bits(time_bits);
            self.2 += 1;
            self.0.push(Pending {
                time_bits: (now + self.1.exponential(1.0)).to_bits(),
                serial: self.2,
                event,
            });
        }
        now
    }
}

fn ticks(stream: &mut Stream) -> u64 {
    stream.exponential(TICKS_PER_SECOND) as i64 as u64
}

struct Simulacra(simulacra::Simulation<u32>, Stream);

impl Simulacra {
    fn schedule(&mut self, event: u32) {
        self.0
            .schedule_in(simulacra::Duration::from_nanos(ticks(&mut self.1)), event);
    }
}

impl Hold for Simulacra {
    fn with_pending(count: u32, stream: Stream) -> Self {
        let mut this = Self(simulacra::Simulation::new(), stream);
        (0..count).for_each(|event| this.schedule(event));
        this
    }

    fn hold(&mut self, events: u32) -> f64 {
        for _ in 0..events {
            let event = self.0.step().unwrap().event;
            self.schedule(event);
        }
        self.0.now().as_nanos() as f64 / TICKS_PER_SECOND
    }
}

type Desque = desque::serial::Simulation<DesqueState, u64>;

struct DesqueState {
    stream: Stream,
    left: u32,
}

impl desque::SimState<u64> for DesqueState {
    fn is_complete(&self, _: &u64) -> bool {
        self.left == 0
    }
}

/// Carries nothing, which spares desque an allocation for each event.
#[derive(Debug)]
struct DesqueEvent;

impl desque::serial::Event<DesqueState, u64> for DesqueEvent {
    fn execute(&mut self, simulation: &mut Desque) -> desque::Result {
        simulation.state_mut().left -= 1;
        let delay = ticks(&mut simulation.state_mut().stream);
        simulation.schedule_with_delay(Self, delay)
    }
}

impl Hold for Desque {
    fn with_pending(count: u32, stream: Stream) -> Self {
        let mut this = Self::new(DesqueState { stream, left: 0 }, 0);
        for _ in 0..count {
            let delay = ticks(&mut this.state_mut().stream);
            this.schedule(DesqueEvent, delay).unwrap();
        }
        this
    }

    fn hold(&mut self, events: u32) -> f64 {
        self.state_mut().left = events;
        self.run().unwrap();
        *self.current_time() as f64 / TICKS_PER_SECOND
    }
}

#[derive(Clone, serde::Serialize)]
struct SimcoreEvent;

struct SimcoreHandler(simcore::SimulationContext, Stream);

impl SimcoreHandler {
    fn schedule(&mut self) {
        self.0.emit_self(SimcoreEvent, self.1.exponential(1.0));
    }
}

impl simcore::EventHandler for SimcoreHandler {
    fn on(&mut self, _: simcore::Event) {
        self.schedule();
    }
}

impl Hold for simcore::Simulation {
    fn with_pending(count: u32, stream: Stream) -> Self {
        let mut this = Self::new(1);
        let mut handler = SimcoreHandler(this.create_context("hold"), stream);
        (0..count).for_each(|_| handler.schedule());
        this.add_handler("hold", std::rc::Rc::new(std::cell::RefCell::new(handler)));
        this
    }

    fn hold(&mut self, events: u32) -> f64 {
        self.steps(events.into());
        self.time()
    }
}

/// Nanoseconds per event, after a warm-up.
fn measure<H: Hold>(pending: u32) -> Result<f64> {
    let (warm_up, events) = (pending.max(100_000), (4 * pending).max(2_000_000));
    let mut list = H::with_pending(pending, Seed::new(1).stream("hold"));
    list.hold(warm_up);
    let (seconds, clock) = cpu_seconds(|| list.hold(events));
    // Each pending event fires once a second on average, so this shows that the work was done.
    let expected = f64::from(warm_up + events) / f64::from(pending);
    ensure!(
        (clock / expected - 1.0).abs() < 0.01,
        "the clock is at {clock}, not near {expected}"
    );
    Ok(seconds * 1e9 / f64::from(events))
}

fn main() -> Result<()> {
    for (pending, goal) in [(100, 2.0), (10_000, 4.0), (1_000_000, 12.0)] {
        let [ours, peers @ ..] = side_by_side(
            3,
            [
                &mut || measure::<Ours>(pending),
                &mut || measure::<Heap>(pending),
                &mut || measure::<Simulacra>(pending),
                &mut || measure::<Desque>(pending),
                &mut || measure::<simcore::Simulation>(pending),
            ],
        )?;
        report(
            &format!("{pending} pending: gridloom-engine"),
            ours,
            "ns per event",
        );
        for (name, cost) in ["BinaryHeap", "simulacra", "desque", "simcore"]
            .into_iter()
            .zip(peers)
        {
            report(&format!("{pending} pending: {name}"), cost, "ns per event");
        }
        let fastest = peers.into_iter().fold(f64::INFINITY, f64::min);
        report_against(
            &format!("{pending} pending: against the fastest peer"),
            fastest / ours,
            "times",
            Target::AtLeast(goal),
        );
    }
    Ok(())
}
