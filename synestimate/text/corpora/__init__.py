"""Annotated corpora: a reader for each format."""
