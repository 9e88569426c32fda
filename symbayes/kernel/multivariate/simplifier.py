"""Formulas with matrices, simplified with their brackets kept.

Transposes are pushed down to letters, numbers are taken out, like terms are added and A A⁻¹ is
cancelled. A bracket is multiplied out only if it has one of the `opened` symbols in it.
"""

from __future__ import annotations

from collections.abc import Iterable

from symbayes.budget import tick
from symbayes.kernel.algebra import Scope, forms, signs
from symbayes.kernel.algebra.forms import Form, Undefined
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate import logarithms, partitioned
from symbayes.kernel.multivariate.combinations import UNIT, Combination, Product, Word
from symbayes.kernel.multivariate.words import Words
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.matrices import SCALAR, Shape
from symbayes.model.parts import root_of
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.substitution import substitute
from symbayes.model.terms import ONE, Sym, Term

Opened = frozenset[Sym]
NOTHING: Opened = frozenset()
_MAX_POWER = 8
_MAX_WRITTEN_OUT = 4


class Simplifier(Words):
    """Every change is an identity wherever both terms are defined, under the scope's statements."""

    def __init__(self, scope: Scope, conditions: Iterable[Term]) -> None:
        self._expanded: dict[tuple[Term, Opened], Combination] = {}
        self._brackets: dict[tuple[frozenset[Product], Shape], list[Term]] = {}
        super().__init__(scope, conditions)

    def shortest(self, term: Term) -> Term:
        """The term tidied, and multiplied out too if enough then cancels."""
        kept = self.tidy(term)
        if sum(isinstance(part, t.Add) for part in kept.walk()) not in range(1, 7):
            return kept
        return min(kept, self.tidy(kept, kept.free), key=letters_in)

    def expand(self, term: Term, opened: Opened = NOTHING) -> Combination:
        key = term, opened & term.free
        found = self._expanded.get(key)
        if found is None:
            tick()
            found = self._expanded[key] = self._expand(*key)
        return found

    def _expand(self, term: Term, opened: Opened) -> Combination:
        if not m.has_matrices(term) and not logarithms.occur_in(term):
            return c.constant(self.scope.form(term))
        match term:
            case t.Add(parts):
                found = c.total([self.expand(part, opened) for part in parts])
                return partitioned.added(self, found)
            case t.Neg(arg):
                return c.negative(self.expand(arg, opened))
            case t.Mul(factors) | m.MatMul(factors):
                return self.product([(self.expand(x, opened), shape(x)) for x in factors], opened)
            case t.Div(top, bottom):
                return self.expand(m.MatMul((top, m.Inverse(bottom))), opened)
            case t.Pow(m.Norm(arg), t.Num(2)):
                return self.expand(m.Trace(m.MatMul((m.Transpose(arg), arg))), opened)
            case t.Pow(base, exponent) if (n := self._small(exponent)) is not None:
                return self.expand(m.MatMul((base if n > 0 else m.Inverse(base),) * abs(n)), opened)
            case m.MatPow(base, power) if (n := self._small(t.term(power))) is not None:
                return self.expand(m.MatMul((base if n > 0 else m.Inverse(base),) * abs(n)), opened)
            case t.Call("log", (arg,)):
                return logarithms.log_of(self, arg, opened)
            case t.Sum() if not term.skip and term.high != t.INF:
                return self._sum(term, opened)
        return self._operation(term, opened)

    def _small(self, exponent: Term) -> int | None:
        n = None if exponent.free or m.has_matrices(exponent) else self.scope.form(exponent).integer
        return n if n and abs(n) <= _MAX_POWER else None

    def _operation(self, term: Term, opened: Opened) -> Combination:
        match term:
            case m.Transpose(arg):
                return self.transposed(self.expand(arg, opened))
            case m.Inverse(arg):
                return self._inverse(self.expand(arg), shape(arg))
            case m.Trace(arg):
                return self._trace(self.expand(arg, opened), shape(arg).rows)
            case m.Det(arg) if is_scalar(arg):
                return self.expand(arg, opened)
            case m.Entry(matrix, row, column):
                left, right = map(m.Unit, (row, column), shape(matrix))
                return self.expand(m.MatMul((m.Transpose(left), matrix, right)), opened)
            case m.Identity() | m.Unit(_, t.Num(1)):
                return {UNIT: forms.ONE}
            case m.Filled(0):
                return {}
            case m.Block():
                return partitioned.of_cells(self, term, opened)
            case t.Call("exp", (exponent,)):
                term = logarithms.exponential(self, self.expand(exponent))
            case m.Det() | m.MultiGamma() | t.Call() | t.Pow():
                term = term.map(self.tidy)
        return c.of_number(term) if is_scalar(term) else c.of_word(term)

    def product(self, factors: list[tuple[Combination, Shape]], opened: Opened) -> Combination:
        found = {UNIT: forms.ONE}
        for factor, size in factors:
            if not any(c.mentions(*item, opened) for item in factor.items()):
                factor = self.bracketed(factor, size)
            found = c.total(
                c.scaled(self._times(left, right, opened), a * b)
                for left, a in found.items()
                for right, b in factor.items()
            )
        return c.total(self._unbracketed(*item, opened) for item in found.items())

    def _times(self, left: Product, right: Product, opened: Opened) -> Combination:
        joined = Product(self.ordered(left.numbers + right.numbers), left.word + right.word)
        if left.word and right.word:
            return partitioned.multiplied(self, joined, opened) or {self.reduced(joined): forms.ONE}
        return {joined: forms.ONE}

    def _unbracketed(self, product: Product, coefficient: Form, opened: Opened) -> Combination:
        """A bracket that only a number multiplies is a sum again, so that its terms can cancel."""
        letters = product.word or product.numbers
        if partitioned.is_zero(product):
            return {}
        if len(letters) != 1 or not isinstance(letters[0], t.Add | m.Transpose):
            return {product: coefficient}
        numbers = product.numbers if product.word else ()
        return {
            Product(self.ordered(numbers + own.numbers), own.word): coefficient * value
            for own, value in self.expand(letters[0], opened).items()
        }

    def bracketed(self, combination: Combination, size: Shape) -> Combination:
        """A sum as one product. Its multiples get the same letter, however they are ordered."""
        if len(combination) < 2:
            return combination
        turned = combination if size.is_square else self.transposed(combination)
        if (
            size.columns != ONE
            and (size.rows == ONE or _transposes(turned) < _transposes(combination))
            and not size.is_square
        ):
            return self.transposed(self.bracketed(turned, size.transposed))
        before, combination, after = self._common_ends(combination, size)
        content, rest = c.without_content(self.scope, combination)
        first = next(iter(rest))
        letters = self._brackets.setdefault((frozenset(rest), size), [])
        for letter in letters:
            known = self._expanded[letter, NOTHING]
            ratio = c.quotient(self.scope, rest[first], known[first])
            if ratio.number is not None and c.scaled(known, ratio) == rest:
                content *= ratio
                break
        else:
            if all(isinstance(self.scope.write(value), t.Neg) for value in rest.values()):
                content, rest = -content, c.negative(rest)
            letter = c.sum_term(self.scope, rest, size)
            letters.append(letter)
            self._expanded[letter, NOTHING] = rest
        whole = Product((letter,)) if size == SCALAR else Product((), (*before, letter, *after))
        return {whole: content}

    def _common_ends(self, combination: Combination, size: Shape) -> tuple[Word, Combination, Word]:
        """The square letters with which all the words begin and end, and what stands between."""
        words, ends = [product.word for product in combination], []
        for end in (0, -1):
            shared: list[Term] = []
            while not size.is_square and len({word[end] for word in words}) == 1:
                if not shape(words[0][end]).is_square:
                    break
                shared.append(words[0][end])
                words = [word[:-1] if end else word[1:] for word in words]
            ends.append(tuple(shared))
        pairs = zip(combination.items(), words, strict=True)
        middle = {Product(product.numbers, word): value for (product, value), word in pairs}
        return ends[0], middle, ends[1][::-1]

    def _inverse(self, combination: Combination, size: Shape) -> Combination:
        if not combination:
            raise Undefined("it divides by zero, or inverts a zero matrix")
        (((numbers, word), coefficient),) = self.bracketed(combination, size).items()
        found = [c.constant(c.quotient(self.scope, forms.ONE, coefficient))]
        for number in numbers:
            is_reciprocal = isinstance(number, t.Div) and number.top == ONE
            found.append(
                self.expand(number.children()[1]) if is_reciprocal else c.of_number(1 / number)
            )
        factors = [(part, SCALAR) for part in found]
        return self.product([*factors, (c.of_word(*self.inverted(word)), size)], NOTHING)

    def _trace(self, combination: Combination, size: Term) -> Combination:
        parts = []
        for (numbers, word), coefficient in combination.items():
            own, rows = self.traced(word, size)
            product = Product(self.ordered(numbers + own))
            parts.append({product: coefficient * self.scope.form(rows)})
        return c.total(parts)

    def _sum(self, series: t.Sum, opened: Opened) -> Combination:
        """What does not depend on the index is taken out."""
        i, low, high = series.var, t.whole_value(series.low), t.whole_value(series.high)
        if low is not None and high is not None and 0 <= high - low < _MAX_WRITTEN_OUT:
            terms = [substitute(series.body, {i: t.term(k)}) for k in range(low, high + 1)]
            return self.expand(t.add(*terms), opened)
        parts = []
        for product, coefficient in self.expand(series.body, opened).items():
            pieces = [coefficient]
            for x in sorted(opened & coefficient.free, key=str) if i in coefficient.free else ():
                pieces = [k.form * v for one in pieces for k, v in forms.collect(one, x).items()]
            for part in (part for piece in pieces for part in sorted(piece, key=hash)):
                outside, inside = forms.separate(part, i)
                parts.append(c.scaled(self._summed(series, product, inside.form), outside))
        return c.total(parts)

    def _summed(self, series: t.Sum, product: Product, weight: Form) -> Combination:
        i, word = series.var, product.word
        fixed = tuple([number for number in product.numbers if i not in number.free])
        varying = tuple([number for number in product.numbers if i in number.free])
        places = [place for place, letter in enumerate(word) if i in letter.free]
        if not places and not varying:
            return {product: self.scope.form(series.over(self.scope.write(weight)))}
        start, stop = (places[0], places[-1] + 1) if places else (0, 0)
        size = shape(m.MatMul(word[start:stop])) if places else SCALAR
        if stop - start == 1 and isinstance(word[start], m.Transpose):
            turned = self._summed(series, Product(varying, self.flipped(word[start:stop])), weight)
            letter: Term = m.Transpose(next(iter(turned)).word[0])
        else:
            body = Product(varying, word[start:stop])
            letter = series.over(c.product_term(self.scope, body, weight, size))
        if not places:
            return {Product(self.ordered((*fixed, letter)), word): forms.ONE}
        return {Product(fixed, (*word[:start], letter, *word[stop:])): forms.ONE}

    def transposed(self, combination: Combination) -> Combination:
        return {Product(x.numbers, self.flipped(x.word)): value for x, value in combination.items()}

    def is_symmetric(self, letter: Term) -> bool:
        if isinstance(letter, t.Sum):
            letter = letter.body
        combination = self.expand(letter)
        return self.transposed(combination) == combination

    def is_positive(self, number: Term) -> bool:
        """Whether a number is positive wherever it is defined and not zero."""
        match number:
            case t.Call("exp" | "sqrt"):
                return True
            case t.Pow(base, exponent) if exponent.has(t.Div) or self.is_positive(base):
                return True
            case t.Mul() | t.Div() | t.Add() if all(map(self.is_positive, number.children())):
                return True
            case t.Prod(body):
                return self.is_positive(body)
            case m.MultiGamma(size, arg, False):
                return self.is_positive(arg - (size - 1) / 2)
        if m.has_matrices(number):
            return self.is_semidefinite(number)
        return signs.within(self.scope.sign(self.scope.form(number)), signs.NOT_NEGATIVE)

    def is_definite(self, term: Term) -> bool:
        """Whether a number is positive or a matrix positive definite, as far as its form shows."""
        if not m.has_matrices(term):
            return bool(self.scope.holds(term > 0))
        combination, size = self.expand(term), shape(term)
        if any(
            combination == self.expand(known) for known in self.definite if shape(known) == size
        ):
            return True
        parts = [c.product_term(self.scope, *item, size) for item in combination.items()]
        return all(map(self.is_semidefinite, parts)) and any(
            self.scope.holds(self.scope.write(value) > 0)
            and all(self._is_definite_word((number,)) for number in product.numbers)
            and self._is_definite_word(product.word)
            for product, value in combination.items()
        )

    def _is_definite_word(self, word: Word) -> bool:
        match word:
            case (
                (m.Inverse(inner),) | (t.Sum(inner),) | (m.Det(inner),) | (t.Div(t.Num(1), inner),)
            ):
                return self.is_definite(inner)
            case (t.Add() as inner,):
                return self.is_definite(inner)
            case (only,):
                return root_of(only) in self.definite
            case (_, *middle, last):
                return self.has_full_column_rank(last) and self._is_definite_word(tuple(middle))
        return True


def _transposes(combination: Combination) -> int:
    return sum(
        isinstance(letter, m.Transpose) for product in combination for letter in product.word
    )


def letters_in(term: Term) -> int:
    return sum(isinstance(part, Sym) for part in term.walk())
