#![doc = include_str!("../README.md")]

pub mod imsx;
mod xml;

pub use xml::root_name;
