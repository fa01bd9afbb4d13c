"""A NumPyro model of your own: a small table borrows its sources' listing rates from a large one.

Both tables have the same sources, which are taken to list terms alike in both. Each has its own
number of concepts, and its own γ.
"""

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS, Predictive

import synestimate as se

numpyro.enable_x64()

rates = [[[0.25, 0.15, 0.1, 0.2]]]
simulations = {
    "large": se.simulate(3000, se.Parameters([1.0], [[1.0]], rates, gamma=0.3), seed=1),
    "small": se.simulate(150, se.Parameters([1.0], [[1.0]], rates, gamma=0.7), seed=2),
}
tables = {name: se.listings(each.data) for name, each in simulations.items()}


def model(tables):
    listing = numpyro.sample("listing", dist.Beta(1, 1).expand([1, 1, 4]).to_event())
    for name, table in tables.items():
        seen, max_terms, _ = table.shape
        with numpyro.handlers.scope(prefix=name):
            gamma = numpyro.sample("gamma", dist.Beta(1, 1))
            concept = se.ConceptListings([1.0], [[1.0]], listing, gamma, max_terms)
            with numpyro.plate("concept", seen):
                numpyro.sample("listings", concept, obs=table)
            numpyro.sample("seen", se.SeenCount(concept.seen_chance), obs=seen)
            # N is summed out for NUTS. `Predictive` masks the model, and then draws it.
            if numpyro.get_mask() is False:
                unseen = dist.NegativeBinomialProbs(seen + 1, 1 - concept.seen_chance)
                numpyro.deterministic("concepts", seen + numpyro.sample("unseen", unseen))


sampler = MCMC(NUTS(model), num_warmup=300, num_samples=1000, progress_bar=False)
sampler.run(jax.random.key(0), tables)
drawn = Predictive(model, sampler.get_samples(), return_sites=["small/concepts"])
together = np.quantile(drawn(jax.random.key(1), tables)["small/concepts"], [0.5, 0.025, 0.975])
alone = se.fit(simulations["small"].data, concept_classes=1, term_classes=1).summary()
alone = alone.loc["concepts", ["estimate", "lower", "upper"]]

print(f"The small table has {simulations['small'].truth['concepts']} concepts.")
print("Fitted alone: {:.0f} ({:.0f} to {:.0f})".format(*alone))
print("With the large table: {:.0f} ({:.0f} to {:.0f})".format(*together))
