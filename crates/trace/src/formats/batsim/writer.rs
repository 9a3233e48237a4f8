//! Writes a workload: the jobs as they come, and then the profiles that they need.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use gridloom_core::Position;
use gridloom_core::records::{Error, MAX_NUMBER};
use gridloom_core::units::format_counted;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::PROFILE;
use super::profiles::{self, Profiles};
use crate::formats::Target;
use crate::record::{Field, FieldSet};
use crate::sink::Sink;
use crate::{BatsimVersion, Header, Label, Record};

pub(in crate::formats) struct Writer<'a> {
    sink: Sink<'a>,
    version: BatsimVersion,
    same_format: bool,
    /// The profiles of the workload that was read.
    kept: Profiles,
    /// What the names of new profiles start with; no kept one does.
    prefix: String,
    /// The run times of new profiles, as bits, which order as the times do.
    delays: BTreeSet<u64>,
    /// How often each identifier has been used. Batsim wants no two alike.
    ids: HashMap<Label, u32>,
    size: Option<u32>,
    widest: u32,
    renamed: bool,
    untranslated: bool,
    /// The jobs whose delay is longer than their walltime.
    overruns: u64,
}

fn quoted(text: impl ToString) -> Value {
    text.to_string().into()
}

fn label_value(label: &Label) -> Value {
    // Batsim reads numbers as 32-bit integers.
    let number = label.as_number().and_then(|n| i32::try_from(n).ok());
    number.map_or_else(|| quoted(label), Value::from)
}

fn checked(field: &str, seconds: f64) -> Result<f64, Error> {
    let cause = "a number must lie between 0 and 1e30";
    let fits = (0.0..=MAX_NUMBER).contains(&seconds);
    (fits.then_some(seconds + 0.0)).ok_or_else(|| Error::unwritable(field, seconds, cause))
}

impl<'a> Writer<'a> {
    pub(in crate::formats) fn new(mut sink: Sink<'a>, header: &Header) -> Result<Self, Error> {
        let version = header.batsim_version.unwrap_or(BatsimVersion::V4);
        let mut kept = Profiles::default();
        writeln!(sink, "{{")?;
        for (key, value) in &header.batsim_keys {
            match key.as_str() {
                "profiles" => kept = Profiles::new(value.clone(), Position::new(1, 1))?,
                _ => writeln!(sink, "  {}: {value},", quoted(key))?,
            }
        }
        let notes: Vec<_> = header.comments.get_all("Note").collect();
        if header.batsim_keys.is_empty() && !notes.is_empty() {
            writeln!(sink, "  \"description\": {},", quoted(notes.join("\n")))?;
        }
        write!(sink, "  \"jobs\": [")?;
        let lacks_name = |(_, mut profile)| !profiles::rename(&mut profile, version);
        let untranslated = kept.version != Some(version) && kept.iter().any(lacks_name);
        let mut prefix = "delay_".to_owned();
        while kept.names().any(|name| name.starts_with(&prefix)) {
            prefix.push('_');
        }
        Ok(Self {
            sink,
            version,
            same_format: header.keeps_format(),
            kept,
            prefix,
            delays: BTreeSet::new(),
            ids: HashMap::new(),
            size: header.processors,
            widest: 1,
            renamed: false,
            untranslated,
            overruns: 0,
        })
    }

    fn unique(&mut self, id: &Label) -> Label {
        let mut id = id.clone();
        loop {
            let uses = self.ids.entry(id.clone()).or_default();
            *uses += 1;
            if *uses == 1 {
                return id;
            }
            self.renamed = true;
            id = format!("{id}#{uses}").into();
        }
    }
}

