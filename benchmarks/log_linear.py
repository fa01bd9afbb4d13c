"""Log-linear estimates against published figures, and against Rcapture and SparseMSE themselves."""

import shutil
import subprocess
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import synestimate as se
from benchmarks.harness import Figures, main

PUBLISHED = {
    "Allegheny, [12,13,14] with Darroch's term; Rcapture 7,031 (5,837 to 8,559)": (
        "more/lesbian_allegheny",
        {"model": "[12,13,14]", "heterogeneity": "darroch"},
    ),
    "Kosovo, lowest BIC; Rcapture [123,14,34], 10,357": ("kosovo", {}),
    "UK, stepwise; SparseMSE 11,418": ("uk_modern_slavery", {"select": "stepwise"}),
}
KNOWN = {
    "edinburgh_taxicabs": "420",
    "golf_tees": "250",
    "cottontail": "135",
    "hepatitis_a_taiwan": "about 545",
    "kosovo": "9,790 to 10,401",
}
COMPARED = [
    *KNOWN,
    *("snowshoe_hare", "uk_modern_slavery", "new_orleans", "western_us", "hiv_rome"),
    *("netherlands_trafficking", "diabetes_casale", "congenital_massachusetts"),
    *("more/lesbian_allegheny", "more/korea_palembang", "more/australia_trafficking"),
    *("more/meadow_vole", "more/gecko_zurich", "more/prinia"),
]
PEERS = """
x <- read.csv(commandArgs(TRUE)[1]); lists <- ncol(x) - 1
put <- function(...) write.table(data.frame(...), row.names=FALSE, col.names=FALSE, sep=",")
for (name in c("none", "Chao", "Poisson", "Darroch", "Gamma")) {
  h <- if (name != "none") name
  named <- function(model, r) {
    limits <- suppressWarnings(as.numeric(r$CI[1, 2:3]))
    put("named", model, name, r$results[1, 1], limits[1], limits[2])
  }
  named("M0", Rcapture::closedpCI.0(x, TRUE, t0=lists, m=if (is.null(h)) "M0" else "Mh", h=h,
                                    fmaxSupCL=100))
  for (model in c(if (lists <= 8) paste0("[", paste(1:lists, collapse=","), "]"),
                  if (lists == 4) "[12,13,14]", if (lists == 5) "[123,45]"))
    named(model, Rcapture::closedpCI.t(x, TRUE, mX=model, h=h, fmaxSupCL=100))
}
if (lists <= 4) {
  r <- Rcapture::closedpMS.t(x, TRUE)$results
  put("all", rownames(r), "none", r[, "abundance"], r[, "AIC"], r[, "BIC"])
}
if (lists <= 8)
  put("stepwise", "", "none", SparseMSE::estimatepopulation.0(x)$estimate["point est."], NA, NA)
"""


def described(fit: se.LogLinearFit) -> str:
    return "{:,.0f} ({:,.0f} to {:,.0f})".format(fit.estimate, *fit.limits(0.95))


def has_peers() -> bool:
    probe = ["Rscript", "-e", "library(SparseMSE)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def beside_peers(path: Path) -> pd.DataFrame:
    """A row for each fit, with the relative gap in the estimate and in two more figures."""
    table = pd.read_csv(path).drop(columns=["length", "fat"], errors="ignore")
    table = table.loc[:, table.any()]
    with TemporaryDirectory() as folder:
        table.to_csv(lists := Path(folder) / "lists.csv", index=False)
        (script := Path(folder) / "peers.R").write_text(PEERS)
        done = subprocess.run(["Rscript", script, lists], capture_output=True, check=True)
    data, rows = se.annotate(table), []
    for _, kind, model, curve, *theirs in pd.read_csv(
        StringIO(done.stdout.decode()), header=None
    ).itertuples():
        try:
            ours = _ours(data, kind, model, curve)
        except se.InputError:
            ours = [np.nan] * 3
        gaps = np.abs(np.divide(ours, theirs) - 1)
        rows.append((kind, path.stem, model, curve, gaps[0], gaps[1:].max(), ours, theirs))
    return pd.DataFrame(
        rows, columns=["kind", "table", "model", "curve", "total", "rest", "ours", "theirs"]
    )


def _ours(data: se.Annotations, kind: str, model: str, curve: str) -> list[float]:
    if kind == "stepwise":
        return [se.log_linear(data, select="stepwise").estimate, np.nan, np.nan]
    fit = se.log_linear(data, model, heterogeneity=curve)
    if kind == "named":
        return [fit.estimate, *fit.limits(0.95)]
    return fit.models.iloc[0][["estimate", "aic", "bic"]].tolist()


def run(data: Path) -> Figures:
    """The published figures, the default on the known totals, and the largest gaps to the peers."""
    folder, figures = data / "capture", Figures()
    for title, (name, options) in PUBLISHED.items():
        fit = se.log_linear(folder / f"{name}.csv", **options)
        figures[title] = f"{fit.model}: {described(fit)}"
    for name, truth in KNOWN.items():
        figures[f"{name}, known to be {truth}"] = described(se.log_linear(folder / f"{name}.csv"))
    if not has_peers():
        return figures | {"Rcapture and SparseMSE": "not installed, so not compared"}
    rows = pd.concat(beside_peers(folder / f"{name}.csv") for name in COMPARED)
    for kind, part in rows.groupby("kind"):
        figures[f"{kind}: fits"] = len(part)
        figures[f"{kind}: without an estimate here"] = part.total.isna().sum()
        figures[f"{kind}: largest relative gap in the total"] = part.total.max()
        figures[f"{kind}: limits, or AIC and BIC, off by over 0.1%"] = (part.rest > 1e-3).sum()
    for row in rows[(rows.rest > 1e-3) | (rows.total > 1e-3)].itertuples():
        figures[f"{row.table}, {row.model}, {row.curve}"] = (
            f"{np.round(row.ours, 1)} against {np.round(row.theirs, 1)}"
        )
    return figures


if __name__ == "__main__":
    main(run)
