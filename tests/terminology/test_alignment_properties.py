"""Random terminologies and mapping sets, with every kind of link and of loss."""

import random
from typing import NamedTuple

import pytest

from synestimate.terminology.identifiers import OBO

BASES = {"Aa": f"{OBO}Aa_", "B_X": f"{OBO}B_X_", "c": "http://c.example/id/", "HUB": "http://h/"}
SOURCES, SIZE = list(BASES)[:3], 14


class World(NamedTuple):
    entries: dict[str, list[tuple[int, str, bool, list[str]]]]
    mappings: list[tuple[str, str, str, str]]
    options: dict


def make_world(seed):
    rng = random.Random(seed)

    def near(prefix, number):
        return f"{prefix}:{number if rng.random() < 0.8 else rng.randrange(SIZE)}"

    entries = {
        source: [
            (n, near("name", n), rng.random() < 0.15, [near(rng.choice(SOURCES), n)])
            for n in range(SIZE)
        ]
        for source in SOURCES
    }
    mappings = []
    for _ in range(30):
        n, (one, other) = rng.randrange(SIZE), rng.sample(list(BASES), 2)
        predicate = rng.choice(["exact"] * 8 + ["broad"])
        modifier = rng.choice([""] * 6 + ["Not"])
        mappings.append((near(one, n), f"skos:{predicate}Match", near(other, n), modifier))
    options = {"align": rng.choice(["auto", "labels"]), "unaligned": rng.choice([None, "drop"])}
    return World(entries, mappings if seed % 3 else [], options)


def write_world(world, folder, rng=None):
    """With `rng`, in any order, either direction, and with any identifier as an IRI."""

    def mixed(items):
        return rng.sample(items, len(items)) if rng else items

    def spelt(curie):
        prefix, local = curie.split(":")
        return BASES[prefix] + local if rng and rng.random() < 0.5 else curie

    folder.mkdir()
    for source, entries in world.entries.items():
        stanzas = [
            f"[Term]\nid: {spelt(f'{source}:{n}')}\nname: {name}\nis_obsolete: {str(old).lower()}\n"
            + f'synonym: "{source} {n}" EXACT []\n' * (n % 4 > 0)
            + "".join(f"xref: {spelt(xref)}\n" for xref in xrefs)
            for n, name, old, xrefs in mixed(entries)
        ]
        head = f"format-version: 1.4\nidspace: c {BASES['c']}\n"
        (folder / f"{source}.obo").write_text(head + "".join(stanzas))
    head = f"#curie_map: {BASES}\nsubject_id\tpredicate_id\tobject_id\tpredicate_modifier\n"
    lines = []
    for one, predicate, other, modifier in mixed(world.mappings):
        one, other = mixed([spelt(one), spelt(other)])
        lines.append(f"{one}\t{predicate}\t{other}\t{modifier}\n")
    mappings = [folder / f"m{half}.tsv" for half in range(2 if lines else 0)]
    for half, path in enumerate(mappings):
        path.write_text(head + "".join(lines[half::2]))
    return mixed([folder / f"{source}.obo" for source in SOURCES]), mixed(mappings)


def outcome(terms):
    groups = {}
    for concept, *row in terms[["concept", "iri", "term", "route"]].to_numpy().tolist():
        groups.setdefault(concept, set()).add(tuple(row))
    return set(map(frozenset, groups.values()))


@pytest.mark.parametrize("seed", [*range(5), 49])
def test_order_and_spelling_change_nothing_and_no_entry_is_lost(seed, tmp_path, read):
    world = make_world(seed)
    paths, mappings = write_world(world, tmp_path / "plain")
    terms, log = read(paths, mappings=mappings, **world.options)
    paths, mappings = write_world(world, tmp_path / "mixed", random.Random(seed))
    again, log_again = read(paths, mappings=mappings, **world.options)
    assert outcome(again) == outcome(terms)
    assert log_again.accounts == log.accounts
    assert terms.groupby("concept")["source"].nunique().max() > 1

    for source, entries in world.entries.items():
        own, account = terms[terms["source"] == source], dict(log.accounts[source])
        assert account.pop("entries") == sum(account.values()) == SIZE
        dropped = sum(n for fate, n in account.items() if fate.startswith("dropped"))
        assert own["iri"].nunique() + dropped == SIZE
        assert account.get("dropped: obsolete", 0) == sum(old for _, _, old, _ in entries)
        assert len(own) + log.dropped[source] == sum(1 + (n % 4 > 0) for n in range(SIZE))

    concept_of = dict(zip(terms["source_id"], terms["concept"], strict=True))
    for one, predicate, other, modifier in world.mappings:
        if modifier and predicate == "skos:exactMatch":
            assert concept_of.get(one, 1) != concept_of.get(other, 2)
