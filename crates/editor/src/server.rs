//! Sets up the server and runs it.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::api::Api;
use crate::folder::Folder;
use crate::guard::Guard;
use crate::http;

/// The port that is tried first. A browser keeps unsaved work by port, so using the same one
/// each time lets that work survive a restart.
const USUAL_PORT: u16 = 47_430;

/// Why the editor could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The folder or the model cannot be used.
    #[error("cannot open {}: {cause}", path.display())]
    #[non_exhaustive]
    Path {
        /// The folder or the model.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// The port could not be opened, or the system failed the server.
    #[error("cannot serve the editor: {0}")]
    Serve(io::Error),
}

/// A setting that would get past an [`Error`]. A program can give its own name for that setting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Give [`Editor::new`] a folder that holds the model.
    Folder,
    /// Give [`Editor::with_port`] another port.
    Port,
}

impl Error {
    /// The setting that would get past this error, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::Path { cause, .. } if cause.kind() == io::ErrorKind::InvalidInput => {
                Some(Remedy::Folder)
            }
            Self::Serve(cause) if cause.kind() == io::ErrorKind::AddrInUse => Some(Remedy::Port),
            _ => None,
        }
    }
}

/// The settings of an editor that is not yet running.
#[derive(Debug, Clone)]
pub struct Editor {
    folder: PathBuf,
    model: Option<PathBuf>,
    port: Option<u16>,
}

impl Editor {
    /// An editor that may read and write in `folder` and below, and nowhere else.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            model: None,
            port: None,
        }
    }

    /// An editor for the folder that holds `model`, which it opens first.
    pub fn for_model(model: impl AsRef<Path>) -> Self {
        let model = model.as_ref();
        Self::new(Path::new(".").join(model.parent().unwrap_or(model))).with_model(model)
    }

    /// Opens this file first, or starts it if it does not exist. The path starts at the working
    /// folder, and must lead into the editor's.
    #[must_use]
    pub fn with_model(mut self, model: impl Into<PathBuf>) -> Self {
        self.model = Some(model.into());
        self
    }

    /// Listens on this port; 0 is any free one. The default is 47430, or any free one if that is
    /// taken.
    #[must_use]
    pub fn with_port(mut self, port: u16) -> Self {
        self.port = Some(port);
        self
    }

    /// Opens a port on loopback, and makes the token.
    ///
    /// # Errors
    /// If the folder is missing, the model lies outside it, or the port is taken.
    pub fn bind(&self) -> Result<Server, Error> {
        let about = |path: &Path| {
            let path = path.to_owned();
            move |cause| Error::Path { path, cause }
        };
        let folder = Folder::new(&self.folder).map_err(about(&self.folder))?;
        let model = self
            .model
            .as_ref()
            .map(|model| folder.name_of(model).map_err(about(model)))
            .transpose()?;
        let listen = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match self.port {
            Some(port) => listen(port),
            None => listen(USUAL_PORT).or_else(|_| listen(0)),
        };
        let listener = listener.map_err(Error::Serve)?;
        let address = listener.local_addr().map_err(Error::Serve)?;
        let guard = Guard::new().map_err(Error::Serve)?;
        Ok(Server {
            listener,
            address,
            shared: Arc::new(http::Shared {
                guard,
                api: Api::new(folder, model),
            }),
        })
    }
}

/// An editor whose port is open.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    shared: Arc<http::Shared>,
}

impl Server {
    /// The address to open in a browser. It holds the token, so whoever has it can read and
    /// write in the folder.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.shared.guard.token())
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The folder that it works in.
    pub fn folder(&self) -> &Path {
        self.shared.api.folder.root()
    }

    /// Answers requests on this thread until the process ends.
    ///
    /// # Errors
    /// If the system cannot run the server.
    pub fn serve(self) -> Result<(), Error> {
        let run = || {
            self.listener.set_nonblocking(true)?;
            tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?
                .block_on(async {
                    axum::serve(
                        tokio::net::TcpListener::from_std(self.listener)?,
                        http::router(self.shared),
                    )
                    .await
                })
        };
        run().map_err(Error::Serve)
    }
}
