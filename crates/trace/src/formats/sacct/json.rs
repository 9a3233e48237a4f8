//! The output of `sacct --json`, from Slurm 21.08 on, respelt as the cells of a delimited dump.

use std::fmt::Write as _;
use std::io::BufRead;
use std::ops::Range;

use gridloom_core::Position;
use gridloom_core::records::{Error, Malformed};
use gridloom_core::text::Decoder;
use gridloom_core::text::number::to_whole;
use serde_json::{Map, Value};

use super::Rows;
use super::columns::Columns;
use super::layout::Layout;
use super::row::Row;
use crate::formats::json::{Json, parse};
use crate::formats::times::Clock;
use crate::input::Bytes;
use crate::{Log, ReadOptions};

/// Slurm's 32-bit "no value". The number after it means "unlimited".
const NO_VALUE: u64 = 0xffff_fffe;
/// The most keys of one job that are read.
const MOST_KEYS: usize = 256;

type Cell = fn(&Value) -> String;

/// Each column, and how a job gives its cell.
const CELLS: &[(&str, Cell)] = &[
    ("JobID", id),
    ("JobIDRaw", |job| text(&job["job_id"])),
    ("JobName", |job| text(&job["name"])),
    ("User", |job| match text(&job["user"]) {
        user if user.is_empty() => text(&job["association"]["user"]),
        user => user,
    }),
    ("Group", |job| text(&job["group"])),
    ("Account", |job| text(&job["account"])),
    ("Cluster", |job| text(&job["cluster"])),
    ("Partition", |job| text(&job["partition"])),
    ("QOS", |job| text(&job["qos"])),
    ("Submit", |job| text(&job["time"]["submission"])),
    ("Eligible", |job| text(&job["time"]["eligible"])),
    ("Start", start),
    ("End", |job| text(&job["time"]["end"])),
    ("ElapsedRaw", |job| text(&job["time"]["elapsed"])),
    ("TimelimitRaw", |job| text(&job["time"]["limit"])),
    ("TotalCPU", |job| {
        let part = |unit| number(&job["time"]["total"][unit]).unwrap_or(0) as f64;
        format!("00:{}", part("seconds") + part("microseconds") / 1e6)
    }),
    ("NNodes", |job| text(&job["allocation_nodes"])),
    ("ReqCPUS", |job| text(&job["required"]["CPUs"])),
    ("ReqNodes", |job| requested(job, "node", "")),
    ("ReqMem", memory),
    ("ReqTRES", |job| resources(&job["tres"]["requested"])),
    ("AllocTRES", |job| resources(&job["tres"]["allocated"])),
    ("Constraints", |job| text(&job["constraints"])),
    ("Reservation", |job| {
        // Some releases print 0 for no name.
        let name = job["reservation"]["name"].as_str();
        name.unwrap_or_default().to_owned()
    }),
    ("SubmitLine", |job| text(&job["submit_line"])),
    ("Priority", |job| text(&job["priority"])),
    ("State", state),
    ("NodeList", |job| text(&job["nodes"])),
    ("Flags", flags),
];

/// A bare number, or, from 23.02 on, one in an object that says whether it is set.
fn number(value: &Value) -> Option<u64> {
    let is_finite = value["set"] != false && value["infinite"] != true;
    let number = value.get("number").filter(|_| is_finite).unwrap_or(value);
    let real = || number.as_f64().or_else(|| number.as_str()?.parse().ok());
    let whole = number.as_u64().or_else(|| to_whole(real()?));
    whole.filter(|number| !(NO_VALUE..=NO_VALUE + 1).contains(number))
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(odd) if odd.as_f64().and_then(to_whole).is_none() => odd.to_string(),
        _ => number(value).map(|n| n.to_string()).unwrap_or_default(),
    }
}

/// From 23.11 on, a state is a list: a base, and then flags. The database gives the base `PENDING`
/// to an attempt that ended by being requeued, resized or revoked, for which text has the flag.
fn state(job: &Value) -> String {
    let current = &job["state"]["current"];
    let words = current
        .as_array()
        .map_or(std::slice::from_ref(current), Vec::as_slice);
    let ending = ["RESIZING", "REQUEUED", "REVOKED"]
        .into_iter()
        .find(|flag| words.iter().any(|word| word == flag));
    match (words.first().map(text).unwrap_or_default(), ending) {
        (base, Some(flag)) if base == "PENDING" => flag.to_owned(),
        (base, _) => base,
    }
}

