import pytest

from synestimate.text.language.negation import CUES, is_negated
from synestimate.text.ner.tokens import TOKEN_OR_LINE_END

DENIED = """There was no X
He denies fever, severe headache or X
without clinical evidence of X
She did not have X
She didn't show X
neither fever nor X
non-X patients
X was ruled out
X and fever were not observed
X-free survival
X: absent
No evidence for X"""
AFFIRMED = """No fever, but X
no difference in X
with or without X
not only X
absence of reflexes, tremor and X
less nausea without increasing X
Mice lacking the gene developed X
Patients without mutations had X
X was not treated
(no fever) and X
Patient no. 3 and X
Patients with X were excluded from the trial"""


def judged(sentence):
    before, after = (TOKEN_OR_LINE_END.findall(each.lower()) for each in sentence.split("X"))
    return not CUES.isdisjoint([*before, *after]) and is_negated(before, after)


@pytest.mark.parametrize("sentence", [*DENIED.split("\n"), *AFFIRMED.split("\n")])
def test_what_a_sentence_denies(sentence):
    assert judged(sentence) == (sentence in DENIED.split("\n"))
