import csv
import json
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from samples import ROOT

import synestimate as se
from synestimate.cli import main
from synestimate.curation import gates

PURL = "http://purl.obolibrary.org/obo/"
TERMS = ["=1+1", "-ve cell", "a\\b", 'say "x"', "c|d", "Crohn's", "<b>@you #1 *x*"]


def axioms(path):
    """As ROBOT reads a template: a backslash escapes, and > annotates the column to its left."""
    with open(path, newline="") as lines:
        _, meanings, *rows = csv.reader(lines, delimiter="\t", escapechar="\\")
    found = {}
    for row in rows:
        for meaning, cell in zip(meanings, row, strict=True):
            if cell and meaning.startswith("A"):
                found[cell] = about = {"ID": row[0], "as": meaning}
            elif cell and meaning.startswith(">"):
                about[meaning.split()[1]] = cell
    return found


def test_the_template_keeps_scope_type_and_provenance(cells, tmp_path):
    cells.write_robot(tmp_path / "t.tsv")
    found = axioms(tmp_path / "t.tsv")
    assert set(found) == set(cells.suggestions.term) - {
        "glial cell",
        "immature thymic progenitor",
        "thymic precursor",
    }
    assert found["RBC"] == {
        "ID": PURL + "CELL_0003",
        "as": "A oboInOwl:hasExactSynonym",
        "oboInOwl:hasDbXref": "FISH:0103|TIS:203",
        "oboInOwl:hasSynonymType": "OMO:0003000",
    }
    assert found["glia"]["as"] == "A oboInOwl:hasRelatedSynonym"


@pytest.fixture
def awkward(tmp_path):
    (mine := tmp_path / "mine.ttl").write_text(
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
        '<http://x.org/a#C1> a skos:Concept; skos:prefLabel "one"; skos:altLabel "1".\n'
        '<http://x.org/a#C2> a skos:Concept; skos:prefLabel "=two".\n'
    )
    rows = [("http://x.org/a#C1", term, "de") for term in TERMS] + [("7", "=two", "")]
    sibling = pd.DataFrame(rows, columns=["concept", "term", "language"]).assign(source="my list")
    return se.gaps([mine, sibling])


def test_any_text_stays_text(awkward, tmp_path):
    awkward.write_robot(template := tmp_path / "t.tsv")
    found = axioms(template)
    assert sorted(found) == sorted(TERMS)
    assert {(each["ID"], each["as"]) for each in found.values()} == {
        ("http://x.org/a#C1", "AL oboInOwl:hasRelatedSynonym@de")
    }
    assert not re.search(r'(^|\t)"?[-=+@]', template.read_text(), re.MULTILINE)
    with pytest.warns(UserWarning, match="lacks 2 terms"):
        awkward.write_kgcl(tmp_path / "t.kgcl")
    lines = (tmp_path / "t.kgcl").read_text().splitlines()
    assert len(lines) == len(TERMS) - 2
    assert "create related synonym '=1+1'@de for <http://x.org/a#C1>" in lines
    assert not re.search(r"(?<!\\)[<*]|[@#]\w", awkward.to_markdown())


def test_proposed_mappings_expand_to_my_iris(awkward, tmp_path):
    awkward.write_sssom(path := tmp_path / "m.sssom.tsv")
    lines = path.read_text().splitlines()
    bases = yaml.safe_load("\n".join(line[1:] for line in lines if line[0] == "#"))["curie_map"]
    subject, label, _, target, *_ = lines[-1].split("\t")
    assert bases[subject.partition(":")[0]] + subject.partition(":")[2] == "http://x.org/a#C2"
    assert (label, target, "my_list" in bases) == ("'=two", "my_list:7", True)


def test_proposed_mappings_align_the_next_run(example):
    example().write_sssom("new.sssom.tsv")
    files, mappings = ["cells.obo", "fish.obo"], ["new.sssom.tsv"]
    assert "bone corpuscle" in se.gaps(files, mappings=mappings).suggestions.term.tolist()


def test_a_mapping_set_gives_a_table_its_iris(example):
    ids = example(mine="tissue").robot_template().concept[1:]
    assert set(ids.str[:-3]) == {"https://example.org/tissue/"}


def test_bare_identifiers_cannot_be_exported():
    table = pd.DataFrame({"concept": "7", "term": ["a", "b"], "source": ["M", "S"]})
    with pytest.raises(se.InputError, match="ROBOT needs identifiers with a prefix"):
        se.gaps(table, "M").robot_template()


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["gaps", *arguments])
    return stop.value.code


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("", 0),
        ("--fail-under 0.52", 3),
        ("--fail-under 50", 0),
        ("--fail-on suspect_mappings", 4),
        ("--fail-on warning", 4),
        ("--fail-on suspect_mapping", 2),
        ("--fail-under lots", 2),
    ],
)
def test_gates_have_their_own_status(example, monkeypatch, capsys, arguments, status):
    monkeypatch.chdir("..")
    given = ["--config", "curation/gaps.toml", "--json", "--markdown", "s.md", *arguments.split()]
    assert run(*given) == status
    if status != 2:
        assert json.loads(capsys.readouterr().out)["scorecard"]["shared"] == 26
        assert "26 of them (51%)" in Path("s.md").read_text()


@pytest.mark.parametrize(
    ("text", "said"),
    [("fail_unde = 1", "no option 'fail_unde'"), ("mine = [1]", "one value"), ("=", "line 1")],
)
def test_a_faulty_file_of_options_is_refused(example, capsys, text, said):
    Path("bad.toml").write_text(text)
    assert run("cells.obo", "--config", "bad.toml") == 2
    assert said in capsys.readouterr().err


def test_every_code_that_can_fail_a_run_exists():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/notices.md").read_text(), re.MULTILINE)
    source = "".join(path.read_text() for path in ROOT.glob("synestimate/curation/*.py"))
    assert set(re.findall(r'warn\(\s*"(\w+)"', source)) <= set(gates.CODES)
    assert set(gates.CODES) - set(listed) == {"warning"}


def test_the_tutorial_shows_what_the_command_prints(cells):
    assert f"```text\n{cells}\n```" in (ROOT / "docs/curating.md").read_text()
