"""Notation that has a meaning which the reader cannot give it. It is refused by its name.

To pass over any of these marks would be to read another formula than the author's.
"""

from symbayes.model import families
from symbayes.model.supports import Integers
from symbayes.model.terms import Sym
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import KNOWN_WORDS, SHORT_NAMES, key
from symbayes.reader.written import INDEX_LETTERS, Written, lone, other_case, symbols_in, written

_HYPOTHESES = ("H", "Hcal", "M", "Mcal", "m")


def marked_word(m: Meaning, head: Written, node: s.Node) -> None:
    """A hat, star or prime on Var, log or Beta makes it something else."""
    is_known = not is_letter(head.letter) and key(head.letter) in KNOWN_WORDS - SHORT_NAMES
    is_own = m.scope.knows(head.name) or any(name == head.name for name, _ in m.scope.functions)
    if is_known and head.is_marked and not is_own and not families.named(head.stem):
        raise ReadError(f"the mark on {head.letter} cannot be read", node.span)


def increment(m: Meaning, head: Written, node: s.Node, following: s.Node | None) -> None:
    """Outside an integral or a derivative, dx and ΔX are no products."""
    scope, name = m.scope, lone(following) if following else ""
    if head.name not in ("d", "Delta") or scope.knows(head.name) or head.name in m.bound:
        return
    is_variable = name in scope.random or (name and scope.twin(name)) or name in ("F", "P")
    if m.is_claim and following and is_variable and node.span.end == following.span.start:
        raise ReadError(f"the increment {m.quote(node, following)} cannot be read", node.span)


def second_index(m: Meaning, symbol: Written, index: s.Node, node: s.Node) -> None:
    """Beside the index of an entry, another subscript can only be part of the vector's name."""
    others = [part for part in symbol.parts if part is not index]
    labels = m.scope.indices & m.scope.random
    if any(
        one.name in (*INDEX_LETTERS, *m.bound) or one.stem in labels
        for part in others
        for one in symbols_in(part)
    ):
        raise two_indices(m.quote(node), node)


def two_indices(shown: str, node: s.Node) -> ReadError:
    return ReadError(f"{shown} has two indices, but no given says how they run", node.span)


def random_index(m: Meaning, symbol: Written, node: s.Node) -> None:
    """μ_z varies with a discrete z, unless it is a parameter of z itself, as in Poisson(λ_z)."""
    if symbol.name in m.scope.named or symbol.name in m.scope.random:
        return
    for index in (one for part in symbol.parts for one in symbols_in(part)):
        variable = m.scope.variables.get(index.name) or m.scope.variables.get(index.stem)
        if variable is None or Sym(symbol.name) in variable.dist.free:
            continue
        if isinstance(variable.dist.support, Integers) and bool(variable.count) == bool(
            index.parts
        ):
            reason = f"{m.quote(node)} has a random index, which is read only on a vector"
            raise ReadError(f"{reason}, such as {symbol.letter} = (1, 2)", node.span)


def bold(m: Meaning, symbol: Written, node: s.Node) -> None:
    """A bold symbol that is no vector and no variable or parameter of the model is no number."""
    names = {symbol.name, other_case(symbol.name)}
    parameters = {x.name for one in m.scope.stated() for x in one.dist.free}
    is_scalar = symbol.name in parameters or not names.isdisjoint(m.scope.random)
    if symbol.font == "bf" and m.vectors != "whole" and not is_scalar:
        reason = (
            f"{m.quote(node)} is bold, and so a matrix or a vector, but a number is needed here"
        )
        raise ReadError(reason, node.span)


def unknown_condition(m: Meaning, node: s.Node) -> ReadError:
    """The error for a name after a bar that the model does not have."""
    symbol = written(node)
    stem = symbol.stem.rstrip("0123456789") if symbol else ""
    if stem in _HYPOTHESES:
        return ReadError(f"no given has the hypothesis label {m.quote(node)}", node.span)
    return ReadError(f"nothing says what {m.quote(node)}, after the bar, stands for", node.span)
