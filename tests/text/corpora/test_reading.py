import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synestimate import InputError, text
from synestimate.text.corpora.documents import describe_problems

PUBTATOR = (
    "7|t|Gout and piles.\n7|a|Wilson disease (WD) is rare.\n"
    "7\t0\t14\tGout and piles\tDisease\t D1|MESH:D2\n"
    "7\t16\t30\tWilson disease\tDisease\tOMIM:277900\n"
    "7\t32\t34\tWD\tGene\t-\n"
    "7\tAssociation\tD1\tD2\tNovel\n"
)
MEDIC = "D1||gout\nD2||hemorrhoids|piles\nD3|277900||hepatolenticular degeneration\n"


def read(folder, content, name="corpus.txt", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return text.read_corpus(folder / name, **options)


@pytest.fixture
def lexicon(tmp_path):
    (tmp_path / "medic.txt").write_text(MEDIC)
    return text.read_lexicon(tmp_path / "medic.txt")


def test_pubtator_mentions_identifiers_and_relations(tmp_path):
    corpus = read(tmp_path, PUBTATOR)
    assert corpus.documents[0].text == "Gout and piles. Wilson disease (WD) is rare."
    assert [(m.identifiers, m.line) for m in corpus.mentions] == [
        (("D1", "MESH:D2"), 3),
        (("OMIM:277900",), 4),
        ((), 5),
    ]
    assert corpus.problems == []
    assert corpus.notes == ["corpus.txt: did not use 1 relation."]


def test_saved_forms_read_alike(tmp_path):
    windows = b"\xef\xbb\xbf" + PUBTATOR.replace("\n", "\r\n").encode() + b"\r\n\t\t\r\n"
    expected = read(tmp_path, PUBTATOR).documents
    assert read(tmp_path, windows).documents == expected
    assert read(tmp_path, PUBTATOR.encode("utf-16"), encoding="utf-16").documents == expected
    zipped = read(tmp_path, gzip.compress(PUBTATOR.encode()), "corpus.gz")
    assert [m[:4] for m in zipped.mentions] == [m[:4] for m in expected[0].mentions]


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", " \n"), ("\n", "\t\t\n"), ("a|Wilson disease", "a|Wilson\xa0disease")],
)
def test_padding_and_other_spaces_leave_the_offsets_right(tmp_path, old, new):
    corpus = read(tmp_path, PUBTATOR.replace(old, new))
    assert corpus.problems == []
    assert corpus.documents[0].text[32:34] == "WD"


def test_a_space_after_the_title_stays_if_the_offsets_count_it(tmp_path):
    corpus = read(tmp_path, "1|t|Gout \n1|a|Piles\n1\t6\t11\tPiles\tX\tD2\n")
    assert (corpus.documents[0].text, corpus.problems) == ("Gout  Piles", [])


def test_a_document_in_two_files_is_reported_but_a_shared_name_is_not(tmp_path):
    contents = {"a": PUBTATOR, "b": "7|t|Gout\n7\t0\t4\tGout\tX\tD1\n", "c": PUBTATOR}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    corpus = text.read_corpus(tmp_path / name for name in contents)
    assert corpus.problems == [("c", 3, "repeated document", "7")]


def test_wrong_arguments_are_named(tmp_path, lexicon):
    corpus = read(tmp_path, PUBTATOR)
    with pytest.raises(InputError, match="paths of a corpus, but got Corpus"):
        text.read_corpus(corpus)
    with pytest.raises(InputError, match="what read_corpus returns"):
        text.examples_of(tmp_path / "corpus.txt", lexicon)


def test_bad_offsets_and_identifiers_are_counted_with_their_lines(tmp_path, lexicon):
    corpus = read(tmp_path, PUBTATOR.replace("16\t30", "17\t31").replace("MESH:D2", "D9"))
    examples, problems = text.examples_of(corpus, lexicon)
    assert [(p.line, p.kind) for p in problems] == [
        (4, "offsets"),
        (3, "unknown identifier"),
        (5, "no identifier"),
    ]
    assert [set(example.concepts) for example in examples] == [{"D1", "D9"}, {"D3"}]
    assert describe_problems(problems)[1] == (
        "1 identifier that the terminology lacks (scored as missed): corpus.txt line 3 (D9)."
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PUBTATOR.replace("16\t30", "16\tx"), "line 4, columns 2 and 3"),
        (PUBTATOR.replace("16\t30", "x\t30"), "line 4, columns 2 and 3"),
        (PUBTATOR.replace("7\t32", "8\t32"), "line 5, column 1"),
        (PUBTATOR.replace("\tWD\t", "\t\t"), "line 5, column 4"),
        (PUBTATOR.replace("\t", " "), "line 3: expected"),
        ("\n\n", "no document"),
        (b"7|t|\xe9", "--encoding"),
    ],
)
def test_malformed_pubtator_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_types_are_chosen_in_any_case_and_the_rest_counted(tmp_path):
    corpus = read(tmp_path, PUBTATOR, types=["disease"])
    assert len(corpus.mentions) == 2
    assert "Left out 1 mention of other types: Gene." in corpus.notes
    with pytest.raises(InputError, match="The types are Disease, Gene"):
        read(tmp_path, PUBTATOR, types="Drug")


