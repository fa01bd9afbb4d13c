"""Reading and writing models: Rcapture's [12,3] and Mh, or the lists' names."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_PARAMETERS, check_limit
from synestimate._base.notices import some
from synestimate.annotations.compressed import Annotations
from synestimate.classical.log_linear.cells import check_lists
from synestimate.classical.log_linear.structure import (
    Column,
    Curve,
    Structure,
    Term,
    hierarchy,
    members,
    terms_of_order,
)

_KINDS = ("none", "chao", "poisson", "darroch", "gamma")
_THETAS = {"poisson": (2.0, 1.01, 10), "gamma": (3.5, 0.01, 100)}
_CURVE = r"(none|chao|darroch)|(poisson|gamma) ?(\d+(?:\.\d*)?)?"
_WORDS = r"m0|mh|mt|mth|independence|pairs|saturated"
_WHOLE = re.compile(rf"(?P<model>\[.*\]|{_WORDS})(?: +(?P<curve>[a-z].*?)(?: \(lb\))?)?", re.I)
_TERM = re.compile(r"(?:\([^()]*\)|[^,+])+")
_POWER = re.compile(r"(?:\.|\((?P<lists>.*)\))(?: *\^ *(?P<order>[1-9]\d?))?")
_FORMS = 'such as "[12,13,4]", "A*B + A*C", "(A+B+C)^2", "M0", "Mt", "pairs" or "saturated"'
_ELSEWHERE = {
    **dict.fromkeys(
        ["mb", "mbh", "mtb"],
        'For a behavioural response, use fit with the covariates "~ seen_before".',
    ),
    **dict.fromkeys(
        ["aic", "bic", "stepwise"], "That is a way to choose a model: give it as select."
    ),
}


def read_curves(given: Any, lists: int) -> tuple[Curve | None, ...]:
    """One kind of heterogeneity, several, or "all"."""
    curves: list[Curve | None] = []
    for name in (
        each.strip().casefold() for each in ",".join(as_names(given or "none")).split(",")
    ):
        for curve in map(_read_curve, _KINDS if name == "all" else [name]):
            if not (curve and curve.too_steep(lists)):
                curves.append(curve)
            elif name != "all":
                raise InputError(f"{curve} is too steep for {lists} lists. Use a θ nearer to 1.")
    return tuple(dict.fromkeys(curves)) or (None,)


def as_whole(text: str) -> str:
    """One model's text, as it may stand among several."""
    return text if _WHOLE.fullmatch(text.strip()) else f"[{text.strip().removeprefix('~')}]"


def _read_curve(name: str) -> Curve | None:
    if not (found := re.fullmatch(_CURVE, name)):
        raise InputError(
            f"heterogeneity must be {', '.join(_KINDS)} or all, not {name!r}. Poisson and gamma "
            "may end in their θ, as poisson2 and gamma3.5 do."
            + " The nearest to normal is darroch."
            * (name == "normal")
        )
    plain, kind, typed = found.groups()
    if plain:
        return None if plain == "none" else Curve(plain)
    default, least, most = _THETAS[kind]
    if not least <= (theta := float(typed or default)) <= most:
        raise InputError(f"The θ of {kind} heterogeneity must be from {least} to {most}.")
    return Curve(kind, theta)


