//! The one folder that the editor may touch.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use axum::http::StatusCode;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::refusal::Refusal;

/// The largest file that is opened, or compared before it is replaced.
const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_LISTED: usize = 2000;

/// A folder, with all that is below it. Every path from a page or a model goes through
/// [`resolve`](Self::resolve).
#[derive(Debug)]
pub(crate) struct Folder {
    /// Absolute, and free of links.
    root: PathBuf,
    /// Held from comparing a file until replacing it.
    writing: Mutex<()>,
}

/// The names in one folder.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Listing {
    folders: Vec<String>,
    pub(crate) files: Vec<String>,
    left_out: usize,
}

impl Folder {
    pub(crate) fn new(path: &Path) -> io::Result<Self> {
        let root = path.canonicalize()?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self {
            root,
            writing: Mutex::new(()),
        })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// What the page calls a file that was named on the command line.
    pub(crate) fn name_of(&self, path: &Path) -> io::Result<String> {
        let absolute = std::path::absolute(path)?;
        let (parent, name) = absolute
            .parent()
            .zip(absolute.file_name())
            .ok_or(io::ErrorKind::IsADirectory)?;
        let file = self.file(&self.root, parent.canonicalize()?.join(name));
        Ok(self.relative(&file.map_err(|refusal| match refusal.status {
            StatusCode::FORBIDDEN => io::Error::new(io::ErrorKind::InvalidInput, refusal.message()),
            _ => io::Error::other(refusal.message()),
        })?))
    }

    /// The way from the root to a resolved path, with `/` between its parts.
    pub(crate) fn relative(&self, path: &Path) -> String {
        let parts = path.iter().skip(self.root.iter().count());
        parts
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/")
    }

    /// The real place of `path`, which starts at the resolved folder `from` and need not exist.
    ///
    /// It is walked a part at a time, so that nothing outside is even looked at, bar the target
    /// of a link, and the answer never tells what exists there.
    pub(crate) fn resolve(&self, from: &Path, path: impl AsRef<Path>) -> Result<PathBuf, Refusal> {
        let path = path.as_ref();
        let outside = || {
            Refusal::forbidden(format!(
                "`{}` is outside the editor's folder; start the editor in a folder that holds it",
                path.display()
            ))
        };
        let within_reach =
            |place: &Path| place.starts_with(&self.root) || self.root.starts_with(place);
        let mut place = from.to_owned();
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = place.pop(),
                _ => place.push(part),
            }
            if matches!(part, Component::Normal(_)) && !within_reach(&place) {
                return Err(outside());
            }
            if place.starts_with(&self.root) && place.is_symlink() {
                place = place
                    .canonicalize()
                    .ok()
                    .filter(|real| real.starts_with(&self.root))
                    .ok_or_else(outside)?;
            }
        }
        if place.starts_with(&self.root) {
            Ok(place)
        } else {
            Err(outside())
        }
    }

    /// As `resolve`, for an ordinary file or a new one. A pipe would block its reader for ever.
    pub(crate) fn file(&self, from: &Path, path: impl AsRef<Path>) -> Result<PathBuf, Refusal> {
        let place = self.resolve(from, &path)?;
        if place.exists() && !place.is_file() {
            return Err(Refusal::invalid(format!(
                "`{}` is not an ordinary file",
                path.as_ref().display()
            )));
        }
        Ok(place)
    }

    /// The folder that the paths in a model start at: its file's, or the root until it has one.
    pub(crate) fn base_of(&self, file: Option<&str>) -> Result<PathBuf, Refusal> {
        self.resolve(
            &self.root,
            file.and_then(|file| Path::new(file).parent())
                .unwrap_or(Path::new("")),
        )
    }

    /// The content of a resolved file, or `None` if there is none.
    pub(crate) fn read(&self, file: &Path) -> Result<Option<Vec<u8>>, Refusal> {
        let name = self.relative(file);
        let mut bytes = Vec::new();
        match File::open(file)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        {
            Ok(size) if size as u64 <= MAX_FILE_BYTES => Ok(Some(bytes)),
            Ok(_) => Err(Refusal::invalid(format!(
                "`{name}` is over the editor's limit of {} MB",
                MAX_FILE_BYTES >> 20
            ))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Refusal::invalid(format!("cannot read `{name}`: {error}"))),
        }
    }

    /// As `read`, for a file that must exist.
    pub(crate) fn read_existing(&self, file: &Path) -> Result<Vec<u8>, Refusal> {
        self.read(file)?.ok_or_else(|| self.missing(file))
    }

    pub(crate) fn missing(&self, file: &Path) -> Refusal {
        Refusal::invalid(format!("there is no file `{}`", self.relative(file)))
    }

    /// Runs `write`, unless it would replace something other than what the page last saw, which
    /// `seen` is the [`stamp`] of. Gives the new stamp.
    pub(crate) fn replace(
        &self,
        files: &[PathBuf],
        seen: Option<&str>,
        write: impl FnOnce() -> Result<(), Refusal>,
    ) -> Result<Option<String>, Refusal> {
        let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let current = || -> Result<_, Refusal> {
            Ok(stamp(
                &files
                    .iter()
                    .map(|file| self.read(file))
                    .collect::<Result<Vec<_>, _>>()?,
            ))
        };
        if let Some(found) = current()?.filter(|found| seen != Some(found)) {
            let existing = files.iter().filter(|file| file.exists());
            let names = existing
                .map(|file| self.relative(file))
                .collect::<Vec<_>>()
                .join(", with ");
            let what = if seen.is_some() {
                "was changed elsewhere since you opened or saved it"
            } else {
                "already exists"
            };
            return Err(Refusal::conflict(
                format!("{names} {what}."),
                "stamp",
                found.into(),
            ));
        }
        write()?;
        current()
    }

    /// The folders and files in a resolved folder, without hidden ones or links that lead out.
    pub(crate) fn list(&self, folder: &Path) -> Result<Listing, Refusal> {
        let names =
            fs::read_dir(folder)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
        names.sort_by_cached_key(|name| name.to_lowercase());
        let mut listing = Listing {
            left_out: names.len().saturating_sub(MAX_LISTED),
            ..Listing::default()
        };
        for name in names.into_iter().take(MAX_LISTED) {
            match self.resolve(folder, &name) {
                Ok(place) if place.is_dir() => listing.folders.push(name),
                Ok(place) if place.is_file() => listing.files.push(name),
                _ => {}
            }
        }
        Ok(listing)
    }
}

/// Identifies the content of files that are saved together. `None` if none of them exists.
pub(crate) fn stamp(contents: &[Option<Vec<u8>>]) -> Option<String> {
    let digest = |bytes: &Vec<u8>| {
        Sha256::digest(bytes)
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    };
    let digests: Vec<String> = contents.iter().flatten().map(digest).collect();
    (!digests.is_empty()).then(|| digests.join(" "))
}
