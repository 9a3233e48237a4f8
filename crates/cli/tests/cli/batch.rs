//! `gridloom batch`.
