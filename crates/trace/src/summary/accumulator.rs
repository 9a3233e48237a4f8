//! Adds records up.

use std::collections::{BTreeMap, HashMap};

use gridloom_core::units::{DAY, format_count, format_duration};
use gridloom_stats::Digest;

use super::arrivals::{Arrivals, Counts};
use super::occupancy::Occupancy;
use super::{Summary, Usage};
use crate::header::EARLIEST_DATE;
use crate::record::Field;
use crate::{Format, Header, Label, Log, Record, Status, Warning, WarningKind};

const BINS_PER_DECADE: f64 = 5.0;
const TOP_USERS: usize = 10;
const STATUSES: [&str; 4] = ["completed", "failed", "cancelled", "unknown"];

#[derive(Default)]
pub(super) struct Accumulator {
    records: u64,
    never_ran: u64,
    known: [u64; Field::ALL.len()],
    statuses: [u64; STATUSES.len()],
    processor_time: f64,
    previous_submit: f64,
    /// The last time at which a job joined the queue, which it does once it is eligible.
    last_queued: f64,
    users: HashMap<Label, (u64, f64)>,
    oddities: BTreeMap<WarningKind, (u64, Option<u64>)>,
    width: Digest,
    run_time: Digest,
    wait: Digest,
    work: Digest,
    data: Digest,
    arrivals: Arrivals,
    widths: Counts,
    run_times: Counts,
    works: Counts,
    occupancy: Occupancy,
}

fn add_to_decades(counts: &mut Counts, value: Option<f64>, processor_time: f64) {
    if let Some(value) = value.filter(|&value| value > 0.0) {
        let index = (value.max(1e-6).log10() * BINS_PER_DECADE).floor();
        counts.add(index as i64, 1, processor_time);
    }
}

impl Accumulator {
    pub(super) fn add(&mut self, record: &Record, header: &Header) {
        let job = &record.job;
        let positive = |count: Option<u32>| count.filter(|&count| count > 0);
        let width = positive(job.processors).or(positive(job.requested_processors));
        let processor_time = job.run_time.unwrap_or(0.0) * f64::from(width.unwrap_or(0));
        self.records += 1;
        self.never_ran += u64::from(record.never_ran);
        self.processor_time += processor_time;
        (record.known().iter()).for_each(|field| self.known[field as usize] += 1);
        self.statuses[match job.status {
            Status::Completed => 0,
            Status::Failed => 1,
            Status::Cancelled => 2,
            _ => 3,
        }] += 1;
        if let Some(user) = &job.user {
            let usage = self.users.entry(user.clone()).or_default();
            *usage = (usage.0 + 1, usage.1 + processor_time);
        }

        let values = [
            (&mut self.width, width.map(f64::from)),
            (&mut self.run_time, job.run_time),
            (&mut self.wait, job.wait),
            (&mut self.work, record.work),
            (&mut self.data, job.data),
        ];
        for (digest, value) in values {
            value.into_iter().for_each(|value| digest.push(value));
        }
        if let Some(submit) = record.submit() {
            self.arrivals.add(submit, processor_time);
            self.last_queued = self.last_queued.max(job.eligible.unwrap_or(submit));
        }
        add_to_decades(&mut self.run_times, job.run_time, processor_time);
        add_to_decades(&mut self.works, record.work, processor_time);
        if let Some(width) = width {
            let power = u64::from(width).next_power_of_two().ilog2();
            self.widths.add(power.into(), 1, processor_time);
            if let Some((wait, run_time)) = job.wait.zip(job.run_time) {
                self.occupancy.add(job.submit, wait, run_time, width);
            }
        }
        self.note_oddities(record, width, header);
    }

    fn note_oddities(&mut self, record: &Record, width: Option<u32>, header: &Header) {
        use WarningKind as Kind;
        let job = &record.job;
        let ran = job.run_time > Some(0.0);
        let limit = job.requested_time.filter(|&limit| limit > 0.0);
        let widths = job.processors.zip(job.requested_processors);
        let has_size = job.run_time.is_some() || record.work.is_some();
        let is_explained = record.never_ran || header.format == Format::Batsim;
        let machine = header.processors;
        let oddities = [
            (Kind::Unsorted, job.submit < self.previous_submit),
            (Kind::NeverRan, record.never_ran),
            (Kind::NoRunTime, !has_size && !is_explained),
            (Kind::ZeroRunTime, job.run_time == Some(0.0)),
            (Kind::NoWidth, width.is_none()),
            (Kind::Overrun, limit.is_some() && job.run_time > limit),
            (
                Kind::WidthMismatch,
                widths.is_some_and(|(a, b)| a != b && a > 0 && b > 0),
            ),
            (
                Kind::CancelledYetRan,
                job.status == Status::Cancelled && ran,
            ),
            (Kind::TooWide, machine.is_some() && width > machine),
        ];
        self.previous_submit = job.submit;
        for (kind, _) in oddities.into_iter().filter(|(_, holds)| *holds) {
            self.oddities.entry(kind).or_insert((0, job.line)).0 += 1;
        }
    }

