//! What both formats say: tasks that name their parents and their files.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gridloom_core::text::excerpt;
use gridloom_core::{Diagnostic, Diagnostics};

use super::{BYTES_PER_MBIT, Parsed, ReadOptions};
use crate::{Builder, Error, Subject, Task, Workflow};

pub(super) fn fault(message: String, span: Range<usize>) -> Diagnostic {
    Diagnostic::error(message).with_span(span)
}

/// An id, and where the text has it.
#[derive(Debug, Clone)]
pub(super) struct Name<'a> {
    pub(super) text: &'a str,
    pub(super) span: Range<usize>,
}

impl Name<'_> {
    /// Refuses a `value` of this task or file that is negative or absurd.
    pub(super) fn check(&self, what: &str, value: Option<f64>) -> Result<Option<f64>, Diagnostic> {
        match value.filter(|value| !(0.0..=Workflow::MAX_SIZE).contains(value)) {
            Some(bad) => Err(self.fault(&format!(
                "has a {what} of {bad}; expected a number from 0 to 1e18"
            ))),
            None => Ok(value),
        }
    }

    pub(super) fn fault(&self, predicate: &str) -> Diagnostic {
        fault(
            format!("`{}` {predicate}", excerpt(self.text)),
            self.span.clone(),
        )
    }
}

pub(super) struct ListedTask<'a> {
    pub(super) id: Name<'a>,
    pub(super) run_time: Option<f64>,
    pub(super) cores: Option<f64>,
    pub(super) memory: Option<f64>,
}

/// One task's reading or writing of a file.
pub(super) struct Use<'a> {
    pub(super) task: usize,
    pub(super) file: Name<'a>,
    pub(super) bytes: Option<f64>,
}

