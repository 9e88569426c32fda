"""Notation that an author may mean otherwise than it was read, so that a failure says nothing."""

import re
from itertools import pairwise, permutations

from symbayes.lint.algebra.atoms import Total, Unknown, name_of, size
from symbayes.lint.context import symbols
from symbayes.lint.context.statements import Side
from symbayes.lint.rules.links import Link
from symbayes.model.terms import Call, Idx, Integral, Mul, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.vocabulary import words

_BOLD = r"\\(?:mathbf|vec|boldsymbol)\s*\{?[a-z]\}?"
_CROSS = re.compile(rf"{_BOLD}\s*\\times\s*{_BOLD}")
_OPERATORS = words(r"""
\wedge \vee \land \lor \oplus \otimes \odot \circ \oslash \backslash \setminus \star \bullet
\succeq \preceq \succ \prec \ll \gg \cong \asymp \mapsto \subset \subseteq \dagger
""")
_PROCESSES = ("B", "W")
"""The letters of a Brownian motion, an integral in which is no ordinary one."""
_TELLING_SIZE = 14


def is_foreign(link: Link) -> bool:
    """Whether the step has a cross product, a transition kernel, a letter or a command that may be
    the page's own, or a range that runs into it."""
    terms = [term for term in link.terms if term]
    calls = {part.name for term in terms for part in term.find(Call)}
    if sum(map(size, terms)) >= _TELLING_SIZE:  # Only a function that it may define is in doubt.
        calls = {one.name for one in terms[: link.is_first] if isinstance(one, Call)}
    is_run_on = link.places and link.site.chain.signs[link.places[1] :][:1] == ("∈",)
    return bool(
        is_run_on
        or _CROSS.search(link.text)
        or calls & link.site.passage.page.foreign
        or any(_has_kernel(side) for side in link.site.terms.sides if side)
        or any(_hides_index(total) for term in terms for total in term.find(Total))
        or any(one.var.name in _PROCESSES for term in terms for one in term.find(Integral))
        or _has_unheard_family(link)
        or _has_own_operator(link)
        or _commands(link.left) != _commands(link.right)
    )


def _has_kernel(term: Term) -> bool:
    """Whether it has π(x) P(x, y), in which the other letter shows that P is no joint density."""
    for product in term.find(Mul):
        named = (x for x in product.factors if isinstance(x, Unknown))
        densities = [(x.name.partition("(")[0], x.about) for x in named if x.about]
        for (letter, one), (other_letter, other) in permutations(densities, 2):
            is_pair = len(other.of) == 2 and len(one.of) == 1 and one.of[0] in other.of
            if is_pair and letter != other_letter and not other.given:
                return True
    return False


def _hides_index(total: Total) -> bool:
    """Whether it names only the set that some index of its terms runs through, as ∑_R xₖ does."""
    return total.var not in total.body.free and total.body.has(Idx)


def _has_unheard_family(link: Link) -> bool:
    """Whether a density such as 𝒢(x, a) has only an initial, of a family that is not spoken of."""
    site = link.site
    heard = {one for topic in site.passage.topics for one in topic.families}
    heard.update(one for law in site.laws for one in law.families)
    rows = (s.factors(part) for side in (link.left, link.right) for part in side.node.walk())
    for row in rows if link.sign != "~" else ():
        for place, head in enumerate(row[:-1]):
            is_initial = isinstance(head, s.Name) and len(head.text) == 1 and head.text not in "NU"
            families = symbols.families_of(s.row(row[place : place + 2])) if is_initial else ()
            if families and heard.isdisjoint(families):
                return True
    return False


def _has_own_operator(link: Link) -> bool:
    """Whether a sign was read as a factor, or so was a mean, a differential or a lag."""
    letters = [_leading_letters(term) for term in link.terms if term]
    head = s.factors(link.site.chain.sides[0].node)
    operators = set.intersection(*letters, {"d", "D"}) if letters and head[1:] else ()
    if any("E" in one for one in letters) or s.is_name(head[0], *operators):
        return True
    parts = (part for side in (link.left, link.right) for part in side.node.walk())
    lags = ("L", "B") if link.site.passage.page.has_lags else ()
    return any(s.is_name(part, *_OPERATORS, *lags) for part in parts)


def _commands(side: Side) -> set[str]:
    """The undefined commands that take an argument. One that a side lacks may mean anything."""
    pairs = (pair for part in side.node.walk() for pair in pairwise(s.factors(part)))
    heads = (s.core(head) for head, after in pairs if getattr(s.core(after), "opener", "") == "{")
    names = {head.text for head in heads if isinstance(head, s.Name)}
    return {name for name in names if name.startswith("\\")}


def _leading_letters(term: Term) -> set[str]:
    """The letters that stand before another factor."""
    factors = (one for product in term.find(Mul) for one in product.factors[:-1])
    return {name_of(one).split("_")[0] for one in factors if isinstance(one, Sym | Idx)}
