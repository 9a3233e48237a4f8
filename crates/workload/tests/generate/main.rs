//! The generators against their laws, and against the Lublin-Feitelson check values.

mod fit;
mod loads;
mod lublin;
