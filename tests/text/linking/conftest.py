from pathlib import Path

import pytest

from synestimate import text


@pytest.fixture(scope="session")
def ontology():
    return Path(__file__).parents[3] / "examples" / "link" / "phenotypes.obo"


@pytest.fixture(scope="session")
def linker(ontology):
    return text.build_linker(ontology, branch="PH:0002")
