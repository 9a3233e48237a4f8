//! Jobs whose order changes with time, in lanes within which it does not.
//!
//! The first jobs of the lanes play a knock-out tournament. Each match knows until when its result
//! stands, so a pass replays only those that have run out or whose players have changed. This is
//! known as a kinetic tournament.

use std::collections::HashMap;
use std::mem::take;

use gridloom_core::Label;

use super::queue::{Entry, Hole, Queue};
use super::shapes::{Shape, Shapes};
use super::{Order, Pool, Request, Trend, Varies};

/// What the jobs of a lane have in common.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Account(Option<Label>),
    Estimate(u64),
}

impl Key {
    pub(super) fn of(job: &Request, varies: Varies) -> Self {
        match varies {
            Varies::ByEstimate => Self::Estimate(job.estimate.to_bits()),
            _ => Self::Account(job.account().cloned()),
        }
    }
}

#[derive(Debug, Clone)]
struct Lane {
    key: Key,
    /// Oldest first.
    jobs: Queue,
    /// That of the first job.
    trend: Trend,
    /// The trend's value at the time `ranked_at`.
    rank: f64,
    ranked_at: f64,
}

impl Lane {
    #[inline]
    fn head(&mut self, now: f64) -> Option<Entry> {
        if self.ranked_at != now {
            (self.rank, self.ranked_at) = (self.trend.at(now), now);
        }
        Some(self.jobs.head()?.with_rank(self.rank))
    }
}

#[derive(Debug, Clone, Default)]
struct Match {
    /// The lane with the first of all the jobs below this match.
    winner: Option<usize>,
    /// `None` if the match must be replayed.
    stands_until: Option<f64>,
    /// Of all the jobs below this match, not only the first of each lane.
    shapes: Shapes,
}

const FINAL: usize = 1;

#[derive(Debug, Clone, Default)]
pub(super) struct Tournament {
    /// The lanes that hold a job.
    busy: HashMap<Key, usize>,
    vacant: Vec<usize>,
    lanes: Vec<Lane>,
    /// Match `n` is between the winners of `2n` and `2n + 1`. The second half stands for the lanes.
    matches: Vec<Match>,
    /// Whether the order gives no trends, so that no result outlasts a pass.
    is_erratic: bool,
}

/// The matches from `leaf` up to the final.
fn path(leaf: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(leaf), |&index| (index > FINAL).then_some(index / 2))
}

impl Tournament {
    pub(super) fn is_empty(&self) -> bool {
        self.busy.is_empty()
    }

    fn first_leaf(&self) -> usize {
        self.matches.len() / 2
    }

