//! Admits only the editor's own page.

use std::{fmt, io};

use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, Method};

use crate::refusal::Refusal;

/// Holds the token. It is the first part of every path rather than a cookie, which a browser
/// would also send to every other server on loopback.
pub(crate) struct Guard {
    token: String,
}

impl Guard {
    pub(crate) fn new() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self {
            token: format!("{:032x}", u128::from_be_bytes(bytes)),
        })
    }

    pub(crate) fn token(&self) -> &str {
        &self.token
    }

    /// What follows the token in `path`, if the request may go on.
    pub(crate) fn admit<'a>(
        &self,
        method: &Method,
        path: &'a str,
        headers: &HeaderMap,
    ) -> Result<&'a str, Refusal> {
        // The name stops DNS rebinding. The port may differ from ours, behind `ssh -L`.
        let host = headers
            .get(HOST)
            .and_then(|host| host.to_str().ok())
            .unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        if !matches!(name, "127.0.0.1" | "localhost") || port.parse::<u16>().is_err() {
            return Err(Refusal::forbidden(
                "the editor answers only to 127.0.0.1 and localhost",
            ));
        }
        let own_origin = match headers.get(ORIGIN) {
            Some(origin) => *origin == format!("http://{host}"),
            // Browsers name the origin of everything but a plain fetch of a page or a file.
            None => method == Method::GET,
        };
        if !own_origin {
            return Err(Refusal::forbidden(
                "the editor answers only to its own page",
            ));
        }
        match path
            .get(1..)
            .and_then(|rest| rest.split_at_checked(self.token.len()))
        {
            Some((given, rest)) if self.is_token(given) => Ok(rest),
            _ => Err(Refusal::forbidden(
                "this address lacks the editor's token; open the one that `gridloom edit` printed",
            )),
        }
    }

    /// Takes as long wherever the two differ.
    fn is_token(&self, given: &str) -> bool {
        let pairs = given.bytes().zip(self.token.bytes());
        pairs.fold(0, |differences, (a, b)| {
            std::hint::black_box(differences | (a ^ b))
        }) == 0
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").finish_non_exhaustive()
    }
}
