//! The things that are drawn: hosts, clusters, internet nodes and links.

/// Who owns a host or a cluster that names no owner.
pub const DEFAULT_OWNER: &str = "user1";

/// Where an icon is drawn, in pixels from the top left. It has no effect on a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Point {
    /// To the right.
    pub x: i32,
    /// Downwards.
    pub y: i32,
}

/// One machine: a worker, or a master that hands tasks to its slaves and computes nothing.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Host {
    /// Its name, unique among all icons.
    pub name: String,
    /// The speed of one core, in MFlop/s.
    pub power: f64,
    /// The fraction of that speed taken by other work.
    pub load: f64,
    /// How many tasks it runs at once, from one queue.
    pub cores: u32,
    /// Who contributes it to the grid.
    pub owner: String,
    /// What it schedules, if it is a master.
    pub master: Option<Master>,
    /// Where it is drawn.
    pub position: Option<Point>,
}

impl Host {
    /// An unloaded worker with one core of `power` MFlop/s.
    pub fn new(name: impl Into<String>, power: f64) -> Self {
        Self {
            name: name.into(),
            power,
            load: 0.0,
            cores: 1,
            owner: DEFAULT_OWNER.to_owned(),
            master: None,
            position: None,
        }
    }

    /// Sets [`load`](Self::load).
    #[must_use]
    pub fn with_load(mut self, fraction: f64) -> Self {
        self.load = fraction;
        self
    }

    /// Sets [`cores`](Self::cores).
    #[must_use]
    pub fn with_cores(mut self, cores: u32) -> Self {
        self.cores = cores;
        self
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(mut self, owner: impl Into<String>) -> Self {
        self.owner = owner.into();
        self
    }

    /// Makes it the master of `slaves`, under `policy`.
    #[must_use]
    pub fn with_master(
        mut self,
        policy: impl Into<String>,
        slaves: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.master = Some(Master::new(Some(policy.into()), slaves));
        self
    }

    /// Sets [`position`](Self::position).
    #[must_use]
    pub fn with_position(mut self, x: i32, y: i32) -> Self {
        self.position = Some(Point { x, y });
        self
    }
}

impl Default for Host {
    fn default() -> Self {
        Self::new("", 0.0)
    }
}

/// What makes a host a master.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Master {
    /// The name of its policy, or the path of a rule file. Without one, round-robin is used.
    pub policy: Option<String>,
    /// The hosts, masters and clusters that it sends tasks to. Policies depend on the order.
    pub slaves: Vec<String>,
}

impl Master {
    /// A master of `slaves`.
    pub fn new(
        policy: Option<String>,
        slaves: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            policy,
            slaves: slaves.into_iter().map(Into::into).collect(),
        }
    }
}

/// Equal, unloaded nodes behind one switch. The nodes of `c` are named `c#1`, `c#2` and so on.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Cluster {
    /// Its name, unique among all icons.
    pub name: String,
    /// How many nodes compute. The head is not one of them.
    pub nodes: u64,
    /// The speed of one core, in MFlop/s.
    pub power: f64,
    /// The cores of each node.
    pub cores: u32,
    /// The switch's bandwidth, in Mbit/s, shared by both directions.
    pub bandwidth: f64,
    /// The switch's latency, in seconds.
    pub latency: f64,
    /// With a head, the cluster is a master of its own and one slave to its parent. Without,
    /// links attach to the switch and each node is a slave of the parent.
    pub head: bool,
    /// The head's policy. Without one, round-robin is used.
    pub policy: Option<String>,
    /// Who contributes it to the grid.
    pub owner: String,
    /// Where it is drawn.
    pub position: Option<Point>,
}

impl Cluster {
    /// A cluster without a head, of single-core nodes.
    pub fn new(
        name: impl Into<String>,
        nodes: u64,
        power: f64,
        bandwidth: f64,
        latency: f64,
    ) -> Self {
        Self {
            name: name.into(),
            nodes,
            power,
            cores: 1,
            bandwidth,
            latency,
            head: false,
            policy: None,
            owner: DEFAULT_OWNER.to_owned(),
            position: None,
        }
    }

