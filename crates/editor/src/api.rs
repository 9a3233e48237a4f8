//! What the page can ask for. Each call takes one JSON object and gives one JSON value. The page
//! and the server are released together, so these calls are private to them.

mod check;
mod files;
mod inputs;
mod layout;
mod outcome;
mod rules;
mod runs;
mod save;
mod work;
mod zones;

use axum::http::StatusCode;
use gridloom::experiment::model::Format;
use gridloom::policy::rules::Scope;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::refusal::Refusal;

#[derive(Debug)]
pub(crate) struct Api {
    pub(crate) folder: Folder,
    pub(crate) runs: runs::Runs,
    first_file: Option<String>,
}

impl Api {
    pub(crate) fn new(folder: Folder, first_file: Option<String>) -> Self {
        Self {
            folder,
            runs: runs::Runs::default(),
            first_file,
        }
    }

    pub(crate) fn call(&self, name: &str, body: &[u8]) -> Result<String, Refusal> {
        let (folder, runs) = (&self.folder, &self.runs);
        match name {
            "session" => Ok(self.session().to_string()),
            "list" => with(body, |request| files::list(folder, request)),
            "choices" => with(body, |request| files::choices(folder, request)),
            "open" => with(body, |request| files::open(folder, request)),
            "save" => with(body, |request| save::save(folder, request)),
            "parse" => with(body, files::parse),
            "print" => with(body, files::print),
            "layout" => with(body, layout::arrange),
            "check" => with(body, |request| check::check(folder, request)),
            "policies" => with(body, |request| rules::policies(folder, request)),
            "rules/print" => with(body, rules::print),
            "rules/open" => with(body, |request| rules::open(folder, request)),
            "rules/save" => with(body, |request| rules::save(folder, request)),
            "runs/start" => with(body, |request| runs.start(folder, request)),
            "runs/status" => with(body, |request| runs.status(request)),
            "runs/changed" => with(body, |request| runs.changed(folder, request)),
            "runs/cancel" => with(body, |request| runs.cancel(request)),
            _ => Err(Refusal::new(StatusCode::NOT_FOUND, "there is no such call")),
        }
    }

    fn session(&self) -> Value {
        let formats = Format::ALL.iter().map(|format| {
            let title = match format {
                Format::Iconic => "Iconic text, which holds everything",
                Format::Queueing => "Queueing text",
                Format::Imsx => "iSPD (.imsx)",
                Format::SimGrid => "SimGrid platform",
                Format::GridSim => "GridSim source",
                _ => format.name(),
            };
            json!({ "name": format, "title": title, "extension": format.extension() })
        });
        let variables = [("task", Scope::Task), ("resource", Scope::Resource)].into_iter().flat_map(|(name, scope)| {
            scope.variables().map(move |variable| json!({ "name": variable.to_string(), "scope": name, "description": variable.meaning() }))
        });
        let is_new = self
            .first_file
            .as_ref()
            .filter(|file| !self.folder.root().join(file).exists());
        let new_file = is_new.map(|path| json!({ "path": path, "format": Format::from_path(path).unwrap_or(Format::Iconic), "stamp": null }));
        json!({
            "folder": self.folder.root().to_string_lossy(),
            "file": self.first_file,
            "new_file": new_file,
            "formats": formats.collect::<Value>(),
            "variables": variables.collect::<Value>(),
        })
    }
}

fn with<Request: DeserializeOwned, Answer: Serialize>(
    body: &[u8],
    call: impl FnOnce(Request) -> Result<Answer, Refusal>,
) -> Result<String, Refusal> {
    // Going through a `Value` keeps places in the JSON, which mean nothing to the user, out of
    // messages about a bad law.
    let request = serde_json::from_value(serde_json::from_slice::<Value>(body)?)?;
    Ok(serde_json::to_string(&call(request)?)?)
}
