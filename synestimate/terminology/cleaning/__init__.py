"""The fourteen rules of Blair et al. (2014), §1.1 of the supplement."""
