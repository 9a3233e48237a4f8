//! Latencies from a probe log or a trace.
