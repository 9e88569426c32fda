"""Names with brackets after them: functions, moments, densities, and what nothing is known of."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symbayes.errors import ModelError
from symbayes.lint.algebra.atoms import REST, About, Grid, Moment, OfMatrix, Unknown
from symbayes.lint.algebra.matrix_families import matrix_families, multigamma
from symbayes.lint.algebra.reading.operators import OperatorReader
from symbayes.lint.algebra.reading.symbols import Items, bracket_of, spelling
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, Family
from symbayes.model.substitution import substitute
from symbayes.model.supports import Integers
from symbayes.model.terms import Idx, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import density_head, split_bar
from symbayes.reader.spans import PastLimit, ReadError
from symbayes.reader.terms import applications, distributions, functions, integrals
from symbayes.reader.terms.rows import argument_end
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FUNCTIONS, STATISTICS, key, words
from symbayes.reader.written import Written, label, lone, symbols_in, written

_DENSITIES = words("p P pi q xi Pr")
_FUNCTION_LETTERS = words("f g h F G H L ell phi varphi Phi psi Psi O o")
_SPECIAL = words("Gamma B Beta psi Psi Phi C binom")
_OF_MATRIX = {"tr": "trace", "trace": "trace", "det": "det", "norm": "norm"}
_REACHING = words(r"lim argmax argmin arg max min sup inf \sup \inf \argmin \limsup")
_BESSELS = words("I J K")
_DIVERGENCE = re.compile(r"(?i)kl|^D$")
_OTHERS = words("rest others else")


class Reader(OperatorReader):
    def head(self, side: s.Node, *, is_law: bool) -> Term:
        """The first side of a chain. If it is a density, a family's name stands for one too."""
        is_variable = is_law and not density_head(side)  # p(θ | y) ~ … is written too
        found = (
            self._density(s.Name(side.span, "p"), s.inside(side))
            if is_variable
            else self.term(side)
        )
        about = getattr(found, "about", None)
        self.point = about.of[0] if about and len(about.of) == 1 else None
        return found

    def _factor(self, items: Items, place: int) -> tuple[Term, int]:
        item = items[place]
        if found := self.operator(items, place):
            return found
        if length := self.words.get(id(item)):
            word = self._word(items[place : place + length])
            value, stop = self._factor([word, *items[place + length :]], 0)
            return value, place + length + stop - 1
        if not _is_accented_power(item) and (head := written(item)):
            return self._named(head, items, place)
        try:
            return self._nameless(item), place + 1
        except PastLimit:
            raise
        except (ReadError, ModelError):
            return self.opaque(item), place + 1

    def _word(self, letters: Items) -> s.Node:
        """Capitals as one name, which has the scripts of the last."""
        span, last = letters[0].span.to(letters[-1].span), letters[-1]
        name = s.Name(span, "".join(label(s.core(one)) for one in letters), "rm")
        return replace(last, span=span, base=name) if isinstance(last, s.Script) else name

    def _nameless(self, item: s.Node) -> Term:
        inner = s.core(item)
        if isinstance(item, s.Number):
            # A copy, since spans go by identity and small numbers are shared.
            return replace(self._atom(item))  # type: ignore[type-var]
        if isinstance(item, s.Script) and _is_decorated_bracket(item):
            return self._decorated(item, self.term(item.base))
        if _is_accented_power(item):
            return self.opaque(item)
        if not isinstance(inner, s.Fence):
            return self._atom(item)
        if inner.opener == "⟨":
            return self._angled(item, inner)
        if inner.opener == "[" and ({";", ":"} & set(s.signs_of(inner.body))):
            return self._grid(inner)
        is_plain = inner.opener != "‖" and not isinstance(inner.body, s.Listing | s.Related)
        return self._atom(item) if is_plain else self.opaque(item)

    def _grid(self, fence: s.Fence) -> Term:
        rows = s.divided(fence.body, ";")
        cells = [cell for row in rows for cell in row]
        if len({*map(len, rows)}) > 1 or "," in s.signs_of(fence.body) or s.has_dots(fence.walk()):
            return self.opaque(fence)
        return Grid(tuple(map(self.term, cells)), len(rows[0]))

    def _angled(self, item: s.Node, fence: s.Fence) -> Term:
        if isinstance(fence.body, s.Listing) and not s.is_barred(fence.body):
            return self.opaque(item)
        below, above = s.scripts(item)
        mean = self._moment("mean", [below] if below else [], fence.body)
        return self.raised(mean, above) if above else mean

    def _decorated(self, node: s.Node, value: Term) -> Term:
        """The value of a bracket, under the scripts and factorial signs of the node."""
        if not isinstance(node, s.Script | s.Command):
            return value
        value = self._decorated(node.children()[0], value)
        if isinstance(node, s.Command):
            return functions.percent(value) if node.name == "%" else f.factorial(value)
        self.spans.append((value, node.base.span))
        is_norm = isinstance(value, OfMatrix) and value.name == "norm"
        if node.below is not None and not (is_norm and label(node.below) in ("2", "F")):
            return Unknown(f"_{spelling(node.below)}", (value, self.term(node.below)))
        value = OfMatrix("transpose", value) if node.primes else value
        return self.raised(value, node.above) if node.above else value

    def _named(self, head: Written, items: Items, place: int) -> tuple[Term, int]:
        item, rest = items[place], items[place + 1 :]
        if (
            head.stem == "C"
            and len(head.parts) == 1
            and head.power
            and not self.runs(head.parts[0])
        ):
            with suppress(ReadError):
                return applications.named(self, head, [item], 0)[0], place + 1
        if not rest:
            return self.powered(head, item), place + 1
        if found := self._by_word(head, items, place):
            return found
        fence = bracket_of(rest[0])
        if s.is_name(item, "d") and is_letter(lone(rest[0]).partition("_")[0] or "no"):
            return Unknown("d", (self.term(rest[0]),)), place + 2
        name = _OF_MATRIX.get(_word_of(head)) or self._moment_named(head, fence)
        if head.letter in "EV" and self.text.startswith(f"\\{head.letter}{{", item.span.start):
            name = "mean" if head.letter == "E" else "var"  # a macro of the author's
        if name and not s.is_sign(rest[0], "·", "*", "/"):
            return self._operator(name, head, items, place)
        if fence and self._is_applied(head, fence):
            value = self._call(head, item, fence)
            self.spans.append((value, item.span.to(fence.span)))
            return self._decorated(rest[0], value), place + 2
        return self.powered(head, item), place + 1

    def _by_word(self, head: Written, items: Items, place: int) -> tuple[Term, int] | None:
        """A function that is named by a word, or an operator that takes in the rest of its row."""
        item, rest, word = items[place], items[place + 1 :], _word_of(head)
        fence = bracket_of(rest[0])
        is_pair = fence is not None and isinstance(fence.body, s.Listing) and not head.parts
        if {word, head.letter} & _REACHING and not (word in ("min", "max") and is_pair):
            with suppress(ReadError):
                if word == "lim":
                    return integrals.limit(self, items, place)
            return self.opaque(s.part_of(items, place)), len(items)
        if word in ("log", "ln") and rest[1:] and self._log_takes_all(item, rest):
            product = s.part_of(rest, 0)
            whole = s.Fence(product.span, "{", product, "}")
            return applications.named(self, head, [item, whole], 0)[0], len(items)
        if word in FUNCTIONS and word != "indicator" and not (word == "exp" and is_pair):
            return applications.named(self, head, items, place)
        return None

    def _log_takes_all(self, log: s.Node, rest: Items) -> bool:
        """Whether a logarithm with no brackets is of the whole product, as in log c exp(x)."""
        if bracket_of(rest[0]) or s.is_sign(rest[0], "·", "*", "/"):
            return False
        after = rest[argument_end(self, rest, 0) :]
        if not after or any(s.is_name(s.core(one), "log", "ln") for one in after):
            return False
        is_fraction = isinstance(rest[0], s.Command) and rest[0].name == "frac"
        is_usual = is_fraction and any(s.is_name(s.core(one), "exp", "e") for one in after)
        note = f"the logarithm read as {'not ' * is_usual}of all of {self.quote(*rest)}"
        return is_usual != bool(self.choose("reach", log.span, note))

    def _moment_named(self, head: Written, fence: s.Fence | None) -> str | None:
        if not is_letter(head.letter):
            name = "mean" if head.letter == r"\E" else STATISTICS.get(key(head.letter))
            return name if name in ("mean", "var", "cov") and (fence or name != "mean") else None
        is_marked = head.font in ("bb", "rm")
        is_operator = is_marked or (fence is not None and fence.opener in ("[", "{"))
        is_called = fence is not None and head.name not in self.bare
        if head.letter == "E" and (is_operator or is_called):
            return "mean"
        is_of_capital = fence is not None and any(
            one.letter in "XYZ" for one in symbols_in(fence.body)
        )
        is_variance = is_operator or (is_called and is_of_capital and not head.parts)
        is_variance &= is_marked or not (self.shows_matrices or head.name in self.bare)
        return "var" if fence and head.stem in ("V", "D") and is_variance else None

    def _operator(self, name: str, head: Written, items: Items, place: int) -> tuple[Term, int]:
        """A moment, trace, determinant or norm, with or without brackets."""
        whole, fence = items[place + 1], bracket_of(items[place + 1])
        stop = place + 2 if fence else argument_end(self, items, place + 1)
        if fence and isinstance(whole, s.Script) and name == "mean" and fence.opener == "(":
            is_inside = isinstance(fence.body, s.Terms)
            note = f"the power in {self.quote(items[place], whole)} read the other way"
            fence = None if is_inside != bool(self.choose("mean", whole.span, note)) else fence
        if fence and name == "mean" and self._mean_takes_next(fence, items[stop : stop + 1]):
            fence, stop = None, stop + 1
        body = fence.body if fence else s.part_of(items, place + 1, stop)
        is_squared = isinstance(head.power, s.Number)
        if name in _OF_MATRIX.values():
            value: Term = OfMatrix(name, self.term(body))
        else:
            marks = [*head.parts, *([head.power] if head.power and not is_squared else [])]
            value = self._moment(name, marks, body)
        self.spans.append((value, items[place].span.to((fence or body).span)))
        value = t.Pow(value, self.term(head.power)) if head.power and is_squared else value
        return self._decorated(whole, value) if fence else value, stop

    def _mean_takes_next(self, fence: s.Fence, after: Items) -> bool:
        """Whether E(X − a)(Y − b) is the mean of the product."""
        other = bracket_of(after[0]) if after else None
        if not other or not all(
            x.opener == "(" and isinstance(x.body, s.Terms) for x in (fence, other)
        ):
            return False
        return not self.choose("mean", fence.span, "the mean read as of its first bracket alone")

    def _moment(self, name: str, marks: Items, body: s.Node) -> Term:
        of, given = split_bar(body)
        name = "var" if name == "cov" and len(of) == 1 else name
        if len(of) != 1 + (name == "cov"):
            raise ReadError("this has the wrong number of arguments", body.span)
        measure = " ".join(map(spelling, marks)) + "|" + ",".join(map(spelling, given))
        held = {name for one in given for x in symbols_in(one) for name in (x.name, x.stem)}
        args = tuple(map(self.term, of))
        under = self._as_density(s.row([*marks]), args) if marks and not given else None
        return Moment(name, args, measure.rstrip("|"), frozenset(held), under=under)

    def _as_density(self, node: s.Node, beside: Sequence[Term]) -> Term:
        """The density that q(z) or z ~ q(z) is, or that a bare q stands for `beside` such terms."""
        node = s.right_of(node) if s.relates(node, "~") else node
        shown = (one for term in beside for one in term.find(Unknown) if one.about)
        alike = (one for one in shown if one.name.startswith(f"{lone(node)}("))
        return next(alike, None) or self.scalar(node)

    def _divergence(self, body: s.Node) -> Term | None:
        """KL(q ‖ p), whose two densities may be left without their variable."""
        halves = s.divided(body, "‖")
        if [len(half) for half in halves] != [1, 1]:
            return None
        others = [self.scalar(half[0]) for half in halves]
        return Unknown("KL", tuple(self._as_density(half[0], others) for half in halves))

    def _is_applied(self, head: Written, fence: s.Fence) -> bool:
        """Whether the bracket holds arguments, and is not a factor."""
        body = fence.body
        if fence.opener == "{":
            return head.letter.startswith("\\") or head.letter in ("Gamma", "Pr")
        if isinstance(body, s.Listing | s.Related) or head.letter == "Gamma":
            return True
        is_simple = written(body) is not None or isinstance(body, s.Number)
        is_density = head.stem in _DENSITIES and is_simple and lone(body) != head.name
        if head.name in self.bare or head.name in self.bound or head.letter == "e":
            return is_density and fence.opener == "("
        if not is_letter(head.letter) or head.font in ("rm", "bb", "cal"):
            return True
        if fence.opener != "(":
            return head.stem == "P"
        is_function = head.letter in _FUNCTION_LETTERS or head.name in self.notation.functions
        is_function |= head.letter in _BESSELS and bool(head.parts) and not self.shows_matrices
        return is_simple or is_function or head.letter in ("B", "P") or _is_inverse(head)

    def _call(self, head: Written, item: s.Node, fence: s.Fence) -> Term:
        whole, body = s.row([item, fence]), fence.body
        is_own = head.name in self.notation.functions
        with suppress(ReadError, ModelError):
            if not is_own and (known := self._known(head, body, whole)):
                return (
                    t.Pow(known, self.term(head.power))
                    if isinstance(head.power, s.Number)
                    else known
                )
        if (
            "‖" in s.signs_of(body)
            and _DIVERGENCE.search(head.name)
            and (kl := self._divergence(body))
        ):
            return kl
        unprimed = head.name.replace("prime", "")
        if unprimed in self.notation.functions and not is_own and lone(body) and not head.power:
            at = self.term(body)
            return t.Deriv(Unknown(unprimed, (at,)), at, head.name.count("prime"))
        if head.letter in _DENSITIES or "∣" in s.signs_of(body):
            return self._density(item, body)
        if (
            isinstance(body, s.Related)
            or any(map(self.runs, head.parts))
            or s.has_dots(s.listed(body))
        ):
            return self.opaque(whole)
        with self.setting(point=None):
            return Unknown(spelling(item), tuple(map(self.term, s.listed(body))))

    def _density(self, item: s.Node, body: s.Node) -> Term:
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

    def _known(self, head: Written, body: s.Node, whole: s.Node) -> Term | None:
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
            is_vector = head.letter in ("B", "Beta") and not isinstance(body, s.Listing | s.Terms)
            return None if is_vector else functions.by_letter(self, head, body)
        if is_named and (point := self.point) is not None and not s.is_barred(body):
            dist = distributions.member(self, plain, nodes, whole)
            if dist and isinstance(point, t.Seq) and not dist.family.size:
                return t.Prod(Density(dist, point.body), point.var, t.ONE, point.size)
            return dist and self._by_entries(Density(dist, point))
        return None

    def _by_entries(self, density: Density) -> Term:
        """Dir(θ | α) in the entries of θ, and in those of α if the chain shows any."""
        last = density.dist.args[-1]
        if not isinstance(last, t.Seq) or not last.brief:
            return density
        size = next(map(self.term, self.ranges.values()), last.size)

        def vector(whole: Term, shown: set[str]) -> Term:
            body = whole.body if isinstance(whole, t.Seq) else whole
            entries = {x: x[last.var] for x in body.free if x.name.partition("_")[0] in shown}
            return t.Seq(substitute(body, entries), last.var, size, brief=True)

        dist = replace(density.dist, args=(*density.dist.args[:-1], vector(last, self.indexed)))
        at, is_one = density.at, isinstance(dist.family.support, Integers)
        is_whole = isinstance(at, Sym) or (isinstance(at, t.Seq) and not at.body.has(Idx))
        names = {symbol.name for symbol in at.free}
        return Density(dist, vector(at, names) if is_whole and not is_one else at)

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


