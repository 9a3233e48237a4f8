//! What a trace says of itself.

use std::sync::Arc;

use crate::{BatsimVersion, Comments, Format, Label, WmsKind};

/// A first submit time this large is a date (1979 or later), not an offset into the log.
pub(crate) const EARLIEST_DATE: f64 = 3e8;

/// What is known of a trace before its first job.
///
/// A [`Writer`](crate::Writer) takes one too: a new one, or a reader's with another format.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Header {
    /// The format.
    pub format: Format,
    /// Whether the file is gzipped.
    pub compressed: bool,
    /// The size of the machine, in the unit of the jobs' widths: `MaxProcs`, else `MaxNodes`,
    /// or Batsim's `nb_res`.
    pub processors: Option<u32>,
    /// `MaxNodes`.
    pub nodes: Option<u32>,
    /// The Unix time of submit time 0. It is 0 where submit times are Unix times already.
    pub start_time: Option<f64>,
    /// The name of the machine's time zone, such as `Europe/Stockholm`.
    pub time_zone: Option<String>,
    /// The kind of a WMS file.
    pub wms_kind: Option<WmsKind>,
    /// The release that a Batsim workload is for. Version 4 is written if none is given.
    pub batsim_version: Option<BatsimVersion>,
    /// The comments at the top of an SWF or GWF file.
    pub comments: Comments,
    /// The names that may occur in [`Record::others`](crate::Record::others).
    pub other_fields: Vec<Label>,
    /// The format that was read, whose private details the records carry.
    pub(crate) origin: Option<Format>,
    /// Whether the format that was read gives the jobs' eligible times.
    pub(crate) has_eligible: bool,
    /// A Batsim workload's keys other than `jobs`, with their values as JSON text.
    pub(crate) batsim_keys: Vec<(String, Arc<String>)>,
}

impl Header {
    /// A header that knows only its format.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            compressed: false,
            processors: None,
            nodes: None,
            start_time: None,
            time_zone: None,
            wms_kind: None,
            batsim_version: None,
            comments: Comments::new(),
            other_fields: Vec::new(),
            origin: None,
            has_eligible: false,
            batsim_keys: Vec::new(),
        }
    }

    pub(crate) fn from_comments(format: Format, comments: &Comments) -> Self {
        Self {
            processors: comments.max_procs().or(comments.max_nodes()),
            nodes: comments.max_nodes(),
            start_time: comments.unix_start_time().map(|time| time as f64),
            time_zone: comments.time_zone(),
            comments: comments.clone(),
            ..Self::new(format)
        }
    }

    /// Sets the format to write.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.format = format;
        self
    }

    /// Sets [`processors`](Self::processors).
    #[must_use]
    pub fn with_processors(mut self, processors: u32) -> Self {
        self.processors = Some(processors);
        self
    }

    /// Sets [`start_time`](Self::start_time).
    #[must_use]
    pub fn with_start_time(mut self, unix_time: f64) -> Self {
        self.start_time = Some(unix_time);
        self
    }

    /// Sets [`time_zone`](Self::time_zone).
    #[must_use]
    pub fn with_time_zone(mut self, name: impl Into<String>) -> Self {
        self.time_zone = Some(name.into());
        self
    }

    /// Sets [`wms_kind`](Self::wms_kind). Without one, run times are written in seconds.
    #[must_use]
    pub fn with_wms_kind(mut self, kind: WmsKind) -> Self {
        self.wms_kind = Some(kind);
        self
    }

    /// Sets [`batsim_version`](Self::batsim_version).
    #[must_use]
    pub fn with_batsim_version(mut self, version: BatsimVersion) -> Self {
        self.batsim_version = Some(version);
        self
    }

    /// Adds a `Note:` comment, for the formats that have comments.
    #[must_use]
    pub fn with_note(mut self, note: &str) -> Self {
        self.comments = self.comments.with("Note", note);
        self
    }

    /// Whether [`processors`](Self::processors) is really a count of nodes, because the header
    /// gives `MaxNodes` and no `MaxProcs`.
    pub fn counts_nodes(&self) -> bool {
        self.comments.max_procs().is_none() && self.nodes.is_some() && self.nodes == self.processors
    }

    /// Whether this entry of [`Record::others`](crate::Record::others) only says again, in Slurm's
    /// spelling, what the record's own fields hold. A writer loses nothing by leaving it out.
    pub(crate) fn restates(&self, name: &Label) -> bool {
        const RESTATED: [&str; 5] = ["JobID", "End", "QOS", "ReqCPUS", "ReqMem"];
        self.origin == Some(Format::Sacct) && name.as_text().is_some_and(|n| RESTATED.contains(&n))
    }

    /// Whether the target is the format that was read.
    pub(crate) fn keeps_format(&self) -> bool {
        self.origin == Some(self.format)
    }

    /// Follows a shift of every submit time by `-origin`.
    pub(crate) fn rebase(&mut self, origin: f64) {
        if origin != 0.0 {
            self.start_time = self.start_time.map(|start| start + origin);
            self.comments.remove("StartTime");
        }
    }

    /// Takes in the header of a trace that is merged with this one.
    pub(crate) fn join(&mut self, other: Self) {
        self.processors = self.processors.max(other.processors);
        self.nodes = self.nodes.max(other.nodes);
        self.has_eligible |= other.has_eligible;
        for name in other.other_fields {
            if !self.other_fields.contains(&name) {
                self.other_fields.push(name);
            }
        }
        // Two workloads may use one profile name for different things.
        self.batsim_keys.clear();
        if other.format != self.format || self.format == Format::Batsim {
            self.origin = None;
        }
    }

    /// Forgets what only held for the trace as it was in its file.
    pub(crate) fn forget_counts(&mut self) {
        for key in ["MaxJobs", "MaxRecords", "EndTime"] {
            self.comments.remove(key);
        }
    }

    /// The comments, brought into line with the other fields.
    pub(crate) fn to_comments(&self) -> Comments {
        let mut comments = Comments::new();
        if self.format == Format::Swf && !self.keeps_format() {
            comments.set("Version", "2.2");
        }
        self.comments.lines().for_each(|line| comments.push(line));
        let stated = Self::from_comments(self.format, &comments);
        if let Some(size) = self
            .processors
            .filter(|_| self.processors != stated.processors)
        {
            comments.set("MaxProcs", size);
        }
        if let Some(nodes) = self.nodes.filter(|_| self.nodes != stated.nodes) {
            comments.set("MaxNodes", nodes);
        }
        let start = self.start_time.map(f64::floor);
        if let Some(start) = start.filter(|&time| time > 0.0 && start != stated.start_time) {
            comments.set("UnixStartTime", start);
        }
        if let Some(zone) = (self.time_zone.as_ref()).filter(|_| self.time_zone != stated.time_zone)
        {
            comments.set("TimeZoneString", zone);
        }
        comments
    }
}
