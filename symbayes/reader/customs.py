"""What authors mean by symbols that they never define: ȳ, α₀, θ̂ with MAP, a future ỹ."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.model.model import Variable
from symbayes.model.quantities import QUANTITIES, Stat, at
from symbayes.model.substitution import fresh, substitute, vector
from symbayes.model.supports import Simplex
from symbayes.model.terms import ONE, Idx, Sum, Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader.meaning import Meaning
from symbayes.reader.scope import Function, Scope, is_future
from symbayes.reader.spans import ReadError
from symbayes.reader.written import Written, label, other_case


def applied(m: Meaning, function: Function, args: Sequence[Term], node: s.Node) -> Term:
    """The author's own function at these arguments."""
    changed = {p: arg for p, arg in zip(function.parameters, args, strict=True) if p != arg}
    if function.body.has(*QUANTITIES) and any(
        p.name in m.scope.random or p not in function.body.free for p in changed
    ):
        raise ReadError("this function is defined only at its own arguments", node.span)
    return substitute(function.body, changed)


def summed(scope: Scope, name: str, letter: str = "k") -> Sum:
    size = scope.vectors[name] or Sym("n" if letter == "i" else "K")
    index = fresh(size.free | {Sym(name)}, letter, "i", "j")
    return Sum(Sym(name)[index], index, ONE, size)


def total_of(m: Meaning, name: str, scalar: Sym) -> Term:
    """A vector's letter alone: a symbol of its own in a given, and the sum in a claim."""
    if not m.is_claim:
        m.scope.totals.add(name)
    elif scalar not in m.scope.definitions:
        m.scope.define(scalar, whole := summed(m.scope, name))
        m.guesses.append(f"{text(scalar)} was taken for {text(whole)}")
    return scalar


def undeclared(m: Meaning, node: s.Node, given: Written) -> Term | None:
    scope, name = m.scope, given.name
    cases = (given.letter, other_case(given.letter))
    sample = next((one for one in cases if one in scope.vectors), None)
    low = "".join(label(part) for part in given.parts)
    if given.stem == f"{given.letter}bar" and sample and low in ("", "n", "N"):
        whole = summed(scope, sample, "i")
        return _defined(m, name, whole / whole.high)
    if given.letter in scope.vectors and given.stem == given.letter and low == "0":
        shapes = [v.dist for v in scope.variables.values() if isinstance(v.dist.support, Simplex)]
        if any(Sym(given.letter) in dist.free for dist in shapes):
            return _defined(m, name, summed(scope, given.letter))
    labels = [label(part).upper() for part in given.parts]
    if given.letter in scope.variables and "MAP" in labels:
        return _most_probable(m, node, given, labels.index("MAP"))
    if name.endswith("cal") != scope.knows(name) and scope.knows(name.removesuffix("cal")):
        return Sym(name.removesuffix("cal"))
    if scope.knows(f"{name}cal"):
        return Sym(f"{name}cal")
    if name[0].isupper() and other_case(name) in scope.random:
        return Sym(other_case(name))
    if is_future(name) and m.vectors == "whole":
        model = next((scope.variables[c] for c in cases if c in scope.variables), None)
        if model and model in scope.data() and scope.twin(name) is None:
            return _another(m, model, name)
    return None


def _defined(m: Meaning, name: str, value: Term) -> Sym:
    m.scope.define(Sym(name), value)
    m.notes.append(f"{text(Sym(name))} is {text(value)}")
    return Sym(name)


def _most_probable(m: Meaning, node: s.Node, given: Written, place: int) -> Term:
    mode = Stat("mode", (Sym(given.letter),), at(*(one.symbol for one in m.scope.data())))
    rest = given.without(place).parts
    if given.letter not in m.scope.vectors:
        return mode
    if not rest and m.entry is None:
        raise ReadError("this is a vector, and a number is needed here", node.span)
    return Idx(mode, m.scalar(rest[0]) if rest or m.entry is None else m.entry)


def next_draw(m: Meaning, name: str, index: Term, written: str) -> Term | None:
    """yₙ₊₁, one more draw beside y₁, …, yₙ."""
    variable = m.scope.variables.get(name)
    if variable is None or variable.count is None or index != variable.count + 1:
        return None
    own = name + written[len(name) :]
    return Sym(own) if own in m.scope.variables else _another(m, variable, own)


def _another(m: Meaning, variable: Variable, name: str) -> Term | None:
    if variable.index in variable.dist.free:
        return None
    m.scope.variables[name] = replace(variable, symbol=Sym(name), count=None, index=None)
    m.scope.random.add(name)
    if variable.count is None:
        m.guesses.append(f"{text(Sym(name))} was taken for a new draw like {text(variable.symbol)}")
    return Sym(name)


def as_vector(scope: Scope, symbol: Sym) -> Term:
    return vector(symbol, scope.vectors.get(symbol.name) or Sym("K"), brief=True)
