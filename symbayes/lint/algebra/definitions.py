"""Putting what the page has defined in place of an atom."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from symbayes.errors import ModelError
from symbayes.lint.algebra.atoms import ATOMS, Unknown, name_of
from symbayes.model.substitution import substitute
from symbayes.model.terms import Idx, Num, Sym, Term


@dataclass(frozen=True)
class Meaning:
    """The atom `head` stands for `value`. In g(x) and yᵢ, any x or i may be put."""

    head: Term
    value: Term


def parameters_of(atom: Term) -> tuple[Term, ...]:
    if isinstance(atom, Unknown) and not atom.spelt:
        return atom.args
    return atom.indices if isinstance(atom, Idx) else ()


def general_key(atom: Term) -> Hashable:
    """What all the atoms have in common that one definition can cover."""
    return (name_of(atom), len(args)) if (args := parameters_of(atom)) else atom


def key_of(head: Term) -> Hashable:
    """The key under which a definition of this head is found."""
    args = parameters_of(head)
    is_general = all(isinstance(arg, Sym) for arg in args) and len(set(args)) == len(args)
    return general_key(head) if is_general else head


class Expander:
    """Writes out the meanings in a term. A symbol in a meaning is bound by the sums around it."""

    def __init__(self, meanings: Iterable[Meaning]) -> None:
        self._meanings = {key_of(meaning.head): meaning for meaning in meanings}
        self._done: dict[Term, Term] = {}
        self._open: list[Meaning] = []

    def __call__(self, term: Term) -> Term:
        if not self._meanings or isinstance(term, Num):
            return term
        if self._open:
            return self._expanded(term)
        if term not in self._done:
            self._done[term] = self._expanded(term)
        return self._done[term]

    def _expanded(self, term: Term) -> Term:
        meaning = None
        if isinstance(term, ATOMS):
            meaning = self._meanings.get(term) or self._meanings.get(general_key(term))
        if meaning is None or meaning in self._open:
            return self._inside(term)
        pairs = zip(parameters_of(meaning.head), parameters_of(term), strict=False)
        args = {name: self(arg) for name, arg in pairs if isinstance(name, Sym)}
        self._open.append(meaning)
        try:
            value = self(meaning.value)
            # A formula for H(X) that does not show X says nothing of H(Y).
            is_hidden = any(x != arg and x not in value.free for x, arg in args.items())
            return term if isinstance(term, Unknown) and is_hidden else substitute(value, args)
        except ModelError:
            return term
        finally:
            self._open.pop()

    def _inside(self, term: Term) -> Term:
        if isinstance(term, Idx) or (isinstance(term, Unknown) and term.spelt):
            return term
        var = getattr(term, "var", None)
        if var is None or not (hidden := self._meanings.pop(key_of(var), None)):
            return term.map(self)
        # The variable of a sum or derivative is not the symbol that was defined.
        done, self._done = self._done, {}
        try:
            return term.map(self)
        finally:
            self._meanings[key_of(var)], self._done = hidden, done
