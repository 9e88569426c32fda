"""A claim about matrices and its givens, read into relations between terms with shapes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import cast

from symbayes.errors import ModelError
from symbayes.model import terms as t
from symbayes.model.family import Family
from symbayes.model.functions import exp
from symbayes.model.matrices import Shape
from symbayes.model.model import Model
from symbayes.model.parts import is_call, unique
from symbayes.model.quantities import QUANTITIES, Law, Prob
from symbayes.model.substitution import replaced, write_out
from symbayes.model.terms import Relation, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.glosses import without_glosses
from symbayes.reader.macros import Macros, defined_in
from symbayes.reader.matrices import drafts as d
from symbayes.reader.matrices.givens import Stated
from symbayes.reader.matrices.implied import (
    along_curve,
    bold_twins,
    curves,
    customary,
    drawn_twins,
    kernel_symmetries,
    numbered_draws,
    numbered_parts,
    random_squares,
    summaries,
    with_posteriors,
    with_squares,
)
from symbayes.reader.matrices.inference import DoesNotFit, Fit, Inference
from symbayes.reader.matrices.kinds import Kind, letter_of, names_in
from symbayes.reader.matrices.laws import LawDrafter, distributed
from symbayes.reader.matrices.models import model_of
from symbayes.reader.matrices.moments import StandIns, is_of_second_order
from symbayes.reader.matrices.omissions import Omissions
from symbayes.reader.matrices.operators import Drafter
from symbayes.reader.matrices.pairs import between_densities
from symbayes.reader.matrices.sentences import apart
from symbayes.reader.matrices.survey import Source, parse, range_of, source, vocabulary_of
from symbayes.reader.matrices.variables import (
    idle_data,
    with_data_named,
    with_others_held,
    with_whole_conditions,
)
from symbayes.reader.matrix_signs import Given
from symbayes.reader.parsing.stack import deep_stack
from symbayes.reader.shapes import proportional_in
from symbayes.reader.spans import PastLimit, ReadError, Span, errors_in
from symbayes.reader.vocabulary import EQUALITIES, INEQUALITIES
from symbayes.reader.written import lone, mentions

_OBJECTIVES = ("L(", "ℓ(", "ℒ(", "ell(", "J(")
_CONSTANTS = ("const", "constant", "Const", "Constant", "cst")
_ONLY_MOMENTS = "this takes more than means and covariances, and no distribution is given"


@dataclass(frozen=True)
class Side:
    """One side of a chain: its draft and how that was made, or the error that stopped it."""

    node: s.Node
    drafter: Drafter
    draft: Term | None
    error: ReadError | None = None

    @property
    def span(self) -> Span:
        return self.node.span.balanced(self.drafter.text)


@dataclass(frozen=True)
class Step:
    """Two neighbouring sides of a chain, its first side, and the letters that its ∝ names."""

    op: str
    left: Side
    right: Side
    head: Side
    variables: frozenset[str] = frozenset()


@dataclass(frozen=True)
class MatrixReading:
    """A term and its model, under one choice of shapes.

    - `unknown` are the symbols that stand for parts which were not understood.
    - `undeclared` are the letters that no given mentions, and `shaped` those with a stated shape.
    - `doubts` say where the text has another common reading, which is not tried.
    - `notes` say how this reading differs from the likeliest, and `guesses` what it adds.
    """

    term: Term
    model: Model
    unknown: frozenset[Sym] = frozenset()
    undeclared: frozenset[Sym] = frozenset()
    shaped: frozenset[Sym] = frozenset()
    invented: frozenset[Sym] = frozenset()
    doubts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()

    @property
    def refusal(self) -> str:
        """Why neither a verdict nor a value may rest on this reading, if none may."""
        return next((x for x in self.doubts if isinstance(x, d.Refusal)), "")


@dataclass
class MatrixText:
    """A claim or a formula, with its givens. A `lenient` one passes over givens that fail."""

    text: str
    givens: Sequence[Given] = ()
    macros: Macros = ()
    lenient: bool = False
    reads_laws: bool = True
    stated: Stated = field(default_factory=Stated, init=False)

    def __post_init__(self) -> None:
        self.givens = without_glosses(self.givens)
        for given in self.givens:
            self.macros = defined_in(given if isinstance(given, str) else "", self.macros)
        statements = parse(self.text, self.macros)
        texts = [given for given in self.givens if not isinstance(given, Family)]
        words = [one for one in texts if isinstance(one, str)]
        texts = [x for one in texts for x in (apart(one, words) if isinstance(one, str) else [one])]
        sources = [*filter(None, map(self._source, texts))]
        statements = statements if self.lenient else _with_premises(statements, sources, self.text)
        own = [Source(self.text, (one,)) for one in statements if _is_given(one)]
        sources += own
        claims = [one for one in statements if not _is_given(one)]
        self.vocabulary = vocabulary_of(sources, claims, self.reads_laws)
        self.vocabulary.conventions = [x for x in self.givens if isinstance(x, Family)]
        self._fitted: dict[Span, tuple[list[Term], Mapping[str, Kind]]] = {}
        self.unread: list[ReadError] = []
        for number, one in enumerate(sources):
            self._take(one, f"given{number}", is_own=one in own)
        self.chains = self._chains([between_densities(x, self.vocabulary) for x in statements])
        with errors_in(self.text):
            self._named = [frozenset(proportional_in(one)) for one in claims]
        self._settle([side for chain in self.chains for side in chain[0]])

    def _take(self, given: Source, label: str, *, is_own: bool) -> None:
        """A given that cannot be read is noted, if it is in the text itself or that is lenient."""
        try:
            with deep_stack():
                self.stated.take(given, self.vocabulary, self.macros, label)
        except ReadError as error:
            if isinstance(error, PastLimit) or not (self.lenient or is_own):
                raise
            self.unread += [error] * is_own
            if any({"~", "∝"} & set(statement.signs) for statement in given.statements):
                self.stated.doubts += ["a distribution could not be read"] * self.reads_laws

    def _source(self, given: str | tuple[str, Term]) -> Source | None:
        try:
            return source(given, self.macros)
        except ReadError:
            if self.lenient:
                return None
            raise

    def _chains(
        self, statements: Sequence[s.Statement]
    ) -> list[tuple[list[Side], tuple[str, ...]]]:
        """The sides and the signs of each chain that is claimed."""
        return [
            (
                [self._side(self.text, node, f"{c}.{n}") for n, node in enumerate(one.sides)],
                one.signs,
            )
            for c, one in enumerate(statements)
            if not _is_given(one)
        ]

    def side_of(self, text: str) -> Side:
        """An edited side."""
        node: s.Node = s.Unread(Span(0, 0), "this is not one side", Span(0, 0))
        with suppress(ReadError):
            match parse(text, self.macros):
                case (s.Statement(sides=(only,)),):
                    node = only
        return self._side(text, node, "edited")

    def _side(self, text: str, node: s.Node, tag: str) -> Side:
        drafter = LawDrafter(text, self.vocabulary, tag)
        try:
            with deep_stack():
                return Side(node, drafter, drafter.term(node))
        except ReadError as error:
            return Side(node, drafter, None, error.within(text))

    def steps(self) -> list[Step]:
        """The links of each chain. After a ∝, an = is up to the same constant."""
        found = []
        for (sides, signs), named in zip(self.chains, self._named, strict=True):
            for place, (left, right) in enumerate(pairwise(sides)):
                if not place and len(sides) > 2 and signs[0] in EQUALITIES and self._is_new(left):
                    continue
                is_rounded = signs[place] == "≈" and _has_decimals(right)
                op = "=" if signs[place] in EQUALITIES or is_rounded else signs[place]
                is_loose = signs[place] in (":=", "≡") and is_call(sides[0].draft, "log")
                op = "∝" if op == "=" and ("∝" in signs[:place] or is_loose) else op
                found.append(Step(op, left, right, sides[0], named))
        return found

    def _is_new(self, side: Side) -> bool:
        """Whether a side is a letter that only names what follows, as Y does in Y = AX + b ~ …."""
        name = letter_of(side.draft) if side.draft else ""
        is_known = any(name in names_in([fact]) for fact in self.stated.facts)
        is_unknown = side.drafter.unknown and not name.startswith(_OBJECTIVES)
        return bool(name) and not (is_known or is_unknown or self.lenient)

    def _settle(self, sides: list[Side]) -> None:
        """Decide which spellings are one letter, and what the letters are likely to be."""
        stated = self.stated
        stated.facts = with_posteriors(stated.facts, stated.given)
        drafts = [side.draft for side in sides if side.draft is not None]
        sizes = [size for shape in stated.shapes.values() for size in shape]
        everything = [*stated.facts, *stated.names.values(), *drafts]
        self._bold = bold_twins(everything, stated.shapes, sizes, self.vocabulary.declared)
        self._bold |= drawn_twins(stated.facts, everything)
        self._squares = random_squares(stated.facts)
        stated.names |= numbered_draws(stated.facts, everything, stated.shapes)
        self.facts = [self._plainly(fact) for fact in stated.facts]
        shapes = {letter_of(self._bold.get(Sym(n), Sym(n))): x for n, x in stated.shapes.items()}
        named = map(self._plainly, stated.names.values())
        self.declared = {*shapes, *names_in([*self.facts, *named, *sizes])}
        self.declared |= {name for last in self.vocabulary.ranges.values() for name in _names(last)}
        steps = [self._relation(step) for step in self.steps() if _is_read(step)]
        evidence = [*self.facts, *steps, *map(self._plainly, drafts)]
        self._runs = [*stated.runs, *[run for side in sides for run in side.drafter.runs]]
        self._complete(evidence, shapes)
        evidence = [*self.facts, *evidence]
        self.unknown = stated.unknown.union(*[side.drafter.unknown for side in sides])
        unknown = {symbol.name for symbol in self.unknown}
        laws = [law for fact in self.facts for law in fact.find(d.Named)]
        self._shaped = {*shapes, *unknown.intersection(names_in(laws))}
        self.inference = Inference([*evidence, *self.means], shapes, unknown)
        counts = [symbol.name for symbol in self.inference.counts]
        self.facts.sort(key=lambda fact: not _defines(fact, counts))

    def _complete(self, evidence: list[Term], shapes: Mapping[str, Shape]) -> None:
        """Add what goes without saying."""
        defined = {letter_of(fact.left) for fact in self.facts if isinstance(fact, Relation)}
        drawn = {letter_of(law.of) for fact in self.facts for law in fact.find(Law)}
        self.means = [
            *customary(evidence, defined | drawn),
            *summaries(self.facts, evidence),
            *numbered_parts(self.facts, evidence, shapes, self.declared),
            *kernel_symmetries([*shapes], defined),
        ]
        self._stand_in(evidence, () if self.lenient else shapes.keys() - defined)

    def _stand_in(self, evidence: list[Term], shaped: Collection[str]) -> None:
        """Add the Normals and the polynomials that stand in for what is left arbitrary."""
        defined = {letter_of(fact.left) for fact in self.facts if isinstance(fact, Relation)}
        varied = [self._plainly(Sym(x)) for x in self.vocabulary.varied if x not in defined]
        dependent = [*self.stated.dependent, *[(letter, d.ALONG) for letter in varied]]
        for letter, curve in curves(evidence, dependent, shaped).items():
            self.facts += list(along_curve(letter, curve, self.facts))
        vectors = unique(self._plainly(Sym(name)) for name in self.vocabulary.known_by_moments)
        unrelated = [tuple(map(self._plainly, pair)) for pair in self.stated.unrelated]
        normals = StandIns(cast(Sequence[Sym], vectors), self.facts, unrelated, evidence)
        self._random = [letter_of(x) for x in vectors]
        self.facts, self._normals = [*normals.rest, *normals.laws], normals.laws
        self.stated.doubts += normals.doubts
        self.declared.update(names_in([*self.facts, *self.means]))

    def _plainly(self, draft: Term) -> Term:
        draft = replaced(draft, self.stated.names) if self.stated.names else draft
        return with_squares(write_out(draft, self._bold), self._squares)

    def _relation(self, step: Step) -> Term:
        assert step.left.draft is not None and step.right.draft is not None
        sides = [self._plainly(side) for side in (step.left.draft, step.right.draft)]
        is_formula = isinstance(sides[0], Prob) and not sides[1].has(d.Named, Prob)
        if step.op == "~" and is_formula:
            return Relation("∝", sides[0], sides[1])
        if step.op == "~" or (step.op == "=" and isinstance(sides[1], d.Named)):
            return distributed(*sides)
        head = step.head.draft.arg if isinstance(step.head.draft, t.Neg) else step.head.draft
        is_log = is_call(head, "log")
        names = (*_CONSTANTS, *[x for x in "CcK" if is_log and x not in self.declared])
        plain = [_without_constant(side, names) for side in sides]
        if plain != sides or (is_log and step.op == "∝"):  # Both say: up to an added constant.
            return Relation("∝", exp(plain[0]), exp(plain[1]))
        return Relation(step.op, sides[0], sides[1])

    def readings(self, step: Step) -> Iterator[MatrixReading]:
        """The likeliest reading of a step, and then those with other shapes for its letters."""
        for side in (step.left, step.right):
            if side.error:
                raise side.error
        if step.op not in {"=", "∝", *INEQUALITIES, *"~" * self.vocabulary.reads_laws}:
            raise ReadError(f"{step.op} is not decided between matrices", step.right.span)
        doubts = (*step.left.drafter.doubts, *step.right.drafter.doubts)
        return self._readings(self._relation(step), doubts, step.right.span)

    def reading_like(self, edited: Step, original: Step) -> MatrixReading:
        """The reading of an edited step in which the letters keep their kinds, with no search."""
        for side in (edited.left, edited.right):
            if side.error:
                raise side.error
        facts, changed = self._fitted.get(original.right.span) or (
            self._facts_for(self._relation(original)),
            {},
        )
        return self._reading(
            self.inference.fit([*facts, self._relation(edited)], changed), facts, ()
        )

    def formula(self) -> MatrixReading:
        """The text as one formula, whose value is asked for."""
        if len(self.chains) != 1 or self.chains[0][1]:
            raise ModelError("this is a statement, not a formula; use verify for it")
        (side,) = self.chains[0][0]
        if side.error or self.unread:
            raise side.error or self.unread[0]
        assert side.draft is not None
        draft, doubts = self._plainly(side.draft), tuple(side.drafter.doubts)
        found = next(self._readings(draft, doubts, side.span))
        whole = found.model.resolve(found.term)
        if whole.has(*QUANTITIES) or all(x.name not in found.model.random for x in whole.free):
            return found
        # A random vector alone asks for its distribution.
        return replace(found, doubts=next(self._readings(Law(draft), doubts, side.span)).doubts)

    def _facts_for(self, draft: Term) -> list[Term]:
        facts = [*self.facts, *self.means]
        return facts if self.vocabulary.reads_laws else _bearing_on(draft, facts)

    def _readings(
        self, draft: Term, doubts: tuple[str, ...], place: Span
    ) -> Iterator[MatrixReading]:
        facts = self._facts_for(draft)
        while True:
            try:
                for fit in self.inference.fits([*facts, draft]):
                    is_best = self._fitted.setdefault(place, (facts, fit.changed))[1] == fit.changed
                    bent = self.inference.bent(facts, draft, fit) if is_best else ()
                    found = self._reading(fit, facts, (*doubts, *map(d.Refusal, bent)))
                    if self._normals and not is_of_second_order(found.term, found.model):
                        raise ReadError(_ONLY_MOMENTS, place)
                    yield found
                return
            except DoesNotFit as error:
                if error.place == len(facts):
                    raise
                if facts[error.place] in self._normals:
                    raise ReadError(str(error), place) from None
                if not self.lenient and facts[error.place] not in self.means:
                    raise ModelError(f"in a given, {error}") from None
                if (dropped := facts.pop(error.place)).has(Law, Prob):
                    doubts += ("a distribution does not fit the shapes",)
                elif dropped in self.means and dropped.has(d.Run):
                    doubts += (f"{dropped.children()[0]} may be one draw, or all of them",)

    def _reading(self, fit: Fit, facts: list[Term], doubts: tuple[str, ...]) -> MatrixReading:
        *fitted, term = fit.terms
        symbols = frozenset[Sym]().union(*[part.free for part in fit.terms]) - fit.invented
        unknown = {symbol.name for symbol in self.unknown}
        means = [fact for fact, draft in zip(fitted, facts, strict=True) if draft in self.means]
        model = model_of([*fitted, *fit.sizes], self.stated.groups, term)
        found = [*doubts, *self.stated.doubts, *fit.doubts]
        named = [
            replace(x, value=with_others_held(x.value, model, found)) for x in model.definitions
        ]
        conditions = [with_others_held(x, model, found) for x in model.conditions]
        model = replace(model, definitions=tuple(named), conditions=tuple(conditions))
        term = with_others_held(term, model, found)
        term = with_data_named(term, model.variables, self.stated.groups)
        term = with_whole_conditions(term, model)
        barred = names_in(place for given in self.stated.given.values() for place in given)
        found += map(
            d.Refusal, Omissions(term, model, fit.invented).all(self._random, barred, self._runs)
        )
        used = model.expand(t.Vec((term, *[v.dist for v in model.variables]))).free
        found += [
            f"the given {fact} is not understood"
            for fact in model.conditions
            if not self.lenient and any(x.name in unknown for x in fact.free - used)
        ]
        return MatrixReading(
            term,
            model,
            unknown=frozenset(one for one in symbols if one.name in unknown),
            undeclared=frozenset(one for one in symbols if one.name not in self.declared),
            shaped=frozenset(one for one in symbols if one.name in self._shaped),
            invented=fit.invented,
            doubts=(*found, *idle_data(term, model, barred)),
            notes=tuple([_change(name, kind) for name, kind in fit.changed.items()]),
            guesses=(
                *[f"it was taken that {mean}" for mean in means],
                *[f"a differential was taken for a derivative in {d.ALONG}"] * (d.ALONG in symbols),
            ),
        )


def read_matrix_question(text: str, givens: Sequence[Given]) -> tuple[Term, Model]:
    """A formula or a quantity of which every part is understood, and its model."""
    reading = MatrixText(text, givens).formula()
    if reading.refusal:
        raise ModelError(reading.refusal)
    if unknown := reading.unknown & reading.model.expand(reading.term).free:
        raise ModelError(f"nothing is known of {min(unknown, key=str)}")
    return reading.term, reading.model


def _without_constant(draft: Term, names: Collection[str]) -> Term:
    """A side less its "+ const". The exponentials of the sides are then proportional."""
    if isinstance(draft, t.Add) and (name := letter_of(draft.terms[-1])) in names:
        return draft if name in names_in(draft.terms[:-1]) else t.add(*draft.terms[:-1])
    return draft


def _defines(fact: Term, names: list[str]) -> bool:
    return isinstance(fact, Relation) and fact.op == "=" and letter_of(fact.left) in names


def _change(name: str, kind: str) -> str:
    if name == "∂":
        return "a derivative has one column for each entry of its variable"
    if name.startswith("~"):
        return "a family is meant in its other convention, such as by precision or by scale"
    return f"{Sym(name)} is a {kind}{' vector' * (kind in ('row', 'column'))}"


def _with_premises(
    statements: Sequence[s.Statement], givens: Sequence[Source], text: str
) -> tuple[s.Statement, ...]:
    """What stands before a ⇒ is a condition, and so is a later statement about a new letter."""
    for one in statements:
        if one.joint in ("⇔", "or"):
            raise ReadError(f"{one.joint} is not decided between matrices", one.span, text)
    arrows = [n for n, one in enumerate(statements) if one.joint == "⇒" and not one.conclusion]
    known = [one for given in givens for one in given.statements]

    def is_premise(place: int) -> bool:
        one = statements[place]
        name = lone(one.sides[0]) if one.joint == "," and len(one.signs) == 1 else ""
        is_used = any(mentions(x, name) for x in statements[:place])
        is_new = one.signs == ("≠",) or not any(mentions(x, name) for x in known)
        return place < max(arrows, default=0) or (is_used and is_new)

    return tuple([replace(x, joint="if") if is_premise(n) else x for n, x in enumerate(statements)])


def _is_given(statement: s.Statement) -> bool:
    return (
        statement.joint in ("if", "where") or bool(range_of(statement)) or statement.signs == ("∈",)
    )


def _has_decimals(side: Side) -> bool:
    """Whether a side is only numbers, of which some have a decimal point."""
    return bool(
        side.draft and not names_in([side.draft]) and any(x.text for x in side.draft.find(t.Num))
    )


def _is_read(step: Step) -> bool:
    return step.left.draft is not None and step.right.draft is not None


def _names(node: s.Node) -> set[str]:
    return {part.text for part in node.walk() if isinstance(part, s.Name)}


def _bearing_on(draft: Term, facts: list[Term]) -> list[Term]:
    """The facts that are about a letter of the draft, or about one that those bring in."""
    names, kept = set(names_in([draft])), set[int]()
    while True:
        subjects = [names_in([fact.children()[0] if fact.children() else fact]) for fact in facts]
        new = {at for at, about in enumerate(subjects) if not names.isdisjoint(about)} - kept
        if not new:
            return [fact for at, fact in enumerate(facts) if at in kept]
        kept |= new
        names.update(names_in([facts[at] for at in new]))
