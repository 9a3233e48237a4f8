//! The largest model that is accepted. Past these limits, a model is refused before it is built.

use std::ops::RangeInclusive;

/// Machines plus cluster nodes.
pub const MAX_HOSTS: u64 = 2_000_000;
/// Slaves, summed over all masters.
pub const MAX_SLAVES: u64 = 8_000_000;
/// Cores of one host.
pub const MAX_CORES: u32 = 65_536;
/// Tasks of a generated load.
pub const MAX_TASKS: u64 = 10_000_000_000;
/// Network elements on routes, summed over all routes.
pub const MAX_HOPS: usize = 50_000_000;
/// Links looked at while searching for all routes.
pub const MAX_ROUTING_STEPS: u64 = 200_000_000;
/// Bytes in a name.
pub const MAX_NAME_BYTES: usize = 1024;
/// Bytes in a model's file.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;
/// Errors, and also warnings, listed for one model.
pub const MAX_PROBLEMS: usize = 100;
/// Powers in MFlop/s and bandwidths in Mbit/s.
pub const RATES: RangeInclusive<f64> = 1e-9..=1e18;
/// Latencies and other times, in seconds.
pub const TIMES: RangeInclusive<f64> = 0.0..=1e15;
