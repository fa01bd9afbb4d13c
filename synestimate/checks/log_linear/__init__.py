"""Log-linear models as users call them: from a capture table to an estimate and its tables."""
