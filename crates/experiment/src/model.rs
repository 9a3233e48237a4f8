//! Model files in any format: detect, open, check, convert and save.
//!
//! ```
//! use gridloom_experiment::model::{self, Format};
//!
//! let document = model::parse("CLUSTER rack 8 2500.0 1000.0 0.0001 RoundRobin")?;
//! assert_eq!(document.format, Format::Iconic);
//! let (platform, _warnings) = document.check()?;
//! assert_eq!(platform.host_count(), 8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io;
use std::path::PathBuf;

use gridloom_core::Diagnostics;

mod format;
mod open;
mod save;
mod summary;

pub use format::{Format, UnknownFormat};
pub use gridloom_model::{Language, Printed};
pub use open::{Document, ReadOptions, open, parse};
pub use save::{Saved, WriteOptions, deployment_path, print, rebase, save};
pub use summary::{MasterSummary, Summary};

/// Why a model could not be opened or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file could not be written.
    #[error(transparent)]
    Write(io::Error),
    /// The text has faults. They are its source, each with its place.
    #[error("the model has errors")]
    Text(#[from] Diagnostics),
    /// The format needs routes or other facts that only a model without errors has.
    #[error(transparent)]
    Model(#[from] gridloom_model::Error),
}
