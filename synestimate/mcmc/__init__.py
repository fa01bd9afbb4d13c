"""One NUTS driver, the targets that it samples, and its diagnostics."""
