"""The share of pairs that no source lists in each real table, by every estimator."""

from pathlib import Path

import synestimate as se
from benchmarks.harness import Figures, main, timed

TABLES = {
    "anatomy": "biomedical",
    "drugs": "biomedical",
    "diseases": "biomedical",
    "english": "fold",
}


def run(data: Path) -> Figures:
    """The paper puts this share above 90%."""
    figures: Figures = {}
    for name, clean in TABLES.items():
        with timed() as elapsed:
            table = se.assess(
                data / "terminologies" / f"{name}.csv.gz", clean=clean, progress=False
            )
        seen, floor = table.attrs["observed"], table.attrs["at_least"]
        shares = (1 - seen / table).add_suffix(" share")
        elbo = table.index.map(table.attrs["elbo"])
        print(f"\n{name}\n{table.join(shares.round(3)).assign(elbo=elbo).to_string()}", flush=True)
        figures[name] = (
            f"{seen:,} seen; at least {1 - seen / floor:.1%} unseen; {elapsed.wall:.0f} s"
        )
    return figures


if __name__ == "__main__":
    main(run)
