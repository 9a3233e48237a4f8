//! Synthetic tasks and jobs.
