import pandas as pd
import pytest

import synestimate as se
from synestimate import text
from synestimate.cli import main
from synestimate.text.harvest import harvest, harvest_tagger

OBO = """format-version: 1.2

[Term]
id: MyOnto:1
name: renal cyst
synonym: "fluid sac" BROAD []
synonym: "simple renal cyst" NARROW []

[Term]
id: http://www.ebi.ac.uk/efo/EFO_2
name: hepatic cyst
"""
NOTE = 'A fluid sac (FS), a simple renal cyst (SRC) and a hepatic cyst (HC), by M\\"oller.'


@pytest.fixture
def files(tmp_path):
    (tmp_path / "mine.obo").write_text(OBO)
    (tmp_path / "other.tsv").write_text("id\tname\tsynonyms\nMyOnto:1\trenal cyst\tkidney cyst\n")
    return [tmp_path / "mine.obo", tmp_path / "other.tsv"]


def harvested(normaliser, **options):
    return harvest(NOTE, harvest_tagger(normaliser.lexicon), normaliser, progress=False, **options)


def test_the_template_keeps_scopes_and_the_sources_own_iris(files, tmp_path):
    text.save_normaliser(text.build_normaliser("cosine", files), tmp_path / "n.npz")
    template = harvested(text.load_normaliser(tmp_path / "n.npz")).robot_template()
    meaning, *rows = template.to_numpy().tolist()
    assert sorted(
        (row[0], what, cell)
        for row in rows
        for what, cell in zip(meaning, row, strict=True)
        if cell and what.startswith("A ")
    ) == [
        ("MyOnto:1", "A oboInOwl:hasBroadSynonym", "FS"),
        ("MyOnto:1", "A oboInOwl:hasNarrowSynonym", "SRC"),
        ("http://www.ebi.ac.uk/efo/EFO_2", "A oboInOwl:hasExactSynonym", "HC"),
    ]
    assert {row[-1] for row in rows} == {NOTE.replace("\\", "\\\\")}


def test_proposals_have_the_files_own_identifiers(files):
    found = harvested(text.build_normaliser("cosine", files))
    assert set(found.proposals.concept) == {"MyOnto:1", "http://www.ebi.ac.uk/efo/EFO_2"}
    assert set(found.as_source().concept) == set(text.read_lexicon(files).concepts)
    assert se.gain(files, found, NOTE, progress=False).warnings == list(
        text.read_lexicon(files).warnings
    )


@pytest.mark.parametrize(
    ("name", "source"), [("mine.2026.csv.gz", "mine.2026"), ("Mine.csv", "Mine (harvest)")]
)
def test_the_harvest_is_a_source_of_its_own(files, tmp_path, name, source):
    (note := tmp_path / "note.txt").write_text(NOTE)
    with pytest.raises(SystemExit, match="0"):
        main(["harvest", str(files[0]), "--text", str(note), "--as-source", str(tmp_path / name)])
    assert set(pd.read_csv(tmp_path / name).source) == {source}


def test_a_fit_with_the_same_identifiers_for_other_things_is_refused(files):
    def fit_of(first, second):
        rows = [(c, t, s) for c, t in (("MyOnto:1", first), ("EFO:2", second)) for s in "abc"]
        table = pd.DataFrame(rows[1:], columns=["concept", "term", "source"])
        sizes = {"concept_classes": 1, "term_classes": 1, "effort": 0.1, "draws": 100}
        return se.fit(table, workers=1, progress=False, **sizes)

    normaliser = text.build_normaliser("cosine", files[0])
    right = harvested(normaliser, fit=fit_of("Cysts, Renal", "liver cyst"))
    assert right.proposals.missing.notna().all()
    with pytest.raises(se.InputError, match=r"another terminology: its .* is '\w+ cyst'"):
        harvested(normaliser, fit=fit_of("ovarian cyst", "dental cyst"))
