"""Run the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys
from argparse import Namespace

from benchmarks.harness import data_parser

NAMES = (
    "fitting",
    "report",
    "sweeps",
    "svi",
    "sampling",
    "whitening",
    "agreement",
    "lcmcr",
    "capture",
    "capture_prior",
    "covariates",
    "covariates_coverage",
    "log_linear",
    "log_linear_coverage",
    "strata",
    "answer",
    "audit",
    "gaps",
    "known_answers",
    "undocumented",
    "reading",
    "refusals",
    "obo",
    "cleaning",
    "umls",
    "redundancy",
    "normalising",
    "ablation",
    "similarity",
    "ner_settings",
    "ner_paper",
    "ner_corpora",
    "ner_speed",
    "linking",
    "harvest",
)


def parse(words: list[str]) -> Namespace:
    parser = data_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    arguments = parser.parse_args(words)
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    arguments.names = arguments.names or NAMES
    return arguments


if __name__ == "__main__":
    arguments, failed = parse(sys.argv[1:]), []
    for name in arguments.names:
        print(f"\n== {name}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", "--data", arguments.data]
        failed += [name] if subprocess.run(command).returncode else []
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
