"""Taking an integrand apart: its terms, the sums in it, and its powers, exponent and logarithms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope, forms, powers, signs
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.lemma import Ledger
from symbayes.kernel.lemmas import fubini
from symbayes.model.terms import ZERO, Binder, Div, Mul, Sym, Term, add, mul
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
    constants, varying = _constants_apart(node.body, node.var)
    if any(forms.is_zero(inner.form(constant)) for constant in constants):
        return ZERO
    body = inner.form(mul(*varying))
    sums = any(atom.kind == "sum" and node.var in atom.free for atom in body.atoms)
    pieces = list(_pieces(body, node.var, expand=expand or sums))
    terms, alone = [], len(pieces) == 1
    for inside, outside in pieces:
        exchanged = fubini.sum_outside(ledger, inner, node, inside) if sums else None
        found = exchanged or ledger.once(
            (inner, *node.fields()[1:], inside, alone), partial(value, inside, alone)
        )
        terms.append(found if outside == forms.ONE else mul(scope.write(outside), found))
    return mul(*constants, add(*terms))


def _constants_apart(term: Term, var: Sym) -> tuple[list[Term], list[Term]]:
    """The factors of a product that are free of `var`, as they are written, and the others."""
    if var not in term.free:
        return [term], []
    if isinstance(term, Div) and var not in term.bottom.free:
        constants, varying = _constants_apart(term.top, var)
        return [*constants, 1 / term.bottom], varying
    if not isinstance(term, Mul):
        return [], [term]
    each = [_constants_apart(factor, var) for factor in term.factors]
    return [x for found, _ in each for x in found], [x for _, found in each for x in found]


def _pieces(body: Form, var: Sym, *, expand: bool) -> Iterator[tuple[Part, Form]]:
    if expand:
        yield from forms.collect(body, var).items()
        return
    found: dict[Part, Form] = {}
    for part in sorted(body, key=hash):
        outside, inside = forms.separate(part, var)
        found[inside] = found.get(inside, forms.ZERO) + outside
    yield from found.items()


def is_smooth(scope: Scope, function: Term, var: Sym) -> bool:
    """Whether a function is built from exponentials, and powers and logarithms of non-zeros."""
    form = scope.form(function)
    below = [forms.of_poly(poly) for part in form for poly, n in part.factors if n < 0]
    for atom in form.atoms:
        if var in atom.free and atom.kind not in ("symbol", "base", "log"):
            return False
        if var in atom.free and atom.kind != "symbol":
            below.append(atom.args[0])
    exponents = [power for part in form for _, power in part.kernel if var in power.free]
    inner = [atom.args[0] for atom in form.atoms if var in atom.free and atom.kind != "symbol"]
    return all(var not in base.free or not scope.sign(base) & signs.ZERO for base in below) and all(
        is_smooth(scope, scope.write(part), var) for part in (*exponents, *inner)
    )
