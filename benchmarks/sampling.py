"""NUTS on hard posteriors: how long it takes, and the modes that it reports."""

from pathlib import Path

import synestimate as se
from benchmarks.harness import Figures, main, timed


def sample(name: str, fit: se.Fit) -> Figures:
    with timed() as elapsed:
        sampled = fit.nuts()
    assert sampled.modes is not None
    assert sampled.verdict is not None
    figures: Figures = {
        f"{name}: seconds": elapsed.wall,
        f"{name}: draws": sampled.sample_stats["lp"].size,
        f"{name}: divergences": int(sampled.sample_stats["diverging"].sum()),
        f"{name}: verdict": sampled.verdict["text"],
    }
    for mode in sampled.modes.itertuples():
        figures[f"{name}: mode {mode.Index}"] = (
            f"{mode.estimate:,.0f} ({mode.lower:,.0f} to {mode.upper:,.0f}), chains {mode.chains}, "
            f"R-hat {mode.r_hat:.3f}, ESS {mode.ess:,.0f}"
        )
    return figures


def run(data: Path) -> Figures:
    """Diseases at 10 × 4, the Netherlands table, and a simulated control with one mode."""
    control = se.simulate(sources=9, rates="separated", unseen=(0.15, 0.15))
    diseases = data / "terminologies" / "diseases.csv.gz"
    netherlands = data / "capture" / "netherlands_trafficking.csv"
    return (
        sample("unimodal control", se.fit(control.data))
        | sample("Netherlands", se.fit(netherlands, method="variational"))
        | sample("diseases at 10 × 4", se.fit(diseases, concept_classes=10, term_classes=4))
    )


if __name__ == "__main__":
    main(run)
