//! A checked graph of tasks and files.

mod builder;
mod lists;

use std::fmt;
use std::sync::Arc;

pub use builder::Builder;
use lists::Lists;

/// One step of a workflow, which runs on one host.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Task {
    /// Its name, which no other task of the workflow has.
    pub id: String,
    /// What each of its cores computes, in MFlop. Its run time is this over the host's speed.
    pub work: f64,
    /// The cores that it holds while it runs.
    pub cores: u32,
    /// The memory that it holds while it runs, in bytes.
    pub memory: f64,
    /// Its run time on each host, in seconds, where that does not follow from its work. It
    /// cannot run where the time is infinite.
    pub run_times: Option<Box<[f64]>>,
}

impl Task {
    /// A task of `work` MFlop, on one core and with no need of memory.
    pub fn new(id: impl Into<String>, work: f64) -> Self {
        Self {
            id: id.into(),
            work,
            cores: 1,
            memory: 0.0,
            run_times: None,
        }
    }

    /// Sets [`cores`](Self::cores).
    #[must_use]
    pub fn with_cores(self, cores: u32) -> Self {
        Self { cores, ..self }
    }

    /// Sets [`memory`](Self::memory).
    #[must_use]
    pub fn with_memory(self, bytes: f64) -> Self {
        Self {
            memory: bytes,
            ..self
        }
    }

    /// Sets [`run_times`](Self::run_times): the task's row in a table of costs by task and host.
    #[must_use]
    pub fn with_run_times(self, seconds: impl Into<Box<[f64]>>) -> Self {
        Self {
            run_times: Some(seconds.into()),
            ..self
        }
    }
}

/// Data that at most one task writes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct File {
    /// Its name. Several files may have the same.
    pub id: String,
    /// In Mbit, of a million bits.
    pub size: f64,
    /// The task that writes it. Without one, it is an input of the workflow.
    pub writer: Option<usize>,
}

/// Files that travel together.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Data {
    /// The size of the largest, in Mbit.
    pub largest: f64,
    /// The size of all, in Mbit.
    pub total: f64,
}

impl Data {
    /// One file of `mbit` Mbit.
    pub fn new(mbit: f64) -> Self {
        Self {
            largest: mbit,
            total: mbit,
        }
    }

    /// Files of these sizes in Mbit, or `None` if there are none.
    pub fn of(sizes: impl IntoIterator<Item = f64>) -> Option<Self> {
        sizes.into_iter().map(Self::new).reduce(|a, b| Self {
            largest: a.largest.max(b.largest),
            total: a.total + b.total,
        })
    }
}

/// A dependency, as seen from one of its ends.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    /// The task at the other end.
    pub task: usize,
    /// The files that the parent writes and the child reads, if there are any.
    pub data: Option<Data>,
}

/// A graph of tasks and files that has no cycle. It is made by a [`Builder`], and is cheap to clone.
///
/// Tasks and files are known by their indices in [`tasks`](Self::tasks) and [`files`](Self::files).
/// An index that is neither has no parents, children, inputs, outputs or readers.
#[derive(Clone, PartialEq)]
pub struct Workflow(Arc<Graph>);

#[derive(Clone, PartialEq)]
struct Graph {
    name: String,
    tasks: Vec<Task>,
    files: Vec<File>,
    parents: Lists<Edge>,
    children: Lists<Edge>,
    inputs: Lists<usize>,
    outputs: Lists<usize>,
    readers: Lists<usize>,
    order: Vec<usize>,
    levels: Vec<usize>,
}

impl Workflow {
    /// The most tasks.
    pub const MAX_TASKS: usize = 2_000_000;
    /// The most files, the most readings of files, and the most dependencies.
    pub const MAX_LINKS: usize = 10_000_000;
    /// The largest work, file, memory or run time, each in its own unit.
    pub const MAX_SIZE: f64 = 1e18;

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The tasks, in the order in which they were added. There is at least one.
    pub fn tasks(&self) -> &[Task] {
        &self.0.tasks
    }

