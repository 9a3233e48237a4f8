//! Job classes of a trace or a log.
