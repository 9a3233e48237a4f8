//! Tickets, and the memory of cancelled events.

use std::rc::Rc;

use gridloom_engine::Engine;

#[test]
fn a_ticket_works_once_and_only_while_its_event_is_pending() {
    let mut engine = Engine::new();
    let first = engine.schedule_cancellable_at(1.0, 'a').unwrap();
    let second = engine.schedule_cancellable_at(2.0, 'b').unwrap();
    assert_eq!(engine.step(), Some((1.0, 'a')));
    assert!(!engine.cancel(first));
    assert!(engine.cancel(second));
    assert!(!engine.cancel(second));
    assert_eq!((engine.step(), engine.now()), (None, 1.0));
}

#[test]
fn cancelled_events_are_dropped_though_the_clock_never_reaches_them() {
    let payload = Rc::new(());
    let mut engine = Engine::new();
    engine.schedule_at(1.0, Rc::clone(&payload)).unwrap();
    for round in 0..50_000 {
        let ticket = engine
            .schedule_cancellable_at(1e6 + f64::from(round), Rc::clone(&payload))
            .unwrap();
        assert!(engine.cancel(ticket));
        assert!(Rc::strong_count(&payload) < 100);
    }
    assert_eq!(engine.len(), 1);
}
