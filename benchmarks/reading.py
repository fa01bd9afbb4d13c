"""Reading and compressing: time and memory at two sizes, and counts against independent ones."""

import csv
import gzip
import json
import re
import resource
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.harness import Figures, main, timed
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import annotate
from synestimate.terminology.log import Log
from synestimate.terminology.options import reading_options
from synestimate.terminology.reading import read_terms

ENGLISH = ("english.csv.gz", "english_addon_moby.csv.gz")


class Measured(NamedTuple):
    data: Annotations
    cpu_seconds: float
    peak_gigabytes: float


def peak_gigabytes() -> float:
    """This process's largest resident size."""
    status = Path("/proc/self/status")
    if status.exists():  # Unlike getrusage, this does not inherit the parent's peak.
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def in_new_process(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **keywords).result()


def measure(paths: Any, **keywords: Any) -> Measured:
    with timed() as elapsed:
        data = annotate(paths, **keywords)
    return Measured(data, elapsed.cpu, peak_gigabytes())


def growth(name: str, small: Measured, large: Measured) -> Figures:
    figures: Figures = {}
    for size, (data, seconds, gigabytes) in (("small", small), ("large", large)):
        assert data.concepts is not None
        figures |= {
            f"{name}, {size}: rows": int(data.reading["read"].sum()),
            f"{name}, {size}: concepts": len(data.concepts.ids),
            f"{name}, {size}: pairs": data.pair_count,
            f"{name}, {size}: patterns": len(data.patterns),
            f"{name}, {size}: multisets": len(data.concepts.counts),
            f"{name}, {size}: CPU seconds": seconds,
            f"{name}, {size}: peak GB": gigabytes,
        }
    return figures | {f"{name}: time, large over small": large.cpu_seconds / small.cpu_seconds}


def write_copies(paths: list[Path], copies: int, output: Path) -> None:
    """Each copy has concepts and terms of its own, so that ten copies are ten times the work."""
    text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(("concept", "term"), pa.string()))
    table = pa.concat_tables(pyarrow.csv.read_csv(path, convert_options=text) for path in paths)
    with pyarrow.csv.CSVWriter(output, table.schema) as writer:
        for copy in range(copies):
            marked = [pc.binary_join_element_wise(c, str(copy), "") for c in table.columns[:2]]
            writer.write(pa.table([*marked, table["source"]], table.schema.names))


def scaling(data: Path) -> Figures:
    paths = [data / "terminologies" / name for name in ENGLISH]
    measured = []
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            write_copies(paths, copies, Path(folder, "table.csv"))
            measured.append(in_new_process(measure, Path(folder, "table.csv")))
    return growth("English with Moby", *measured)


# Each of these counts a file's live concepts and synonyms without any of the package's code.


def _count_obo(text: str) -> tuple[int, int]:
    stanzas = [s for s in text.split("\n[") if s[:5] == "Term]" and "\nis_obsolete: true" not in s]
    return len(stanzas), sum(stanza.count("\nsynonym: ") for stanza in stanzas)


def _count_owl(text: str) -> tuple[int, int]:
    classes = ElementTree.fromstring(text).findall("{*}Class[{*}label]")
    return len(classes), sum(tag.tag.endswith("Synonym") for owl in classes for tag in owl)


def _count_graph(text: str) -> tuple[int, int]:
    nodes = [n for n in json.loads(text)["graphs"][0]["nodes"] if n.get("type") == "CLASS"]
    live = [
        n.get("meta", {}) for n in nodes if "lbl" in n and "deprecated" not in n.get("meta", {})
    ]
    return len(live), sum(len(meta.get("synonyms", [])) for meta in live)


def _count_skos(text: str) -> tuple[int, int]:
    alternatives = "".join(re.findall(r"skos:altLabel.*", text))
    return len(re.findall(r"skos:Concept\b", text)), alternatives.count('"@')


def _count_umls(text: str) -> tuple[int, int]:
    names = re.findall(r"\|P\|\w+\|PF\|\w+\|Y\|", text)
    return len({line[:8] for line in text.splitlines()}), len(text.splitlines()) - len(names)


def _rows(text: str) -> list[list[str]]:
    lines = (line for line in text.split("\n") if line.strip() and line[0] != "#")
    return list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def _count_lists(key: int, names: int, header: int = 0) -> Callable[[str], tuple[int, int]]:
    def count(text: str) -> tuple[int, int]:
        csv.field_size_limit(len(text))
        rows = _rows(text)[header:]
        return len({r[key] for r in rows}), sum(bool(n) for r in rows for n in r[names].split("|"))

    return count


def _count_genes(text: str) -> tuple[int, int]:
    rows = [row for row in _rows(text) if row[3] == "Approved"]
    symbols = (symbol for row in rows for symbol in f"{row[4]},{row[9]}".split(","))
    return len(rows), len(rows) + sum(bool(symbol.strip()) for symbol in symbols)


def _count_sssom(text: str) -> tuple[int, int]:
    return len({row[0] for row in _rows(text)[1:]}), 0


def _count_pairs(
    pairs: Callable[[str], Iterator[tuple[str, str]]],
) -> Callable[[str], tuple[int, int]]:
    def count(text: str) -> tuple[int, int]:
        heads = [head for head, word in pairs(text.lower()) if head != word]
        return len(set(heads)), len(heads)

    return count


def _mythes_pairs(text: str) -> Iterator[tuple[str, str]]:
    for head, meanings in re.findall(r"\n(.*)\|\d+((?:\n\(.*)+)", text):
        for word in re.findall(r"\|([^|\n]+)", meanings):
            if "(antonym)" not in word:
                yield head, re.sub(r" \(\w+ term\)", "", word)


def _solr_pairs(text: str) -> Iterator[tuple[str, str]]:
    for line in re.findall(r"(?m)^[^#\n].*", re.sub(r"\\.", "_", text)):
        sides = [[word.strip() for word in side.split(",")] for side in line.split("=>")]
        yield from ((head, word) for head in sides[0] for word in sides[-1])


COUNTERS = {
    "*/*/*.obo*": _count_obo,
    "*/*/*.owl": _count_owl,
    "*/formats/*.json": _count_graph,
    "*/*/*.ttl": _count_skos,
    "*/*/*.sssom.tsv": _count_sssom,
    "*/*/*.RRF": _count_umls,
    "*/*/CTD_*": _count_lists(1, 7),
    "*/formats/*.dat": _count_pairs(_mythes_pairs),
    "*/formats/synonyms.txt": _count_pairs(_solr_pairs),
    "*/dictionaries/hgnc*": _count_genes,
    "*/dictionaries/linnaeus_species*": _count_lists(0, 1),
    "*/dictionaries/[mu]*.tsv.gz": _count_lists(0, 2, header=1),
}


def counts(data: Path) -> Figures:
    figures: Figures = {}
    for pattern, count in COUNTERS.items():
        for path in sorted(data.glob(pattern)):
            content = path.read_bytes()
            expected = count(
                (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
            )
            terms = read_terms(path, reading_options({}), Log())
            found = terms["concept"].nunique(), int((~terms["preferred"]).sum())
            verdict = "agree" if found == expected else f"DIFFER from {expected}"
            figures[f"{path.name}: concepts, synonyms"] = f"{found[0]:,}, {found[1]:,}: {verdict}"
    return figures


def run(data: Path) -> Figures:
    """Check every sample's counts, then read English with Moby once and ten times over."""
    return counts(data) | scaling(data)


if __name__ == "__main__":
    main(run)
