//! One run of a grid model.
