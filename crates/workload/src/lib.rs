#![doc = include_str!("../README.md")]

pub mod classes;
pub mod generate;
