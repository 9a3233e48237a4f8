//! Java source for GridSim 5.
//!
//! The reader follows `main` through constants, counted loops and the file's own methods, and
//! notes the resources, users, routers and links that they make. A part of the grid that depends
//! on anything else is refused, with its line. Classes from other files are taken for resources or
//! users by how they are made, with a warning. One MIPS is one MFlop/s.
//!
//! ```
//! use gridloom_exchange::gridsim;
//! use gridloom_model::{Cluster, Model};
//!
//! let rack = Cluster::new("rack", 8, 2500.0, 1000.0, 0.0001).with_head("RoundRobin");
//! let java = gridsim::print(&Model::new().with_cluster(rack))?.text;
//! let (platform, _) = gridsim::parse(&java)?.check()?;
//! assert_eq!((platform.workers().len(), platform.mean_power()), (8, 2500.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use gridloom_core::Diagnostics;
use gridloom_model::Parsed;
use gridloom_syntax::Draft;

mod api;
mod assemble;
mod expression;
mod foreign;
mod grid;
mod lexer;
mod methods;
mod outline;
mod statement;
mod value;
mod writer;

pub use writer::print;

/// Reads Java source. Each user becomes a master of every resource.
///
/// # Errors
/// If the source is malformed, or a part of the grid is not given by constants.
pub fn parse(text: &str) -> Result<Parsed, Diagnostics> {
    read(text, None)
}

/// As [`parse`], with one master: the user, or the resource of one machine, that has this name.
///
/// # Errors
/// As for [`parse`], or if there is no such user or resource.
pub fn parse_with_master(text: &str, master: &str) -> Result<Parsed, Diagnostics> {
    read(text, Some(master))
}

fn read(text: &str, master: Option<&str>) -> Result<Parsed, Diagnostics> {
    let mut draft = Draft::new(text)?;
    let refuse = |error| Diagnostics::new(text, [error]);
    let tokens = lexer::tokens(text).map_err(refuse)?;
    let outline = outline::Outline::new(&tokens);
    let grid = statement::Interpreter::run(&tokens, &outline, &mut draft);
    if !draft.has_errors() {
        assemble::assemble(&grid, master, &mut draft);
    }
    draft.lose("the program's own code is dropped: only the grid that it builds is kept");
    if draft.has_errors() {
        // What was assembled is partial, and its own faults would only mislead.
        draft.model = gridloom_model::Model::new();
    }
    draft.finish()
}
