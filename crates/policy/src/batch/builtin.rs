//! The policies that have a name.

use std::fmt;
use std::str::FromStr;

use gridloom_core::text::fold_name;

use super::{
    Conservative, Easy, Error, Expansion, FairShare, Fcfs, FillIn, MeanOfLastTwo, Policy, Shortest,
    ShortestFirst, Widest,
};

/// A built-in policy. Names ignore case, `-` and `_`.
///
/// ```
/// use gridloom_policy::batch::Builtin;
///
/// assert_eq!("FCFS_fillin".parse(), Ok(Builtin::FillIn));
/// assert_eq!(Builtin::FillIn.name(), "fill-in");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Builtin {
    /// `fcfs` or `sfcfs`: [`Fcfs`].
    Fcfs,
    /// `fill-in` or `fcfs-fillin`: [`FillIn`].
    FillIn,
    /// `easy`: [`Easy`].
    #[default]
    Easy,
    /// `conservative`: [`Conservative`].
    Conservative,
    /// `shortest-job-first` or `sjf`: [`ShortestFirst`].
    ShortestFirst,
    /// `easy-shortest` or `easy-sjf`: [`Easy`], shortest estimate first.
    EasyShortest,
    /// `easy-widest`: [`Easy`], widest job first.
    EasyWidest,
    /// `easy-expansion`: [`Easy`], largest wait / max(estimate, 10 s) first.
    EasyExpansion,
    /// `fair-share` or `easy-fair-share`: [`Easy`] in [`FairShare`] order.
    FairShare,
    /// `easy-predicted`: [`Easy`], planning with the run times that [`MeanOfLastTwo`] predicts.
    EasyPredicted,
    /// `easy-predicted-shortest` or `easy++`: the same, with the shortest prediction backfilled first.
    EasyPredictedShortest,
}

impl Builtin {
    /// Every built-in policy.
    pub const ALL: &[Self] = &[
        Self::Fcfs,
        Self::FillIn,
        Self::Easy,
        Self::Conservative,
        Self::ShortestFirst,
        Self::EasyShortest,
        Self::EasyWidest,
        Self::EasyExpansion,
        Self::FairShare,
        Self::EasyPredicted,
        Self::EasyPredictedShortest,
    ];

    /// The name that results carry.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Fcfs => &["fcfs", "sfcfs"],
            Self::FillIn => &["fill-in", "fcfs-fillin"],
            Self::Easy => &["easy"],
            Self::Conservative => &["conservative"],
            Self::ShortestFirst => &["shortest-job-first", "sjf"],
            Self::EasyShortest => &["easy-shortest", "easy-sjf"],
            Self::EasyWidest => &["easy-widest"],
            Self::EasyExpansion => &["easy-expansion"],
            Self::FairShare => &["fair-share", "easy-fair-share"],
            Self::EasyPredicted => &["easy-predicted"],
            Self::EasyPredictedShortest => &["easy-predicted-shortest", "easy++"],
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Fcfs => "Starts jobs from the head of the queue while they fit.",
            Self::FillIn => "Starts every job that fits, oldest first.",
            Self::Easy => "Lets jobs overtake the first in the queue if they do not delay it.",
            Self::Conservative => "Lets jobs overtake others if they delay none of them.",
            Self::ShortestFirst => "Starts jobs in the order of their estimates while they fit.",
            Self::EasyShortest => "EASY, with the shortest estimate first.",
            Self::EasyWidest => "EASY, with the widest job first.",
            Self::EasyExpansion => "EASY, with the longest wait for its estimate first.",
            Self::FairShare => "EASY, with the user who has lately used least first.",
            Self::EasyPredicted => "EASY, with run times predicted from the user's last two jobs.",
            Self::EasyPredictedShortest => "Predicted EASY that backfills the shortest job first.",
        }
    }

    /// The policy, ready for one run.
    pub fn build(self) -> Box<dyn Policy + Send> {
        match self {
            Self::Fcfs => Box::new(Fcfs::new()),
            Self::FillIn => Box::new(FillIn::new()),
            Self::Easy => Box::new(Easy::new()),
            Self::Conservative => Box::new(Conservative::new()),
            Self::ShortestFirst => Box::new(ShortestFirst::new()),
            Self::EasyShortest => Box::new(Easy::with_order(Shortest)),
            Self::EasyWidest => Box::new(Easy::with_order(Widest)),
            Self::EasyExpansion => Box::new(Easy::with_order(Expansion)),
            Self::FairShare => Box::new(Easy::with_order(FairShare::new())),
            Self::EasyPredicted => Box::new(Easy::new().with_predictor(MeanOfLastTwo::new())),
            Self::EasyPredictedShortest => {
                let easy = Easy::new().with_backfill_order(Shortest);
                Box::new(easy.with_predictor(MeanOfLastTwo::new()))
            }
        }
    }
}

/// What to tell someone who asked for the unknown policy `name`.
pub(super) fn hint(name: &str) -> String {
    let names: Vec<_> = Builtin::ALL.iter().map(|policy| policy.name()).collect();
    match gridloom_core::suggest(name, names.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("expected one of {}", names.join(", ")),
    }
}

impl FromStr for Builtin {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = fold_name(name);
        let known = Self::ALL.iter().find(|policy| {
            policy
                .names()
                .iter()
                .any(|known| fold_name(known) == wanted)
        });
        known
            .copied()
            .ok_or_else(|| Error::UnknownPolicy(name.to_owned()))
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Builtin {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Builtin {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}
