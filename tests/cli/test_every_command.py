"""Every command, held to the one way of writing. A new command or output needs a case here."""

import gzip
import inspect
import json
import os
import resource
import shutil
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr
from samples import write_samples

import synestimate as se
from synestimate.cli import main, registered
from synestimate.cli.outputs import Writes, marks_of

QUICK = "--concept-classes 1 --term-classes 1 --effort 0.1 --workers 1"
TWINS = "<old/t.csv <new/t.csv"
STUDY = "--replicates 2 --sources 3 --concept-classes 1 --term-classes 1 --workers 1"
# The arguments, with < before an input and > before an output; and a word of the printed result.
CASES = {
    "fit": (f"{TWINS} {QUICK} --save >f.nc", "undocumented"),
    "audit": (f"{TWINS} -n 12 -o >sheet.csv", "found"),
    "gaps": (
        "<curation/cells.obo <curation/fish.obo --against <curation/cells-old.obo -o >s.csv "
        "--page >p.html --robot >r.tsv --kgcl >k.kgcl --sssom >m.tsv --suspects >u.csv "
        "--scorecard >c.csv --changes >d.csv --audit-sheet >a.csv --markdown >m.md",
        "no synonym",
    ),
    "cases": ("<known --no-progress -o >cases.csv", "true_pairs"),
    "strata": (f"{TWINS} --groups <chapters.csv {QUICK} --save >f.nc", "undocumented"),
    "check": ("<fit.nc --plot >p.svg", "overlap"),
    "assess": (f"{TWINS} {QUICK} --no-sensitivity --json", "consensus"),
    "backtest": (f"<terms.csv {QUICK} --hold-out MSH -o >b.csv.gz", "truth"),
    "log-linear": ("<lists.csv -o >m.csv --residuals >r.csv --plot >r.svg", "deviance"),
    "interaction-curve": ("<lists.csv --xi 1 -o >c.csv --plot >c.svg", "estimate"),
    "report": ("<fit.nc -o >r.html --csv >m.parquet", "undocumented"),
    "simulate": ("--like <fit.nc --replicates 2 --workers 1 --folder >s", "coverage"),
    "calibrate": (f"{STUDY} --folder >s", "uniform"),
    "inspect": (f"{TWINS} <relative.ttl --json", "old/t"),
    "clean": (f"{TWINS} <relative.ttl -o >c.csv --audit >a.tsv", "concept,term"),
    "ablate": (
        "<ablation/terminology.csv --corpus <brat --normalisers boolean --levels 2 --repeats 1 "
        "--plot >p.pdf --curve >c.csv --problems >p.csv",
        "boolean",
    ),
    "normalize": (
        "<ablation/terminology.csv --mentions <ablation/mentions.txt --train <ablation/train.txt "
        "--normaliser cosine --save >n.npz -o >c.csv --problems >p.csv",
        "looked_up",
    ),
    "similarity": ("<pairs.csv <corpus.txt.gz -o >s.csv", "headword,synonym"),
    "ner train": ("-d disease=<old/d.txt -d disease=<new/d.txt -o >m.npz", "tags disease"),
    "ner tag": ("<old <new -d disease=<new/d.txt --to jsonl -o >t.jsonl", '"start"'),
    "ner evaluate": (
        "<ner/corpus.txt -d gene=<ner/genes.txt -d disease=<old/d.txt -d disease=<new/d.txt "
        "--method dictionary --leave-out --folds 2 --shuffles 10 -o >e.csv",
        "disease=old/d",
    ),
    "link": ("<ablation/terminology.csv --text <old --text <new -o >l.csv --save >i.npz", "listed"),
    "gain": (
        "<ablation/terminology.csv --suggestions <ablation/suggestions.csv --text <old --text <new "
        "-o >g.csv",
        "Mentions linked",
    ),
    "harvest": (
        "<ablation/terminology.csv --text <old --text <new --normaliser cosine "
        "-o >p.csv --robot >r.tsv --as-source >s.csv",
        "oboInOwl",
    ),
}
COMMANDS = {name: record.callback for name, record in registered()}
WRITERS = [name for name, (arguments, _) in CASES.items() if ">" in arguments]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = write_samples(tmp_path_factory.mktemp("secret"))
    terms = pd.read_csv(folder / "terms.csv")
    for name, source in (("old", "MSH"), ("new", "NCI")):
        (folder / name).mkdir()
        terms.loc[terms.source == source, ["concept", "term"]].to_csv(
            folder / name / "t.csv", index=False
        )
        (folder / name / "d.txt").write_text(f"Wilson disease\nheart attacks\n{name} disease\n")
    (folder / "relative.ttl").write_text(
        "<#a> <http://www.w3.org/2004/02/skos/core#prefLabel> 'gout' ."
    )
    (folder / "brat").mkdir()
    concept, term, *_ = se.read_terminology(folder / "ablation/terminology.csv").iloc[0]
    for name in ("a", "bare"):
        (folder / f"brat/{name}.txt").write_text(term)
    (folder / "brat/a.ann").write_text(
        f"T1\tDisease 0 {len(term)}\t{term}\nN1\tReference T1 {concept}\t{term}\n"
    )
    return folder


def marked(name, sign):
    return [word.partition(sign)[2] for word in CASES[name][0].split() if sign in word]


