//! `gridloom edit`.
