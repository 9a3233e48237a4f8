//! Opens, saves and prints models.

use std::path::PathBuf;

use gridloom::experiment::model::{self, Document, Format, ReadOptions};
use gridloom::model::Model;
use serde::Deserialize;
use serde_json::{Value, json};

use super::layout;
use crate::folder::{Folder, Listing, stamp};
use crate::refusal::Refusal;

/// Past this many icons and links, a browser is too slow to be of use.
const MAX_ITEMS: usize = 20_000;

#[derive(Deserialize)]
pub(super) struct At {
    pub(super) path: String,
}

pub(super) fn list(folder: &Folder, request: At) -> Result<Listing, Refusal> {
    folder.list(&folder.resolve(folder.root(), request.path)?)
}

/// The file at `path`, and for SimGrid the deployment beside it.
fn files_of(folder: &Folder, path: &str, format: Format) -> Result<Vec<PathBuf>, Refusal> {
    let mut files = vec![folder.file(folder.root(), path)?];
    if format == Format::SimGrid {
        files.push(folder.file(folder.root(), model::deployment_path(&files[0]))?);
    }
    Ok(files)
}

pub(super) fn open(folder: &Folder, request: At) -> Result<Value, Refusal> {
    let file = folder.file(folder.root(), &request.path)?;
    let bytes = folder.read_existing(&file)?;
    let format = Format::detect(&gridloom::core::text::read_to_string(
        &bytes[..],
        u64::MAX - 1,
    )?);
    let mut options = ReadOptions::new();
    let mut deployment = None;
    if let [_, beside] = &files_of(folder, &request.path, format)?[..] {
        deployment = folder.read(beside)?;
        if deployment.is_some() {
            options = options.with_deployment(beside);
        }
    }
    let mut opened = for_page(options.read(&bytes[..])?)?;
    opened["file"] = json!({ "path": folder.relative(&file), "format": format, "stamp": stamp(&[Some(bytes), deployment]) });
    Ok(opened)
}

fn for_page(document: Document) -> Result<Value, Refusal> {
    let mut model = document.model;
    let items =
        model.hosts.len() + model.clusters.len() + model.internets.len() + model.links.len();
    if items > MAX_ITEMS {
        return Err(Refusal::invalid(format!(
            "this model has {items} icons and links; the editor takes up to {MAX_ITEMS}"
        )));
    }
    layout::complete(&mut model);
    let notes = document.warnings.to_string();
    Ok(json!({ "model": model, "notes": notes.lines().collect::<Value>() }))
}

#[derive(Deserialize)]
pub(super) struct Text {
    text: String,
}

pub(super) fn parse(request: Text) -> Result<Value, Refusal> {
    for_page(model::parse(&request.text)?)
}

#[derive(Deserialize)]
pub(super) struct Print {
    model: Model,
    format: Format,
}

pub(super) fn print(request: Print) -> Result<Value, Refusal> {
    let printed = model::print(&request.model, request.format)?;
    Ok(json!({ "text": printed.text, "losses": printed.losses }))
}

#[derive(Deserialize)]
pub(super) struct Save {
    model: Model,
    /// The file that the model's own paths start from.
    from: Option<String>,
    path: String,
    format: Format,
    stamp: Option<String>,
    #[serde(default)]
    accepted_losses: Vec<String>,
}

pub(super) fn save(folder: &Folder, request: Save) -> Result<Value, Refusal> {
    let Save { format, .. } = request;
    let files = files_of(folder, &request.path, format)?;
    let path = folder.relative(&files[0]);
    let mut model = request.model.clone();
    model::rebase(
        &mut model,
        &folder.base_of(request.from.as_deref())?,
        &folder.base_of(Some(&path))?,
    );

    let printed = model::print(&model, format)?;
    if let Err(error) = model::parse(&printed.text) {
        let cause = Refusal::from(error);
        return Err(Refusal::invalid(format!(
            "not saved, because the file would not open again; {}",
            cause.message()
        )));
    }
    let is_own_file = request.from.as_ref() == Some(&path);
    let mut losses = printed.losses;
    if is_own_file
        && folder
            .read(&files[0])?
            .is_some_and(|old| drops_comments(&old, &printed.text, format))
    {
        losses.push("the comments in the file are dropped".to_owned());
    }
    if !losses
        .iter()
        .all(|loss| request.accepted_losses.contains(loss))
    {
        return Err(Refusal::conflict(
            "saving would lose something",
            "losses",
            losses.into(),
        ));
    }
    let stamp = folder.replace(&files, request.stamp.as_deref(), || {
        Ok(model::save(&model, &files[0], format).map(drop)?)
    })?;
    Ok(json!({
        "file": { "path": path, "format": format, "stamp": stamp },
        // A copy that lacks something must not pass for the saved work.
        "is_export": !losses.is_empty() && !is_own_file,
        "model": (model != request.model).then_some(model),
    }))
}

/// Whether `old` has a comment that `new` lacks. A doubtful case only costs a question.
fn drops_comments(old: &[u8], new: &str, format: Format) -> bool {
    let marker = match format {
        Format::Iconic | Format::Queueing => "#",
        Format::GridSim => "//",
        _ => "<!--",
    };
    let old = String::from_utf8_lossy(old);
    // Within a word, as in the node `rack#2`, the marker starts no comment.
    let starts_word = |line: &str, at: usize| !line[..at].ends_with(char::is_alphanumeric);
    old.lines().any(|line| {
        let comment = line
            .match_indices(marker)
            .find(|(at, _)| starts_word(line, *at));
        comment.is_some_and(|(at, _)| !new.contains(line[at..].trim_end()))
    })
}
