//! Dispatch and batch scheduling policies that any simulator can use.

pub mod batch;
pub mod dispatch;
pub mod rules;
