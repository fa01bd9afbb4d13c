import shutil

import pytest
from samples import ROOT

import synestimate as se

FILES = ["cells.obo", "fish.obo", "tissue.csv"]


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Runs `gaps` on a copy of the tutorial's files, which is the working folder."""
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/curation", tmp_path / "curation"))
    return lambda **options: se.gaps(FILES, mappings="tissue.sssom.tsv", **options)


@pytest.fixture(scope="session")
def cells():
    folder = ROOT / "examples/curation"
    return se.gaps([folder / name for name in FILES], mappings=folder / "tissue.sssom.tsv")


@pytest.fixture
def obo(tmp_path):
    """Writes an ontology from `identifier|name|further clause|...` for each class."""

    def write(name, *classes, header=""):
        stanzas = (
            "[Term]\nid: {}\nname: {}\n".format(*parts) + "".join(f"{c}\n" for c in parts[2:])
            for parts in (each.split("|") for each in classes)
        )
        (path := tmp_path / name).write_text(
            f"format-version: 1.4\n{header}\n" + "\n".join(stanzas)
        )
        return path

    return write
