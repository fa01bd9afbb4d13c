"""The slots of SSSOM that bear on which rows join."""

import pandas as pd
import pytest

from synestimate import InputError

HEAD = "subject_id\tpredicate_id\tobject_id"
EXACT = "skos:exactMatch"


def rows(*lines, extra=""):
    head = "\t".join([HEAD, *extra.split()])
    width = head.count("\t") + 1
    padded = ([*line.split(" "), *[""] * width][:width] for line in lines)
    return "\n".join([head, *map("\t".join, padded)]).replace("~", " ") + "\n"


@pytest.fixture
def joined(tmp_path, read):
    """The groups that mapping sets make of A:1, A:2, B:1, B:2 and C:1, and the notes."""
    tables = [
        pd.DataFrame(
            [(own, f"{kind} {own}", own[0]) for own in ids.split() for kind in ("one", "other")],
            columns=["concept", "term", "source"],
        )
        for ids in ("A:1 A:2", "B:1 B:2", "C:1")
    ]

    def run(*texts, **options):
        paths = [tmp_path / f"m{number}.sssom.tsv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, newline="")
        terms, log = read(tables, mappings=paths, **options)
        assert len(terms) == 10
        groups = [sorted(set(ids)) for _, ids in terms.groupby("concept")["source_id"]]
        return sorted("=".join(ids) for ids in groups if len(ids) > 1), " ".join(log.notes)

    return run


@pytest.mark.parametrize(
    ("cells", "least", "joins"),
    [
        (" ", None, True),
        ("0 ", None, False),
        ("0.2 ", None, False),
        ("0.2 ", 0.2, True),
        ("0,8 NA", None, True),
        ("0.8 ", 0.9, False),
        ("1 -0.1", 0, False),
        ("0.6 0", None, True),
        ("0.1 1", 0.9, True),
    ],
)
def test_confidence_and_review(joined, cells, least, joins):
    text = rows(f"A:1 {EXACT} B:1 {cells}", extra="confidence reviewer_agreement")
    groups, notes = joined(text, min_confidence=least)
    assert groups == ["A:1=B:1"] * joins
    assert ("left out 1 of 1 mapping" in notes) != joins


def test_the_sets_confidence_weighs_each_row(joined):
    text = rows(f"A:1 {EXACT} B:1 1", f"A:2 {EXACT} B:2 0.7", extra="confidence")
    assert joined("#mapping_set_confidence: 0.6\n" + text)[0] == ["A:1=B:1"]


@pytest.mark.parametrize(
    ("slot", "cell"),
    [("confidence", "high"), ("confidence", "95"), ("predicate_modifier", "maybe")],
)
def test_a_bad_cell_is_named(joined, slot, cell):
    with pytest.raises(InputError, match=f"row 3, column '{slot}'.*'{cell}'"):
        joined(rows(f"A:1 {EXACT} B:1", f"A:2 {EXACT} B:2 {cell}", extra=slot))


@pytest.mark.parametrize(
    "denial",
    [
        f"A:1 {EXACT} B:1 Not",
        "b:1 owl:equivalentClass a:1 NOT",
        "A:1 skos:closeMatch http://purl.obolibrary.org/obo/B_1 Not",
        "A:1 owl:differentFrom B:1",
        f"A:1 {EXACT} B:1  -1",
    ],
)
def test_a_denial_outranks_other_files_and_routes(joined, denial):
    hubs = [f"{hub} {EXACT} {entry}" for hub in ("M:1", "U:1") for entry in ("A:1", "B:1", "C:1")]
    claims = rows(f"A:1 {EXACT} B:1", f"A:2 {EXACT} B:2", *hubs)
    assert joined(claims)[0] == ["A:1=B:1=C:1", "A:2=B:2"]
    denied = rows(denial, extra="predicate_modifier reviewer_agreement")
    assert joined(claims, denied)[0] == joined(denied, claims)[0] == ["A:2=B:2"]


@pytest.mark.parametrize("denial", ["skos:broadMatch B:1 Not", f"{EXACT} B:1 Not -1"])
def test_what_denies_no_exact_match(joined, denial):
    extra = "predicate_modifier reviewer_agreement"
    assert joined(rows(f"A:1 {EXACT} B:1", f"A:1 {denial}", extra=extra))[0] == ["A:1=B:1"]


def test_no_term_found_is_no_hub_and_its_entry_is_kept(joined, read, tmp_path):
    none = "https://w3id.org/sssom/NoTermFound"
    text = rows(*(f"{a} {EXACT} {b}" for a in ("A:1", "B:1") for b in ("sssom:NoTermFound", none)))
    groups, notes = joined(text)
    assert groups == []
    assert "4 NoTermFound" in notes
    table = pd.DataFrame({"concept": ["A:1", "A:2"], "term": ["x", "y"], "source": "a"})
    terms, _ = read(table, mappings=tmp_path / "m0.sssom.tsv", unaligned="drop")
    assert terms["concept"].tolist() == ["A:1"]


def test_literals_and_composed_entities_join_nothing(joined):
    lines = f"A:1 {EXACT} B:1", f"A:2 {EXACT} B:2"
    assert joined("# object_type: composed entity expression\n" + rows(*lines))[0] == []
    no_ids = f"subject_label\tpredicate_id\tobject_id\nx\t{EXACT}\tB:1\n"
    assert "1 of a literal" in joined("# subject_type: rdfs literal\n" + no_ids)[1]
    own = rows(f"{lines[0]} rdfs~literal", lines[1], extra="object_type")
    assert joined("# object_type: rdfs literal\n" + own)[0] == ["A:2=B:2"]


def test_predicates_are_counted_and_chosen(joined):
    text = "#curie_map: {s: 'http://www.w3.org/2004/02/skos/core#', ex: 'http://ex.org/'}\n" + rows(
        "A:1 s:exactMatch B:1", "A:2 semapv:crossSpeciesExactMatch B:2", "A:2 ex:exactMatch C:1"
    )
    groups, notes = joined(text)
    assert groups == ["A:1=B:1"]
    assert "1 semapv:crossSpeciesExactMatch (--predicates" in notes
    for name in ("semapv:", "", "https://w3id.org/semapv/vocab/"):
        assert joined(text, predicates=f"{name}crossSpeciesExactMatch")[0] == ["A:2=B:2"]


@pytest.mark.parametrize(
    "metadata",
    [
        "#curie_map:\n#  NO: http://purl.obolibrary.org/obo/A_\n",
        '#   curie_map: {"NO": "http://purl.obolibrary.org/obo/A_"}  # flow\r\n',
        '# curie_map:\t\t\n#\t\t\n"#   NO: ""http://purl.obolibrary.org/obo/A_"""\t\t\n',
    ],
)
def test_metadata_in_any_style_of_yaml(joined, metadata):
    assert joined(metadata + rows(f"NO:1 {EXACT} B:1"))[0] == ["A:1=B:1"]


def test_metadata_beside_the_table(joined, tmp_path):
    (tmp_path / "m0.sssom.yml").write_text("curie_map:\n  Z: http://purl.obolibrary.org/obo/C_\n")
    assert joined(rows(f"A:1 {EXACT} Z:1"))[0] == ["A:1=C:1"]


@pytest.mark.parametrize(
    ("metadata", "problem"),
    [
        ("#license: x\n#curie_map: [A\n", "must be YAML"),
        ("#curie_map: [A, B]\n", "an IRI for each prefix"),
        ("#mapping_set_confidence: high\n", "from 0 to 1"),
        ("#a: " + "[" * 600 + "\n", "nested too deeply|must be YAML"),
    ],
    ids=range(4),
)
def test_bad_metadata_is_refused(joined, metadata, problem):
    with pytest.raises(InputError, match=problem):
        joined(metadata + rows(f"A:1 {EXACT} B:1"))


def test_as_a_terminology_direction_does_not_matter(read, tmp_path):
    path = tmp_path / "m.tsv"
    lines = ["X:1 Y:1 gout podagra", "Y:1 X:1 podagra gout", "Z:1 Y:1 gout podagra"]
    lines = [line.replace(" ", f" {EXACT} ", 1) for line in lines]
    path.write_text(rows(*lines, extra="subject_label object_label"))
    terms, log = read(path)
    assert set(terms["concept"]) == {"Y:1"}
    assert set(terms["source_id"]) == {"X:1", "Y:1", "Z:1"}
    assert not log.warnings


def test_refusals_of_mappings_offer_no_option_of_the_terminologies(tmp_path, read):
    terms = pd.DataFrame({"concept": "A:1", "term": ["one", "other"], "source": "A"})
    table = pd.DataFrame([["A:1", EXACT, "B:1"]], columns=HEAD.split("\t"))
    with pd.ExcelWriter(tmp_path / "m.xlsx") as book:
        for name in ("new", "old"):
            table.to_excel(book, sheet_name=name, index=False)
    (tmp_path / "m.dat").write_text("from to\nA:1 B:1\n")
    for mappings, cause in (
        (tmp_path / "m.xlsx", "several sheets"),
        (tmp_path / "m.dat", "subject_id"),
        (table, "paths of files"),
    ):
        with pytest.raises(InputError, match=cause) as refusal:
            read(terms, mappings=mappings)
        assert "--" not in str(refusal.value)
