//! WfCommons's WfFormat: reading versions 1.3 to 1.6, and writing 1.5.
//!
//! Version 1.3 says that files are in kB, but its published instances, and the WfCommons tools that
//! migrate them, have bytes. So sizes are bytes in every version.

mod writer;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use gridloom_core::text::excerpt;
use gridloom_core::{Diagnostic, Diagnostics};
use serde::Deserialize;

use super::listing::{ListedTask, Listing, Name, Use, fault, resolve};
use super::{Parsed, ReadOptions};
use crate::Error;
pub use writer::print;

/// A string that borrows from the text, unless it has escapes. Its address gives its place.
#[derive(Deserialize, Default)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a WfFormat instance")]
struct Instance<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    schema_version: Text<'a>,
    workflow: Body<'a>,
}

#[derive(Deserialize)]
#[serde(expecting = "a workflow")]
struct Body<'a> {
    /// Before 1.5, each task has all that is known of it.
    #[serde(borrow)]
    tasks: Option<Vec<Entry<'a>>>,
    specification: Option<Section<'a>>,
    execution: Option<Section<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a list of tasks")]
struct Section<'a> {
    #[serde(borrow)]
    tasks: Vec<Entry<'a>>,
    #[serde(default)]
    files: Vec<FileEntry<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase", expecting = "a task")]
struct Entry<'a> {
    #[serde(borrow)]
    id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    parents: Vec<Text<'a>>,
    children: Vec<Text<'a>>,
    input_files: Vec<Text<'a>>,
    output_files: Vec<Text<'a>>,
    files: Vec<FileEntry<'a>>,
    runtime_in_seconds: Option<f64>,
    runtime: Option<f64>,
    core_count: Option<f64>,
    cores: Option<f64>,
    memory_in_bytes: Option<f64>,
    /// In kB.
    memory: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a file")]
struct FileEntry<'a> {
    #[serde(borrow)]
    id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    /// Nextflow's instances tell files of one name apart by this.
    path: Option<Text<'a>>,
    link: Option<Text<'a>>,
    size_in_bytes: Option<f64>,
    size: Option<f64>,
}

/// Parses an instance. Keys that do not bear on a simulation are passed over.
///
/// # Errors
/// If the text is not WfFormat of a known version, or describes no workflow.
pub fn parse(text: &str, options: ReadOptions) -> Result<Parsed, Error> {
    let mut instance: Instance<'_> = serde_json::from_str(text)
        .map_err(|error| Diagnostics::new(text, [malformed(text, &error)]))?;
    for file in instance
        .workflow
        .tasks
        .iter_mut()
        .flatten()
        .flat_map(|task| &mut task.files)
    {
        if let (Some(Text(path)), Some(Text(name))) = (&file.path, &file.name) {
            file.id = Some(Text(format!("{path}{name}").into()));
        }
    }
    resolve(text, Lister(text).list(&instance), options)
}

fn malformed(text: &str, error: &serde_json::Error) -> Diagnostic {
    let lines = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = text
        .floor_char_boundary(lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    fault(
        format!(
            "this is not valid WfFormat: {}",
            &cause[..cause.floor_char_boundary(200)]
        ),
        offset..offset,
    )
}

/// Knows the text, and so the places of its strings.
#[derive(Clone, Copy)]
struct Lister<'t>(&'t str);

