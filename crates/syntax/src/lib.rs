#![doc = include_str!("../README.md")]

mod draft;
mod input;
pub mod keyword;
pub mod load;
pub mod lower;
mod number;
mod printer;
mod references;
mod token;
pub mod value;

pub use draft::Draft;
pub use input::{Fault, Input, Parse, Spanned, Text};
pub use number::{Numbers, shifted};
pub use printer::Printer;
pub use references::for_each_reference;
pub use token::Token;
