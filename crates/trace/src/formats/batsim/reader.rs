//! Reads a workload. Profiles may follow the jobs, so the jobs wait in a temporary file.

use std::collections::BTreeMap;
use std::io::{BufReader, BufWriter, Seek};
use std::sync::Arc;

use gridloom_core::records::{Error, Malformed};
use gridloom_core::text::number::to_whole;
use gridloom_core::text::{Decoder, decode};
use gridloom_core::{Interner, Job, Position};
use serde_json::Value;
use serde_json::value::RawValue;
use tempfile::SpooledTempFile;

use super::PROFILE;
use super::profiles::{Profiles, name, number};
use crate::formats::json::{Json, broken, parse, syntax_error};
use crate::formats::{Opening, Source};
use crate::input::Bytes;
use crate::{ErrorKind, Format, Header, Label, Log, ReadOptions, Record, WarningKind};

/// The longest array of jobs, and how much of it is kept in memory.
const MAX_JOBS_BYTES: u64 = 1 << 30;
const JOBS_IN_MEMORY: usize = 16 << 20;
/// All else is kept in memory.
const MAX_OTHER_BYTES: u64 = 128 << 20;
const MAX_KEYS: usize = 1000;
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
    let mut json = Json::new(Decoder::new(bytes), Position::new(1, 1));
    let mut header = Header::new(Format::Batsim);
    let (mut jobs, mut profiles, mut room) = (None, Profiles::default(), MAX_OTHER_BYTES);
    if !json.enter(b'{')? {
        return Err(broken(json.position().line, "expected `{`").into());
    }
    while let Some(key) = json.next_key()? {
        let (position, folded) = (json.position(), key.to_lowercase());
        let refuse = |cause: &str| Error::invalid(position.line, cause);
        if folded == "jobs" {
            let mut copy = BufWriter::new(SpooledTempFile::new(JOBS_IN_MEMORY));
            json.copy(&mut copy, MAX_JOBS_BYTES)?;
            let mut copy = copy.into_inner().map_err(|error| error.into_error())?;
            copy.rewind()?;
            let array = jobs.insert(Json::new(BufReader::new(copy), position));
            if !array.enter(b'[')? {
                return Err(refuse("`jobs` must be an array").into());
            }
            continue;
        }
        let mut text = Vec::new();
        json.copy(&mut text, room)?;
        room = room.saturating_sub((key.len() + text.len()) as u64);
        let text = String::from_utf8(text).unwrap_or_else(|it| decode(it.as_bytes()).into_owned());
        let text = Arc::new(text);
        serde_json::from_str::<&RawValue>(&text).map_err(|it| syntax_error(&it, position))?;
        match folded.as_str() {
            "nb_res" | "profiles" if *text == "null" => {}
            "nb_res" => {
                let size = (text.len() < 100)
                    .then(|| parse(&text, position))
                    .transpose()?;
                let count = size.as_ref().and_then(width);
                let count = count.ok_or_else(|| refuse("`nb_res` must be a whole number"))?;
                header.processors = Some(count).filter(|&count| count > 0);
            }
            "profiles" => {
                profiles = Profiles::new(Arc::clone(&text), position)?;
                header.batsim_keys.push((folded, text));
            }
            _ if header.batsim_keys.len() < MAX_KEYS => header.batsim_keys.push((key, text)),
            _ => return Err(refuse("the workload has more than the limit of 1,000 keys").into()),
        }
    }
    if json.peek()?.is_some() {
        return Err(broken(json.position().line, "text follows its end").into());
    }
    let jobs = jobs.ok_or_else(|| {
        ErrorKind::Unrecognised("the JSON is not a Batsim workload: it has no `jobs`".into())
    })?;
    header.batsim_version = profiles.version;
    header.other_fields = vec![PROFILE.into()];
    let source = Reader {
        jobs: Some(jobs),
        profiles,
        names: Interner::new(),
        speed: options.reference_speed,
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader {
    /// The array of jobs, until it has ended.
    jobs: Option<Json<BufReader<SpooledTempFile>>>,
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
        let Some(jobs) = &mut self.jobs else {
            return Ok(false);
        };
        if !jobs.next_element()? {
            self.jobs = None;
            return Ok(false);
        }
        let (position, text) = (jobs.position(), &jobs.text()?);
        let object = Object::parse(text).map_err(|error| match error.is_data() {
            true => Malformed::in_field(position, "jobs", "an object", text).into(),
            false => syntax_error(&error, position),
        })?;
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