    /// The files, in the order in which they were added.
    pub fn files(&self) -> &[File] {
        &self.0.files
    }

    /// The tasks that must end before `task` starts.
    pub fn parents(&self, task: usize) -> &[Edge] {
        self.0.parents.of(task)
    }

    /// The tasks that wait for `task`.
    pub fn children(&self, task: usize) -> &[Edge] {
        self.0.children.of(task)
    }

    /// The files that `task` reads.
    pub fn inputs(&self, task: usize) -> &[usize] {
        self.0.inputs.of(task)
    }

    /// The files that `task` writes.
    pub fn outputs(&self, task: usize) -> &[usize] {
        self.0.outputs.of(task)
    }

    /// The tasks that read `file`.
    pub fn readers(&self, file: usize) -> &[usize] {
        self.0.readers.of(file)
    }

    /// The inputs of `task` that no task writes, which come from storage.
    pub fn staged_in(&self, task: usize) -> Option<Data> {
        let files = self.inputs(task).iter().map(|&file| &self.files()[file]);
        Data::of(
            files
                .filter(|file| file.writer.is_none())
                .map(|file| file.size),
        )
    }

    /// The outputs of `task` that no task reads, which go to storage.
    pub fn staged_out(&self, task: usize) -> Option<Data> {
        let unread = self
            .outputs(task)
            .iter()
            .filter(|&&file| self.readers(file).is_empty());
        Data::of(unread.map(|&file| self.files()[file].size))
    }

    /// The number of pairs of a parent and a child.
    pub fn dependencies(&self) -> usize {
        self.0.parents.items()
    }

    /// Every task, with parents before their children.
    pub fn order(&self) -> &[usize] {
        &self.0.order
    }

    /// Each task's level: the number of tasks on the longest chain of its ancestors.
    pub fn levels(&self) -> &[usize] {
        &self.0.levels
    }

    /// The number of tasks at each level.
    pub fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.levels().iter().max().map_or(0, |last| last + 1)];
        self.levels().iter().for_each(|&level| widths[level] += 1);
        widths
    }

    /// The chain of tasks with the most work, from first to last, and that work in MFlop.
    pub fn critical_path(&self) -> (Vec<usize>, f64) {
        self.longest_path(|task| self.tasks()[task].work)
    }

    /// The chain of tasks with the greatest sum of `cost`, from first to last, and that sum.
    pub fn longest_path(&self, cost: impl Fn(usize) -> f64) -> (Vec<usize>, f64) {
        let mut ends = vec![0.0; self.tasks().len()];
        let latest = |ends: &[f64], edges: &[Edge]| {
            edges
                .iter()
                .map(|edge| edge.task)
                .max_by(|&a, &b| ends[a].total_cmp(&ends[b]))
        };
        for &task in self.order() {
            ends[task] =
                cost(task) + latest(&ends, self.parents(task)).map_or(0.0, |parent| ends[parent]);
        }
        let last = self
            .order()
            .iter()
            .copied()
            .max_by(|&a, &b| ends[a].total_cmp(&ends[b]));
        let mut path: Vec<_> =
            std::iter::successors(last, |&task| latest(&ends, self.parents(task))).collect();
        path.reverse();
        (path, last.map_or(0.0, |last| ends[last]))
    }

    /// The same graph, with each task changed by `change`.
    ///
    /// # Errors
    /// If a changed task is not valid.
    pub fn map_tasks(&self, change: impl FnMut(&mut Task)) -> Result<Self, crate::GraphError> {
        let mut graph = Graph::clone(&self.0);
        graph.tasks.iter_mut().for_each(change);
        builder::check_tasks(&graph.tasks)?;
        Ok(Self(Arc::new(graph)))
    }
}

impl fmt::Debug for Workflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workflow")
            .field("name", &self.name())
            .field("tasks", &self.tasks().len())
            .finish_non_exhaustive()
    }
}
