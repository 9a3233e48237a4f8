//! Batsim's workloads.

mod profiles;
mod reader;
mod writer;

pub(super) use reader::open;
pub(super) use writer::Writer;

/// The entry of [`Record::others`](crate::Record::others) that names a job's profile.
const PROFILE: &str = "profile";
