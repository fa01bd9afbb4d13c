import gzip
from textwrap import dedent

import pytest


@pytest.fixture(params=["plain", "gzipped"])
def write(request, tmp_path):
    """Save text under a name; every test that uses this also runs on the gzipped file."""

    def save(name, text, encoding="utf-8"):
        content = dedent(text).encode(encoding)
        gzipped = request.param == "gzipped"
        path = tmp_path / (f"{name}.gz" if gzipped else name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(content) if gzipped else content)
        return path

    return save


@pytest.fixture
def read():
    """Read as `read_terminology` does, returning the terms and the log."""
    from synestimate.terminology.log import Log
    from synestimate.terminology.options import reading_options
    from synestimate.terminology.reading import read_terms

    def run(paths, **options):
        log = Log()
        return read_terms(paths, reading_options(options), log), log

    return run
