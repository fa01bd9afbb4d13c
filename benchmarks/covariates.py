"""Fits with covariates on real tables: beside Huggins's model in R's VGAM, and known totals."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import synestimate as se
from benchmarks.harness import Figures, main, timed
from synestimate.model.regression import Logits, log_likelihood

VGAM = """
suppressMessages(library(VGAM))
given <- commandArgs(TRUE)
table <- read.csv(given[1])
table <- table[rep(seq_len(nrow(table)), table$count), ]
y <- as.matrix(table[grep("^y[0-9]", names(table))])
fit <- vglm(as.formula(paste("y ~", given[2])), get(given[3])(), data = table, epsilon = 1e-12)
errors <- sqrt(diag(vcov(fit)))
cat(logLik(fit), fit@extra$N.hat, fit@extra$SE.N.hat, "\\n", coef(fit), "\\n", errors, "\\n")
"""
# Wide enough that the posterior is nearly the likelihood.
FLAT = {"list_effect": (0, 19), "covariate_effect": 19}


class Case(NamedTuple):
    table: str
    terms: str
    family: str

    @property
    def formula(self) -> str:
        ending = {"t": "", "b": " + seen_before - list", "tb": " + seen_before"}[self.family]
        return f"~ {self.terms}{ending}"


CASES = (
    Case("prinia", "length + fat", "t"),
    Case("deermice", "sex + age + weight", "t"),
    Case("deermice", "sex + age + weight", "b"),
    Case("deermice", "sex + age + weight", "tb"),
)


def at_estimates(fit: se.Fit, case: Case, coefficients: np.ndarray) -> tuple[float, float]:
    """Our log-likelihood and Horvitz-Thompson total at VGAM's coefficients."""
    model, terms, responds = fit.regression, case.terms.count("+") + 1, "b" in case.family
    design, slopes = model.design, coefficients[-terms:]
    columns = pd.get_dummies(design.profiles, drop_first=True)[case_columns(fit)].to_numpy(float)
    of_lists = coefficients[responds:-terms] + np.average(columns, 0, design.seen) @ slopes
    standard = np.linalg.solve(design.to_effects, np.append(slopes, coefficients[: int(responds)]))
    none = np.zeros((design.lists, 1))
    at = Logits(np.broadcast_to(of_lists, design.lists), standard, none, np.ones(1))
    total = (design.seen / model.fates(at)[0][0]).sum()
    return design.counts @ log_likelihood(design.rows, at), total


def case_columns(fit: se.Fit) -> list[str]:
    names = (name for name in fit.regression.design.effects if name != "seen_before")
    return [name.replace("[", "_").removesuffix("]") for name in names]


def total_of(fit: se.Fit) -> str:
    row, codes = fit.summary().loc["items"], [warning.code for warning in fit.warnings]
    return f"{row.estimate:,.0f} ({row.lower:,.0f} to {row.upper:,.0f}) {' '.join(codes)}"


def beside_vgam(path: Path, case: Case) -> Figures:
    command = ["Rscript", "-e", VGAM, str(path), case.terms, f"posbernoulli.{case.family}"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    (best, total, error), coefficients, errors = (
        np.array(line.split(), float) for line in lines.splitlines()
    )
    fit = se.fit(path, covariates=case.formula, term_classes=1, prior=FLAT, progress=False)
    order = [*range(-len(case_columns(fit)), 0), *[0] * ("b" in case.family)]
    drawn = np.concatenate(fit.samples["effect"])
    shift = (np.median(drawn, axis=0) - coefficients[order]) / errors[order]
    ratios, (likelihood, mean) = (
        drawn.std(axis=0) / errors[order],
        at_estimates(fit, case, coefficients),
    )
    figures = {
        "VGAM's total (error)": f"{total:.2f} ({error:.1f})",
        "our total at its estimates": f"{mean:.2f}",
        "log-likelihood, VGAM's and ours": f"{best:.4f}, {likelihood:.4f}",
        "largest shift of an effect, in errors": f"{abs(shift).max():.2f}",
        "effects' deviations over errors": f"{ratios.min():.2f} to {ratios.max():.2f}",
        "one class, flat priors": total_of(fit),
        "default": total_of(se.fit(path, covariates=case.formula, progress=False)),
    }
    return {f"{case.table} {case.family}: {name}": value for name, value in figures.items()}


def run(data: Path) -> Figures:
    """Covariates on real tables. It needs Rscript and VGAM."""
    folder, figures = data / "capture/more", {}
    for case in CASES:
        figures |= beside_vgam(folder / f"{case.table}.csv", case)
    for year in (1977, 1978):
        path = folder / f"stakes_{year}.csv"
        for name, classes in (("default", "auto"), ("one class", 1)):
            with timed() as elapsed:
                fit = se.fit(path, covariates="~ distance", term_classes=classes, progress=False)
            figures[f"stakes {year}, truly 150: {name}"] = f"{total_of(fit)}; {elapsed.cpu:.0f} s"
    return figures


if __name__ == "__main__":
    main(run)
