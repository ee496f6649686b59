"""The name of a design matrix's column, such as `C(stage)[T.2]:np.log(bili)`, read as a term.

The name is parsed and never run. What is read here is only a proposal: `import_model` then checks the whole
model against the library's own predictions.
"""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

_CONSTANTS = ("Intercept", "const")
_WITH_LEVEL = re.compile(r"(.+?)\[(?:T\.)?([^\[\]]*|[\[(].*[\])])\]")
_COMPARISONS = {ast.Gt: "above", ast.GtE: "at_least", ast.Lt: "below", ast.LtE: "at_most"}
_OPPOSITES = {"above": "at_most", "at_least": "below", "below": "at_least", "at_most": "above"}
_LOG_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}


class Unreadable(ValueError):
    """A column that no term of a model file can stand for."""


@dataclass(frozen=True)
class Product:
    """`multiplier` times some factors of a model file, counted where each column has its level or bounds."""

    multiplier: float = 1.0
    factors: tuple[dict[str, Any], ...] = ()
    levels: Mapping[str, Any] = field(default_factory=dict)
    bounds: Mapping[str, dict[str, float]] = field(default_factory=dict)

    @property
    def is_number(self) -> bool:
        return not (self.factors or self.levels or self.bounds)

    def times(self, other: "Product") -> "Product":
        if {*self.levels, *self.bounds} & {*other.levels, *other.bounds}:
            raise Unreadable
        return Product(
            self.multiplier * other.multiplier,
            self.factors + other.factors,
            {**self.levels, **other.levels},
            {**self.bounds, **other.bounds},
        )

    def plus(self, number: float) -> "Product":
        factor = self._only_factor()
        minus = factor.get("minus", 0) - number / self.multiplier
        return replace(self, factors=(factor | {"minus": minus},))

    def transformed(self, **form: Any) -> "Product":
        """The logarithm or a power of what is so far a rising straight line."""
        factor = self._only_factor()
        if "form" in factor or self.multiplier < 0:
            raise Unreadable
        inside = {"offset": 0.0 - factor.get("minus", 0), "scale": 1 / self.multiplier, "minus": 0}
        return Product(factors=(factor | inside | form,))

    def to_the(self, power: float) -> "Product":
        return self if power == 1 else self.transformed(form="power", power=power)

    def column(self) -> str:
        """The column that this is, unchanged."""
        factor = self._only_factor()
        if self.multiplier != 1 or len(factor) > 1:
            raise Unreadable
        return factor["input"]

    def number(self) -> float:
        if not self.is_number:
            raise Unreadable
        return self.multiplier

    def _only_factor(self) -> dict[str, Any]:
        if len(self.factors) != 1 or self.levels or self.bounds or not self.multiplier:
            raise Unreadable
        return self.factors[0]


def read_column(name: str, data: pd.DataFrame, sd_ddof: int = 1) -> Product:
    """The term for one column. `sd_ddof` is that of the standard deviation in the formula's `scale`."""
    if name in _CONSTANTS and (name not in data or data[name].eq(1).all()):
        return Product()
    if name in data:
        return Product(factors=({"input": name},))
    if dummy := _dummy(name, data):
        return dummy
    product = Product()
    for piece in _pieces(name):
        product = product.times(_Reader(data, sd_ddof).piece(piece))
    return product


def _dummy(name: str, data: pd.DataFrame) -> Product | None:
    """A level, as scikit-survival's encoder names it (`stage=II`) or pandas does (`stage_II`)."""
    for column in data.columns:
        if name.startswith((f"{column}=", f"{column}_")):
            try:
                return Product(levels={column: _level(data[column], name[len(column) + 1 :])})
            except Unreadable:
                continue
    return None


def _level(column: pd.Series, text: str) -> Any:
    for value in column.dropna().unique().tolist():
        if str(value) == text:
            return value
    raise Unreadable


