//! Files that appear whole or not at all.

mod partial;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use partial::Partial;
pub use partial::discard_unfinished;

use crate::files::{follow_links, is_standard_stream};

/// A buffered file that takes its name only at [`commit`](Self::commit).
///
/// Until then the bytes go to a hidden file in the same folder, which is removed on drop, and an
/// older file of that name stays as it was. `-` is standard output. That, a pipe and a device are
/// written directly, since they cannot be replaced. Every error names the path.
///
/// ```
/// use std::io::Write;
/// use gridloom_text::output::OutputFile;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("result.txt");
/// let mut file = OutputFile::create(&path)?;
/// writeln!(file, "42")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert!(path.exists());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    writer: BufWriter<Sink>,
    staged: Option<Partial>,
    sync: bool,
}

#[derive(Debug)]
enum Sink {
    File(File),
    Stdout(io::Stdout),
}

impl OutputFile {
    /// Starts the file at `path`.
    ///
    /// # Errors
    /// If its folder is missing or cannot be written to.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let (sink, staged) = open(path).map_err(|error| name(path, &error))?;
        Ok(Self {
            path: path.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, sink),
            staged,
            sync: true,
        })
    }

    /// Whether [`commit`](Self::commit) waits for the disk, as it does by default. Without that
    /// wait, a power cut can leave the name on an empty file, which suits only a cache.
    #[must_use]
    pub fn with_sync(mut self, sync: bool) -> Self {
        self.sync = sync;
        self
    }

    /// Writes out what is buffered, and gives the file its name.
    ///
    /// # Errors
    /// If the disk is full, or the file cannot be renamed. Nothing is left behind.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        if let (Sink::File(file), Some(partial)) = (self.writer.get_ref(), &self.staged) {
            let synced = if self.sync { file.sync_data() } else { Ok(()) };
            (synced.and_then(|()| partial.commit())).map_err(|error| name(&self.path, &error))?;
        }
        Ok(())
    }
}

/// Writes `contents` to `path`, whole or not at all.
///
/// # Errors
/// As for [`OutputFile`].
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(contents.as_ref())?;
    file.commit()
}

fn open(path: &Path) -> io::Result<(Sink, Option<Partial>)> {
    if is_standard_stream(path) {
        return Ok((Sink::Stdout(io::stdout()), None));
    }
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        return Ok((Sink::File(File::options().write(true).open(path)?), None));
    }
    // Following a symbolic link replaces the file that it names, and keeps the link.
    let (file, partial) = Partial::create(follow_links(path))?;
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((Sink::File(file), Some(partial)))
}

#[cold]
fn name(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot write {}: {error}", path.display()),
    )
}

impl Write for OutputFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer
            .write(bytes)
            .map_err(|error| name(&self.path, &error))
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer
            .write_all(bytes)
            .map_err(|error| name(&self.path, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer
            .flush()
            .map_err(|error| name(&self.path, &error))
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.write(bytes),
            Self::Stdout(stdout) => stdout.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::File(file) => file.flush(),
            Self::Stdout(stdout) => stdout.flush(),
        }
    }
}
