import pytest

import synestimate as se
from synestimate.cli import main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["report", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


@pytest.fixture
def made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = se.simulate(120, sources=3, unseen=(0.1, 0.2), seed=0)
    made.table.to_csv("terms.csv", index=False)
    return made


def test_a_saved_two_stage_fit_gets_the_whole_report(made, tmp_path, capsys):
    fit = se.fit(made.data, model="two_stage", concept_classes=1, term_classes=1, progress=False)
    fit.save("fit.nc")
    checks = ["--assess", "--backtest", "--effort", "0.1", "--workers", "1"]
    assert run(capsys, "fit.nc", "-o", "page.html", *checks)[0] == 0
    text = (tmp_path / "page.html").read_text("utf-8")
    assert "This is a two-stage model with 1 class of concepts" in text
    assert "The 4 models give" in text
    assert "of estimating one source" in text


def test_an_audit_and_a_calibration_reach_the_page(made, tmp_path, capsys):
    fit = se.fit("terms.csv", concept_classes=1, term_classes=1, progress=False)
    fit.save("fit.nc")
    fit.audit_sheet(12).assign(found="none").to_csv("sheet.csv", index=False)
    for option, said in {
        "--audit=sheet.csv": "an audit of 12 concepts",
        "--calibration=none": "hold only if the model is right",
    }.items():
        assert run(capsys, "fit.nc", "-o", "page.html", option)[0] == 0
        assert said in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("none.csv",), "does not exist"),
        (("terms.csv", "-o", "page.csv"), "must end in one of .html"),
        (("terms.csv", "--audit", "sheet.csv", "--csv", "sheet.csv"), "already an input"),
        (("terms.csv", "-o", "missing/page.html"), "Cannot write"),
    ],
)
def test_bad_input_is_one_message(made, capsys, arguments, message):
    status, output, errors = run(capsys, *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
