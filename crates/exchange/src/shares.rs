//! A load for tools whose tasks are all alike.

use gridloom_core::Law;
use gridloom_model::{Load, Platform, Receivers, Tasks};
use gridloom_syntax::lower::Losses;

/// The tasks of one master, as their number and their mean sizes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Share {
    pub(crate) count: u64,
    /// The mean, in MFlop.
    pub(crate) work: f64,
    /// The mean, in Mbit.
    pub(crate) data: f64,
}

impl Share {
    pub(crate) fn merge(&mut self, other: Self) {
        self.count += other.count;
        if other.count > 0 {
            let weight = other.count as f64 / self.count as f64;
            self.work += (other.work - self.work) * weight;
            self.data += (other.data - self.data) * weight;
        }
    }

    fn of(tasks: &Tasks, count: u64) -> Self {
        Self {
            count,
            work: tasks.work.mean(),
            data: tasks.data.mean(),
        }
    }
}

/// What each master of `platform` receives.
pub(crate) fn shares(platform: &Platform, losses: &mut Losses) -> Vec<Share> {
    let mut shares = vec![Share::default(); platform.masters().len()];
    let mut sets = Vec::new();
    let mut merged = false;
    match platform.load() {
        None => {}
        Some(_) if shares.is_empty() => {
            losses.note_if(true, "the load is dropped: no master receives it")
        }
        Some(Load::Random(tasks)) => {
            let receiving = platform.receiving_masters();
            let (each, rest) = (
                tasks.count / receiving.len() as u64,
                tasks.count % receiving.len() as u64,
            );
            for (turn, &master) in (0..).zip(receiving) {
                let extra = match platform.receivers() {
                    Receivers::All => rest * u64::from(turn == 0),
                    _ => u64::from(turn < rest),
                };
                shares[master as usize] = Share::of(tasks, each + extra);
            }
            sets.push(tasks);
        }
        Some(Load::Machine(loads)) => {
            let names = platform
                .masters()
                .iter()
                .map(|master| master.name.to_string());
            let index: std::collections::HashMap<_, usize> = names.zip(0..).collect();
            for load in loads {
                let share = &mut shares[index[&load.master]];
                merged |= share.count > 0;
                share.merge(Share::of(&load.tasks, load.tasks.count));
                sets.push(&load.tasks);
            }
        }
        Some(_) => losses.note_if(true, "the trace is dropped: the masters get no tasks"),
    }
    let varies = |law: &Law| !matches!(law, Law::Constant { .. });
    losses.note_if(
        merged
            || sets
                .iter()
                .any(|tasks| varies(&tasks.work) || varies(&tasks.data)),
        "every task of a master gets the mean work and the mean data",
    );
    losses.note_if(
        sets.iter().any(|tasks| tasks.arrivals.mean() > 0.0),
        "arrival times are dropped: every task is there from the start",
    );
    shares
}
