"""Coordinate ascent, the search over H and L, and the curvature behind the default interval."""
