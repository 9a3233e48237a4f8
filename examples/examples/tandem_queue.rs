//! Two stations in a row, written as processes.
//!
//! ```text
//! arrivals ─▶ 5 places to wait ─▶ 2 servers ─▶ room for 4, with 1 server that breaks down ─▶
//!             (lost if full; urgent customers first; all renege when their patience ends)
//! ```

use std::{cell::RefCell, error::Error, rc::Rc};

use gridloom::process::{Env, Interrupt, Resource, Simulation};
use gridloom::random::{Seed, Stream};
use gridloom::stats::{Interval, Moments};

const WARM_UP: f64 = 1000.0;

struct Line {
    env: Env,
    stations: [Resource; 3],
    draws: RefCell<Stream>,
    /// Of each customer: its time in the system, whether it was lost, whether it reneged, and
    /// the sojourn of an urgent or an ordinary one that was served.
    seen: RefCell<[Moments; 5]>,
}

impl Line {
    fn draw(&self, mean: f64) -> f64 {
        self.draws.borrow_mut().exponential(mean)
    }

    async fn customer(self: Rc<Self>, class: u8) -> Result<(), Interrupt> {
        let (env, [first, room, second]) = (&self.env, &self.stations);
        let (arrival, lost, mut served) = (env.now(), first.queue_len() >= 5, false);
        let request = first.request().with_priority(class);
        if !lost && let Some(server) = env.within(self.draw(6.0), request).await? {
            env.timeout(self.draw(1.6)).await?;
            // The first server stays blocked until there is room at the second.
            let _place = room.request().await?;
            drop(server);
            let (mut left, rank) = (self.draw(0.35) + self.draw(0.35), env.now());
            while !served {
                let _server = second.request().with_priority(rank).await?;
                let began = env.now();
                served = env.timeout(left).await.is_ok();
                left = (left - (env.now() - began)).max(0.0);
            }
        }
        if arrival > WARM_UP {
            let (mut seen, time) = (self.seen.borrow_mut(), env.now() - arrival);
            seen[0].push(time);
            seen[1].push(lost.into());
            seen[2].push((!lost && !served).into());
            seen[3 + usize::from(class)].extend(served.then_some(time));
        }
        Ok(())
    }

    async fn arrivals(self: Rc<Self>) -> Result<(), Interrupt> {
        loop {
            self.env.timeout(self.draw(1.0)).await?;
            let class = self.draws.borrow_mut().chance(0.7).into();
            self.env.spawn("customer", self.clone().customer(class));
        }
    }

    async fn breakdowns(self: Rc<Self>) -> Result<(), Interrupt> {
        loop {
            self.env.timeout(self.draw(50.0)).await?;
            let repair = self.stations[2].request().with_priority(-1);
            let _server = repair.with_preemption().await?;
            self.env.timeout(self.draw(4.0)).await?;
        }
    }
}

/// The means of one run. One customer arrives each second, so by Little's law the mean time in
/// the system is also the mean number in it.
pub(crate) fn replicate(seed: u64) -> Result<[f64; 5], Box<dyn Error>> {
    let mut simulation = Simulation::new();
    let station = |(name, units)| Resource::new(&simulation.env(), name, units);
    let line = Rc::new(Line {
        env: simulation.env(),
        stations: [("first", 2), ("room", 4), ("second", 1)].map(station),
        draws: Seed::new(seed).stream("line").into(),
        seen: RefCell::default(),
    });
    line.env.spawn("arrivals", line.clone().arrivals());
    line.env.spawn("breakdowns", line.clone().breakdowns());
    simulation.run_until(WARM_UP + 20_000.0)?;
    Ok(line.seen.take().map(|seen| seen.mean().unwrap_or(f64::NAN)))
}

fn main() -> Result<(), Box<dyn Error>> {
    let runs = (0..20).map(replicate).collect::<Result<Vec<_>, _>>()?;
    let names = ["in system", "lost", "reneged", "urgent", "ordinary"];
    for (column, name) in names.into_iter().enumerate() {
        let values: Vec<_> = runs.iter().map(|run| run[column]).collect();
        let found = Interval::of_mean(&values, 0.95).ok_or("too few runs")?;
        println!("{name:<10} {:.4} ± {:.4}", found.mean, found.half_width());
    }
    Ok(())
}
