"""Scores, cross-validation and significance."""
