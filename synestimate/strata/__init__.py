"""A fit for each stratum of a table, and their pooled total."""
