#![doc = include_str!("../README.md")]

mod api;
mod assets;
mod folder;
mod guard;
mod http;
mod refusal;
mod server;

pub use server::{Editor, Error, Remedy, Server};
