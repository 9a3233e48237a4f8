//! SimGrid's platform and deployment files.
//!
//! Platforms are read from the unversioned form to version 4.1, and written in version 4.1.
//!
//! ```
//! use gridloom_exchange::simgrid::{self, ReadOptions};
//!
//! let parsed = ReadOptions::new().with_master("n0").parse(
//!     r#"<platform version="4.1">
//!          <cluster id="c" prefix="n" suffix="" radical="0-8" speed="2Gf" bw="125MBps" lat="50us"/>
//!        </platform>"#,
//! )?;
//! let (platform, _) = parsed.check()?;
//! assert_eq!((platform.workers().len(), platform.workers()[0].power), (8, 2000.0));
//!
//! let files = simgrid::print(&parsed.model)?;
//! assert!(files.platform.contains(r#"<host id="n8" speed="2000Mf"/>"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use gridloom_core::Diagnostics;
use gridloom_model::Parsed;

use crate::xml::{Document, Reader};

mod clusters;
mod deployment;
mod kept;
mod limits;
mod links;
mod losses;
mod reader;
mod roles;
mod routes;
mod routing;
mod units;
mod writer;
mod zones;

pub use deployment::Deployment;
pub use writer::{Files, print};

/// Reads a platform, with the default [`ReadOptions`] settings.
///
/// # Errors
/// As for [`ReadOptions::parse`].
pub fn parse(text: &str) -> Result<Parsed, Diagnostics> {
    ReadOptions::new().parse(text)
}

/// What a platform file leaves open.
///
/// Without a deployment or a master, the master is the host whose `role` property is `master`,
/// or else the one named `master_host`, or else the first host, with a warning. If that host has
/// no route to any other, the model has no master, and cannot run until it is given one.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    master: Option<String>,
    deployment: Option<Deployment>,
    mega_units: bool,
}

impl ReadOptions {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this host the master of every host that it has routes to. It overrides a deployment.
    #[must_use]
    pub fn with_master(mut self, host: impl Into<String>) -> Self {
        self.master = Some(host.into());
        self
    }

    /// Takes the masters, their slaves and their tasks from a deployment.
    #[must_use]
    pub fn with_deployment(mut self, deployment: Deployment) -> Self {
        self.deployment = Some(deployment);
        self
    }

    /// Reads bare numbers as MFlop and Mbit, as iSPD writes them, and not as flop and bytes.
    #[must_use]
    pub fn with_mega_units(mut self, mega_units: bool) -> Self {
        self.mega_units = mega_units;
        self
    }

    /// Reads a platform. The model's routes are those that the file gives.
    ///
    /// # Errors
    /// If the text is faulty, or uses something that a model cannot express. The error holds the
    /// deployment's text if the fault is there.
    pub fn parse(&self, text: &str) -> Result<Parsed, Diagnostics> {
        let reader = Reader::new(text)?;
        let refuse = |error| Diagnostics::new(text, [error]);
        let source = reader::without_colons(text);
        let xml = Document::parse(&source).map_err(|error| refuse(error.into()))?;
        let mut platform =
            reader::PlatformReader::new(reader, xml.root(), self.mega_units).map_err(refuse)?;
        platform.read(xml.root());
        if !platform.reader.draft.has_errors() {
            roles::assign(&mut platform, xml.root(), self)?;
            losses::note(&mut platform, xml.root());
        }
        platform.reader.finish()
    }
}
