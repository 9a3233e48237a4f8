//! A fast, deterministic event list and clock for discrete-event simulation.
