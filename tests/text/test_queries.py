import pytest

from synestimate import InputError
from synestimate.terminology.log import Log
from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.queries import queries_of, read_mentions


def test_mentions_define_short_forms_that_the_letters_alone_do_not():
    body = "Myotonic dystrophy (DM), hereditary hemochromatosis (HH), phenylketonuria, PKU, XY"
    names = ["Myotonic dystrophy", "DM", "hereditary hemochromatosis", "HH", "phenylketonuria"]
    mentions = [
        Mention(n, ((body.index(n), body.index(n) + len(n)),)) for n in [*names, "PKU", "XY"]
    ]
    spelt = {query.written: query.text for query in queries_of(Document("1", body, mentions))}
    assert [spelt[short] for short in ("DM", "HH", "PKU", "XY")] == [*names[::2], "XY"]


def test_wrong_offsets_do_not_lose_a_short_form():
    mentions = (Mention("myotonic dystrophy", ((6, 24),)), Mention("DM", ((26, 28),)))
    queries = queries_of(Document("1", "In myotonic dystrophy (DM).", mentions))
    assert queries[1].text == "myotonic dystrophy"


@pytest.mark.parametrize(
    "content",
    ["```text\ngout\nflu\n```\n", "```csv\nmention,n\ngout,1\nflu,2\n```", "~~~\ngout\nflu\n~~~"],
)
def test_a_markdown_fence_is_no_mention(tmp_path, content):
    (path := tmp_path / "m.txt").write_text(content)
    assert [each.text for each in read_mentions(path, "utf-8", Log()).values()] == ["gout", "flu"]


@pytest.mark.parametrize(
    ("name", "content"), [("m.txt", "gout\t3\nflu\t1"), ("m.json", '["gout"]')]
)
def test_columns_and_json_are_not_taken_for_mentions(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="header"):
        read_mentions(path, "utf-8", Log())
