"""A step in words and numbers for the report, and its proof by the kernel."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from symbayes import budget
from symbayes.errors import SymbayesError
from symbayes.lint.algebra.atoms import CONSTANT, Grid, Moment, OfMatrix, Optimum, Total, Unknown
from symbayes.lint.algebra.comparing import Comparison, Step, compare
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Family
from symbayes.model.model import Model
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text
from symbayes.printing.names import GREEK

_WORK = 0.03
_WORDS = {"mean": "E", "var": "Var", "cov": "Cov", "trace": "tr", "det": "det"}
_TOTALS = {"sum": "∑", "product": "∏", "integral": "∫"}
_MOST_SHOWN = 8


def shown(term: Term) -> str:
    """A term in plain Unicode."""
    labels: list[str] = []

    def plain(part: Term) -> Term:
        if isinstance(part, Density) and type(part.dist.family) is not Family:
            part = Unknown(part.dist.family.name, (part.at, *part.dist.args))
        if not isinstance(part, Unknown | Moment | OfMatrix | Total | Grid | Optimum):
            return part.map(plain)
        labels.append(_label(part))
        return Sym(chr(0xE000 + len(labels) - 1))

    return re.sub("[\ue000-\uf8ff]", lambda at: labels[ord(at[0]) - 0xE000], text(plain(term)))


def _label(atom: Unknown | Moment | OfMatrix | Total | Grid | Optimum) -> str:
    if isinstance(atom, Optimum):
        names = ",".join(text(Sym(name)) for name in sorted(atom.over))
        return f"arg {'min' if atom.least else 'max'}_{names} ({shown(atom.body)})"
    if isinstance(atom, Grid):
        cells, starts = [*map(shown, atom.cells)], range(0, len(atom.cells), atom.width)
        return f"[{'; '.join(', '.join(cells[n : n + atom.width]) for n in starts)}]"
    if isinstance(atom, Total):
        return f"{_TOTALS[atom.kind]}_{text(atom.var)} ({shown(atom.body)})"
    inner = ", ".join(map(shown, atom.children()))
    if isinstance(atom, Unknown):
        return _in_greek(atom.typed or atom.name) + ("" if atom.spelt else f"({inner})")
    if isinstance(atom, Moment):
        under, _, given = _in_greek(atom.measure).partition("|")
        return _WORDS[atom.name] + (under and f"_{under}") + f"[{inner}{given and ' | ' + given}]"
    if atom.name == "transpose":
        return f"{inner}ᵀ" if isinstance(atom.arg, Sym | t.Idx) else f"({inner})ᵀ"
    return f"‖{inner}‖" if atom.name == "norm" else f"{_WORDS[atom.name]}({inner})"


def _in_greek(name: str) -> str:
    name = re.sub(r"[A-Za-z]+", lambda word: GREEK.get(word[0], word[0]), name)
    return re.sub(r"\{(\w)\}", r"\1", name).replace(" (", "(").replace("∣", " | ")


def read_as(step: Step) -> str:
    return f"{shown(step.left)} {'∝' if step.up_to == 'factor' else '='} {shown(step.right)}"


def witness(comparison: Comparison) -> str | None:
    """The point at which the sides differ and their values, if those can be checked by hand."""
    parts = [part for side in comparison.sides for part in side.walk()]
    is_abstract = any(isinstance(part, Unknown | Moment | Total | t.Idx) for part in parts)
    is_abstract |= any(isinstance(part, Grid | Density | Optimum) for part in parts)
    roots = {Sym(space.imaginary) for space in comparison.spaces}
    is_abstract |= any(isinstance(part, t.Call) and roots & part.free for part in parts)
    if is_abstract or comparison.space.shapes or not comparison.is_evaluated:
        return None
    point, (left, right) = comparison.witness()
    if comparison.step.up_to or len(point) > _MOST_SHOWN:
        return None
    where = ", ".join(f"{text(Sym(name))} = {_number(value)}" for name, value in point.items())
    return f"{where and f'at {where}: '}left {_number(left)}, right {_number(right)}"


def _number(value: Any) -> str:
    return f"{value:.6g}"


@lru_cache(maxsize=1024)
def is_proved(step: Step) -> bool:
    """Whether the kernel proves the step, for all values at which its parts are defined."""
    from symbayes.derivation.checking import prove

    comparison = compare(step)
    atoms: dict[Term, Term] = {CONSTANT: t.term(int(step.up_to == "factor"))}
    left, right = (_with_symbols(side, atoms, frozenset()) for side in comparison.sides)
    if comparison.space.shapes or any(
        x.has(Unknown, Moment, Total, OfMatrix, Optimum) for x in (left, right)
    ):
        return False
    relation = Relation("=", left, right)
    if step.up_to:
        varying = [one for one in relation.free_in_order() if one.name in step.variables]
        varying += [
            symbol
            for atom, symbol in atoms.items()
            if isinstance(symbol, Sym) and any(one.name in step.variables for one in atom.free)
        ]
        sides = (f.exp(left), f.exp(right)) if step.up_to == "term" else (left, right)
        relation = Relation("∝", *sides, tuple(varying))
    with suppress(SymbayesError, RecursionError), budget.counted(_WORK):
        theorem = prove(relation, Model())
        return theorem is not None and not theorem.conditions
    budget.tick(0)
    return False


def _with_symbols(term: Term, atoms: dict[Term, Term], bound: frozenset[Sym]) -> Term:
    """The term with a new symbol for each unknown part that no sum or derivative reaches into."""
    if term == CONSTANT or (isinstance(term, Unknown | Moment | Total) and not term.free & bound):
        return atoms.setdefault(term, Sym(f"u_{len(atoms)}u"))
    if isinstance(term, t.Binder | t.Deriv):
        bound |= term.var.free
    if isinstance(term, t.Num):
        return replace(term, text=None)
    return term.map(lambda part: _with_symbols(part, atoms, bound))
