//! A site from Slurm's own files: `slurm.conf`, and what `scontrol` and `sacctmgr` print.

mod accounting;
mod calendar;
mod files;
mod ignored;
mod machine;
mod settings;
mod syntax;
mod table;
mod value;

use std::path::{Path, PathBuf};

use gridloom_core::dates::{DateParser, TimeZone};
use gridloom_core::{Diagnostic, Diagnostics};

use self::files::{File, Files};
use self::syntax::Record;
use crate::{Error, Site};

/// A site, and the files that it was read from.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Opened {
    /// The site.
    pub site: Site,
    /// Every file that was read, those that others include too.
    pub files: Vec<PathBuf>,
}

impl Site {
    /// Reads a site file, a `slurm.conf`, or a folder of Slurm's exports whose dates are in UTC.
    ///
    /// In a folder, these files are read if they are there:
    ///
    /// | File | Is the output of |
    /// |---|---|
    /// | `slurm.conf` | (the file itself, with those that it includes) |
    /// | `config.txt`, `nodes.txt`, `partitions.txt` | `scontrol show config`, `nodes`, `partitions` |
    /// | `associations.txt`, `qos.txt` | `sacctmgr -P show assoc`, `qos` |
    /// | `events.txt`, `reservations.txt` | `sacctmgr -P show event`, `reservation` |
    ///
    /// The last four may also be in aligned columns, or saved from a spreadsheet.
    ///
    /// # Errors
    /// If a file cannot be read or is malformed, or the site is not valid.
    pub fn open(path: impl AsRef<Path>) -> Result<Opened, Error> {
        Self::open_in(path, "UTC")
    }

    /// Like [`open`](Self::open), for exports whose dates are in a zone such as `Europe/Oslo`.
    ///
    /// # Errors
    /// As for `open`, or if the zone is unknown.
    pub fn open_in(path: impl AsRef<Path>, time_zone: &str) -> Result<Opened, Error> {
        let path = path.as_ref();
        let zone = time_zone
            .parse::<TimeZone>()
            .map_err(|error| Error::Setting(error.to_string()))?;
        let mut import = Import::new(zone);
        let site = if path.is_dir() {
            import.folder(path)
        } else {
            let file = import.files.read(path)?;
            match is_site_file(path, &file.text) {
                true => Self::parse(&file.text),
                false => import.conf(&file),
            }
        };
        match site {
            Ok(site) => Ok(Opened {
                site,
                files: import.files.paths,
            }),
            Err(Error::Text(faults)) if faults.path().is_none() => {
                Err(faults.with_path(path).into())
            }
            Err(Error::Setting(fault)) => Err(Diagnostics::new("", [Diagnostic::error(fault)])
                .with_path(path)
                .into()),
            Err(other) => Err(other),
        }
    }
}

fn is_site_file(path: &Path, text: &str) -> bool {
    let is_toml = |line: &str| {
        line.starts_with('[')
            || line
                .split('=')
                .next()
                .is_some_and(|key| key.trim() == "version")
    };
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        || text.lines().any(|line| is_toml(line.trim()))
}

/// A site as it is being read.
struct Import {
    site: Site,
    files: Files,
    dates: DateParser,
    /// The type of each host, and its number among those of its type, from 1.
    hosts: std::collections::HashMap<String, (usize, u32)>,
    /// How many more host names may be spelt out.
    hosts_left: usize,
}

impl Import {
    fn new(zone: TimeZone) -> Self {
        Self {
            site: Site::default(),
            files: Files::default(),
            dates: DateParser::new(zone),
            hosts: Default::default(),
            hosts_left: 1 << 24,
        }
    }

    fn conf(&mut self, file: &File) -> Result<Site, Error> {
        let conf = syntax::conf(file, &mut self.files)?;
        self.build(conf, Record::default(), |_, _| Ok(None))
    }

    fn folder(&mut self, folder: &Path) -> Result<Site, Error> {
        let read = |files: &mut Files, name: &str| {
            let path = folder.join(name);
            path.exists().then(|| files.read(&path)).transpose()
        };
        let file = read(&mut self.files, "slurm.conf")?;
        let running = read(&mut self.files, "config.txt")?;
        if file.is_none() && running.is_none() {
            return Err(Error::Setting(
                "the folder has neither a slurm.conf nor a config.txt from `scontrol show config`"
                    .into(),
            ));
        }
        let mut conf = file
            .map(|file| syntax::conf(&file, &mut self.files))
            .transpose()?
            .unwrap_or_default();
        for (records, name, key) in [
            (&mut conf.nodes, "nodes.txt", "NodeName"),
            (&mut conf.partitions, "partitions.txt", "PartitionName"),
        ] {
            if records.is_empty()
                && let Some(file) = read(&mut self.files, name)?
            {
                *records = syntax::shown(&file, key)?;
            }
        }
        let running = running
            .map(|file| syntax::shown_config(&file))
            .transpose()?
            .unwrap_or_default();
        self.build(conf, running, read)
    }

    fn build(
        &mut self,
        mut conf: syntax::Conf,
        running: Record,
        read: impl Fn(&mut Files, &str) -> Result<Option<File>, Error>,
    ) -> Result<Site, Error> {
        self.settings(std::mem::take(&mut conf.settings), running)?;
        self.machine(conf)?;
        let table = |import: &mut Self, name: &str, required: &[&str]| {
            let file = read(&mut import.files, name)?;
            file.map_or(Ok(Vec::new()), |file| {
                table::read(&file, required, &import.site.name)
            })
        };
        let qos = table(self, "qos.txt", &["Name"])?;
        let associations = table(self, "associations.txt", &["Account", "User"])?;
        self.accounting(qos, associations)?;
        let events = table(self, "events.txt", &["NodeName", "State"])?;
        self.events(events)?;
        let reservations = table(self, "reservations.txt", &["Name"])?;
        self.reservations(reservations)?;

        self.site.ignored.sort();
        self.site.ignored.dedup();
        self.site.validate()?;
        Ok(std::mem::take(&mut self.site))
    }

    fn assume(&mut self, sentence: impl Into<String>) {
        self.site.assumed.push(sentence.into());
    }
}
