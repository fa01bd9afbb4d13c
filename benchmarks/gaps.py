"""The ranking of `gaps`, its counts between releases, its estimated share, and its cost."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import synestimate as se
from benchmarks.harness import Figures, main
from synestimate.curation.holdings import PAIR, folded, has_pair

# The ranking was designed on none of these domains. With each, the trial's average precision.
HIDING = {
    ("diseases", "DOID"): 0.30,
    ("diseases", "NCIT"): 0.33,
    ("diseases", "Orphanet"): 0.18,
    ("anatomy", "MA"): 0.03,
    ("more/nicknames", "Northern"): 0.69,
    ("more/languages", "Wiktionary"): 0.30,
}
CLEANED = ("diseases", "anatomy")
KNOWN = ("diseases", "anatomy", "drugs", "more/languages", "more/nicknames", "more/birds")


def read(data: Path, name: str) -> pd.DataFrame:
    path = data / "terminologies" / f"{name}.csv.gz"
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    table = se.clean_terms(table) if name in CLEANED else table
    return table.assign(key=folded(table["term"]))[[*PAIR, "term", "source"]]


def hidden(data: Path) -> Figures:
    """Hide 30% of my terms, other than one for each class, and look for them."""
    figures: Figures = {}
    for (name, mine), trial in HIDING.items():
        table, scores = read(data, name), []
        for seed in range(3):
            own = table[table["source"] == mine].drop_duplicates(PAIR)
            own = own.sample(frac=1, random_state=seed)
            chance = np.random.default_rng(seed).random(len(own))
            gone = own[own.duplicated("concept") & (chance < 0.3)]
            rest = table[~((table["source"] == mine) & has_pair(table, gone))]
            found = se.gaps(rest.drop(columns="key"), mine, variants=True).suggestions
            right = has_pair(found.assign(key=folded(found["term"])), gone)
            count, new = found["siblings"].str.count(r"\|"), (found["variant"] == "").to_numpy()
            scores.append(
                [
                    average_precision_score(right[rows], by[rows])
                    for rows in (new | True, new)
                    for by in (found["score"], count)
                ]
            )
        mean, least = np.mean(scores, axis=0), np.min(scores, axis=0)
        figures[f"{mine}: average precision (least of 3), by siblings, trial"] = (
            f"{mean[0]:.2f} ({least[0]:.2f}), {mean[1]:.2f}, {trial:.2f}"
        )
        figures[f"{mine}: without variants, and by siblings"] = f"{mean[2]:.2f}, {mean[3]:.2f}"
    return figures


def cell_ontology(data: Path, release: str = "cl") -> list[Path]:
    names = (f"curation/{release}", "curation/zfa", "curation/xao", "corpora/dictionaries/bto")
    return [data / f"{name}.obo.gz" for name in names]


def taken_up(data: Path) -> Figures:
    cells = {"data": cell_ontology(data), "mappings": data / "curation/cl.sssom.tsv.gz"}
    siblings = ["corpora/medic/CTD_diseases_2017.tsv.gz", "corpora/dictionaries/mp.2014-02.obo.gz"]

    def phenotypes(age: str) -> dict:
        files = [f"releases/hp.{age}.obo.gz", *siblings]
        return {"data": [data / each for each in files], "align": "labels"}

    cases = {
        "CL, 2020 to 2022": ("curation/cl.2020.obo.gz", cells),
        "CL, 2011 to 2022": ("releases/cl.old.obo.gz", cells),
        "HPO, 2014 to 2020": ("corpora/dictionaries/hp.2014-02.obo.gz", phenotypes("old")),
        "HPO, 2020 to 2025": ("releases/hp.old.obo.gz", phenotypes("new")),
    }
    figures: Figures = {}
    for name, (old, given) in cases.items():
        every = se.gaps(**given, against=data / old, variants=True).release.suggestions
        for kind, rows in (("", every[every["variant"] == ""]), (", with variants", every)):
            taken = rows["taken_up"]
            by_count = roc_auc_score(taken, rows["siblings"].str.count(r"\|"))
            figures[f"{name}{kind}: AUC, by siblings, taken up"] = (
                f"{roc_auc_score(taken, rows['score']):.2f}, {by_count:.2f}, "
                f"{taken.sum()} of {len(rows):,}"
            )
    return figures


def releases(data: Path) -> Figures:
    figures: Figures = {}
    for name in ("so", "cl", "hp"):
        new, old = (data / "releases" / f"{name}.{age}.obo.gz" for age in ("new", "old"))
        row = se.gaps(new, against=old).scorecard.iloc[0]
        figures[f"{name}: gained, lost"] = f"{row['gained']:,.0f}, {row['lost']:,.0f}"
    return figures


def known_shares(data: Path) -> Figures:
    """One source's terms for my classes stand for all terms, and the others look for them."""
    rows = []
    for name in KNOWN:
        table = read(data, name)
        for whole in table["source"].unique():
            truth = table[table["source"] == whole].drop_duplicates(PAIR)
            seen = table[(table["source"] != whole) & has_pair(table, truth)]
            for mine in seen["source"].value_counts().index[:2]:
                found = se.gaps(seen.drop(columns="key"), mine)
                row = found.scorecard.iloc[0]
                share = row["my_terms"] / truth["concept"].isin(found.holdings.classes.index).sum()
                rows.append([share, row["estimated_share"], row["lower"], row["upper"]])
    share, estimate, lower, upper = np.array(rows)[~np.isnan(rows).any(axis=1)].T
    factor = np.exp(np.abs(np.log(estimate / share)))
    return {
        "known shares: cases, and those with an estimate": f"{len(rows)}, {len(share)}",
        "known shares: within the 95% range": np.mean((lower <= share) & (share <= upper)),
        "known shares: median factor": np.median(factor),
        "known shares: 90th percentile": np.quantile(factor, 0.9),
    }


def cost(*arguments: object) -> np.ndarray:
    """CPU seconds and peak megabytes of a whole command."""
    words = [sys.executable, "-m", "synestimate", *map(str, arguments)]
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, words
    return np.array([usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024])


def costs(data: Path) -> Figures:
    diseases, mappings = data / "terminologies/diseases.csv.gz", data / "curation/cl.sssom.tsv.gz"
    with TemporaryDirectory() as folder:
        sheet, larger = Path(folder, "sheet.csv"), Path(folder, "larger.csv")
        table = pd.read_csv(diseases, dtype=str, keep_default_na=False)
        pd.concat(
            table.assign(concept=table["concept"] + str(n), term=table["term"] + f" x{letter}")
            for n, letter in enumerate("abcdefghij")
        ).to_csv(larger, index=False)
        cells = cost("gaps", *cell_ontology(data), "--mappings", mappings, "-o", sheet)
        once, tenfold = (cost("gaps", t, "--mine", "DOID", "-o", sheet) for t in (diseases, larger))
    fit = cost("fit", diseases, "--workers", 1)
    return {
        "CL and three siblings: CPU seconds": cells[0],
        "diseases: CPU seconds": once[0],
        "diseases: gaps / fit": once[0] / fit[0],
        "ten times the table: CPU, memory": "{:.1f}, {:.1f}".format(*tenfold / once),
    }


def run(data: Path) -> Figures:
    """What `gaps` must show."""
    return hidden(data) | taken_up(data) | releases(data) | known_shares(data) | costs(data)


if __name__ == "__main__":
    main(run)
