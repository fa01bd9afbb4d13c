from synestimate.text.corpora.documents import Document, Mention
from synestimate.text.queries import queries_of


def test_mentions_define_short_forms_that_the_letters_alone_do_not():
    body = "Myotonic dystrophy (DM), hereditary hemochromatosis (HH), phenylketonuria, PKU, XY"
    names = ["Myotonic dystrophy", "DM", "hereditary hemochromatosis", "HH", "phenylketonuria"]
    mentions = [
        Mention(n, ((body.index(n), body.index(n) + len(n)),)) for n in [*names, "PKU", "XY"]
    ]
    spelt = {query.written: query.text for query in queries_of(Document("1", body, mentions))}
    assert [spelt[short] for short in ("DM", "HH", "PKU", "XY")] == [*names[::2], "XY"]
