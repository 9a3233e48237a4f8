//! Files on the grid's networks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use gridloom_grid::{Route, Transfers};

use super::chain::Cause;
use crate::plan::Place;
use crate::routes::Routes;
use crate::{Error, TransferOutcome};

#[derive(Debug, Clone)]
pub(super) struct FileNetwork<'a> {
    pub(super) transfers: Transfers<(TransferOutcome, Cause)>,
    routes: Arc<Routes<'a>>,
    /// The routes that have been used, by the sites at their ends.
    used: HashMap<(usize, usize), Route>,
    pub(super) sent: u64,
    pub(super) sent_mbit: f64,
}

impl From<gridloom_grid::Error> for Error {
    fn from(error: gridloom_grid::Error) -> Self {
        Self::Setting(error.to_string())
    }
}

impl<'a> FileNetwork<'a> {
    pub(super) fn new(
        transfers: Transfers<(TransferOutcome, Cause)>,
        routes: Arc<Routes<'a>>,
    ) -> Self {
        Self {
            transfers,
            routes,
            used: HashMap::new(),
            sent: 0,
            sent_mbit: 0.0,
        }
    }

    /// Starts a transfer whose end is yet to be filled in.
    pub(super) fn send(
        &mut self,
        transfer: TransferOutcome,
        mbit: f64,
        cause: Cause,
    ) -> Result<(), Error> {
        let route = self.route(transfer.from, transfer.to)?;
        (self.sent, self.sent_mbit) = (self.sent + 1, self.sent_mbit + mbit);
        Ok(self
            .transfers
            .start(transfer.start, route, mbit, (transfer, cause))?)
    }

    fn route(&mut self, from: Place, to: Place) -> Result<Route, Error> {
        Ok(
            match self
                .used
                .entry((self.routes.site(from), self.routes.site(to)))
            {
                Entry::Occupied(known) => *known.get(),
                // Every host with cores has a route to and from the storage, and so to every other.
                Entry::Vacant(new) => *new.insert(
                    self.transfers
                        .add_route(&self.routes.route(from, to).unwrap_or_default())?,
                ),
            },
        )
    }
}
