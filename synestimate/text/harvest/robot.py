"""The proposals as a ROBOT template."""

import pandas as pd

from synestimate.terminology.formats import robot
from synestimate.text.lexicon import Lexicon


def robot_template(proposals: pd.DataFrame, lexicon: Lexicon) -> pd.DataFrame:
    own = (lexicon.own_identifiers.get(each, each) for each in proposals["concept"])
    rows = proposals.round({"score": 3}).assign(concept=list(map(robot.short_if_obo, own)))
    return robot.robot_template(rows, ["name"], ["score", "frequency", "example"])
