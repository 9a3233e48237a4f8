//! Latency laws, optimal timeouts and resubmission strategies.