def run(name, inputs, outputs, capsys):
    """The exit status and what was printed, with every path absolute."""
    words = [
        word.replace("<", f"{inputs}/").replace(">", f"{outputs}/")
        for word in CASES[name][0].split()
    ]
    capsys.readouterr()
    with pytest.raises(SystemExit) as stop:
        main([*name.split(), *words])
    return stop.value.code, *capsys.readouterr()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def unpacked(path):
    if path.suffix == ".nc":
        with xr.open_datatree(path, engine="h5netcdf") as tree:
            records = [
                g["record"].values.tobytes() for g in tree.subtree if "record" in g.data_vars
            ]
        fits = getattr(se.load(path), "fits", {})
        return b"".join([path.read_bytes(), *records, repr(fits).encode()])
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_csv().encode()
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


@contextmanager
def full_disk():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_every_command_and_every_output_has_a_case():
    assert set(CASES) == set(COMMANDS)
    for name, command in COMMANDS.items():
        writes = [mark for mark in marks_of(command).values() if isinstance(mark, Writes)]
        assert len(writes) == len(marked(name, ">")), name
        for parameter in inspect.signature(command).parameters.values():
            about = [
                getattr(a, "help", "") for a in getattr(parameter.annotation, "__metadata__", ())
            ]
            if any(str(text).startswith(("Write", "Also write", "Draw the")) for text in about):
                assert parameter.name in marks_of(command), (name, parameter.name)


@pytest.mark.parametrize("name", CASES)
def test_nothing_is_lost_and_nothing_leaked(name, inputs, tmp_path, monkeypatch, capsys):
    out, elsewhere, given = tmp_path / "out", tmp_path / "elsewhere", files_in(inputs)
    for folder in (out, elsewhere):
        folder.mkdir()
    monkeypatch.chdir(elsewhere)
    monkeypatch.setattr(tempfile, "tempdir", str(elsewhere))
    named = [out / each for each in marked(name, ">")]
    links = [path for path in named if path.suffix]
    for link in links:
        (private := out / f"private-{link.name}").write_text("old")
        private.chmod(0o600)
        link.symlink_to(private)

    status, printed, _ = run(name, inputs, out, capsys)
    assert status == 0
    for link in links:
        assert link.is_symlink()
        assert link.stat().st_mode & 0o777 == 0o600
        assert link.read_bytes() != b"old"
    assert {*out.iterdir()} == {*named, *(link.resolve() for link in links)}
    for content in (printed.encode(), *map(unpacked, files_in(out))):
        assert os.fsencode(inputs.name) not in content
        assert os.fsencode(tmp_path) not in content

    if named:
        for path in named:
            path.write_text("old") if path in links else shutil.rmtree(path)
        before = files_in(out)
        with full_disk():
            status, printed, said = run(name, inputs, out, capsys)
        assert status == 2
        assert CASES[name][1] in (said if name == "ner train" else printed)
        assert said.count("Error:") == 1
        assert all(path.name in said.splitlines()[-1] for path in named)
        assert files_in(out) == before
        assert not list(out.rglob(".*"))
    assert files_in(inputs) == given
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("name", WRITERS)
def test_no_output_may_be_any_input_by_any_name(name, link, inputs, tmp_path, capsys):
    given = files_in(inputs)
    named = [inputs / each for each in marked(name, "<")]
    read = [f for p in named for f in ([*p.glob("*.txt"), *p.glob("*.ann")] if p.is_dir() else [p])]
    for path in read:
        for output in marked(name, ">"):
            link(path, tmp_path / output)
            status, printed, said = run(name, inputs, tmp_path, capsys)
            assert (status, printed) == (2, "")
            assert said.startswith(f"Error: {tmp_path / output} is already an input")
            (tmp_path / output).unlink()
    assert files_in(inputs) == given


def test_a_study_replaces_nothing_and_records_its_settings(tmp_path):
    def simulate(*options):
        with pytest.raises(SystemExit, match="0"):
            main(
                ["simulate", *STUDY.split(), "--total", "200", "--folder", str(tmp_path), *options]
            )
        return files_in(tmp_path)

    (tmp_path / "summary.csv").write_text("mine")
    first = simulate("--seed", "7")
    assert simulate("--seed", "7") == first
    assert simulate("--seed", "8", "--copying", "0.5").items() > first.items()
    assert (tmp_path / "summary.csv").read_text() == "mine"
    for number, seed, copying in ((2, 7, 0), (3, 8, 0.5)):
        settings = json.loads((tmp_path / f"settings-{number}.json").read_text())
        assert (settings["seed"], settings["designs"][0]["copying"]) == (seed, copying)
        assert f'"seed": {seed}'.encode() in (tmp_path / f"plot-{number}.png").read_bytes()
        for name in ("results", "summary"):
            table = pd.read_csv(tmp_path / f"{name}-{number}.csv")
            assert set(table.seed) == {seed}
            assert json.loads(table.settings[0]) == settings["designs"][0]


def test_a_report_with_no_name_leaves_another_alone(inputs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("report.html").write_text("mine")
    for _ in range(2):
        with pytest.raises(SystemExit, match="0"):
            main(["report", str(inputs / "fit.nc"), "--no-assess", "--no-backtest"])
        assert "Wrote report-2.html" in capsys.readouterr().err
    assert sorted(os.listdir()) == ["report-2.html", "report.html"]
    assert Path("report.html").read_text() == "mine"


def test_a_model_that_cannot_be_written_is_kept_elsewhere(inputs, tmp_path, monkeypatch, capsys):
    from synestimate.text import ner

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "m.npz").symlink_to("/dev/full")
    status, _, said = run("ner train", inputs, tmp_path, capsys)
    (kept,) = tmp_path.glob("synestimate-*/m.npz")
    assert (status, ner.load_tagger(kept).classes) == (2, ["disease"])
    assert str(kept) in said
