//! Where a writer's bytes go.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use gridloom_core::output::OutputFile;

const BUFFER_BYTES: usize = 1 << 16;

pub(crate) fn is_gzip_path(path: &Path) -> bool {
    path.extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("gz"))
}

/// A buffered, perhaps compressed, output.
pub(crate) struct Sink<'a>(BufWriter<Layer<'a>>);

enum Layer<'a> {
    Stream(Box<dyn Write + Send + 'a>),
    File(OutputFile),
    /// A pipe cannot take back what it was given, so its bytes wait in a temporary file.
    Held(File, OutputFile),
    Gzip(Box<GzEncoder<Layer<'a>>>),
}

impl<'a> Sink<'a> {
    fn over(layer: Layer<'a>) -> Self {
        Self(BufWriter::with_capacity(BUFFER_BYTES, layer))
    }

    pub(crate) fn stream(output: impl Write + Send + 'a) -> Self {
        Self::over(Layer::Stream(Box::new(output)))
    }

    /// With `hold`, even a pipe gets nothing before [`close`](Self::close).
    pub(crate) fn create(path: &Path, gzip: bool, hold: bool) -> io::Result<Self> {
        let is_pipe = gridloom_core::files::is_stream(path);
        let file = OutputFile::create(path)?;
        let layer = match hold && is_pipe {
            true => Layer::Held(tempfile::tempfile()?, file),
            false => Layer::File(file),
        };
        Ok(Self::over(match gzip {
            true => Layer::Gzip(Box::new(GzEncoder::new(layer, Compression::default()))),
            false => layer,
        }))
    }

    pub(crate) fn close(self) -> io::Result<()> {
        self.0.into_inner().map_err(|e| e.into_error())?.close()
    }
}

impl Layer<'_> {
    fn close(self) -> io::Result<()> {
        match self {
            Self::Stream(mut stream) => stream.flush(),
            Self::File(file) => file.commit(),
            Self::Held(mut held, mut file) => {
                held.rewind()?;
                io::copy(&mut held, &mut file)?;
                file.commit()
            }
            Self::Gzip(encoder) => encoder.finish()?.close(),
        }
    }
}

impl Write for Layer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.write(bytes),
            Self::File(file) => file.write(bytes),
            Self::Held(held, _) => held.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    /// Closing does it.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
