//! `gridloom latency`.
