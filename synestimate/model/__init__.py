"""`Model` and its members, with priors, totals and simulators. Nothing here reads or writes."""
