"""Names with brackets after them: functions, moments, densities, and what nothing is known of."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from symbayes.errors import ModelError
from symbayes.lint.algebra.atoms import Grid, Moment, OfMatrix, Unknown
from symbayes.lint.algebra.reading.densities import DensityReader
from symbayes.lint.algebra.reading.symbols import Items, bracket_of, spelling
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.shapes import density_head, is_bracketed_density, split_bar
from symbayes.reader.spans import PastLimit, ReadError
from symbayes.reader.terms import applications, functions, integrals
from symbayes.reader.terms.rows import argument_end
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FUNCTIONS, STATISTICS, key, words
from symbayes.reader.written import Written, label, lone, symbols_in, written

_DENSITIES = words("p P pi q xi Pr")
_FUNCTION_LETTERS = words("f g h F G H L ell phi varphi Phi psi Psi O o")
_OF_MATRIX = {"tr": "trace", "trace": "trace", "det": "det", "norm": "norm"}
_REACHING = words(r"lim argmax argmin arg max min sup inf \sup \inf \argmin \limsup")
_BESSELS = words("I J K")
_POINT = Sym("ξ")
_DIVERGENCE = re.compile(r"(?i)kl|^D$")
_MACROS = {**dict.fromkeys(words(r"\E \EE \Ex \expect \Expect"), "mean"), r"\V": "var"}
"""What authors mean by these commands of their own."""


class Reader(DensityReader):
    def head(self, side: s.Node, *, is_law: bool) -> Term:
        """The first side of a chain. If it is a density, a family's name stands for one too."""
        is_variable = is_law and not density_head(side)  # p(θ | y) ~ … is written too
        is_variable |= is_bracketed_density(side)
        found = (
            self.chance(s.Name(side.span, "p"), s.inside(side)) if is_variable else self.term(side)
        )
        about = getattr(found, "about", None)
        self.point = about.of[0] if about and len(about.of) == 1 else None
        return found

    def _factor(self, items: Items, place: int) -> tuple[Term, int]:
        item = items[place]
        if found := self.operator(items, place):
            return found
        if 0 < (length := self.words.get(id(item), 0)) <= len(items) - place:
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
        """Letters as one name, which has the scripts of the last."""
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
        if _is_array(inner):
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
        if head.letter == "E" and getattr(s.innermost(rest[0]), "opener", "") == "‖":
            name = "mean"
        if head.letter in _MACROS and self.text.startswith("{", item.span.end):
            name = _MACROS[head.letter]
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
            return self.optimum(items, place) or self.opaque(s.part_of(items, place)), len(items)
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
        fence = None if fence and name in _OF_MATRIX.values() and _is_array(fence) else fence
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
            marks += [s.Name(body.span, "hat")] if "hat" in head.stem else []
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
        found: Term | None = next(alike, None)
        if found is None and (calls := self.calls.get(lone(node))) and len({*calls}) == 1:
            found = self.chance(node, calls[0])
        return found or self.scalar(node)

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
        if head.letter.isupper() and label(body) in ("0", "1"):  # an outcome such as Y(1)
            return fence.opener == "("
        if is_simple and dict(self.notation.functions).get(head.name) == (Sym(lone(body)),):
            return fence.opener == "("
        is_matrix = head.name in self.notation.matrices and isinstance(body, s.Terms)
        if is_matrix or head.name in self.bound or head.letter == "e":
            return is_density and fence.opener == "("
        if head.name in self.bare:
            # Brackets round a lone factor are idle, unless they hold an argument.
            is_idle = head.letter in _FUNCTION_LETTERS and not isinstance(body, s.Terms)
            return (is_density or is_idle) and fence.opener == "("
        if not is_letter(head.letter) or head.font in ("rm", "bb", "cal"):
            return True
        if fence.opener != "(":
            return head.stem == "P"
        is_function = head.letter in _FUNCTION_LETTERS or self.notation.is_function(head.name)
        is_function |= head.name == "sigma" and head.power is None
        is_function |= head.name in self.applied or (head.letter == "d" and self.shows_matrices)
        is_function |= head.letter in _BESSELS and bool(head.parts) and not self.shows_matrices
        return is_simple or is_function or head.letter in ("B", "P") or _is_inverse(head)

    def _call(self, head: Written, item: s.Node, fence: s.Fence) -> Term:
        whole, body = s.row([item, fence]), fence.body
        is_own = self.notation.is_function(head.name)
        with suppress(ReadError, ModelError):
            if not is_own and (known := self.known_call(head, body, whole)):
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
        if not is_own and not head.power and (slope := self._slope(head, body)):
            return slope
        if head.letter in _DENSITIES or "∣" in s.signs_of(body):
            return self.chance(item, body)
        if (
            isinstance(body, s.Related)
            or any(map(self.runs, head.parts))
            or s.has_dots(s.listed(body))
        ):
            return self.opaque(whole)
        with self.setting(point=None):
            return Unknown(spelling(item), tuple(map(self.term, s.listed(body))))

    def _slope(self, head: Written, body: s.Node) -> Term | None:
        """g′(x) or g″(0), for a function g of the page's own."""
        order = head.name.count("prime")
        own = self.notation.function(head.name.replace("prime", ""))
        if own is None or order not in (1, 2) or not (lone(body) or isinstance(body, s.Number)):
            return None
        if isinstance(at := self.term(body), t.Num):
            return t.Limit(t.Deriv(Unknown(own, (_POINT,)), _POINT, order), _POINT, at)
        return t.Deriv(Unknown(own, (at,)), at, order)


def _word_of(head: Written) -> str:
    return "" if is_letter(head.letter) else key(head.letter)


def _is_inverse(head: Written) -> bool:
    """Whether it is like g⁻¹, which is no power if a bracket follows."""
    is_function = head.letter in _FUNCTION_LETTERS - {"H", "L", "F", "G", "Phi", "Psi"}
    return head.power is not None and not isinstance(head.power, s.Number) and is_function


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


def _is_array(fence: s.Fence) -> bool:
    return fence.opener == "[" and bool({";", ":"} & set(s.signs_of(fence.body)))
