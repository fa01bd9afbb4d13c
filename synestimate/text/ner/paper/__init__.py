"""The hybrid recogniser of Collier et al. (2013)."""
