"""The author's own chains of steps. Each step is verified as it is added."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

from symbayes import reader, render
from symbayes.errors import ModelError
from symbayes.kernel.argument import Chain, Step, Text
from symbayes.model.terms import Relation, Sym, Term
from symbayes.notes import claims, prose
from symbayes.notes.claims import meaning
from symbayes.notes.contents import Mention, reworded
from symbayes.notes.numbering import fitted
from symbayes.printing import Notation, text
from symbayes.printing.notation import NotationLike
from symbayes.reader import Context
from symbayes.render import Format, Layout, Style
from symbayes.verification.verdicts import Verdict, verify


class Calc:
    """A chain that starts from an expression. A step that does not hold raises `Unverified`.

    `verdicts` has one entry for each step that was checked.
    """

    def __init__(self, start: Any, context: Context, variable: str | None = None) -> None:
        self._first, carried = claims.source_of(start)
        self._last = self._first
        self._context = context.extended(*carried) if carried else context
        self._variable = reader.read_quantity(variable, self._context) if variable else None
        term = reader.read_quantity(_one_side(self._first, self._context), self._context)
        if (
            self._variable is not None
            and self._variable not in self._context.model.expand(term).free
        ):
            raise ModelError(f"the variable {variable} is not a symbol in {self._first}")
        self.chain = Chain(claims.written(term, self._first), (), self._context.model)
        self.verdicts: list[Verdict] = []

    def equals(self, expression: Any, reason: prose.Words = "", *, check: bool = True) -> Self:
        """Add a line that equals the one before. With `check` off, the author vouches for it."""
        return self._add("=", expression, reason, check)

    def proportional(
        self, expression: Any, reason: prose.Words = "", *, check: bool = True
    ) -> Self:
        """Add a line that differs from the one before by a factor that is free of the variable."""
        return self._add("∝", expression, reason, check)

    def _add(self, relation: str, expression: Any, reason: prose.Words, check: bool) -> Self:
        source, carried = claims.source_of(expression)
        context = self._context.extended(*carried) if carried else self._context
        _one_side(source, context)
        words = prose.sentence(reason, context)
        chain = self.chain
        if check:
            verdict = self._verdict(relation, source, context)
            link = verdict.links[-1].relation
            if relation == "=" and not chain.steps:
                chain = replace(chain, start=claims.side(link.left, self._first, context))
            elif relation == "=":
                _one_meaning(self._last, meaning(chain.end), link.left, context)
            elif not self._variable:
                _one_meaning(self._first, meaning(chain.start), link.left, context)
            term, words = link.right, claims.proviso(verdict.requires, words)
            self.verdicts.append(verdict)
        else:
            term = reader.read_quantity(source, context)
        step = Step(relation, claims.side(term, source, context), words)
        self.chain = replace(chain, steps=(*chain.steps, step), model=context.model)
        self._last, self._context = source, context
        return self

    def _verdict(self, relation: str, source: str, context: Context) -> Verdict:
        if relation == "=":
            return claims.equality(self._last, source, context)
        if not isinstance(self._variable, Sym):
            # The start, such as p(θ | y), says what the variable is, and each line is ∝ to it.
            return claims.verified(f"{self._first} ∝ {source}", context)
        before = meaning(self.chain.end if self.chain.steps else self.chain.start)
        after = reader.read_quantity(source, context)
        return claims.verified(Relation("∝", before, after, (self._variable,)), context)

    def _render(self, form: Format, notation: NotationLike, layout: Layout = "page") -> str:
        def unnumbered(words: Text) -> Text:
            return tuple(f"({p.name})" if isinstance(p, Mention) else p for p in words)

        blocks = [reworded(self.chain, unnumbered)]
        style = Style(fitted(blocks, self.chain.model, Notation.of(notation)), layout=layout)
        return render.joined(render.pieces(blocks, form, style), form) + "\n"

    def latex(self, *, notation: NotationLike = None, layout: Layout = "article") -> str:
        """A fragment for a document that loads amsmath and amssymb."""
        return self._render("latex", notation, layout)

    def markdown(self, *, notation: NotationLike = None) -> str:
        return self._render("markdown", notation)

    def __str__(self) -> str:
        return self._render("text", None).rstrip("\n")

    def __repr__(self) -> str:
        chain = self.chain
        start, steps = text(meaning(chain.start)), len(chain.steps)
        if not steps:
            return f"<Calc from {start}>"
        sign = "∝" if any(step.relation == "∝" for step in chain.steps) else "="
        verified = f"{len(self.verdicts)} of {steps} steps verified"
        return f"<Calc {start} {sign} {text(meaning(chain.end))}; {verified}>"

    def _repr_markdown_(self) -> str:
        return self.markdown()


def _one_meaning(source: str, first: Term, second: Term, context: Context) -> None:
    """Refuse a line, such as a/bc, that two steps need to be read in two ways."""
    if first != second and not verify(Relation("=", first, second), context, repair=False).holds:
        raise ModelError(
            f"{source} would have to mean {text(first)} in one step and {text(second)} "
            "in another; say which, with brackets if need be"
        )


def _one_side(source: str, context: Context) -> str:
    statements = reader.parse(source, context.macros).statements
    if len(statements) != 1 or statements[0].relations:
        raise ModelError(f"a line of a chain is one expression with no relation, unlike {source!r}")
    return source


def calc(start: Any, given: Any = (), *, variable: str | None = None) -> Calc:
    """Start a chain from text or a SymPy expression.

    `variable` is what the factor in a ∝ must be free of, if the start is not a density in it.
    """
    return Calc(start, reader.read_givens(claims.listed(given)), variable)
