//! Tests of gridloom-cluster.

mod import;
mod jobs;
mod limits;
mod logs;
mod passes;
mod priorities;
mod properties;
mod recordings;
mod site_file;
mod support;
