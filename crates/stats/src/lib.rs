//! Summaries, quantiles, confidence intervals, tests and k-means for simulation results.
