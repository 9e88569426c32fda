"""A derivation as users hold it."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from symbayes import budget, render
from symbayes.bridge import to_sympy
from symbayes.errors import check_choice
from symbayes.kernel.argument import Argument, Chain, Text
from symbayes.model.model import is_multivariate
from symbayes.model.terms import Deriv, Relation, Sym, Term
from symbayes.printing import Notation, text
from symbayes.printing.notation import NotationLike
from symbayes.printing.phrases import stated
from symbayes.render import Detail, Layout, Style
from symbayes.render.records import record

if TYPE_CHECKING:
    from symbayes.api.examples import Example
    from symbayes.verification.evaluation import CrossCheck

_SECONDS_FOR_EXAMPLE = 30


@dataclass(frozen=True, repr=False)
class Step:
    """`previous relation expression`, for the `reason` given, by the `lemmas` listed."""

    previous: Term
    relation: str
    expression: Term
    reason: str
    lemmas: tuple[str, ...]

    def _sympy_(self) -> Any:
        return to_sympy(Relation(self.relation, self.previous, self.expression))

    def __repr__(self) -> str:
        return (
            f"<Step {self.relation} {text(self.expression)}{self.reason and f'  ({self.reason})'}>"
        )


@dataclass(frozen=True, repr=False)
class Derivation:
    """A checked argument, with the values put into it and the way it is to be printed.

    `notation` and `detail` are None unless they were chosen. `like` are the SymPy expressions
    that it was made from, whose symbols its results use.
    """

    general: Argument
    values: Mapping[Sym, Term] = field(default_factory=dict, hash=False)
    notation: Notation | None = None
    detail: Detail | None = None
    like: tuple[Any, ...] = ()
    worked: Example | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        """Its name in the catalogue, or "" for a quantity of the caller's."""
        return self.general.name

    @property
    def title(self) -> str:
        return render.prose(render.title(self.general), "text")

    @cached_property
    def result(self) -> Any:
        """The answer as a SymPy expression, with any values put in."""
        answer = self.worked.answer if self.worked else self.general.results[0].right
        return to_sympy(self.general.model.resolve(answer), self.like)

    @cached_property
    def results(self) -> dict[str, Any]:
        """Each quantity that the derivation finds, by how it is printed."""
        found: dict[str, Any] = {}
        for result in self.worked.results if self.worked else self.general.results:
            value = to_sympy(self.general.model.resolve(result.right), self.like)
            found.setdefault(text(result.left), value)
        return found

    @cached_property
    def conditions(self) -> tuple[Any, ...]:
        """What the result needs beyond the model, as SymPy relations."""
        needed = self.worked.conditions if self.worked else self.general.conditions
        return tuple(to_sympy(self.general.model.resolve(c), self.like) for c in needed)

    def function(
        self, module: Literal["numpy", "mpmath"] = "numpy", *, result: str | None = None
    ) -> Callable[..., Any]:
        """The answer, or a distribution's density, as a function that takes each symbol by name.

        `result` picks one of `results`. A vector is a sequence, or the last axis of an array.
        """
        from symbayes.api.callables import result_function

        found = self.worked or self.general
        return result_function(found.results, found.conditions, self.general.model, result, module)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(
            Step(
                link.left, step.relation, link.right, render.prose(step.reason, "text"), step.lemmas
            )
            for chain in self.argument.chains()
            for link, step in chain.links()
        )

    @property
    def example(self) -> tuple[Text | Chain, ...]:
        """The blocks that put the values in."""
        return self.worked.blocks if self.worked else ()

    @property
    def argument(self) -> Argument:
        """The steps as they are printed, the example included."""
        return replace(self._shown, blocks=(*self._shown.blocks, *self.example))

    @cached_property
    def _shown(self) -> Argument:
        from symbayes.api.unrolling import unrolled

        return unrolled(self.general, self.values)

    def at(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Derivation:
        """The derivation followed by a worked example, as in `at(alpha=5, N=[3, 0, 5])`.

        A value is a number, a sequence of numbers or of rows, text or a SymPy expression.
        """
        from symbayes.api.examples import worked_example
        from symbayes.api.values import read_values

        read, work = read_values, worked_example
        if is_multivariate(self.general.model, *self.general.results):
            from symbayes.api.matrix_examples import matrix_example, read_matrices

            read, work = read_matrices, matrix_example
        with budget.limit(_SECONDS_FOR_EXAMPLE):
            new = read({**(values or {}), **named}, self.general, self._fitted)
            chosen = {**self.values, **new}
            worked = work(self.general, chosen) if chosen else self.worked
        return replace(self, values=chosen, worked=worked)

    def takes(self, name: str) -> bool:
        """Whether `at` accepts a value by this name."""
        from symbayes.api.values import named

        return bool(named(name, self.general, self._fitted))

    def styled(self, *, notation: NotationLike = None, detail: Detail | None = None) -> Derivation:
        """The derivation in another notation or detail. Colliding names are refused."""
        check_choice("detail", detail or "all", Detail)
        chosen = self.notation if notation is None else Notation.of(notation)
        if chosen:
            render.in_notation(self.argument, chosen)
        return replace(self, notation=chosen, detail=detail or self.detail)

    @property
    def _fitted(self) -> Notation:
        return render.in_notation(self.general, self.notation or Notation())[1]

    def section(self, **options: Any) -> render.Section:
        """What the writers need. `options` are `notation`, `detail` and the rest of a `Style`."""
        own = self.styled(
            notation=options.pop("notation", None), detail=options.pop("detail", None)
        )
        style = Style(own.notation or Notation(), own.detail or "all", **options)
        return render.Section(self._shown, style, self.example)

    def latex(
        self,
        *,
        notation: NotationLike = None,
        detail: Detail | None = None,
        layout: Layout = "article",
    ) -> str:
        """A fragment for a document that loads amsmath and amssymb."""
        return render.fragment(
            self.section(notation=notation, detail=detail, layout=layout), "latex"
        )

    def tex(
        self,
        *,
        notation: NotationLike = None,
        detail: Detail | None = None,
        layout: Layout = "page",
    ) -> str:
        """A whole document for pdflatex."""
        return render.document([self.section(notation=notation, detail=detail, layout=layout)])

    def markdown(
        self,
        *,
        notation: NotationLike = None,
        detail: Detail | None = None,
        layout: Layout = "page",
    ) -> str:
        """Markdown with formulas that KaTeX and MathJax accept."""
        section = self.section(notation=notation, detail=detail, layout=layout)
        return render.fragment(section, "markdown")

    def text(
        self, *, notation: NotationLike = None, detail: Detail | None = None, columns: int = 100
    ) -> str:
        return render.fragment(
            self.section(notation=notation, detail=detail, columns=columns), "text"
        )

    def json(self, *, notation: NotationLike = None, detail: Detail | None = None) -> str:
        fields = record(self.section(notation=notation, detail=detail))
        return json.dumps(fields, ensure_ascii=False, indent=2)

    def crosscheck(self, digits: int = 50) -> CrossCheck:
        """Evaluate every step from the densities alone, and report the digits that agree."""
        from symbayes.api.values import is_short
        from symbayes.verification.evaluation import crosscheck

        if is_multivariate(self.general.model, *self.general.results):
            from symbayes.verification.matrices.crosscheck import crosscheck as of_matrices

            return of_matrices(self.general, digits)
        # Quadrature over a long vector is slow, and the general formula has been checked by it.
        short = all(map(is_short, self.values.values()))
        chains = [_checkable(b, from_densities=short) for b in self.example if isinstance(b, Chain)]
        exact = [chain for chain in chains if chain.steps]
        return crosscheck(replace(self.general, blocks=(*self.general.blocks, *exact)), digits)

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def __repr__(self) -> str:
        results = self.worked.results if self.worked else self.general.results
        conditions = self.worked.conditions if self.worked else self.general.conditions
        notation = self._fitted
        claim = ", ".join(text(result, notation) for result in results[:3])
        claim += ", …" * (len(results) > 3)
        claim += (conditions and " if " + render.prose(stated(conditions), "text", notation)) or ""
        return f"<Derivation {self.name and self.name + ': '}{claim}; {len(self.steps)} steps>"

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _repr_latex_(self) -> str:
        """Words with formulas between dollar signs, which is all that a notebook can set."""
        return render.joined(self.section().pieces("markdown"), "markdown")


def _checkable(chain: Chain, *, from_densities: bool) -> Chain:
    """Without its rounded decimal, nor a derivative in a symbol that now has a value."""
    steps = tuple(step for step in chain.steps if step.relation != "≈")
    if steps and (not from_densities or any(isinstance(p, Deriv) for p in chain.start.walk())):
        return replace(chain, start=steps[0].expression, steps=steps[1:])
    return replace(chain, steps=steps)
