//! Reads a model, whatever its format.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use gridloom_core::text::read_to_string;
use gridloom_core::{Diagnostic, Diagnostics, files};
use gridloom_exchange::simgrid::{self, Deployment};
use gridloom_exchange::{gridsim, imsx};
use gridloom_model::limits::MAX_TEXT_BYTES;
use gridloom_model::{Model, Parsed, Platform, Problem};

use super::{Error, Format};

/// Opens the model in a file of any format and encoding. `-` is standard input.
///
/// # Errors
/// If the file cannot be read, or its text cannot be understood.
pub fn open(path: impl AsRef<Path>) -> Result<Document, Error> {
    ReadOptions::new().open(path)
}

/// Reads the model in a text of any format.
///
/// # Errors
/// If the text cannot be understood.
pub fn parse(text: &str) -> Result<Document, Error> {
    ReadOptions::new().parse(text)
}

/// What a SimGrid or GridSim file does not say. Other formats need none of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    master: Option<String>,
    deployment: Option<PathBuf>,
    mega_units: bool,
}

impl ReadOptions {
    /// No options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this host the master of all the others.
    #[must_use]
    pub fn with_master(mut self, host: impl Into<String>) -> Self {
        self.master = Some(host.into());
        self
    }

    /// Takes the masters, their slaves and their tasks from this SimGrid deployment file.
    #[must_use]
    pub fn with_deployment(mut self, path: impl Into<PathBuf>) -> Self {
        self.deployment = Some(path.into());
        self
    }

    /// Reads a SimGrid file's bare numbers as MFlop and Mbit, as iSPD writes them.
    #[must_use]
    pub fn with_mega_units(mut self, mega_units: bool) -> Self {
        self.mega_units = mega_units;
        self
    }

    /// As [`open`], with these options.
    ///
    /// # Errors
    /// If a file cannot be read, or its text cannot be understood.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Document, Error> {
        let path = path.as_ref();
        self.understand(&read_file(path)?, Some(path))
    }

    /// Reads the model in bytes of any format and encoding.
    ///
    /// # Errors
    /// If reading fails, or the text cannot be understood.
    pub fn read(&self, reader: impl BufRead) -> Result<Document, Error> {
        let text = read_to_string(reader, MAX_TEXT_BYTES);
        self.parse(&text.map_err(|cause| Error::Io {
            path: "-".into(),
            cause,
        })?)
    }

    /// As [`parse`], with these options.
    ///
    /// # Errors
    /// If the text cannot be understood.
    pub fn parse(&self, text: &str) -> Result<Document, Error> {
        self.understand(text, None)
    }

    fn simgrid(&self) -> Result<simgrid::ReadOptions, Error> {
        let mut import = simgrid::ReadOptions::new().with_mega_units(self.mega_units);
        if let Some(master) = &self.master {
            import = import.with_master(master);
        }
        if let Some(path) = &self.deployment {
            let deployment =
                Deployment::parse(&read_file(path)?).map_err(|error| error.with_path(path))?;
            import = import.with_deployment(deployment.with_path(path));
        }
        Ok(import)
    }

    fn understand(&self, text: &str, path: Option<&Path>) -> Result<Document, Error> {
        let named = |diagnostics: Diagnostics| match path {
            // A deployment's errors already name their own file.
            Some(path) if diagnostics.path().is_none() => diagnostics.with_path(path),
            _ => diagnostics,
        };
        if let Some(what) = not_a_model(text) {
            let error = Diagnostic::error(format!("expected a model, found {what}"));
            return Err(named(Diagnostics::new("", [error])).into());
        }
        let format = Format::detect(text);
        let parsed = match format {
            Format::Imsx => imsx::parse(text),
            Format::Queueing => gridloom_queueing::parse(text),
            Format::Iconic => gridloom_iconic::parse(text),
            Format::SimGrid => self.simgrid()?.parse(text),
            Format::GridSim => match &self.master {
                Some(master) => gridsim::parse_with_master(text, master),
                None => gridsim::parse(text),
            },
        };
        let mut source = parsed.map_err(named)?;
        source.warnings = named(source.warnings);
        let unused = [
            (
                self.master.is_some() && format != Format::GridSim,
                "a master",
            ),
            (self.deployment.is_some(), "a deployment"),
            (self.mega_units, "mega-units"),
        ];
        for (_, option) in unused
            .into_iter()
            .filter(|option| option.0 && format != Format::SimGrid)
        {
            source.warnings.push(Diagnostic::warning(format!(
                "the choice of {option} does not apply to the {format} format, and is ignored"
            )));
        }
        Ok(Document {
            model: std::mem::take(&mut source.model),
            format,
            warnings: source.warnings.clone(),
            source,
        })
    }
}

pub(super) fn read_file(path: &Path) -> Result<String, Error> {
    let text = files::open(path).and_then(|input| read_to_string(input, MAX_TEXT_BYTES));
    text.map_err(|cause| Error::Io {
        path: path.to_owned(),
        cause,
    })
}

/// What a text is, if it is something that is easily given in place of a model.
fn not_a_model(text: &str) -> Option<&'static str> {
    let start = &text[..text.floor_char_boundary(512)];
    if start.starts_with("¬í\0") {
        Some("iSPD's old `.ims` format; open it in iSPD and save it as `.imsx`")
    } else if start.contains('\0') {
        Some("binary data")
    } else if start.trim_start().starts_with(';') {
        Some("what looks like an SWF trace")
    } else {
        None
    }
}

/// A model that was read, with the text that it came from. It has not been checked.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Document {
    /// The model.
    pub model: Model,
    /// The format that it was in.
    pub format: Format,
    /// What the reader has to say about the text.
    pub warnings: Diagnostics,
    /// Knows where each value stands in the text.
    source: Parsed,
}

impl Document {
    /// Checks the model. Returns its platform, and every warning about the text or the model.
    ///
    /// # Errors
    /// Everything that is wrong with the model, each at its place in the text.
    pub fn check(&self) -> Result<(Platform, Diagnostics), Diagnostics> {
        self.locate_all(Platform::new(&self.model))
    }

    /// As [`check`](Self::check), for a model that is to be described or converted and not run. It
    /// needs no master, so a SimGrid platform of one host, or one without routes, passes.
    ///
    /// # Errors
    /// Everything else that is wrong with the model, each at its place in the text.
    pub fn check_allowing_no_master(&self) -> Result<(Platform, Diagnostics), Diagnostics> {
        self.locate_all(Platform::allowing_no_master(&self.model))
    }

    fn locate_all(
        &self,
        checked: Result<Platform, gridloom_model::Error>,
    ) -> Result<(Platform, Diagnostics), Diagnostics> {
        let platform = checked.map_err(|error| self.locate(&error.problems))?;
        let warnings = self.locate(platform.warnings());
        Ok((platform, warnings))
    }

    /// The reader's warnings and these problems of the model, each at its place in the text.
    pub fn locate(&self, problems: &[Problem]) -> Diagnostics {
        self.source.locate(problems)
    }

    /// One sentence for each kind of thing that the text says and the model does not hold.
    pub fn losses(&self) -> &[String] {
        &self.source.losses
    }

    /// The file that it came from.
    pub fn path(&self) -> Option<&Path> {
        self.warnings.path()
    }

    /// The file that a path in the model stands for: such paths start at the model's folder.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let folder = self.path().and_then(Path::parent).unwrap_or(Path::new(""));
        folder.join(path)
    }
}
