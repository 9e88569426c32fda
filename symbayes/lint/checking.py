"""Go through a document's pieces in order, as a reader does, and judge each formula."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from symbayes import budget
from symbayes.errors import SymbayesError
from symbayes.lint.algebra.atoms import Unknown
from symbayes.lint.context import declarations
from symbayes.lint.context.pages import page_of
from symbayes.lint.context.passages import Passage, passages
from symbayes.lint.context.sentences import sentences
from symbayes.lint.context.statements import Chain
from symbayes.lint.context.table import Table
from symbayes.lint.findings import Finding, Problem, finding
from symbayes.lint.page import review
from symbayes.lint.pieces import Directive, Piece
from symbayes.lint.rules.bindings import bindings_of
from symbayes.lint.rules.chains import judge_chain
from symbayes.lint.rules.comments import fixed_bindings
from symbayes.lint.rules.conventions import Conventions
from symbayes.lint.rules.judgements import Judgement, combined
from symbayes.lint.rules.links import Site
from symbayes.lint.settings import Settings
from symbayes.reader import ReadError

_RELATION = re.compile(r"=|\\(?:sim|propto|approx)\b")
_MOST_LOCAL = 12

Advance = Callable[[float], object]
Outcome = tuple[tuple[Finding, ...], tuple[Problem, ...]]


def check_pieces(
    pieces: Sequence[Piece], settings: Settings, advance: Advance = lambda _: None
) -> Outcome:
    """The findings, and the comments that could not be used. `advance` gets each share done.

    A page is gone through again if its formulas settle a convention that it does not state. Each
    step's verdict is cached on the bindings that it uses, so that costs little, as does a recheck.
    """
    conventions = Conventions(settings.conventions)
    outcome = _Checker(settings, conventions).run(pieces, advance)
    return _Checker(settings, conventions).run(pieces) if conventions.vote() else outcome


@dataclass
class _Checker:
    settings: Settings
    conventions: Conventions
    table: Table = field(default_factory=Table)
    problems: list[Problem] = field(default_factory=list)
    judged: dict[Passage, tuple[list[Site], list[Judgement]]] = field(default_factory=dict)
    """The chains of each formula, and why it could not be judged in full."""
    ignoring: str = ""
    """The comment in force: "ignore" for the next formula, or "off" until "on"."""

    def run(self, pieces: Sequence[Piece], advance: Advance = lambda _: None) -> Outcome:
        self.table.page = page_of(" ".join(getattr(one, "text", "") for one in pieces))
        self._reset()
        listed = sentences(pieces)
        stream = passages(listed, self.table.page)
        current = next(stream, None)
        while current is not None:
            following = next(stream, None)
            self._sentence(current, following or [])
            current = following
            advance(1 / len(listed))
        review([site for sites, _ in self.judged.values() for site in sites], self._guarded)
        return tuple(self._findings()), tuple(self.problems)

    def _findings(self) -> Iterator[Finding]:
        for passage, (sites, faults) in self.judged.items():
            if judgements := [*(one for site in sites for one in site.found), *faults]:
                yield finding(
                    passage.formula, combined(judgements).without_first(passage.inherited)
                )

    def _reset(self) -> None:
        fixed = fixed_bindings(self.settings.given, [], self.conventions)
        self.table = Table(fixed, self.table.page)

    def _sentence(
        self, parts: Sequence[Passage | Directive], following: Sequence[Passage | Directive]
    ) -> None:
        here = [part for part in parts if isinstance(part, Passage)]
        later = [part for part in following[:_MOST_LOCAL] if isinstance(part, Passage)]
        self.table.local = []
        if here and self.ignoring != "off":
            self.table.enter(here[0])
            with suppress(SymbayesError):
                declarations.declare(here, self.table)
                declarations.refine(here, self.table)
        for part in parts:
            if isinstance(part, Directive):
                self._obey(part)
            elif not self._is_ignored(part):
                after = here[part.number + 1 : part.number + _MOST_LOCAL]
                self._formula(part, after, later)
                if any("~" in chain.signs for chain in part.chains) or part is here[-1]:
                    with suppress(SymbayesError):
                        declarations.refine(here, self.table)

    def _is_ignored(self, passage: Passage) -> bool:
        ignored = bool(self.ignoring)
        if self.ignoring == "ignore" and _RELATION.search(passage.formula.text):
            self.ignoring = ""
        return ignored

    def _obey(self, directive: Directive) -> None:
        verb = directive.verb
        try:
            if verb in ("ignore", "off", "on"):
                self.ignoring = "" if verb == "on" else verb
            elif verb == "reset":
                self._reset()
            elif verb == "given":
                fixed = self.table.fixed
                self.table.fixed = fixed_bindings([directive.argument], fixed, self.conventions)
            else:
                reason = f"a symbayes comment says given, ignore, off, on or reset, not {verb!r}"
                raise SymbayesError(reason)
        except SymbayesError as error:
            source = directive.source
            line = source.locate(directive.start)[0]
            self.problems.append(Problem(source.path, _reason(error), line, source.cell))

    def _formula(
        self, passage: Passage, after: Sequence[Passage], later: Sequence[Passage]
    ) -> None:
        sites, faults = self.judged[passage] = [], []
        if passage.error is not None and _RELATION.search(passage.formula.text):
            faults.append(Judgement("undecided", _reason(passage.error)))
        with self._guarded(passage):
            for number, chain in enumerate(passage.chains):
                site = Site(chain, passage, self.table, self.conventions)
                site.found = self._chain(site, number, after, later)
                sites.append(site)

    @contextmanager
    def _guarded(self, passage: Passage) -> Iterator[None]:
        """Limit the time for a formula. Even a fault in symbayes costs only that formula."""
        seconds = self.settings.seconds
        try:
            with nullcontext() if seconds is None else budget.limit(seconds):
                yield
        except Exception as error:
            self.judged[passage][1].append(Judgement("undecided", _reason(error)))

    def _chain(
        self, site: Site, number: int, after: Sequence[Passage], later: Sequence[Passage]
    ) -> list[Judgement]:
        chain, passage, table = site.chain, site.passage, self.table
        ahead = []
        if chain.signs or passage.alone:
            ahead = [
                binding
                for other, home in _clauses(number, passage, after, later)
                for binding in bindings_of(Site(other, home, table, self.conventions))
                if not table.is_fixed_by_posterior(binding.subject)
            ]
        table.local = [*table.local[-_MOST_LOCAL:], *ahead]
        try:
            return judge_chain(site)
        finally:
            table.local = [one for one in table.local if one not in ahead]
            head = site.terms.sides[0] if chain.signs[:1] in (("=",), (":=",)) else None
            if isinstance(head, Unknown) and not head.spelt and not site.density:
                table.functions[head.name] = head.args


def _clauses(
    number: int, passage: Passage, after: Sequence[Passage], later: Sequence[Passage]
) -> Iterator[tuple[Chain, Passage]]:
    """The chains after one that belong to it: its conditions, and its "where" clause."""
    if not passage.chains[number].signs and not passage.before.strip():
        return
    for other in passage.chains[number + 1 : number + _MOST_LOCAL]:
        if other.joint in ("if", "where") or other.is_condition:
            yield other, passage
    for home in after:
        words = home.sentence.words[home.number]
        is_trailing = home.supposed and len(words.split()) < 3 and "and" not in words
        is_clause = is_trailing or (home.explains and not home.supposed)
        yield from (
            (one, home) for one in home.chains if one.signs and (is_clause or one.is_condition)
        )
    for home in later:
        is_same_paragraph = home.sentence.paragraph == passage.sentence.paragraph
        is_clause = home.explains and home.sentence.words[0].lstrip().lower().startswith("where")
        for one in home.chains:
            if (one.is_condition and is_same_paragraph and not home.assumed) or (
                is_clause and one.signs
            ):
                yield one, home


def _reason(error: Exception) -> str:
    if isinstance(error, ReadError):
        return error.reason
    if isinstance(error, SymbayesError):
        return str(error)
    return f"a fault in symbayes: {type(error).__name__}"
