from pathlib import Path

import pytest

from synestimate import InputError, annotate, datasets, load_example
from synestimate.terminology.strings import fold_term


def test_diseases_is_small_credited_and_usable():
    folder = Path(datasets.__file__).parent
    table = load_example("diseases")
    data = annotate(table)
    assert (folder / "diseases.csv.gz").stat().st_size < 2_000_000
    assert data.sources == ("DOID", "EFO", "HPO", "MeSH")
    assert all(f"| {source} |" in (folder / "NOTICE.md").read_text() for source in data.sources)
    assert data.pair_count == len(set(zip(table.concept, map(fold_term, table.term), strict=True)))
    assert data.warnings == ()


def test_an_unknown_example_lists_the_known():
    with pytest.raises(InputError, match="Choose from: diseases"):
        load_example("cars")
