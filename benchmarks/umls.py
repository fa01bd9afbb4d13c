"""A generated MRCONSO.RRF of a full UMLS release's size: read, cleaned, compressed and fitted."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import synestimate as se
from benchmarks.harness import Figures, main, timed
from benchmarks.reading import growth, in_new_process, measure, peak_gigabytes

ROWS = 17_000_000
SOURCES = 100
BLOCK_CONCEPTS = 20_000
# Every fifth source from this one on is not in English.
FIRST_FOREIGN = 4


def _join(*parts: pa.Array | str, separator: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*parts, separator)


def _pick(random: np.random.Generator, size: int, shares: dict[str, float]) -> pa.Array:
    return pa.array(list(shares)).take(random.choice(len(shares), size, p=list(shares.values())))


def _block(random: np.random.Generator, first: int, names: pa.Array, words: pa.Array) -> pa.Array:
    """The lines of some concepts. Terms are real disease names, made distinct by two more words."""
    concept_of = np.repeat(np.arange(BLOCK_CONCEPTS), random.geometric(0.1, BLOCK_CONCEPTS))
    size = len(concept_of)
    text = _join(
        *(pool.take(random.integers(len(pool), size=size)) for pool in (words, words, names)),
        separator=" ",
    )
    rates = 0.1 * np.arange(1, SOURCES + 1) ** -0.9
    popularity = random.choice([0.3, 2.5], size, p=[0.8, 0.2])
    listed = random.random((size, SOURCES), np.float32) < np.outer(popularity, rates)
    term, source = np.nonzero(listed)
    rows = len(term)
    foreign = source % 5 == FIRST_FOREIGN
    string = _join(
        text.take(term),
        _pick(random, rows, {"": 0.88, ", NOS": 0.02, " (disorder)": 0.07, " 10 MG": 0.03}),
        pc.if_else(foreign, " é", ""),
    )
    number = pc.utf8_lpad(pa.array(first + concept_of[term]).cast(pa.string()), 7, "0")
    return _join(
        _join("C", number),
        pc.if_else(foreign, "FRE", "ENG"),
        _pick(random, rows, {"P": 0.3, "S": 0.7}),
        "L0000001|PF|S0000001|Y|A00000001||M0000001|D000001",
        _join("SAB", pa.array(source).cast(pa.string())),
        _pick(random, rows, {"PT": 0.4, "SY": 0.5, "FN": 0.05, "PM": 0.05}),
        "D000001",
        string,
        "0",
        _pick(random, rows, {"N": 0.95, "O": 0.05}),
        "256|\n",
        separator="|",
    )


def write_release(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    terms = se.load_example("diseases")["term"].str.replace("|", " ")
    names = pa.array(terms.tolist())
    words = pa.array(sorted(set(" ".join(terms).split()) & set(terms.str.split().str[-1])))
    with path.open("w", encoding="utf-8") as output:
        first = 0
        while rows:
            lines = _block(random, first, names, words)[:rows]
            output.writelines(lines.to_pylist())
            first, rows = first + BLOCK_CONCEPTS, rows - len(lines)


def fit_once(data: se.Annotations) -> Figures:
    with timed() as elapsed:
        fit = se.fit(data, concept_classes=2, term_classes=2, progress=False)
    pairs = fit.summary().loc["pairs"]
    return {
        "UMLS, large: fit at 2 × 2, seconds": elapsed.wall,
        "UMLS, large: fit at 2 × 2, peak GB": peak_gigabytes(),
        **{
            f"UMLS, large: pairs, {end}": float(pairs[end])
            for end in ("lower", "estimate", "upper")
        },
    }


def run(data: Path) -> Figures:
    """Generate 1.7 and 17 million rows (2.5 GB of temporary disk); `data` is not used."""
    measured = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "MRCONSO.RRF")
        for rows in (ROWS // 10, ROWS):
            write_release(path, rows)
            measured.append(in_new_process(measure, path, clean="biomedical"))
        size = {"UMLS, large: file GB": path.stat().st_size / 1e9}
    return growth("UMLS", *measured) | size | in_new_process(fit_once, measured[-1].data)


if __name__ == "__main__":
    main(run)
