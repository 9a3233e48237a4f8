//! Stores and containers.

use gridloom_process::{Container, Simulation, Store};

use crate::spawn;

#[test]
fn a_full_store_blocks_its_producer_and_a_server_may_be_left_waiting() {
    let mut simulation = Simulation::new();
    let [belt, done] = [2, usize::MAX].map(|room| Store::new(&simulation.env(), "belt", room));
    let producer = spawn(&simulation, &belt, async |env, belt| {
        for item in 0..5 {
            belt.put(item).await?;
        }
        Ok(env.now())
    });
    let (env, from, to) = (simulation.env(), belt.clone(), done.clone());
    simulation.env().spawn_server::<()>("packer", async move {
        loop {
            env.timeout(1.0).await?;
            to.put(from.get().await?).await?;
        }
    });
    simulation.run().unwrap();
    assert_eq!(producer.result(), Some(3.0));
    let usage = belt.usage();
    assert_eq!(
        (usage.level.integral(), usage.putters.integral()),
        (9.0, 3.0)
    );
    assert_eq!(belt.try_put(5), Ok(()));
    simulation.run().unwrap();
    assert!(std::iter::from_fn(|| done.try_get()).eq(0..6));
}

#[test]
fn a_get_that_is_interrupted_as_its_item_comes_leaves_it_to_the_next() {
    let mut simulation = Simulation::new();
    let store = Store::new(&simulation.env(), "store", 1);
    let getters = [(); 2].map(|()| {
        spawn(&simulation, &store, async |_, store| {
            Ok(store.get().await.ok())
        })
    });
    simulation.step().unwrap();
    assert_eq!((store.try_put('a'), store.try_put('b')), (Ok(()), Err('b')));
    getters[0].interrupt("never mind");
    simulation.run().unwrap();
    assert_eq!(
        getters.map(|getter| getter.result().unwrap()),
        [None, Some('a')]
    );
}

#[test]
fn a_small_get_waits_behind_a_large_one_until_that_gives_up() {
    let mut simulation = Simulation::new();
    let tank = Container::new(&simulation.env(), "tank", 10.0, 0.3).unwrap();
    let ends = [(5.0, 2.0), (0.1, 9.0), (0.1, 9.0), (0.1, 9.0)].map(|(amount, patience)| {
        spawn(&simulation, &tank, async move |env, tank| {
            Ok(env
                .within(patience, tank.get(amount))
                .await?
                .map(|()| env.now()))
        })
    });
    simulation.run().unwrap();
    assert_eq!(
        ends.map(|end| end.result().unwrap()),
        [None, Some(2.0), Some(2.0), Some(2.0)]
    );
    assert_eq!(tank.level(), 0.0);
}

#[test]
fn impossible_amounts_are_errors() {
    for amount in [-1.0, 11.0, f64::NAN] {
        let mut simulation = Simulation::new();
        assert!(Container::new(&simulation.env(), "tank", 10.0, amount).is_err());
        let tank = Container::new(&simulation.env(), "tank", 10.0, 0.0).unwrap();
        spawn(&simulation, &tank, async move |_, tank| {
            tank.put(amount).await
        });
        assert!(
            simulation
                .run()
                .unwrap_err()
                .to_string()
                .contains("an amount for `tank`")
        );
    }
}