    /// Gives it a head that schedules its nodes under `policy`.
    #[must_use]
    pub fn with_head(mut self, policy: impl Into<String>) -> Self {
        self.head = true;
        self.policy = Some(policy.into());
        self
    }

    /// Sets [`cores`](Self::cores).
    #[must_use]
    pub fn with_cores(mut self, cores: u32) -> Self {
        self.cores = cores;
        self
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(mut self, owner: impl Into<String>) -> Self {
        self.owner = owner.into();
        self
    }

    /// Sets [`position`](Self::position).
    #[must_use]
    pub fn with_position(mut self, x: i32, y: i32) -> Self {
        self.position = Some(Point { x, y });
        self
    }
}

impl Default for Cluster {
    fn default() -> Self {
        Self::new("", 0, 0.0, 0.0, 0.0)
    }
}

/// A junction that routes may cross. It delays each transfer, but transfers never queue in it.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Internet {
    /// Its name, unique among all icons.
    pub name: String,
    /// What each transfer gets, in Mbit/s.
    pub bandwidth: f64,
    /// In seconds.
    pub latency: f64,
    /// The fraction of the bandwidth taken by other traffic.
    pub load: f64,
    /// Where it is drawn.
    pub position: Option<Point>,
}

impl Internet {
    /// An unloaded internet node.
    pub fn new(name: impl Into<String>, bandwidth: f64, latency: f64) -> Self {
        Self {
            name: name.into(),
            bandwidth,
            latency,
            ..Self::default()
        }
    }

    /// Sets [`load`](Self::load).
    #[must_use]
    pub fn with_load(mut self, fraction: f64) -> Self {
        self.load = fraction;
        self
    }

    /// Sets [`position`](Self::position).
    #[must_use]
    pub fn with_position(mut self, x: i32, y: i32) -> Self {
        self.position = Some(Point { x, y });
        self
    }
}

/// Which ways a link carries data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Duplex {
    /// From its first end to its second only, as all of iSPD's links.
    #[default]
    OneWay,
    /// Both ways, each with the whole bandwidth.
    Split,
    /// Both ways, which compete for the one bandwidth.
    Shared,
}

/// The icons that a link joins.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ends {
    /// Where it starts.
    pub from: String,
    /// Where it leads.
    pub to: String,
}

/// A network link.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Link {
    /// Its name, unique among all icons.
    pub name: String,
    /// In Mbit/s.
    pub bandwidth: f64,
    /// In seconds.
    pub latency: f64,
    /// The fraction of the bandwidth taken by other traffic.
    pub load: f64,
    /// What it joins. A link without ends is used only by [given routes](crate::Route).
    pub ends: Option<Ends>,
    /// Which ways it carries data.
    pub duplex: Duplex,
    /// Whether transfers compete for it. If not, each gets the whole bandwidth.
    pub contended: bool,
}

impl Link {
    /// An unloaded, contended, one-way link that joins nothing yet.
    pub fn new(name: impl Into<String>, bandwidth: f64, latency: f64) -> Self {
        Self {
            name: name.into(),
            bandwidth,
            latency,
            load: 0.0,
            ends: None,
            duplex: Duplex::OneWay,
            contended: true,
        }
    }

    /// Sets [`ends`](Self::ends).
    #[must_use]
    pub fn with_ends(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.ends = Some(Ends {
            from: from.into(),
            to: to.into(),
        });
        self
    }

    /// Sets [`load`](Self::load).
    #[must_use]
    pub fn with_load(mut self, fraction: f64) -> Self {
        self.load = fraction;
        self
    }

    /// Sets [`duplex`](Self::duplex).
    #[must_use]
    pub fn with_duplex(mut self, duplex: Duplex) -> Self {
        self.duplex = duplex;
        self
    }

    /// Sets [`contended`](Self::contended).
    #[must_use]
    pub fn with_contended(mut self, contended: bool) -> Self {
        self.contended = contended;
        self
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::new("", 0.0, 0.0)
    }
}
