//! Synthetic workflows.

use std::ops::Range;

use gridloom_core::Law;
use gridloom_random::{Sampler, Seed};

use crate::{Builder, Error, Task, Workflow};

#[derive(Debug, Clone, Copy)]
enum Shape {
    Layered {
        levels: usize,
        width: usize,
        parents: usize,
    },
    ForkJoin {
        stages: usize,
        width: usize,
    },
    Random {
        tasks: usize,
        parents: usize,
    },
}

/// Draws workflows in which each dependency carries one file of its own.
///
/// ```
/// use gridloom_workflow::Generator;
///
/// let workflow = Generator::fork_join(2, 5).with_work("uniform(100, 900)".parse()?).generate()?;
/// assert_eq!(workflow.widths(), [1, 5, 1, 5, 1]);
/// # Ok::<(), gridloom_workflow::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Generator {
    shape: Shape,
    work: Law,
    data: Law,
    seed: Seed,
}

impl Generator {
    /// `levels` levels of `width` tasks, each with so many `parents` drawn from the level above.
    pub fn layered(levels: usize, width: usize, parents: usize) -> Self {
        Self::new(Shape::Layered {
            levels,
            width,
            parents,
        })
    }

    /// One task, and then `stages` times a fork into `width` tasks that join in one.
    pub fn fork_join(stages: usize, width: usize) -> Self {
        Self::new(Shape::ForkJoin { stages, width })
    }

    /// `tasks` tasks, each with from none to twice `parents` parents, drawn from all earlier tasks.
    pub fn random(tasks: usize, parents: usize) -> Self {
        Self::new(Shape::Random { tasks, parents })
    }

    fn new(shape: Shape) -> Self {
        let (work, data) = (
            Law::Uniform { min: 1e3, max: 1e5 },
            Law::Uniform { min: 1.0, max: 1e3 },
        );
        Self {
            shape,
            work,
            data,
            seed: Seed::new(1),
        }
    }

    /// Sets the law of a task's MFlop. The default is uniform from 1,000 to 100,000.
    #[must_use]
    pub fn with_work(self, work: Law) -> Self {
        Self { work, ..self }
    }

    /// Sets the law of a file's Mbit. The default is uniform from 1 to 1,000.
    #[must_use]
    pub fn with_data(self, data: Law) -> Self {
        Self { data, ..self }
    }

    /// Sets the seed. The default is 1.
    #[must_use]
    pub fn with_seed(self, seed: impl Into<Seed>) -> Self {
        Self {
            seed: seed.into(),
            ..self
        }
    }

    /// Draws the workflow.
    ///
    /// # Errors
    /// If a law is not valid, or the workflow would be empty or could pass a
    /// [limit](Workflow::MAX_TASKS).
    pub fn generate(&self) -> Result<Workflow, Error> {
        let (name, tasks, most_parents) = match self.shape {
            Shape::Layered {
                levels,
                width,
                parents,
            } => ("layered", levels.saturating_mul(width), parents.min(width)),
            Shape::ForkJoin { stages, width } => (
                "fork-join",
                stages
                    .saturating_mul(width.saturating_add(1))
                    .saturating_add(1),
                2,
            ),
            Shape::Random { tasks, parents } => {
                ("random", tasks, parents.saturating_mul(2).min(tasks))
            }
        };
        if tasks > Workflow::MAX_TASKS || tasks.saturating_mul(most_parents) > Workflow::MAX_LINKS {
            return Err(Error::Setting(format!(
                "a workflow can have at most {} tasks and {} dependencies",
                Workflow::MAX_TASKS,
                Workflow::MAX_LINKS
            )));
        }
        let (work, data) = (Sampler::new(&self.work)?, Sampler::new(&self.data)?);
        let [mut works, mut sizes, mut shape] =
            ["work", "data", "shape"].map(|name| self.seed.stream(name));
        let mut graph = Builder::new(format!("synthetic-{name}"));
        // For each task, the last child that chose it.
        let mut chosen_by = vec![usize::MAX; tasks];
        for task in 0..tasks {
            graph.task(Task::new(format!("t{task}"), work.sample(&mut works)));
            let (among, count): (Range<usize>, _) = match self.shape {
                Shape::Layered { width, parents, .. } => {
                    let level = task - task % width;
                    (level.saturating_sub(width)..level, parents)
                }
                Shape::ForkJoin { width, .. } => match task % (width + 1) {
                    0 => (task.saturating_sub(width.max(1))..task, width.max(1)),
                    place => (task - place..task - place + 1, 1),
                },
                Shape::Random { .. } => (0..task, shape.index(most_parents + 1)),
            };
            // Floyd's way of drawing without replacement.
            for last in among.end - count.min(among.len())..among.end {
                let drawn = among.start + shape.index(last + 1 - among.start);
                let parent = if chosen_by[drawn] == task {
                    last
                } else {
                    drawn
                };
                chosen_by[parent] = task;
                graph.edge(parent, task, data.sample(&mut sizes));
            }
        }
        Ok(graph.build()?)
    }
}
