import numpy as np
import pandas as pd
import pytest

import synestimate as se


def codes(notices):
    return [each.code for each in notices]


@pytest.fixture(scope="module")
def simulated():
    made = se.simulate(300, sources=4, unseen=(0.1, 0.4), seed=3)
    pair, source = np.nonzero(made.listed)
    rows = {"concept": [f"X:{made.concepts[p]}" for p in pair], "term": [f"t{p}" for p in pair]}
    return made, pd.DataFrame(rows | {"source": np.array(list("ABCD"))[source]})


def of_my_classes(table):
    return table[table["concept"].isin(table["concept"][table["source"] == "A"])]


def test_the_counts_are_those_of_plain_sets(simulated):
    table = simulated[1]
    rows = of_my_classes(table)
    mine, theirs = (
        {*zip(t.concept, t.term, strict=True)} for _, t in rows.groupby(rows.source != "A")
    )
    sizes = pd.Series([concept for concept, _ in mine]).value_counts()
    found = se.gaps(table, "a")
    expected = {
        "classes": len(sizes),
        "my_terms": len(mine),
        "sibling_terms": len(theirs),
        "shared": len(mine & theirs),
        "no_synonym": (sizes == 1).sum(),
        "no_mapping": len(set(sizes.index) - {concept for concept, _ in theirs}),
    }
    assert found.scorecard.loc["(all)", list(expected)].to_dict() == expected
    assert {*zip(found.suggestions.concept, found.suggestions.term, strict=True)} == theirs - mine


def test_the_estimate_is_the_answer_of_a_fit_to_my_classes(simulated):
    quick = {"concept_classes": 1, "term_classes": 1, "effort": 0.1, "progress": False}
    fit = se.fit(of_my_classes(simulated[1]), workers=1, **quick)
    answer = fit.answer(0.8).loc["pairs"]
    for given in (simulated[1], fit):
        row = se.gaps(given, "A", level=0.8).scorecard.iloc[0]
        totals = row.my_terms / row[["estimated_share", "upper", "lower"]]
        assert totals.tolist() == pytest.approx(answer[["estimate", "lower", "upper"]].tolist())


def test_arrays_give_the_counts_and_no_suggestions(simulated):
    made, table = simulated
    found = se.gaps(made.listed, "A", concepts=made.concepts, source_names=list("ABCD"))
    counts = se.gaps(table, "A").scorecard.loc[:, :"no_mapping"]
    pd.testing.assert_frame_equal(found.scorecard[counts.columns], counts)
    assert (len(found.suggestions), codes(found.notes)[-1]) == (0, "no_terms")
    with pytest.raises(se.InputError, match="no concepts"):
        se.gaps(made.listed, "A", source_names=list("ABCD"))


def test_an_audit_of_every_class_leaves_no_doubt(example):
    sheet = example().audit_sheet(21).assign(found="none")
    sheet.loc[:4, "found"] = "one more | and another"
    row = example(audit=sheet).scorecard.iloc[0]
    listed = row.my_terms + row.sibling_terms - row.shared
    assert row[["lower", "estimated_share", "upper"]].tolist() == [row.my_terms / (listed + 10)] * 3


def test_copies_that_cite_their_source_leave_the_total_as_it_was(simulated, obo):
    table = of_my_classes(simulated[1])
    siblings = table[table.source != "A"]

    def score(rows):
        classes = [
            "|".join(
                [
                    concept,
                    own.term.iloc[0],
                    *(
                        f'synonym: "{t}" EXACT [{c}]'
                        for t, c in own[["term", "cites"]].to_numpy()[1:]
                    ),
                ]
            )
            for concept, own in rows.drop_duplicates("term").groupby("concept")
        ]
        return se.gaps([obo("A.obo", *classes), siblings])

    mine = table[table.source == "A"].assign(cites="PMID:1")
    before = score(mine).scorecard.iloc[0]
    after = score(pd.concat([mine, siblings.assign(cites=siblings.source + ":1")])).scorecard.iloc[
        0
    ]
    assert (after.sibling_share, after.copies) == (1, before.sibling_terms - before.shared)
    assert after.all_terms == before.all_terms
    assert before.estimated_share < after.estimated_share < 0.8

    silent = score(pd.concat([mine, siblings.assign(cites="")]))
    assert np.isnan(silent.scorecard.estimated_share.iloc[0])
    assert codes(silent.warnings) == ["sibling_contained", "share_unknown"]


