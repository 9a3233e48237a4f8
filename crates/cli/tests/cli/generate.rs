//! `gridloom generate`.
