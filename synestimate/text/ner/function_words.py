"""English words that are no name by themselves, and that end a noun phrase."""

_WORDS = """
a about above across after against all along also although am among an and another any are around as
at be because been before being below between both but by can could did do does due during each
either for from further had has have having he her here his how however i if in including into is it
its may might more most must neither no nor not of on only onto or other our over per several she
should since so some such than that the their them then there therefore these they this those though
through thus to toward towards under until upon us using versus very via vs was we were what when
where whereas whether which while who whom whose why will with within without would yet
"""

FUNCTION_WORDS = frozenset(_WORDS.split())


def is_content(form: str) -> bool:
    """Capitals make a name of a function word: WAS is a gene."""
    shouted = len(form) > 1 and form.isupper()
    return form[0].isalnum() and (shouted or form.lower() not in FUNCTION_WORDS)
