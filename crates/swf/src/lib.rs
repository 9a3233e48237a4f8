//! Streaming reader and writer for the Standard Workload Format.
