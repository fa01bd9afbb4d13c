"""Poisson log-linear models of the counts of patterns: fitting, choosing, and their intervals."""
