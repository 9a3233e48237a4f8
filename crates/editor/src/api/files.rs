//! Opens and prints models.

use std::path::{Path, PathBuf};

use gridloom::core::text::decode;
use gridloom::exchange::{Remedy, simgrid};
use gridloom::experiment::model::{self, Document, Format, ReadOptions};
use gridloom::model::Model;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{layout, zones};
use crate::folder::{Folder, Listing, stamp};
use crate::refusal::Refusal;

/// How many of the XML files beside a platform are looked into, to find its deployments.
const MAX_CANDIDATES: usize = 50;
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
pub(super) fn files_of(
    folder: &Folder,
    path: &str,
    format: Format,
) -> Result<Vec<PathBuf>, Refusal> {
    let mut files = vec![folder.file(folder.root(), path)?];
    if format == Format::SimGrid {
        files.push(folder.file(folder.root(), model::deployment_path(&files[0]))?);
    }
    Ok(files)
}

/// What a SimGrid or GridSim file leaves open.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reading {
    pub(super) master: Option<String>,
    pub(super) deployment: Option<String>,
    mega_units: bool,
}

/// A model's file as it is on the disk.
pub(super) struct Source {
    file: PathBuf,
    bytes: Vec<u8>,
    pub(super) text: String,
    pub(super) format: Format,
}

impl Source {
    pub(super) fn read(folder: &Folder, path: &str) -> Result<Self, Refusal> {
        let file = folder.file(folder.root(), path)?;
        let bytes = folder.read_existing(&file)?;
        let text = decode(&bytes).into_owned();
        let format = Format::detect(&text);
        Ok(Self {
            file,
            bytes,
            text,
            format,
        })
    }

    /// A platform goes with the deployment that Gridloom or iSPD saves beside it, and is in
    /// iSPD's units if its speeds make no sense in SimGrid's.
    pub(super) fn usual_reading(&self, folder: &Folder) -> Reading {
        if self.format != Format::SimGrid {
            return Reading::default();
        }
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let of_ispd = self
            .file
            .with_file_name(name.replace("plataform", "application"));
        let deployment = [model::deployment_path(&self.file), of_ispd]
            .into_iter()
            .find(|file| *file != self.file && file.exists());
        let warnings = simgrid::parse(&self.text)
            .map(|parsed| parsed.warnings)
            .unwrap_or_default();
        Reading {
            master: None,
            deployment: deployment.map(|file| folder.relative(&file)),
            mega_units: warnings
                .iter()
                .any(|warning| Remedy::of(warning) == Some(Remedy::MegaUnits)),
        }
    }

    pub(super) fn parse(&self, folder: &Folder, reading: &Reading) -> Result<Document, Refusal> {
        let mut options = ReadOptions::new().with_mega_units(reading.mega_units);
        if let Some(master) = &reading.master {
            options = options.with_master(master);
        }
        if let Some(deployment) = &reading.deployment {
            let file = folder.file(folder.root(), deployment)?;
            // This holds it to the editor's limit on a file's size.
            folder.read_existing(&file)?;
            options = options.with_deployment(file);
        }
        Ok(options.read(&self.bytes[..])?)
    }
}

/// For a file that leaves something open: how to read it, and the deployments that lie beside it.
pub(super) fn choices(folder: &Folder, request: At) -> Result<Value, Refusal> {
    let source = Source::read(folder, &request.path)?;
    let deployments = match source.format {
        Format::SimGrid => Some(deployments_beside(folder, &source.file)?),
        Format::GridSim => None,
        _ => return Ok(Value::Null),
    };
    Ok(json!({ "reading": source.usual_reading(folder), "deployments": deployments }))
}

fn deployments_beside(folder: &Folder, platform: &Path) -> Result<Vec<String>, Refusal> {
    let base = platform.parent().unwrap_or(folder.root());
    let is_deployment = |path: &String| {
        Source::read(folder, path).is_ok_and(|source| {
            source.file != platform && simgrid::Deployment::parse(&source.text).is_ok()
        })
    };
    let names = folder.list(base)?.files.into_iter();
    Ok(names
        .filter(|name| Format::from_path(name) == Some(Format::SimGrid))
        .take(MAX_CANDIDATES)
        .map(|name| folder.relative(&base.join(name)))
        .filter(is_deployment)
        .collect())
}

#[derive(Deserialize)]
pub(super) struct Open {
    path: String,
    reading: Option<Reading>,
}

pub(super) fn open(folder: &Folder, request: Open) -> Result<Value, Refusal> {
    let source = Source::read(folder, &request.path)?;
    let beside = match &files_of(folder, &request.path, source.format)?[..] {
        [_, deployment] => folder.read(deployment)?,
        _ => None,
    };
    let reading = request
        .reading
        .unwrap_or_else(|| source.usual_reading(folder));
    let mut opened = for_page(source.parse(folder, &reading)?, &source.text)?;
    opened["file"] = json!({ "path": folder.relative(&source.file), "format": source.format, "stamp": stamp(&[Some(source.bytes), beside]) });
    Ok(opened)
}

fn for_page(document: Document, text: &str) -> Result<Value, Refusal> {
    let mut model = document.model;
    let items =
        model.hosts.len() + model.clusters.len() + model.internets.len() + model.links.len();
    if items > MAX_ITEMS {
        return Err(Refusal::invalid(format!(
            "this model has {items} icons and links; the editor takes up to {MAX_ITEMS}"
        )));
    }
    let has_positions = layout::complete(&mut model);
    let notes = document.warnings.to_string();
    let mut shown = json!(model);
    if document.format == Format::SimGrid {
        let zones = zones::of_hosts(text);
        for (index, host) in model.hosts.iter().enumerate() {
            shown["hosts"][index]["zones"] = json!(zones.get(&host.name));
        }
    }
    Ok(
        json!({ "model": shown, "has_positions": has_positions, "notes": notes.lines().collect::<Value>() }),
    )
}

#[derive(Deserialize)]
pub(super) struct Text {
    text: String,
}

pub(super) fn parse(request: Text) -> Result<Value, Refusal> {
    for_page(model::parse(&request.text)?, &request.text)
}

#[derive(Deserialize)]
pub(super) struct Print {
    model: Model,
    format: Format,
    has_positions: Option<bool>,
}

pub(super) fn print(mut request: Print) -> Result<Value, Refusal> {
    if request.has_positions == Some(false) {
        layout::forget(&mut request.model);
    }
    let printed = model::print(&request.model, request.format)?;
    Ok(json!({ "text": printed.text, "losses": printed.losses }))
}
