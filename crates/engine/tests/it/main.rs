//! The engine, seen from outside.

mod cancellation;
mod clock;
mod order;
