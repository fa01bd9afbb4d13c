"""Formulas of covariates. `formulaic` parses them, but nothing in one is ever run as Python."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_FORMULA_CHARACTERS, check_limit

# What a formula may name besides columns.
LIST, SEEN_BEFORE = "list", "seen_before"
# Products of such numbers, and their squares, are still finite.
LARGEST = 1e50
_EXAMPLE = 'such as "~ sex + log(weight)"'
_QUOTED = re.compile(r"`([^`]*)`")
_AS_CATEGORIES = ("C", "factor")
_MOST_DEGREES, _HIGHEST_POWER = 10, 4
_OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.Pow: operator.pow},
    ast.USub: operator.neg,
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
}
_ELEMENTWISE = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
_FUNCTIONS = (*_ELEMENTWISE, "I", "C", "center", "scale", "poly", "bs")


@dataclass(frozen=True)
class Formula:
    """Each list's own effect is implied, as the intercept is, unless it says `- list`.

    Attributes:
        terms: the factors of each term, without those two.
        trees: each factor's expression.
    """

    text: str
    terms: tuple[tuple[str, ...], ...]
    trees: dict[str, ast.expr]
    list_effects: bool

    @property
    def columns(self) -> list[str]:
        names = (name for tree in self.trees.values() for name in _names(tree))
        return [name for name in dict.fromkeys(names) if name not in (LIST, SEEN_BEFORE)]

    @property
    def categorical(self) -> set[str]:
        """The columns that are said to be so, whatever they hold."""
        calls = (tree for tree in self.trees.values() if isinstance(tree, ast.Call))
        said = (call.args[0] for call in calls if _function(call) == "C")
        return {each.id for each in said if isinstance(each, ast.Name)}

    def factors(self, values: pd.DataFrame, counts: np.ndarray) -> dict[str, Any]:
        """The factors' values, where each row stands for `counts` items."""
        found = {}
        for text, tree in self.trees.items():
            if text not in (LIST, SEEN_BEFORE):
                with np.errstate(all="ignore"):
                    found[text] = _evaluate(tree, values, counts, text)
        return found


