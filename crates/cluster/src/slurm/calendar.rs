//! Outages, drains and reservations, from `sacctmgr`.

use std::collections::{BTreeMap, BTreeSet};

use gridloom_core::dates::DateParser;
use gridloom_core::units::format_counted;

use super::Import;
use super::machine::closure_kind;
use super::syntax::Record;
use super::value::Setting;
use crate::site::{Closure, ClosureKind, Moment, Nodes};
use crate::state::Time;
use crate::{Error, tres_text};

impl Import {
    /// Those of the hosts that the site has.
    pub(super) fn nodes_named(&self, names: &[String]) -> Vec<Nodes> {
        let mut places: Vec<(usize, u32)> = names
            .iter()
            .filter_map(|name| self.hosts.get(name).copied())
            .collect();
        places.sort_unstable();
        places.dedup();
        let runs = places.chunk_by(|a, b| (a.0, a.1 + 1) == *b);
        runs.map(|run| {
            Nodes::new(
                &self.site.node_types[run[0].0].name,
                run[0].1..=run[run.len() - 1].1,
            )
        })
        .collect()
    }

    /// A parser that has learnt from `rows` whether the day or the month comes first.
    fn dates_of(&self, rows: &[Record]) -> DateParser {
        let keys = ["TimeStart", "Start", "TimeEnd", "End"];
        let cells = rows.iter().flat_map(|row| keys.map(|key| row.get(key)));
        let dates: Vec<String> = cells.flatten().map(Setting::text).collect();
        self.dates
            .clone()
            .with_examples(dates.iter().map(String::as_str))
    }

    /// An entry with the times of a row.
    fn closure(
        dates: &DateParser,
        kind: ClosureKind,
        row: &mut Record,
        about: &Setting,
    ) -> Result<Closure, Error> {
        let start = row.read("TimeStart|Start", |time| time.moment(dates))?;
        let start =
            start.ok_or_else(|| about.error("the row has no start, in a column `TimeStart`"))?;
        let end = row.read("TimeEnd|End", |time| {
            let end = time.moment(dates)?;
            // An hour that comes twice, when clocks go back, can put an end before its start.
            match start.on_trace(0.0) - end.on_trace(0.0) {
                ..=0.0 => Ok(end),
                ..=3600.0 => Ok(Moment::Unix(end.on_trace(-3600.0))),
                _ => Err(time.expected("a time after the start")),
            }
        })?;
        Ok(Closure::new(kind, Some(start), end))
    }

    pub(super) fn events(&mut self, rows: Vec<Record>) -> Result<(), Error> {
        let dates = self.dates_of(&rows);
        let mut alike: BTreeMap<_, (Closure, Vec<String>)> = BTreeMap::new();
        let (mut strangers, mut other_states) = (0, BTreeSet::new());
        for mut row in rows {
            // A row without a node is about the whole cluster, and closes nothing.
            let Some(node) = row.take("NodeName") else {
                continue;
            };
            let state = row.take("State").map_or(String::new(), |cell| cell.text());
            let Some(kind) = closure_kind(&state) else {
                other_states.insert(state);
                continue;
            };
            if !self.hosts.contains_key(&node.text()) {
                strangers += 1;
                continue;
            }
            let mut closure = Self::closure(&dates, kind, &mut row, &node)?;
            closure.name = row.take("Reason").map(|reason| reason.text());
            let [start, end] =
                [closure.start, closure.end].map(|moment| moment.map(|at| Time(at.on_trace(0.0))));
            alike
                .entry((start, end, kind))
                .or_insert((closure, Vec::new()))
                .1
                .push(node.text());
        }
        for (mut closure, names) in alike.into_values() {
            closure.nodes = self.nodes_named(&names);
            self.site.calendar.push(closure);
        }
        for state in other_states {
            self.ignore_value("events.txt", "State", &state);
        }
        if strangers > 0 {
            let events = format_counted(strangers, "event");
            self.assume(format!("events.txt has {events} on nodes that the site no longer has. Those nodes are left out, so the machine may be smaller than it was."));
        }
        Ok(())
    }

    pub(super) fn reservations(&mut self, rows: Vec<Record>) -> Result<(), Error> {
        let (dates, mut guessed) = (self.dates_of(&rows), 0);
        for mut row in rows {
            let Some(name) = row.remove("Name") else {
                continue;
            };
            let mut closure = Self::closure(&dates, ClosureKind::Reservation, &mut row, &name)?;
            closure.name = Some(name.text());
            let tres = row.take("TRES").map(|list| list.text()).unwrap_or_default();
            let cores = tres_text::entries(&tres).find(|(name, _)| name == "cpu");
            let cores = cores
                .and_then(|(name, count)| tres_text::amount(&name, count))
                .unwrap_or(0.0) as u64;
            let hosts = row.read("NodeNames|Nodes|NodeName|Nodelist", |list| {
                list.hosts(&mut self.hosts_left)
            })?;
            if cores < self.site.cores() && hosts.as_ref().is_none_or(|hosts| hosts != &["ALL"]) {
                guessed += u64::from(hosts.is_none() && cores > 0);
                closure.nodes =
                    hosts.map_or_else(|| self.nodes_with(cores), |hosts| self.nodes_named(&hosts));
                if closure.nodes.is_empty() {
                    self.ignore_value("", "Reservation", &name.text());
                    continue;
                }
            }
            self.site.calendar.push(closure);
        }
        if guessed > 0 {
            let reservations = format_counted(guessed, "reservation");
            self.assume(format!("reservations.txt does not name the nodes of {reservations}, so each is put on the nodes of lowest weight."));
        }
        Ok(())
    }

    /// Enough of the nodes of lowest weight to have `cores` cores.
    fn nodes_with(&self, mut cores: u64) -> Vec<Nodes> {
        let mut types: Vec<_> = self.site.node_types.iter().collect();
        types.sort_by_key(|node| (node.weight, std::cmp::Reverse(node.count)));
        let nodes = types.into_iter().filter_map(|node| {
            let count = cores.div_ceil(node.cores.into()).min(node.count.into());
            cores = cores.saturating_sub(count * u64::from(node.cores));
            (count > 0).then(|| Nodes::new(&node.name, 1..=count as u32))
        });
        nodes.collect()
    }
}
