//! Pegasus's abstract workflows in XML, in versions 2 and 3.
//!
//! The schema has no run times or sizes. They are read where the Pegasus workflow generator and
//! Pegasus itself put them: in an attribute, a `profile` or a `metadata` element called `runtime`,
//! `cores` or `size`.

use gridloom_core::text::excerpt;
use gridloom_core::xml::{Document, Element};
use gridloom_core::{Diagnostic, Diagnostics};

use super::listing::{ListedTask, Listing, Name, Use, fault, resolve};
use super::{Parsed, ReadOptions};
use crate::Error;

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
    for element in root.children() {
        if element.is("job") {
            list_job(element, &mut listing)?;
        } else if element.is("child") {
            for parent in element.children_named("parent") {
                listing
                    .dependencies
                    .push([name(parent, "ref")?, name(element, "ref")?]);
            }
        } else if element.is("dax") || element.is("dag") {
            return Err(fault(
                "this job is a workflow in another file, which cannot be read".to_owned(),
                element.span(),
            ));
        }
    }
    Ok(listing)
}

fn list_job<'a>(job: Element<'a>, listing: &mut Listing<'a>) -> Result<(), Diagnostic> {
    let task = listing.tasks.len();
    listing.tasks.push(ListedTask {
        id: name(job, "id")?,
        run_time: number(job, "runtime")?,
        cores: number(job, "cores")?,
        memory: None,
    });
    for uses in job.children_named("uses") {
        // Version 3 renamed the attribute.
        let file = name(
            uses,
            if uses.get("name").is_some() {
                "name"
            } else {
                "file"
            },
        )?;
        let (reads, writes) = match &*uses.get("link").unwrap_or("none").to_ascii_lowercase() {
            "input" => (true, false),
            "output" | "checkpoint" => (false, true),
            "inout" => (true, true),
            "none" => (false, false),
            other => {
                return Err(fault(
                    format!(
                        "expected a link of input, output, inout, checkpoint or none, found `{}`",
                        excerpt(other)
                    ),
                    uses.span_of("link"),
                ));
            }
        };
        let bytes = number(uses, "size")?;
        let used = || Use {
            task,
            file: file.clone(),
            bytes,
        };
        listing.reads.extend(reads.then(used));
        listing.writes.extend(writes.then(used));
    }
    Ok(())
}

fn name<'a>(element: Element<'a>, attribute: &str) -> Result<Name<'a>, Diagnostic> {
    let text = element.get(attribute).ok_or_else(|| {
        fault(
            format!("`{}` needs the attribute `{attribute}`", element.name()),
            element.span(),
        )
    })?;
    Ok(Name {
        text: text.trim(),
        span: element.span_of(attribute),
    })
}

/// The attribute `key`, or else the text of a child that has this key.
fn number(element: Element<'_>, key: &str) -> Result<Option<f64>, Diagnostic> {
    let attribute = element.get(key).map(|text| (text, element.span_of(key)));
    let child = || {
        element
            .children()
            .find(|child| child.get("key") == Some(key))?
            .texts()
            .next()
    };
    let parse = |(text, span): (&str, _)| {
        text.trim().parse().map_err(|_| {
            fault(
                format!("expected a number for `{key}`, found `{}`", excerpt(text)),
                span,
            )
        })
    };
    attribute.or_else(child).map(parse).transpose()
}