fn id(job: &Value) -> String {
    let parent = |kind: &str| number(&job[kind]["job_id"]).filter(|&id| id > 0);
    let (task, tasks) = (
        number(&job["array"]["task_id"]),
        text(&job["array"]["task"]),
    );
    match (parent("array"), task, parent("het")) {
        (Some(array), ..) if !tasks.is_empty() => format!("{array}_[{}]", task_list(&tasks)),
        (Some(array), Some(task), _) => format!("{array}_{task}"),
        (.., Some(leader)) => format!("{leader}+{}", text(&job["het"]["job_offset"])),
        _ => text(&job["job_id"]),
    }
}

/// The database keeps the tasks that have not started as a mask in hexadecimal.
fn task_list(tasks: &str) -> String {
    let Some(mask) = tasks.strip_prefix("0x") else {
        return tasks.to_owned();
    };
    let digits = mask
        .chars()
        .rev()
        .take(1 << 20)
        .map_while(|c| c.to_digit(16));
    let bits = digits.flat_map(|digit| (0..4).map(move |bit| digit >> bit & 1 == 1));
    let mut list = String::new();
    for (task, _) in bits.enumerate().filter(|(_, is_set)| *is_set) {
        let _ = write!(list, "{task},");
    }
    list.trim_end_matches(',').to_owned()
}

/// Early releases print the eligible time as the start. The end less the elapsed time then gives it.
fn start(job: &Value) -> String {
    let time = |key: &str| number(&job["time"][key]);
    let is_suspect = time("eligible").is_none_or(|eligible| time("start") == Some(eligible));
    let held = time("elapsed").map(|ran| ran.saturating_add(time("suspended").unwrap_or(0)));
    let implied = (time("end").zip(held)).and_then(|(end, held)| end.checked_sub(held));
    match implied {
        Some(start) if is_suspect && time("start") > Some(0) && Some(start) > time("start") => {
            start.to_string()
        }
        _ => text(&job["time"]["start"]),
    }
}

/// Each resource's name and count.
fn counts(list: &Value) -> impl Iterator<Item = (String, u64)> {
    list.as_array().into_iter().flatten().filter_map(|entry| {
        let name = match (text(&entry["type"]), text(&entry["name"])) {
            (kind, name) if name.is_empty() => kind,
            (kind, name) => format!("{kind}/{name}"),
        };
        Some((name, number(&entry["count"])?))
    })
}

fn resources(list: &Value) -> String {
    let mut entries: Vec<_> = counts(list).collect();
    entries.sort();
    let spelt = entries.iter().map(|(name, count)| match name.as_str() {
        "mem" => format!("mem={count}M"),
        _ => format!("{name}={count}"),
    });
    spelt.collect::<Vec<_>>().join(",")
}

fn requested(job: &Value, resource: &str, unit: &str) -> String {
    let entry = counts(&job["tres"]["requested"]).find(|(name, _)| name == resource);
    entry.map_or_else(String::new, |(_, count)| format!("{count}{unit}"))
}

/// The whole job's request, as these releases print it in text. Failing that, a share of it.
fn memory(job: &Value) -> String {
    let share = |(key, unit): (&str, &str)| {
        let megabytes = number(&job["required"][key]).filter(|&size| size > 0)?;
        Some(format!("{megabytes}M{unit}"))
    };
    let mut shares = [("memory_per_cpu", "c"), ("memory_per_node", "n")].into_iter();
    let whole = Some(requested(job, "mem", "M")).filter(|whole| !whole.is_empty());
    whole.or_else(|| shares.find_map(share)).unwrap_or_default()
}

fn flags(job: &Value) -> String {
    let flags = job["flags"].as_array().into_iter().flatten();
    let spelt = flags.filter_map(|flag| match flag.as_str()? {
        "STARTED_ON_SUBMIT" => Some("SchedSubmit"),
        "STARTED_ON_SCHEDULE" => Some("SchedMain"),
        "STARTED_ON_BACKFILL" => Some("SchedBackfill"),
        _ => None,
    });
    spelt.collect::<Vec<_>>().join(",")
}

