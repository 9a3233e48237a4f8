//! Saves a model, once the user has agreed to whatever that would lose.

use gridloom::core::text::decode;
use gridloom::exchange::simgrid;
use gridloom::experiment::model::{self, Format, Language, WriteOptions};
use gridloom::model::Model;
use serde::Deserialize;
use serde_json::{Value, json};

use super::files::{Reading, Source, files_of};
use super::layout;
use crate::folder::Folder;
use crate::refusal::Refusal;

#[derive(Deserialize)]
pub(super) struct Request {
    model: Model,
    /// False if all its positions are the editor's own layout, which need not be kept.
    has_positions: Option<bool>,
    /// The file that was opened, which the model's own paths start from.
    from: Option<String>,
    /// How that file was read.
    reading: Option<Reading>,
    path: String,
    format: Format,
    stamp: Option<String>,
    #[serde(default)]
    accepted_losses: Vec<String>,
}

pub(super) fn save(folder: &Folder, request: Request) -> Result<Value, Refusal> {
    let Request { format, .. } = request;
    let files = files_of(folder, &request.path, format)?;
    let path = folder.relative(&files[0]);
    let mut rebased = request.model.clone();
    model::rebase(
        &mut rebased,
        &folder.base_of(request.from.as_deref())?,
        &folder.base_of(Some(&path))?,
    );
    let mut model = rebased.clone();
    // An `.imsx` file must have positions.
    if request.has_positions == Some(false) && format != Format::Imsx {
        layout::forget(&mut model);
    }

    let is_own_file = request.from.as_ref() == Some(&path);
    let old = is_own_file
        .then(|| Source::read(folder, &path).ok())
        .flatten();
    let options = WriteOptions::new(format)
        .with_language(old.as_ref().map_or(Language::English, language_of));
    let printed = options.print(&model)?;
    let read_back = model::parse(&printed.text).map_err(|error| {
        Refusal::invalid(format!(
            "not saved, because the file would not open again; {}",
            Refusal::from(error).message()
        ))
    })?;
    let mut losses = match format {
        // A printed platform counts its deployment as lost, and a saved one has it.
        Format::SimGrid => simgrid::print(&model)?.losses,
        _ => printed.losses,
    };
    if let Some(old) = old {
        let reading = request.reading.unwrap_or_else(|| old.usual_reading(folder));
        let deployment = files.get(1).filter(|file| file.exists());
        // A file that no longer reads was changed elsewhere, which the stamp will show.
        if let Ok(document) = old.parse(folder, &reading) {
            if read_back.model == model {
                // The model is kept whole. What the other program lacks is news only the first time.
                let known = options
                    .print(&document.model)
                    .map(|printed| printed.losses)
                    .unwrap_or_default();
                losses.retain(|loss| !known.contains(loss));
            }
            losses.splice(..0, document.losses().iter().cloned());
        }
        if drops_comments(&old.text, &printed.text, comment_marker(old.format)) {
            losses.push(COMMENTS_DROPPED.to_owned());
        }
        if let Some(file) = deployment {
            let name = folder.relative(file);
            if reading.deployment.as_ref() != Some(&name) || reading.master.is_some() {
                losses.push(format!(
                    "{name} is replaced, though the model was not read from it"
                ));
            } else if drops_comments(&decode(&folder.read_existing(file)?), "", "<!--") {
                losses.push(format!("the comments in {name} are dropped"));
            }
        }
    }
    require_consent(&losses, &request.accepted_losses)?;
    let stamp = folder.replace(&files, request.stamp.as_deref(), || {
        Ok(options.save(&model, &files[0]).map(drop)?)
    })?;
    Ok(json!({
        "file": { "path": path, "format": format, "stamp": stamp },
        // A copy that lacks something must not pass for the saved work.
        "is_export": !losses.is_empty() && !is_own_file,
        "model": (rebased != request.model).then_some(rebased),
    }))
}

pub(super) fn require_consent(losses: &[String], accepted: &[String]) -> Result<(), Refusal> {
    match losses.iter().all(|loss| accepted.contains(loss)) {
        true => Ok(()),
        false => Err(Refusal::conflict(
            "saving would lose something",
            "losses",
            losses.into(),
        )),
    }
}

/// iSPD reads only Portuguese keywords, so a file that has them keeps them.
fn language_of(source: &Source) -> Language {
    let starts = ["MAQ", "REDE", "CARGA", "MODELO"];
    let mut first_words = source
        .text
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    match first_words.any(|word| starts.iter().any(|start| word.eq_ignore_ascii_case(start))) {
        true => Language::Portuguese,
        false => Language::English,
    }
}

pub(super) const COMMENTS_DROPPED: &str = "the comments in the file are dropped";

fn comment_marker(format: Format) -> &'static str {
    match format {
        Format::Iconic | Format::Queueing => "#",
        Format::GridSim => "//",
        _ => "<!--",
    }
}

/// Whether `old` has a comment that `new` lacks. A doubtful case only costs a question.
pub(super) fn drops_comments(old: &str, new: &str, marker: &str) -> bool {
    old.split(['\n', '\r']).any(|line| {
        let starts_comment = |&(at, _): &(usize, &str)| {
            let (before, after) = (&line[..at], &line[at + marker.len()..]);
            let is_node = before.ends_with(|c: char| !c.is_whitespace())
                && after.starts_with(|c: char| c.is_ascii_digit());
            let is_quoted = before.matches('"').count() % 2 == 1;
            !(is_quoted || (is_node && marker == "#"))
        };
        let comment = line.match_indices(marker).find(starts_comment);
        comment.is_some_and(|(at, _)| !new.contains(line[at..].trim_end()))
    })
}
