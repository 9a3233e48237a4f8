//! `gridloom study`.
