"""A model of your own gets the search, NUTS and ArviZ, and no engine knows of it.

In the paper's mixture each concept class has term classes of its own. Here they share one set, and
differ only in how much of each they have, which takes far fewer parameters.
"""

from dataclasses import dataclass
from functools import cached_property

import arviz_stats
import numpy as np

import synestimate as se


@dataclass(frozen=True)
class SharedRates(se.Model):
    """Its weights are its log cells, which a linear map takes to the mixture's."""

    name = "shared_rates"
    shares_term_classes = True

    @cached_property
    def mixture(self):
        return se.Mixture(self.concept_classes, self.term_classes, self.sources, self.size_prior)

    @cached_property
    def to_mixture(self):
        # Joining broadcasts the one set of rates, so this says whose copy each cell is.
        copied = self.mixture.join(self.split(np.arange(self.cell_count))).astype(int)
        return self.mixture.ties @ np.eye(self.cell_count)[copied]

    def as_mixture(self, natural):
        return (natural[0] @ self.to_mixture.T).reshape(self.mixture.natural_shape)

    def expect(self, table, natural, total_prior):
        expected = self.mixture.expect(table, self.as_mixture(natural), total_prior)
        return expected._replace(gradient=expected.gradient.reshape(1, -1) @ self.to_mixture)

    def pointwise(self, table, natural):
        return self.mixture.pointwise(table, self.as_mixture(natural))

    def classes(self, table, natural):
        return self.mixture.classes(table, self.as_mixture(natural))


rates = [[0.6, 0.5, 0.1, 0.1, 0.4], [0.1, 0.1, 0.6, 0.5, 0.1]]
truth = se.Parameters([0.6, 0.4], [[0.85, 0.15], [0.2, 0.8]], [rates, rates], gamma=0.3)
simulation = se.simulate(1500, truth, seed=1)

fit = se.fit(simulation.data, model=SharedRates, effort=0.5)
sampled = fit.nuts(chains=2, draws=300)
tree = sampled.to_arviz(predictive=False)
print(sampled)
print(f"True pairs: {simulation.truth['pairs']:,}")
print(arviz_stats.summary(tree, var_names=["pairs", "listing"]))
