"""Corpora and texts as other tools write them."""

import gzip

import pandas as pd
import pytest

from synestimate import InputError, text
from synestimate.cli import main
from synestimate.text import ner
from synestimate.text.similarity import index_corpus


def saved(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def spans(corpus):
    return [(d.text[slice(*m.spans[0])], m.type) for d in corpus.documents for m in d.mentions]


@pytest.mark.parametrize(
    "prose",
    [
        "Write <START:sign> cough <END> like  this.",
        "A note.\n\nIt has   <END> in it.\nAnd ends.\n",
        "Columns:\na|t|b\n",
        "<5 cases of cough\n",
        "{see below} cough\n",
    ],
)
def test_prose_that_quotes_a_format_is_prose(tmp_path, prose):
    assert [each.text for each in ner.read_passages(saved(tmp_path / "a.txt", prose))] == [prose]


def test_opennlp_is_known_by_most_lines_or_by_its_name(tmp_path):
    line = "A <START:sign> cough <END>\n"
    for name, count in (("a.txt", 2), ("a.opennlp", 1)):
        (passage,) = ner.read_passages(saved(tmp_path / name, line * count))
        assert passage.text == "A cough\n" * count


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.txt", "\ufeff<?xml version='1.0'?>\n<collection><document/></collection>", "BioC XML"),
        ("a.bioc", "<collection>\n<source/></collection>", "BioC XML"),
        ("a.txt", '{"documents": [{"passages": []}]}', "BioC JSON"),
        ("a.jsonl", '{"text": "cough"}\n', "JSON"),
        ("a.nxml", "<article>cough</article>", "XML"),
        ("a.txt", "<!DOCTYPE html><html>cough</html>", "HTML"),
    ],
)
def test_markup_is_refused_by_name_unless_it_is_called_text(tmp_path, name, content, format):
    path = saved(tmp_path / name, content)
    with pytest.raises(InputError, match=f"is {format}, .* --format text"):
        list(ner.read_passages(path))
    assert next(ner.read_passages(path, format="text")).text == content.lstrip("\ufeff")


def test_each_file_of_a_folder_is_read_or_named(tmp_path):
    for name in ("a.TXT", "a.ann", "sub/c.rst", "d", ".git/e.txt"):
        saved(tmp_path / name, "cough")
    saved(tmp_path / "sub/b.txt.gz", gzip.compress(b"fever"))
    with pytest.warns(UserWarning, match="left out 2 files .*: d, sub/c.rst"):
        found = [each[:2] for each in ner.read_passages(tmp_path)]
    assert found == [("a", "cough"), ("sub/b", "fever")]


def test_an_empty_file_adds_nothing_to_a_similarity_corpus(tmp_path):
    assert index_corpus([saved(tmp_path / "a", ""), saved(tmp_path / "b", "two words")]).words == 2


@pytest.mark.parametrize(("start", "end"), [(7, "\n"), (8, "\n"), (8, "\r\n")])
def test_brat_offsets_may_count_a_byte_order_mark(tmp_path, start, end):
    saved(tmp_path / "a.txt", f"\ufeffNote{end}A cough")
    lines = f"T1\tsign {start} {start + 5}\tcough\nN1\tReference Annotation:T1 Referent:HP:7\n"
    corpus = ner.read_annotated(saved(tmp_path / "a.ann", lines))
    assert (spans(corpus), corpus.problems) == ([("cough", "sign")], [])
    assert corpus.mentions[0].identifiers == ("HP:7",)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("\u2009\tO\nleft\tB-body part\near\tI-body part\n", ("left ear", "body part")),
        ("\xa0 O\n5\xa0mg B-dose\nnow O\n", ("5\xa0mg", "dose")),
        (" \tSP\tO\near\tNN\tB-part \n", ("ear", "part")),
    ],
)
def test_conll_cells_may_hold_spaces(tmp_path, content, expected):
    assert spans(ner.read_annotated(saved(tmp_path / "a.txt", content))) == [expected]


def test_untyped_tags_are_of_any_class(tmp_path):
    corpus = ner.read_annotated(saved(tmp_path / "a.txt", "dry B\ncough I\n\nno O\nrash B\n"))
    resources = ner.Resources([ner.Dictionary("d", "sign", ["dry cough"])])
    tagger = ner.train((), resources, method="dictionary")
    assert ner.evaluate(tagger, corpus).f1("exact") == pytest.approx(2 / 3)
    folded = ner.cross_validate(corpus, resources, folds=2, method="rules", progress=False)
    assert folded.f1("exact") == pytest.approx(2 / 3)


def test_classes_with_nothing_in_common_are_not_scored(tmp_path, capsys):
    path = saved(tmp_path / "a.txt", "rash B-finding\n\nno O\nrash B-finding\n")
    resources = ner.Resources([ner.Dictionary("d", "sign", ["rash"])])
    with pytest.raises(InputError, match="none of the corpus's"):
        ner.evaluate(ner.train((), resources, method="dictionary"), ner.read_annotated(path))
    terms = saved(tmp_path / "d.txt", "rash\n")
    with pytest.raises(SystemExit, match="2"):
        main(["ner", "evaluate", str(path), "-d", f"sign={terms}", "--method", "dictionary"])
    assert "with one of finding" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cell", "identifiers"),
    [
        ("7157(Tax:9606);22059(Tax:10090)", ("7157", "22059")),
        ("NM_1.2:c.88+2T>G", ("NM_1.2:c.88+2T>G",)),
        ("c.[1A>G;7+1del],rs5", ("c.[1A>G;7+1del]", "rs5")),
        ("D1+D2|OMIM:3", ("D1", "D2", "OMIM:3")),
    ],
)
def test_pubtator_identifiers(tmp_path, cell, identifiers):
    corpus = text.read_corpus(saved(tmp_path / "a", f"1|t|rash\n1\t0\t4\trash\tx\t{cell}\n"))
    assert corpus.mentions[0].identifiers == identifiers


def test_a_pubtator_mention_of_two_types_is_of_each_and_one_example(tmp_path):
    path = saved(tmp_path / "a", "1|t|rash\n1\t0\t4\trash\tT184,T046\tC:1\n")
    assert spans(text.read_corpus(path)) == [("rash", "T184"), ("rash", "T046")]
    assert spans(text.read_corpus(path, types=["T046"])) == [("rash", "T046")]
    lexicon = text.read_lexicon(pd.DataFrame({"concept": ["C:1"], "term": ["rash"]}))
    assert len(text.examples_of(text.read_corpus(path), lexicon)[0]) == 1
