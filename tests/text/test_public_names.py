import inspect
import subprocess
import sys
from functools import cached_property

import pytest

from synestimate import text
from synestimate.text import harvest, ner


def has_own_docstring(thing):
    """Named tuples and dataclasses make one up from their fields."""
    return bool(thing.__doc__) and not thing.__doc__.startswith(
        f"{getattr(thing, '__name__', '')}("
    )


@pytest.mark.parametrize("module", [text, ner, harvest])
def test_every_public_function_class_and_method_has_a_docstring(module):
    exported = {name: getattr(module, name) for name in module.__all__}
    methods = {
        f"{name}.{attribute}": getattr(kind, attribute)
        for name, kind in exported.items()
        if inspect.isclass(kind)
        for attribute, member in vars(kind).items()
        if not attribute.startswith("_")
        and (
            inspect.isfunction(member)
            or isinstance(member, property | cached_property | classmethod)
        )
    }
    described = {name: each for name, each in exported.items() if callable(each)} | methods
    assert [name for name, each in described.items() if not has_own_docstring(each)] == []


def test_tagging_reading_and_similarity_need_no_extra():
    script = (
        "import sys; sys.modules['sparse_dot_topn'] = None; "
        "from synestimate.text import Normaliser, harvest, index_corpus, ner, read_corpus"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