    /// What is odd about the trace as a whole.
    fn overall_warnings(&self, header: &Header, skipped: u64, peak: Option<u64>) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut warn = |kind, message| warnings.push(Warning::about_trace(kind, message));
        let size = header.processors.map(u64::from);
        if let Some((peak, size)) = peak.zip(size).filter(|(peak, size)| peak > size) {
            let (peak, size) = (format_count(peak), format_count(size));
            let message = format!("the recorded schedule peaks at {peak} processors, of {size}");
            warn(WarningKind::Overcommitted, message);
        }
        let (stated, found) = (header.comments.number("MaxJobs"), self.records + skipped);
        if let Some(stated) = stated.filter(|&stated| stated != found) {
            let (stated, found) = (format_count(stated), format_count(found));
            let message = format!("the header counts {stated} jobs, but the file has {found}");
            warn(WarningKind::WrongCount, message);
        }
        if let Some(size) = size.filter(|_| header.counts_nodes()) {
            let message = format!(
                "the machine is taken to have {} processors, but that is the header's MaxNodes: \
                 it counts nodes, and the jobs count processors",
                format_count(size)
            );
            warn(WarningKind::Assumed, message);
        }
        if size.is_none() && header.format != Format::Wms && self.records > 0 {
            let message = "the trace does not state the machine's size".to_owned();
            warn(WarningKind::NoMachineSize, message);
        }
        match self.arrivals.range() {
            Some((EARLIEST_DATE.., _)) if header.format == Format::Swf => {
                let message = "submit times are Unix times, not offsets into the log".to_owned();
                warn(WarningKind::UnixTimes, message);
            }
            Some((first @ DAY..EARLIEST_DATE, _)) => {
                let message = format!(
                    "the first job comes {} after time 0",
                    format_duration(first)
                );
                warn(WarningKind::LateStart, message);
            }
            _ => {}
        }
        warnings
    }

    fn top_users(&self) -> Vec<Usage> {
        let usage = |(user, &(jobs, processor_time_s)): (&Label, _)| Usage {
            user: user.clone(),
            jobs,
            processor_time_s,
        };
        let mut users: Vec<_> = self.users.iter().map(usage).collect();
        users.sort_by(|a, b| {
            let by_time = b.processor_time_s.total_cmp(&a.processor_time_s);
            by_time.then((b.jobs, &a.user).cmp(&(a.jobs, &b.user)))
        });
        users.truncate(TOP_USERS);
        users
    }

    pub(super) fn finish(mut self, header: &Header, log: &Log) -> Summary {
        let peak_processors = std::mem::take(&mut self.occupancy).peak();
        let mut warnings = log.warnings();
        let oddities = self.oddities.iter();
        warnings.extend(oddities.map(|(&kind, &(n, line))| Warning::counted(kind, n, line, "")));
        warnings.extend(self.overall_warnings(header, log.skipped(), peak_processors));

        let range = self.arrivals.range();
        let span_s = range.map(|(first, last)| last - first);
        let load = range.map(|(first, _)| self.processor_time / (self.last_queued - first));
        let load = load.filter(|load| load.is_finite() && *load > 0.0);
        let fields = header.format.fields().iter().filter(|_| self.records > 0);
        let fields = fields.map(|field| (field, self.known[field as usize]));
        let share = |known: u64| 100.0 * (self.records - known) as f64 / self.records as f64;
        let decade = |index: f64| 10_f64.powf(index / BINS_PER_DECADE);
        Summary {
            format: header.format,
            compressed: header.compressed,
            bytes: log.bytes_read(),
            records: self.records,
            skipped: log.skipped(),
            run_time_sum_s: self.run_time.sum(),
            unknown_run_times: self.records - self.run_time.count() - self.never_ran,
            never_ran: self.never_ran,
            users: self.users.len() as u64,
            first_submit_s: range.map(|(first, _)| first),
            last_submit_s: range.map(|(_, last)| last),
            span_s,
            first_submit_unix_s: range.zip(header.start_time).map(|((t, _), zero)| zero + t),
            time_zone: header.time_zone.clone(),
            processors: header.processors,
            peak_processors,
            processor_time_s: self.processor_time,
            offered_load_processors: load,
            offered_load_pct: load
                .zip(header.processors)
                .map(|(l, n)| 100.0 * l / f64::from(n)),
            width: self.width.snapshot(),
            run_time_s: self.run_time.snapshot(),
            wait_s: self.wait.snapshot(),
            work_mflop: self.work.snapshot(),
            data_mbit: self.data.snapshot(),
            statuses: STATUSES.into_iter().zip(self.statuses).collect(),
            missing_pct: fields
                .map(|(field, known)| (field.name(), share(known)))
                .collect(),
            top_users: self.top_users(),
            warnings,
            arrivals: self.arrivals.bins(),
            widths: self.widths.bins(|power| (power - 1.0).exp2()),
            run_times: self.run_times.bins(decade),
            works: self.works.bins(decade),
        }
    }
}