#[derive(Default)]
pub(super) struct Listing<'a> {
    pub(super) name: &'a str,
    pub(super) format: String,
    pub(super) tasks: Vec<ListedTask<'a>>,
    /// Other names by which tasks may be referred to.
    pub(super) aliases: Vec<(&'a str, usize)>,
    /// Pairs of a parent and a child.
    pub(super) dependencies: Vec<[Name<'a>; 2]>,
    pub(super) reads: Vec<Use<'a>>,
    pub(super) writes: Vec<Use<'a>>,
    pub(super) warnings: Warnings,
}

/// Counts the cases of each kind of warning, and keeps the first as an example.
#[derive(Default)]
pub(super) struct Warnings(Vec<(&'static str, String, usize)>);

impl Warnings {
    pub(super) fn note(&mut self, kind: &'static str, example: &str) {
        match self.0.iter_mut().find(|(known, ..)| *known == kind) {
            Some((.., count)) => *count += 1,
            None => self.0.push((kind, excerpt(example).to_string(), 1)),
        }
    }

    fn finish(self) -> Vec<String> {
        let word = |(kind, example, count)| match count {
            1 => format!("{kind}: `{example}`"),
            _ => format!("{kind}: `{example}` and {} more", count - 1),
        };
        self.0.into_iter().map(word).collect()
    }
}

/// Turns the result of a reader into a workflow, with the places of its faults in `text`.
pub(super) fn resolve(
    text: &str,
    listing: Result<Listing<'_>, Diagnostic>,
    options: ReadOptions,
) -> Result<Parsed, Error> {
    let speed = options.reference_speed;
    if !(speed > 0.0 && speed.is_finite()) {
        return Err(Error::Setting(format!(
            "the reference speed must be positive and finite, found {speed}"
        )));
    }
    listing
        .and_then(|listing| listing.resolve(options))
        .map_err(|error| Diagnostics::new(text, [error]).into())
}

impl Listing<'_> {
    fn resolve(mut self, options: ReadOptions) -> Result<Parsed, Diagnostic> {
        let (mut graph, mut warnings) =
            (Builder::new(self.name), std::mem::take(&mut self.warnings));
        let indices = self.add_tasks(&mut graph, options, &mut warnings)?;
        let find = |name: &Name<'_>, role, other: &Name<'_>| {
            indices.get(name.text).copied().ok_or_else(|| {
                name.fault(&format!(
                    "is named as a {role} of `{}`, but no task has that id",
                    excerpt(other.text)
                ))
            })
        };
        let mut parents = vec![Vec::new(); self.tasks.len()];
        let mut stated = HashSet::new();
        for [parent, child] in &self.dependencies {
            let (parent, child) = (
                find(parent, "parent", child)?,
                find(child, "child", parent)?,
            );
            if stated.insert((parent, child)) {
                graph.precedes(parent, child);
                parents[child].push(parent);
            }
        }
        self.add_files(&mut graph, &parents, &stated, &mut warnings)?;
        let workflow = graph.build().map_err(|error| {
            let span = match &error.subject {
                Subject::Task(task) => self.tasks[*task].id.span.clone(),
                Subject::Cycle(tasks) => self.tasks[tasks[0]].id.span.clone(),
                _ => 0..0,
            };
            fault(error.message, span)
        })?;
        Ok(Parsed {
            workflow,
            format: self.format,
            stated_dependencies: stated.len(),
            warnings: warnings.finish(),
        })
    }

    fn add_tasks(
        &self,
        graph: &mut Builder,
        options: ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<HashMap<&str, usize>, Diagnostic> {
        let mut indices = HashMap::with_capacity(self.tasks.len());
        for ListedTask {
            id,
            run_time,
            cores,
            memory,
        } in &self.tasks
        {
            if run_time.is_none() {
                warnings.note("tasks without a run time get the default one", id.text);
            }
            let run_time = id.check("run time", run_time.or(options.default_run_time))?;
            let run_time = run_time.ok_or_else(|| {
                id.fault("has no run time")
                    .with_help("give a default run time for such tasks")
            })?;
            // Recorders write 0 for a count that they do not know, and fractions for shares.
            let cores = id
                .check("core count", *cores)?
                .map_or(1, |cores| (cores.ceil() as u32).max(1));
            let task = Task::new(id.text, run_time * options.reference_speed)
                .with_cores(cores)
                .with_memory(id.check("memory", *memory)?.unwrap_or(0.0));
            if indices.insert(id.text, graph.task(task)).is_some() {
                return Err(id.fault("is the id of two tasks"));
            }
        }
        for &(alias, task) in &self.aliases {
            indices.entry(alias).or_insert(task);
        }
        Ok(indices)
    }

    /// Tasks that write files of one name write different files, and each reader gets its parents'.
    fn add_files(
        &self,
        graph: &mut Builder,
        parents: &[Vec<usize>],
        stated: &HashSet<(usize, usize)>,
        warnings: &mut Warnings,
    ) -> Result<(), Diagnostic> {
        // By name and writer, each file's index and bytes.
        let mut files: HashMap<_, (usize, Option<f64>)> = HashMap::new();
        let mut add = |graph: &mut Builder, warnings: &mut Warnings, used: &Use<'_>, key| {
            let bytes = used.file.check("size", used.bytes)?;
            let &mut (file, known) = files.entry(key).or_insert_with(|| {
                if bytes.is_none() {
                    warnings.note("files without a size are taken to be empty", used.file.text);
                }
                (
                    graph.file(used.file.text, bytes.unwrap_or(0.0) / BYTES_PER_MBIT),
                    bytes,
                )
            });
            Ok::<_, Diagnostic>((file, bytes.is_some() && bytes != known))
        };
        let mut writers: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut written = HashSet::new();
        for used in &self.writes {
            let (file, _) = add(graph, warnings, used, (used.file.text, Some(used.task)))?;
            graph.writes(used.task, file);
            if written.insert((used.file.text, used.task)) {
                writers.entry(used.file.text).or_default().push(used.task);
            }
        }
        let mut resized = HashSet::new();
        for used in &self.reads {
            let (name, task) = (used.file.text, used.task);
            let all = writers.get(name).map_or(&[][..], Vec::as_slice);
            let candidates = if all.len() <= parents[task].len() {
                all
            } else {
                &parents[task]
            };
            let is_source = |&&writer: &&usize| {
                stated.contains(&(writer, task)) && written.contains(&(name, writer))
            };
            let mut sources: Vec<_> = candidates
                .iter()
                .filter(is_source)
                .map(|&writer| Some(writer))
                .collect();
            match *all {
                _ if !sources.is_empty() => {}
                [writer] if writer != task => {
                    warnings.note("files that are read by a task that is no child of their writer make it one", name);
                    sources.push(Some(writer));
                }
                [] | [_] => sources.push(None),
                _ => {
                    warnings.note("files that several tasks write, none of them a parent of the reader, come from storage", name);
                    sources.push(None);
                }
            }
            let is_only = sources.len() == 1;
            for source in sources {
                let (file, differs) = add(graph, warnings, used, (name, source))?;
                if differs && is_only && resized.insert(file) {
                    warnings.note(
                        "files that are given several sizes have their writer's, or else the first",
                        name,
                    );
                }
                graph.reads(task, file);
            }
        }
        Ok(())
    }
}
