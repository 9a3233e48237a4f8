#![doc = include_str!("../README.md")]

#[cfg_attr(not(feature = "default"), allow(dead_code))]
mod lanes;
#[cfg_attr(not(feature = "default"), allow(dead_code))]
mod wording;

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "capacity")]
pub mod capacity;
#[cfg(feature = "classes")]
pub mod classes;
#[cfg(any(feature = "batch", feature = "capacity"))]
pub mod fidelity;
#[cfg(feature = "grid")]
pub mod grid;
#[cfg(feature = "latency")]
pub mod latency;
#[cfg(feature = "site")]
pub mod site;
#[cfg(feature = "study")]
pub mod study;
#[cfg(feature = "trace")]
pub mod trace;
#[cfg(feature = "workflow")]
pub mod workflow;

pub use gridloom_chart::{Page, Provenance, Table, layout};

/// The charts of [`gridloom_chart`], which draws any series.
pub mod chart {
    pub use gridloom_chart::{
        Axis, Bars, BoxPlot, Edge, Gantt, Graph, Node, Plot, Quartiles, Series, Shape, Span, Svg,
    };
}
