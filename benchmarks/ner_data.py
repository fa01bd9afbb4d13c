"""The corpora and dictionaries of the tagger's benchmarks."""

import tarfile
from pathlib import Path

from synestimate.text import ner
from synestimate.text.corpora.documents import Corpus

# Name: the letter of the paper's resource that it is or stands in for, its class, and its file.
DICTIONARIES = {
    "MEDIC": ("U", "disease", "medic/medic_06Jul2012.txt.gz"),
    "HPO": ("H", "phenotype", "dictionaries/hp.obo.gz"),
    "MP": ("M", "phenotype", "dictionaries/mp.2014-02.obo.gz"),
    "HGNC": ("G", "gene", "dictionaries/hgnc_entries.tsv.gz"),
    "LINNAEUS": ("L", "organism", "dictionaries/linnaeus_species-proxies-light.tsv.gz"),
    "Uberon": ("F", "anatomy", "dictionaries/uberon.tsv.gz"),
    "PATO": ("P", "modifier", "dictionaries/pato.obo"),
    "MeSH": ("C", "chemical", "dictionaries/mesh_chemicals.tsv.gz"),
    "BTO": ("B", "anatomy", "dictionaries/bto.obo.gz"),
}
NCBI = {
    "training": "ncbi_disease/NCBItrainset_corpus.txt.gz",
    "development": "ncbi_disease/NCBIdevelopset_corpus.txt",
    "test": "ncbi_disease/NCBItestset_corpus.txt",
}
BIORED = {
    "training": "biored/Train.PubTator.gz",
    "development": "biored/Dev.PubTator",
    "test": "biored/Test.PubTator",
}


def resources(corpora: Path) -> ner.Resources:
    return ner.Resources(
        [
            ner.read_dictionary(type, corpora / file, name=name)
            for name, (_, type, file) in DICTIONARIES.items()
        ]
    )


def phenominer(corpora: Path) -> Corpus:
    return ner.read_annotated(corpora / "phenominer/phenominer2012.full.corpus", encoding="latin-1")


def anatem(corpora: Path, scratch: Path) -> dict[str, Corpus]:
    with tarfile.open(corpora / "anatem/AnatEM-1.0.2-standoff.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    folders = {"training": "train", "development": "devel", "test": "test"}
    return {role: ner.read_annotated(next(scratch.rglob(name))) for role, name in folders.items()}
