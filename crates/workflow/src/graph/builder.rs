//! Making and checking a graph.

use std::collections::HashSet;
use std::sync::Arc;

use gridloom_core::units::format_count;

use super::{Data, Edge, File, Graph, Lists, Task, Workflow};
use crate::{GraphError, Subject};

/// Collects tasks, files and dependencies, which [`build`](Self::build) checks. See the
/// [crate page](crate) for an example.
///
/// A task that reads a file depends on the task that writes it. Saying a thing twice does no harm.
#[derive(Debug, Clone, Default)]
pub struct Builder {
    name: String,
    tasks: Vec<Task>,
    files: Vec<File>,
    /// Pairs of a task and a file.
    reads: Vec<(usize, usize)>,
    writes: Vec<(usize, usize)>,
    /// Pairs of a child and its parent.
    dependencies: Vec<(usize, usize)>,
}

fn fault<T>(subject: Subject, message: String) -> Result<T, GraphError> {
    Err(GraphError { subject, message })
}

impl Builder {
    /// An empty workflow called `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Adds a task, and gives its index.
    pub fn task(&mut self, task: Task) -> usize {
        self.tasks.push(task);
        self.tasks.len() - 1
    }

    /// Adds a file of `mbit` Mbit, and gives its index.
    pub fn file(&mut self, id: impl Into<String>, mbit: f64) -> usize {
        self.files.push(File {
            id: id.into(),
            size: mbit,
            writer: None,
        });
        self.files.len() - 1
    }

    /// `task` needs `file` on its host before it starts.
    pub fn reads(&mut self, task: usize, file: usize) {
        self.reads.push((task, file));
    }

    /// `file` is on the host of `task` once that has ended.
    pub fn writes(&mut self, task: usize, file: usize) {
        self.writes.push((task, file));
    }

    /// `child` starts only after `parent` has ended, whether or not a file passes between them.
    pub fn precedes(&mut self, parent: usize, child: usize) {
        self.dependencies.push((child, parent));
    }

    /// Adds a file of `mbit` Mbit that `parent` writes and `child` reads, and gives its index.
    pub fn edge(&mut self, parent: usize, child: usize, mbit: f64) -> usize {
        let file = self.file(format!("file{}", self.files.len()), mbit);
        self.writes(parent, file);
        self.reads(child, file);
        file
    }

    /// Checks the graph.
    ///
    /// # Errors
    /// If there is no task, an id is repeated, a size is negative or not finite, an index is
    /// unknown, a file has two writers, the tasks form a cycle, or a [limit](Workflow::MAX_TASKS)
    /// is passed.
    pub fn build(mut self) -> Result<Workflow, GraphError> {
        self.check_counts()?;
        check_tasks(&self.tasks)?;
        for pairs in [&mut self.reads, &mut self.writes] {
            pairs.sort_unstable();
            pairs.dedup();
        }
        self.check_files()?;
        let (count, edges) = (self.tasks.len(), self.edges());
        let parents = Lists::new(count, edges.iter().copied());
        let children = Lists::new(
            count,
            edges.into_iter().map(|(child, edge)| {
                (
                    edge.task,
                    Edge {
                        task: child,
                        ..edge
                    },
                )
            }),
        );
        let (order, levels) = sort(&self.tasks, &parents, &children)?;
        Ok(Workflow(Arc::new(Graph {
            readers: Lists::new(
                self.files.len(),
                self.reads.iter().map(|&(task, file)| (file, task)),
            ),
            inputs: Lists::new(count, self.reads),
            outputs: Lists::new(count, self.writes),
            name: self.name,
            tasks: self.tasks,
            files: self.files,
            parents,
            children,
            order,
            levels,
        })))
    }

    fn check_counts(&self) -> Result<(), GraphError> {
        let (tasks, files) = (self.tasks.len(), self.files.len());
        if tasks == 0 {
            return fault(Subject::Workflow, "the workflow has no tasks".to_owned());
        }
        for (what, count, most) in [
            ("tasks", tasks, Workflow::MAX_TASKS),
            ("files", files, Workflow::MAX_LINKS),
            ("readings of files", self.reads.len(), Workflow::MAX_LINKS),
            ("dependencies", self.dependencies.len(), Workflow::MAX_LINKS),
        ] {
            if count > most {
                let most = format_count(most as u64);
                return fault(
                    Subject::Workflow,
                    format!("the workflow has more than {most} {what}"),
                );
            }
        }
        let uses = self.reads.iter().chain(&self.writes);
        let named = uses.flat_map(|&(task, file)| [("task", task, tasks), ("file", file, files)]);
        let mut named = named.chain(
            self.dependencies
                .iter()
                .map(|&(a, b)| ("task", a.max(b), tasks)),
        );
        match named.find(|&(_, index, count)| index >= count) {
            Some((what, index, _)) => fault(
                Subject::Workflow,
                format!("no {what} has the index {index}"),
            ),
            None => Ok(()),
        }
    }

