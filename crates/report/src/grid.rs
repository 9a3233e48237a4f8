//! Charts and the page for grid results.
