//! Pegasus's abstract workflows in XML, in versions 2 and 3.
//!
//! The schema has no attribute for a run time. The Pegasus workflow generator adds `runtime` and
//! `cores` to a job, and Pegasus itself has profiles with the keys `runtime`, `cores` and `memory`.
//! Both are read, and so is `metadata` with the key `runtime`, `cores` or `size`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gridloom_core::text::excerpt;
use gridloom_core::xml::{Document, Element};
use gridloom_core::{Diagnostic, Diagnostics};

use super::listing::{ListedTask, Listing, Name, Use, Warnings, fault, resolve};
use super::{Parsed, ReadOptions};
use crate::Error;

/// The keys of the profiles that say what a job needs, in seconds, cores and MB.
const NEEDS: [&str; 3] = ["runtime", "cores", "memory"];
/// The same needs in the terms of one execution system, where they may be formulas.
const OTHER_NEEDS: [(&str, &str); 4] = [
    ("condor", "request_cpus"),
    ("condor", "request_memory"),
    ("globus", "count"),
    ("globus", "maxmemory"),
];
const UNKNOWN_ELEMENTS: &str = "elements that a DAX does not have are passed over";

/// What the profiles of a job or an executable give for each of [`NEEDS`].
type Needs = [Option<f64>; 3];
/// A number as it is written, with its place.
type Written<'a> = (&'a str, Range<usize>);

/// Parses a DAX.
///
/// # Errors
/// If the text is not a DAX, has sub-workflows, or describes no workflow.
pub fn parse(text: &str, options: ReadOptions) -> Result<Parsed, Error> {
    let document =
        Document::parse(text).map_err(|error| Diagnostics::new(text, [Diagnostic::from(error)]))?;
    resolve(text, list(document.root()), options)
}

fn list(root: Element<'_>) -> Result<Listing<'_>, Diagnostic> {
    if !root.is("adag") {
        return Err(fault(
            format!(
                "expected a DAX, whose root is `adag`, found `{}`",
                excerpt(root.name())
            ),
            root.span(),
        ));
    }
    let mut listing = Listing {
        name: root.get("name").unwrap_or("workflow"),
        format: format!("DAX {}", excerpt(root.get("version").unwrap_or_default()))
            .trim_end()
            .to_owned(),
        ..Listing::default()
    };
    let mut executables = HashMap::new();
    for executable in root.children_named("executable") {
        let needs = needs(executable, &mut listing.warnings)?;
        executables.entry(program(executable)).or_insert(needs);
    }
    let mut sizes = HashMap::new();
    for element in root.children() {
        match &*element.name().to_ascii_lowercase() {
            "job" => list_job(element, executables.get(&program(element)), &mut listing)?,
            "child" => list_parents(element, &mut listing)?,
            "file" => sizes.extend(element.get("name").zip(size(element)?)),
            "dax" | "dag" => {
                return Err(fault(
                    "this job is a workflow in another file, which cannot be read".to_owned(),
                    element.span(),
                ));
            }
            "executable" | "transformation" | "filename" | "metadata" | "invoke" => {}
            _ => listing.warnings.note(UNKNOWN_ELEMENTS, element.name()),
        }
    }
    // A file's size is often given only once: in the list of files, or by one of its users.
    for used in listing.writes.iter().chain(&listing.reads) {
        if let Some(bytes) = used.bytes {
            sizes.entry(used.file.text).or_insert(bytes);
        }
    }
    for used in listing.writes.iter_mut().chain(&mut listing.reads) {
        used.bytes = used.bytes.or_else(|| sizes.get(used.file.text).copied());
    }
    Ok(listing)
}

fn list_parents<'a>(child: Element<'a>, listing: &mut Listing<'a>) -> Result<(), Diagnostic> {
    for parent in child.children() {
        if parent.is("parent") {
            let pair = [name(parent, "ref")?, name(child, "ref")?];
            listing.dependencies.push(pair);
        } else {
            listing.warnings.note(UNKNOWN_ELEMENTS, parent.name());
        }
    }
    Ok(())
}

/// What ties a job to its executable.
fn program(element: Element<'_>) -> [Option<&str>; 3] {
    ["namespace", "name", "version"].map(|attribute| element.get(attribute))
}

