"""The mixture under the hierarchical logit prior, as a NumPyro model.

It needs float64, so use it inside `with jax.enable_x64(True):`.
"""

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from synestimate.model.device_table import DeviceTable, device_expect, log_z
from synestimate.model.logit import LogitPrior
from synestimate.model.table import Table


def model(table: Table, classes: int, prior: LogitPrior) -> None:
    """Sample the effects from their prior, and add log Z, in which N is summed out.

    The sites are `list_effect` (b), `class_spread` (σ), `interaction_spread` (τ), `class_effect`
    (a), `interaction` (e) and, with several classes, `term_share`. `listing` and
    `expected_items` are recorded.
    """
    with jax.ensure_compile_time_eval():
        data = DeviceTable.of(table)
    lists, standard = table.design.shape[1] - 1, dist.Normal()
    effect = numpyro.sample(
        "list_effect", dist.Normal(*prior.list_effect).expand([lists]).to_event()
    )
    sigma = numpyro.sample("class_spread", dist.HalfNormal(prior.class_spread))
    tau = numpyro.sample("interaction_spread", dist.HalfNormal(prior.interaction_spread))
    level = numpyro.sample("class_effect", standard.expand([classes]).to_event())
    interaction = numpyro.sample("interaction", standard.expand([classes, lists]).to_event())
    shares = jnp.ones((1, classes))
    if classes > 1:
        shares = numpyro.sample("term_share", dist.Dirichlet(prior.term_share * shares).to_event())
    logits = effect + sigma * level[:, None] + tau * interaction
    numpyro.deterministic("listing", jax.nn.sigmoid(logits)[None])

    missed = jnp.log(shares[0]) - jax.nn.softplus(logits).sum(axis=1)
    natural = jnp.append(0.0, jnp.column_stack([missed, logits]))[None]
    numpyro.factor("log_z", log_z(data, natural, prior.total))
    unseen = device_expect(data, natural, prior.total).unseen_terms.sum()
    numpyro.deterministic("expected_items", table.seen + unseen)
