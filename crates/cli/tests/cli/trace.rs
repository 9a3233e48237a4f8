//! `gridloom trace`.
