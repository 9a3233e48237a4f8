//! What the master knows of its slaves, and the resource rule's choice among them.

use gridloom_random::Stream;

use super::expression::{Column, Columns, Step, evaluate};
use super::{Rule, Rules, Variable};
use crate::dispatch::ranking::{Rank, Standing, Tournament};
use crate::dispatch::{Random, Report, Request, Slave, View};

#[derive(Debug, Clone)]
pub(super) struct Resources {
    choice: Choice,
    limit: Option<usize>,
    books: Vec<Book>,
    /// How many slaves are [`Standing::Open`].
    open: usize,
}

#[derive(Debug, Clone)]
enum Choice {
    InTurn {
        next: usize,
    },
    Random(Stream),
    /// The cost does not depend on the task, so it is worked out only when a slave changes.
    Kept {
        steps: Vec<Step>,
        stack: Vec<f64>,
        tournament: Tournament,
    },
    Fresh {
        steps: Vec<Step>,
        columns: Columns,
        /// A column for each of [`OF_SLAVE`].
        table: [Vec<f64>; 4],
    },
}

const OF_SLAVE: [Variable; 4] = [
    Variable::Power,
    Variable::Bandwidth,
    Variable::OutstandingTasks,
    Variable::OutstandingWork,
];

/// One slave. The view cannot serve, since it lags behind the sendings of the present call.
#[derive(Debug, Clone)]
struct Book {
    standing: Standing,
    tasks: usize,
    work: f64,
    /// From the latest report: what other masters have there, and how much of ours is done.
    other_tasks: usize,
    other_work: f64,
    progress: f64,
}

impl Resources {
    pub(super) fn new(rules: &Rules, view: &View) -> Self {
        let (rule, count) = (&rules.resource_rule, view.slaves().len());
        let of_task = [Variable::ChosenWork, Variable::ChosenData];
        let choice = match (rule, rule.cost()) {
            (_, Some(steps)) if rule.expression().is_some_and(|cost| cost.uses(&of_task)) => {
                Choice::Fresh {
                    steps,
                    columns: Columns::default(),
                    table: OF_SLAVE.map(|_| vec![0.0; count]),
                }
            }
            (_, Some(steps)) => Choice::Kept {
                steps,
                stack: Vec::new(),
                tournament: Tournament::new(count),
            },
            (Rule::Random, _) => Choice::Random(view.seed().stream(Random::STREAM)),
            _ => Choice::InTurn { next: 0 },
        };
        let book = |slave: &Slave| Book {
            standing: Standing::Closed,
            tasks: slave.outstanding,
            work: slave.outstanding_work,
            other_tasks: 0,
            other_work: 0.0,
            progress: 0.0,
        };
        let mut resources = Self {
            choice,
            limit: rules.tasks_per_resource.map(|limit| limit as usize),
            books: view.slaves().iter().map(book).collect(),
            open: 0,
        };
        (0..count).for_each(|slave| resources.refresh(slave, view));
        resources
    }

    /// Whether any slave can be given a task. Without a restriction, a failed one can.
    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.open > 0 || self.limit.is_none()
    }

    /// Chooses the slave of `task` and books it there. There must be room.
    #[inline]
    pub(super) fn place(&mut self, task: &Request, view: &View) -> usize {
        let (books, none_open) = (&self.books, self.open == 0);
        let fits = |slave: usize| none_open || books[slave].standing == Standing::Open;
        let slave = match &mut self.choice {
            Choice::InTurn { next } => loop {
                let slave = *next;
                *next = if slave + 1 < books.len() {
                    slave + 1
                } else {
                    0
                };
                if fits(slave) {
                    break slave;
                }
            },
            Choice::Random(stream) => loop {
                let slave = stream.index(books.len());
                if fits(slave) {
                    break slave;
                }
            },
            Choice::Kept { tournament, .. } => tournament.winner().unwrap_or(0),
            Choice::Fresh {
                steps,
                columns,
                table,
            } => {
                let costs = columns.evaluate(steps, books.len(), |variable| match variable {
                    Variable::ChosenWork => Column::Same(task.work),
                    Variable::ChosenData => Column::Same(task.data),
                    _ => Column::Each(&table[column(variable)]),
                });
                first_least(costs, fits)
            }
        };
        self.books[slave].tasks += 1;
        self.books[slave].work += task.work;
        self.refresh(slave, view);
        slave
    }

    #[inline]
    pub(super) fn release(&mut self, task: &Request, slave: usize, view: &View) {
        let book = &mut self.books[slave];
        book.tasks -= 1;
        (book.work, book.progress) = match book.tasks {
            0 => (0.0, 0.0),
            _ => (book.work - task.work, (book.progress - task.work).max(0.0)),
        };
        self.refresh(slave, view);
    }

    pub(super) fn learn(&mut self, report: &Report, view: &View) {
        // A task may have been released since the poll saw it.
        let held = |task: &&Request| view.holders(task.id).eq([report.slave]);
        let still_running: f64 = report
            .running
            .iter()
            .filter(held)
            .map(|task| task.work)
            .sum();
        let book = &mut self.books[report.slave];
        book.progress = report.progress.min(still_running);
        (book.other_tasks, book.other_work) = (report.other_tasks, report.other_work);
        self.refresh(report.slave, view);
    }

    /// Brings the standing and the cost of one slave up to date.
    #[inline]
    pub(super) fn refresh(&mut self, index: usize, view: &View) {
        let (slave, book) = (&view.slaves()[index], &mut self.books[index]);
        self.open -= usize::from(book.standing == Standing::Open);
        book.standing = match self.limit {
            Some(limit) if book.tasks >= limit || !slave.up => Standing::Closed,
            _ => Standing::unless_down(slave.up),
        };
        self.open += usize::from(book.standing == Standing::Open);
        let values = || {
            let tasks = (book.tasks + book.other_tasks) as f64;
            let work = book.work - book.progress + book.other_work;
            [slave.power, slave.mean_bandwidth, tasks, work]
        };
        match &mut self.choice {
            Choice::InTurn { .. } | Choice::Random(_) => {}
            Choice::Kept {
                steps,
                stack,
                tournament,
            } => {
                let values = values();
                let cost = evaluate(steps, stack, |variable| values[column(variable)]);
                tournament.set(index, book.standing, Rank::of(cost));
            }
            Choice::Fresh { table, .. } => {
                (table.iter_mut().zip(values())).for_each(|(column, value)| column[index] = value);
            }
        }
    }
}

#[inline]
fn column(variable: Variable) -> usize {
    let column = OF_SLAVE.iter().position(|other| *other == variable);
    column.expect("`Rules` keeps task variables out of a resource rule")
}

/// The first index that fits and has the least cost, with NaN after everything else.
fn first_least(costs: &[f64], fits: impl Fn(usize) -> bool) -> usize {
    let (mut best, mut least) = (None, f64::INFINITY);
    for (index, &cost) in costs.iter().enumerate() {
        if cost < least && fits(index) {
            (best, least) = (Some(index), cost);
        }
    }
    let fitting = (0..costs.len()).filter(|&index| fits(index));
    best.or_else(|| fitting.min_by_key(|&index| Rank::of(costs[index])))
        .unwrap_or(0)
}
