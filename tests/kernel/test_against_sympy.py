"""Normal forms, derivatives, signs and sums of random formulas, against SymPy and exact numbers.

Set SEEDS to run more than the few that CI does.
"""

import operator
import os
import random
from fractions import Fraction
from itertools import product

import pytest
import sympy

from symbayes.errors import CannotDerive
from symbayes.kernel import Checker
from symbayes.kernel.algebra import Scope
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.model import Model

SEEDS = pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 3))))
x, y, z, k, m, n = SYMBOLS = t.symbols("x y z k m n")
POSITIVE = Model(conditions=(x > 0, y > 0))
ARITHMETIC = (operator.add, operator.sub, operator.mul, operator.truediv)
COMPARISONS = {
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
    "=": operator.eq,
    "≠": operator.ne,
}
NAMES = {"factorial": sympy.factorial, "abs": sympy.Abs}


def in_sympy(term, at=None):
    """A translation that shares nothing with the bridge. With values, sums are written out."""
    at = at or {}
    match term:
        case t.Num(value):
            return sympy.Rational(value)
        case t.Sym(name):
            return sympy.Rational(at[term]) if term in at else sympy.Symbol(name, real=True)
        case t.Const():
            return {t.PI: sympy.pi, t.E: sympy.E}[term]
        case t.Sum(body, var, low, high) | t.Prod(body, var, low, high):
            indices = range(in_sympy(low, at), in_sympy(high, at) + 1)
            parts = [in_sympy(body, {**at, var: index}) for index in indices]
            return (sympy.Add if isinstance(term, t.Sum) else sympy.Mul)(*parts)
    args = [in_sympy(child, at) for child in term.children()]
    if isinstance(term, t.Call):
        return (NAMES.get(term.name) or getattr(sympy, term.name))(*args)
    kinds = {t.Add: sympy.Add, t.Mul: sympy.Mul, t.Pow: sympy.Pow, t.Neg: operator.neg}
    return kinds.get(type(term), operator.truediv)(*args)


def from_sympy(expression):
    if expression.is_Rational:
        return t.term(Fraction(int(expression.p), int(expression.q)))
    if expression.is_Symbol:
        return t.Sym(expression.name)
    kinds = {sympy.Add: t.add, sympy.Mul: t.mul, sympy.Pow: t.Pow}
    return kinds[expression.func](*map(from_sympy, expression.args))


def value(term, at):
    """The real value to 30 digits, or None where there is none."""
    number = in_sympy(term, at).evalf(30)
    return number if number.is_real and number.is_finite else None


def formula(chance, depth, leaves, functions=()):
    kind = chance.random()
    if not depth:
        return chance.choice([*leaves, *leaves, t.ONE, t.TWO, t.term(3)])
    one, other = (formula(chance, depth - 1, leaves, functions) for _ in "12")
    if kind < 0.15:
        return one ** chance.choice((2, 3, -1))
    if kind < 0.4 and functions:
        return chance.choice(functions)(formula(chance, min(depth - 1, 1), leaves))
    return chance.choice(ARITHMETIC)(one, other)


@SEEDS
def test_rational_functions_are_equal_exactly_when_sympy_says_so(seed):
    chance, scope, compared = random.Random(seed), Scope.of(Model()), 0
    for _ in range(25):
        one, other = (formula(chance, 3, (x, y, z)) for _ in "12")
        parts = [in_sympy(p.bottom) for p in t.Add((one, other)).walk() if isinstance(p, t.Div)]
        parts += [in_sympy(p.base) for p in t.Add((one, other)).walk() if isinstance(p, t.Pow)]
        if any(part.has(sympy.zoo, sympy.nan) or sympy.cancel(part) == 0 for part in parts):
            continue
        for rewrite in (sympy.cancel, sympy.factor):
            assert scope.equal(one, from_sympy(rewrite(in_sympy(one)))), str(one)
        assert scope.equal(one, other) == (sympy.cancel(in_sympy(one - other)) == 0)
        assert not scope.equal(one, one + 1 / (x**2 + 7) ** 5)
        compared += 1
    assert compared > 10


