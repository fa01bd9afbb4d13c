from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synestimate as se

TALLY = {"001": 9, "010": 7, "011": 4, "100": 8, "101": 3, "110": 2, "111": 1}
EACH = [history for history, count in TALLY.items() for _ in range(count)]


def tally(data):
    assert data.sources == tuple(f"occasion{n + 1}" for n in range(len(data.sources)))
    histories = ("".join(map(str, row)) for row in data.patterns.astype(int))
    return dict(zip(histories, data.pattern_counts.tolist(), strict=True))


def lines(form, rows=None):
    return "".join(form.format(*row) + "\n" for row in rows or TALLY.items())


def single(form):
    return lines(form, [(history, n % 2, 1 - n % 2, 20 + n) for n, history in enumerate(EACH)])


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        (tmp_path / name).write_text(text)
        return se.annotate(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "ch,freq\n" + lines("{},{}")),
        ("t.csv", "Voles, 1984\n\nCH;Freq\n" + lines("{};{}") + "Total;34\n"),
        ("t.csv", "ch,freq\n" + lines("{},{}", [(int(h), n) for h, n in TALLY.items()])),
        ("t.csv", "ch\n" + single("{}")),
        ("t.txt", "history\n" + single("{}")),
        ("t.csv", "ch,female,male,source\n" + single("{},{},{},{}")),
        ("t.txt", "ch  sex\n" + single("{}   {}")),
        ("t.txt", '"ch" "sex"\n' + single('"{3}" "{0}" "a {1}"')),
        ("t.inp", "/* three; nights\n 010 5; */\n" + lines("{} {}; /* tag */")),
        ("t.txt", "/* a title */\n" + lines("{}\n  {} ;")),
        ("t.dat", lines("{} {}")),
        ("t.inp", lines("{} {} {};", [(h, n // 2, n - n // 2) for h, n in TALLY.items()])),
        ("t.inp", lines("{} {} {};", [(h, n - n // 2, n // 2) for h, n in TALLY.items()])),
        ("t.inp", single("{} {} {};")),
        ("t.inp", single("/* tag */ {} {} {} {};")),
        ("t.inp", single("{0} 1 {1} {3}.5;")),
        ("t.inp", "comment none;\nglabel(1) = All;\n" + lines("{} {} 30;")),
    ],
)
def test_every_form_gives_the_same_table(read, name, text):
    assert tally(read(name, text)) == TALLY


def test_histories_in_python():
    numbers = pd.DataFrame({"ch": list(map(int, TALLY)), "freq": list(TALLY.values())})
    for data in (EACH, np.array(EACH), pd.Series(EACH), numbers):
        assert tally(se.annotate(data)) == TALLY
    named = pd.DataFrame({"seen": EACH, "fat": 1})
    assert tally(se.annotate(named, columns={"history": "seen"}, exclude="fat")) == TALLY


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 40), st.integers(0, 99))
def test_occasions_keep_their_order(occasions, seed):
    rows = np.random.default_rng(seed).integers(2, size=(6, occasions))
    histories = ["1" * occasions, *("".join(map(str, row)) for row in rows if row.any())]
    assert tally(se.annotate(histories, as_is="all")) == Counter(histories)


def test_groups_and_covariates_are_columns(read):
    text = "110 1 0 10;\n101 0 2 5;\n010 3 1 6;\n"
    for options in ({"mark_groups": ["m", "f"]}, {"mark_covariates": "x1"}):
        rows = read("t.inp", text, keep_rows=["group", "x1"], **options).rows
        first, second = options.get("mark_groups", ("g1", "g2"))
        assert rows.groupby(["group", "x1"])["count"].sum().to_dict() == {
            **{(first, "10"): 1, (first, "6"): 3},
            **{(second, "5"): 2, (second, "6"): 1},
        }
    with pytest.raises(se.InputError, match="does not say which are frequencies"):
        read("t.inp", text)
    with pytest.raises(se.InputError, match="cannot be 2 groups and 2 covariates"):
        read("t.inp", text, mark_groups=["m", "f"], mark_covariates=["a", "b"])
    with pytest.raises(se.InputError, match="for MARK's files: not a DataFrame"):
        se.annotate(pd.DataFrame({"ch": ["11", "10"]}), mark_groups=2)


def test_losses_on_capture_are_seen_and_their_cost_is_said(read):
    last = read("t.inp", lines("{} {};").replace("011 4", "011 -4"))
    assert tally(last) == TALLY
    assert "losses_on_capture" in {note.code for note in last.notes}
    assert not last.warnings
    # On the third night 8 of the 24 others are caught again, and there are 11 recaptures.
    early = read("t.inp", lines("{} {};").replace("110 2;", "110 1;\n110 -1;"))
    assert tally(early) == TALLY
    assert f"{(1 / 3) / (11 + 1 / 3):.1%} of the recaptures" in early.warnings[0]
    many = "ch,freq\n" + lines("{},{}").replace("100,8", "100,-8")
    with pytest.raises(se.InputError, match="--as-is losses"):
        read("t.csv", many)
    assert tally(read("t.csv", many, as_is="losses")) == TALLY


def test_lists_and_covariates_are_not_taken_for_histories(read):
    assert read("t.tsv", "01\t02\n1\t1\n1\t0\n").sources == ("01", "02")
    table = pd.DataFrame({"a": [1, 0, 1, 1], "b": [1, 1, 0, 0], "CH": [0, 1, 1, 0]})
    assert se.annotate(table).sources == ("a", "b", "CH")
    assert se.annotate(table.assign(CH=[110, 245, 180, 7]), exclude="CH").sources == ("a", "b")
    with pytest.raises(se.InputError, match="expected 0 or 1, found '11'"):
        se.annotate(table.assign(CH=[0, 1, 11, 0]))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "ch\n011\n110\n10\n", "row 4, column 'ch': '10' has 2 occasions"),
        ("t.csv", "ch\n011\n1.0\n101\n", "row 3, .* nobody looked"),
        ("t.csv", "ch\n11\n1.01E+11\n101\n", "rounded as a number"),
        ("t.csv", "ch,freq\n0AB,1\nA0A,2\n", "row 2, .* States"),
        ("t.csv", "ch,freq\n011,1\n,2\n110,1\n", "row 3, .* empty"),
        ("t.csv", "id,ch\n7,011\n7,110\n", "identifier '7' is repeated"),
        ("t.inp", "011 1;\n110 2\n101 1;\n010 1;\n", "line 2: 4 fields"),
        ("t.inp", "011 1;\n/* open\n110 2;\n", "line 2: a comment opens"),
        ("t.inp", "011 1;\n\n110 1.5;\n", "line 3, field 2: expected a whole number"),
        ("t.inp", "/* nothing */\n", "no encounter histories"),
        ("t.inp", "recovery matrix group=1;\n7 4 1;\n", "only encounter histories"),
        ("t.inp", "011 5 0;\n011 3 1;\n110 0 1;\n", "does not say"),
    ],
)
def test_what_is_no_history_is_refused_where_it_stands(read, name, text, message):
    with pytest.raises(se.InputError, match=message):
        read(name, text)


def test_every_frequency_of_a_mark_file_is_counted(read):
    twice = {history: 2 * count for history, count in TALLY.items()}
    assert tally(read("t.inp", lines("{0} {1}.0 {1}.0;"))) == twice
    for groups in (2, "2", "male, female"):
        assert tally(read("t.inp", lines("{0} {1} {1} 7;"), mark_groups=groups)) == twice
    with pytest.raises(se.InputError, match="cannot name a column count"):
        read("t.inp", lines("{} {} 7;"), mark_covariates="count")


@pytest.mark.parametrize("name", ["N", "males"])
def test_tallies_under_another_name_are_not_read_as_single_animals(read, name):
    text = f"ch,{name}\n" + lines("{},{}")
    with pytest.raises(se.InputError, match=f"--column count={name}"):
        read("t.csv", text)
    assert tally(read("t.csv", text, columns={"count": name})) == TALLY
    assert read("t.csv", text, as_is="tallies").pair_count == len(TALLY)
    assert tally(read("t.csv", "ch,weight\n" + single("{0},{3}"))) == TALLY