def parse(text: Any) -> Formula:
    import formulaic
    from formulaic.errors import FormulaicError

    if not isinstance(text, str):
        raise InputError(f"covariates must be a formula, {_EXAMPLE}, not {text!r}.")
    check_limit(len(text), MAX_FORMULA_CHARACTERS, "characters in the formula")
    right = text.strip().removeprefix("~").strip()
    # R's users write powers with ^, which inside a function Python would take for something else.
    parts = re.split(r"(`[^`]*`)", right.replace("as.factor(", "factor("))
    spelt = "".join(part if part[:1] == "`" else part.replace("^", "**") for part in parts)
    if not right or re.search(r"[~|]|(?<![\w.])\.(?![\w.])", _QUOTED.sub("_", spelt)):
        raise InputError(
            f"The formula {text!r} must name its columns after one ~ and have nothing before it, "
            f"{_EXAMPLE}."
        )
    # Each power of a sum multiplies the terms that the parser tries.
    powers = re.findall(r"\)\s*\*\*[\s(]*(\d+)", _QUOTED.sub("_", spelt))
    if prod(map(int, powers)) > _HIGHEST_POWER:
        raise InputError(f"In the formula {text!r} the powers of brackets are too high.")
    try:
        parsed: Any = formulaic.Formula(f"{LIST} + {spelt}")
    except (FormulaicError, SyntaxError, ValueError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        reason += " `Backticks` go round a name with spaces." * reason.startswith(
            "Missing operator"
        )
        raise InputError(f"The formula {text!r} cannot be read: {reason}") from None
    factors = {f.expr: f.eval_method.value for term in parsed for f in term.factors}
    terms = [tuple(f.expr for f in term.factors) for term in parsed if str(term) != "1"]
    if any(LIST in term and SEEN_BEFORE in term for term in terms):
        raise InputError(
            f"With {LIST}:{SEEN_BEFORE}, recaptures say nothing of first captures, so any total "
            "fits. Leave that term out."
        )
    trees = {name: _tree(name, factors[name]) for term in terms for name in term}
    own = tuple(term for term in terms if term != (LIST,))
    return Formula(f"~ {right}", own, trees, (LIST,) in terms)


def _tree(text: str, kind: str) -> ast.expr:
    if kind == "lookup":
        return ast.Name(text)
    names = {f"_quoted_{place}": name for place, name in enumerate(_QUOTED.findall(text))}
    keys = iter(names)
    tree = ast.parse(_QUOTED.sub(lambda _: next(keys), text), mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    _check(tree, text)
    if not set(_names(tree)) or {LIST, SEEN_BEFORE} & set(_names(tree)):
        raise InputError(f"In the formula, {text} must be made of the table's columns.")
    return tree


def _function(call: ast.Call) -> str:
    name = ast.unparse(call.func).removeprefix("np.")
    return "C" if name in _AS_CATEGORIES else name


def _operands(node: ast.AST) -> list[ast.expr] | None:
    """None for what a formula may not hold."""
    match node:
        case ast.Name():
            return []
        case ast.Constant(value):
            return [] if type(value) in (int, float) else None
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return [left, right] if type(op) in _OPERATORS else None
        case ast.UnaryOp(ast.USub(), operand):
            return [operand]
        case ast.Call(args=[first, *rest], keywords=named) if _function(node) in _FUNCTIONS:
            sized = _function(node) in ("poly", "bs")
            known = all(each.arg in ("degree", "df") for each in named)
            sizes = [*rest, *(each.value for each in named)]
            plain = known and all(isinstance(size, ast.Constant) for size in sizes)
            return [first] if plain and len(sizes) == sized else None
    return None


def _check(node: ast.expr, text: str) -> None:
    if (operands := _operands(node)) is None:
        raise InputError(
            f"A formula cannot hold {text}. It may have columns, numbers, arithmetic, < and >; "
            f"{', '.join(_FUNCTIONS[:-2])} of one value; poly(x, DEGREE) and bs(x, df=N). Put "
            "`backticks` round a name that has spaces or dots."
        )
    for operand in operands:
        _check(operand, text)


def _names(node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    for operand in _operands(node) or ():
        yield from _names(operand)


def _evaluate(node: ast.expr, values: pd.DataFrame, counts: np.ndarray, text: str) -> Any:
    inner = partial(_evaluate, values=values, counts=counts, text=text)
    operands = list(map(inner, _operands(node) or ()))
    match node:
        case ast.Name(name):
            return values[name]
        case ast.Constant(number):
            return pd.Series(float(repr(number)), values.index)
        case ast.Call() if _function(node) == "C" and isinstance(operands[0], pd.Series):
            return operands[0].astype("category")
    if not all(isinstance(x, pd.Series) and x.dtype.kind in "bf" for x in operands):
        raise InputError(f"In the formula, {text} needs numbers, and is given categories.")
    numbers = [x.astype(float) for x in operands]
    if isinstance(node, ast.Call):
        result = _call(node, numbers[0], counts, text)
    else:
        op = node.ops[0] if isinstance(node, ast.Compare) else node.op  # type: ignore[attr-defined]
        result = _OPERATORS[type(op)](*numbers).astype(float)
    if (wrong := ~(pd.DataFrame(result).abs() < LARGEST).all(axis=1)).any():
        where = values.loc[wrong.idxmax(), list(dict.fromkeys(_names(node)))]
        said = ", ".join(f"{name} is {value:g}" for name, value in where.items())
        raise InputError(f"In the formula, {text} has no finite value{said and ' where ' + said}.")
    return result


def _call(call: ast.Call, x: pd.Series, counts: np.ndarray, text: str) -> Any:
    from formulaic.transforms import basis_spline, poly

    name, centred = _function(call), x - np.average(x, weights=counts)
    if name in _ELEMENTWISE:
        return getattr(np, name)(x)
    if name in ("I", "center"):
        return x if name == "I" else centred
    if name == "scale":
        return centred / np.sqrt(counts @ centred**2 / (counts.sum() - 1))
    given = ast.literal_eval([*call.args[1:], *(each.value for each in call.keywords)][0])
    size = whole(f"The number in {text}", given, 1 if name == "poly" else 3, _MOST_DEGREES)
    if x.nunique() <= size:
        raise InputError(f"{text} needs over {size} different values, and has {x.nunique()}.")
    columns = poly(x, size).T if name == "poly" else basis_spline(x, df=size).values()
    return {place: pd.Series(np.asarray(each), x.index) for place, each in enumerate(columns, 1)}
