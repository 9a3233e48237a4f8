//! Priorities, reneging, preemption and deadlock, on schedules worked out by hand.

use gridloom_process::{Interrupt, Process, Resource, Simulation};

use crate::spawn;

/// Arrives, waits at most `patience`, and holds a unit for 4. Gives the time of its start.
fn customer(
    simulation: &Simulation,
    desk: &Resource,
    [arrival, priority, patience]: [f64; 3],
) -> Process<Option<f64>> {
    spawn(simulation, desk, async move |env, desk| {
        env.timeout(arrival).await?;
        let Some(_claim) = env
            .within(patience, desk.request().with_priority(priority))
            .await?
        else {
            return Ok(None);
        };
        let start = env.now();
        env.timeout(4.0).await.map(|()| Some(start))
    })
}

#[test]
fn the_queue_goes_by_priority_and_measures_itself() {
    let mut simulation = Simulation::new();
    let desk = Resource::new(&simulation.env(), "desk", 1);
    let customers = [
        [0.0, 5.0, 0.0],
        [1.0, 0.0, 99.0],
        [1.0, -0.0, 99.0],
        [2.0, -2.5, 99.0],
        [2.0, -9.0, 1.0],
    ]
    .map(|it| customer(&simulation, &desk, it));
    simulation.run_until(20.0).unwrap();
    assert_eq!(
        customers.map(|it| it.result().unwrap()),
        [Some(0.0), Some(8.0), Some(12.0), Some(4.0), None]
    );
    let usage = desk.usage();
    assert_eq!(
        (usage.utilisation(), usage.reneged, usage.waits.sum()),
        (Some(0.8), 1, 20.0)
    );
    assert_eq!(
        (usage.queue.integral(), usage.queue.max()),
        (21.0, Some(4.0))
    );
}

#[test]
fn added_units_serve_the_queue_at_once() {
    let mut simulation = Simulation::new();
    let desk = Resource::new(&simulation.env(), "desk", 0);
    let customers = [[0.0, 0.0, 99.0]; 3].map(|it| customer(&simulation, &desk, it));
    simulation.run_until(3.0).unwrap();
    desk.set_capacity(2);
    simulation.run().unwrap();
    assert_eq!(
        customers.map(|it| it.result().flatten()),
        [3.0, 3.0, 7.0].map(Some)
    );
    assert_eq!(desk.usage().utilisation(), Some(0.75));
}

#[test]
fn only_the_least_urgent_holder_is_preempted_and_never_by_an_equal() {
    let mut simulation = Simulation::new();
    let desk = Resource::new(&simulation.env(), "desk", 2);
    let ends = [(0.0, 1), (1.0, 2), (2.0, 2), (3.0, 0)].map(|(arrival, priority)| {
        spawn(&simulation, &desk, async move |env, desk| {
            env.timeout(arrival).await?;
            let claim = desk
                .request()
                .with_priority(priority)
                .with_preemption()
                .await?;
            let result = env.timeout(10.0).await;
            assert_eq!(claim.is_held(), result.is_ok());
            assert!(matches!(
                result,
                Ok(()) | Err(Interrupt::Preempted { since: 1.0, .. })
            ));
            Ok(env.now())
        })
    });
    simulation.run().unwrap();
    assert_eq!(
        ends.map(|end| end.result().unwrap()),
        [10.0, 3.0, 20.0, 13.0]
    );
    assert_eq!(desk.usage().preempted, 1);
}

#[test]
fn a_unit_that_is_preempted_as_it_is_granted_interrupts_nobody() {
    let mut simulation = Simulation::new();
    let desk = Resource::new(&simulation.env(), "desk", 1);
    spawn(&simulation, &desk, async |env, desk| {
        for _ in 0..2 {
            let _claim = desk.request().with_preemption().await?;
            env.timeout(1.0).await?;
        }
        Ok(())
    });
    let patient = customer(&simulation, &desk, [0.0, 1.0, 99.0]);
    simulation.run().unwrap();
    assert_eq!(
        (patient.result(), desk.usage().preempted),
        (Some(Some(2.0)), 0)
    );
}

#[test]
fn a_deadlock_names_who_holds_what() {
    let mut simulation = Simulation::new();
    let forks = ["left", "right"].map(|name| Resource::new(&simulation.env(), name, 1));
    for first in 0..2 {
        spawn(&simulation, &forks, async move |env, forks| {
            let _one = forks[first].request().await?;
            env.timeout(1.0).await?;
            forks[1 - first].request().await.map(drop)
        });
    }
    assert_eq!(
        simulation.run().unwrap_err().to_string(),
        "deadlock at time 1: p #1 waits for `right`, held by p #2; p #2 waits for `left`, held by p #1"
    );
    drop(simulation);
    assert_eq!(forks[0].usage().reneged, 0);
}
