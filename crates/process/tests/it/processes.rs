//! Time, interrupts, combined waits and misuse.

use std::cell::RefCell;
use std::rc::Rc;

use gridloom_process::{Either, Error, Event, Interrupt, Simulation, all, any, both, either};

use crate::spawn;

#[test]
fn ties_go_in_order_however_the_run_is_stepped() {
    let logs = [0, 1, 2].map(|way| {
        let (mut simulation, log) = (Simulation::new(), Rc::new(RefCell::new(String::new())));
        for (name, period) in [('a', 1.0), ('b', 2.0), ('c', 0.0)] {
            spawn(&simulation, &log, async move |env, log| {
                for _ in 0..2 {
                    env.timeout(period).await?;
                    log.borrow_mut().push_str(&format!("{name}{} ", env.now()));
                }
                Ok(())
            });
        }
        match way {
            0 => simulation.run().unwrap(),
            1 => while simulation.step().unwrap().is_some() {},
            _ => (0..9).for_each(|half| simulation.run_until(f64::from(half) / 2.0).unwrap()),
        }
        log.take()
    });
    assert_eq!(logs, ["c0 c0 a1 b2 a2 b4 "; 3]);
}

#[test]
fn combined_waits_end_with_the_first_or_the_last() {
    let mut simulation = Simulation::new();
    let process = spawn(&simulation, &(), async |env, ()| {
        assert_eq!(
            either(env.timeout(50.0), env.timeout(2.0)).await?,
            Either::Second(())
        );
        both(env.timeout(3.0), env.timeout(1.0)).await?;
        assert_eq!(env.now(), 5.0);
        let env = &env;
        let waits = || {
            [4.0, 1.0, 2.0].map(|delay| async move { env.timeout(delay).await.map(|()| env.now()) })
        };
        assert_eq!(any(waits()).await?, Some((1, 6.0)));
        all(waits()).await
    });
    simulation.run().unwrap();
    assert_eq!(process.result().unwrap(), [10.0, 7.0, 8.0]);
    assert_eq!(
        simulation.now(),
        10.0,
        "an abandoned timeout does not move the clock"
    );
}

#[test]
fn interrupts_end_one_wait_each_and_results_reach_those_who_join() {
    let mut simulation = Simulation::new();
    let sleeper = spawn(&simulation, &(), async |env, ()| {
        let first = both(env.timeout(9.0), env.timeout(8.0)).await.unwrap_err();
        let second = env.timeout(9.0).await.unwrap_err();
        env.timeout(1.0).await?;
        Ok([first, second])
    });
    let waker = spawn(&simulation, &sleeper, async |env, sleeper| {
        env.timeout(2.0).await?;
        assert!(sleeper.interrupt("one") && sleeper.interrupt("two"));
        let causes = sleeper.join().await?;
        assert!(!sleeper.is_alive() && !sleeper.interrupt("late"));
        Ok((env.now(), causes))
    });
    simulation.run().unwrap();
    let causes = ["one", "two"].map(|cause| Interrupt::Sent(cause.into()));
    assert_eq!(waker.result(), Some((3.0, causes)));
}

#[test]
fn an_event_from_outside_ends_a_deadlock() {
    let mut simulation = Simulation::new();
    let go = Event::new(&simulation.env(), "go");
    let first = spawn(&simulation, &go, async |_, go| go.wait().await);
    let second = spawn(&simulation, &first, async |_, first| first.join().await);
    assert_eq!(
        simulation.run_until(5.0).unwrap_err().to_string(),
        "deadlock at time 0: p #1 waits for the event `go`; p #2 waits for the end of p #1"
    );
    assert!(go.trigger(7) && !go.trigger(8));
    simulation.run().unwrap();
    assert_eq!(second.result(), Some(7));
}

#[test]
fn misuse_stops_the_run_and_names_the_process() {
    for (case, cause) in (0..).zip([
        "found -1",
        "found NaN",
        "did not handle",
        "stood still",
        "stood still",
        "outside this simulation",
    ]) {
        let mut simulation = Simulation::new().with_instant_limit(100);
        let process = spawn(
            &simulation,
            &Simulation::new().env(),
            async move |env, other| match case {
                0 => env.timeout(-1.0).await,
                1 => env.timeout(f64::NAN).await,
                2 => env.timeout(5.0).await,
                3 => loop {
                    env.timeout(0.0).await?;
                },
                4 => loop {
                    let past = Event::new(&env, "past");
                    past.trigger(());
                    past.wait().await?;
                },
                _ => other.timeout(1.0).await,
            },
        );
        if case == 2 {
            process.interrupt("now");
        }
        let error = simulation.run().unwrap_err();
        let message = error.to_string();
        assert!(
            message.contains("p #1") && message.contains(cause),
            "{message}"
        );
        assert_eq!(simulation.run(), Err(error));
    }
    for time in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            Simulation::new().run_until(time),
            Err(Error::Time(_))
        ));
    }
}

#[test]
fn dropping_a_simulation_frees_its_processes() {
    let (mut simulation, held) = (Simulation::new(), Rc::new(()));
    spawn(&simulation, &held, async |env, _held| {
        env.timeout(9.0).await
    });
    simulation.run_until(1.0).unwrap();
    assert_eq!(Rc::strong_count(&held), 2);
    drop(simulation);
    assert_eq!(Rc::strong_count(&held), 1);
}
