"""Drafts of distributions, densities, means and integrals, for a text that has a model."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise, takewhile

from symbayes.model import families, multivariate
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.parts import unique
from symbayes.model.quantities import ArgMin, At, Law, Prob, Stat, at
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.drafting import Function, Items, Vocabulary
from symbayes.reader.matrices.kinds import letter_of
from symbayes.reader.matrices.letters import Letter
from symbayes.reader.matrices.operators import Drafter
from symbayes.reader.matrices.pairs import SPREADS, pair_density
from symbayes.reader.matrices.variables import REST
from symbayes.reader.shapes import call_of
from symbayes.reader.spans import ReadError
from symbayes.reader.vocabulary import STATISTICS, key
from symbayes.reader.written import label, names_in, other_case

_BY_LETTER = {"E": "mean", "H": "entropy", "h": "entropy", "M": "mgf", "V": "var", "D": "kl"}
_BY_LETTER |= {"Sigma": "var"}
_ALL_OTHERS = ("rest", "others", "else", "…", "·", "-")
_POINTS = ("x", "y", "z", "w", "theta", "beta", "mu")
_READ = ("mean", "var", "cov", "corr", "entropy", "kl", "mode", "map", "mgf", "precision")
_LESS_FREEDOM = {"Student": 2, "Wishart": 1, "InvWishart": 1}
"""How many arguments a family has if its degrees of freedom are a subscript."""
_SHORT = {
    "MVSt": "t",
    "MSt": "t",
    "Mt": "t",
    "No": "N",
    "NID": "N",
    "T": "t",
    "Ga": "Gamma",
    "G": "Gamma",
    "chi": "chisq",
}


def _title(head: Letter) -> str:
    """The name of a family, whatever its type face. 𝒲⁻¹ is the inverse Wishart."""
    name = _SHORT.get(head.text, head.text).replace("-", "").replace(" ", "")
    return f"Inv{'Wishart' if name == 'W' else name}" if head.marks.inverted else name


def family_key(head: Letter) -> str:
    return key(_title(head))


def labelled_key(head: Letter) -> str:
    """With its subscript, which sets a family such as 𝒩_c apart from 𝒩."""
    return "_".join([family_key(head), *map(label, head.parts)])


def _canonical(name: str) -> str:
    return next((one.name for one in families.named(name, multivariate.FAMILIES)), name)


def lacks_freedom(name: str, count: int) -> bool:
    """Whether so many arguments leave the degrees of freedom to a subscript."""
    return count == _LESS_FREEDOM.get(_canonical(name))


def is_family(name: str) -> bool:
    return bool(families.named(name, multivariate.FAMILIES) or families.named(name))


def statistic_named(vocabulary: Vocabulary, head: Letter) -> str:
    name = STATISTICS.get(key(head.text), "") if head.is_word else ""
    is_letter = head.font != "bf" or head.text == "E"
    is_letter = is_letter and (head.text != "V" or head.font == "bb")
    if head.text == "D":
        is_letter = [key(label(part)) for part in head.parts] in (["kl"], ["k", "l"])
    elif head.text == "M":
        is_letter = len(head.parts) == 1
    elif head.text == "Sigma":
        is_letter = not head.parts and not head.marks and not vocabulary.declares(head.name())
    if head.font in ("", "bf") and head.name() in vocabulary.operands:
        is_letter = False
    name = name or (_BY_LETTER.get(head.text, "") if is_letter and not head.accents else "")
    return name if name in _READ else ""


class LawDrafter(Drafter):
    def term(self, node: s.Node) -> Term:
        if "∣" in s.signs_of(s.inside(node)) and self.vocabulary.reads_laws:
            of, given = self._parted(s.inside(node))
            return Law(_joint([self.term(item) for item in of]), given)
        return super().term(node)

    def applied(self, items: Items, place: int) -> tuple[Term, int] | None:
        core = s.core(items[place])
        if self.vocabulary.reads_laws and s.is_sign(core, "∫"):
            return self._integral(items, place)
        is_under = self.vocabulary.reads_laws and isinstance(items[place], s.Script)
        is_under = is_under and isinstance(core, s.Fence)
        if (self.vocabulary.random or is_under) and (mean := self._open_mean(items, place)):
            return mean
        head = self.spelling.letter(items[place])
        if head and head.text == "chi" and head.marks.power and len(head.parts) == 1:
            return d.Named("chisq", (self.product(head.parts),), "", "chisq"), place + 1
        found = super().applied(items, place)
        match found:
            case ArgMin(
                Prob((At(x, at),), given) | t.Call("log", (Prob((At(x, at),), given),)),
                var,
                greatest=True,
            ), stop if var == at:
                return Stat("mode", (x,), given), stop
        return found

    def _open_mean(self, items: Items, place: int) -> tuple[Term, int] | None:
        """⟨x xᵀ⟩, and a mean with no brackets of its own, as in 𝔼 x xᵀ and E (x − μ)(x − μ)ᵀ."""
        item, core = items[place], s.core(items[place])
        if isinstance(core, s.Fence) and core.opener == "⟨":
            given = self._averaged_given(s.listed(low) if (low := s.scripts(item)[0]) else ())
            if isinstance(core.body, s.Listing):
                return None
            if given is None:
                mean = self._mean_under(s.listed(low), core.body) if low else None
            else:
                mean = Stat("mean", (self.term(core.body),), given)
            return (self.scripted(mean, item, low=False), place + 1) if mean else None
        head, vocabulary = self.spelling.letter(item), self.vocabulary
        if not head or d.plain(head.name()) != "E" or head.marks or vocabulary.declares("E"):
            return None
        is_own = any(name == "E" for name, _ in vocabulary.functions)
        return None if is_own else self._mean_of_rest(items, place)

    def _mean_of_rest(self, items: Items, place: int) -> tuple[Term, int] | None:
        """The E at this place reaches as far as the last factor that is random."""
        rest = list(takewhile(self._may_be_averaged, items[place + 1 :]))
        while rest and not self._is_known(t.Vec(tuple(map(Sym, names_in(rest[-1]))))):
            rest.pop()
        fence = s.brackets(s.core(rest[0])) if rest else None
        if not rest or (fence and (fence.opener != "(" or not rest[1:] or s.is_barred(fence.body))):
            return None
        is_whole = isinstance(fence and fence.body, s.Terms) and isinstance(
            s.core(rest[-1]), s.Fence
        )
        if fence and not is_whole:
            return None
        stop = self._skip(items, place + len(rest)) if not fence else place + len(rest) + 1
        return Stat("mean", (self.product(items[place + 1 : stop]),)), stop

    def _may_be_averaged(self, item: s.Node) -> bool:
        letter = self.spelling.letter(item)
        is_word = letter and (letter.text == "E" or (letter.is_word and letter.text != "norm"))
        return not is_word and not isinstance(item, s.Sign)

    def _averaged_given(self, parts: Items) -> tuple[At, ...] | None:
        """The condition in the subscript of a mean. It is None if that is no law of the model."""
        node = s.row(list(parts)) if parts else None
        over: tuple[At, ...] = ()
        if s.relates(node, "~"):
            over, node = _over(s.listed(node.items[0])), node.items[1]
        if node is None:
            return ()
        head, *rest = s.factors(node)
        is_own = s.is_name(head, *self.vocabulary.densities)
        is_own = is_own and (label(head), 1) not in self.vocabulary.functions
        if is_own and not rest and label(head) not in self.vocabulary.laws:
            return over
        if is_own and len(rest) == 1 and isinstance(rest[0], s.Fence):
            parts = s.listed(node := rest[0].body)
        is_listed = isinstance(node, s.Listing)
        of, given = self._parted(node) if is_listed else (list(parts), ())
        named = [Sym(label(one)) for one in of]
        is_read = all(self._is_random(x) or self._is_random(Sym(other_case(x.name))) for x in named)
        return (*given, *_over(of)) if is_read else None

    def is_call(self, head: Letter, fence: s.Fence) -> bool:
        is_statistic = bool(statistic_named(self.vocabulary, head))
        is_statistic &= bool(self.vocabulary.random) or self._is_law(fence.body)
        is_own = self.vocabulary.declares(head.name())
        inner = self.spelling.letter(fence.body)
        if head.name() == "pi" and inner and d.plain(inner.name()) in self.vocabulary.random:
            return True
        return (is_statistic and not is_own) or head.text == "chi" or super().is_call(head, fence)

    def _is_law(self, node: s.Node) -> bool:
        if all(label(one) in self.vocabulary.laws for one in s.listed(node)):
            return True
        call = call_of(node)
        head = self.spelling.letter(call[0]) if call and isinstance(call[1], s.Listing) else None
        return bool(head and is_family(family_key(head)))

    def _weight(self, node: s.Node) -> Term:
        """The distribution or the density that a bare q, or x ~ N(m, S), stands for."""
        if s.relates(node, "~"):
            point, law = self.term(node.items[0]), as_law(self._weight(node.items[1]))
            return Density(law, point) if isinstance(law, d.Named) else law  # type: ignore[arg-type]
        known = self.vocabulary
        if own := known.functions.get((label(node), 1)):
            return self.with_arguments({}, own.body)
        if label(node) == "p" and len(known.random) == 1 and not known.declares("p"):
            return Law(Sym(*known.random))
        return self.term(node)

    def _mean_under(self, low: Items, body: s.Node) -> Term | None:
        """E_q[f(w)] as the integral of q(w) f(w), where q is a named density or a distribution."""
        if not low or s.is_barred(body) or self._averaged_given(low) is not None:
            return None
        weight = self._weight(s.row(list(low)))
        letters = self.term(body).free - weight.free
        points = [x for x in letters if not self.vocabulary.declares(x.name)]
        if isinstance(weight, d.Named) and len(points) != 1:
            centre = letter_of(weight.args[0]).partition("_")[0]  # μ has the mean μₙ.
            points = [x for x in letters if x.name == centre]
            points = points or [x for x in letters if self._is_random(x)]
            points = points or [x for x in letters if d.plain(x.name) in _POINTS]
        is_law = isinstance(weight, d.Named) or letter_of(weight) in self.vocabulary.laws
        if is_law and len(points) == 1:
            weight = Density(weight, points[0])  # type: ignore[arg-type]
        match weight:
            case Density(_, Sym() as point):
                return d.Integrated(t.Mul((weight, self.term(body))), point, ())
        return None

    def call(self, head: Letter, fence: s.Fence, nodes: Items) -> Term:
        is_defined = (head.name(), len(s.listed(fence.body))) in self.vocabulary.functions
        if self.vocabulary.reads_laws and not is_defined:
            if found := self._pair(head, fence.body):
                return found
            found = self._family(head, fence.body) or self._quantity(head, fence.body)
            if found is not None:
                is_label = s.is_name(head.marks.power, "pi")  # as in E^π, under the prior π
                is_family = isinstance(found, d.Named | Density)
                return found if is_family or is_label else self.marked(found, head.marks)
        return super().call(head, fence, nodes)

    def _pair(self, head: Letter, body: s.Node) -> Term | None:
        point, *rest = s.divided(body, "∣", ";")
        args = [one for group in rest for one in group]
        if key(head.text) not in SPREADS or (len(point), len(args)) != (2, 4):
            return None
        return pair_density(key(head.text), [*map(self.term, point)], [*map(self.term, args)])

    def _family(self, head: Letter, body: s.Node) -> Term | None:
        """A distribution, or its density if a point stands before a bar or a semicolon."""
        name, vocabulary = family_key(head), self.vocabulary
        stated = vocabulary.families.get(labelled_key(head)) or vocabulary.families.get(name)
        is_named = is_family(name) or name in ("chisq", "invchi2")
        if not (stated or is_named) or (head.text in vocabulary.densities and not head.font):
            return None
        if head.stem in ("W", "T", "t", "G", "U") and not (stated or vocabulary.random):
            return None
        *points, args = s.divided(body, "∣", ";")
        is_function = len(args) + len(head.parts) * bool(points) < 2 and (
            not head.is_word or name in ("gamma", "exp")
        )
        if len(points) > 1 or (is_function and head.font != "cal" and name != "chisq"):
            return None
        return self._member(head, points, args)

    def _member(self, head: Letter, points: list[list[s.Node]], args: list[s.Node]) -> Term:
        """The distribution of this family with these arguments, or its density at a point."""
        name, vocabulary = family_key(head), self.vocabulary
        labelled = vocabulary.families.get(labelled_key(head))
        stated = labelled or vocabulary.families.get(name)
        keywords = [self._keyword(x.items[0]) if isinstance(x, s.Related) else "" for x in args]
        values = [self.term(s.right_of(x)) for x in args]
        low = self.product(head.parts) if head.parts and not labelled else None
        if isinstance(low, d.Dotted):  # The n × p of a matrix Normal follows from its arguments.
            low = None
        if low and not points and d.plain(letter_of(low)) in _POINTS:  # as in 𝒩ₓ(μ, Σ)
            points, low = [list(head.parts)], None
        if low and lacks_freedom(name, len(args)):
            keywords, values, low = ["df", *keywords], [low, *values], None
        formula = self._formula(stated) if stated else None
        meant = [x.name for x in (*families.named(name), *families.named(_canonical(name)))]
        chosen = next((x for x in vocabulary.conventions if x.name in meant), None)
        named = d.Named(name, tuple(values), " ".join(keywords), _title(head), formula, low, chosen)
        return Density(named, self._point(points[0])) if points else named  # type: ignore[arg-type]

    def _keyword(self, node: s.Node) -> str:
        """The name of a parameter. In N(w̄ = …, S) the letter only names the value."""
        letter = self.spelling.letter(node)
        return "" if letter and (letter.accents or letter.parts) else key(label(node))

    def _point(self, items: list[s.Node]) -> Term:
        values = [self.term(item) for item in items]
        return values[0] if len(values) == 1 else m.Block(tuple(values), 1)

    def _formula(self, stated: Function) -> d.Formula:
        names = [Sym(f"{name}_own") for name in stated.parameters]
        density = self.with_arguments(dict(zip(stated.parameters, names, strict=True)), stated.body)
        return d.Formula(names[0], tuple(names[1:]), density, stated.sign != "∝", stated.text)

    def _quantity(self, head: Letter, body: s.Node) -> Term | None:
        name = statistic_named(self.vocabulary, head)
        if name == "kl" or (head.name() == "D" and "‖" in s.signs_of(body)):
            return self._divergence(body)
        if name == "mean" and (found := self._mean_under(head.parts, body)):
            return found
        if not self.vocabulary.random and not (name == "entropy" and self._is_law(body)):
            return None
        if name == "mgf":
            return Stat("mgf", (self.term(head.parts[0]), self.term(body))) if head.parts else None
        estimate = self.spelling.letter(body)
        if key(head.text) in ("bias", "mse") and estimate and estimate.accents == "hat":
            error = self.term(body) - Sym(replace(estimate, accents="", parts=()).name())
            return Stat("mean", (error if key(head.text) == "bias" else m.Norm(error) ** 2,))
        if head.text in ("I", "MI") and not head.parts:
            return self._information(body)
        if not name:
            return self._density(head, body) if head.text in self.vocabulary.densities else None
        return self._statistic(name, head, body)

    def _statistic(self, name: str, head: Letter, body: s.Node) -> Term | None:
        if (below := self._averaged_given(head.parts)) is None:
            return None  # It may be a mean under another distribution.
        of, given = self._parted(body)
        given = unique(given + below)
        args = [self.term(item) for item in of]
        if name == "entropy" and len(args) == 2 and self._is_law(body):  # The cross-entropy.
            return Stat(name, (args[0],)) + Stat("kl", tuple(args))
        if name == "entropy" and len(args) > 1:
            args = [m.Block(tuple(args), 1)]
        if len(args) > 1 + (name in ("cov", "corr")) or not any(map(self._is_known, args)):
            return None
        if name == "corr" and len(args) < 2:
            return None
        if name == "precision":
            return t.Pow(Stat("var", tuple(args), given), t.Neg(t.ONE))
        name = {"cov": "cov" if len(args) == 2 else "var", "map": "mode"}.get(name, name)
        return Stat(name, tuple(args), given)

    def _information(self, body: s.Node) -> Term | None:
        """The mutual information I(x; y), which is H(x) + H(y) − H(x, y)."""
        sides = tuple(map(self.term, s.listed(body)))
        if s.signs_of(body) not in ((";",), (",",)) or not all(map(self._is_known, sides)):
            return None
        one, other, both = (Stat("entropy", (x,)) for x in (*sides, m.Block(sides, 1)))
        return one + other - both

    def _divergence(self, body: s.Node) -> Term | None:
        halves = s.divided(body, "‖")
        if len(halves) != 2 or any(len(half) != 1 for half in halves):
            return None
        laws = [as_law(self._weight(half[0])) for half in halves]
        is_read = all(
            isinstance(x, Law | d.Named) or self.vocabulary.declares(letter_of(x)) for x in laws
        )
        return Stat("kl", tuple(laws)) if is_read else None

    def _is_random(self, term: Term) -> bool:
        name = d.plain(letter_of(term)).rstrip("_")
        return name in self.vocabulary.random

    def _is_known(self, draft: Term) -> bool:
        """Whether it has a random variable in it, or a name that a given may define by one."""
        letters = {*draft.free, *[Sym(x.name.partition("_")[0]) for x in draft.free]}
        declared = (self.vocabulary.declares(x.name) or self._is_random(x) for x in letters)
        return isinstance(draft, d.Named) or any(declared)

    def _density(self, head: Letter, body: s.Node) -> Term | None:
        of, given = self._parted(body)
        places = self._places(of)
        if len(head.parts) == len(places) == 1:
            named, given = self._parted(head.parts[0])[0], given + self._parted(head.parts[0])[1]
            places = (At(self._point(named), places[0].value),)
        elif head.parts or head.accents:
            return None
        small = [Sym(letter_of(place.variable).lower()) for place in places]  # X for all the xᵢ
        is_read = all(self._is_known(x.variable) for x in places) or all(
            map(self._is_random, small)
        )
        return Prob(places, given) if is_read else None

    def _parted(self, body: s.Node) -> tuple[list[s.Node], tuple[At, ...]]:
        of, *given = s.divided(body, "∣", ";")
        items = [item for group in given for item in group]
        if len(items) == 1 and label(items[0]) in _ALL_OTHERS:
            return of, at(Sym(REST))
        if items and (s.is_sign(items[0], "…") or s.is_sign(items[-1], "…")):
            raise ReadError("it is not clear what these dots stand for", body.span)
        return of, self._places(items)

    def _places(self, items: list[s.Node]) -> tuple[At, ...]:
        """Variables with their values. In y₁, …, yₙ the dots stand for all the draws."""
        after = [self.spelling.letter(b) for a, b in pairwise(items) if s.is_sign(a, "…")]
        runs = {letter.stem for letter in after if letter}
        letters = [x for x in map(self.spelling.letter, items) if x and x.parts]
        found = [self._place(item, runs) for item in items if not s.is_sign(item, "…")]
        for stem in sorted(runs & {x.stem for x in letters}):
            found += self._note_run(
                stem, [s.row(list(x.parts)) for x in letters if x.stem == stem], items
            )
        for letter in (x for x in letters if label(x.parts[0])[:2] == "1:"):
            found += self._note_run(letter.stem, s.listed(letter.parts[0]), items)
        return unique(found)

    def _note_run(self, stem: str, indices: Items, items: Items) -> tuple[At, ...]:
        """Note the range of some draws. The last is given too, if it has a law of its own."""
        *first, last = map(label, indices)
        is_whole = first == [str(place + 1) for place in range(len(first))]
        self.runs.append(
            d.Draws(d.plain(stem), is_whole, self.term(indices[-1]), last, self.quote(*items))
        )
        name, known = f"{d.plain(stem)}_{last}", self.vocabulary
        is_drawn = name in known.random or (name in known.declared and stem not in known.indexed)
        return at(Sym(f"{stem}_{last}")) if is_drawn else ()

    def _place(self, item: s.Node, runs: set[str]) -> At:
        if s.relates(item, "="):
            return At(*map(self.term, item.items))
        letter = self.spelling.letter(item)
        if letter and letter.parts and (letter.stem in runs or label(letter.parts[0])[:2] == "1:"):
            stems = {d.plain(letter.stem), other_case(d.plain(letter.stem))}
            is_whole = stems & self.vocabulary.random and not stems & self.vocabulary.indexed
            value: Term = Sym(letter.stem if is_whole else f"{letter.stem}_")
        elif letter and (letter.is_word or letter.font == "cal"):
            value = Sym(letter.name())
        else:
            value = self.term(item)
        other = Sym(other_case(value.name)) if isinstance(value, Sym) else value
        is_value = self._is_random(other) and not self._is_random(value)
        is_value = is_value and not self.vocabulary.declares(letter_of(value))
        is_value = is_value and d.plain(letter_of(other)) not in self.vocabulary.indexed
        return At(other if is_value else value, value)

    def _integral(self, items: Items, place: int) -> tuple[Term, int]:
        signs = 1
        while place + signs < len(items) and s.is_sign(s.core(items[place + signs]), "∫"):
            signs += 1
        rest = items[place + signs :]
        marks = [at for at, item in enumerate(rest[:-1]) if s.is_name(s.core(item), "d") and at]
        marks = [at for at in marks if all(s.is_name(s.core(x), "d") for x in rest[at::2][:signs])]
        if not marks:
            raise ReadError("this integral has no differential", items[place].span)
        found, stop = self.product(rest[: marks[0]]), marks[0]
        while stop + 1 < len(rest) and s.is_name(s.core(rest[stop]), "d"):
            sign = items[place + max(0, signs - 1 - (stop - marks[0]) // 2)]
            found = d.Integrated(found, self.term(rest[stop + 1]), self._ends(sign))
            stop += 2
        return found, place + signs + stop

    def _ends(self, sign: s.Node) -> tuple[Term, ...]:
        """The limits of an integral. A set below it is taken to be the whole support."""
        if not isinstance(sign, s.Script) or not sign.above or not sign.below:
            return ()
        ends = [sign.below, sign.above]
        is_infinite = [any(s.is_sign(part, "∞") for part in end.walk()) for end in ends]
        return tuple(
            infinity if is_end else self.term(end)
            for end, is_end, infinity in zip(ends, is_infinite, (t.NEG_INF, t.INF), strict=True)
        )


def _over(variables: Items) -> tuple[At, ...]:
    return at(*[d.Over(label(one)) for one in variables])


def _joint(variables: list[Term]) -> Term:
    return variables[0] if len(variables) == 1 else t.Vec(tuple(variables))


def as_law(draft: Term) -> Term:
    """The distribution that a density belongs to."""
    match draft:
        case Prob(of, given):
            return Law(_joint([place.variable for place in of]), given)
        case Density(dist, _):
            return dist
    return draft


def distributed(left: Term, right: Term) -> t.Relation:
    """The draft of left ~ right."""
    if isinstance(left, Prob) and left.of[1:]:  # The variables of p(x, y) are blocks of one vector.
        stacked = m.Block(tuple([place.variable for place in left.of]), 1)
        left = Law(right.at if isinstance(right, Density) else stacked, left.given)
    left = as_law(left)
    return t.Relation("~", left if isinstance(left, Law | d.Named) else Law(left), as_law(right))
