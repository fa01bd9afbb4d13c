import json
import warnings
from itertools import count, islice
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from synestimate import text
from synestimate.cli import main
from synestimate.text import ner
from synestimate.text.linking import running
from synestimate.text.linking.linker import Linker

NOTES = [
    f"Note {n}:\r\n😀 no fever, but a renal\r\ncyst & sensorineural deafness." for n in range(6)
]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(running, "_BATCH_CHARACTERS", 200)


@pytest.fixture(scope="module")
def table(linker):
    return text.link(linker, NOTES)


def test_the_table_and_its_filters(linker, table):
    assert [*table.columns] == ["document", *text.Link._fields]
    assert table["negated"].tolist() == [True, False, False, False] * 6
    assert table["nested"].tolist() == [False, False, False, True] * 6
    plain = text.link(linker, pd.Series(NOTES, [*"abcdef"]), nested=False, negated=False)
    assert plain["document"].tolist() == [*"aabbccddeeff"]
    assert text.link(linker, ["", "table"]).dtypes.equals(table.dtypes)


def test_an_endless_stream_gives_its_first_links(linker, small_batches):
    linked = text.stream_links(linker, (NOTES[0] for _ in count()), workers=1)
    assert [len(links) for _, links in islice(linked, 5)] == [4] * 5


def test_a_cluster_gives_the_same(linker, table, small_batches):
    local = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", protocol="tcp", **local) as cluster:
        assert text.link(linker, NOTES, cluster=cluster.scheduler_address).equals(table)


def test_an_interrupted_run_resumes(linker, table, small_batches, tmp_path, monkeypatch):
    def interrupted():
        yield from NOTES[:4]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        text.link(linker, interrupted(), folder=tmp_path, workers=1)
    kept = sorted(tmp_path.iterdir())
    assert len(kept) == 2
    kept[0].write_text("{")
    linked, original = [], Linker.link_passages
    monkeypatch.setattr(Linker, "link_passages", lambda *a: linked.append(a[1]) or original(*a))
    assert text.link(linker, NOTES, folder=tmp_path, workers=1).equals(table)
    assert len(linked) == 2
    other = text.link(linker, NOTES, folder=tmp_path, workers=1, branch="PH:0010")
    assert set(other["concept"]) == {"PH:0010", "PH:0011"}


def test_a_saved_linker(linker, table, tmp_path):
    text.save_linker(linker, path := tmp_path / "index.npz")
    assert text.link(path, NOTES).equals(table)
    assert len(text.link(path, "autosomal dominant", branch="PH:0001")) == 1
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes()) | {"version": 2}
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(ValueError, match="has version 2"):
        text.load_linker(path)


def from_bioc_xml(path):
    return [
        (passage.findtext("text"), int(at.get("offset")), int(at.get("length")), infon.text)
        for passage in ElementTree.parse(path).iter("passage")
        for each in passage.iter("annotation")
        for at, infon in [(each.find("location"), each.find("infon[@key='identifier']"))]
    ]


def from_bioc_json(path):
    return [
        (passage["text"], *each["locations"][0].values(), each["infons"]["identifier"])
        for document in json.loads(path.read_text())["documents"]
        for passage in document["passages"]
        for each in passage["annotations"]
    ]


def test_every_format_holds_the_links(linker, table, tmp_path):
    linked = list(text.stream_links(linker, NOTES))
    readers = {
        "a.csv.gz": lambda path: pd.read_csv(path, dtype={"document": str}),
        "a.tsv": lambda path: pd.read_csv(path, sep="\t", dtype={"document": str}),
        "a.parquet": pd.read_parquet,
        "a.jsonl": lambda path: pd.DataFrame(map(json.loads, path.read_text().splitlines())),
    }
    for name in (*readers, "a.xml", "a.json", "a.pubtator", "brat"):
        text.write_links(linked, tmp_path / name)
    for name, read in readers.items():
        pd.testing.assert_frame_equal(read(tmp_path / name), table)
    rows = [(p.text, e.start, e.end - e.start, e.concept) for p, own in linked for e in own]
    assert from_bioc_xml(tmp_path / "a.xml") == from_bioc_json(tmp_path / "a.json") == rows
    for name in ("a.pubtator", "brat"):
        corpus = text.read_corpus(tmp_path / name)
        assert not corpus.problems
        found = [(m.spans[0][0], m.spans[-1][1], *m.identifiers) for m in corpus.mentions]
        assert found == [(start, start + size, concept) for _, start, size, concept in rows]


