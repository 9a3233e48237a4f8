//! The rule language: dispatch policies without Rust.
