"""Random vectors that have no distribution, but at most a mean and a covariance.

The mean of a quadratic and the covariance of linear functions depend on nothing else. So for these,
and for nothing more, a Normal with the same two moments can stand in for the vectors.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, permutations
from math import inf

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.families import named
from symbayes.model.model import Model
from symbayes.model.multivariate import FAMILIES, NORMAL, Piece
from symbayes.model.parts import free_in, reachable, root_of
from symbayes.model.quantities import QUANTITIES, At, Law, Stat
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import Sym, Term
from symbayes.model.variables import Variable
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.kinds import letter_of, names_in
from symbayes.reader.matrices.variables import states_law, variables_of
from symbayes.reader.unheeded import is_sibling

_MOST_DEGREE = {"mean": 2, "var": 1, "cov": 1, "corr": 1}


class StandIns:
    """The `laws` that stand in for the vectors, and the `rest` of the facts.

    A moment that no fact states is called μ_X, Σ_X or Σ_XY, as it is in the `evidence`.
    Normal vectors are known by their moments too, if they are beside such a vector or are said to
    be correlated. Beside any other distribution there are no stand-ins.
    """

    def __init__(
        self,
        vectors: Sequence[Sym],
        facts: Sequence[Term],
        unrelated: Sequence[tuple[Term, ...]],
        evidence: Sequence[Term],
    ) -> None:
        self._names = {d.plain(name): Sym(name) for name in names_in(evidence)}
        laws = [fact for fact in facts if states_law(fact)]
        random = _drawn(laws).union(vectors)
        zeros = [t.equals(Stat("cov", x), _zero(x)) for x in unrelated if random.issuperset(x)]
        normals = dict(filter(None, (_normal(law, random) for law in laws)))
        given = free_in(place for draft in evidence for place in draft.find(At))
        loose = [x for x in vectors if not laws or x not in given]
        lawless = {*vectors}
        self._vectors = vectors = [*loose, *normals]
        self._moments: dict[tuple[Term, ...], Term] = {}
        for x, (mean, spread) in normals.items():
            self._moments |= {(x,): mean, (x, x): spread}
        means_first = sorted((*facts, *zeros), key=lambda fact: fact.has(m.Transpose))
        taken = [fact for fact in means_first if fact in laws or self._take(fact)]
        self.rest = [fact for fact in (*facts, *zeros) if fact not in taken]
        self.laws: list[Term] = []
        blocks = [law.of.free for fact in laws for law in fact.find(Law)]
        self.doubts = [
            f"that {x} and {y} are unrelated may say more"
            for x, y in unrelated
            if random & _behind(x, facts) & _behind(y, facts)
            and not any(x.free | y.free <= one for one in blocks)
        ]
        stated = [x for key, x in self._moments.items() if len({*key}) > 1]
        if laws and (len(normals) < len(laws) or (not loose and all(map(_is_zero, stated)))):
            self.rest = [*facts, *[x for x in zeros if any(x.left.free <= one for one in blocks)]]
            self.doubts += [
                d.Refusal(f"{x} cannot be built into the distributions")
                for x in t.Vec(tuple(facts)).find(Stat)
                if free_in(x.args) & lawless and free_in(x.args) & _drawn(laws)
            ]
            return
        for pair in combinations(normals, 2):
            if pair[::-1] not in self._moments:
                self._moments.setdefault(pair, _zero(pair))
        pairs = [x for x in combinations(vectors, 2) if not _is_zero(self._covariance(*x))]
        self.doubts += [
            f"{x} and {y} may be meant to be uncorrelated"
            for x, y in pairs
            if {(x, x), (y, y)} <= self._moments.keys()
            and self._moments.keys().isdisjoint([(x, y), (y, x)])
        ]
        self.doubts += [
            f"what is said of {y} may hold of {x} too"
            for x, y in permutations(vectors, 2)
            if is_sibling(x, y) and (y, y) in self._moments and (x, x) not in self._moments
        ]
        stats = [x for draft in evidence for x in draft.find(Stat) if x.name in ("var", "cov")]
        if not all(x.given for x in stats):
            self.doubts += [
                d.Refusal(f"{x} does not fix the covariance with no condition, as no mean is given")
                for x in stats
                if x.given and x.args[0] in loose and x.args[:1] not in self._moments
            ]
        linked = [x for x in vectors if any(x in pair for pair in pairs)]
        groups = [*filter(None, [linked]), *[[x] for x in vectors if x not in linked]]
        self.laws = [t.Add((Stat("var", (x,)), spread)) for x, (_, spread) in normals.items()]
        self.laws += [t.Add((x, self._mean(x))) for x in vectors] + [*map(self._law, groups)]

    def _take(self, fact: Term) -> bool:
        sides = fact.children()[:2] if isinstance(fact, t.Relation) and fact.op == "=" else []
        for stat, value in zip(sides, sides[::-1], strict=True):
            if isinstance(stat, Stat) and value.free.isdisjoint(self._vectors):
                key = self._key(stat)
                if key and key not in self._moments and not any(map(self._is_random, stat.given)):
                    self._moments[key] = value
                    return True
        return False

    def _is_random(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._vectors)

    def _key(self, stat: Stat) -> tuple[Term, ...]:
        """The one vector of a mean, or the two of a covariance, which E[x yᵀ] is if E[x] = 0."""
        found = (stat.args[0], stat.args[-1]) if stat.name in ("var", "cov") else stat.args[:1]
        match stat:
            case Stat("mean", (t.Mul((x, m.Transpose(y))),)):
                found = (x, y) if any(_is_zero(self._mean(one)) for one in (x, y)) else ()
        is_moment = stat.name in ("mean", "var", "cov")
        return found if is_moment and all(x in self._vectors for x in found) else ()

    def _called(self, *names: str) -> Sym:
        return next((self._names[x] for x in names if x in self._names), Sym(names[0]))

    def _mean(self, x: Term) -> Term:
        return self._moments.get((x,)) or self._called(f"mu_{_label(x)}")

    def _covariance(self, x: Term, y: Term) -> Term:
        if (x, y) in self._moments:
            return self._moments[x, y]
        if (y, x) in self._moments:
            return m.Transpose(self._moments[y, x])
        names = [_label(x)] * (x == y) + [_label(x) + _label(y)]
        return self._called(*[f"Sigma_{name}" for name in names])

    def _law(self, group: Sequence[Sym]) -> Term:
        cells = [self._covariance(x, y) for x in group for y in group]
        parts = (group, 1), ([*map(self._mean, group)], 1), (cells, len(group))
        of, *args = (m.Block(tuple(x), width) if group[1:] else x[0] for x, width in parts)
        return t.Relation("~", Law(of), d.Named("n", tuple(args), " covariance", "N"))


def _behind(term: Term, facts: Sequence[Term]) -> set[Sym]:
    """The letters of a term, and all those in their formulas and distributions."""
    equations = [x for x in facts if isinstance(x, t.Relation) and x.op == "="]
    parents = {root_of(x.left): x.right.free for x in equations}
    parents |= {x: law.free for law in filter(states_law, facts) for x in _drawn([law])}
    return reachable(term.free, lambda x: parents.get(x, ()))


def _drawn(laws: Sequence[Term]) -> frozenset[Sym]:
    return free_in(law for fact in laws for law in fact.find(Law))


def _normal(law: Term, random: Collection[Sym]) -> tuple[Sym, tuple[Term, ...]] | None:
    """A vector with its mean and covariance, if it is Normal and depends on no other."""
    match law:
        case t.Relation("~", Law(Sym() as x, ()), d.Named(name, (_, _) as args) as one):
            is_plain = one.keywords.split(" ")[-1] in ("", "covariance") and not one.formula
            is_plain = is_plain and NORMAL in named(name, FAMILIES) and not one.chosen
            return (x, args) if is_plain and one.free.isdisjoint(random) else None
    return None


def _zero(pair: Sequence[Term]) -> Term:
    name = ".".join(map(letter_of, pair))
    return m.Filled(0, Sym(f"{d.LOOSE}{name}.height"), Sym(f"{d.LOOSE}{name}.width"))


def _label(vector: Term) -> str:
    return d.plain(getattr(vector, "name", "")).replace("_", "")


def _is_zero(draft: Term) -> bool:
    inner = draft.arg if isinstance(draft, m.Transpose) else draft
    return inner == t.ZERO or (isinstance(inner, m.Filled) and not inner.value)


def is_of_second_order(term: Term, model: Model) -> bool:
    """Whether the first two moments fix every quantity in it. A design matrix may be given."""
    whole = model.expand(t.Vec((term, *model.assumptions)))
    if any(_degree(model.expand(fact), model.random) for fact in model.conditions):
        return False  # A condition on a vector rules out the Normal.
    return not (isinstance(term, t.Relation) and term.op == "~") and all(
        isinstance(part, Stat)
        and all(t.ONE not in getattr(x.variable, "shape", m.SCALAR) for x in part.given)
        and all(0 < _degree(x, model.random) <= _MOST_DEGREE.get(part.name, 0) for x in part.args)
        for part in whole.walk()
        if isinstance(part, QUANTITIES)
    )


def _degree(term: Term, random: Collection[str]) -> float:
    degrees = [_degree(part, random) for part in term.children()]
    match term:
        case Sym(name):
            return int(name in random)
        case Stat():
            return 0
        case t.Mul() | m.MatMul():
            return sum(degrees)
        case t.Add() | t.Neg() | t.Sum() | m.Transpose() | m.Trace() | m.Entry() | m.Block():
            return max(degrees)
        case t.Div() if not degrees[1]:
            return degrees[0]
        case t.Pow(m.Norm(base) | base, t.Num(2)):
            return 2 * _degree(base, random)
    return inf if any(degrees) else 0


def with_moments_known(facts: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    """The fitted facts with what the distributions say of each moment, and those that clash.

    So Cov(x, v) = 0 says nothing if x and v have a distribution each, and makes a block of the
    covariance zero if they have a joint one. Any other value would make them dependent.
    """
    variables: dict[Term, Variable] = {
        v.symbol: v for v in variables_of([*filter(states_law, facts)])
    }
    parameters = free_in(v.dist for v in variables.values())

    def sources(term: Term) -> set[Term]:
        return variables.keys() & _behind(term, facts)

    def are_apart(x: Term, y: Term) -> bool:
        one, other = sources(x), sources(y)
        are_draws = isinstance(x, t.Idx) and x != y and one == other == {x.root}
        return bool(one and other) and (are_draws or one.isdisjoint(other))

    kept, clashing = list[Term](), list[Term]()
    for fact in facts:
        is_equation = isinstance(fact, t.Relation) and fact.op == "="
        sides = fact.children()[:2] if is_equation else [fact, fact]
        stat, value = sorted(sides, key=lambda x: not isinstance(x, Stat))
        if not isinstance(stat, Stat) or sources(t.Vec(stat.given)) - sources(t.Vec(stat.args)):
            kept.append(fact)
            continue
        pair = () if sources(t.Vec(stat.given)) else _crossed(stat)
        if stat.name == "mean" and any(
            _is_zero(_stated(Stat("mean", (x,)), variables)) for x in pair
        ):
            stat = Stat("cov", pair) if shape(stat) == shape(Stat("cov", pair)) else stat
        if pair and are_apart(*pair):
            clashing += [] if stat.name != "mean" and _is_zero(value) else [fact]
        elif (known := _stated(stat, variables)) != stat and (
            type(value) not in (Sym, m.Mat) or value in parameters
        ):
            kept += [t.equals(known, value)] * (known != value)
        else:
            kept.append(fact)
    return kept, clashing


def _stated(stat: Stat, variables: Mapping[Term, Variable]) -> Term:
    """The parameter or the block of one that is this moment of a Normal, or else the moment."""
    x, y = (variables.get(root_of(arg)) for arg in (stat.args[0], stat.args[-1]))
    if not x or not y or x.dist != y.dist or x.dist.family.name != "N" or len(x.dist.args) != 2:
        return stat
    if x.dist.free & variables.keys() != free_in(stat.given) & variables.keys():
        return stat
    mean, spread = x.dist.args
    inverse = 1 / spread if is_scalar(spread) else m.Inverse(spread)
    spreads = {"covariance": spread, "variance": spread, "precision": inverse}
    value = mean if stat.name == "mean" else spreads.get(x.dist.family.convention)
    if not value or stat.name not in ("mean", "var", "cov"):
        return stat
    if not isinstance(x, Piece):
        return value if stat.args[0] == stat.args[-1] else stat
    cells = x.whole.children()
    if not isinstance(value, m.Block) or len(value.rows) != len(cells):
        return stat
    return value.rows[cells.index(x.symbol)][cells.index(y.symbol) * (stat.name != "mean")]


def _crossed(stat: Stat) -> tuple[Term, ...]:
    """The x and y of Cov(x, y), E[x yᵀ] or E[xᵀy]."""
    match stat:
        case Stat("cov" | "corr", pair):
            return pair
        case Stat("mean", (m.MatMul((_, _) as pair) | t.Mul((_, _) as pair),)):
            return tuple([x.arg if isinstance(x, m.Transpose) else x for x in pair])
    return ()