def test_brat_with_references_gaps_and_crlf_offsets(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Note\r\nleft and right lung")
    (tmp_path / "b.txt").write_text("Nothing.")
    (tmp_path / "b.ann").touch()
    (tmp_path / "a.ann").write_bytes(
        b"N1\tReference T1 FMA:7310\tleft lung\r\nT1\tOrgan 6 10;21 25\tleft lung\r\n"
        b"T2\tOrgan 14 24\tright lung\r\nR1\tNear Arg1:T1 Arg2:T2\r\n"
    )
    corpus = text.read_corpus(tmp_path)
    assert [document.id for document in corpus.documents] == ["a", "b"]
    assert corpus.mentions[0][:4] == ("left lung", ((6, 10), (21, 25)), "Organ", ("FMA:7310",))
    assert [problem[:3] for problem in corpus.problems] == [("a.ann", 3, "offsets")]
    assert text.read_corpus(tmp_path / "a.txt").mentions == corpus.mentions


def test_brat_as_windows_and_editors_leave_it(tmp_path):
    (tmp_path / "A.TXT").write_bytes(b"Note\r\nleft lung")
    (tmp_path / "A.ANN").write_bytes(b"T1\tOrgan 10 14\tlung \t\r\nT2\tSide 5 10\tleft \r\n")
    (tmp_path / "new.txt").write_text("Not annotated yet.")
    (tmp_path / ".backups").mkdir()
    (tmp_path / ".backups" / "A.ann").touch()
    corpus = text.read_corpus(tmp_path)
    assert [document.text for document in corpus.documents] == ["Note\nleft lung"]
    assert [mention.text for mention in corpus.mentions] == ["lung", "left "]
    assert corpus.problems == []
    assert corpus.notes == [
        "Read CRLF as one character, as the offsets do, in 1 text: A.",
        f"{tmp_path.name}: left out 1 text with no .ann file: new.txt.",
    ]
    for name in ("A.TXT", "A.ANN"):
        assert text.read_corpus(tmp_path / name).documents == corpus.documents


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("N1\tReference T9 X:1\tx", "line 1, column 2: there is no mention T9"),
        ("T1\tOrgan 0 1\ta\nT1\tOrgan 0 1\ta", "line 2, column 1"),
        ("T1\tOrgan 0\ta", "line 1, column 2"),
        ("T1 Organ 0 1 a", "line 1: expected"),
    ],
)
def test_malformed_brat_is_refused(tmp_path, content, message):
    (tmp_path / "a.txt").write_text("a")
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, "a.ann")


@given(st.lists(st.text("abé𝛽-(", min_size=1), min_size=2, max_size=6))
def test_both_formats_give_back_the_same_words(tmp_path_factory, words):
    folder, body = tmp_path_factory.mktemp("corpus"), " ".join(words)
    spans = [
        (n + sum(map(len, words[:n])), n + sum(map(len, words[: n + 1]))) for n in range(len(words))
    ]
    rows = list(enumerate(zip(spans, words, strict=True)))
    (folder / "a.txt").write_text(body, "utf-8")
    brat = "".join(f"T{n}\tX {start} {end}\t{word}\n" for n, ((start, end), word) in rows)
    pubtator = f"1|t|{words[0]}\n1|a|{' '.join(words[1:])}\n"
    pubtator += "".join(f"1\t{start}\t{end}\t{word}\tX\n" for _, ((start, end), word) in rows)
    for corpus in (read(folder, brat, "a.ann"), read(folder, pubtator)):
        assert corpus.problems == []
        assert [corpus.documents[0].text[slice(*m.spans[0])] for m in corpus.mentions] == words
