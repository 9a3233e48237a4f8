// The README's example can be tested only with these features.
#![cfg_attr(
    any(not(doctest), all(feature = "engine", feature = "random")),
    doc = include_str!("../README.md")
)]

#[cfg(feature = "batch")]
pub use gridloom_batch as batch;
#[cfg(feature = "chart")]
pub use gridloom_chart as chart;
#[cfg(feature = "cluster")]
pub use gridloom_cluster as cluster;
#[cfg(feature = "core")]
pub use gridloom_core as core;
#[cfg(feature = "engine")]
pub use gridloom_engine as engine;
#[cfg(feature = "exchange")]
pub use gridloom_exchange as exchange;
#[cfg(feature = "experiment")]
pub use gridloom_experiment as experiment;
#[cfg(feature = "grid")]
pub use gridloom_grid as grid;
#[cfg(feature = "gwf")]
pub use gridloom_gwf as gwf;
#[cfg(feature = "iconic")]
pub use gridloom_iconic as iconic;
#[cfg(feature = "latency")]
pub use gridloom_latency as latency;
#[cfg(feature = "lines")]
pub use gridloom_lines as lines;
#[cfg(feature = "model")]
pub use gridloom_model as model;
#[cfg(feature = "policy")]
pub use gridloom_policy as policy;
#[cfg(feature = "process")]
pub use gridloom_process as process;
#[cfg(feature = "queueing")]
pub use gridloom_queueing as queueing;
#[cfg(feature = "random")]
pub use gridloom_random as random;
#[cfg(feature = "report")]
pub use gridloom_report as report;
#[cfg(feature = "stats")]
pub use gridloom_stats as stats;
#[cfg(feature = "study")]
pub use gridloom_study as study;
#[cfg(feature = "swf")]
pub use gridloom_swf as swf;
#[cfg(feature = "syntax")]
pub use gridloom_syntax as syntax;
#[cfg(feature = "text")]
pub use gridloom_text as text;
#[cfg(feature = "trace")]
pub use gridloom_trace as trace;
#[cfg(feature = "wms")]
pub use gridloom_wms as wms;
#[cfg(feature = "workflow")]
pub use gridloom_workflow as workflow;
#[cfg(feature = "workload")]
pub use gridloom_workload as workload;
