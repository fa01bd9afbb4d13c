"""What one terminology lacks: a scorecard, ranked suggestions, and the files that act on them."""
