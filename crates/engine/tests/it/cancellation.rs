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

#[test]
fn a_ticket_is_void_in_another_engine() {
    let (mut ours, mut theirs) = (Engine::new(), Engine::new());
    let ticket = ours.schedule_cancellable_at(1.0, 'a').unwrap();
    theirs.schedule_cancellable_at(1.0, 'b').unwrap();
    assert_eq!((theirs.time_of(ticket), theirs.take(ticket)), (None, None));
    assert!(!theirs.cancel(ticket));
    assert_eq!(theirs.step(), Some((1.0, 'b')));
}

#[test]
fn a_fork_honours_only_the_tickets_given_before_it() {
    let mut parent = Engine::new();
    let before = parent.schedule_cancellable_at(1.0, 'a').unwrap();
    let mut fork = parent.clone();
    let parents = parent.schedule_cancellable_at(2.0, 'b').unwrap();
    let forks = fork.schedule_cancellable_at(2.0, 'c').unwrap();
    assert!(!fork.cancel(parents) && !parent.cancel(forks));
    assert_eq!(fork.clone().take(forks), Some('c'));
    assert_eq!(fork.take(before), Some('a'));
    assert_eq!(parent.time_of(before), Some(1.0));
    assert_eq!((parent.len(), fork.peek()), (2, Some((2.0, &'c'))));
}
