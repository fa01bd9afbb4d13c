"""Fitting the model: coordinate ascent, the search over sizes, intervals and NUTS."""
