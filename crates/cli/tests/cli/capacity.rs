//! `gridloom capacity`.
