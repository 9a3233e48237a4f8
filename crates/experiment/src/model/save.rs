//! Writes a model in any format.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gridloom_core::files::{FileSet, is_standard_stream, is_stream};
use gridloom_core::output::OutputFile;
use gridloom_core::units::format_count;
use gridloom_exchange::{gridsim, imsx, simgrid};
use gridloom_model::{Field, Language, Load, Model, Platform, Printed, Problem, Subject};
use serde::Serialize;

use super::open::read_file;
use super::{Document, Error, Format};
use crate::files::{folder_of, way_between};

const NO_DEPLOYMENT: &str = "the slaves, the policies and the load are in the deployment, which is only written beside a file";

/// In a format without given routes, each one becomes several links and internet nodes.
const MAX_ROUTES_AS_LINKS: usize = 100_000;

const NOT_FOR_ISPD: &str = "iSPD cannot read this text: the model needs the extensions of `VERSION 1`; convert it to `.imsx` for iSPD";

/// `model` as text, with what `format` cannot hold.
///
/// # Errors
/// If the format is SimGrid's or GridSim's and the model has errors, or if the model is too large for the format.
pub fn print(model: &Model, format: Format) -> Result<Printed, Error> {
    WriteOptions::new(format).print(model)
}

/// Writes `model` to `path`, whole or not at all. `-` is standard output. A SimGrid platform comes
/// with a second file, at [`deployment_path`], which is replaced if it exists.
///
/// # Errors
/// As for [`print()`], or if the file cannot be written.
pub fn save(model: &Model, path: impl AsRef<Path>, format: Format) -> Result<Saved, Error> {
    WriteOptions::new(format).save(model, path)
}

/// What saving a model did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Saved {
    /// The format that was written.
    pub format: Format,
    /// The file, and for SimGrid the deployment file beside it.
    pub files: Vec<PathBuf>,
    /// The deployment file, if there was one already.
    pub replaced_deployment: Option<PathBuf>,
    /// One sentence for each kind of thing that was dropped or changed. After a conversion, what
    /// was lost in reading comes first.
    pub losses: Vec<String>,
}

/// How a model is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WriteOptions {
    format: Format,
    language: Language,
    replace_deployment: bool,
}

impl WriteOptions {
    /// In `format`, with English keywords if it has any.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            language: Language::English,
            replace_deployment: false,
        }
    }

    /// Sets the keywords of iconic and queueing text. iSPD itself reads only Portuguese.
    #[must_use]
    pub fn with_language(mut self, language: Language) -> Self {
        self.language = language;
        self
    }

    /// Lets [`convert`](Self::convert) replace a SimGrid deployment that Gridloom did not write.
    #[must_use]
    pub fn with_replace_deployment(mut self, replace: bool) -> Self {
        self.replace_deployment = replace;
        self
    }

    /// The second file that is written beside `path`, if the format has one.
    pub fn companion(&self, path: &Path) -> Option<PathBuf> {
        (self.format == Format::SimGrid && !is_stream(path)).then(|| deployment_path(path))
    }

    /// As [`print()`], with these settings.
    ///
    /// # Errors
    /// If the format is SimGrid's or GridSim's and the model has errors, or if the model is too large for the format.
    pub fn print(&self, model: &Model) -> Result<Printed, Error> {
        let (mut printed, deployment) = self.texts(model)?;
        printed
            .losses
            .extend(deployment.map(|_| NO_DEPLOYMENT.to_owned()));
        Ok(printed)
    }

    /// As [`save`], with these settings.
    ///
    /// # Errors
    /// As for [`print`](Self::print), or if a file cannot be written.
    pub fn save(&self, model: &Model, path: impl AsRef<Path>) -> Result<Saved, Error> {
        let (path, (mut printed, deployment)) = (path.as_ref(), self.texts(model)?);
        let mut files = vec![(path.to_owned(), printed.text)];
        match (self.companion(path), deployment) {
            (Some(companion), Some(text)) => files.push((companion, text)),
            (None, Some(_)) => printed.losses.push(NO_DEPLOYMENT.to_owned()),
            (_, None) => {}
        }
        let replaced_deployment = self.companion(path).filter(|file| file.exists());

        let stage = |(path, text): &(PathBuf, String)| {
            let mut file = OutputFile::create(path)?;
            file.write_all(text.as_bytes())?;
            file.flush().map(|()| file)
        };
        let staged: Vec<_> = files
            .iter()
            .map(stage)
            .collect::<Result<_, _>>()
            .map_err(Error::Write)?;
        staged
            .into_iter()
            .try_for_each(OutputFile::commit)
            .map_err(Error::Write)?;
        Ok(Saved {
            format: self.format,
            files: files.into_iter().map(|(path, _)| path).collect(),
            replaced_deployment,
            losses: printed.losses,
        })
    }

    /// Saves the model of `document`, with its relative paths made to start at the new file.
    ///
    /// # Errors
    /// As for [`save`](Self::save); a model's errors come with their places in its text. Nothing is
    /// written if that would replace a file that the model names, or someone else's deployment.
    pub fn convert(&self, document: &Document, path: impl AsRef<Path>) -> Result<Saved, Error> {
        let path = path.as_ref();
        let files = FileSet::new().with_inputs(document.named_files());
        let files = files
            .with_outputs([path])
            .with_outputs(self.companion(path));
        files
            .check()
            .map_err(|conflict| Error::Write(io::Error::other(conflict)))?;
        if let Some(file) = self.companion(path)
            && !self.replace_deployment
            && file.exists()
            && !(file.is_file() && read_file(&file).is_ok_and(|text| is_own_deployment(&text)))
        {
            let cause = format!(
                "{} exists already, and is not as Gridloom writes a deployment",
                file.display()
            );
            let cause = io::Error::new(io::ErrorKind::AlreadyExists, cause);
            return Err(Error::Write(cause));
        }
        let mut model = document.model.clone();
        if !is_standard_stream(path) {
            rebase(&mut model, &document.resolve(""), folder_of(path));
        }
        let mut saved = self.save(&model, path).map_err(|error| match error {
            Error::Model(error) => document.locate(&error.problems).into(),
            other => other,
        })?;
        saved.losses.splice(..0, document.losses().iter().cloned());
        Ok(saved)
    }

    /// The text, and that of a SimGrid deployment.
    fn texts(&self, model: &Model) -> Result<(Printed, Option<String>), Error> {
        if !matches!(self.format, Format::Iconic | Format::SimGrid)
            && model.routes.len() > MAX_ROUTES_AS_LINKS
        {
            let message = format!(
                "the {} format has no routes, and the model has more than the limit of {} to spell out as links",
                self.format,
                format_count(MAX_ROUTES_AS_LINKS as u64)
            );
            return Err(Error::Model(
                Problem::error(model, Subject::Model, Field::Count, message).into(),
            ));
        }
        let printed = match self.format {
            Format::Iconic => {
                let text = gridloom_iconic::print_in(model, self.language);
                // Portuguese keywords are only ever asked for on iSPD's behalf.
                let unreadable = self.language == Language::Portuguese && text.starts_with("VERS");
                Printed::new(
                    text,
                    Vec::from_iter(unreadable.then(|| NOT_FOR_ISPD.to_owned())),
                )
            }
            Format::Queueing => {
                let mut printed = gridloom_queueing::print_in(model, self.language);
                // Routes may cross a cluster's switch, but not the head that it has been given.
                if model.clusters.iter().any(|cluster| !cluster.head)
                    && Platform::new(model).is_ok()
                    && let Ok(parsed) = gridloom_queueing::parse(&printed.text)
                    && let Err(error) = Platform::new(&parsed.model)
                {
                    printed
                        .losses
                        .push(format!("the result cannot run: {error}"));
                }
                printed
            }
            Format::Imsx => imsx::print(model),
            Format::GridSim => gridsim::print(model)?,
            Format::SimGrid => {
                let files = simgrid::print(model)?;
                return Ok((
                    Printed::new(files.platform, files.losses),
                    Some(files.deployment),
                ));
            }
        };
        Ok((printed, None))
    }
}

