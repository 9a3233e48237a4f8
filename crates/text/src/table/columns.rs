//! Which column plays a role, when several could, and in what unit it counts time.

use std::io::BufRead;

use super::layout::fold;
use super::number::is_number;
use super::{Error, Reader};
use crate::units::{HOUR, MINUTE};

/// The units that may end the name of a column of times, and the seconds in each.
const UNITS: [(&[&str], f64); 5] = [
    (&["s", "sec", "secs", "seconds"], 1.0),
    (&["ms", "millis", "milliseconds"], 1e-3),
    (&["us", "µs"], 1e-6),
    (&["min", "mins", "minutes"], MINUTE),
    (&["h", "hr", "hrs", "hours"], HOUR),
];

/// The column that was chosen for a role.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// Its place in a row.
    pub index: usize,
    /// The seconds in the unit that ends its name, as in `Elapsed (min)`.
    pub unit_s: Option<f64>,
    /// A sentence for the user, if another column could have played the role.
    pub assumption: Option<String>,
}

fn unit_named(word: &str) -> Option<f64> {
    let (_, seconds) = UNITS.iter().find(|(names, _)| names.contains(&word))?;
    Some(*seconds)
}

/// Each of `names`, bare and with each unit after it, for [`Reader::new`] to expect.
pub fn with_units<'a>(names: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    let endings = || {
        [&""]
            .into_iter()
            .chain(UNITS.iter().flat_map(|unit| unit.0))
    };
    (names.iter()).flat_map(move |name| endings().map(move |unit| format!("{name} {unit}")))
}

impl<R: BufRead> Reader<R> {
    /// The column for `role`: the one `given` by the user, or else the first that has one of the
    /// `usual` names.
    ///
    /// ```
    /// # use gridloom_text::table::Reader;
    /// let table = Reader::new(&b"cores,cpus\n4,8\n"[..], &[])?;
    /// let width = table.choose("processors", None, &["cpus", "cores"])?.unwrap();
    /// assert_eq!(width.index, 1);
    /// assert!(width.assumption.unwrap().contains("processors=cores"));
    /// # Ok::<(), gridloom_text::table::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the column that was given is absent, or two columns have the name that is chosen.
    pub fn choose(
        &self,
        role: &str,
        given: Option<&str>,
        usual: &[&str],
    ) -> Result<Option<Column>, Error> {
        self.choose_by(role, given, usual, |ending| matches!(ending, "" | "s"))
    }

    /// As [`choose`](Self::choose), for times, whose usual names may end in a unit.
    ///
    /// # Errors
    /// As for [`choose`](Self::choose).
    pub fn choose_times(
        &self,
        role: &str,
        given: Option<&str>,
        usual: &[&str],
    ) -> Result<Option<Column>, Error> {
        let may_end = |ending: &str| ending.is_empty() || unit_named(ending).is_some();
        self.choose_by(role, given, usual, may_end)
    }

    fn choose_by(
        &self,
        role: &str,
        given: Option<&str>,
        usual: &[&str],
        may_end: impl Fn(&str) -> bool,
    ) -> Result<Option<Column>, Error> {
        let names = self.names();
        let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
        let stems: Vec<_> = usual.iter().map(|name| fold(name)).collect();
        let mut candidates: Vec<_> = (folded.iter().enumerate())
            .filter_map(|(index, name)| {
                let mut endings = stems.iter().map(|stem| name.strip_prefix(stem.as_str()));
                let rank = endings.position(|ending| ending.is_some_and(&may_end))?;
                Some((rank, name.len(), index))
            })
            .collect();
        candidates.sort_unstable();
        let mut candidates = candidates.iter().map(|&(.., index)| names[index].as_str());
        let Some(name) = given.or_else(|| candidates.next()) else {
            return Ok(None);
        };
        let index = self.require(&[name])?;
        let assumption = candidates.next().filter(|_| given.is_none()).map(|rival| {
            format!(
                "the column `{name}` is taken for the role {role}, and not `{rival}`; to take \
                 that, give the setting `column` {role}={rival}"
            )
        });
        let mut words = names[index].rsplit(|c: char| !c.is_alphanumeric());
        let last_word = words.find(|word| !word.is_empty()).unwrap_or_default();
        let after_stem = |stem: &String| unit_named(folded[index].strip_prefix(stem.as_str())?);
        Ok(Some(Column {
            index,
            unit_s: unit_named(&fold(last_word)).or_else(|| stems.iter().find_map(after_stem)),
            assumption,
        }))
    }

    /// The names of those columns of durations that hold bare numbers and name no unit, as a
    /// sentence for the user. Such numbers are read as seconds.
    pub fn unit_assumption<'a>(
        &self,
        columns: impl IntoIterator<Item = &'a Column>,
    ) -> Option<String> {
        let is_bare = |column: &&Column| {
            column.unit_s.is_none() && self.examples(column.index).any(is_number)
        };
        let names = columns.into_iter().filter(is_bare);
        let names: Vec<_> = names.map(|column| &*self.names()[column.index]).collect();
        Some(format!(
            "the numbers in `{}` are taken for seconds; a name that ends in a unit, such as \
             `{}_min`, would say otherwise",
            names.join("`, `"),
            names.first()?
        ))
    }
}
