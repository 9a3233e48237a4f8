//! The search among additions of nodes.
//!
//! More nodes usually shorten waits, but a schedule is chaotic, so they need not. The search
//! therefore finds a good addition by that rule, and then tries every combination that could be
//! better, if there are few enough.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Standing;
use crate::site::Error;

/// A count of nodes for each type on offer.
pub(super) type Addition = Vec<u32>;

/// This many replays run side by side where the order matters. A fixed number keeps the result the
/// same on any number of threads.
const BATCH: usize = 16;
/// More combinations than this are not even listed.
const MOST_LISTED: usize = 200_000;
/// Prices that differ by less than this share are equal.
const ROUNDING: f64 = 1e-9;

pub(super) struct Search<F> {
    prices: Vec<f64>,
    budget: Option<f64>,
    most_replays: usize,
    replay: F,
    pub(super) tried: BTreeMap<Addition, Standing>,
}

fn contains(larger: &[u32], smaller: &[u32]) -> bool {
    larger.iter().zip(smaller).all(|(a, b)| a >= b)
}

impl<F: Fn(&[u32]) -> Result<Standing, Error> + Sync> Search<F> {
    /// A search for the best use of `budget` or, without one, for the cheapest addition that keeps
    /// the service level.
    pub(super) fn new(
        prices: Vec<f64>,
        budget: Option<f64>,
        present: Standing,
        most_replays: usize,
        replay: F,
    ) -> Self {
        let tried = BTreeMap::from([(vec![0; prices.len()], present)]);
        Self {
            prices,
            budget,
            most_replays,
            replay,
            tried,
        }
    }

    /// Searches, given additions of ever larger size to start from. Tells whether it tried every
    /// combination that could be better than its best.
    pub(super) fn run(&mut self, ladder: Vec<Addition>) -> Result<bool, Error> {
        match self.budget {
            Some(budget) => self.spend(budget),
            None if self.best().is_some() => Ok(true),
            None => self.economise(ladder),
        }
    }

    pub(super) fn price(&self, addition: &[u32]) -> f64 {
        addition
            .iter()
            .zip(&self.prices)
            .map(|(&count, price)| f64::from(count) * price)
            .sum()
    }

    /// The acceptable additions that were tried, best first, without those that only add to a
    /// better one.
    pub(super) fn ranking(&self) -> Vec<&Addition> {
        let acceptable = self
            .tried
            .iter()
            .filter(|(_, after)| self.budget.is_some() || after.meets_sla == Some(true));
        let mut sorted: Vec<_> = acceptable.collect();
        sorted.sort_by(|a, b| self.compare(*a, *b));
        let mut ranking: Vec<&Addition> = Vec::new();
        for (addition, _) in sorted {
            if !ranking.iter().any(|better| contains(addition, better)) {
                ranking.push(addition);
            }
        }
        ranking
    }

    fn compare(
        &self,
        (a, after_a): (&Addition, &Standing),
        (b, after_b): (&Addition, &Standing),
    ) -> Ordering {
        let by_price = self.price(a).total_cmp(&self.price(b));
        let by_wait = after_a.wait_s.total_cmp(&after_b.wait_s);
        match self.budget {
            Some(_) => after_a
                .rejected
                .cmp(&after_b.rejected)
                .then(by_wait)
                .then(by_price),
            None => by_price.then(by_wait),
        }
    }

    fn best(&self) -> Option<Addition> {
        self.ranking().first().map(|&best| best.clone())
    }

    fn replays_left(&self) -> usize {
        self.most_replays.saturating_sub(self.tried.len())
    }

    fn untried(&self, additions: impl IntoIterator<Item = Addition>) -> Vec<Addition> {
        let mut seen = BTreeSet::new();
        let is_new = |addition: &Addition| {
            !self.tried.contains_key(addition) && seen.insert(addition.clone())
        };
        additions.into_iter().filter(is_new).collect()
    }

    /// Replays the first of `additions`, as many as are still allowed.
    fn try_all(&mut self, additions: Vec<Addition>) -> Result<(), Error> {
        let mut additions = self.untried(additions);
        additions.truncate(self.replays_left());
        let replay = &self.replay;
        let standings: Result<Vec<_>, _> = additions
            .par_iter()
            .map(|addition| replay(addition))
            .collect();
        self.tried.extend(additions.into_iter().zip(standings?));
        Ok(())
    }

    /// Whether an addition that contains this one has missed the service level.
    fn is_hopeless(&self, addition: &[u32]) -> bool {
        let missed = |(larger, after): (&Addition, &Standing)| {
            after.meets_sla == Some(false) && contains(larger, addition)
        };
        self.budget.is_none() && self.tried.iter().any(missed)
    }