    pub(super) fn push(&mut self, key: Key, job: &Request) {
        let lane = self
            .busy
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.open(key));
        let jobs = &mut self.lanes[lane].jobs;
        jobs.push(Entry::new(job, 0.0));
        if jobs.head().is_some_and(|head| head.ticket == job.ticket) {
            self.unsettle(lane);
        }
        for index in path(self.first_leaf() + lane) {
            if !self.matches[index].shapes.add((job.width, job.estimate)) {
                break;
            }
        }
    }

    fn open(&mut self, key: Key) -> usize {
        let lane = self.vacant.pop().unwrap_or(self.lanes.len());
        self.busy.insert(key.clone(), lane);
        match self.lanes.get_mut(lane) {
            Some(vacant) => vacant.key = key,
            None => self.lanes.push(Lane {
                key,
                jobs: Queue::default(),
                trend: Trend::linear(0.0, 0.0, 0.0),
                rank: 0.0,
                ranked_at: 0.0,
            }),
        }
        if lane == self.first_leaf() {
            let leaves = (2 * lane).max(1);
            self.matches = vec![Match::default(); 2 * leaves];
            (FINAL..2 * leaves)
                .rev()
                .for_each(|index| self.gather_shapes(index));
        }
        lane
    }

    pub(super) fn remove(&mut self, key: &Key, job: &Request) {
        if let Some(&lane) = self.busy.get(key) {
            self.remove_from(lane, &Entry::new(job, 0.0));
        }
    }

    pub(super) fn remove_from(&mut self, lane: usize, job: &Entry) {
        let Lane { key, jobs, .. } = &mut self.lanes[lane];
        let was_first = jobs.head().is_some_and(|head| head.ticket == job.ticket);
        jobs.remove(&job.with_rank(0.0));
        if jobs.head().is_none() {
            self.busy.remove(key);
            self.vacant.push(lane);
        }
        if was_first {
            self.unsettle(lane);
        }
        self.forget_shape(lane, (job.width, job.estimate));
        // Forks should not have to copy the room that a long queue once took.
        if self.busy.is_empty() && self.lanes.len() > 64 {
            *self = Self::default();
        }
    }

    fn forget_shape(&mut self, lane: usize, shape: Shape) {
        for index in path(self.first_leaf() + lane) {
            if !self.matches[index].shapes.contains(shape) {
                break;
            }
            self.gather_shapes(index);
            if self.matches[index].shapes.contains(shape) {
                break;
            }
        }
    }

    fn gather_shapes(&mut self, index: usize) {
        let mut shapes = take(&mut self.matches[index].shapes);
        if let Some(lane) = index.checked_sub(self.first_leaf()) {
            shapes.set(
                self.lanes
                    .get(lane)
                    .into_iter()
                    .flat_map(|lane| lane.jobs.shapes()),
            );
        } else {
            let players = &self.matches[2 * index..2 * index + 2];
            shapes.set(players.iter().flat_map(|player| player.shapes.iter()));
        }
        self.matches[index].shapes = shapes;
    }

    /// Notes that the trend of a lane has changed.
    pub(super) fn rerank(&mut self, key: &Key) {
        if let Some(&lane) = self.busy.get(key) {
            self.unsettle(lane);
        }
    }

    fn unsettle(&mut self, lane: usize) {
        for index in path(self.first_leaf() + lane) {
            if self.matches[index].stands_until.take().is_none() {
                break;
            }
        }
    }

    pub(super) fn begin_pass(&mut self) {
        if self.is_erratic {
            self.matches
                .iter_mut()
                .for_each(|game| game.stands_until = None);
        }
    }

    pub(super) fn any_fits(&self, hole: &Hole) -> bool {
        self.matches
            .get(FINAL)
            .is_some_and(|all| all.shapes.any_fits(hole))
    }

    /// Puts in `best` the first job that `hole` admits, with its lane, if it precedes the one there.
    #[inline]
    pub(super) fn improve(
        &mut self,
        hole: &Hole,
        best: &mut Option<(usize, Entry)>,
        order: &mut impl Order,
        pool: &Pool,
    ) {
        if self.any_fits(hole) {
            self.replay(FINAL, order, pool);
            self.search(FINAL, hole, best, order, pool);
        }
    }

    #[inline]
    fn winner(&mut self, index: usize, now: f64) -> Option<(usize, Entry)> {
        let lane = self.matches[index].winner?;
        Some((lane, self.lanes[lane].head(now)?))
    }

    /// Brings the result of a match up to date, and gives the time until which it stands.
    fn replay(&mut self, index: usize, order: &mut impl Order, pool: &Pool) -> f64 {
        let now = pool.now();
        if let Some(until) = self.matches[index]
            .stands_until
            .filter(|&until| until >= now)
        {
            return until;
        }
        let (winner, until) = if let Some(lane) = index.checked_sub(self.first_leaf()) {
            (self.read_trend(lane, order, pool), f64::INFINITY)
        } else {
            let [left, right] = [2 * index, 2 * index + 1];
            let until = self
                .replay(left, order, pool)
                .min(self.replay(right, order, pool));
            match (self.winner(left, now), self.winner(right, now)) {
                (Some(a), Some(b)) => {
                    let (won, lost) = if a.1.precedes(&b.1) {
                        (a.0, b.0)
                    } else {
                        (b.0, a.0)
                    };
                    let (first, second) = (&self.lanes[won], &self.lanes[lost]);
                    let lead = first
                        .trend
                        .leads_until(first.rank, &second.trend, second.rank, now);
                    (Some(won), until.min(lead))
                }
                (a, b) => (a.or(b).map(|(lane, _)| lane), until),
            }
        };
        let game = &mut self.matches[index];
        (game.winner, game.stands_until) = (winner, Some(until));
        until
    }

    /// Asks the order about the first job of a lane, and gives the lane if it has one.
    fn read_trend(&mut self, index: usize, order: &mut impl Order, pool: &Pool) -> Option<usize> {
        let (lane, now) = (self.lanes.get_mut(index)?, pool.now());
        let job = pool.job(lane.jobs.head()?.ticket);
        lane.trend = job.and_then(|job| order.trend(job)).unwrap_or_else(|| {
            self.is_erratic = true;
            Trend::linear(now, job.map_or(0.0, |job| order.rank(job, now)), 0.0)
        });
        (lane.rank, lane.ranked_at) = (lane.trend.at(now), now);
        Some(index)
    }

    /// Improves `best` with the jobs below a match that `hole` admits.
    fn search(
        &mut self,
        index: usize,
        hole: &Hole,
        best: &mut Option<(usize, Entry)>,
        order: &mut impl Order,
        pool: &Pool,
    ) {
        let improves = |job: &Entry| best.is_none_or(|(_, best)| job.precedes(&best));
        if !self.matches[index].shapes.any_fits(hole) {
            return;
        }
        let Some((lane, first)) = self
            .winner(index, pool.now())
            .filter(|(_, job)| improves(job))
        else {
            return;
        };
        if hole.admits(first.width, first.estimate) {
            *best = Some((lane, first));
        } else if index < self.first_leaf() {
            let winning = 2 * index + usize::from(self.matches[2 * index].winner != Some(lane));
            self.search(winning, hole, best, order, pool);
            self.search(winning ^ 1, hole, best, order, pool);
        } else if let Some(job) = self.lanes[lane].jobs.find(hole) {
            let rank = match pool.job(job.ticket) {
                Some(job) if order.varies() == Varies::ByEstimate => order.rank(job, pool.now()),
                _ => first.rank,
            };
            if improves(&job.with_rank(rank)) {
                *best = Some((lane, job.with_rank(rank)));
            }
        }
    }
}
