import json
import signal
import subprocess
import sys

import pytest

import synestimate as se
from synestimate.cli import main

SMALL = ["--concept-classes", "1", "--term-classes", "2"]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code, *capsys.readouterr()


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    se.simulate(300, seed=2).table.to_csv(path, index=False)
    return path


def test_json_is_the_librarys_answer_and_progress_stays_out_of_it(capsys, table):
    status, out, err = run(
        capsys, "fit", table, *SMALL, "--json", "--level", 0.8, "--prior", "total=0,1"
    )
    fit = se.fit(table, concept_classes=1, term_classes=2, level=0.8, prior={"total": (0, 1)})
    assert status == 0
    assert json.loads(out) == fit.to_dict()
    assert json.loads(out)["totals"]["pairs"]["upper"] == fit.summary().upper.pairs
    assert "ELBO" in err


def test_a_saved_fit_is_printed_checked_and_simulated_from(capsys, table, tmp_path):
    saved, plot = tmp_path / "fit.nc", tmp_path / "checks.png"
    _, out, _ = run(capsys, "fit", table, *SMALL, "--save", saved)
    assert out.strip() == repr(se.load(saved))
    _, out, _ = run(capsys, "check", saved, "--plot", plot, "--json")
    assert len(json.loads(out)) == len(se.check_fit(se.load(saved)))
    assert plot.read_bytes().startswith(b"\x89PNG")
    study = ["--replicates", 1, "--workers", 1, "--folder", tmp_path / "study", "--json"]
    _, out, _ = run(capsys, "simulate", "--like", saved, "--total", "100,200", *study)
    assert {row["scenario"] for row in json.loads(out)} == {"total=100", "total=200"}


def test_nuts_adds_diagnostics_and_a_verdict(capsys, table):
    _, out, _ = run(
        capsys, "fit", table, "--concept-classes", 1, "--term-classes", 1, "--nuts", "--json"
    )
    nuts = json.loads(out)["nuts"]
    assert nuts["diagnostics"]["pairs"]["ess_bulk"] > 400
    assert nuts["verdict"]["agrees"]


def test_calibrate_writes_its_ranks_and_plot(capsys, tmp_path):
    folder = tmp_path / "ranks"
    status, out, _ = run(capsys, "calibrate", "--replicates", 2, "--workers", 1, "--folder", folder)
    assert status == 0
    assert "mean_field" in out
    assert {"results.csv", "summary.csv", "plot.png"} < {path.name for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--concept-classes", "many"], "concept_classes"),
        (["--prior", "listing"], "--prior NAME="),
        (["--interval", "wide"], "interval"),
        (["--save", "no/such/folder/fit.nc"], "Cannot write"),
    ],
)
def test_bad_options_exit_with_one_message(capsys, table, arguments, cause):
    status, out, err = run(capsys, "fit", table, *arguments)
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]


def test_a_study_refuses_to_mislabel_its_scenarios(capsys):
    status, _, err = run(capsys, "simulate", "--study", "misspecified", "--copying", 0.5)
    assert status == 2
    assert "itself varies copying" in err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_program_that_catches_a_commands_exit(number):
    script = (
        "import contextlib, signal, synestimate.cli as cli\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"cli.app.command('wait')(lambda: signal.raise_signal({number:d}))\n"
        "with contextlib.suppress(SystemExit): cli.main(['wait'])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == -number


def test_help_loads_no_heavy_library():
    script = "import sys, synestimate.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()
    assert "synestimate.cli.fit" in loaded
    assert not {"numpy", "pandas", "jax"} & set(loaded)
