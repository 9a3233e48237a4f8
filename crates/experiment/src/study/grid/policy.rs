//! The policies that a grid sweep compares.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use gridloom_policy::dispatch::{Factory, UnknownPolicy};

use crate::grid;
use crate::study::kind::{file_input, path_text};
use crate::study::{Error, Level};

/// A policy for the top masters. Two are equal if their names are.
///
/// It parses from a built-in policy's name, or from a path that ends in `.gsx`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum GridPolicy {
    /// A built-in policy, or your own. The store knows it by its name alone.
    Factory(Factory),
    /// A rule file, relative to the study's folder.
    RuleFile(PathBuf),
}

impl GridPolicy {
    /// What results call it.
    pub fn name(&self) -> String {
        match self {
            Self::Factory(factory) => factory.name().to_owned(),
            Self::RuleFile(file) => path_text(file),
        }
    }

    pub(in crate::study) fn open(&self, folder: &Path) -> Result<(Level, Factory), Error> {
        let level = Level::new(self.name());
        Ok(match self {
            Self::Factory(factory) => (level, factory.clone()),
            Self::RuleFile(file) => {
                let level = level.with_input(file_input(folder, file)?);
                // With a folder in front, a file's name cannot be taken for a built-in policy's.
                let path = Path::new(".").join(folder).join(file);
                (level, grid::policy(&path.to_string_lossy())?)
            }
        })
    }
}

impl PartialEq for GridPolicy {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl From<Factory> for GridPolicy {
    fn from(factory: Factory) -> Self {
        Self::Factory(factory)
    }
}

impl FromStr for GridPolicy {
    type Err = UnknownPolicy;

    fn from_str(text: &str) -> Result<Self, UnknownPolicy> {
        if text.to_lowercase().ends_with(".gsx") {
            return Ok(Self::RuleFile(text.into()));
        }
        Factory::named(text).map(Self::Factory)
    }
}
