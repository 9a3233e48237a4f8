//! Routes that a model gives, in place of the shortest path.

/// The way from one host or cluster to another.
///
/// It is used as given: its hops need not be joined to each other. The switch of a headless
/// cluster at either end is crossed without being listed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Route {
    /// The host or cluster where it starts.
    pub from: String,
    /// The host or cluster where it ends.
    pub to: String,
    /// What it crosses, in order.
    pub hops: Vec<Hop>,
    /// Whether it is also the way back, with each hop crossed the other way.
    #[cfg_attr(feature = "serde", serde(default))]
    pub two_way: bool,
}

impl Route {
    /// A one-way route.
    pub fn new(
        from: impl Into<String>,
        to: impl Into<String>,
        hops: impl IntoIterator<Item = impl Into<Hop>>,
    ) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            hops: hops.into_iter().map(Into::into).collect(),
            two_way: false,
        }
    }

    /// Sets [`two_way`](Self::two_way).
    #[must_use]
    pub fn with_two_way(mut self, two_way: bool) -> Self {
        self.two_way = two_way;
        self
    }
}

/// One step of a [`Route`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hop {
    /// A link, an internet node, or a cluster, which stands for its switch.
    pub name: String,
    /// Whether a two-way link is crossed from its second end to its first.
    #[cfg_attr(feature = "serde", serde(default))]
    pub reversed: bool,
}

impl Hop {
    /// A hop that crosses `name` forwards.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            reversed: false,
        }
    }

    /// Sets [`reversed`](Self::reversed).
    #[must_use]
    pub fn with_reversed(mut self, reversed: bool) -> Self {
        self.reversed = reversed;
        self
    }
}

impl From<&str> for Hop {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for Hop {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}
