"""The output and pictures in the docs are what their code gives on the real example."""

import os
import shutil

import pytest

from scripts.fill_docs import fill, pages_that_show, stale
from scripts.pages import agree

PAGE = """\
```python
from matplotlib.figure import Figure

total = 1200
print("not shown")
```

```python
print(f"about {total:,} pairs")
figure = Figure(figsize=(2, 2))
figure.subplots().bar([0, 1], [total, 300])
figure.savefig("bars.png")
```

```output
```

![Bars](images/bars.png)

```python
raise SystemExit("nothing after the last picture runs")
```
"""


@pytest.mark.docs
@pytest.mark.parametrize(
    # The worked analysis takes minutes, so its code is only run on a small table.
    "page",
    [page for page in pages_that_show() if page.name != "workflow.md"],
    ids=lambda page: page.name,
)
def test_a_page_shows_what_its_code_gives(page, tmp_path, monkeypatch):
    if not (shutil.which("chromium") or os.environ.get("CI")):
        pytest.skip("Chromium is not on PATH")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    found = stale(page, tmp_path)
    assert not found, "\n".join([*found, "Run: ./run python -m scripts.fill_docs"])


def test_a_filled_page_is_fresh_until_its_code_changes(tmp_path):
    (page := tmp_path / "page.md").write_text(PAGE)
    (folder := tmp_path / "run").mkdir()
    fill(page, folder)
    filled = page.read_text()
    assert filled == PAGE.replace("```output\n", "```output\nabout 1,200 pairs\n")
    assert stale(page, folder) == []
    changed = filled.replace("total = 1200", "total = 100")
    page.write_text(changed)
    words, picture = stale(page, folder)
    assert "about 100 pairs" in words
    page.write_text(changed.replace("```output", "<!-- within 95% -->\n```output"))
    assert stale(page, folder) == [picture]


@pytest.mark.parametrize(
    ("shown", "fresh", "same"),
    [
        ("pairs  742,186", "pairs 732,265", True),
        ("at least 110,000.", "at least 120,000.", True),
        ("mean -0.01", "mean  0.00", True),
        ("pairs 742,186", "pairs 700,186", False),
        ("at least 100,000.", "at least 200,000.", False),
        ("ELBO -109.5", "ELBO 109.5", False),
        ("p 1.2e-05", "p 1.2e-04", False),
        ("about 12 pairs", "about 12 concepts", False),
        ("12 13", "12", False),
    ],
)
def test_only_small_differences_in_numbers_pass(shown, fresh, same):
    assert agree(shown, fresh) == same