fn list_job<'a>(
    job: Element<'a>,
    executable: Option<&Needs>,
    listing: &mut Listing<'a>,
) -> Result<(), Diagnostic> {
    // As in Pegasus, an executable's profile overrides that of its job.
    let own = needs(job, &mut listing.warnings)?;
    let [run_time, cores, megabytes]: Needs =
        std::array::from_fn(|need| executable.and_then(|needs| needs[need]).or(own[need]));
    let figure = |key, of_profile: Option<f64>| match number(key, attribute(job, key))? {
        None if of_profile.is_none() => number(key, metadata(job, key)),
        stated => Ok(stated.or(of_profile)),
    };
    let task = listing.tasks.len();
    listing.tasks.push(ListedTask {
        id: name(job, "id")?,
        run_time: figure("runtime", run_time)?,
        cores: figure("cores", cores)?,
        memory: megabytes.map(|megabytes| 1e6 * megabytes),
    });

    let (mut streams, mut linked) = (Vec::new(), HashSet::new());
    for child in job.children() {
        match &*child.name().to_ascii_lowercase() {
            "uses" => match (file_name(child)?, child.get("link")) {
                (file, Some(link)) => {
                    linked.insert(file.text);
                    list_use(task, file, link, child, listing)?;
                }
                (file, None) => listing.warnings.note(
                    "files that are used with no link, as neither input nor output, are left out",
                    file.text,
                ),
            },
            "stdin" => streams.push((child, "input")),
            "stdout" | "stderr" => streams.push((child, "output")),
            "argument" | "profile" | "metadata" | "invoke" => {}
            _ => listing.warnings.note(UNKNOWN_ELEMENTS, child.name()),
        }
    }
    for (stream, link) in streams {
        let file = file_name(stream)?;
        if !linked.contains(file.text) {
            list_use(task, file, link, stream, listing)?;
        }
    }
    Ok(())
}

fn list_use<'a>(
    task: usize,
    file: Name<'a>,
    link: &str,
    element: Element<'a>,
    listing: &mut Listing<'a>,
) -> Result<(), Diagnostic> {
    let (reads, writes) = match &*link.to_ascii_lowercase() {
        "input" => (true, false),
        "output" | "checkpoint" => (false, true),
        "inout" => (true, true),
        "none" => (false, false),
        _ => {
            return Err(fault(
                format!(
                    "expected a link of input, output, inout, checkpoint or none, found `{}`",
                    excerpt(link)
                ),
                element.span_of("link"),
            ));
        }
    };
    let bytes = size(element)?;
    let used = || Use {
        task,
        file: file.clone(),
        bytes,
    };
    listing.reads.extend(reads.then(used));
    listing.writes.extend(writes.then(used));
    Ok(())
}

fn needs(element: Element<'_>, warnings: &mut Warnings) -> Result<Needs, Diagnostic> {
    for (namespace, key) in OTHER_NEEDS {
        if profile(element, namespace, key).is_some() {
            warnings.note(
                "cores and memory are read from Pegasus's own profiles, and not from those for HTCondor or Globus",
                element.get("id").or(element.get("name")).unwrap_or(key),
            );
            break;
        }
    }
    let [run_time, cores, memory] = NEEDS.map(|key| number(key, profile(element, "pegasus", key)));
    Ok([run_time?, cores?, memory?])
}

fn size(file: Element<'_>) -> Result<Option<f64>, Diagnostic> {
    let written = attribute(file, "size")
        .or_else(|| metadata(file, "size"))
        .or_else(|| profile(file, "stat", "size"));
    number("size", written)
}

/// Version 3 renamed the attribute.
fn file_name(element: Element<'_>) -> Result<Name<'_>, Diagnostic> {
    name(element, element.get("name").map_or("file", |_| "name"))
}

fn name<'a>(element: Element<'a>, key: &str) -> Result<Name<'a>, Diagnostic> {
    let (text, span) = attribute(element, key).ok_or_else(|| {
        fault(
            format!("`{}` needs the attribute `{key}`", element.name()),
            element.span(),
        )
    })?;
    Ok(Name { text, span })
}

fn attribute<'a>(element: Element<'a>, key: &str) -> Option<Written<'a>> {
    Some((element.get(key)?, element.span_of(key)))
}

fn has(element: Element<'_>, attribute: &str, value: &str) -> bool {
    (element.get(attribute)).is_some_and(|text| text.eq_ignore_ascii_case(value))
}

fn metadata<'a>(element: Element<'a>, key: &str) -> Option<Written<'a>> {
    let mut all = element.children_named("metadata");
    all.find(|it| has(*it, "key", key))?.texts().next()
}

fn profile<'a>(element: Element<'a>, namespace: &str, key: &str) -> Option<Written<'a>> {
    let mut all = element.children_named("profile");
    let found = all.find(|it| has(*it, "namespace", namespace) && has(*it, "key", key));
    found?.texts().next()
}

fn number(key: &str, written: Option<Written<'_>>) -> Result<Option<f64>, Diagnostic> {
    let parse = |(text, span): Written<'_>| {
        text.trim().parse().map_err(|_| {
            fault(
                format!("expected a number for `{key}`, found `{}`", excerpt(text)),
                span,
            )
        })
    };
    written.map(parse).transpose()
}
