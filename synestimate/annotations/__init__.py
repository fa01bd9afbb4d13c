"""From tables and arrays to validated, compressed `Annotations`."""
