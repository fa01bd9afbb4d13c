"""One reader for each terminology format."""
