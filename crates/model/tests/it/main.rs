//! The checks and the routes of a platform.

mod problems;
mod routes;

use gridloom_model::{Duplex, Host, Link, Model};

fn two_way(name: &str, from: &str, to: &str) -> Link {
    Link::new(name, 100.0, 0.01)
        .with_ends(from, to)
        .with_duplex(Duplex::Split)
}

/// A master `m` with one worker `a`.
fn pair() -> Model {
    Model::new()
        .with_host(Host::new("m", 100.0).with_master("rr", ["a"]))
        .with_host(Host::new("a", 100.0))
        .with_link(two_way("l", "m", "a"))
}
