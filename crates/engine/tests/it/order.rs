//! The engine against a plain sorted list.

use gridloom_engine::{Engine, Ticket};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// An engine and a list sorted by time, driven together.
#[derive(Default)]
struct Pair {
    engine: Engine<usize>,
    list: std::collections::VecDeque<(f64, usize)>,
    tickets: Vec<(Ticket, usize)>,
    scheduled: usize,
}

impl Pair {
    fn schedule(&mut self, delay: f64, cancellable: bool) {
        let (time, id) = (self.engine.now() + delay, self.scheduled);
        self.scheduled += 1;
        if cancellable {
            self.tickets
                .push((self.engine.schedule_cancellable_at(time, id).unwrap(), id));
        } else {
            self.engine.schedule_at(time, id).unwrap();
        }
        self.list.insert(
            self.list.partition_point(|&(other, _)| other <= time),
            (time, id),
        );
    }

    fn cancel(&mut self, pick: usize) {
        let Some(&(ticket, id)) = self.tickets.iter().rev().nth(pick % 200) else {
            return;
        };
        let place = self.list.iter().position(|&(_, other)| other == id);
        let time = place.map(|place| self.list[place].0);
        assert_eq!(self.engine.time_of(ticket), time);
        assert_eq!(self.engine.cancel(ticket), place.is_some());
        place.map(|place| self.list.remove(place));
    }

    fn step(&mut self) {
        assert_eq!(self.engine.len(), self.list.len());
        assert_eq!(
            self.engine.peek().map(|(time, &id)| (time, id)),
            self.list.front().copied()
        );
        assert_eq!(self.engine.step(), self.list.pop_front());
    }

    fn drain(mut self) {
        for _ in 0..=self.list.len() {
            self.step();
        }
    }
}

/// Delays that suit a calendar, and delays that defeat one.
fn delay(shape: u8, unit: f64) -> f64 {
    match shape {
        0 => 0.0,
        1 => (unit * 4.0).floor(),
        2 => -(1.0 - unit).ln(),
        3 => unit * 1e-9,
        4 => 1e6 + unit,
        5 => 10f64.powf(unit * 24.0 - 12.0),
        6 => (unit * 3.0).floor() * 1e-7 + f64::from(unit > 0.9) * 1e4,
        _ => unit * 1e300 * f64::from(unit > 0.999),
    }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn any_mixture_of_calls_keeps_the_order(
        calls in prop::collection::vec((0..10u8, 0..8u8, 0.0..1.0f64), 0..400),
    ) {
        let mut pair = Pair::default();
        for (call, shape, unit) in calls {
            match call {
                0..5 => pair.schedule(delay(shape, unit), call < 2),
                5 | 6 => pair.cancel((unit * 8.0) as usize),
                _ => pair.step(),
            }
        }
        pair.drain();
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_damaged_checkpoint_is_refused() {
    let saved = r#"{"version":1,"now":1.0,"last_serial":2,"events":[
        {"time":3.0,"serial":1,"issuer":null,"event":7},{"time":2.0,"serial":2,"issuer":5,"event":8}]}"#;
    let open = serde_json::from_str::<Engine<u8>>;
    assert_eq!(open(saved).unwrap().step(), Some((2.0, 8)));
    for (old, new) in [
        ("on\":1", "on\":2"),
        ("3.0", "0.5"),
        ("l\":1", "l\":2"),
        ("2,\"ev", "1,\"ev"),
    ] {
        assert!(
            serde_json::from_str::<Engine<u8>>(&saved.replace(old, new)).is_err(),
            "{new}"
        );
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[cfg(feature = "serde")]
    #[test]
    fn a_restored_engine_keeps_its_order_and_its_tickets(
        calls in prop::collection::vec((0..10u8, 0..8u8, 0.0..1.0f64), 0..200),
    ) {
        let mut pair = Pair::default();
        for (call, shape, unit) in calls {
            match call {
                0..6 => pair.schedule(delay(shape, unit), call < 3),
                6 => pair.cancel((unit * 8.0) as usize),
                7 => {
                    let saved = serde_json::to_string(&(&pair.engine, &pair.tickets)).unwrap();
                    (pair.engine, pair.tickets) = serde_json::from_str(&saved).unwrap();
                }
                _ => pair.step(),
            }
        }
        pair.drain();
    }

    /// Long phases of one kind of delay make the calendar commit to a layout that the next upsets.
    #[test]
    fn changes_of_density_keep_the_order(
        phases in prop::collection::vec((0..7u8, 0.3..0.9f64, 0.0..0.6f64), 1..6),
        mut state in 1..u64::MAX,
    ) {
        let mut unit = move || {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
            (state >> 11) as f64 / (1u64 << 53) as f64
        };
        let mut pair = Pair::default();
        for (shape, growth, cancelling) in phases {
            for _ in 0..4000 {
                if unit() < growth {
                    pair.schedule(delay(shape, unit()), unit() < 2.0 * cancelling);
                } else if unit() < cancelling {
                    pair.cancel((unit() * 200.0) as usize);
                } else {
                    pair.step();
                }
            }
        }
        pair.drain();
    }
}

#[test]
fn the_extremes_of_time_keep_their_order() {
    let times = [f64::MAX, -0.0, f64::MIN, 0.0, 5e-324, -1e308, 1e308, -0.0];
    let mut engine = Engine::starting_at(f64::MIN).unwrap();
    for (id, time) in times.into_iter().enumerate() {
        engine.schedule_at(time, id).unwrap();
    }
    let order: Vec<_> = std::iter::from_fn(|| engine.step())
        .map(|(_, id)| id)
        .collect();
    assert_eq!(order, [2, 5, 1, 3, 7, 4, 6, 0]);
}