@SEEDS
def test_forms_and_derivatives_keep_their_values_for_either_sign(seed):
    chance, compared = random.Random(seed), 0
    functions = (f.gamma, f.log, f.exp, f.sqrt, f.absolute, lambda u: u**y, lambda u: (u * z) ** x)
    for _ in range(20):
        original, scope = formula(chance, 2, (x, y, z), functions), Scope.of(POSITIVE)
        try:
            written, slope = scope.simplify(original), scope.simplify(t.Deriv(original, z))
        except CannotDerive:
            continue
        for side in (-1, 1):
            at = {
                s: Fraction(chance.randrange(1, 40), 17) * (side if s == z else 1)
                for s in (x, y, z)
            }
            if any(value(part, at) is None for part in original.walk()):
                continue
            exact = in_sympy(original, {x: at[x], y: at[y]}).diff(in_sympy(z))
            expected = value(original, at), exact.subs(in_sympy(z), at[z]).evalf(30)
            for own, theirs in zip((written, slope), expected, strict=True):
                if (found := value(own, at)) is not None and theirs.is_real:
                    assert abs(found - theirs) <= 1e-20 * (1 + abs(theirs)), f"{original} at {at}"
                    compared += 1
    assert compared > 20


def is_true(statement, at):
    return COMPARISONS[statement.op](exact(statement.left, at), exact(statement.right, at))


def exact(term, at):
    if isinstance(term, t.Num | t.Sym):
        return at.get(term) if isinstance(term, t.Sym) else term.value
    args = [exact(child, at) for child in term.children()]
    if isinstance(term, t.Add | t.Mul):
        return (
            sum(args) if isinstance(term, t.Add) else args[0] * exact(t.mul(*term.factors[1:]), at)
        )
    return {t.Neg: operator.neg, t.Div: operator.truediv, t.Pow: operator.pow}[type(term)](*args)


@SEEDS
def test_what_is_decided_holds_at_every_point_that_meets_the_assumptions(seed):
    chance, decided = random.Random(seed), 0
    halves = [Fraction(half, 2) for half in range(-4, 5)]
    grid = [{x: a, y: b, n: Fraction(c)} for a, b, c in product(halves, halves, range(-2, 4))]

    def statement(depth):
        sides = formula(chance, depth, (x, y, n)), formula(chance, 0, (x, y, n, t.ZERO, t.ZERO))
        return t.Relation(chance.choice("<≤>≥<>=≠"), *sides)

    def truths(statements, points):
        for at in points:
            try:
                yield at, all(is_true(one, at) for one in statements)
            except ZeroDivisionError:
                continue

    for _ in range(12):
        assumed = [statement(chance.randrange(2)) for _ in range(3)]
        points = [at for at, holds in truths(assumed, grid) if holds]
        scope = Scope.of(Model(conditions=(t.Whole(n), *assumed)))
        for asked in [statement(chance.randrange(3)) for _ in range(12)] if points else ():
            try:
                answer = scope.holds(asked)
            except CannotDerive:
                continue
            if answer is not None:
                wrong = [at for at, holds in truths([asked], points) if holds != answer]
                assert not wrong, f"{asked} given {', '.join(map(str, assumed))}"
                decided += 1
    assert decided > 5


@SEEDS
def test_a_sum_or_product_has_its_closed_form_wherever_the_conditions_hold(seed):
    """The ranges are often empty or run backwards."""
    chance, compared = random.Random(seed), 0
    bodies = (t.ONE, x, k, k**2, x**k, k + x, k * 2**k, f.binomial(n, k) * x**k, 1 / (k + x))
    limits = (t.ZERO, t.ONE, t.TWO, t.term(4), m, m + 1, n, n, n - 1, n + 1, 2 * n)
    for _ in range(25):
        kind = chance.choice((t.Sum, t.Sum, t.Prod))
        whole = kind(chance.choice(bodies), k, chance.choice(limits[:6]), chance.choice(limits))
        known = chance.choice([(), (n >= 0,), (n >= 2, m >= 0), (m > n,), (m <= n, m >= 0)])
        model = Model(conditions=(t.Whole(m), t.Whole(n), x > 0, *known))
        theorem = Checker(model, [whole]).evaluate(whole)
        for counts in product((-2, 0, 1, 3), (-2, -1, 0, 1, 4)):
            at = {x: Fraction(3, 7), **dict(zip((m, n), map(Fraction, counts), strict=True))}
            if not all(is_true(c, at) for c in (*known, *theorem.conditions)):
                continue
            if f.binomial(n, k) in whole.walk() and min(counts) < 0:
                continue
            expected, found = value(whole, at), value(theorem.resolved.right, at)
            if expected is not None and found is not None:
                assert abs(found - expected) < 1e-20, f"{theorem} at {at}"
                compared += 1
    assert compared > 50
