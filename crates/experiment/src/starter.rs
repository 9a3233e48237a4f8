//! Starter files: one input of each kind, all synthetic, to run and then to change.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! let files = gridloom_experiment::starter::write(folder.path().join("demo"))?;
//! assert!(files.iter().any(|file| file.path.ends_with("grid.iconic")));
//! # Ok::<(), std::io::Error>(())
//! ```

use std::path::{Path, PathBuf};
use std::{fs, io};

use gridloom_core::dates::TimeZone;
use gridloom_core::{output, table};
use gridloom_random::Seed;
use gridloom_trace::Format;
use gridloom_workload::generate::Lublin;

use crate::generate::Synthetic;

/// One file that [`write()`] made.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct StarterFile {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds.
    pub description: &'static str,
}

/// Writes a grid model, a trace, a site, a class table, a study, a probe log and a workflow into
/// `folder`, which is made if need be.
///
/// # Errors
/// If one of the files is there already, or writing fails. Either way, none of them is written.
pub fn write(folder: impl AsRef<Path>) -> io::Result<Vec<StarterFile>> {
    let folder = folder.as_ref();
    let contents = [
        (
            "grid.iconic",
            "a grid of a master, three local hosts and two remote ones",
            include_bytes!("starter/grid.iconic").to_vec(),
        ),
        ("trace.swf", "2,000 jobs for 64 processors", trace()?),
        (
            "classes.csv",
            "three classes of jobs",
            include_bytes!("starter/classes.csv").to_vec(),
        ),
        (
            "study.xml",
            "a study of batch policies and pool sizes",
            include_bytes!("starter/study.xml").to_vec(),
        ),
        ("probes.csv", "the latencies of 2,000 probe jobs", probes()?),
        (
            "workflow.json",
            "a workflow of 19 tasks that makes one image of six",
            include_bytes!("starter/workflow.json").to_vec(),
        ),
        (
            "site.toml",
            "a cluster of two node types, with prices",
            include_bytes!("starter/site.toml").to_vec(),
        ),
    ];
    let files: Vec<_> = contents
        .iter()
        .map(|&(name, description, _)| StarterFile {
            path: folder.join(name),
            description,
        })
        .collect();
    if let Some(taken) = files
        .iter()
        .find(|file| file.path.symlink_metadata().is_ok())
    {
        let message = format!(
            "{} exists already; choose another folder",
            taken.path.display()
        );
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, message));
    }
    fs::create_dir_all(folder).map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("cannot make {}: {error}", folder.display()),
        )
    })?;
    let written = files
        .iter()
        .zip(contents)
        .try_for_each(|(file, (.., bytes))| output::write(&file.path, bytes));
    if written.is_err() {
        files
            .iter()
            .for_each(|file| drop(fs::remove_file(&file.path)));
    }
    written.map(|()| files)
}

fn trace() -> io::Result<Vec<u8>> {
    let mut swf = Vec::new();
    Synthetic::lublin(Lublin::new(2000).with_nodes(64))
        .write(&mut swf, Format::Swf)
        .map_err(io::Error::other)?;
    Ok(swf)
}

/// Four weeks of probes through two brokers, one slower. One in ten never starts.
fn probes() -> io::Result<Vec<u8>> {
    const MONDAY_2024_01_01: f64 = 1_704_067_200.0;
    const CUT_OFF: f64 = 10_000.0;
    let mut stream = Seed::new(1).stream("probes");
    let mut log = table::Writer::new(
        Vec::new(),
        &["submit_time", "latency_s", "status", "broker"],
    )?;
    for index in 0..2000 {
        let (broker, median) =
            [("synthetic-near", 200.0), ("synthetic-far", 350.0)][stream.index(2)];
        let latency = (60.0 + median * (0.5 * stream.standard_normal()).exp()).round();
        let (latency, status) = if stream.chance(0.1) {
            (CUT_OFF, "timeout")
        } else {
            (latency, "completed")
        };
        let submitted = TimeZone::utc().local_time(MONDAY_2024_01_01 + 1200.0 * f64::from(index));
        log.optional_text(submitted)?
            .number(latency)?
            .text(status)?
            .text(broker)?
            .end_row()?;
    }
    log.finish()
}