    fn check_files(&mut self) -> Result<(), GraphError> {
        for (index, File { id, size, .. }) in self.files.iter().enumerate() {
            if !is_size(*size) {
                return fault(
                    Subject::File(index),
                    format!("the size of file `{id}` must be from 0 to 1e18, found {size}"),
                );
            }
        }
        for &(task, index) in &self.writes {
            let file = &mut self.files[index];
            if let Some(other) = file.writer.replace(task) {
                let [other, task] = [other, task].map(|task| &self.tasks[task].id);
                return fault(
                    Subject::File(index),
                    format!(
                        "file `{}` is written by both `{other}` and `{task}`",
                        file.id
                    ),
                );
            }
        }
        Ok(())
    }

    /// Each child with each of its parents, once and in order.
    fn edges(&self) -> Vec<(usize, Edge)> {
        let through_files = self.reads.iter().filter_map(|&(child, file)| {
            let File { size, writer, .. } = self.files[file];
            Some(((child, writer?), Some(size)))
        });
        let mut links: Vec<_> = through_files
            .chain(self.dependencies.iter().map(|&pair| (pair, None)))
            .collect();
        links.sort_by_key(|&(pair, _)| pair);
        let merge = |links: &[((usize, usize), Option<f64>)]| {
            let ((child, task), _) = links[0];
            (
                child,
                Edge {
                    task,
                    data: Data::of(links.iter().filter_map(|&(_, size)| size)),
                },
            )
        };
        links.chunk_by(|a, b| a.0 == b.0).map(merge).collect()
    }
}

fn is_size(value: f64) -> bool {
    (0.0..=Workflow::MAX_SIZE).contains(&value)
}

pub(super) fn check_tasks(tasks: &[Task]) -> Result<(), GraphError> {
    let mut ids = HashSet::with_capacity(tasks.len());
    for (index, task) in tasks.iter().enumerate() {
        let Task {
            id,
            work,
            cores,
            memory,
            run_times,
        } = task;
        let times = run_times
            .iter()
            .flatten()
            .filter(|&&time| time != f64::INFINITY);
        let mut sizes = [("work", work), ("memory", memory)]
            .into_iter()
            .chain(times.map(|time| ("run time", time)));
        let message = if !ids.insert(id) {
            format!("two tasks have the id `{id}`")
        } else if *cores == 0 {
            format!("task `{id}` needs at least one core")
        } else if let Some((what, size)) = sizes.find(|&(_, &size)| !is_size(size)) {
            format!("the {what} of task `{id}` must be from 0 to 1e18, found {size}")
        } else {
            continue;
        };
        return fault(Subject::Task(index), message);
    }
    Ok(())
}

/// The tasks with parents first, and each one's level.
fn sort(
    tasks: &[Task],
    parents: &Lists<Edge>,
    children: &Lists<Edge>,
) -> Result<(Vec<usize>, Vec<usize>), GraphError> {
    let mut waiting: Vec<_> = (0..tasks.len())
        .map(|task| parents.of(task).len())
        .collect();
    let mut order: Vec<_> = (0..tasks.len())
        .filter(|&task| waiting[task] == 0)
        .collect();
    let (mut levels, mut next) = (vec![0; tasks.len()], 0);
    while let Some(&parent) = order.get(next) {
        next += 1;
        for &Edge { task, .. } in children.of(parent) {
            levels[task] = levels[task].max(levels[parent] + 1);
            waiting[task] -= 1;
            order.extend((waiting[task] == 0).then_some(task));
        }
    }
    match waiting.iter().position(|&left| left > 0) {
        None => Ok((order, levels)),
        Some(stuck) => Err(cycle(tasks, parents, &waiting, stuck)),
    }
}

/// Every task that still waits has a parent that does, so walking up must come round.
fn cycle(tasks: &[Task], parents: &Lists<Edge>, waiting: &[usize], mut task: usize) -> GraphError {
    const SHOWN: usize = 20;
    let (mut walk, mut seen) = (Vec::new(), HashSet::new());
    while seen.insert(task) {
        walk.push(task);
        let mut above = parents.of(task).iter().map(|edge| edge.task);
        task = above.find(|&parent| waiting[parent] > 0).unwrap_or(task);
    }
    let mut cycle = vec![task];
    cycle.extend(walk.into_iter().rev().take_while(|&other| other != task));
    let mut names: Vec<_> = cycle
        .iter()
        .take(SHOWN)
        .map(|&task| format!("`{}`", tasks[task].id))
        .collect();
    names.extend((cycle.len() > SHOWN).then(|| format!("{} more", cycle.len() - SHOWN)));
    let message = format!(
        "these tasks form a cycle, in which each must end before the next: {} -> {}",
        names.join(" -> "),
        names[0]
    );
    GraphError {
        subject: Subject::Cycle(cycle),
        message,
    }
}
