//! `gridloom classes`.
