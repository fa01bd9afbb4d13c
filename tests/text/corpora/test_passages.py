from synestimate.text.corpora.passages import passages_of


def test_passages_do_not_depend_on_how_a_text_arrives():
    text = "One sentence. " * 40_000
    chunks = [text[start : start + 70_001] for start in range(0, len(text), 70_001)]
    parts = list(passages_of("a", chunks))
    assert parts == list(passages_of("a", [text]))
    assert "".join(part.text for part in parts) == text
    assert len(parts) == 3
