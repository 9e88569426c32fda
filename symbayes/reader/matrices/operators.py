"""Drafts of what is applied to an operand: traces, functions, sums and derivatives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.quantities import ArgMin
from symbayes.model.supports import REAL
from symbayes.model.terms import Sym, Term
from symbayes.printing.names import parse
from symbayes.reader import syntax as s
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.drafting import FREE_INDICES, Drafting, Items
from symbayes.reader.matrices.letters import Letter
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.functions import called
from symbayes.reader.vocabulary import FUNCTIONS, key
from symbayes.reader.written import INDEX_LETTERS, label, lone, mentions

OF_MATRIX: dict[str, Callable[[Term], Term]] = {
    "tr": m.Trace, "trace": m.Trace, "det": m.Det, "diag": m.Diag, "vec": m.Stacked,
    "dim": d.Rows, "logdet": lambda x: f.log(m.Det(x)), "inv": lambda x: t.Pow(x, t.Neg(t.ONE)),
    "etr": lambda x: f.exp(m.Trace(x)), "adj": lambda x: m.Det(x) * t.Pow(x, t.Neg(t.ONE)),
}  # fmt: skip
_USUAL_FUNCTIONS = ("f", "h", "p", "q", "E", "ell", "phi", "Gamma", "psi")


class Drafter(Drafting):
    def applied(self, items: Items, place: int) -> tuple[Term, int] | None:
        item = items[place]
        if s.is_series(item):
            return self._series(items, place)
        if found := self._fraction_of_differentials(items, place):
            return found
        if self.vocabulary.varied and is_differential(item) and items[place + 1 :]:
            operand, stop = self.factor(items, place + 1)
            return d.Slope(operand, d.ALONG, False), stop
        head = self.spelling.letter(item)
        if head is None or head.text == "indicator":
            return None
        if key(head.text) in ("arg", "argmax", "argmin"):
            return self._optimum(items, place), len(items)
        if head.text == "nabla":
            return self._nabla(head, items, place)
        if head.text == "norm" and _fence_at(items, place + 1):
            return self._norm(items[place + 1]), place + 2
        if head.is_word and not self.vocabulary.declares(head.name()):
            word = key(head.text)
            if word in OF_MATRIX or FUNCTIONS.get(word) in (f.FUNCTIONS | f.SHORTHANDS):
                return self._function(head, items, place)
        fence = _fence_at(items, place + 1)
        if fence and not self._is_factor(head, items[place + 1]) and self.is_call(head, fence):
            value = self.call(head, fence, items[place : place + 2])
            return self.scripted(value, items[place + 1]), place + 2
        return None

    def _is_factor(self, head: Letter, brackets: s.Node) -> bool:
        """Whether scripts show that brackets are a factor, as in Σ(x, y)ᵀ and αᵢ(Ax)ᵢ."""
        if not isinstance(brackets, s.Script):
            return False
        is_defined = any(name == head.name() for name, _ in self.vocabulary.functions)
        is_letter = self.vocabulary.declares(head.name()) and not is_defined
        return is_letter or bool(brackets.below and head.parts)

    def is_call(self, head: Letter, fence: s.Fence) -> bool:
        """Whether brackets after a letter hold its arguments, and are not a factor."""
        body = fence.body
        if (head.name(), len(s.listed(body))) in self.vocabulary.functions:
            return True
        if isinstance(body, s.Listing) and fence.opener == "[" and ":" in body.signs:
            return False
        if isinstance(body, s.Listing | s.Related):
            return not (fence.opener == "[" and set(body.signs) <= {";"})
        if head.name() in self.arguments:
            return False
        inner = self.spelling.letter(body)
        if inner and not inner.marks and not head.marks.inverted and fence.opener == "(":
            return True
        if self.vocabulary.declares(head.name()) or head.font == "bf" or head.marks.transposed:
            return False
        if isinstance(body, s.Terms) and head.text in ("p", "q") and not head.parts:
            return False
        return _looks_like_a_function(head)

    def call(self, head: Letter, fence: s.Fence, nodes: Items) -> Term:
        """The value of a letter or a word that is applied to the arguments in `fence`."""
        given = s.listed(fence.body)
        is_special = head.text in ("Gamma", "psi") and len(given) == 1 and head.stem == head.text
        is_digamma = head.text == "psi"
        if is_special and len(head.parts) == 1 and not label(head.parts[0]).isdigit():
            value: Term = m.MultiGamma(self.index(head.parts[0]), self.term(given[0]), is_digamma)
        elif defined := self.vocabulary.functions.get((head.name(), len(given))):
            values = dict(zip(defined.parameters, map(self.term, given), strict=True))
            outer = self.typed
            self.typed = dict(zip(values, map(self._spelled, given), strict=False))
            try:
                value = self.with_arguments(values, defined.body)
            finally:
                self.typed = outer
        elif is_special and not head.parts:
            value = (f.digamma if is_digamma else f.gamma)(self.term(given[0]))
        else:
            value = self.unknown_part(f"{_shown(head.name())}({self._spelled(fence.body)})", nodes)
        return self.marked(value, head.marks)

    def _spelled(self, node: s.Node) -> str:
        """A text that is the same for two parts only if they are written alike."""
        letter = self.spelling.letter(node)
        if letter and not letter.marks and letter.name() in self.typed:
            return self.typed[letter.name()]
        if isinstance(node, s.Script):
            scripts = [
                sign + self._spelled(x) for sign, x in (("ˍ", node.below), ("^", node.above)) if x
            ]
            return self._spelled(node.base) + "'" * node.primes + "".join(scripts)
        if isinstance(node, s.Terms | s.Listing | s.Related):
            signs = node.signs if isinstance(node, s.Terms) else ("", *node.signs)
            return "".join(
                sign.replace(",", "﹐") + self._spelled(x)
                for sign, x in zip(signs, node.items, strict=True)
            )
        if isinstance(node, s.Fence):
            return ("|{}|" if node.opener == "|(" else "({})").format(self._spelled(node.body))
        if isinstance(node, s.Command):
            return f"{node.name}({'﹐'.join(map(self._spelled, node.args))})"
        return (
            " ".join(map(self._spelled, node.items))
            if isinstance(node, s.Row)
            else _shown(label(node))
        )

    def _function(self, head: Letter, items: Items, place: int) -> tuple[Term, int]:
        word, node = key(head.text), items[place]
        if place + 1 == len(items) or s.is_sign(items[place + 1], "·", "*", "/") or head.parts:
            raise ReadError(f"{head.text} cannot be read here", node.span)
        fence, after = _fence_at(items, place + 1), items[place + 1]
        if fence and (isinstance(fence.body, s.Listing) and {":", ";"} & set(fence.body.signs)):
            fence = None
        if fence:
            given = [fence] if word == "diag" else s.listed(fence.body)
            args, stop = [self.term(arg) for arg in given], place + 2
            if not self.spelling.letter(fence.body):
                self._doubt_reach(word, items, place)
        else:
            stop = self._operand_end(word, items, place + 1)
            args = [self.product(items[place + 1 : stop])]
        if word in OF_MATRIX and len(args) > 1:
            raise ReadError(f"{head.text} takes one argument", after.span)
        value = OF_MATRIX[word](*args) if word in OF_MATRIX else called(FUNCTIONS[word], args, node)
        value = self.marked(value, head.marks)
        return self.scripted(value, after) if fence else value, stop

    def _doubt_reach(self, word: str, items: Items, place: int) -> None:
        """In tr (A + B)⁻¹ and tr (A + B)(A + B)ᵀ the brackets may be only a part of the operand."""
        is_scripted = isinstance(items[place + 1], s.Script) and word not in ("det", "exp")
        if is_scripted or (word in ("tr", "trace") and _fence_at(items, place + 2)):
            self.doubts.append(f"{word} may reach further than {self.quote(items[place + 1])}")

    def _operand_end(self, word: str, items: Items, start: int) -> int:
        """Where an operand with no brackets ends: tr takes all of AB, and log takes 2π."""
        stop = self._skip(items, start)
        while stop < len(items) and not self._starts_operator(items[stop]):
            letter = self.spelling.letter(items[stop])
            is_tight = isinstance(items[start], s.Number) or not self.is_spaced(items, stop)
            if word not in OF_MATRIX and not (letter and not letter.marks.transposed and is_tight):
                break
            stop = self._skip(items, stop)
        is_open = stop < len(items) and not self._starts_operator(items[stop])
        if is_open or (stop < len(items) and s.is_sign(items[stop], "/")):
            self.doubts.append(f"{word} may reach further than {self.quote(*items[start:stop])}")
        return stop

    def _skip(self, items: Items, place: int) -> int:
        """Where the factor that starts here ends."""
        if not self.spelling.letter(items[place]) and not s.is_sign(s.core(items[place]), *"∑∏∫"):
            return place + 1
        if (item := id(items[place])) not in self.lengths:
            kept = self.products, self.sums
            self.products, self.sums = [], []
            try:
                self.lengths[item] = self.factor(items, place)[1] - place
            finally:
                self.products, self.sums = kept
        return min(place + self.lengths[item], len(items))

    def _starts_operator(self, item: s.Node) -> bool:
        letter = self.spelling.letter(item)
        return isinstance(s.core(item), s.Sign) or bool(letter and letter.is_word)

    def _norm(self, node: s.Node) -> Term:
        fence, script = s.core(node), node
        assert isinstance(fence, s.Fence)
        arg = self.term(fence.body)
        while isinstance(script, s.Script) and script.below is None:
            script = script.base
        kind = s.scripts(script)[0]
        if kind is None or label(kind) in ("2", "F"):
            for _ in range(1 if kind is None else 2 * (label(kind) == "2")):
                arg = d.Listed(
                    (arg,)
                )  # Each list makes the norm of a matrix less like Frobenius's.
            return self.scripted(m.Norm(arg), node, low=False)
        letter = self.spelling.letter(kind)
        if not letter or not letter.text[0].isupper():
            raise ReadError("this norm cannot be read", node.span)
        self.doubts.append(f"{self.quote(node)} may be weighted by the inverse")
        weighted = t.Mul((m.Transpose(arg), self.term(kind), arg))
        return self.scripted(f.sqrt(weighted), node, low=False)

    def _series(self, items: Items, place: int) -> tuple[Term, int]:
        operator, rest = items[place], items[place + 1 :]
        if not rest:
            raise ReadError("nothing follows this operator", operator.span)
        if both := _one_for_each_index(operator):
            found, stop = self._series([*both, *rest], 0)
            return found, place + stop - 1
        name, low, high = self._limits(operator, rest)
        is_sum = s.is_sign(s.core(operator), "∑")
        last = max((at for at, item in enumerate(rest) if mentions(item, name)), default=len(rest))
        stop = len(rest)
        for at, item in enumerate(rest[1:], 1):
            is_series = s.is_series(item)
            rebinds = is_series and self._limits(item, rest[at + 1 :])[0] == name
            if rebinds or (at > last and (is_series or s.is_sign(item, "·", "*"))):
                stop = at - s.is_sign(rest[at - 1], "·", "*")
                break
        if not is_sum and last + 1 < stop:
            self.doubts.append(f"the product may end before {self.quote(rest[last + 1])}")
        with self.binding(name):
            body = self.product(rest[:stop])
        return (t.Sum if is_sum else t.Prod)(body, Sym(name), low, high), place + 1 + stop

    def _limits(self, operator: s.Node, body: Items) -> tuple[str, Term, Term]:
        below, above = s.scripts(operator)
        low: Term = t.ONE
        if s.relates(below, "="):
            low, below = self._cell(below.items[1]), below.items[0]
            low = t.ZERO if isinstance(low, m.Filled) else low
        usual = (*self.vocabulary.ranges, *FREE_INDICES, *INDEX_LETTERS)
        free = (i for i in usual if i not in self.bound and any(mentions(x, i) for x in body))
        name = lone(below) if below else next(free, "")
        if not name:
            raise ReadError("the index of this sum cannot be read", operator.span)
        above = above or self.vocabulary.ranges.get(name)
        return name, low, self.term(above) if above else Sym(f"{d.PROPER}{name}.last")

    def _optimum(self, items: Items, place: int) -> Term:
        """arg min and arg max, which reach to the end of the side."""
        start = place + 1 + (label(s.core(items[place])) == "arg")
        heads = [self.spelling.letter(item) for item in items[place:start]]
        low = [node.below for node in items[place:start] if isinstance(node, s.Script)]
        var = low[0] if low else None
        if s.relates(var, "∈"):
            is_space = s.is_name(s.core(var.items[1]), "R") and not s.scripts(var.items[1])[0]
            var = var.items[0] if is_space else None
        word = "".join(key(head.text) for head in heads if head)
        if word not in ("argmax", "argmin") or var is None or start >= len(items):
            raise ReadError("this optimum cannot be read", items[place].span)
        if not isinstance(letter := self.term(var), Sym):
            raise ReadError("an optimum is taken over a letter", var.span)
        return ArgMin(self.product(items[start:]), letter, REAL, word == "argmax")

    def _nabla(self, head: Letter, items: Items, place: int) -> tuple[Term, int]:
        node = items[place]
        while isinstance(node, s.Script) and node.below is None:
            node = node.base
        power = head.marks.power
        below = s.scripts(node)[0]
        below = below or next(filter(None, map(_sole_argument, items[place + 1 : place + 4])), None)
        if below is None and len(items) == place + 2:  # as in ∇J, where a given defines J(θ)
            defined = self.vocabulary.functions.get((label(items[-1]), 1))
            below = defined and s.Name(node.span, d.plain(defined.parameters[0]))
        if below is None or place + 1 == len(items):
            raise ReadError("the variable of this gradient is not stated", items[place].span)
        if head.marks and (power is None or label(power) != "2"):
            raise ReadError("this gradient cannot be read", items[place].span)
        variables = [self._variable(below)] * (2 if power else 1)
        return self._slope(self._differentiated(items, place), variables, True), len(items)

    def _variable(self, node: s.Node) -> Term:
        """A letter, its transpose, its inverse or its square."""
        found = self.term(node)
        inner = found.children()[0] if isinstance(found, m.Transpose | t.Pow) else found
        is_square = isinstance(found, t.Pow) and found.exponent in (t.TWO, t.Neg(t.ONE))
        if not isinstance(inner, Sym | t.Idx) or (isinstance(found, t.Pow) and not is_square):
            raise ReadError("a derivative is taken in a letter", node.span)
        return found

    def _differentiated(self, items: Items, place: int) -> Term:
        rest = items[place + 1 :]
        if isinstance(rest[0], s.Fence) and len(rest) > 1:
            self.doubts.append(f"the derivative may be of {self.quote(rest[0])} alone")
        return self.product(rest)

    def _slope(self, body: Term, variables: list[Term], nabla: bool) -> Term:
        for var in variables:
            if isinstance(var, t.Pow) and var.exponent != t.TWO:
                body = -t.Mul(
                    (m.Transpose(var.base), d.Slope(body, var.base, nabla), m.Transpose(var.base))
                )
            elif isinstance(var, t.Pow):
                body = d.Slope(body, var.base, nabla) / (2 * var.base)
            elif isinstance(var, m.Transpose) and len(variables) == 1:
                body = m.Transpose(d.Slope(body, var.arg, True))
            else:
                body = d.Slope(body, var.arg if isinstance(var, m.Transpose) else var, nabla)
        return body

    def _fraction_of_differentials(self, items: Items, place: int) -> tuple[Term, int] | None:
        item = items[place]
        if not isinstance(item, s.Command) or item.name != "frac":
            return None
        (first, *top), bottom = s.factors(item.args[0]), s.factors(item.args[1])
        if not is_differential(first) or not is_differential(bottom[0]) or len(bottom) % 2:
            return None
        variables = [self._variable(node) for node in bottom[1::2]]
        if isinstance(first, s.Script) and len(variables) == 1:
            if label(first.above or first) != "2" or not isinstance(variables[0], t.Pow):
                raise ReadError("this derivative cannot be read", item.span)
            variables = [variables[0].base] * 2
        if top:
            return self._slope(self.product(top), variables, False), place + 1
        if place + 1 == len(items):
            raise ReadError("nothing follows this derivative", item.span)
        return self._slope(self._differentiated(items, place), variables, False), len(items)


def _looks_like_a_function(head: Letter) -> bool:
    is_special = head.is_word or head.font in ("cal", "bb")
    return is_special or (head.text in _USUAL_FUNCTIONS and not head.marks)


def _one_for_each_index(operator: s.Node) -> list[s.Node]:
    """∑ over i, j as two sums."""
    if not isinstance(operator, s.Script) or not isinstance(operator.below, s.Listing):
        return []
    first, second, *more = operator.below.items
    is_pair = not more and lone(first) and (lone(second) or label(s.right_of(second)) == "1")
    return [replace(operator, below=index) for index in (first, second)] if is_pair else []


def _sole_argument(node: s.Node) -> s.Node | None:
    """The w of ∇E(w)."""
    is_argument = isinstance(node, s.Fence) and node.opener == "(" and lone(node.body)
    return node.children()[0] if is_argument else None


def is_differential(node: s.Node) -> bool:
    return s.is_sign(s.core(node), "∂") or s.is_name(s.core(node), "d")


def _fence_at(items: Items, place: int) -> s.Fence | None:
    return s.brackets(s.core(items[place])) if place < len(items) else None


def _shown(name: str) -> str:
    """With no underscore or comma, which would part it again when it is printed."""
    return parse(name).text.replace("_", "ˍ").replace(",", "﹐") if name else ""
