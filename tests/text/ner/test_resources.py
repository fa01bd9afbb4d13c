import pytest

from synestimate import InputError
from synestimate.text import ner


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.txt", "\ufeffTerm\r\n\r\ncyst, renal\r\n NA \r\n"),
        ("d.csv", 'My list\n\nID;Name;Synonyms\n1;"cyst, renal";NA\n'),
        ("d.obo", '[Term]\nid: X:1\nname: cyst, renal\nsynonym: "NA" EXACT []\n'),
    ],
)
def test_dictionaries_as_people_save_them(tmp_path, name, content):
    dictionary = ner.read_dictionary("disease", saved(tmp_path / name, content))
    assert sorted(dictionary.terms) == ["NA", "cyst, renal"]


@pytest.mark.parametrize(("name", "content"), [("a.csv", "NOD2\nFLG\n"), ("a.txt", "A\nB\tC\n")])
def test_a_list_that_was_taken_for_a_table_gets_the_remedy(tmp_path, name, content):
    with pytest.raises(InputError, match=r"a \.txt file without tabs") as raised:
        ner.read_dictionary("gene", saved(tmp_path / name, content))
    assert "--column" not in str(raised.value)
