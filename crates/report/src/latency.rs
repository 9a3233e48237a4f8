//! Charts and the page for latency results.
