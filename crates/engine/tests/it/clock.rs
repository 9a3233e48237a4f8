//! What moves the clock, and the times that it refuses.

use gridloom_engine::{Engine, TimeError};

#[test]
fn bad_times_are_refused_and_change_nothing() {
    let mut engine = Engine::starting_at(5.0).unwrap();
    for time in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert!(matches!(
            engine.schedule_at(time, ()),
            Err(TimeError::NotFinite { .. })
        ));
        assert!(matches!(
            engine.schedule_cancellable_in(time, ()),
            Err(TimeError::NotFinite { .. })
        ));
        assert!(Engine::<()>::starting_at(time).is_err());
    }
    let past = engine.schedule_in(-1.0, ()).unwrap_err();
    assert_eq!(past.to_string(), "time 4 is in the past: the clock is at 5");
    for limit in [4.0, f64::NAN] {
        assert!(
            engine
                .run_until(limit, |_, ()| Ok::<_, TimeError>(()))
                .is_err()
        );
    }
    assert_eq!((engine.len(), engine.now()), (0, 5.0));
}

#[test]
fn run_until_includes_its_limit_and_can_be_continued() {
    let mut engine = Engine::new();
    for time in [1.0, 2.0, 3.0] {
        engine.schedule_at(time, time).unwrap();
    }
    let mut seen = Vec::new();
    for (limit, clock, count) in [(2.0, 2.0, 2), (2.5, 2.5, 2), (f64::INFINITY, 3.0, 3)] {
        engine
            .run_until(limit, |_, event| {
                seen.push(event);
                Ok::<_, TimeError>(())
            })
            .unwrap();
        assert_eq!((engine.now(), seen.len()), (clock, count));
    }
}

#[test]
fn a_failing_handler_stops_the_run_at_its_event() {
    let mut engine = Engine::new();
    engine.schedule_at(1.0, ()).unwrap();
    engine.schedule_at(2.0, ()).unwrap();
    assert!(
        engine
            .run_until(9.0, |engine, ()| engine.schedule_at(0.0, ()))
            .is_err()
    );
    assert_eq!((engine.now(), engine.len()), (1.0, 1));
}

#[test]
fn the_clock_advances_up_to_the_next_event_and_no_further() {
    let mut engine = Engine::new();
    engine.schedule_at(2.0, ()).unwrap();
    assert!(matches!(
        engine.advance_to(2.5),
        Err(TimeError::SkipsEvent { next: 2.0, .. })
    ));
    engine.advance_to(2.0).unwrap();
    assert!(engine.advance_to(1.0).is_err() && engine.advance_to(f64::NAN).is_err());
    assert_eq!((engine.now(), engine.len()), (2.0, 1));
}
