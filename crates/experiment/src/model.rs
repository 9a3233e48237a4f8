//! Model files in any format.
