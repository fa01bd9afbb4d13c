"""From one table to a `Fit`."""
