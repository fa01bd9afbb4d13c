import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import synestimate as se
from synestimate._base import writing
from synestimate._base.paths import told_apart
from synestimate.terminology.formats.detect import _SUFFIXES
from synestimate.text import ner
from synestimate.text.ner.resources import _LIST_SUFFIXES


def test_every_name_of_a_file_gets_the_new_content_or_keeps_the_old(tmp_path, monkeypatch):
    path, twin = tmp_path / "a", tmp_path / "b"
    path.write_text("the old content")
    path.chmod(0o640)
    twin.hardlink_to(path)
    writing.write_bytes(path, b"new")
    assert (twin.read_text(), twin.stat().st_mode & 0o777) == ("new", 0o640)

    # The first call is for the staged copy, and the second for the file itself.
    outcomes = iter([None, OSError("disk full"), None])

    def sync(_):
        if error := next(outcomes):
            raise error

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match="disk full"):
        writing.write_bytes(path, b"newer and longer")
    assert (twin.read_text(), path.samefile(twin)) == ("new", True)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    writing.write_bytes(pipe, b"through")
    assert (os.read(reader, 20), pipe.is_fifo()) == (b"through", True)
    os.close(reader)


def test_termination_during_a_write_leaves_no_partial_file(tmp_path):
    (tmp_path / "a").write_text("old")
    program = (
        "import pathlib, signal\n"
        "from synestimate._base.writing import replacing\n"
        "with replacing(pathlib.Path('a')) as stream:\n"
        "    stream.write(b'half')\n"
        "    signal.raise_signal(signal.SIGTERM)\n"
    )
    ended = subprocess.run([sys.executable, "-c", program], cwd=tmp_path)
    assert ended.returncode == 128 + signal.SIGTERM
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_python_calls_do_not_write_over_what_they_read(tmp_path, fitted):
    note, table = tmp_path / "a.txt", tmp_path / "t.csv"
    for path in (note, table):
        path.write_text("gout")
    resources = ner.Resources([ner.Dictionary("d", "disease", ["gout"])])
    tagger = ner.train((), resources, method="dictionary")
    with pytest.raises(se.InputError, match="already an input"):
        ner.write_tagged(tagger.stream(ner.read_passages(tmp_path)), note, "jsonl")
    with pytest.raises(se.InputError, match="name of an input"):
        fitted.save(table)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["gout", "gout"]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("/home/me/old/t.csv /home/me/new/t.csv /home/me/u.csv", "old/t new/t u"),
        ("/home/me/t.csv /home/me/old/t.csv", "t old/t"),
        ("/home/me/t.csv /home/me/T.obo", "t.csv T.obo"),
        ("/home/me/a/data/t.csv /mnt/b/data/t.csv", "a/data/t b/data/t"),
    ],
)
def test_files_of_one_name_get_the_least_that_tells_them_apart(paths, names):
    paths = list(map(Path, paths.split()))
    assert told_apart(paths, [path.stem for path in paths]) == names.split()


@given(st.lists(st.lists(st.sampled_from("aAb"), min_size=1, max_size=3), min_size=1, max_size=6))
def test_names_always_differ_and_never_depend_on_where_the_files_lie(routes):
    here, there = (
        told_apart([Path(root, *route) for route in routes], [route[-1] for route in routes])
        for root in ("/home/me", "/mnt")
    )
    assert here == there
    assert len(set(map(str.casefold, here))) == len(routes)


def test_a_named_descriptor_is_appended_to(tmp_path):
    (path := tmp_path / "all").write_text("kept ")
    with path.open("ab") as stream:
        writing.write_bytes(Path(f"/dev/fd/{stream.fileno()}"), b"added")
    assert path.read_text() == "kept added"


@pytest.mark.parametrize("ending", [*_SUFFIXES, *filter(None, _LIST_SUFFIXES), ".tsv.gz"])
def test_no_model_is_saved_over_a_file_that_a_reader_takes(tmp_path, ending):
    (path := tmp_path / f"t{ending}").write_text("terms")
    with pytest.raises(se.InputError, match="name of an input"):
        writing.model_path(path)


@pytest.mark.filterwarnings("ignore")
def test_relative_iris_stay_apart_without_the_names_of_their_folders(tmp_path):
    paths = [tmp_path / "alice/x.ttl", tmp_path / "bob/y.ttl"]
    for path in paths:
        path.parent.mkdir()
        path.write_text("<a> <http://www.w3.org/2004/02/skos/core#prefLabel> 'gout' .")
    assert se.read_terminology(paths).concept.tolist() == ["file:///a", "file:///2/a"]
