//! Charts and the page for study results.
