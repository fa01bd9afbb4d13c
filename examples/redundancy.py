"""Fit the redundancy model to a simulated ablation, whose answer is known."""

import numpy as np

import synestimate as se

kept = np.repeat(np.arange(1, 10) / 10, 5)  # nine levels, five repeats
truth = se.simulate_redundancy(kept, mentions=300, gamma=0.4, seed=1)
print(f"Truth: γ is 0.4, and the mentions have {truth.spare.sum()} spare synonyms.")

fit = se.fit_redundancy(kept, outcomes=truth.outcomes, synonyms=3000)
from_counts = se.fit_redundancy(kept, truth.recalled, mentions=300)
curve = fit.curve([0.1, 0.5, 0.9]).round(3).to_string(index=False)
print("", fit, from_counts, curve, fit.compare().round(3).to_string(), sep="\n\n")