/// Whether the JSON that begins with `start` is Slurm's; `None` if `start` is too short to tell.
pub(crate) fn is_dump(start: &[u8]) -> Option<bool> {
    let mut json = Json::new(start, Position::new(1, 1));
    json.enter(b'{').ok()?;
    while let Some(key) = json.next_key().ok()? {
        if key == "meta" && json.peek().ok()? == Some(b'{') {
            if json.text().ok()?.to_lowercase().contains("slurm") {
                return Some(true);
            }
        } else if key.eq_ignore_ascii_case("jobs") && json.enter(b'[').ok()? {
            if json.next_element().ok()? {
                return first_job_is_slurms(&mut json);
            }
        } else {
            json.skip().ok()?;
        }
    }
    Some(false)
}

/// From 23.11 on, the jobs come before anything that names Slurm.
fn first_job_is_slurms(json: &mut Json<impl BufRead>) -> Option<bool> {
    if json.enter(b'{').ok()? {
        while let Some(key) = json.next_key().ok()? {
            if key == "time" && json.text().ok()?.contains("\"submission\"") {
                return Some(true);
            } else if key != "time" {
                json.skip().ok()?;
            }
        }
    }
    Some(false)
}

pub(super) struct Jobs<'a> {
    json: Json<Decoder<Bytes<'a>>>,
    in_jobs: bool,
    has_ended: bool,
    columns: Columns,
    clock: Clock,
    text: String,
    cells: Vec<Range<usize>>,
    log: Log,
}

impl<'a> Jobs<'a> {
    pub(super) fn new(bytes: Bytes<'a>, log: &Log) -> Result<Self, crate::Error> {
        let mut json = Json::new(Decoder::new(bytes), Position::new(1, 1));
        json.enter(b'{')?;
        let columns = Columns::new(CELLS.iter().map(|(name, _)| *name), &Layout::Bars);
        Ok(Self {
            json,
            in_jobs: false,
            has_ended: false,
            columns: columns.map_err(|cause| Error::invalid(1, cause))?,
            // Its times are Unix times, whatever the options say of text.
            clock: Clock::new(&ReadOptions::new(), log)?,
            text: String::new(),
            cells: Vec::new(),
            log: log.clone(),
        })
    }

    /// Moves on to the next job, through any number of dumps that were joined end to end.
    fn find_job(&mut self) -> Result<bool, Error> {
        let json = &mut self.json;
        while !self.has_ended {
            if self.in_jobs && json.next_element()? {
                return Ok(true);
            }
            let key = json.next_key()?;
            self.in_jobs = key.as_deref() == Some("jobs") && json.enter(b'[')?;
            match key.as_deref() {
                None if json.enter(b'{')? => {}
                None if json.peek()?.is_none() => self.has_ended = true,
                None => {
                    return Err(Error::invalid(
                        json.position().line,
                        "text follows the JSON",
                    ));
                }
                Some("errors") => {
                    let position = json.position();
                    if let Some(error) = parse(&json.text()?, position)?.get(0) {
                        let (told, kind) = (text(&error["description"]), text(&error["error"]));
                        let cause = format!("sacct reported an error: {told} {kind}");
                        return Err(Error::invalid(position.line, cause.trim_end()));
                    }
                }
                Some(_) if self.in_jobs => {}
                Some(_) => json.skip()?,
            }
        }
        Ok(false)
    }

    /// The next job without its steps, which are most of the text and can be any number.
    fn job(&mut self) -> Result<Value, Error> {
        let mut job = Map::new();
        if !self.json.enter(b'{')? {
            return self.json.skip().map(|()| Value::Null);
        }
        while let Some(key) = self.json.next_key()? {
            if key == "steps" || key == "script" || job.len() == MOST_KEYS {
                self.json.skip()?;
            } else {
                let position = self.json.position();
                job.insert(key, parse(&self.json.text()?, position)?);
            }
        }
        Ok(job.into())
    }
}

impl Rows for Jobs<'_> {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn next(&mut self) -> Result<Option<Row<'_>>, Error> {
        if !self.find_job()? {
            return Ok(None);
        }
        let position = self.json.position();
        let job = self.job()?;
        if !job["time"].is_object() {
            let expected = "a job of `sacct --json`";
            return Err(Malformed::new(position, expected, "one without `time`").into());
        }
        self.text.clear();
        self.cells.clear();
        for (_, cell) in CELLS {
            let start = self.text.len();
            self.text += &cell(&job);
            self.cells.push(start..self.text.len());
        }
        Ok(Some(Row {
            line: position.line,
            text: &self.text,
            cells: &self.cells,
            is_aligned: false,
            columns: &self.columns,
            clock: &self.clock,
            log: &self.log,
        }))
    }
}
