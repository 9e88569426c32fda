"""Taking an integrand apart: its terms, the sums in it, and its powers, exponent and logarithms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, powers, signs
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.ledger import Ledger
from symbayes.kernel.lemmas import names as lemmas
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import ONE, Binder, Sum, Sym, Term, add, mul
from symbayes.printing import text


@dataclass(frozen=True)
class Shape:
    """∏ base^power × exp(exponent) × ∏ (log base)^n, where every base depends on the variable."""

    powers: dict[Form, Form]
    exponent: Form
    logs: dict[Form, int]


def dissect(scope: Scope, part: Part, var: Sym) -> Shape:
    """The shape of a part all of whose factors depend on `var`."""
    found: dict[Form, Form] = {}
    exponent, logs, flips = forms.ZERO, {}, 0
    for atom, power in sorted(part.kernel, key=hash):
        if atom.kind == "e":
            exponent += power
        elif var not in atom.free:
            exponent += power * powers.log(scope, forms.raised(atom))
        elif atom.kind == "base" and var not in power.free:
            found[atom.args[0]] = power
        elif atom.kind == "log" and (power.integer or 0) > 0:
            logs[atom.args[0]] = power.integer or 0
        else:
            raise unknown_factor(scope, forms.raised(atom, power))
    for poly, n in sorted(part.factors, key=hash):
        base = forms.of_poly(poly)
        if -base in found or (base not in found and not scope.sign(base) & signs.POSITIVE):
            base, flips = -base, flips + n
        found[base] = found.get(base, forms.ZERO) + forms.number(n)
    if flips % 2:
        found[-forms.ONE] = forms.ONE
    return Shape(found, exponent, logs)


def unknown_factor(scope: Scope, factor: Form) -> CannotDerive:
    return CannotDerive(f"no known integral or sum has the factor {text(scope.write(factor))}")


def term_by_term(
    ledger: Ledger,
    scope: Scope,
    node: Binder,
    value: Callable[[Part, bool, Ledger], Term],
    *,
    expand: bool,
) -> Term:
    """Linearity: add up `value` of each part of the body that has only factors with the variable.

    `value` is also told whether the part is alone, in which case it diverges only if the whole
    does. A finite sum in the body is taken outside.
    """
    inner = scope.inside(node)
    body = inner.form(node.body)
    sums = any(atom.kind == "sum" and node.var in atom.free for atom in body.atoms)
    pieces = list(_pieces(body, node.var, expand=expand or sums))
    terms, alone = [], len(pieces) == 1
    for inside, outside in pieces:
        exchanged = _sum_outside(inner, node, inside) if sums else None
        if exchanged is not None:
            ledger.cite(lemmas.FUBINI)
        found = exchanged or ledger.once(
            (inner, *node.fields()[1:], inside, alone), partial(value, inside, alone)
        )
        terms.append(found if outside == forms.ONE else mul(scope.write(outside), found))
    return add(*terms)


def _pieces(body: Form, var: Sym, *, expand: bool) -> Iterator[tuple[Part, Form]]:
    if expand:
        yield from forms.collect(body, var).items()
        return
    found: dict[Part, Form] = {}
    for part in sorted(body, key=hash):
        outside, inside = forms.separate(part, var)
        found[inside] = found.get(inside, forms.ZERO) + outside
    yield from found.items()


def _sum_outside(inner: Scope, node: Binder, part: Part) -> Term | None:
    factors = [(poly.atom, forms.of_poly(poly)) for poly, n in part.factors if n > 0 and poly.atom]
    factors += [(atom, forms.raised(atom)) for atom, n in part.kernel if (n.integer or 0) > 0]
    for atom, factor in sorted(factors, key=lambda item: item[0]):
        total = atom.term
        if atom.kind == "sum" and isinstance(total, Sum):
            if node.var in total.low.free | total.high.free:
                continue
            rest = inner.write(part.form * factor**-1)
            k = fresh(rest.free | total.free | node.free | inner.bound)
            each = substitute(total.body, {total.var: k})
            body = each if rest == ONE else mul(each, rest)
            return Sum(replace(node, body=body), k, total.low, total.high)
    return None
