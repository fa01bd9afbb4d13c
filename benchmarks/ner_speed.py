"""Tagging speed on one core, against bare CRFsuite taggers that have the same six classes."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite
from threadpoolctl import threadpool_limits

from benchmarks import ner_data
from benchmarks.harness import Figures, main, timed
from synestimate.text import ner
from synestimate.text.corpora.classes import classes_of
from synestimate.text.ner.labels import BEGIN, PARTS, SINGLE, annotate, labels_of

Describe = Callable[[list[str]], list[list[str]]]

_TOKEN, _SENTENCE_END = re.compile(r"\w+|\S"), re.compile(r"(?<=[.!?]) +(?=[A-Z])")
_REPEATS = 5


def words_alone(words: list[str]) -> list[list[str]]:
    """The word and its two neighbours."""
    padded = ["", *(word.lower() for word in words), ""]
    triples = zip(padded, padded[1:], padded[2:], strict=False)
    return [[f"-1={before}", f"0={word}", f"1={after}"] for before, word, after in triples]


def word_features(words: list[str]) -> list[list[str]]:
    """Also the word's ends and its case."""
    return [
        [*own, f"p={w[:3]}", f"s={w[-3:]}", f"c={w.isupper()}{w.istitle()}{w.isdigit()}"]
        for own, w in zip(words_alone(words), words, strict=True)
    ]


def crfsuite(
    documents: Sequence[ner.Document], describe: Describe, path: Path
) -> Callable[[Sequence[str]], object]:
    """A tagger from text to BIO labels. Unlike ours it finds no offsets, mentions or scores."""
    tokens, spans, _ = annotate(documents, classes_of(documents))
    words = [tokens.forms[form] for form in tokens.form_of]
    labels = [
        f"{'B' if (n - 1) % PARTS + 1 in (BEGIN, SINGLE) else 'I'}-{(n - 1) // PARTS}" if n else "O"
        for n in labels_of(spans, tokens.bounds)
    ]
    trainer = pycrfsuite.Trainer(params={"max_iterations": 30}, verbose=False)
    for start, end in zip(tokens.bounds, tokens.bounds[1:], strict=False):
        trainer.append(describe(words[start:end]), labels[start:end])
    trainer.train(str(path))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return lambda texts: [
        [tagger.tag(describe(_TOKEN.findall(sentence))) for sentence in _SENTENCE_END.split(text)]
        for text in texts
    ]


def speeds(corpora: Path, tagger: ner.Tagger) -> Figures:
    files = [corpora / name for name in (*ner_data.NCBI.values(), *ner_data.BIORED.values())]
    texts = [passage.text for passage in ner.read_passages(files)]
    documents = ner_data.phenominer(corpora).documents
    with TemporaryDirectory() as folder, threadpool_limits(1):
        taggers = {
            "ours": tagger.tag_all,
            "CRFsuite, word features": crfsuite(documents, word_features, Path(folder, "a")),
            "CRFsuite, three words alone": crfsuite(documents, words_alone, Path(folder, "b")),
        }
        rates = dict.fromkeys(taggers, 0.0)
        for name, tag in [*taggers.items()] * _REPEATS:
            with timed() as elapsed:
                tag(texts)
            rates[name] = max(rates[name], len(texts) / elapsed.cpu)
        with timed() as singly:
            for text in texts[:300]:
                tagger.tag(text)
    return {
        "abstracts": len(texts),
        **{f"abstracts per CPU second: {name}": round(rate) for name, rate in rates.items()},
        "abstracts per CPU second: ours, one a call": round(300 / singly.cpu),
        **{
            f"our speed over {name}": round(rates["ours"] / rates[name], 2) for name in [*rates][1:]
        },
    }


def run(data: Path) -> Figures:
    """Tagging speed on one core, against bare CRFsuite taggers."""
    corpora = data / "corpora"
    return speeds(corpora, ner.train(ner_data.phenominer(corpora), ner_data.resources(corpora)))


if __name__ == "__main__":
    main(run)
