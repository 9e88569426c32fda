"""Sums, products, integrals and derivatives, whose ranges need not be stated."""

from dataclasses import replace

from symbayes.lint.algebra.atoms import OfMatrix, Optimum, Total, Unknown, name_of
from symbayes.lint.algebra.reading.symbols import Items, SymbolReader, bracket_of, spelling
from symbayes.model import terms as t
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.parsing.problems import _objective, _operator_of
from symbayes.reader.shapes import limits_of
from symbayes.reader.terms import integrals, operators
from symbayes.reader.written import lone, written

_USUAL_SIZES = {"i": ("n", "N"), "j": ("K", "J"), "k": ("K", "J"), "n": ("N",)}
_NEW_VARIABLES = ("t", "u", "z", "x", "y", "s", "v", "w")


class OperatorReader(SymbolReader):
    def _sum(self, node: s.Terms) -> Term:
        """A sum, in which the sign in ∑ −2x belongs to the body, as all does to an arg max."""
        items, signs = list(node.items), list(node.signs)
        first = s.factors(items[0])
        if (
            (found := _operator_of(first))
            and not signs[0]
            and (body := _objective(node, first[found[1] :]))
        ):
            return self.term(s.row([*first[: found[1]], s.Fence(body.span, "{", body, "}")]))
        for place in reversed(range(len(items) - 1)):
            last, body = s.factors(items[place])[-1], items[place + 1]
            if s.is_series(last) or operators.is_integral(last):
                span = s.factors(body)[0].span
                minus = s.Terms(span, (s.Number(span, "1"),), ("-",))
                negated = [s.Fence(span, "(", minus, ")")] * (signs[place + 1] == "-")
                joined = s.row([*s.factors(items[place]), *negated, *s.factors(body)])
                items[place : place + 2] = [joined]
                del signs[place + 1]
        return super()._sum(replace(node, items=tuple(items), signs=tuple(signs)))

    def operator(self, items: Items, place: int) -> tuple[Term, int] | None:
        """The sum, integral or derivative that starts here, and where it stops."""
        item = items[place]
        if s.is_series(item) or _is_sigma_for_sum(item):
            return self._series(items, place)
        if operators.is_integral(item):
            return self._integral(items, place)
        is_partial = s.is_sign(s.core(item), "∂") and items[place + 1 :]
        if is_partial and not s.scripts(item)[0]:  # a differential
            return Unknown("d", (self.term(s.part_of(items, place + 1)),)), len(items)
        if is_partial or (s.is_name(s.core(item), "nabla") and items[place + 1 :]):
            return self._gradient(items, place)
        return self._derivative(items, place)

    def optimum(self, items: Items, place: int) -> Term | None:
        """An arg max or arg min of the rest of the row, if its variables are written below it."""
        if (found := _operator_of(tuple(items[place:]))) is None or not items[place + found[1] :]:
            return None
        below = s.scripts(items[place + found[1] - 1])[0]
        listed = s.listed(s.inside(below)) if below else ()
        named = [written(one.items[0] if s.relates(one, "∈") else one) for one in listed]
        over = frozenset(name_of(self.symbol(one)).rstrip("_") for one in named if one)
        if not over or None in named:
            return None
        return Optimum(self.term(s.part_of(items, place + found[1])), over, found[0] == "min")

    def _series(self, items: Items, place: int) -> tuple[Term, int]:
        operator = items[place]
        is_sum = spelling(s.core(operator)) not in ("∏", "prod", "Product", "Pi")
        limits, below = limits_of(operator), s.scripts(operator)[0]
        name = operators.index_of(items, place, self.bound)
        if not limits.understood:
            name = lone(below.items[0]) if s.relates(below, "∈") else ""
        if not name:
            return self._over_several(items, place), len(items)
        stop = operators._reach(self, items, place, name, is_sum)
        var = Sym(name)
        body = self.under(var, operators.operand(items, place, stop))
        indexes = any(var in part.index.free for part in body.find(Idx))
        high = limits.high or (self.ranges.get(name) if limits.understood else None)
        if high is None and not (indexes and limits.understood):
            where = spelling(below) if below and limits.skip else ""
            return Total(body, var, "sum" if is_sum else "product", where), stop
        low = self.term(limits.low) if limits.low else t.ONE
        last = self.term(high) if high else self._usual_size(name)
        skip = tuple(map(self.term, limits.skip))
        return (t.Sum if is_sum else t.Prod)(body, var, low, last, skip), stop

    def _over_several(self, items: Items, place: int) -> Term:
        """∑ᵢ,ⱼ as one sum for each index. Any other range is not known."""
        operator = items[place]
        indices = s.listed(below) if (below := s.scripts(operator)[0]) else ()
        if not isinstance(operator, s.Script) or len(indices) < 2 or not all(map(lone, indices)):
            return self.opaque(s.part_of(items, place))
        signs = [replace(operator, below=index) for index in indices]
        return self.term(s.row([*signs, *items[place + 1 :]]))

    def _usual_size(self, index: str) -> Sym:
        usual = _USUAL_SIZES.get(index, ())
        shown = [name for name in usual if name in self.bare]
        own = [size for letter, size in self.notation.sizes if letter == index]
        return Sym((*own, *shown, *usual, f"size of {index}")[0])

    def _integral(self, items: Items, place: int) -> tuple[Term, int]:
        operator, at = items[place], integrals._differential(items, place)
        if at is None and s.is_name(items[-2], "d") and bracket_of(items[-1]):
            return self._substituted(operator, items[place + 1 : -2], items[-1]), len(items)
        if at is None:
            items = integrals._with_differential(self, items, place)
            return self._integral(items, place)[0], len(items) - 2
        stop, inside = at + 2, items[place + 1 : at]
        if not inside and stop < len(items):
            inside, stop = items[stop:], len(items)
        var = Sym(lone(items[at + 1]) or getattr(written(items[at + 1]), "name", ""))
        body = self._integrand(var, inside)
        is_square = getattr(written(items[at + 1]), "is_squared", False)
        return self._over(operator, t.Mul((body, t.TWO, var)) if is_square else body, var), stop

    def _integrand(self, var: Sym, inside: Items) -> Term:
        inside = inside[: -1 if inside and s.is_sign(inside[-1], "·", "*") else None]
        return self.under(var, s.row([*inside])) if inside else t.ONE

    def _substituted(self, operator: s.Node, inside: Items, differential: s.Node) -> Term:
        """∫ … d(σt + μ), whose limits are those of t."""
        inner = self.term(differential)
        names = [name for name in _NEW_VARIABLES if Sym(name) in inner.free]
        var = Sym(names[0]) if names else next(iter(inner.free_in_order()), Sym("t"))
        return self._over(operator, t.Mul((self._integrand(var, inside), t.Deriv(inner, var))), var)

    def _over(self, operator: s.Node, body: Term, var: Sym) -> Term:
        self.integrated = var
        below, above = s.scripts(operator)
        if below and above:
            return t.Integral(body, var, *(self.term(s.right_of(end)) for end in (below, above)))
        is_region = isinstance(below, s.Related | s.Fence | s.Row) and "∈" not in spelling(below)
        return Total(body, var, "integral", spelling(below) if below and is_region else "")

    def _gradient(self, items: Items, place: int) -> tuple[Term, int]:
        """∇ or ∂ with its variable below it, or else of a function of one variable."""
        below, above = s.scripts(items[place])
        stop = self._operand_end(items, place)
        body = self.term(s.part_of(items, place + 1, stop))
        known = dict(self.notation.functions).get(name_of(body), ())
        args = body.args if isinstance(body, Unknown) else known
        var = self.term(below) if below else args[0] if len(args) == 1 else None
        order = t.whole_value(self.term(above)) if above else 1
        if not isinstance(var, Sym | Idx) or order not in (1, 2):
            return self.opaque(s.part_of(items, place, stop)), stop
        return t.Deriv(body, var, order), stop

    def _derivative(self, items: Items, place: int) -> tuple[Term, int] | None:
        item = items[place]
        if not isinstance(item, s.Command) or item.name != "frac":
            return None
        top, bottom = s.factors(item.args[0]), s.factors(item.args[1])
        if len(bottom) % 2 or not all(_is_differential(x) for x in (top[0], *bottom[::2])):
            return None
        stop = place + 1 if top[1:] else self._operand_end(items, place)
        body = self.term(s.row(top[1:]) if top[1:] else operators.operand(items, place, stop))
        for node in reversed(bottom[1::2]):
            var, order = self.term(node), 1
            if isinstance(var, OfMatrix) and var.name == "transpose":  # only a matter of layout
                var = var.arg
            if isinstance(var, t.Pow) and isinstance(top[0], s.Script) and len(bottom) == 2:
                order, var = t.whole_value(var.exponent) or 0, var.base
            if isinstance(var, t.Pow) and _is_small_symbol(var.base):
                for _ in range(min(order, 2)):
                    body = t.Deriv(body, var.base) / t.Deriv(var, var.base)
            elif isinstance(body, t.Deriv) and (body.var, body.order, order) == (var, 1, 1):
                body = replace(body, order=2)
            elif isinstance(var, Sym | Idx) and order in (1, 2):
                body = t.Deriv(body, var, order)
            else:
                return self.opaque(s.part_of(items, place, stop)), stop
        return body, stop

    def _operand_end(self, items: Items, place: int) -> int:
        """A derivative is of the rest of its row, or in another reading of the next bracket."""
        ends = [n + 1 for n in range(place + 1, len(items) - 1) if bracket_of(items[n])]
        note = "each derivative read as of the next bracket or function alone"
        return ends[0] if ends and self.choose("derivative", None, note) else len(items)


def _is_small_symbol(term: Term) -> bool:
    root = term.root if isinstance(term, Idx) else term
    return isinstance(root, Sym) and root.name[0].islower()


def _is_differential(node: s.Node) -> bool:
    sign = s.core(node)
    return s.is_sign(sign, "∂") or (s.is_name(sign, "d") and getattr(sign, "font", "") != "bf")


def _is_sigma_for_sum(node: s.Node) -> bool:
    """Whether a Greek capital has the limits of a sum or a product."""
    is_limited = isinstance(node, s.Script) and isinstance(node.below, s.Related)
    return is_limited and s.is_name(s.core(node), "Sigma", "Pi")
