"""The sides of one chain: which are numbers, which distributions, and which only give a name."""

from dataclasses import dataclass, field, replace

from symbayes.errors import ModelError
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist
from symbayes.model.parts import is_call
from symbayes.model.quantities import QUANTITIES, Law, Named, Prob, at
from symbayes.model.substitution import fresh
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.claims import scaled
from symbayes.reader.givens import facts
from symbayes.reader.givens.sorting import has_information
from symbayes.reader.readings import Side
from symbayes.reader.shapes import call_of, density_head, head_of
from symbayes.reader.spans import PastLimit, ReadError
from symbayes.reader.terms import curvature, joint_families, quantities
from symbayes.reader.terms.arrays import with_rest
from symbayes.reader.terms.constants import CONSTANT
from symbayes.reader.terms.distributions import distribution, named
from symbayes.reader.terms.meaning import Meaning, NotDefined, VectorFound
from symbayes.reader.terms.points import divides_by_point
from symbayes.reader.vocabulary import EQUALITIES, USUAL_VARIABLES, key
from symbayes.reader.written import Written, label, lone, names_in, symbols_in, written


@dataclass
class Sides:
    """`signs` stand between the `found` sides. A first side that `names` the second is not found.

    `entry` is the index at which the sides are read if they are whole vectors.
    """

    m: Meaning
    statement: s.Statement
    signs: list[str] = field(default_factory=list)
    found: list[Side] = field(default_factory=list)
    names: bool = False
    entry: Term | None = None

    def read(self) -> None:
        m, nodes = self.m, self.statement.sides
        self.signs = ["=" if sign in EQUALITIES else sign for sign in self.statement.signs]
        if self._read_joint() or self._read_scaled():
            return
        self._soften_tildes()
        if key(label(s.factors(nodes[0])[0])) == "jeffreys":  # It is known only up to a factor.
            self.signs[0] = "∝" if self.signs[0] in "=~" else self.signs[0]
        with m.setting(point=self._implied_point(), about=None, entry=None, vectors="error"):
            for place in range(len(nodes)):
                self.found.append(self._side(place))
            self.entry = m.entry
        if self._first_is_new():
            self._name_second()

    def _read_joint(self) -> bool:
        """Read (μ, τ) | y ~ NormalGamma(…) as a statement about the two densities."""
        m, (left, right, *more) = self.m, self.statement.sides
        if more or self.signs[0] not in "=~" or not joint_families.is_joint_family(m.scope, right):
            return False
        law = quantities.law(m, left)
        point = law.of.items if isinstance(law.of, t.Vec) else (law.of,)
        formula, own = joint_families.formula(m, right, point)
        supports = [
            m.scope.variables[x.name].dist.support
            for x in law.of.free_in_order()
            if x.name in m.scope.variables
        ]
        if own and tuple(supports) != own.supports:
            raise ReadError(
                "this family is not on the values that these variables take", right.span
            )
        self.signs = ["∝" if own and not own.normalised else "="]
        self.found = [Side(left.span, Prob(at(*point), law.given)), Side(right.span, formula)]
        return True

    def _read_scaled(self) -> bool:
        """Read X ~ μ + σ N(0, 1) or σ² | y ~ S/χ²ₙ as a statement about the draw on the right."""
        m, (left, right, *more) = self.m, self.statement.sides
        if more or self.signs != ["~"] or density_head(left):
            return False
        if not (found := scaled.standardised(m, right)):
            return False
        law, (dist, undo) = quantities.law(m, left), found
        self.found = [Side(left.span, replace(law, of=undo(law.of))), Side(right.span, dist)]
        return True

    def _soften_tildes(self) -> None:
        """A ~ after a kernel, or before a formula, says ∝."""
        nodes = self.statement.sides
        for place, sign in enumerate(self.signs):
            after_kernel = "∝" in self.signs[:place] or (place and density_head(nodes[0]))
            before_formula = density_head(nodes[place]) and not self._is_family(nodes[place + 1])
            if sign == "~" and (after_kernel or before_formula):
                self.signs[place] = "∝"

    def _is_family(self, node: s.Node) -> bool:
        """Whether the node names a distribution, and not its density at a point."""
        if lone(node) in self.m.scope.laws:
            return True
        call = call_of(node)
        head = written(call[0]) if call else None
        if not call or not head or s.is_barred(call[1]):
            return False
        return bool(named(self.m.scope, head)) and (head.letter != "Gamma" or bool(head.font))

    def _implied_point(self) -> Term | None:
        """The x of "Beta(a, b) = x^(a − 1) …", which only the formula mentions."""
        first, second, *_ = self.statement.sides
        roots, head = self.m.scope.roots(), s.factors(first)[:2]
        if self.signs[0] == "∝" and len(roots) == 1 and self.m.scope.data():
            is_product = len(s.factors(first)) > 2 and self._is_family(s.row(list(head)))
            if is_product:
                return roots[0].symbol
        if self.signs[0] not in ("=", "∝") or not self._is_family(first):
            return None
        if any(s.is_sign(node, "∫") for node in second.walk()) or self._is_family(second):
            return None
        vectors = self.m.scope.vectors
        new = {one.stem if one.stem in vectors else one.name for one in symbols_in(second)}
        new -= names_in(first)
        return next((Sym(name) for name in USUAL_VARIABLES if name in new), None)

    def _side(self, place: int) -> Side:
        m, node = self.m, self.statement.sides[place]
        m.side = node.span
        try:
            found = self._value(place, node)
            if self._is_complex(found):
                raise ReadError("complex numbers cannot be read", node.span)
            if divides_by_point(found):
                raise ReadError("this divides by the chance of a point; write p(…)", node.span)
            if sum(part == CONSTANT for part in found.walk()) > 1:
                raise ReadError("only one unstated constant can be read in a side", node.span)
        except PastLimit:
            raise
        except ReadError as error:
            return Side(node.span, None, error.within(m.text))
        except ModelError as error:
            return Side(node.span, None, ReadError(str(error), node.span, m.text))
        if m.point is None and isinstance(found, Prob) and len(found.of) == 1:
            m.point = found.of[0].value
        elif m.point is None and isinstance(found, Named) and found.head == "Jeffreys":
            m.point = found.args[0] if len(found.args) == 1 else None
        elif m.point is None and isinstance(found, Density):
            m.point = found.at
        m.about = m.point
        return Side(node.span, found)

    def _is_complex(self, value: Term) -> bool:
        """Whether an i that nothing declares or indexes stands in an exponential."""
        i = Sym("i")
        if i not in value.free or self._knows(i) or value.has(t.Idx):
            return False
        return any(is_call(p, "exp") and i in p.free for p in value.walk())

    def _value(self, place: int, node: s.Node) -> Term:
        m = self.m
        earlier = [side.term for side in self.found if side.term is not None]
        if found := quantities.approximation(m, node):
            return found
        if self.signs[0] == "∝" and not place and s.is_barred(s.inside(node)):
            density = quantities.probability(m, Written("p", "p"), s.inside(node))  # [θ | y] ∝ …
            return with_rest(m.scope, density)
        if any(isinstance(x, Named) for x in earlier) and (
            found := curvature.written_matrix(m, node)
        ):
            return found
        if not place and (of := self._of_jeffreys()):
            return curvature.jeffreys(m, of)
        if self.signs[place : place + 1] == ["~"] and not self._is_family(node):
            return quantities.law(m, node)
        if self._are_distributions(place, earlier):
            if dist := distribution(m, node, after_tilde=self.signs[place - 1] == "~"):
                return dist
            if density_head(node) or s.is_barred(s.inside(node)):
                return quantities.law(m, node)
            raise ReadError("a named distribution is needed here", node.span)
        return self._in_its_case(node, earlier)

    def _in_its_case(self, node: s.Node, earlier: list[Term]) -> Term:
        """A number, or the case of a density that is not 0."""
        m = self.m
        if isinstance(node, s.Cases) and not any(isinstance(x, Prob | Density) for x in earlier):
            raise ReadError("cases can be read only for a density", node.span)
        node, conditions = facts.chosen_case(m, node)
        # The other cases claim that the density is 0 outside the bounds on its value.
        bounds = [c for c in conditions if isinstance(c, t.Relation) and m.about in c.children()]
        m.scope.assume(*(c for c in conditions if c not in bounds))
        value = self._number(node, earlier)
        return t.mul(value, *map(f.indicator, bounds)) if bounds else value

    def _of_jeffreys(self) -> list[s.Node]:
        """The θ of a first side π_J(θ), or of p(θ) ∝ √I(θ) where θ has no prior."""
        (first, second, *_), scope = self.statement.sides, self.m.scope
        of, given = density_head(first) or ([], [])
        head = head_of(first)
        if given or not head or self.signs[0] != "∝" or not scope.random:
            return []
        if head.power and lone(head.power) == "J" and (call := call_of(first)):  # π^J(θ)
            is_prior = head.stem in ("pi", "p") and not scope.knows(head.stem)
            return list(s.listed(call[1])) if is_prior else []
        is_labelled = head.low == "J" and "J" not in scope.density_labels | scope.random
        is_free = scope.random.isdisjoint(names_in(s.row(of))) if of else False
        return of if is_labelled or (is_free and has_information(second)) else []

    def _number(self, node: s.Node, earlier: list[Term]) -> Term:
        """The value of a side, or of one of its entries if the chain is about whole vectors."""
        m = self.m
        try:
            return m.term(node)
        except VectorFound:
            if earlier and not self._first_is_lone_and_new():
                with m.setting(vectors="total"):
                    return m.term(node)
        m.entry = fresh({Sym(one.name) for one in symbols_in(self.statement)}, "j", "k", "i")
        return m.term(node)

    def _are_distributions(self, place: int, earlier: list[Term]) -> bool:
        nodes = self.statement.sides
        if "~" in self.signs[: place + 1] or any(isinstance(x, Dist | Law) for x in earlier):
            return True
        if any(isinstance(x, Named) and isinstance(x.meaning, Dist) for x in earlier):
            return True
        if s.is_barred(s.inside(nodes[place])) and getattr(nodes[place], "opener", "") != "⟨":
            return True
        return "∝" not in self.signs and all(map(self._is_family, nodes))

    def _first_is_lone_and_new(self) -> bool:
        first = self.found[0].term
        return len(self.found) == 1 and isinstance(first, Sym) and not self._knows(first)

    def _knows(self, symbol: Sym) -> bool:
        return self.m.scope.knows(symbol.name)

    def _first_is_new(self) -> bool:
        """Whether the first side is a name, or a formula in names, that occurs nowhere else."""
        first, *rest = self.found
        if self.signs[0] != "=":
            return False
        if first.term is None:
            node = self.statement.sides[0]
            return isinstance(first.error, NotDefined) and bool(lone(node) or call_of(node))
        value = first.term
        elsewhere = {symbol for side in rest if side.term for symbol in side.term.free}
        own = value.base.free if isinstance(value, t.Idx) else value.free
        is_plain = isinstance(value, Sym | t.Idx) or bool(self.m.scope.variables)
        if not own or value.has(*QUANTITIES, Dist) or not is_plain:
            return False
        return own.isdisjoint(elsewhere) and not any(map(self._knows, own))

    def _name_second(self) -> None:
        """In V = Var(X) = …, the first link defines V. With two sides, only := says so."""
        first, second, *rest = self.found
        if rest or self.statement.signs[0] == ":=":
            value = second.term.of if isinstance(second.term, Law) else second.term
            if isinstance(first.term, Sym) and value is not None and self.entry is None:
                self.m.scope.define(first.term, value)
            self.names = True
            del self.found[0], self.signs[0]
        elif first.term is not None and not isinstance(first.term, Sym | t.Idx):
            error = ReadError("the model says nothing of these symbols", first.span, self.m.text)
            self.found[0] = replace(first, term=None, error=error)
