import gzip
import json

import pytest

from synestimate import InputError
from synestimate.text import ner, read_corpus
from synestimate.text.ner.experiments import contiguous_folds

OPENNLP = "The <START:gene> NOD2 <END> gene\n<START:disease> Crohn disease <END> 😀\n\nNone\n"
CONLL = (
    "The O\nNOD2 B-gene\ngene O\n\nCrohn B-disease\ndisease I-disease\n😀 O\n\n-DOCSTART- O\nNone O"
)
AWKWARD = "😀𝛼 NOD2\r\n\r\nIn\tCrohn\r\ndisease, e\u0301 | FLG."


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def mentions(corpus):
    return [
        (" ".join(document.text[m.spans[0][0] : m.spans[-1][1]].split()), m.type)
        for document in corpus.documents
        for m in document.mentions
    ]


@pytest.mark.parametrize(
    "content",
    [
        OPENNLP,
        "\ufeff" + OPENNLP.replace("\n", "\r\n"),
        OPENNLP.replace("> ", ">").replace(" <END", "<end"),
        CONLL,
        CONLL.replace(" ", "\tNN\t").replace("\n", "\r\n"),
        CONLL.replace("B-", "I-"),
        CONLL.replace("B-gene", "s-gene").replace("I-", "E-"),
        "# text = Hepatitis B\n" + CONLL,
    ],
)
def test_word_formats_give_the_same_documents(tmp_path, content):
    corpus = ner.read_annotated(saved(tmp_path / "corpus.txt", content))
    texts = [document.text for document in corpus.documents]
    assert texts == ["The NOD2 gene\nCrohn disease 😀\n", "None\n"]
    assert mentions(corpus) == [("NOD2", "gene"), ("Crohn disease", "disease")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\n<START:x> b <START:y> c <END> <END>", "line 2, column 13: a mention starts inside"),
        ("a <START:x> b\nc <END>", "line 1, column 3: the mention has no <END>"),
        ("a <END>", "line 1, column 3: <END> has no"),
        (CONLL.replace("gene O", "gene"), "line 3, column 1"),
        (CONLL.replace(" ", ";"), "line 1, column 1"),
        ("Only words.", "plain text"),
        ("a O\nb O", "no annotated mention"),
        ("<START:x> é <END>".encode("latin-1"), "encoding"),
        (OPENNLP.encode("utf-16"), "encoding"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        ner.read_annotated(saved(tmp_path / "corpus.txt", content))


def test_nested_and_discontinuous_mentions_are_noted_and_scored(tmp_path):
    saved(tmp_path / "a.txt", "left and right kidney cyst")
    lines = ["T1\tpart 0 4;15 21\tleft kidney", "T2\tpart 15 21\tkidney", "T3\tsign 22 26\tcyst"]
    saved(tmp_path / "a.ann", "\n".join(lines))
    corpus = ner.read_annotated(tmp_path)
    assert [note.partition(" (")[0] for note in corpus.notes] == [
        "1 discontinuous mention",
        "1 nested or overlapping mention",
    ]
    tagger = ner.train(corpus.documents * 8, progress=False)
    assert [e.text for e in tagger.tag(corpus.documents[0].text)] == [
        "left and right kidney",
        "cyst",
    ]
    assert ner.evaluate(tagger, corpus).f1("exact") == pytest.approx(0.8)


def test_offsets_counted_in_bytes_are_refused(tmp_path):
    rows = "".join(f"1\t{start}\t{start + 3}\tFLG\tgene\n" for start in (5, 9, 13))
    with pytest.raises(InputError, match="not bytes"):
        ner.read_annotated(saved(tmp_path / "c.txt", f"1|t|😀 FLG FLG FLG\n1|a|more\n{rows}"))


@pytest.mark.parametrize("name", ["out.jsonl", "out.pubtator", "out"])
def test_written_offsets_are_into_the_original_text(taggers, tmp_path, name):
    texts = [saved(tmp_path / "empty.txt", ""), saved(tmp_path / "odd.txt", AWKWARD)]
    ner.write_tagged(taggers["dictionary"].stream(ner.read_passages(texts)), tmp_path / name)
    if name.endswith("jsonl"):
        rows = map(json.loads, (tmp_path / name).read_text().splitlines())
        spans = [(row["start"], row["end"]) for row in rows]
    else:
        corpus = ner.read_annotated(tmp_path / name)
        assert [document.id for document in corpus.documents] == ["empty", "odd"]
        assert corpus.problems == []
        spans = [(m.spans[0][0], m.spans[-1][1]) for m in corpus.mentions]
    assert [AWKWARD[start:end] for start, end in spans] == ["NOD2", "Crohn\r\ndisease", "FLG"]


@pytest.mark.parametrize("name", ["out.pubtator", "out"])
def test_a_document_that_is_tagged_in_parts_is_written_whole(taggers, tmp_path, name):
    path = saved(
        tmp_path / "long.txt.gz", gzip.compress(("NOD2" + " word" * 999 + ". ").encode() * 90)
    )
    assert len(list(ner.read_passages(path))) == 3
    ner.write_tagged(taggers["dictionary"].stream(ner.read_passages(path)), tmp_path / name)
    corpus = ner.read_annotated(tmp_path / name)
    assert len(corpus.documents) == 1
    assert mentions(corpus) == [("NOD2", "gene")] * 90


def test_texts_are_tagged_as_they_come(taggers):
    def endless():
        while True:
            yield ner.Passage("same", "FLG " + "word " * 2000)

    _, entities = next(taggers["dictionary"].stream(endless()))
    assert entities == [ner.Entity(0, 3, "gene", "FLG")]


def test_pubtator_is_read_at_its_own_offsets(taggers, tmp_path):
    path = saved(
        tmp_path / "c.txt", "7|t|On FLG\n7|a|NOD2 too\n7\t7\t11\tNOD2\tgene\n\n8|t|\n8|a|\n"
    )
    tagged = taggers["dictionary"].stream(ner.read_passages(path))
    assert [(p.id, [e[:2] for e in entities]) for p, entities in tagged] == [
        ("7", [(3, 6), (7, 11)]),
        ("8", []),
    ]


@pytest.mark.parametrize(
    "prose",
    [
        "Deficiency of vitamin B-12\n",
        "Raised L-dopa\nLow B-cells\n",
        "Blood group O\n",
        "A patient with blood group O\nHepatitis B\n",
    ],
)
def test_prose_that_ends_like_a_label_keeps_its_words(tmp_path, prose):
    assert [each.text for each in ner.read_passages(saved(tmp_path / "a.txt", prose))] == [prose]


def test_a_conll_token_before_a_tab_keeps_its_spaces(tmp_path):
    corpus = ner.read_annotated(saved(tmp_path / "a.tsv", "in\tO\nNew York\tB-place\n"))
    assert mentions(corpus) == [("New York", "place")]


def test_conll_row_numbers_are_not_taken_for_tokens(tmp_path):
    with pytest.raises(InputError, match="column 1: expected the tokens"):
        ner.read_annotated(saved(tmp_path / "a.tsv", "1\tNOD2\tB-gene\n2\tis\tO\n"))


def test_files_of_one_name_are_different_documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a/1.txt", "a/2.txt", "b/1.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        saved(tmp_path / name, "NOD2")
    assert [each.id for each in ner.read_passages(["a", "b"])] == ["a/1", "2", "b/1"]


def test_types_are_chosen_by_the_papers_names_too(tmp_path):
    path = saved(tmp_path / "a.txt", OPENNLP.replace(":gene", ":ggp"))
    assert mentions(ner.read_annotated(path, types=["gene"])) == [("NOD2", "ggp")]


def test_a_class_with_a_space_is_known_again_from_brat(tmp_path):
    resources = ner.Resources([ner.Dictionary("cells", "cell line", ["HeLa"])])
    tagger = ner.train((), resources, method="dictionary")
    ner.write_tagged(tagger.stream([ner.Passage("a", "In HeLa.")]), tmp_path / "out")
    assert ner.evaluate(tagger, ner.read_annotated(tmp_path / "out")).f1("exact") == 1


def test_one_misplaced_mention_is_refused_unless_its_class_is_left_out(tmp_path):
    rows = "1\t0\t3\tFLG\tgene\n1\t5\t9\tgout\tdisease\n1\t9\t14\t flu  \tsign\n"
    path = saved(tmp_path / "c.txt", f'1|t|FLG gout "flu"\n{rows}')
    with pytest.raises(InputError, match=r"1 mention do not match the text: c\.txt line 3"):
        ner.read_annotated(path)
    with pytest.raises(InputError, match="do not match"):
        ner.train(read_corpus(path))
    assert len(ner.read_annotated(path, types=["gene", "sign"]).mentions) == 2


def test_a_repeated_line_and_a_class_in_another_case_leave_recall_whole(tmp_path):
    rows = "1\t0\t4\tgout\tDisease\tD1\n1\t0\t4\tgout\tDisease\tD2\n1\t5\t8\tflu\tdisease\n"
    corpus = ner.read_annotated(saved(tmp_path / "c.txt", f"1|t|gout flu\n{rows}"))
    resources = ner.Resources([ner.Dictionary("d", "Disease", ["gout", "flu"])])
    assert ner.evaluate(ner.train((), resources, method="dictionary"), corpus).f1("exact") == 1
    assert corpus.mentions[0].identifiers == ("D1", "D2")


def test_conll_files_joined_end_to_end_and_stacked_labels(tmp_path):
    part = "\ufeff-DOCSTART- O\nsore B-Sign\nknee I-sign\n"
    corpus = ner.read_annotated(saved(tmp_path / "a.conll", part * 2))
    assert [each.text for each in corpus.documents] == ["sore knee\n"] * 2
    assert mentions(corpus) == [("sore knee", "Sign")] * 2
    with pytest.raises(InputError, match="line 2, column 2: expected one label"):
        ner.read_annotated(saved(tmp_path / "b.conll", "sore B-sign\nknee I-sign|B-part\n"))


def test_no_fold_learns_a_copy_of_its_test_document(tmp_path):
    path = saved(tmp_path / "a.txt", "\n\n".join(f"<START:x> {w} <END>" for w in "abca"))
    folds = contiguous_folds(ner.read_annotated(path, format="opennlp").documents, 2)
    assert [[each.text for each in training] for training, _ in folds] == [["c\n"], ["b\n"]]
    corpus = ner.read_annotated(path, format="opennlp")
    with pytest.raises(InputError, match="also a test document"):
        ner.compare_methods(corpus, training=corpus)
