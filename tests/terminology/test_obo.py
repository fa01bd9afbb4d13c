import pronto
import pytest

from synestimate import InputError, annotate, read_terminology

HEAD = "format-version: 1.4\nontology: x\n\n"


def stanza(*lines, id="X:1"):
    return "\n".join(["[Term]", f"id: {id}", *lines]) + "\n\n"


def test_agrees_with_pronto_on_a_valid_file(tmp_path):
    path = tmp_path / "x.obo"
    path.write_text(
        'format-version: 1.4\nsynonymtypedef: ABBR "abbreviation"\nontology: x\n\n'
        + stanza("name: fever", 'synonym: "pyrexia" EXACT [A:1]', 'synonym: "FUO" NARROW ABBR []')
        + stanza("name: cough ! a comment", r'synonym: "the \"hack\"" RELATED []', id="X:2")
        + stanza("name: ague", "is_obsolete: true", id="X:3")
        + "[Typedef]\nid: part_of\nname: part of\n"
    )
    live = [term for term in pronto.Ontology(str(path)).terms() if not term.obsolete]
    expected = {(term.id, term.name.strip(), "") for term in live}
    expected |= {(t.id, s.description, s.scope.lower()) for t in live for s in t.synonyms}
    terms = read_terminology(path).fillna("")
    assert set(zip(terms.concept, terms.term, terms.scope, strict=True)) == expected
    assert terms.preferred.tolist() == [True, False, False, True, False]
    assert terms.term_type.tolist() == ["", "", "ABBR", "", ""]


@pytest.mark.parametrize(
    ("line", "term"),
    [
        ('synonym: "pyrexia" EXACT [KEGG COMPOUND: C 1, broken', "pyrexia"),
        ('synonym: "5" nucleotidase" EXACT []', '5" nucleotidase'),
        ('synonym: "the "big" one" EXACT [A:1 "said so"]', 'the "big" one'),
        ('synonym: "a "[b]" c" RELATED []', 'a "[b]" c'),
        ('synonym: "wow! {x=1}" EXACT [] {source="A:1"} ! why', "wow! {x=1}"),
        ('synonym: "plain" [A:1 "one", B:2 "two"]', "plain"),
        ('synonym:"tight"EXACT[]', "tight"),
        ('exact_synonym: "old style" []', "old style"),
        ('synonym: "two \\\nlines" EXACT []', "two lines"),
        ("name: 2-{[4-(methyl)]amino}ethanol", "2-{[4-(methyl)]amino}ethanol"),
        ("name: sulfur {S8}", "sulfur {S8}"),
        ("name: X!Tandem ! a search engine", "X!Tandem"),
        (r"name: X\!Tandem\: a\Wtool \{a=b\}", "X!Tandem: a tool {a=b}"),
        ('name: fever {source="A:1", note="b, c"} ! hot', "fever"),
    ],
)
def test_text_is_never_cut(write, read, line, term):
    terms, log = read(write("x.obo", HEAD + stanza('synonym: "other" EXACT []', line)))
    assert terms.term.tolist() == ["other", term]
    assert log.warnings == []


def test_faults_in_unused_fields_are_ignored(write, read):
    header = '! comment\ndate: the 32nd\nremark: a stray " quote\nimport: missing.obo\n\n'
    body = stanza("name: fever", 'def: "open [', "is_a: X:404", "! c", 'synonym: "heat" EXACT []')
    terms, log = read(write("x.obo", header + body))
    assert terms.term.tolist() == ["fever", "heat"]
    assert log.warnings == []


def test_skipped_lines_are_reported_by_number(write, read):
    text = HEAD + stanza("name: a", 'synonym: "open EXACT []', 'synonym "b" EXACT []')
    terms, log = read(write("x.obo", text + "[Term]\nname: lost\n" + stanza('synonym: "c" []')))
    assert terms.term.tolist() == ["a", "c"]
    assert "skipped lines 7, 8, 10:" in log.warnings[0]


def test_a_missing_stanza_line_does_not_join_two_concepts(write, read):
    terms, _ = read(write("x.obo", HEAD + stanza("name: a", "", "id: X:2", "name: b")))
    assert terms.concept.tolist() == ["X:1", "X:2"]


def test_obsolete_entries_are_counted_and_old_identifiers_resolved(write, read):
    ontology = write(
        "x.obo",
        HEAD
        + stanza("name: fever", "alt_id: X:7", "alt_id: X:2", 'synonym: "heat" EXACT []')
        + stanza("name: cough", id="X:2")
        + stanza("is_obsolete: true", id="X:7")
        + stanza("name: ague", "is_obsolete: true", "replaced_by: X:7", id="X:8"),
    )
    table = write("old.csv", "concept,term\nX:7,pyrexia\nX:8,chills\nX:2,tussis\nX:2,hack\n")
    terms, log = read([ontology, table])
    concept = dict(zip(terms.term, terms.concept, strict=True))
    assert concept["pyrexia"] == concept["chills"] == "X:1"
    assert concept["tussis"] == concept["cough"] == "X:2"
    assert "ague" not in concept
    assert log.dropped["x"] == 1
    assert any("2 obsolete entries" in note for note in log.notes)


def test_repeats_merge_but_a_shared_string_joins_no_concepts(write):
    repeats = ['synonym: "COLD" EXACT []', 'synonym: "cold" RELATED []']
    first = write("a.obo", HEAD + stanza("name: cold", *repeats) + stanza("name: cold", id="X:2"))
    data = annotate([first, write("b.obo", HEAD + stanza("name: Cold"))])
    assert data.concepts.ids.tolist() == ["X:1", "X:2"]
    assert data.reading.loc["a"].to_dict() == {"read": 4, "merged": 2, "dropped": 0, "kept": 2}


def test_no_synonyms_is_a_loud_warning(write):
    with pytest.warns(UserWarning, match="NO SYNONYMS in x.obo"):
        read_terminology(write("x.obo", HEAD + stanza("name: fever")))
    with pytest.raises(InputError, match="yields no terms"):
        read_terminology(write("y.obo", HEAD))


def test_an_aggregator_is_split_by_what_its_synonyms_cite(write):
    path = write(
        "hub.obo",
        HEAD
        + stanza(
            "name: fever",
            'synonym: "pyrexia" EXACT [DOID:1, NCI:C2 "a, b", NCIT:C3, PMID:9, doi:10.1/x]',
            'synonym: "heat" EXACT [MSH:D1, https://orcid.org/0, X:pattern]',
            'synonym: "glow" EXACT [X:pattern]',
        ),
    )
    data = annotate(path, split_sources=True)
    assert data.sources == ("DOID", "MESH", "NCIT")
    assert sorted(data.patterns.tolist()) == [[False, True, False], [True, False, True]]
    assert "attributions are incomplete" in data.warnings[0]
    assert "2 of its 4 terms" in data.warnings[0]
    assert set(read_terminology(path).source) == {"hub"}
    with pytest.raises(InputError, match=r"only one source, hub.*--split-sources"):
        annotate(path)
