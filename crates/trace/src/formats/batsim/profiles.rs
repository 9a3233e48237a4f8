//! What a profile says of a job's duration.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use gridloom_core::Position;
use gridloom_core::records::{Error, MAX_NUMBER};
use gridloom_core::text::fold_name;
use gridloom_core::text::number::parse_real;
use serde_json::Value;

use crate::BatsimVersion;
use crate::formats::json::{Json, parse};

const MOST_NESTING: usize = 64;
const MOST_PROFILES: usize = 2_000_000;
const STRATEGY: &str = "generation_strategy";

/// Each type's name in version 4 and in version 5.
const TYPES: [(&str, &str); 5] = [
    ("delay", "DelayProfile"),
    ("parallel", "ParallelTaskProfile"),
    ("parallel_homogeneous", "ParallelTaskHomogeneousProfile"),
    (
        "parallel_homogeneous_total",
        "ParallelTaskHomogeneousProfile",
    ),
    ("composed", "SequentialCompositionProfile"),
];

/// A key's value, whatever the key's letter case.
pub(super) fn get<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    let mut entries = object.as_object()?.iter();
    let (_, value) = entries.find(|(name, _)| name.eq_ignore_ascii_case(key))?;
    Some(value).filter(|value| !value.is_null())
}

/// A number, or a string that spells one.
pub(super) fn number(value: &Value) -> Option<f64> {
    let spelt = || parse_real(value.as_str()?.trim().as_bytes());
    let number = value.as_f64().or_else(spelt)?;
    (number.abs() <= MAX_NUMBER).then_some(number + 0.0)
}

/// A string, or a number as one.
pub(super) fn name(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A profile's type by its names in both versions, if it is one that gives a duration.
fn type_of(profile: &Value) -> Option<(&'static str, &'static str)> {
    let written = fold_name(get(profile, "type")?.as_str()?);
    // Version 3 put `msg_par` where version 4 has `parallel`.
    let written = written.replace("msgparhgtot", "parallelhomogeneoustotal");
    let written = written.replace("msgparhg", "parallelhomogeneous");
    let written = written.replace("msgpar", "parallel");
    let is_it = |(v4, v5): &(&str, &str)| [v4, v5].iter().any(|name| fold_name(name) == written);
    let found = TYPES.into_iter().find(is_it)?;
    let strategy = get(profile, STRATEGY).and_then(Value::as_str);
    let is_spread = strategy.is_some_and(|strategy| fold_name(strategy).contains("spread"));
    Some(if found == TYPES[2] && is_spread {
        TYPES[3]
    } else {
        found
    })
}

/// Gives a profile the type name of `version`. Returns `false` if it has none there.
pub(super) fn rename(profile: &mut Value, version: BatsimVersion) -> bool {
    let (Some(names), Some(object)) = (type_of(profile), profile.as_object_mut()) else {
        return false;
    };
    object.retain(|key, _| !["type", STRATEGY].contains(&&*key.to_lowercase()));
    let name = if version == BatsimVersion::V4 {
        names.0
    } else {
        names.1
    };
    object.insert("type".into(), name.into());
    if version == BatsimVersion::V5 && names == TYPES[3] {
        object.insert(STRATEGY.into(), "DefinedAmountsSpreadUniformly".into());
    }
    true
}

/// What a profile takes. Communication is noted, but given no time.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    seconds: f64,
    /// The flop of the busiest processor.
    flop_each: f64,
    /// The flop that the processors share.
    flop_shared: f64,
    communicates: bool,
}

impl Cost {
    fn mflop(self, width: u32) -> f64 {
        (self.flop_each + self.flop_shared / f64::from(width.max(1))) / 1e6
    }

    /// The MFlop of the busiest processor, if they are all that the profile takes.
    pub(super) fn work(self, width: u32) -> Option<f64> {
        let mflop = self.mflop(width);
        (self.seconds == 0.0 && (mflop > 0.0 || self.communicates)).then_some(mflop)
    }

    pub(super) fn run_time(self, width: u32, speed: Option<f64>) -> Option<f64> {
        let mflop = self.mflop(width);
        if mflop == 0.0 && !self.communicates {
            return Some(self.seconds);
        }
        Some(self.seconds + mflop / speed?)
    }
}

/// A cost, none for a type that needs a platform to have one, or what is wrong with the profile.
type Outcome = Result<Option<Cost>, &'static str>;

/// A workload's profiles. They stay text until one is needed, since parsed JSON is many times larger.
#[derive(Default)]
pub(super) struct Profiles {
    text: Arc<String>,
    /// Where each is in the text, and its cost once that is known.
    by_name: HashMap<Box<str>, (Range<usize>, Option<Outcome>)>,
    /// The version whose names they use.
    pub(super) version: Option<BatsimVersion>,
}

