"""Densities and probabilities, named or not, and the special functions that look like them."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.lint.algebra.atoms import REST, About
from symbayes.lint.algebra.matrix_families import matrix_families, multigamma
from symbayes.lint.algebra.reading.operators import OperatorReader
from symbayes.lint.algebra.reading.symbols import Items, spelling
from symbayes.model import families
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family
from symbayes.model.substitution import substitute
from symbayes.model.supports import Integers
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import split_bar
from symbayes.reader.terms import distributions, functions
from symbayes.reader.vocabulary import key, words
from symbayes.reader.written import Written, label, symbols_in, written

_SPECIAL = words("Gamma B Beta psi Psi Phi C binom")
_OTHERS = words("rest others else")


class DensityReader(OperatorReader):
    def chance(self, item: s.Node, body: s.Node) -> Term:
        """A density or a probability, in which the order of the variables means nothing."""
        halves = split_bar(body)
        listed = (
            ",".join(map(spelling, x if s.has_dots(x) else sorted(x, key=spelling))) for x in halves
        )
        name = f"{spelling(item)}({'∣'.join(filter(None, listed))})"
        with self.setting(point=None):
            about = About(*(tuple(self.variables(half)) for half in halves))
        marks = [mark for mark in s.scripts(item) if mark and self.runs(mark)]
        return self.opaque(s.row([*marks, body]), name, about)

    def variables(self, nodes: Items) -> Iterator[Term]:
        """The variables in a list. y₁, …, yₙ is one, and other dots or words stand for the rest."""
        for place, node in enumerate(nodes):
            ends = [written(one) for one in nodes[max(place - 1, 0) : place + 2 : 2]]
            if s.is_sign(node, "…") and (run := self._run(*ends) if ends[1:] else None):
                yield run
            elif isinstance(node, s.Sign) or key(label(node)) in _OTHERS:
                yield REST
            elif not _is_in_run(nodes, place):
                is_named = s.relates(node, "=") and written(s.right_of(node))
                yield self.term(s.right_of(node) if is_named else node)

    def _run(self, first: Written | None, last: Written | None) -> Term | None:
        if not first or not last or first.stem != last.stem or len(first.parts) != len(last.parts):
            return None
        places = [n for n, part in enumerate(first.parts) if part != last.parts[n]]
        if len(places) != 1:
            return None
        parts = list(last.parts)
        end, parts[places[0]] = parts[places[0]], s.Name(parts[0].span, "#")
        with self.setting(bound=(*self.bound, "#")):
            entry = self.symbol(replace(last, parts=tuple(parts)))
        body = t.Pow(entry, t.TWO) if last.is_squared else entry
        return t.Seq(body, Sym("#"), self.term(end)) if isinstance(entry, Idx) else None

    def known_call(self, head: Written, body: s.Node, whole: s.Node) -> Term | None:
        """A named density, or a special function."""
        nodes, head = s.listed(body), _without_d(head)
        if family := _matrix_family(head, body):
            return self._matrix_density(family, body)
        if head.power is not None and not isinstance(head.power, s.Number):
            return None
        is_named = len(head.letter) > 1 or head.font == "cal" or head.letter == "N"
        plain = replace(head, power=None, parts=() if head.letter == "N" else head.parts)
        is_density = is_named and head.letter not in ("beta", "gamma") and len(nodes) > 1
        if is_density and (density := distributions.density(self, plain, body, whole)):
            return self._by_entries(density)
        if head.letter == "Gamma" and len(head.parts) == len(nodes) == 1:
            return multigamma(self.term(head.parts[0]), self.term(body))
        is_function = head.letter in _SPECIAL and (head.letter != "Gamma" or len(nodes) == 1)
        if is_function and (head.letter != "Beta" or self.point is None):
            return self._special(head, body)
        return self._at_point(plain, body, whole) if is_named else None

    def _special(self, head: Written, body: s.Node) -> Term | None:
        """A special function. B(α) is of a vector, which is known only if its entries show."""
        if head.letter not in ("B", "Beta") or isinstance(body, s.Listing):
            return functions.by_letter(self, head, body)
        entries = self._entries(inner := self.term(body), self.indexed)
        if entries.body != inner and not inner.has(Idx):
            return t.Call("vector_beta", (entries,))
        return t.Call("vector_beta", (t.Vec((inner,)),)) if isinstance(body, s.Terms) else None

    def _at_point(self, head: Written, body: s.Node, whole: s.Node) -> Term | None:
        """A distribution that stands for its density, at the variable that the chain is about."""
        if (point := self.point) is None or s.is_barred(body):
            return None
        dist = distributions.member(self, head, s.listed(body), whole)
        if dist and isinstance(point, t.Seq) and not dist.family.size:
            return t.Prod(Density(dist, point.body), point.var, t.ONE, point.size)
        return dist and self._by_entries(Density(dist, point))

    def _by_entries(self, density: Density) -> Term:
        """Dir(θ | α) in the entries of θ, and in those of α if the chain shows any."""
        dist, at = density.dist, density.at
        if not isinstance(last := dist.args[-1], t.Seq):
            return density
        if last.brief:
            last = self._entries(last.body, self.indexed)
        is_whole = isinstance(at, Sym) or (isinstance(at, t.Seq) and not at.body.has(Idx))
        if is_whole and not isinstance(dist.family.support, Integers):
            names = {symbol.name.partition("_")[0] for symbol in at.free}
            at = replace(self._entries(getattr(at, "body", at), names), size=last.size)
        return Density(replace(dist, args=(*dist.args[:-1], last)), at)

    def _entries(self, whole: Term, letters: set[str]) -> t.Seq:
        """A formula in which these letters are vectors, as the vector of its entries."""
        var, size = Sym("#entry"), next(map(self.term, self.ranges.values()), Sym("K"))
        entries = {x: x[var] for x in whole.free if x.name.partition("_")[0] in letters}
        return t.Seq(substitute(whole, entries), var, size, brief=True)

    def entrywise(self, node: s.Node, size: Term | None = None) -> t.Seq:
        """No symbol is known to be a vector here. `_by_entries` tells which are."""
        return t.Seq(self.term(node), Sym("#entry"), size or Sym("K"), brief=True)

    def _matrix_density(self, family: Family, body: s.Node) -> Term | None:
        of, given = split_bar(body)
        at, nodes = (self.scalar(of[0]), given) if given else (self.point, of)
        if at is None or len(nodes) != len(family.parameters):
            return None
        others = matrix_families(family.name)
        notes = [f"{one.title} read in its {one.convention} form" for one in others[1:]]
        family = others[self.choose("family", f"matrix {family.name}", *notes)]
        return Density(Dist(family, tuple(map(self.scalar, nodes))), at)


def _matrix_family(head: Written, body: s.Node) -> Family | None:
    """The Wishart or the like, which has no scalar namesake, or the t with a scale matrix."""
    nodes, word = s.listed(body), key(head.letter)
    is_named = word in ("w", "wi", "iw", "mn", "t", "st", "mvt") or "wish" in word
    shown = (one.letter for node in nodes[-2:] for one in symbols_in(node))
    if not is_named or len(nodes) < 2 or not any(letter[0].isupper() for letter in shown):
        return None
    is_inverted = head.power is not None and word == "w"
    return next(iter(matrix_families("IW" if is_inverted else head.letter)), None)


def _without_d(head: Written) -> Written:
    """The family of a density that is written as in R, such as dnorm or dinverse-gamma."""
    rest = head.letter[1:] if head.letter.startswith("d") and len(head.letter) > 3 else ""
    found = [one for one in families.FAMILIES if one.r_name == rest] or families.named(rest)
    name = found[0].name if found and rest else rest if "wish" in rest.lower() else ""
    return replace(head, letter=name, stem=name, font="cal") if name else head


def _is_in_run(nodes: Items, place: int) -> bool:
    """Whether a list has dots, with this letter on both sides of them."""
    stems = [getattr(written(node), "stem", None) for node in nodes]
    dots = (n for n in range(1, len(nodes) - 1) if s.is_sign(nodes[n], "…"))
    return stems[place] is not None and any(
        stems[n - 1] == stems[n + 1] == stems[place] for n in dots
    )
