//! The flags that name a site, and say how it is paid for.

use std::path::{Path, PathBuf};

use gridloom::cluster::{Opened, Site};
use gridloom::core::dates::TimeZone;
use gridloom::experiment::site::Tariff;

use super::values::{not_negative, positive_duration};

pub(crate) const SITE: &str = "Sites";
/// The flags that only a pool of identical nodes takes.
const FOR_POOLS: [&str; 7] = [
    "nodes",
    "cores_per_node",
    "allocation_delay",
    "release_delay",
    "horizon",
    "class_intensity",
    "rounding",
];

#[derive(Debug, clap::Args)]
pub(crate) struct SiteArgs {
    /// Replay on this site instead of a pool: a site file, a slurm.conf or a folder of Slurm's exports
    #[arg(long, value_name = "SITE", conflicts_with_all = FOR_POOLS, help_heading = SITE)]
    site: Option<PathBuf>,

    /// The price of a kilowatt-hour; the site's node types need idle_watts and busy_watts
    #[arg(long, value_name = "PRICE", requires = "site", value_parser = not_negative, help_heading = SITE)]
    energy_price: Option<f64>,

    /// Spread the price of a node over this long, such as 1095d; five years if not given
    #[arg(long, value_name = "DURATION", requires = "site", value_parser = positive_duration, help_heading = SITE)]
    lifetime: Option<f64>,
}

/// Reads a site whose exports give their dates in `zone`, or else in UTC.
pub(crate) fn open_site(path: &Path, zone: Option<&TimeZone>) -> anyhow::Result<Opened> {
    Ok(match zone {
        Some(zone) => Site::open_in(path, &zone.to_string())?,
        None => Site::open(path)?,
    })
}

impl SiteArgs {
    pub(super) fn open(&self, zone: Option<&TimeZone>) -> anyhow::Result<Option<Opened>> {
        self.site
            .as_deref()
            .map(|path| open_site(path, zone))
            .transpose()
    }

    pub(super) fn tariff(&self) -> Tariff {
        let tariff = Tariff::new().with_per_kwh(self.energy_price);
        self.lifetime
            .map_or(tariff, |lifetime| tariff.with_lifetime(lifetime))
    }
}
