//! Tests of gridloom-cluster.

mod recordings;
mod support;