impl Profiles {
    /// The profiles of the object `text`, which starts at `position`.
    pub(super) fn new(text: Arc<String>, position: Position) -> Result<Self, Error> {
        let mut profiles = Self::default();
        let mut json = Json::new(text.as_bytes(), position);
        if !json.enter(b'{')? {
            return Err(Error::invalid(
                position.line,
                "`profiles` must be an object",
            ));
        }
        while let Some(name) = json.next_key()? {
            let (start, position) = (text.len() - json.unread().len(), json.position());
            if profiles.by_name.len() == MOST_PROFILES {
                let cause = "there are more than the limit of 2,000,000 profiles";
                return Err(Error::invalid(position.line, cause));
            }
            let own = json.text()?;
            let profile = parse(&own, position)?;
            let kind = get(&profile, "type").and_then(Value::as_str);
            profiles.version = profiles.version.or(kind.map(|kind| {
                match kind.to_lowercase().ends_with("profile") {
                    true => BatsimVersion::V5,
                    false => BatsimVersion::V4,
                }
            }));
            (profiles.by_name).insert(name.into(), (start..start + own.len(), None));
        }
        Ok(Self {
            text: Arc::clone(&text),
            ..profiles
        })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(|name| &**name)
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    fn value(&self, span: &Range<usize>) -> Value {
        serde_json::from_str(&self.text[span.clone()]).unwrap_or_default()
    }

    /// Each profile with its name, in the file's order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (String, Value)> {
        let mut all: Vec<_> = self.by_name.iter().collect();
        all.sort_by_key(|(_, (span, _))| span.start);
        (all.into_iter()).map(|(name, (span, _))| (name.to_string(), self.value(span)))
    }

    /// The error says what was expected of the name.
    pub(super) fn cost(&mut self, name: &str) -> Outcome {
        self.resolve(name, 0)
    }

    fn resolve(&mut self, name: &str, depth: usize) -> Outcome {
        let (span, known) = self.by_name.get(name).ok_or(match depth {
            0 => "the name of a profile in the file",
            _ => "a sequence of profiles that are all in the file",
        })?;
        if let Some(outcome) = known {
            return *outcome;
        }
        if depth == MOST_NESTING {
            return Err("a sequence that does not hold itself, nested at most 64 deep");
        }
        let outcome = evaluate(&self.value(span), |part| self.resolve(part, depth + 1));
        if let Some((_, known)) = self.by_name.get_mut(name) {
            *known = Some(outcome);
        }
        outcome
    }
}

fn evaluate(profile: &Value, mut cost_of: impl FnMut(&str) -> Outcome) -> Outcome {
    const BAD_AMOUNT: &str = "a profile whose amounts are numbers from 0 to 1e30";
    let amount = |value: &Value| number(value).filter(|&n| n >= 0.0).ok_or(BAD_AMOUNT);
    let largest = |key| match get(profile, key) {
        None => Ok(0.0),
        Some(Value::Array(all)) => all.iter().try_fold(0.0, |most, n| Ok(amount(n)?.max(most))),
        Some(value) => amount(value),
    };
    get(profile, "type").ok_or("a profile that has a type")?;
    let mut cost = Cost::default();
    match type_of(profile).map(|(v4, _)| v4) {
        None => return Ok(None),
        Some("delay") => {
            let delay = get(profile, "delay").and_then(number);
            cost.seconds = delay.ok_or("a delay profile that has a delay in seconds")?;
            return Ok(Some(cost).filter(|cost| cost.seconds >= 0.0));
        }
        Some("composed") => {
            const BAD_LIST: &str = "a sequence that lists profile names under `seq`";
            let repeat = get(profile, "repeat").or_else(|| get(profile, "nb"));
            let repeat = repeat.map_or(Ok(1.0), amount)?;
            for part in get(profile, "seq")
                .and_then(Value::as_array)
                .ok_or(BAD_LIST)?
            {
                let Some(part) = cost_of(&name(part).ok_or(BAD_LIST)?)? else {
                    return Ok(None);
                };
                cost.seconds += repeat * part.seconds;
                cost.flop_each += repeat * part.flop_each;
                cost.flop_shared += repeat * part.flop_shared;
                cost.communicates |= part.communicates;
            }
        }
        Some(kind) => {
            cost.communicates = largest("com")? > 0.0;
            match kind == TYPES[3].0 {
                true => cost.flop_shared = largest("cpu")?,
                false => cost.flop_each = largest("cpu")?,
            }
        }
    }
    let total = cost.seconds + cost.flop_each + cost.flop_shared;
    (total <= MAX_NUMBER)
        .then_some(Some(cost))
        .ok_or(BAD_AMOUNT)
}
