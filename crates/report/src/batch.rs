//! Charts and the page for batch results.
