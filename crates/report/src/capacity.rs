//! Charts and the page for capacity results.
