//! The waiting tasks, and the task rule's choice among them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use gridloom_random::Stream;

use super::expression::{Step, evaluate};
use super::{Rule, Rules, Variable};
use crate::dispatch::entry;
use crate::dispatch::ranking::Rank;
use crate::dispatch::{Request, TaskId, View};

const OF_TASK: [Variable; 3] = [Variable::Work, Variable::Data, Variable::Submit];
const COUNTERS: [Variable; 2] = [Variable::UserSubmitted, Variable::UserCompleted];

#[derive(Debug, Clone)]
pub(super) struct Backlog {
    order: Order,
    /// One for each user if users differ in a way that changes with time, else one for all.
    lanes: Vec<Lane>,
    by_user: bool,
    limit: usize,
    len: usize,
    arrivals: u64,
}

#[derive(Debug, Clone)]
enum Order {
    Oldest,
    Random(Stream),
    Least(Ranker),
}

#[derive(Debug, Clone)]
struct Ranker {
    steps: Vec<Step>,
    stack: Vec<f64>,
    /// A rank changes with its user's counts.
    counts: bool,
    /// The tasks of one user may differ in rank.
    per_task: bool,
}

#[derive(Debug, Clone, Default)]
struct Lane {
    queue: VecDeque<(u64, TaskId)>,
    ranked: BinaryHeap<Reverse<(Rank, u64, TaskId)>>,
    /// The sum of the user's counts when every rank was last right.
    ranked_at: u64,
    outstanding: usize,
}

impl Ranker {
    fn rank(&mut self, task: &Request, view: &View) -> Rank {
        let user = &view.users()[task.user];
        Rank::of(evaluate(
            &self.steps,
            &mut self.stack,
            |variable| match variable {
                Variable::Work => task.work,
                Variable::Data => task.data,
                Variable::Submit => task.submit,
                Variable::UserSubmitted => user.submitted as f64,
                Variable::UserCompleted => user.completed as f64,
                Variable::UserPower => user.owned_power,
                _ => unreachable!("`Rules` keeps resource variables out of a task rule"),
            },
        ))
    }

    fn rank_id(&mut self, task: TaskId, view: &View) -> Rank {
        self.rank(&view.task(task).expect("a waiting task is open"), view)
    }

    /// The rank and age of the best task in the lane of `user`.
    fn best(&mut self, lane: &mut Lane, user: usize, view: &View) -> Option<(Rank, u64)> {
        let &Reverse((_, age, first)) = lane.ranked.peek()?;
        if self.counts && !self.per_task {
            return Some((self.rank_id(first, view), age));
        }
        if self.counts {
            let counts = view.users()[user].submitted + view.users()[user].completed;
            if std::mem::replace(&mut lane.ranked_at, counts) != counts {
                let again = |Reverse((_, age, id))| Reverse((self.rank_id(id, view), age, id));
                lane.ranked = std::mem::take(&mut lane.ranked)
                    .into_iter()
                    .map(again)
                    .collect();
            }
        }
        lane.ranked
            .peek()
            .map(|&Reverse((rank, age, _))| (rank, age))
    }
}

impl Backlog {
    pub(super) fn new(rules: &Rules, view: &View) -> Self {
        let uses = |any| (rules.task_rule.expression()).is_some_and(|formula| formula.uses(any));
        let order = match (&rules.task_rule, rules.task_rule.cost()) {
            (_, Some(steps)) => Order::Least(Ranker {
                steps,
                stack: Vec::new(),
                counts: uses(&COUNTERS),
                per_task: uses(&OF_TASK),
            }),
            (Rule::Random, _) => Order::Random(view.seed().stream("tasks")),
            _ => Order::Oldest,
        };
        let mut backlog = Self {
            order,
            lanes: vec![Lane::default()],
            by_user: rules.tasks_per_user.is_some() || uses(&COUNTERS),
            limit: rules
                .tasks_per_user
                .map_or(usize::MAX, |limit| limit as usize),
            len: 0,
            arrivals: 0,
        };
        if backlog.by_user {
            for (task, _) in view.placements() {
                entry(&mut backlog.lanes, task.user).outstanding += 1;
            }
        }
        backlog
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn push(&mut self, task: &Request, view: &View) {
        let lane = entry(&mut self.lanes, if self.by_user { task.user } else { 0 });
        self.len += 1;
        self.arrivals += 1;
        let Order::Least(ranker) = &mut self.order else {
            return lane.queue.push_back((self.arrivals, task.id));
        };
        let rank = match ranker.counts && !ranker.per_task {
            true => Rank::default(),
            false => ranker.rank(task, view),
        };
        lane.ranked.push(Reverse((rank, self.arrivals, task.id)));
    }

    /// The next task of a user who is below the limit. It counts as outstanding from now on.
    pub(super) fn pop(&mut self, view: &View) -> Option<TaskId> {
        let limit = self.limit;
        let open = (self.lanes.iter_mut().enumerate()).filter(|(_, lane)| lane.outstanding < limit);
        let (task, lane) = match &mut self.order {
            Order::Oldest => {
                let ages = open.filter_map(|(_, lane)| Some((lane.queue.front()?.0, lane)));
                let (_, lane) = ages.min_by_key(|(age, _)| *age)?;
                (lane.queue.pop_front()?.1, lane)
            }
            Order::Least(ranker) => {
                let bests =
                    open.filter_map(|(at, lane)| Some((ranker.best(lane, at, view)?, lane)));
                let (_, lane) = bests.min_by_key(|(best, _)| *best)?;
                (lane.ranked.pop()?.0.2, lane)
            }
            Order::Random(stream) => {
                let total: usize = open.map(|(_, lane)| lane.queue.len()).sum();
                let mut at = (total > 0).then(|| stream.index(total))?;
                let mut open = self
                    .lanes
                    .iter_mut()
                    .filter(|lane| lane.outstanding < limit);
                let lane = open.find(|lane| {
                    let beyond = at.checked_sub(lane.queue.len());
                    at = beyond.unwrap_or(at);
                    beyond.is_none()
                })?;
                (lane.queue.swap_remove_back(at)?.1, lane)
            }
        };
        lane.outstanding += usize::from(self.by_user);
        self.len -= 1;
        Some(task)
    }

    /// A task of `user` is no longer outstanding.
    #[inline]
    pub(super) fn release(&mut self, user: usize) {
        if self.by_user {
            self.lanes[user].outstanding -= 1;
        }
    }
}