def _pieces(name: str) -> list[str]:
    """The parts of an interaction: what lies between colons outside any bracket."""
    pieces, depth = [""], 0
    for letter in name:
        depth += (letter in "([{") - (letter in ")]}")
        if letter == ":" and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += letter
    return pieces


class _Reader:
    def __init__(self, data: pd.DataFrame, sd_ddof: int) -> None:
        self._data, self._sd_ddof = data, sd_ddof

    def piece(self, text: str) -> Product:
        with_level = _WITH_LEVEL.fullmatch(text)
        if text in self._data or not with_level:
            return self._expression(text)
        inner, level = self._expression(with_level[1]), with_level[2]
        if inner.factors:
            return Product(levels={inner.column(): _level(self._data[inner.column()], level)})
        if level == "True":
            return inner
        if level != "False" or inner.levels or len(inner.bounds) != 1:
            raise Unreadable
        ((column, bounds),) = inner.bounds.items()
        return Product(bounds={column: {_OPPOSITES[side]: cut for side, cut in bounds.items()}})

    def _expression(self, text: str) -> Product:
        if text in self._data:
            return self._named(text)
        try:
            tree = ast.parse(re.sub(r"`([^`]*)`", lambda quoted: f"Q({quoted[1]!r})", text), mode="eval")
        except SyntaxError:
            raise Unreadable from None
        return self._read(tree.body)

    def _named(self, name: object) -> Product:
        if name not in self._data:
            raise Unreadable
        return Product(factors=({"input": name},))

    def _read(self, node: ast.expr) -> Product:
        match node:
            case ast.Name(id=name) | ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=name)]):
                return self._named(name)
            case ast.Constant(value=int(number) | float(number)):
                return Product(float(number))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._read(operand).times(Product(-1))
            case ast.BinOp(left=left, op=operator, right=right):
                return _combined(self._read(left), operator, self._read(right))
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(value=level)]):
                return Product(levels={self._read(left).column(): level})
            case ast.Compare(left=left, ops=[operator], comparators=[cut]) if type(operator) in _COMPARISONS:
                side = _COMPARISONS[type(operator)]
                return Product(bounds={self._read(left).column(): {side: self._read(cut).number()}})
            case ast.Call(func=ast.Name(id=function) | ast.Attribute(attr=function), args=[first, *others]):
                return self._called(function, self._read(first), others)
        raise Unreadable

    def _called(self, function: str, argument: Product, others: list[ast.expr]) -> Product:
        if function in ("I", "C"):
            return argument
        if function in _LOG_BASES:
            return argument.transformed(form="log").times(Product(1 / math.log(_LOG_BASES[function])))
        if function == "log1p":
            return argument.plus(1).transformed(form="log")
        if function in ("sqrt", "square"):
            return argument.to_the(0.5 if function == "sqrt" else 2)
        if function == "power" and len(others) == 1:
            return argument.to_the(self._read(others[0]).number())
        if function == "minimum" and len(others) == 1:
            return Product(factors=({"input": argument.column(), "cap": self._read(others[0]).number()},))
        if function in ("center", "scale", "standardize"):
            values = self._data[argument.column()]
            centred = argument.plus(-float(values.mean()))
            ddof = 0 if function == "standardize" else self._sd_ddof
            return centred if function == "center" else centred.times(Product(1 / values.std(ddof=ddof)))
        raise Unreadable


def _combined(left: Product, operator: ast.operator, right: Product) -> Product:
    match operator:
        case ast.Mult():
            return left.times(right)
        case ast.Div() if right.is_number and right.multiplier:
            return left.times(Product(1 / right.multiplier))
        case ast.Div():
            return left.times(right.to_the(-1))
        case ast.Pow():
            return left.to_the(right.number())
        case ast.Add() if left.is_number:
            return right.plus(left.multiplier)
        case ast.Add():
            return left.plus(right.number())
        case ast.Sub():
            return left.plus(-right.number())
    raise Unreadable
