//! The formats, and how they are recognised.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use gridloom_core::text::fold_name;
use serde::{Deserialize, Serialize};

/// A format that holds models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// The iconic text, which holds every model whole.
    Iconic,
    /// iSPD's queueing text.
    Queueing,
    /// iSPD's XML.
    Imsx,
    /// A SimGrid platform.
    SimGrid,
    /// Java source for GridSim 5.
    GridSim,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Iconic,
        Self::Queueing,
        Self::Imsx,
        Self::SimGrid,
        Self::GridSim,
    ];

    /// Its name, as options and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::SimGrid => "simgrid",
            Self::GridSim => "gridsim",
            _ => self.extension(),
        }
    }

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Iconic => "iconic",
            Self::Queueing => "queueing",
            Self::Imsx => "imsx",
            Self::SimGrid => "xml",
            Self::GridSim => "java",
        }
    }

    /// The format that a file of this name is saved in.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        Self::ALL
            .iter()
            .copied()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// The format of `text`. What is no other format is taken for iconic text.
    pub fn detect(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').trim_start();
        if text.starts_with('<') {
            let root = gridloom_core::xml::root_name(text).unwrap_or_default();
            return if root.to_ascii_lowercase().starts_with("platform") {
                Self::SimGrid
            } else {
                Self::Imsx
            };
        }
        let lines = text
            .split(['\n', '\r'])
            .map(|line| line.split('#').next().unwrap_or(line));
        let first = lines
            .flat_map(str::split_whitespace)
            .next()
            .unwrap_or_default();
        let queueing = [
            "MODEL",
            "MODELO",
            "TASK",
            "TAREFA",
            "SERVICE_CENTERS",
            "CENTROS_DE_SERVICOS",
        ];
        let java = ["import", "package", "public", "class", "final"];
        if gridloom_core::suggest(first, queueing).is_some() {
            Self::Queueing
        } else if java.contains(&first) || first.starts_with("//") || first.starts_with("/*") {
            Self::GridSim
        } else {
            Self::Iconic
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no format's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected iconic, queueing, imsx, simgrid or gridsim, found `{0}`")]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let key = fold_name(name);
        let found = Self::ALL.iter().find(|format| format.name() == key);
        found.copied().ok_or_else(|| UnknownFormat(name.to_owned()))
    }
}
