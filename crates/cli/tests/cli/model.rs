//! `gridloom model`.
