"""Link GSC+ to HPO and NCBI Disease to MEDIC; time the command beside FastHPOCR.

FastHPOCR is run only with --peer, a Python that has it, and --peer-index, the hp.index that its
IndexHPO made of the same hp.obo with the root concept HP:0000118.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import linking_data as data
from benchmarks.harness import Figures, data_parser, show
from benchmarks.normalising import calibration_error
from synestimate import text
from synestimate.text.corpora.documents import Corpus
from synestimate.text.linking.linker import Linker

PARTS = ("phenotypes", "synonyms", "diseases", "trained", "speed")
OLD_HPO = "dictionaries/hp.2014-02.obo.gz"
HIDDEN_SHARE, FEW_ABSTRACTS = 0.15, 10
ABSTRACTS, TIMES = 3000, 10
# A child starts with its parent's peak memory, so a small process stands between.
WATCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)"""


def scored(links: pd.DataFrame, corpus: Corpus, linker: Linker, name: str) -> Figures:
    gold = data.annotations(corpus.documents, linker.lexicon)
    error = calibration_error(links.assign(right=data.are_right(links, gold)))
    return {
        f"{name}: F1 of mentions": str(data.mention_scores(links, gold)),
        f"{name}: F1 of documents' concepts": str(data.document_scores(links, gold)),
        f"{name}: calibration error": f"{error:.3f} of {len(links):,} links",
    }


def phenotypes(corpora: Path, linker: Linker) -> Figures:
    corpus = text.read_corpus(corpora / data.GSC)
    links = text.link(linker, corpus)
    listed = links[links["reason"].isin(["listed", "inflected"])]
    gold = data.annotations(corpus.documents, linker.lexicon)
    old = text.build_linker(corpora / OLD_HPO, branch=data.PHENOTYPES, progress=False)
    return {
        **scored(links, corpus, linker, "GSC+ dev"),
        "GSC+ dev: F1 of the listed names alone": str(data.mention_scores(listed, gold)),
        **scored(text.link(old, corpus), corpus, old, "GSC+ dev, HPO of 2014"),
    }


def synonyms(linker: Linker) -> Figures:
    """Hide some of HPO's synonyms, and link each as a text. Only a link of all of it counts."""
    whole = linker.lexicon
    hidden = (np.random.default_rng(1).random(len(whole.terms)) < HIDDEN_SHARE) & ~whole.preferred
    terms = {row: whole.terms[row] for row in np.flatnonzero(hidden).tolist()}
    links = text.link(whole.keep(~hidden), terms, progress=False)
    rows = links["document"].astype(int).to_numpy()
    right = links["concept"] == np.array(whole.concepts)[whole.concept_of[rows]]
    complete = links["looked_up"] == [terms[row] for row in rows]
    rewritten = links["reason"] == "rewritten"
    return {"hidden synonyms": len(terms)} | {
        f"hidden synonyms {name}: right, wrong": f"{(kind & right).sum()}, {(kind & ~right).sum()}"
        for name, kind in (
            ("as the same words", complete & ~rewritten),
            ("rewritten", complete & rewritten),
        )
    }


def diseases(corpora: Path, linker: Linker, split: str, name: str) -> Figures:
    """Neither corpus annotates nested mentions."""
    corpus = data.ncbi(corpora, split)
    return scored(text.link(linker, corpus, nested=False, progress=False), corpus, linker, name)


def trained(corpora: Path, linker: Linker, split: str, most: int | None) -> Figures:
    documents = data.ncbi(corpora, "training").documents[:most]
    linker = text.build_linker(linker, training=Corpus(documents, [], []), progress=False)
    return diseases(corpora, linker, split, f"NCBI Disease, trained on {len(documents)}")


def other_diseases(corpora: Path, split: str) -> Figures:
    linker, corpus = (
        text.build_linker(corpora / data.CTD, progress=False),
        data.biored(corpora, split),
    )
    return scored(text.link(linker, corpus, nested=False), corpus, linker, "BioRED")


class Used(NamedTuple):
    seconds: float
    megabytes: float


def used(*command: object) -> Used:
    """The CPU time and the peak memory of a whole command."""
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    words = [sys.executable, "-c", WATCHER, *map(str, command)]
    printed = subprocess.run(words, env=one_thread, capture_output=True, check=True).stdout
    return Used(*map(float, printed.split()))


def speed(corpora: Path, linker: Linker, peer: list[Path], scratch: Path) -> Figures:
    """Both start from a saved index. The abstracts are NCBI Disease's and BioRED's, repeated."""
    training = [data.ncbi(corpora, "training"), data.biored(corpora, "training")]
    texts = [each.text for corpus in training for each in corpus.documents]
    index, found = scratch / "hp.npz", scratch / "found.csv"
    text.save_linker(linker, index)
    ours = [
        sys.executable,
        "-m",
        "synestimate",
        "link",
        index,
        "--workers",
        1,
        "-o",
        found,
        "--text",
    ]
    commands = {"link": ours}
    if peer:
        commands["FastHPOCR"] = [
            peer[0],
            Path(__file__).with_name("linking_peer.py"),
            peer[1],
            found,
        ]
    figures: Figures = {}
    for size in (ABSTRACTS, TIMES * ABSTRACTS):
        with (scratch / f"{size}.pubtator").open("w", encoding="utf-8") as stream:
            stream.writelines(f"{n}|t|{texts[n % len(texts)]}\n\n" for n in range(size))
    for name, command in commands.items():
        few, many = (
            used(*command, scratch / f"{n}.pubtator") for n in (ABSTRACTS, TIMES * ABSTRACTS)
        )
        further = (TIMES - 1) * ABSTRACTS / (many.seconds - few.seconds)
        figures[f"{name}: abstracts a CPU second"] = round(TIMES * ABSTRACTS / many.seconds)
        figures[f"{name}: the same, start-up aside"] = round(further)
        figures[f"{name}: MB, and at ten times the text"] = (
            f"{few.megabytes:.0f}, {many.megabytes:.0f}"
        )
        used(*command, corpora / data.GSC)
        gold = data.annotations(text.read_corpus(corpora / data.GSC).documents, linker.lexicon)
        links = pd.read_csv(found, dtype={"document": str})
        figures[f"{name}: F1 on GSC+ dev"] = str(data.mention_scores(links, gold))
    return figures


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--split", choices=("test", "development"), default="test")
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--peer-index", type=Path)
    given = parser.parse_args()
    if bool(given.peer) != bool(given.peer_index):
        parser.error("give both --peer and --peer-index, or neither")
    folder = given.data / "corpora"
    if {"phenotypes", "synonyms", "speed"} & set(given.only):
        hpo = text.build_linker(folder / data.HPO, branch=data.PHENOTYPES, progress=False)
    if {"diseases", "trained"} & set(given.only):
        medic = text.build_linker(folder / data.MEDIC, progress=False)
    if "phenotypes" in given.only:
        show(phenotypes(folder, hpo))
    if "synonyms" in given.only:
        show(synonyms(hpo))
    if "diseases" in given.only:
        show(
            diseases(folder, medic, given.split, "NCBI Disease")
            | other_diseases(folder, given.split)
        )
    if "trained" in given.only:
        show(trained(folder, medic, given.split, FEW_ABSTRACTS))
        show(trained(folder, medic, given.split, None))
    if "speed" in given.only:
        with TemporaryDirectory() as scratch:
            show(
                speed(
                    folder, hpo, [given.peer, given.peer_index] if given.peer else [], Path(scratch)
                )
            )
