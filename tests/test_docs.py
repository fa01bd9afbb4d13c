"""Every Python snippet and command of the docs runs, in its page's order, on small inputs."""

import glob
import re
import shlex
import shutil
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest
from samples import ROOT, sample_terms, write_samples
from typer.main import get_command

from synestimate.cli import app, main
from synestimate.fitting import fit as fitting
from synestimate.fitting.options import fitting_options

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
REPLICATES = re.compile(r"(?<=--replicates )\d+|(?<=simulation_study\(scenarios, )\d+")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("samples"))


def check_benchmark(module, arguments):
    """Benchmarks need the real tables and run for minutes, so they are only loaded and parsed."""
    if module == "benchmarks":
        names = import_module("benchmarks.__main__").parse(arguments).names
    else:
        import_module("benchmarks.harness").data_parser(None).parse_args(arguments)
        names = [module.removeprefix("benchmarks.")]
    for name in names:
        import_module(f"benchmarks.{name}")


def run_command(line, folder, monkeypatch):
    words = shlex.split(line.removeprefix("./run "), comments=True)
    match [each for word in words for each in (sorted(glob.glob(word)) if "*" in word else [word])]:
        case ["cd", path]:
            monkeypatch.chdir(folder / path.removeprefix("examples/"))
        case ["synestimate", *arguments]:
            with pytest.raises(SystemExit, match=r"^0$"):
                main(arguments)
        case ["python", "-m", module, *arguments]:
            check_benchmark(module, arguments)
        case _:
            assert line.partition("#")[0].strip() in (ROOT / ".ci/run").read_text()


@pytest.mark.docs
@pytest.mark.parametrize("page", sorted(name for name in PAGES if BLOCK.search(PAGES[name])))
def test_a_page_runs(page, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(samples, tmp_path / "page"))
    for module in ("synestimate", "synestimate.datasets"):
        monkeypatch.setattr(f"{module}.load_example", lambda name: sample_terms())
    # Short searches and chains, in this process.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    brief = {"effort": 0.1, "draws": 400}
    monkeypatch.setattr(fitting, "fitting_options", lambda given: fitting_options(given) | brief)
    names = {}
    for language, block in BLOCK.findall(PAGES[page]):
        code = REPLICATES.sub("1", block)
        assert language in ("python", "sh", "text", "output")
        if language == "python":
            exec(compile(code, page, "exec"), names)
        for line in code.replace("\\\n", "").splitlines() if language == "sh" else ():
            run_command(line, Path(folder), monkeypatch)


def test_every_name_and_option_that_the_docs_mention_exists():
    prose = "".join(PAGES.values())
    modules = {"se": "synestimate", "text": "synestimate.text", "ner": "synestimate.text.ner"}
    names = set(re.findall(r"`(se|text|ner)\.(\w+)", prose)) - {("ner", "md")}
    assert len(names) > 20
    assert [pair for pair in names if not hasattr(import_module(modules[pair[0]]), pair[1])] == []

    def options(command):
        own = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        return reduce(set.union, map(options, getattr(command, "commands", {}).values()), own)

    assert set(re.findall(r"`(--[a-z-]+)", prose)) <= options(get_command(app)) | {"--help"}


@pytest.mark.parametrize("module", ["", ".text", ".text.ner", ".text.harvest"])
def test_the_api_page_has_every_public_name(module):
    listed = re.search(rf"::: synestimate{module}\n.*?\[(.*?)\]", PAGES["api.md"], re.DOTALL)[1]
    assert set(re.findall(r"\w+", listed)) == set(import_module(f"synestimate{module}").__all__)


def test_every_file_that_the_papers_page_names_exists():
    named = re.findall(r"`([\w/]+/(?:\w+\.py)?)`", PAGES["papers.md"])
    assert len(named) > 20
    assert [each for each in named if not (ROOT / "synestimate" / each).exists()] == []
