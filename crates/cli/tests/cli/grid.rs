//! `gridloom grid`.
