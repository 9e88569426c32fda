"""What follows from a scope's assumptions: signs, whole numbers and known sums."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import combinations, product
from typing import cast

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, nonlinear, powers, signs
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.forms import Form, Part
from symbayes.kernel.algebra.polynomials import Atom, Monomial, Poly
from symbayes.kernel.algebra.signs import ANY, NOT_NEGATIVE, NOT_ZERO, POSITIVE, Row
from symbayes.kernel.algebra.tallies import about
from symbayes.model.arrays import entries_in
from symbayes.model.parts import joined_to
from symbayes.model.quantities import Largest
from symbayes.model.substitution import substitute
from symbayes.model.terms import (
    ONE,
    ZERO,
    Div,
    Each,
    Idx,
    Mul,
    Relation,
    Sum,
    Sym,
    Term,
    Whole,
    add,
)

MANY_FACTS = 60
_ORDERS = ("<", "≤", ">", "≥")
_STRICT = (POSITIVE, signs.NEGATIVE)


class Facts:
    """Assumptions in a form that can be searched. Those about every entry are used on demand."""

    def __init__(
        self, scope: Assumptions, known: Facts | None = None, forget: Sym | None = None
    ) -> None:
        self.scope, self._outer = scope, known
        self.polys: dict[Poly, int] = {}
        self.forms: dict[Form, int] = {}
        self.wholes: set[Form] = set()
        self.values: dict[Atom, Form] = {}
        self.templates: list[Each] = []
        self._applied: set[Term] = set()  # the cases and sums of templates that are recorded
        self._tried: set[Atom | Term] = set()
        self._signs: dict[Poly, int] = {}
        self._strict: dict[Form, int] = {}  # More facts cannot improve on these signs.
        self._own: set[Poly] = set()
        if known is not None:
            apart = forget.free.isdisjoint if forget else lambda _: True
            self._signs = {p: s for p, s in known._signs.items() if s in _STRICT and apart(p.free)}
            self.polys = {p: sign for p, sign in known.polys.items() if apart(p.free)}
            self.forms = {f: sign for f, sign in known.forms.items() if apart(f.free)}
            self.wholes = {form for form in known.wholes if apart(form.free)}
            self.values = {a: f for a, f in known.values.items() if apart(a.free | f.free)}
            self.templates = [each for each in known.templates if apart(each.free)]
            self._applied = {fact for fact in known._applied if apart(fact.free)}

    def add(self, statement: Term) -> None:
        """Record what can be used of a statement. To ignore an assumption is always sound."""
        try:
            match statement:
                case Relation() if statement.op in signs.OF_RELATION:
                    difference = self.scope.form(statement.left) - self.scope.form(statement.right)
                    self._add_sign(difference, signs.OF_RELATION[statement.op])
                case Whole(arg):
                    form = self.scope.form(arg)
                    self.wholes.add(form - forms.number(int(form.offset)))
                case Each(body, var, size) if var not in body.free:
                    if self.scope.holds(size >= 1):
                        self.add(body)
                case Each():
                    cases = self.scope.written_out(
                        statement.body, statement.var, ONE, statement.size
                    )
                    for case in cases or ():
                        self.add(case)
                    if cases is None:
                        self.templates.append(self._without_common_factor(statement))
                        self._tried.clear()
        except CannotDerive:
            pass

    def _without_common_factor(self, each: Each) -> Each:
        """xᵢ > 0 for λ xᵢ > 0, which stays known where λ is integrated over."""
        body = each.body
        if isinstance(body, Relation) and isinstance(body.left, Mul | Div) and body.right == ZERO:
            inner = self.scope.inside(each)
            if part := inner.form(body.left).part:
                outside, inside = forms.separate(part, each.var)
                if self.sign(outside) == POSITIVE:
                    return replace(each, body=replace(body, left=inner.write(inside.form)))
        return each

    def _add_sign(self, form: Form, sign: int) -> None:
        part = form.part
        if part and sign != signs.ZERO and (poly := part.poly):
            self._narrow(poly, sign if part.coeff > 0 else signs.opposite(sign))
            return
        if part is None or part.kernel or len(part.factors) > 1:
            self.forms[form] = self.forms.get(form, ANY) & sign
        if part is None or not part.factors:
            return
        factors = sorted(part.factors, key=hash)
        if not sign & signs.ZERO:
            for poly, _ in factors:
                self._narrow(poly, NOT_ZERO)
        if len(factors) > 1:
            factors = [
                (p, n) for p, n in factors if n % 2 and not signs.definite(self.poly_sign(p))
            ]
        if len(factors) != 1 or factors[0][1] % 2 == 0:
            return
        rest = self.part_sign(Part(part.kernel, part.coeff, part.factors.difference(factors)))
        if rest in (POSITIVE, signs.NEGATIVE):
            poly = factors[0][0]
            self._narrow(poly, signs.times(sign, rest))
            if sign == signs.ZERO:
                self._solve(poly)

    def _narrow(self, poly: Poly, sign: int) -> None:
        self.polys[poly] = self.polys.get(poly, ANY) & sign
        self._own.add(poly)
        if self._signs:
            self._signs = {p: known for p, known in self._signs.items() if known in _STRICT}

    def _solve(self, poly: Poly) -> None:
        """Use `poly` = 0 to give a value to a sum in it or, as a last resort, to any atom."""
        for atom in sorted(poly.atoms, key=lambda a: (a.kind == "sum", a), reverse=True):
            uses = [(m, coeff) for m, coeff in poly if any(a == atom for a, _ in m)]
            usable = atom.kind == "sum" or (self.scope.space.exhaustive and atom.free)
            if usable and len(uses) == 1 and uses[0][0] == ((atom, 1),):
                slope = forms.number(uses[0][1])
                self.values[atom] = forms.of_atom(atom) - forms.of_poly(poly) * slope**-1
                self.scope.reset()
                return

    def stated(self, form: Form) -> int:
        """What is assumed of a polynomial in so many words."""
        part = form.part
        if part is None or (poly := part.poly) is None:
            return ANY
        known = self.polys.get(poly, ANY)
        return (known if part.coeff > 0 else signs.opposite(known)) or ANY

    def sign(self, form: Form) -> int:
        if sign := self._strict.get(form):
            return sign
        part = form.part
        sign = (
            self.part_sign(part)
            if part
            else reduce(signs.plus, map(self.part_sign, form), signs.ZERO)
        )
        if (
            sign == ANY
            and len(form) > 1
            and (fraction := forms.over_sums(form))[0] != form
            and fraction[1].part
        ):
            sign = signs.times(*map(self.sign, fraction))
        elif sign == ANY and len(form) == 2:
            sign = self._by_logarithm(*sorted(form, key=self.part_sign))
        if self.forms:
            sign &= self.forms.get(form, ANY) & signs.opposite(self.forms.get(-form, ANY))
        if sign in _STRICT:
            self._strict[form] = sign
        return sign or ANY

    def _by_logarithm(self, minus: Part, plus: Part) -> int:
        """u − v has the sign of log(u/v), which is simpler if they are powers and exponentials."""
        atoms = [atom for atom, _ in (*minus.kernel, *plus.kernel)]
        simple = all(
            atom.kind == "e" or (atom.kind == "base" and atom.args[0].part) for atom in atoms
        )
        if not simple or (self.part_sign(minus), self.part_sign(plus)) != (
            signs.NEGATIVE,
            POSITIVE,
        ):
            return ANY
        return self._once(
            atoms[0], lambda: self.sign(powers.log(self.scope, -plus.form * minus.form**-1))
        )

    def part_sign(self, part: Part) -> int:
        sign = signs.of_number(part.coeff)
        for poly, power in part.factors:
            if (base := self._signs.get(poly) or self.poly_sign(poly)) != POSITIVE:
                sign = signs.times(sign, signs.power(base, power))
        for atom, exponent in part.kernel:
            base = self.atom_sign(atom)
            if (whole := exponent.integer) is not None:
                base = signs.power(base, whole)
            elif exponent.number is not None:
                base = base & NOT_NEGATIVE or ANY  # a root is taken of nothing else
            elif base != POSITIVE:
                base = ANY if base & signs.NEGATIVE else NOT_NEGATIVE
            sign = signs.times(sign, base)
        return sign

    def poly_sign(self, poly: Poly) -> int:
        sign = self._signs.get(poly)
        if sign is None:
            outer, var = self._outer, self.scope.var
            if outer and var and var not in poly.free and poly not in self._own:
                return outer.poly_sign(poly)
            self._signs[poly] = self.polys.get(poly, ANY)  # the answer to a circular question
            sign = self._signs[poly] = self._find_sign(poly) or ANY
        return sign

    def _find_sign(self, poly: Poly) -> int:
        atom = poly.atom
        if self.polys.get(poly) in _STRICT:
            return self.polys[poly]
        if atom:
            sign = self.atom_sign(atom)
        else:
            terms = [signs.times(signs.of_number(c), self._monomial_sign(m)) for m, c in poly]
            sign = reduce(signs.plus, terms)
        sign &= self.polys.get(poly, ANY)
        if sign in (POSITIVE, signs.NEGATIVE):
            return sign
        if not atom and self._may_need_sums(poly):
            self._once(None, lambda: self._sum_templates(poly))
        if not atom and not signs.definite(sign):
            self._sums_less_one_term(poly)
        # A long search is worth it for the side of zero, but not to make a known side strict.
        if not signs.definite(sign) or len(self.polys) <= MANY_FACTS:
            rows = self._rows(poly)
            if any(len(row.terms) > 1 for row in rows):  # else they only give each term's sign
                sign &= signs.bounded(dict(poly), rows)
        if not signs.definite(sign) and not atom:
            sign &= nonlinear.sign(self.scope, poly)
        return sign

    def _once(self, question: Atom | None, answer: Callable[[], int | None]) -> int:
        """The answer, or no knowledge if the question is already being asked in some scope."""
        pending = self.scope.space.pending
        if question in pending:
            return ANY
        pending.add(question)
        try:
            return answer() or ANY
        finally:
            pending.discard(question)

    def _may_need_sums(self, poly: Poly) -> bool:
        """Whether it has a sum, or an entry of a vector whose sum is known."""
        return bool(self.templates) and any(
            atom.kind == "sum"
            or (atom.kind == "entry" and any(atom.args[0] in total.free for total in self.values))
            for atom in poly.atoms
        )

    def _monomial_sign(self, monomial: Monomial) -> int:
        each = [signs.power(self.poly_sign(atom.poly), power) for atom, power in monomial]
        return reduce(signs.times, each, POSITIVE)

    def atom_sign(self, atom: Atom) -> int:
        """What an atom's own nature says of its sign."""
        match atom.kind:
            case "pi" | "e" | "normal_cdf":
                return POSITIVE
            case "delta" | "indicator":
                return NOT_NEGATIVE
            case "entry":
                self._instantiate(atom)
            case "min":
                self._bound_minimum(atom)
                return POSITIVE if all(self.sign(a) == POSITIVE for a in atom.args) else ANY
            case "largest" if isinstance(entries := atom.term, Largest):
                each = Each(entries.body > 0, entries.var, entries.size)
                return POSITIVE if self.scope.holds(each) else ANY
            case "base":
                return self.sign(atom.args[0])
            case "floor":
                sign = self.sign(atom.args[0])
                return sign | signs.ZERO if sign & POSITIVE else sign
            case "log":
                return self.sign(atom.args[0] - forms.ONE)
            case "gamma" | "beta" | "lower_gamma" | "incomplete_beta":
                return POSITIVE if all(self.sign(a) == POSITIVE for a in atom.args) else ANY
            case "polygamma" if atom.args[0] and self.sign(atom.args[1]) == POSITIVE:
                return POSITIVE if atom.args[0].integer % 2 else signs.NEGATIVE
            case "sum" | "prod":
                return self._once(atom, lambda: self._indexed_sign(atom))
        return ANY

    def _bound_minimum(self, atom: Atom) -> None:
        if atom not in self._tried:
            self._tried.add(atom)
            for argument in atom.args:
                self._add_sign(argument - forms.of_atom(atom), NOT_NEGATIVE)

    def _indexed_sign(self, atom: Atom) -> int:
        term = atom.term
        inner = self.scope.inside(term)
        body = inner.sign(inner.form(term.body))  # type: ignore[attr-defined]
        if body & signs.NEGATIVE:
            return ANY
        if atom.kind == "prod":
            return body | POSITIVE
        filled = self.scope.holds(term.high >= term.low)  # type: ignore[attr-defined]
        return body if filled else body | signs.ZERO

    def _rows(self, poly: Poly) -> list[Row]:
        """The inequalities that are linked to `poly` through the monomials that they share."""
        rows: list[Row] = []
        seen: set[Monomial] = {()}
        taken: set[Poly] = set()
        waiting = {monomial for monomial, _ in poly} - seen
        while waiting:
            seen |= waiting
            for monomial in sorted(waiting):
                linear = len(monomial) == 1 and monomial[0][1] == 1
                sign = self.atom_sign(monomial[0][0]) if linear else self._monomial_sign(monomial)
                rows += signs.rows_for({monomial: 1}, sign)
            linked = [p for p in self.polys if p not in taken and not waiting.isdisjoint(p.terms)]
            for other in linked:
                sign, terms = self.polys[other], dict(other)
                if sign in (POSITIVE, signs.NEGATIVE) and self.whole(forms.of_poly(other)):
                    terms[()] = terms.get((), 0) + (-1 if sign == POSITIVE else 1)
                    sign |= signs.ZERO
                rows += signs.rows_for(terms, sign)
            taken.update(linked)
            waiting = {monomial for other in linked for monomial, _ in other} - seen
        return rows

    def _instantiate(self, entry: Atom) -> None:
        """Apply to one entry what is assumed of them all."""
        if entry in self._tried:
            return
        self._tried.add(entry)
        assert isinstance(entry.term, Idx)
        base, index = entry.term.base, entry.term.index
        for each in about(self.scope, self.templates, base):
            if not isinstance(each.body, Each):
                self._apply(each, index)

    def _apply(self, each: Each, index: Term) -> None:
        case = substitute(each.body, {each.var: index})
        if case not in self._applied and self.scope.has_entry(index, each.size):
            self._applied.add(case)
            self.add(case)

    def value(self, atom: Atom) -> Form:
        """An atom, or what an equation gives it. That may be one about every row of an array."""
        if atom.kind == "sum" and atom not in self._tried:
            self._tried.add(atom)
            for picked in entries_in(atom.term):
                row = picked.base
                if isinstance(row, Idx) and row.free <= atom.free:
                    for each in about(self.scope, self.templates, row.base):
                        if isinstance(each.body, Relation) and each.body.op == "=":
                            self._apply(each, row.index)
        return self.values.get(atom, forms.of_atom(atom))

    def _sum_templates(self, poly: Poly) -> None:
        """Add up what is assumed of every entry, also without the entries that `poly` names."""
        entries = [atom.term for atom in sorted(poly.atoms) if isinstance(atom.term, Idx)]
        indices = list(dict.fromkeys(entry.index for entry in entries))[:3]
        for each, body in self._bounds_on(poly.free):
            k, size = each.var, each.size
            more, less = (body.left, body.right) if body.op in ">≥" else (body.right, body.left)
            excess = more if less == ZERO else more - less
            for skip in ((), *((index,) for index in indices), *combinations(indices, 2)):
                total = Sum(excess, k, ONE, size, skip)
                if total in self._tried or total in self._applied:
                    continue
                self._tried.add(total)
                inside = all(self.scope.has_entry(index, size) for index in skip)
                if inside and (len(skip) < 2 or self.scope.holds(Relation("≠", skip[0], skip[1]))):
                    strict = body.op in "<>" and self.scope.holds(add(size) > len(skip))
                    self._applied.add(total)
                    self.add(total > 0 if strict else total >= 0)

    def _sums_less_one_term(self, poly: Poly) -> None:
        """A sum with no negative term is at least its term at an index that `poly` names."""
        totals = [a for a in sorted(poly.atoms) if a.kind == "sum" and isinstance(a.term, Sum)]
        others = [a.term for a in sorted(poly.atoms) if a.kind in ("entry", "delta")]
        indices = dict.fromkeys(entry.index for one in others for entry in entries_in(one))
        for atom, index in product(totals, list(indices)[:2]):
            total = cast(Sum, atom.term)
            rest = replace(total, skip=(index,))
            if rest not in self._applied and self.scope.in_range(index, total.low, total.high):
                self._applied.add(rest)
                if not self.atom_sign(atom) & signs.NEGATIVE:
                    self.add(rest >= 0)

    def _bounds_on(self, symbols: frozenset[Sym]) -> list[tuple[Each, Relation]]:
        """The inequalities for every entry that some chain of facts joins to these symbols."""
        own = {each: each.body.free - each.var.free for each in self.templates}
        linked = joined_to(symbols, [*[poly.free for poly in self.polys], *own.values()])
        return [
            (each, each.body)
            for each, free in own.items()
            if isinstance(each.body, Relation) and each.body.op in _ORDERS and linked & free
        ]

    def whole(self, form: Form) -> bool:
        if form.number is not None:
            return form.integer is not None
        part = form.part
        if part and not part.kernel and part.coeff.denominator == 1:
            polynomial = all(power > 0 for _, power in part.factors)
            if polynomial and all(map(self._whole_atom, form.atoms)):
                return True
        floors = {part for part in form for atom, _ in part.kernel if atom.kind == "floor"}
        if floors and all(
            (n.integer or 0) > 0 and a.kind == "floor" for p in floors for a, n in p.kernel
        ):
            weights = [part._replace(kernel=forms.NO_KERNEL).form for part in floors]
            return all(map(self.whole, (*weights, forms.of_parts(form.difference(floors)))))
        return bool(self.wholes) and form - forms.number(int(form.offset)) in self.wholes

    def _whole_atom(self, atom: Atom) -> bool:
        if atom.kind == "entry":
            self._instantiate(atom)
        if atom.kind == "sum":
            inner = self.scope.inside(atom.term)
            return inner.whole(inner.form(atom.term.body))  # type: ignore[attr-defined]
        return atom.kind in ("delta", "indicator") or forms.of_atom(atom) in self.wholes
