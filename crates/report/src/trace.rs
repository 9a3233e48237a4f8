//! Charts and the page for trace results.