impl<'a> Target<'a> for Writer<'a> {
    fn write(&mut self, record: &Record) -> Result<Option<FieldSet>, Error> {
        let job = &record.job;
        let Some(width) = job
            .processors
            .filter(|&n| n > 0)
            .or(job.requested_processors)
        else {
            return Ok(None);
        };
        let submit = checked("subtime", job.submit)?;
        let limit = job
            .requested_time
            .map(|t| checked("walltime", t))
            .transpose()?;
        let own = record.other(PROFILE).map(Label::to_string);
        let own = own.filter(|name| self.kept.contains(name));
        let has_own = own.is_some();
        let profile = match (own, job.run_time) {
            (Some(name), _) => name,
            (None, Some(time)) if width > 0 => {
                let time = checked("delay", time)?;
                self.delays.insert(time.to_bits());
                format!("{}{time}", self.prefix)
            }
            _ => return Ok(None),
        };
        let separator = if self.ids.is_empty() { "" } else { "," };
        let id = label_value(&self.unique(&job.id));
        self.widest = self.widest.max(width);

        let (sink, profile) = (&mut self.sink, quoted(profile));
        write!(
            sink,
            "{separator}\n    {{\"id\": {id}, \"subtime\": {submit}, \"res\": {width}"
        )?;
        if let Some(limit) = limit.filter(|&limit| limit > 0.0) {
            write!(sink, ", \"walltime\": {limit}")?;
            self.overruns += u64::from(!self.same_format && job.run_time > Some(limit));
        }
        write!(sink, ", \"profile\": {profile}")?;
        if let Some(user) = &job.user {
            write!(sink, ", \"user\": {}", label_value(user))?;
        }
        for (key, value) in record.others.iter().filter(|_| self.same_format) {
            if key.as_text() != Some(PROFILE) {
                let text = value.to_string();
                match serde_json::from_str::<&RawValue>(&text) {
                    Ok(json) => write!(sink, ", {}: {json}", quoted(key))?,
                    Err(_) => write!(sink, ", {}: {}", quoted(key), quoted(text))?,
                }
            }
        }
        write!(sink, "}}")?;

        let always = [
            Field::Submit,
            Field::RunTime,
            Field::Processors,
            Field::User,
        ];
        let held = FieldSet::of(&always)
            .with(Field::RequestedTime, limit != Some(0.0))
            .with(
                Field::RequestedProcessors,
                job.requested_processors == Some(width),
            )
            .with(Field::Work, has_own);
        Ok(Some(held))
    }

    fn holds(&self, _: &Label) -> bool {
        self.same_format
    }

    fn changes(&self) -> Vec<String> {
        let changes = [
            (
                self.renamed,
                "repeated job identifiers got #2, #3 and so on after them",
            ),
            (
                self.untranslated,
                "some profile types have no known name in that version of Batsim",
            ),
        ];
        let made = changes.into_iter().filter(|(made, _)| *made);
        let killed = (self.overruns > 0).then(|| {
            let jobs = format_counted(self.overruns, "job");
            format!("Batsim will kill {jobs} at the walltime, which is below the delay")
        });
        let made = made.map(|(_, change)| change.to_owned());
        made.chain(killed).collect()
    }

    fn finish(mut self: Box<Self>) -> Result<Sink<'a>, Error> {
        let size = self.size.unwrap_or(self.widest);
        write!(
            self.sink,
            "\n  ],\n  \"nb_res\": {size},\n  \"profiles\": {{"
        )?;
        let delays = self.delays.iter().map(|&bits| {
            let time = f64::from_bits(bits);
            let mut profile = match time > 0.0 {
                true => json!({"type": "delay", "delay": time}),
                // Batsim refuses a delay of zero, but takes a task with nothing to do.
                false => json!({"type": "parallel_homogeneous", "cpu": 0, "com": 0, "delay": 0}),
            };
            profiles::rename(&mut profile, self.version);
            (format!("{}{time}", self.prefix), profile)
        });
        let kept = self.kept.iter().map(|(name, mut profile)| {
            if self.kept.version != Some(self.version) {
                profiles::rename(&mut profile, self.version);
            }
            (name, profile)
        });
        for (index, (name, profile)) in kept.chain(delays).enumerate() {
            let separator = if index == 0 { "" } else { "," };
            write!(self.sink, "{separator}\n    {}: {profile}", quoted(name))?;
        }
        write!(self.sink, "\n  }}\n}}\n")?;
        Ok(self.sink)
    }
}
