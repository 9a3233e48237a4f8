//! Folders of finished runs, one file each.
//!
//! A file's name is two hashes: of which run it is, and of what it was made from. So results of
//! changed inputs can neither be mistaken for the old ones nor overwrite them. A file appears by
//! renaming, and its checksum catches what a power cut or a bad copy leaves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use gridloom_text::output::OutputFile;
use gridloom_text::read_to_string;
use serde::{Deserialize, Serialize};

use crate::error::too_new;
use crate::input::sha256;
use crate::{Error, Record, Run, RunId};

const FORMAT: &str = "gridloom-run";
const FORMAT_VERSION: u64 = 1;
const EXTENSION: &str = ".jsonl";
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    #[serde(default)]
    sha256: String,
}

/// What the folders hold for one run.
#[derive(Debug)]
pub(crate) enum Found {
    Stored(Box<Record>),
    Damaged(String),
    /// Only results made from something else; these are the names of what differs.
    Outdated(BTreeSet<String>),
    Missing,
}

#[derive(Debug)]
pub(crate) struct Store {
    folders: Vec<PathBuf>,
    /// For the first half of a name, each folder that has it and the second half.
    files: HashMap<String, Vec<(usize, String)>>,
}

impl Store {
    /// Lists the folders. The first is the one that is written to.
    pub(crate) fn open(folders: &[PathBuf]) -> Result<Self, Error> {
        let mut files = HashMap::<_, Vec<_>>::new();
        for (index, folder) in folders.iter().enumerate() {
            for entry in fs::read_dir(folder).map_err(Error::io(folder))? {
                let name = entry.map_err(Error::io(folder))?.file_name();
                let stem = name.to_str().and_then(|name| name.strip_suffix(EXTENSION));
                if let Some((which, origin)) = stem.and_then(|stem| stem.split_once('-')) {
                    files
                        .entry(which.to_owned())
                        .or_default()
                        .push((index, origin.to_owned()));
                }
            }
        }
        files.values_mut().for_each(|copies| copies.sort());
        Ok(Self {
            folders: folders.to_vec(),
            files,
        })
    }

    /// The best copy of `run`: one that succeeded, else one that failed, else what is wrong.
    pub(crate) fn find(&self, run: &Run<'_>) -> Result<Found, Error> {
        let id = run.id();
        let which = which_run(&id);
        let Some(copies) = self.files.get(&which) else {
            return Ok(Found::Missing);
        };
        let inputs = run.input_hashes();
        let wanted = origin(run.seed(), &inputs);
        let (current, old): (Vec<_>, Vec<_>) = copies.iter().partition(|copy| copy.1 == wanted);
        let mut found = Found::Missing;
        for (folder, origin) in current {
            let path = self.path(*folder, &which, origin);
            let copy = read(&path)?.and_then(|record| {
                let same = record.id == id && record.seed == run.seed() && record.inputs == inputs;
                same.then_some(record)
                    .ok_or_else(|| "it holds another run".to_owned())
            });
            match copy {
                Ok(record) if record.error.is_none() => return Ok(Found::Stored(record.into())),
                Ok(record) => found = Found::Stored(record.into()),
                Err(_) if matches!(found, Found::Stored(_)) => {}
                Err(fault) => found = Found::Damaged(format!("{}: {fault}", path.display())),
            }
        }
        if !matches!(found, Found::Missing) {
            return Ok(found);
        }
        let closest = old
            .into_iter()
            .filter_map(|(folder, origin)| read(&self.path(*folder, &which, origin)).ok()?.ok())
            .map(|record| changes(&record, run.seed(), &inputs))
            .filter(|changes| !changes.is_empty())
            .min_by_key(BTreeSet::len);
        Ok(closest.map_or(Found::Missing, Found::Outdated))
    }

    pub(crate) fn write(&self, record: &Record) -> Result<(), Error> {
        if self.folders.is_empty() {
            return Ok(());
        }
        let path = self.path(
            0,
            &which_run(&record.id),
            &origin(record.seed, &record.inputs),
        );
        let write = || -> io::Result<()> {
            // The checksum catches what a power cut leaves, so there is no need to wait for the disk.
            let mut file = OutputFile::create(&path)?.with_sync(false);
            file.write_all(encode(record)?.as_bytes())?;
            file.commit()
        };
        write().map_err(Error::io(&self.folders[0]))
    }

    fn path(&self, folder: usize, which: &str, origin: &str) -> PathBuf {
        self.folders[folder].join(format!("{which}-{origin}{EXTENSION}"))
    }
}

/// 80 bits of the hash of `parts`. The file's content is compared too, so a clash cannot mislead.
fn short_hash<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    let text: String = parts
        .into_iter()
        .map(|part| format!("{}:{part}", part.len()))
        .collect();
    sha256(text.as_bytes())[..20].to_owned()
}

fn pairs(map: &BTreeMap<String, String>) -> impl Iterator<Item = &String> {
    map.iter().flat_map(|(key, value)| [key, value])
}

fn which_run(id: &RunId) -> String {
    let replication = id.replication.to_string();
    short_hash(
        [&id.simulation, &replication]
            .into_iter()
            .chain(pairs(&id.levels)),
    )
}

fn origin(seed: u64, inputs: &BTreeMap<String, String>) -> String {
    short_hash([&seed.to_string()].into_iter().chain(pairs(inputs)))
}

fn changes(old: &Record, seed: u64, inputs: &BTreeMap<String, String>) -> BTreeSet<String> {
    let names = old.inputs.keys().chain(inputs.keys());
    names
        .filter(|name| old.inputs.get(*name) != inputs.get(*name))
        .map(|name| format!("`{name}`"))
        .chain((old.seed != seed).then(|| "the seed".to_owned()))
        .collect()
}

fn encode(record: &Record) -> serde_json::Result<String> {
    let body = serde_json::to_string(record)?;
    let header = serde_json::to_string(&Header {
        format: FORMAT.to_owned(),
        version: FORMAT_VERSION,
        sha256: sha256(body.as_bytes()),
    })?;
    Ok(format!("{header}\n{body}\n"))
}

/// The record in a file, or how the file is damaged. A file from a later release is an error,
/// so that it is never taken for damaged and overwritten.
fn read(path: &Path) -> Result<Result<Record, String>, Error> {
    let file = File::open(path).map(BufReader::new);
    let text = match file.and_then(|file| read_to_string(file, MAX_FILE_BYTES)) {
        Ok(text) => text,
        Err(error) => return Ok(Err(error.to_string())),
    };
    let (header, body) = text.split_once('\n').unwrap_or((&text, ""));
    let header = serde_json::from_str::<Header>(header).ok();
    let Some(header) = header.filter(|header| header.format == FORMAT) else {
        return Ok(Err("its header is missing or cut short".into()));
    };
    if header.version > FORMAT_VERSION {
        let refusal = too_new("stored run", header.version, FORMAT_VERSION);
        return Err(Error::Stored(format!("{}: {refusal}", path.display())));
    }
    let body = body.trim_end();
    if sha256(body.as_bytes()) != header.sha256 {
        return Ok(Err("its checksum does not match".into()));
    }
    Ok(serde_json::from_str(body).map_err(|error| error.to_string()))
}