impl Lister<'_> {
    fn name<'a>(self, Text(text): &'a Text<'a>) -> Name<'a> {
        let start = text.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr());
        Name {
            text,
            span: if start < self.0.len() {
                start..start + text.len()
            } else {
                0..0
            },
        }
    }

    /// The first of two keys that may identify the `index`th of `what`.
    fn identify<'a>(
        self,
        what: &str,
        index: usize,
        keys: [&'a Option<Text<'a>>; 2],
    ) -> Result<Name<'a>, Diagnostic> {
        let found = keys
            .into_iter()
            .flatten()
            .next()
            .map(|text| self.name(text));
        found.ok_or_else(|| {
            Diagnostic::error(format!(
                "{what} number {} of its list has neither an id nor a name",
                index + 1
            ))
        })
    }

    fn list<'a>(self, instance: &'a Instance<'a>) -> Result<Listing<'a>, Diagnostic> {
        let (version, body) = (self.name(&instance.schema_version), &instance.workflow);
        let mut listing = Listing {
            name: instance.name.as_ref().map_or("workflow", |name| &name.0),
            format: format!("WfFormat {}", version.text),
            ..Listing::default()
        };
        match (version.text, &body.tasks, &body.specification) {
            ("1.3" | "1.4", Some(tasks), _) => self.list_flat(tasks, &mut listing)?,
            ("1.5" | "1.6", _, Some(specification)) => {
                self.list_split(specification, body.execution.as_ref(), &mut listing)?
            }
            ("1.3" | "1.4", ..) => {
                return Err(version.fault("is a version whose workflow must have `tasks`"));
            }
            ("1.5" | "1.6", ..) => {
                return Err(
                    version.fault("is a version whose workflow must have a `specification`")
                );
            }
            _ => {
                return Err(version
                    .fault("is not a version of WfFormat that can be read; expected 1.3 to 1.6"));
            }
        }
        Ok(listing)
    }

    fn list_task<'a>(
        self,
        id: Name<'a>,
        entry: &'a Entry<'a>,
        measured: Option<&Entry<'_>>,
        listing: &mut Listing<'a>,
    ) {
        listing.dependencies.extend(
            entry
                .parents
                .iter()
                .map(|parent| [self.name(parent), id.clone()]),
        );
        listing.dependencies.extend(
            entry
                .children
                .iter()
                .map(|child| [id.clone(), self.name(child)]),
        );
        let figure = |figure: fn(&Entry<'_>) -> Option<f64>| measured.and_then(figure);
        listing.tasks.push(ListedTask {
            id,
            run_time: figure(|it| it.runtime_in_seconds.or(it.runtime)),
            cores: figure(|it| it.core_count.or(it.cores)),
            memory: figure(|it| it.memory_in_bytes.or(it.memory.map(|kb| 1000.0 * kb))),
        });
    }

    /// Parents are given by name in most instances, and by id in those whose names repeat.
    fn list_flat<'a>(
        self,
        tasks: &'a [Entry<'a>],
        listing: &mut Listing<'a>,
    ) -> Result<(), Diagnostic> {
        let text = |text: &'a Option<Text<'a>>| text.as_ref().map(|text| &*text.0);
        let distinct = |key: fn(&'a Entry<'a>) -> &'a Option<Text<'a>>| {
            tasks
                .iter()
                .filter_map(|entry| text(key(entry)))
                .collect::<HashSet<_>>()
        };
        let ids = distinct(|entry| &entry.id);
        let mut references = tasks
            .iter()
            .flat_map(|entry| entry.parents.iter().chain(&entry.children));
        let by_id = distinct(|entry| &entry.name).len() < ids.len()
            && references.all(|other| ids.contains(&*other.0));
        for (task, entry) in tasks.iter().enumerate() {
            let keys = if by_id {
                [&entry.id, &entry.name]
            } else {
                [&entry.name, &entry.id]
            };
            listing
                .aliases
                .extend(text(keys[1]).map(|alias| (alias, task)));
            self.list_task(
                self.identify("task", task, keys)?,
                entry,
                Some(entry),
                listing,
            );
            for (index, file) in entry.files.iter().enumerate() {
                let mut name = self.identify("file", index, [&file.id, &file.name])?;
                name.span = file
                    .name
                    .as_ref()
                    .map_or(name.span, |written| self.name(written).span);
                let uses = match &*text(&file.link).unwrap_or_default().to_ascii_lowercase() {
                    "input" => &mut listing.reads,
                    "output" => &mut listing.writes,
                    other => {
                        return Err(name.fault(&format!(
                            "has the link `{}`; expected input or output",
                            excerpt(other)
                        )));
                    }
                };
                uses.push(Use {
                    task,
                    file: name,
                    bytes: file.size_in_bytes.or(file.size),
                });
            }
        }
        Ok(())
    }

    fn list_split<'a>(
        self,
        specification: &'a Section<'a>,
        execution: Option<&'a Section<'a>>,
        listing: &mut Listing<'a>,
    ) -> Result<(), Diagnostic> {
        let mut sizes = HashMap::with_capacity(specification.files.len());
        for (index, file) in specification.files.iter().enumerate() {
            let id = self.identify("file", index, [&file.id, &file.name])?;
            let bytes = id.check("size", file.size_in_bytes)?;
            if sizes
                .insert(id.text, bytes)
                .is_some_and(|other| other != bytes)
            {
                return Err(id.fault("is the id of two files, of different sizes"));
            }
        }
        let mut runs = HashMap::with_capacity(specification.tasks.len());
        for (index, entry) in execution
            .iter()
            .flat_map(|section| section.tasks.iter().enumerate())
        {
            let id = self.identify("task", index, [&entry.id, &entry.name])?;
            id.check("run time", entry.runtime_in_seconds)?;
            if let Some((id, ..)) = runs.insert(id.text, (id.clone(), entry, false)) {
                return Err(id.fault("is the id of two tasks of the execution"));
            }
        }
        for (task, entry) in specification.tasks.iter().enumerate() {
            let id = self.identify("task", task, [&entry.id, &entry.name])?;
            let measured = runs.get_mut(id.text).map(|(_, measured, is_specified)| {
                *is_specified = true;
                *measured
            });
            self.list_task(id, entry, measured, listing);
            for (files, uses) in [
                (&entry.input_files, &mut listing.reads),
                (&entry.output_files, &mut listing.writes),
            ] {
                for file in files.iter().map(|file| self.name(file)) {
                    // The list of files is optional, but one that is there must be whole.
                    let bytes = match sizes.get(file.text) {
                        None if !sizes.is_empty() => {
                            return Err(file.fault(
                                "is used by a task, but is not among the workflow's files",
                            ));
                        }
                        size => size.copied().flatten(),
                    };
                    uses.push(Use { task, file, bytes });
                }
            }
        }
        let uses = listing.reads.iter().chain(&listing.writes);
        let used: HashSet<_> = uses.map(|used| used.file.text).collect();
        let ids = specification
            .files
            .iter()
            .filter_map(|file| file.id.as_ref());
        for Text(id) in ids.filter(|Text(id)| !used.contains(&**id)) {
            (listing.warnings).note("files that no task reads or writes are left out", id);
        }
        let strays = runs
            .into_values()
            .filter(|&(.., is_specified)| !is_specified)
            .map(|(id, ..)| id);
        match strays.min_by_key(|id| (id.span.start, id.text)) {
            Some(id) => Err(id.fault("is a task of the execution, but not of the specification")),
            None => Ok(()),
        }
    }
}