@pytest.mark.parametrize(
    ("name", "content", "options", "kept"),
    [
        ("a.txt", b"fever\ncaf\xe9 fever\nfe\0ver\nfever\n", ["--lines"], ["a-1", "a-4"]),
        ("a.pubtator", b"1|t|fever\n2|t|fever\nwrapped\n3|t|\xff\n4|t|fever\n", [], ["1", "4"]),
    ],
)
def test_bad_documents_of_a_file_are_skipped(
    ontology, name, content, options, kept, tmp_path, capsys
):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SystemExit, match=r"^0$"):
        main(
            [
                "link",
                str(ontology),
                "--text",
                str(tmp_path / name),
                *options,
                "-o",
                str(tmp_path / "o.csv"),
            ]
        )
    assert pd.read_csv(tmp_path / "o.csv", dtype=str)["document"].tolist() == kept
    assert capsys.readouterr().err.count("Warning: Skipped the document") == 2
    assert {each.name for each in tmp_path.iterdir()} == {name, "o.csv"}


def test_bad_files_and_items_are_skipped_unless_all_are(linker, tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"fever " * 40_000 + b"\xff")
    (tmp_path / "good.txt").write_text("fever")
    with warnings.catch_warnings(record=True, action="always") as said:
        found = text.link(linker, [str(tmp_path), None, "fever"])
    assert found["document"].tolist() == ["good", "3"]
    assert [str(each.message).split("'")[1] for each in said] == ["bad", "2"]
    with pytest.raises(ValueError, match="not utf-8 text"):
        text.link(linker, tmp_path / "bad.txt")
    with pytest.raises(ValueError, match=r"absent\.txt does not exist"):
        text.link(linker, [tmp_path / "good.txt", tmp_path / "absent.txt"])


@pytest.mark.parametrize("first", [True, False])
def test_text_takes_several_paths(ontology, first, tmp_path, capsys):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path in paths:
        path.write_text("fever")
    words = [ontology, "--text", *paths] if first else ["--text", *paths, ontology]
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["link", *map(str, words)])
    assert [row[:2] for row in capsys.readouterr().out.splitlines()[1:]] == ["a,", "b,"]


def test_models_add_mentions_and_are_saved(linker, tmp_path):
    names = ner.Resources([ner.Dictionary("own", "finding", ["cleft of hard palate", "fever"])])
    tagger = ner.train((), names, method="dictionary")
    note = "a cleft of hard palate, and fever"
    trained = text.build_linker(linker, tagger=tagger, normaliser="cosine")
    found = text.link(trained, note, min_score=0.1)
    assert found[["concept", "reason"]].to_numpy().tolist() == [
        ["PH:0016", "tagged"],
        ["PH:0025", "listed"],
    ]
    text.save_linker(trained, tmp_path / "trained.npz")
    assert text.link(tmp_path / "trained.npz", note, min_score=0.1).equals(found)


def test_a_tagger_that_knows_little_takes_nothing_from_the_index(linker, table):
    names = ner.Resources([ner.Dictionary("own", "finding", ["fever", "deafness"])])
    tagger = ner.train((), names, method="dictionary")
    found = text.link(linker, NOTES, tagger=tagger, normaliser="cosine")
    columns = ["document", "start", "end", "concept", "nested"]
    assert found[columns].equals(table[columns])
