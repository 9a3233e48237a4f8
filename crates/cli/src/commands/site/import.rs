//! `gridloom site import`.

use std::path::PathBuf;

use gridloom::cluster::Site;
use gridloom::core::dates::TimeZone;

use super::text;
use crate::flags::Files;
use crate::ui::Ui;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  gridloom site import /etc/slurm/slurm.conf site.toml
  gridloom site import exports site.toml --time-zone Europe/Oslo

In a folder, these files are read if they are there:
  slurm.conf        with the files that it includes
  config.txt        scontrol show config
  nodes.txt         scontrol show nodes
  partitions.txt    scontrol show partitions
  associations.txt  sacctmgr -P show assoc tree
  qos.txt           sacctmgr -P show qos
  events.txt        sacctmgr -P show event All_Time
  reservations.txt  sacctmgr -P show reservation")]
pub(crate) struct Args {
    /// A slurm.conf, or a folder of Slurm's exports
    #[arg(value_name = "FOLDER")]
    input: PathBuf,

    /// The file to write, in TOML
    #[arg(value_name = "OUTPUT")]
    output: PathBuf,

    /// The zone of the dates in the exports, such as Europe/Oslo or +01:00
    #[arg(
        long,
        value_name = "ZONE",
        default_value = "UTC",
        allow_hyphen_values = true
    )]
    time_zone: TimeZone,
}

pub(super) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let files = Files::new().writes([&args.output]);
    files.clone().reads([&args.input]).check(ui)?;
    let opened = Site::open_in(&args.input, &args.time_zone.to_string())?;
    let ui = files.reads(&opened.files).check(ui)?;
    text::save(&opened.site, &args.output, &ui)
}
