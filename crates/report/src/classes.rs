//! Charts and the page for classes results.