def test_a_sibling_that_cites_or_imports_me_is_no_second_finder(obo):
    mine = obo("m.obo", 'M:1|one|synonym: "a" EXACT []|synonym: "b" EXACT []', "M:2|two")
    other = obo(
        "s.obo",
        'S:1|uno|xref: M:1|synonym: "a" EXACT [M:1]|synonym: "b" EXACT []',
        "S:3|x",
        "M:2|two",
    )
    table = se.gaps([mine, other]).table
    assert table.terms[table.patterns.all(axis=1)[table.rows.pattern]].tolist() == ["b"]


def test_branches_are_ranked_and_add_up_in_a_tree(cells):
    card = cells.scorecard
    assert card.index[:3].tolist() == ["(all)", "blood cell", "nerve tissue cell"]
    counts = card.select_dtypes("integer")
    assert counts.iloc[1:].sum().tolist() == counts.iloc[0].tolist()


def test_a_branch_has_the_scorecard_of_its_classes_alone(simulated, obo):
    table = of_my_classes(simulated[1])
    groups = table[table.source == "A"].groupby("concept").term
    classes = [
        "|".join([name, terms.iloc[0], f"is_a: X:{'odd' if int(name[2:]) % 2 else 'even'}"])
        + "".join(f'|synonym: "{term}" EXACT []' for term in terms[1:])
        for name, terms in groups
    ]
    card = se.gaps([obo("A.obo", *classes), table[table.source != "A"]], branches="X:odd").scorecard
    alone = se.gaps(table[table.concept.str[2:].astype(int) % 2 == 1], "A").scorecard
    assert card.loc["X:odd"].tolist() == pytest.approx(alone.iloc[0].tolist())


def test_a_class_counts_in_each_of_its_branches_and_imports_in_none(obo):
    classes = ("M:1|left|is_a: U:1", "M:2|right|is_a: U:1", "M:3|both|is_a: M:1|is_a: M:2")
    path = obo("m.obo", *classes, *(f"U:{n}|import {n}" for n in range(1, 6)))
    found = se.gaps(path, branches=["left", "m:2"])
    assert found.scorecard.classes.to_dict() == {"(all)": 3, "left": 2, "right": 2}
    assert {"imports_left_out", "no_sibling"} <= set(codes(found.notes))
    assert se.gaps(path, my_prefixes=["m", "U"]).scorecard.classes.iloc[0] == 8


def test_releases_are_compared_in_the_classes_of_both(example):
    found = example(against="cells-old.obo")
    assert found.release.changes[["term", "change"]].to_numpy().tolist() == [
        ["T lymphocyte", "gained"],
        ["neurone", "lost"],
        ["fat cell", "gained"],
    ]
    assert found.release.new_classes == ["CELL:0014"]
    assert found.scorecard.loc["blood cell", ["gained", "lost", "taken_up"]].tolist() == [1, 0, 1]
    with pytest.raises(se.InputError, match="no earlier release"):
        example(against="fish.obo")


def test_a_release_may_be_a_source_of_a_table(simulated):
    table = simulated[1]
    gone = table[table.source == "A"].groupby("concept").nth(1)
    found = se.gaps(table, "A", against=table.drop(gone.index))
    assert sorted(found.release.changes.term) == sorted(gone.term)
    assert found.scorecard.taken_up.iloc[0] == gone.term.isin(table.term[table.source != "A"]).sum()


@pytest.mark.parametrize("mine", [None, "E"])
def test_a_wrong_name_gets_the_sources(simulated, mine):
    with pytest.raises(se.InputError, match="The sources are A, B, C, D"):
        se.gaps(simulated[1], mine)


def test_mine_goes_by_path_or_prefix(example):
    assert [example(mine=each).mine for each in ("fish.obo", "TIS")] == ["fish", "tissue"]


def test_a_sibling_that_does_not_align_shows_both_sides(example):
    said = "tissue does not align with cells.*like TIS:203, .*mine like CELL:0003"
    assert se.gaps(["cells.obo", "fish.obo", "tissue.csv"]).warnings[0].code == "sibling_unaligned"
    with pytest.raises(se.InputError, match=said):
        se.gaps(["cells.obo", "tissue.csv"])


def test_joined_files_are_needed_themselves(example):
    with pytest.raises(se.InputError, match="Give the files themselves"):
        se.gaps(se.annotate(["cells.obo", "fish.obo"]), "cells")


def test_a_licensed_ontology_shows_no_names_of_branches(example):
    assert "blood" not in str(se.gaps("cells.obo", licensed="cells").to_dict())