def _word_of(head: Written) -> str:
    return "" if is_letter(head.letter) else key(head.letter)


def _is_inverse(head: Written) -> bool:
    """Whether it is like g⁻¹, which is no power if a bracket follows."""
    is_function = head.letter in _FUNCTION_LETTERS - {"H", "L", "F", "G", "Phi", "Psi"}
    return head.power is not None and not isinstance(head.power, s.Number) and is_function


def _is_in_run(nodes: Items, place: int) -> bool:
    """Whether a list has dots, with this letter on both sides of them."""
    stems = [getattr(written(node), "stem", None) for node in nodes]
    dots = (n for n in range(1, len(nodes) - 1) if s.is_sign(nodes[n], "…"))
    return stems[place] is not None and any(
        stems[n - 1] == stems[n + 1] == stems[place] for n in dots
    )


def _is_decorated_bracket(node: s.Script) -> bool:
    """Whether a bracket has scripts that are not the limits of an antiderivative."""
    inner = s.innermost(node)
    has_limits = node.below is not None and (node.above or isinstance(node.below, s.Related))
    is_plain = isinstance(inner, s.Fence) and inner.opener not in ("⟨", "‖")
    return is_plain and not has_limits and inner is node.base


def _is_accented_power(node: s.Node) -> bool:
    """Whether a bar stands over a whole power, as in the mean of x², and not over its letter."""
    inner = s.core(node)
    is_bar = isinstance(inner, s.Command) and inner.name == "bar"
    return is_bar and getattr(written(inner), "power", None) is not None
