"""What mypy must tell a user of the installed wheel. An ignore that is not needed is an error."""

from typing import assert_type

import pandas as pd

import synestimate as se
from synestimate import text

se.fitt("terms.csv")  # type: ignore[attr-defined]
text.normalise  # type: ignore[attr-defined]  # noqa: B018
se.fit("terms.csv", levl=0.9)  # type: ignore[call-overload]
se.fit("terms.csv", level="high")  # type: ignore[call-overload]
se.assess("terms.csv", model="two_stage")  # type: ignore[call-arg]
assert_type(se.__version__, str)
wrong: int = se.fit("terms.csv").summary()  # type: ignore[assignment]

assert_type(se.fit("terms.csv", clean="biomedical", level=0.9), se.Fit)
assert_type(se.fit("terms.csv", strata="region"), se.StratifiedFit)
assert_type(se.fit("terms.csv").summary(), pd.DataFrame)
assert_type(text.read_lexicon("terms.csv"), text.Lexicon)
