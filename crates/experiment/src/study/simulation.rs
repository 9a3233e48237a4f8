//! The kinds of sweep that a study can hold.

use gridloom_study::xml::Element;

use super::kind::Kind;
use super::values::ValueLists;

/// A sweep of one of the built-in simulators.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Simulation {
    /// Of a node pool.
    #[cfg(feature = "batch")]
    Batch(super::BatchSweep),
    /// Of a grid.
    #[cfg(feature = "grid")]
    Grid(super::GridSweep),
    /// Of workflows on a grid.
    #[cfg(feature = "workflow")]
    Workflow(super::WorkflowSweep),
    /// Of a site, and what-if changes to it.
    #[cfg(feature = "cluster")]
    Site(super::SiteSweep),
}

type Parser = fn(&mut Element<'_>, &mut ValueLists) -> Simulation;

impl Simulation {
    /// Each kind's element in a study file, with the function that reads it.
    pub(super) const PARSERS: &[(&str, Parser)] = &[
        #[cfg(feature = "batch")]
        ("batch", |element, lists| {
            super::batch::xml::parse(element, lists).into()
        }),
        #[cfg(feature = "grid")]
        ("grid", |element, lists| {
            super::grid::xml::parse(element, lists).into()
        }),
        #[cfg(feature = "workflow")]
        ("workflow", |element, lists| {
            super::workflow::parse(element, lists).into()
        }),
        #[cfg(feature = "cluster")]
        ("cluster", |element, lists| {
            super::site::parse(element, lists).into()
        }),
    ];

    pub(super) fn kind(&self) -> &dyn Kind {
        match *self {
            #[cfg(feature = "batch")]
            Self::Batch(ref sweep) => sweep,
            #[cfg(feature = "grid")]
            Self::Grid(ref sweep) => sweep,
            #[cfg(feature = "workflow")]
            Self::Workflow(ref sweep) => sweep,
            #[cfg(feature = "cluster")]
            Self::Site(ref sweep) => sweep,
        }
    }
}
