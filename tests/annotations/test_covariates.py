"""Reading a table with covariates, and making a design of it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synestimate as se
from synestimate.annotations.forms import annotate_for
from synestimate.annotations.formula import parse
from synestimate.fitting.design import design_of

LISTS = ["police", "clinic", "shelter"]


def people(size=300):
    rng = np.random.default_rng(0)
    table = pd.DataFrame((rng.random((size, 3)) < 0.45).astype(int), columns=LISTS).assign(
        female=rng.integers(0, 2, size),
        age=rng.integers(18, 70, size),
        region=rng.choice(["north", "south", "west"], size),
    )
    return table[table[LISTS].any(axis=1)].reset_index(drop=True)


PEOPLE = people()


def design(table, formula, **options):
    return design_of(annotate_for(table, formula, options), parse(formula))


def changed(column, value, row=3):
    table = PEOPLE.astype({column: object})
    table.loc[row, column] = value
    return table


@pytest.mark.parametrize(
    "order",
    [
        [*LISTS, "female", "age", "region"],
        ["female", *LISTS, "age", "region"],
        ["police", "female", "age", "clinic", "shelter", "region"],
    ],
)
def test_no_other_column_is_taken_for_a_list(order):
    data = annotate_for(PEOPLE[order], "~ age", {})
    assert list(data.sources) == LISTS
    assert data.pair_count == len(PEOPLE)
    assert [n.rpartition(": ")[2] for n in data.notes] == ["female, region."]


def test_letters_that_could_mean_true_or_false_make_no_list():
    table = PEOPLE.assign(female=np.resize(list("ffm"), len(PEOPLE)))
    table["region"] = np.resize(list("yya"), len(table))
    assert list(annotate_for(table, "~ age", {}).sources) == LISTS


def test_in_a_small_table_a_flag_is_known_by_its_name_or_place_or_else_refused():
    few = people(40).assign(female=lambda t: (t[LISTS].sum(axis=1) > 1) * t.female)
    numbered = few.rename(columns=dict(zip(LISTS, ["y1", "y2", "y3"], strict=True)))
    assert annotate_for(numbered, "~ age", {}).sources == ("y1", "y2", "y3")
    assert list(annotate_for(few[[*LISTS, "age", "female"]], "~ age", {}).sources) == LISTS
    with pytest.raises(se.InputError, match="'female' is never a row's only 1"):
        annotate_for(few, "~ age", {})
    assert list(annotate_for(few, "~ age", {"sources": LISTS}).sources) == LISTS


@pytest.mark.parametrize("column", ["female", "age", "region"])
def test_without_the_option_a_refusal_points_to_it(column):
    with pytest.raises(se.InputError, match="--covariates"):
        se.fit(PEOPLE[[*LISTS, column]])


def test_every_form_of_a_table_gives_one_design(tmp_path):
    formula, table = "~ log(age) + region", PEOPLE.assign(age=PEOPLE.age / 10)
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", sep=";", decimal=",")
    history = table[LISTS].astype(str).sum(axis=1)
    long = table.reset_index(names="item").melt(["item", "age", "region"], LISTS, "source")
    unseen = pd.DataFrame({name: [0] for name in [*LISTS, "female"]})
    forms = [
        tmp_path / "t.csv",
        table.value_counts().reset_index(),
        table.rename(columns=str.upper).assign(REGION=table.region.str.cat([" "] * len(table))),
        table.drop(columns=LISTS).assign(ch=history),
        pd.concat([table, unseen], ignore_index=True),
        [table[:100], table[100:]],
        se.annotate(table.drop(columns="female"), keep_rows=["age", "region"]),
    ]
    expected = design(table, formula)
    for form in forms:
        found = design(form, formula)
        assert found.effects == ("log(age)", "region[south]", "region[west]")
        np.testing.assert_array_equal(found.counts, expected.counts)
        np.testing.assert_allclose(found.rows.first, expected.rows.first)
    by_item = design(long[long.pop("value") == 1], formula)
    np.testing.assert_allclose(by_item.basis, expected.basis)


def test_the_basis_stands_for_the_formulas_columns():
    made = design(PEOPLE, "~ I(age^2 + 1) + scale(age):seen_before + C(female):list - list")
    age, seen = made.profiles.age.to_numpy(), made.seen
    columns = np.einsum("sqkg,qp->spkg", made.basis, np.linalg.inv(made.to_effects))
    by_name = dict(zip(made.effects, np.moveaxis(columns, 1, 0), strict=True))
    squares = age**2 - np.average(age**2, weights=seen)
    np.testing.assert_allclose(by_name["I(age ** 2 + 1)"][0, 0], squares)
    standard = (age - PEOPLE.age.mean()) / PEOPLE.age.std()
    np.testing.assert_allclose(
        by_name["scale(age):seen_before"][:, 0], [0 * age, standard], 0, 1e-9
    )
    assert not made.list_effects


@settings(max_examples=5)
@given(st.floats(1e-3, 1e3), st.floats(0, 2000), st.permutations(["north", "south", "west"]))
def test_the_prior_depends_on_neither_units_nor_the_first_level(unit, origin, levels):
    def covariance(table):
        made = design(table, "~ age + region")
        order = made.profiles.astype({"region": str}).sort_values(["age", "region"]).index
        basis = made.basis[0, :, 0][:, order]
        return basis.T @ basis

    other = PEOPLE.assign(age=PEOPLE.age * unit + origin)
    other["region"] = pd.Categorical(other.region, levels)
    np.testing.assert_allclose(covariance(other), covariance(PEOPLE), atol=1e-6)


@pytest.mark.parametrize(
    ("formula", "effects"),
    [
        ("1", []),
        ("~ 0 + female", ["female"]),
        ("~ poly(age, 2) + I(age > 40)", ["poly(age, 2)[1]", "poly(age, 2)[2]", "I(age > 40)"]),
        ("~ bs(age, df=3)", [f"bs(age, df=3)[{k}]" for k in (1, 2, 3)]),
        ("~ female * list", ["female", "female:list[clinic]", "female:list[shelter]"]),
        ("~ np.log(`Age`) + as.factor(female)", ["np.log(`Age`)", "factor(female)[1]"]),
    ],
)
def test_formulas(formula, effects):
    assert list(design(PEOPLE, formula).effects) == effects


def test_a_formula_is_never_run(tmp_path):
    for call in ("open('{}', 'w')", "I(age.to_csv('{}'))", "log(age, open('{}', 'w'))"):
        with pytest.raises(se.InputError, match="A formula cannot hold"):
            design(PEOPLE, "~ " + call.format(tmp_path / "made"))
    assert not list(tmp_path.iterdir())


SINGLE = PEOPLE[LISTS].sum(axis=1) == 1
TALLY = PEOPLE.groupby([*LISTS, "region"]).size().reset_index(name="people")


@pytest.mark.parametrize(
    ("table", "formula", "message"),
    [
        (PEOPLE, "~ height", "no column named height"),
        (PEOPLE, "police ~ age", "nothing before it"),
        (PEOPLE, "~ .", "must name its columns"),
        (PEOPLE, "~ age +", "cannot be read"),
        (PEOPLE, "~ age group", "`Backticks` go round"),
        (PEOPLE, "~ (age + female)^99999", "power"),
        (PEOPLE, ["age"], "must be a formula"),
        (PEOPLE, "~ log(region)", "needs numbers"),
        (PEOPLE, "~ log(female)", "no finite value where female is 0"),
        (PEOPLE, "~ list:seen_before", "any total fits"),
        (PEOPLE, "~ police", "seems to be a list"),
        (PEOPLE.assign(times=PEOPLE[LISTS].sum(axis=1)), "~ times", "the number of lists"),
        (PEOPLE[LISTS].set_axis(["y1", "y2", "y3"], axis=1), "~ y1", "named like the lists"),
        (PEOPLE, "~ C(age):region:list", "Too many effects"),
        (changed("age", None), "~ age", "row 3, column 'age': the covariate is missing"),
        (changed("age", "NA"), "~ age", "row 3, column 'age': 'NA' is a missing value"),
        (changed("age", -99), "~ age", "row 3.*code for missing"),
        (changed("age", "65+"), "~ age", r"row 3.*write C\(age\)"),
        (changed("age", "1,200"), "~ age", "row 3.*thousands or decimals"),
        (changed("region", "?"), "~ region", "row 3.*seems to mean missing"),
        (changed("clinic", 2), "~ age", "row 3, column 'clinic': expected 0 or 1"),
        (PEOPLE.assign(year=2020), "~ year", "'year' is 2020 for every seen item"),
        (PEOPLE.assign(born=2020 - PEOPLE.age), "~ age + female + born", "born follows from age,"),
        (changed("region", "east", SINGLE.idxmax()), "~ region", r"1 seen item \(region east\)"),
        (PEOPLE.assign(far=PEOPLE.age * SINGLE * PEOPLE.female), "~ far", r"\(far 1\d to 6\d\)"),
        (TALLY, "~ region", "--column count='people'"),
        (PEOPLE.assign(concept=PEOPLE.index // 2), "~ age", "no concepts"),
        (se.simulate(60).table, "~ 1", "no concepts"),
        (PEOPLE[LISTS].to_numpy(), "~ age", "An array has no column 'age'"),
        (se.annotate(PEOPLE[LISTS]), "~ age", "read without the covariate 'age'"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refusals(table, formula, message):
    with pytest.raises(se.InputError, match=message):
        design(table, formula)


def test_a_group_that_every_list_has_is_no_obstacle():
    everywhere = PEOPLE.assign(famous=PEOPLE[LISTS].all(axis=1) * PEOPLE.female)
    assert design(everywhere, "~ famous").effects == ("famous",)


def test_spellings_of_a_level_are_joined():
    data = annotate_for(changed("region", "NORTH "), "~ region", {})
    assert data.rows.region.nunique() == 3
    assert "category_spellings_joined" in [note.code for note in data.notes]
