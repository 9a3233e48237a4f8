//! Streaming reader and writer for the Grid Workload Format.
