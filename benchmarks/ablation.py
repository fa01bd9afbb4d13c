"""The whole ablation of NCBI Disease: four normalisers, ten levels and five repeats."""

import sys
from pathlib import Path

from benchmarks.harness import Figures, main, timed
from benchmarks.normalising import MEDIC, NCBI
from synestimate import text


def run(data: Path) -> Figures:
    """Time the default ablation, reading included, and print its tables."""
    test, training, development = (data / "corpora" / name for name in NCBI)
    with timed() as elapsed:
        result = text.ablate(
            data / "corpora" / MEDIC, test, training=training, development=development
        )
    print(result, file=sys.stderr)
    return {
        "experiments, those with all synonyms and with none included": len(result.curve),
        "CPU seconds": elapsed.cpu,
        "seconds": elapsed.wall,
    }


if __name__ == "__main__":
    main(run)
