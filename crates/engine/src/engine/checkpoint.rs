//! An engine as plain data: its clock and its pending events, without the calendar's layout.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Engine;
use crate::TimeError;
use crate::entry::{Entry, Key};
use crate::ticket::{Issuer, Pending};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Checkpoint<E> {
    version: u32,
    now: f64,
    last_serial: u64,
    /// In the order in which they were scheduled.
    events: Vec<Stored<E>>,
}

#[derive(Serialize, Deserialize)]
struct Stored<E> {
    time: f64,
    serial: u64,
    issuer: Option<Issuer>,
    event: E,
}

impl<E: Serialize> Serialize for Engine<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = self
            .calendar
            .iter()
            .filter_map(|(Key { time, serial }, event)| {
                let pending = self.ticketed.by_serial.get(&serial);
                let event = event.as_ref().or(pending.map(|pending| &pending.event))?;
                let issuer = pending.map(|pending| pending.issuer);
                Some(Stored {
                    time,
                    serial,
                    issuer,
                    event,
                })
            });
        let mut events: Vec<_> = stored.collect();
        events.sort_unstable_by_key(|stored| stored.serial);
        let checkpoint = Checkpoint {
            version: VERSION,
            now: self.now,
            last_serial: self.last_serial,
            events,
        };
        checkpoint.serialize(serializer)
    }
}

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Engine<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Checkpoint {
            version,
            now,
            last_serial,
            events,
        } = Checkpoint::deserialize(deserializer)?;
        if version != VERSION {
            return Err(Error::custom(format!(
                "the engine was saved in version {version}, and this release reads version {VERSION}"
            )));
        }
        let serials = events.iter().map(|stored| stored.serial);
        let bounds = [last_serial.saturating_add(1), u64::MAX / 2];
        if !serials.chain(bounds).is_sorted_by(|a, b| a < b) {
            return Err(Error::custom(
                "the serial numbers of the events must rise, up to `last_serial`",
            ));
        }
        let mut engine = Self::starting_at(now).map_err(Error::custom)?;
        engine.last_serial = last_serial;
        for Stored {
            time,
            serial,
            issuer,
            event,
        } in events
        {
            TimeError::check(time, now).map_err(Error::custom)?;
            let event = match issuer {
                Some(issuer) => {
                    engine.ticketed.by_serial.insert(
                        serial,
                        Pending {
                            issuer,
                            time,
                            event,
                        },
                    );
                    None
                }
                None => Some(event),
            };
            let key = Key { time, serial };
            engine.calendar.push(Entry { key, event });
        }
        Ok(engine)
    }
}
