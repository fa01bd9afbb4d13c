"""The totals to quote: a step from Chao's estimator whose error is taken from real known cases."""
