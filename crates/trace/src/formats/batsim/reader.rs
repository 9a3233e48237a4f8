//! Reads a workload. Profiles may follow the jobs, so the file's text is held in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use gridloom_core::records::{Error, Malformed};
use gridloom_core::text::number::to_whole;
use gridloom_core::{Interner, Job, Position, text};
use serde_json::Value;
use serde_json::value::RawValue;

use super::PROFILE;
use super::profiles::{self, Profiles, name, number};
use crate::formats::{Opening, Source};
use crate::input::Bytes;
use crate::{ErrorKind, Format, Header, Label, Log, ReadOptions, Record, WarningKind};

const MAX_FILE_BYTES: u64 = 1 << 30;
const OWN_KEYS: [&str; 6] = ["id", "subtime", "res", "walltime", PROFILE, "user"];

/// An object's keys and the text of their values, in the file's order.
struct Object<'a>(Vec<(String, &'a str)>);

impl<'a> Object<'a> {
    fn parse(text: &'a str) -> serde_json::Result<Self> {
        let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
        let mut entries: Vec<_> = entries.into_iter().map(|(k, v)| (k, v.get())).collect();
        entries.sort_by_key(|(_, value)| value.as_ptr());
        Ok(Self(entries))
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        let entry = self
            .0
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key));
        entry
            .map(|&(_, value)| value)
            .filter(|&value| value != "null")
    }
}

fn offset(part: &str, whole: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

fn width(value: &Value) -> Option<u32> {
    to_whole(number(value)?)?.try_into().ok()
}

pub(in crate::formats) fn open<'a>(
    bytes: Bytes<'a>,
    options: &ReadOptions,
    log: &Log,
) -> Opening<'a> {
    let text = text::read_to_string(bytes, MAX_FILE_BYTES)?;
    let workload = Object::parse(text.trim_end_matches(|c| c <= ' '))
        .map_err(|error| ErrorKind::Invalid(format!("the JSON is broken: {error}")))?;
    let refuse = |part: &str, cause: &str| {
        Error::invalid(Position::at(&text, offset(part, &text)).line, cause)
    };
    let jobs = workload.get("jobs").ok_or_else(|| {
        ErrorKind::Unrecognised("the JSON is not a Batsim workload: it has no `jobs`".into())
    })?;
    let jobs: Vec<&RawValue> =
        serde_json::from_str(jobs).map_err(|_| refuse(jobs, "`jobs` must be an array"))?;
    let span = |job: &str| offset(job, &text)..offset(job, &text) + job.len();
    let jobs: Vec<_> = jobs.iter().map(|job| span(job.get())).collect();
    let all = workload.get("profiles").map(|all| {
        let cause = "`profiles` must be an object, nested at most 128 deep";
        serde_json::from_str(all).map_err(|_| refuse(all, cause))
    });
    let all = all.transpose()?.unwrap_or_default();

    let mut header = Header::new(Format::Batsim);
    if let Some(size) = workload.get("nb_res") {
        let count = serde_json::from_str(size).ok().as_ref().and_then(width);
        let count = count.ok_or_else(|| refuse(size, "`nb_res` must be a whole number"))?;
        header.processors = Some(count).filter(|&count| count > 0);
    }
    header.batsim_version = profiles::version(&all);
    header.other_fields = vec![PROFILE.into()];
    for (key, value) in &workload.0 {
        let key = match key.to_lowercase().as_str() {
            "jobs" | "nb_res" => continue,
            "profiles" => "profiles",
            _ => key,
        };
        (header.batsim_keys).push((key.to_owned(), (*value).to_owned()));
    }
    let source = Reader {
        text,
        jobs: jobs.into_iter(),
        counted: (0, Position::new(1, 1)),
        profiles: Profiles::new(all),
        names: Interner::new(),
        speed: options.reference_speed,
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader {
    text: String,
    jobs: std::vec::IntoIter<Range<usize>>,
    /// The offset and position of the last job.
    counted: (usize, Position),
    profiles: Profiles,
    names: Interner,
    speed: Option<f64>,
    log: Log,
}

/// One job's JSON.
struct Entry<'a> {
    object: Object<'a>,
    text: &'a str,
    position: Position,
}

impl Entry<'_> {
    fn refuse(&self, key: &str, expected: &str) -> Malformed {
        let value = self.object.get(key);
        let before = value.map_or(0, |value| offset(value, self.text));
        let position = self.position.after(&self.text[..before]);
        Malformed::in_field(position, key, expected, value.unwrap_or_default())
    }

    fn optional<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>, Malformed> {
        let value = self.object.get(key).map(|text| {
            let value = serde_json::from_str(text).ok();
            (value.as_ref().and_then(convert)).ok_or_else(|| self.refuse(key, expected))
        });
        value.transpose()
    }

    fn required<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T, Malformed> {
        let value = self.optional(key, expected, convert)?;
        value.ok_or_else(|| self.refuse(key, expected))
    }
}

impl Source for Reader {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        const NAME: &str = "a string or a number";
        let Some(span) = self.jobs.next() else {
            return Ok(false);
        };
        let position = self.counted.1.after(&self.text[self.counted.0..span.start]);
        self.counted = (span.start, position);
        let text = &self.text[span];
        let object = Object::parse(text)
            .map_err(|_| Malformed::in_field(position, "jobs", "an object", text))?;
        let entry = Entry {
            object,
            text,
            position,
        };

        let id = entry.required("id", NAME, name)?;
        let submit = entry.required("subtime", "a number", number)?;
        let width = entry.required("res", "a whole number below 2^32", width)?;
        let mut job = Job::new(id, submit.max(0.0))
            .with_processors(width)
            .with_requested_processors(width);
        job.line = Some(position.line);
        job.requested_time = (entry.optional("walltime", "a number", number)?).filter(|&t| t > 0.0);
        job.user = (entry.optional("user", NAME, name)?).map(|user| self.names.label(&user));

        let profile = entry.required(PROFILE, NAME, name)?;
        let cost = self.profiles.cost(&profile);
        let cost = cost.map_err(|expected| entry.refuse(PROFILE, expected))?;
        job.run_time = cost.and_then(|cost| cost.run_time(width, self.speed));
        if job.run_time.is_none() {
            self.log
                .warn_with(WarningKind::NoDuration, job.line, || match cost {
                    Some(_) => format!("`{profile}`, which needs a reference speed"),
                    None => format!("`{profile}`"),
                });
        }
        let mut others = vec![(self.names.label(PROFILE), self.names.label(&profile))];
        for (key, value) in &entry.object.0 {
            if !OWN_KEYS.iter().any(|own| own.eq_ignore_ascii_case(key)) {
                others.push((self.names.label(key), Label::from(*value)));
            }
        }
        *record = Record {
            submit_unknown: submit < 0.0,
            work: cost.and_then(|cost| cost.work(width)),
            others,
            ..Record::from(job)
        };
        Ok(true)
    }
}
