//! The chart toolkit, the layout and the page builder.

mod browser;
mod charts;
mod gallery;
mod layout;
mod page;