@dataclass(frozen=True)
class Lists:
    """The lists' names and numbers. An empty list keeps its number, though it is left out."""

    names: tuple[str, ...]
    numbers: tuple[int, ...]

    @classmethod
    def of(cls, data: Annotations) -> "Lists":
        read = list(data.reading.index)
        read = read if set(data.sources) <= set(read) else list(data.sources)
        return cls(data.sources, tuple(read.index(name) + 1 for name in data.sources))

    def __str__(self) -> str:
        return some([f"{n} {name}" for n, name in zip(self.numbers, self.names, strict=True)], 20)

    def write(self, model: Structure) -> str:
        """As `read` takes it. From ten lists on, numbers are joined by *."""
        curve = model.heterogeneity
        if model.alike or not model.interactions:
            name = ("Mh" if curve else "M0") if model.alike else ("Mth" if curve else "Mt")
        else:
            terms = [[self.numbers[k] for k in members(term)] for term in model.maximal]
            alone = sorted(set(self.numbers).difference(*terms)) if self._digits else []
            parts = [("" if self._digits else "*").join(map(str, term)) for term in terms]
            name = f"[{','.join([*parts, *map(str, alone)])}]"
        return f"{name} {curve}" if curve else name

    def label(self, column: Column) -> str:
        if isinstance(column, Curve):
            return "each list" if column.kind == "alike" else str(column)
        return "*".join(self.names[k] for k in members(column)) or "intercept"

    def read(self, given: Any, curves: tuple[Curve | None, ...]) -> tuple[Structure, ...]:
        """One model or several, each with each kind of heterogeneity unless it names its own."""
        if isinstance(given, str):
            return self._read_text(given.strip(), curves)
        if not isinstance(given, Collection):
            raise InputError(f"model must be text {_FORMS}, not {given!r}.")
        if all(isinstance(each, Collection) and not isinstance(each, str) for each in given):
            return self._with_terms(map(self.term, given), curves)
        if not all(isinstance(each, str) and _WHOLE.fullmatch(each.strip()) for each in given):
            raise InputError(
                f'{list(given)!r} could be one model or several. Write one as "[A*B, A*C]" or '
                '[("A", "B"), ("A", "C")], and several each in its own brackets.'
            )
        return tuple(dict.fromkeys(model for each in given for model in self.read(each, curves)))

    def term(self, lists: Iterable[Any]) -> Term:
        places = [self._place(each) for each in lists]
        if len(set(places)) < len(places):
            twice = self.names[max(places, key=places.count)]
            raise InputError(f"The list {twice} is named twice in one term.")
        return sum(1 << place for place in places)

    @property
    def _digits(self) -> bool:
        return max(self.numbers) < 10

    def _read_text(self, text: str, curves: tuple[Curve | None, ...]) -> tuple[Structure, ...]:
        if (whole := _WHOLE.fullmatch(text)) and not self._starts_with_a_list(whole):
            text = whole["model"]
            if whole["curve"]:
                own = read_curves(whole["curve"], len(self.names))
                if curves not in (own, (None,)):
                    raise InputError(f"{whole[0]!r} names its heterogeneity; leave the other out.")
                curves = own
        count = len(self.names)
        match word := text.casefold():
            case "mh" | "mth" if curves == (None,):
                raise InputError(f"{text} needs a heterogeneity: {', '.join(_KINDS[1:])} or all.")
            case "m0" | "mh":
                return tuple(Structure(heterogeneity=curve, alike=True) for curve in curves)
            case "mt" | "mth" | "independence":
                return self._with_terms([], curves)
            case _ if (hint := _ELSEWHERE.get(word.strip("[]"))) and not self._named(
                word.strip("[]")
            ):
                raise InputError(hint)
            case "pairs" | "saturated":
                check_lists(len(self.names))
                order = 2 if word == "pairs" else count - 1
                return self._with_terms(terms_of_order(count, order), curves)
        parts = _TERM.findall(text.removeprefix("~").strip(" []").replace("][", ","))
        if not parts or text.count("[") != text.count("]"):
            raise InputError(f"model must be text {_FORMS}, not {text!r}.")
        return self._with_terms((x for part in parts for x in self._expand(part.strip())), curves)

    def _starts_with_a_list(self, whole: re.Match[str]) -> bool:
        """As "Mt Hope*clinic" may, which then names no heterogeneity."""
        return bool(whole["curve"] and self._named(re.split(r"[*:+,]", whole[0])[0].strip()))

    def _expand(self, text: str) -> list[Term]:
        """As in R, (A+B+C)^2 is every two of those lists, and a dot is all the lists."""
        if self._named(text) or not (power := _POWER.fullmatch(text)):
            return [self._read_term(text)]
        places = list(range(len(self.names)))
        if power["lists"] is not None:
            places = members(self.term(name.strip() for name in power["lists"].split("+")))
        order = min(int(power["order"] or 1), len(places))
        check_limit(comb(len(places), order), MAX_PARAMETERS, "parameters in the model")
        return [sum(1 << place for place in each) for each in combinations(places, order)]

    def _read_term(self, text: str) -> Term:
        if self._named(text):
            return self.term([text])
        if len(parts := re.split(r" *[*:] *", text)) > 1 or len(text) == 1:
            return self.term(parts)
        if text.isdecimal() and any(str(own) in text for own in self.numbers if own > 9):
            if text in ("10", "11", "20"):  # no two lists are written so
                return self.term([text])
            raise InputError(
                f"With {max(self.numbers)} lists, {text} is ambiguous. Join an interaction's lists "
                "with *, as in [1*2,1*12]. Every list has its own effect without being named."
            )
        letters = text.isdecimal() or all(map(self._named, text))
        return self.term(text if letters else [text])

    def _named(self, text: str) -> list[int]:
        exact = [k for k, name in enumerate(self.names) if name == text]
        return exact or [k for k, x in enumerate(self.names) if x.casefold() == text.casefold()]

    def _place(self, given: Any) -> int:
        named = self._named(text := str(given))
        # Rcapture's formulas call the lists c1, c2 and so on.
        number = text if named else text.removeprefix("c")
        numbered = [k for k, own in enumerate(self.numbers) if str(own) == number]
        found = set(named + numbered)
        if len(found) > 1:
            raise InputError(f"{text!r} could mean two lists, which are {self}. Rename them.")
        if not found:
            forms = f" A model is text {_FORMS}." * bool(re.search(r"[-()^~ ]", text))
            raise InputError(
                f"There is no list {text!r} with any items. The lists are {self}.{forms}"
            )
        return found.pop()

    def _with_terms(
        self, given: Iterable[Term], curves: tuple[Curve | None, ...]
    ) -> tuple[Structure, ...]:
        check_lists(len(self.names))
        terms = list(given)
        largest = max((term.bit_count() for term in terms), default=0)
        check_limit(1 << largest, MAX_PARAMETERS, "parameters in the model")
        interactions = hierarchy(terms)
        check_limit(len(interactions), MAX_PARAMETERS, "parameters in the model")
        return tuple(Structure(interactions, curve) for curve in curves)
