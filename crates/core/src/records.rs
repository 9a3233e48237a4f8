//! Line-based records, as the trace formats share them.