    /// How many nodes of one type `money` buys.
    fn count_for(&self, money: f64, node_type: usize) -> u32 {
        (money * (1.0 + ROUNDING) / self.prices[node_type]) as u32
    }

    /// Every addition that `money` buys, cheapest first, unless there are too many.
    fn affordable(&self, money: f64) -> Option<Vec<Addition>> {
        let mut additions = vec![Addition::new()];
        for node_type in 0..self.prices.len() {
            let extended = additions.iter().flat_map(|start| {
                let most = self.count_for(money * (1.0 + ROUNDING) - self.price(start), node_type);
                (0..=most).map(|count| [start.as_slice(), &[count]].concat())
            });
            additions = extended.take(MOST_LISTED + 1).collect();
        }
        additions.sort_by(|a, b| self.price(a).total_cmp(&self.price(b)));
        (additions.len() <= MOST_LISTED).then_some(additions)
    }

    /// The additions that give up about `step` worth of one type, with or without spending some of
    /// that on another.
    fn neighbours(&self, from: &Addition, step: f64) -> Vec<Addition> {
        let mut neighbours = Vec::new();
        for less in (0..from.len()).filter(|&less| from[less] > 0) {
            let mut smaller = from.clone();
            smaller[less] -= self.count_for(step, less).clamp(1, from[less]);
            let saved = self.price(from) - self.price(&smaller);
            let spare = self
                .budget
                .map_or(0.75 * saved, |budget| budget - self.price(&smaller));
            for more in (0..from.len()).filter(|&more| more != less) {
                let mut traded = smaller.clone();
                traded[more] = traded[more].saturating_add(self.count_for(spare, more));
                neighbours.push(traded);
            }
            neighbours.push(smaller);
        }
        neighbours.retain(|addition| !self.is_hopeless(addition));
        neighbours
    }

    /// Moves to better neighbours while there are any, and halves the step when there are none.
    fn descend(&mut self, mut step: f64) -> Result<(), Error> {
        let cheapest_node = self.prices.iter().copied().fold(f64::INFINITY, f64::min);
        while let Some(best) = self.best().filter(|_| self.replays_left() > 0) {
            self.try_all(self.neighbours(&best, step))?;
            if self.best() == Some(best) {
                if step < 2.0 * cheapest_node {
                    break;
                }
                step /= 2.0;
            }
        }
        Ok(())
    }

    fn economise(&mut self, ladder: Vec<Addition>) -> Result<bool, Error> {
        self.try_all(ladder)?;
        let Some(start) = self.best() else {
            return Ok(false);
        };
        self.descend(self.price(&start) / 2.0)?;
        while let Some(best) = self.best()
            && let Some(rivals) = self.affordable(self.price(&best))
        {
            let mut rivals = self.untried(rivals);
            if rivals.is_empty() {
                self.try_runners_up(&best)?;
                return Ok(true);
            }
            if rivals.len() > self.replays_left() {
                // The dearest are the likeliest to keep the level, and rule out most if they do not.
                rivals.reverse();
                rivals.retain(|addition| !self.is_hopeless(addition));
            }
            if rivals.is_empty() || self.replays_left() == 0 {
                break;
            }
            rivals.truncate(BATCH);
            self.try_all(rivals)?;
        }
        Ok(false)
    }

    /// Tries the next dearer additions that are no mere extension of `best`.
    fn try_runners_up(&mut self, best: &Addition) -> Result<(), Error> {
        let dearest_node = self.prices.iter().copied().fold(0.0, f64::max);
        let mut others = self.untried(
            self.affordable(1.5 * self.price(best) + dearest_node)
                .unwrap_or_default(),
        );
        others.retain(|addition| !contains(addition, best) && !self.is_hopeless(addition));
        others.truncate(2 * BATCH);
        self.try_all(others)
    }

    fn spend(&mut self, budget: f64) -> Result<bool, Error> {
        if let Some(all) = self
            .affordable(budget)
            .filter(|all| all.len() <= self.most_replays)
        {
            self.try_all(all)?;
            return Ok(true);
        }
        let types = 0..self.prices.len();
        let split = |share: &dyn Fn(usize) -> f64| {
            types
                .clone()
                .map(|each| self.count_for(share(each) * budget, each))
                .collect()
        };
        let all_on = |one| split(&|each| f64::from(each == one));
        let starts = types
            .clone()
            .map(all_on)
            .chain([split(&|_| 1.0 / types.len() as f64)])
            .collect();
        self.try_all(starts)?;
        self.descend(budget / 2.0)?;
        Ok(false)
    }
}