/// Whether every line is one that we write, and every master has the policy that only we give it.
/// The files of the first release bear no other mark.
fn is_own_deployment(text: &str) -> bool {
    const STARTS: [&str; 8] = [
        "<?xml version='1.0'?>",
        "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">",
        "<platform version=\"4.1\"",
        "    <actor host=",
        "        <argument value=",
        "        <prop id=\"policy\" ",
        "    </actor>",
        "</platform>",
    ];
    let count = |part| text.matches(part).count();
    let is_ours = |line: &str| STARTS.iter().any(|start| line.starts_with(start));
    let masters = count("function=\"master\">");
    text.starts_with(STARTS[0])
        && text.lines().all(is_ours)
        && count("<") == text.lines().count()
        && count("<prop ") == masters
        && count("<actor ") == masters + count("function=\"worker\"/>")
}

impl Document {
    /// The files that the model names and that exist: its trace, and its masters' rule files.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let masters = self.model.hosts.iter().flat_map(|host| &host.master);
        let policies = masters.flat_map(|master| &master.policy);
        let heads = self
            .model
            .clusters
            .iter()
            .flat_map(|cluster| &cluster.policy);
        let trace = match &self.model.load {
            Some(Load::Trace(trace)) => Some(&trace.path),
            _ => None,
        };
        let names: BTreeSet<_> = policies.chain(heads).chain(trace).collect();
        // In a model, `-` is a file's name.
        let paths = names
            .into_iter()
            .map(|name| self.resolve(if name == "-" { "./-" } else { name }));
        paths.filter(|path| path.is_file()).collect()
    }
}

/// Where the deployment of a SimGrid platform is saved: `a.xml` has `a_deployment.xml`.
pub fn deployment_path(platform: &Path) -> PathBuf {
    let mut name = platform.file_stem().unwrap_or_default().to_owned();
    name.push("_deployment.xml");
    platform.with_file_name(name)
}

/// Makes the paths in `model`, which start at the folder `from`, start at the folder `to`.
/// Nothing changes if either folder does not exist.
pub fn rebase(model: &mut Model, from: &Path, to: &Path) {
    let Some(way_back) = way_between(to, from).filter(|way| !way.as_os_str().is_empty()) else {
        return;
    };
    let masters = model
        .hosts
        .iter_mut()
        .flat_map(|host| &mut host.master)
        .flat_map(|master| &mut master.policy);
    let heads = model
        .clusters
        .iter_mut()
        .flat_map(|cluster| &mut cluster.policy);
    // A policy with an extension is a rule file.
    let rule_files = masters
        .chain(heads)
        .filter(|policy| Path::new(policy).extension().is_some());
    let trace = match &mut model.load {
        Some(Load::Trace(trace)) => Some(&mut trace.path),
        _ => None,
    };
    for path in rule_files.chain(trace) {
        *path = way_back.join(&path).to_string_lossy().into_owned();
    }
}
