"""Long sums of unrelated fractions, which over one denominator have exponentially many terms."""

from collections.abc import Callable

from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.forms import Form
from symbayes.model.parts import clusters
from symbayes.model.terms import NO_SYMBOLS, ZERO, Add, Div, Mul, Neg, Sym, Term, bits_of

MOST_JOINED = 3
_BOTH = bits_of(Add, Div)


def kept_apart(form: Callable[[Term], Form], plus: Term, minus: Term = ZERO) -> list[Form]:
    """The forms of some parts of `plus` − `minus`, or nothing if that is best taken whole.

    Two fractions are in one part if the denominator of one has all the symbols of the other's.
    """
    is_plain = (plus.kind_bits | minus.kind_bits) & _BOTH != _BOTH
    if is_plain or len(plus.free | minus.free) <= MOST_JOINED:
        return []
    added, taken = terms_of(plus), terms_of(minus)
    if max(len(added), len(taken)) <= MOST_JOINED:
        return []
    each = [*map(form, added), *[-form(term) for term in taken]]
    below = [_symbols_below(one) for one in each]
    kinds = set(below)
    if len(kinds - {NO_SYMBOLS}) <= MOST_JOINED:
        return []
    groups = clusters({own, *[x for x in kinds if own and own <= x]} for own in below)
    if len([group for group in groups if below[group[0]]]) <= MOST_JOINED:
        return []
    return [forms.total([each[place] for place in group]) for group in groups]


def terms_of(total: Term) -> list[Term]:
    """The terms of a sum, without its brackets. A factor of a long sum goes with each term."""
    if isinstance(total, Add):
        return [term for part in total.terms for term in terms_of(part)]
    children = total.children() if isinstance(total, (Neg, Mul, Div)) else []
    for place, child in enumerate(children[:1] if isinstance(total, Div) else children):
        if type(child) is Add and len(child.terms) > MOST_JOINED:
            before, after = children[:place], children[place + 1 :]
            return [_with_children(total, [*before, term, *after]) for term in terms_of(child)]
    return [total]


def _with_children(term: Term, children: list[Term]) -> Term:
    return term.map(lambda _: children.pop(0))


def _symbols_below(form: Form) -> frozenset[Sym]:
    return NO_SYMBOLS.union(*[poly.free for part in form for poly, n in part.factors if n < 0])
