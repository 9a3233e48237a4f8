//! Which master each task is submitted to.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use gridloom_core::units::format_count;
use gridloom_core::{Label, suggest};
use gridloom_model::{Platform, Receivers};

use super::Error;

/// The masters that receive a load. It reads and prints as `all`, `top`, `a,b` or `a:100,b:50`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Masters {
    /// As in iSPD: every master, cluster heads included, gets an equal block of consecutive tasks,
    /// and the first gets the remainder too.
    All,
    /// The masters that are nobody's slave get a task each in turn.
    Top,
    /// These masters get a task each in turn.
    Named(Vec<String>),
    /// These masters get blocks of consecutive tasks, of these sizes.
    Blocks(Vec<(String, u64)>),
}

impl From<&Receivers> for Masters {
    fn from(receivers: &Receivers) -> Self {
        match receivers {
            Receivers::Top => Self::Top,
            Receivers::Named(names) => Self::Named(names.clone()),
            _ => Self::All,
        }
    }
}

impl FromStr for Masters {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let names = text.split(',').map(str::trim);
        let block = |entry: &str| {
            let (name, count) = entry.rsplit_once(':')?;
            Some((name.to_owned(), count.parse().ok()?))
        };
        Ok(match text.trim().to_lowercase().as_str() {
            "all" => Self::All,
            "top" => Self::Top,
            _ if names.clone().any(str::is_empty) => {
                return Err(Error::setting("expected all, top, or the names of masters"));
            }
            _ => match names.clone().map(block).collect() {
                Some(blocks) => Self::Blocks(blocks),
                None => Self::Named(names.map(str::to_owned).collect()),
            },
        })
    }
}

impl fmt::Display for Masters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.pad("all"),
            Self::Top => f.pad("top"),
            Self::Named(names) => f.pad(&names.join(",")),
            Self::Blocks(blocks) => {
                let entries: Vec<_> = blocks
                    .iter()
                    .map(|(name, count)| format!("{name}:{count}"))
                    .collect();
                f.pad(&entries.join(","))
            }
        }
    }
}

/// The index of each of `names` among the platform's masters.
pub(super) fn look_up<'a>(
    platform: &Platform,
    names: impl Iterator<Item = &'a String>,
) -> Result<Vec<u32>, Error> {
    let known: HashMap<_, _> = platform
        .masters()
        .iter()
        .map(|master| &master.name)
        .zip(0..)
        .collect();
    names
        .map(|name| {
            known
                .get(&Label::from(name.as_str()))
                .copied()
                .ok_or_else(|| {
                    let all = platform
                        .masters()
                        .iter()
                        .filter_map(|master| master.name.as_text());
                    let hint = suggest(name, all).map(|near| format!("; did you mean `{near}`?"));
                    Error::Setting(format!(
                        "the model has no master `{name}`{}",
                        hint.unwrap_or_default()
                    ))
                })
        })
        .collect()
}

/// Gives the master of each task in turn.
#[derive(Debug)]
pub(super) struct Dealer {
    /// Each master, with the tasks that it gets before the next one's turn.
    shares: Vec<(u32, u64)>,
    turn: usize,
    dealt_in_turn: u64,
    in_blocks: bool,
}

impl Dealer {
    pub(super) fn new(masters: &Masters, platform: &Platform, tasks: u64) -> Result<Self, Error> {
        let shares: Vec<(u32, u64)> = match masters {
            Masters::All => {
                let count = platform.masters().len() as u64;
                let share =
                    |master: u64| tasks / count + if master == 0 { tasks % count } else { 0 };
                (0..count)
                    .map(|master| (master as u32, share(master)))
                    .collect()
            }
            Masters::Top => platform.top_masters().map(|master| (master, 1)).collect(),
            Masters::Named(names) => look_up(platform, names.iter())?
                .into_iter()
                .map(|master| (master, 1))
                .collect(),
            Masters::Blocks(blocks) => {
                let counts = blocks.iter().map(|&(_, count)| count);
                let total = counts.clone().fold(0, u64::saturating_add);
                if total != tasks {
                    let (total, tasks) = (format_count(total), format_count(tasks));
                    return Err(Error::Setting(format!(
                        "the masters' blocks hold {total} tasks, but the load has {tasks}"
                    )));
                }
                look_up(platform, blocks.iter().map(|(name, _)| name))?
                    .into_iter()
                    .zip(counts)
                    .collect()
            }
        };
        if shares.is_empty() && tasks > 0 {
            return Err(Error::setting("the load is submitted to no master"));
        }
        Ok(Self {
            shares: shares.into_iter().filter(|&(_, share)| share > 0).collect(),
            turn: 0,
            dealt_in_turn: 0,
            in_blocks: matches!(masters, Masters::All | Masters::Blocks(_)),
        })
    }

    #[inline]
    pub(super) fn deal(&mut self) -> Option<u32> {
        let &(master, share) = self.shares.get(self.turn)?;
        self.dealt_in_turn += 1;
        if self.dealt_in_turn == share {
            self.dealt_in_turn = 0;
            self.turn = if self.turn + 1 < self.shares.len() {
                self.turn + 1
            } else {
                0
            };
        }
        Some(master)
    }

    /// How the load is split, if it is.
    pub(super) fn describe(&self, platform: &Platform) -> Option<String> {
        const MOST_NAMED: usize = 5;
        let name = |&(master, share): &(u32, u64)| {
            let name = &platform.masters()[master as usize].name;
            if self.in_blocks {
                format!("{name} ({})", format_count(share))
            } else {
                name.to_string()
            }
        };
        let mut names: Vec<_> = self.shares.iter().take(MOST_NAMED).map(name).collect();
        if self.shares.len() > MOST_NAMED {
            names.push(format!("{} more", self.shares.len() - MOST_NAMED));
        }
        let how = if self.in_blocks {
            "split in consecutive blocks over"
        } else {
            "dealt in turn to"
        };
        (self.shares.len() > 1).then(|| {
            format!(
                "the load is {how} {} masters: {}",
                self.shares.len(),
                names.join(", ")
            )
        })
    }
}
