"""Estimators that need only the counts of patterns: Chao's, the jackknife and log-linear models."""
