"""Verify a link under each set of givens that the author may mean."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from symbayes import reader
from symbayes.errors import InternalError, OutOfTime, SymbayesError
from symbayes.lint.claims import Link
from symbayes.lint.contexts import Givens, Situation
from symbayes.lint.preamble import Preamble
from symbayes.lint.settings import Settings
from symbayes.model.quantities import QUANTITIES
from symbayes.printing.names import parse
from symbayes.verification.verdicts import Verdict, verify

MOST_ATTEMPTS = 12
_REMEMBERED = 512
_FIRST, _BRIEFLY = 0.2, 0.05
"""The shares of a formula's time for the likeliest context and for each of the others."""


@dataclass(frozen=True)
class Attempt:
    """The `verdict` on a `link` under `givens`. Those in `unread` could not be used."""

    link: Link
    verdict: Verdict
    givens: Givens = ()
    unread: Givens = ()
    context: reader.Context | None = None

    @property
    def guessed(self) -> Givens:
        return tuple(fact for fact in self.givens if fact.guessed)

    @property
    def is_late(self) -> bool:
        return self.verdict.status == "undecided" and "time budget" in self.verdict.reason

    @property
    def is_read(self) -> bool:
        return bool(self.verdict.links)


@dataclass
class Verifier:
    """`stated` are the givens of the settings and of comments, which hold in every attempt."""

    settings: Settings
    stated: tuple[str, ...] = ()
    _contexts: dict[object, tuple[reader.Context, tuple[int, ...]]] = field(default_factory=dict)

    _slow: set[frozenset[str]] = field(default_factory=set)
    """The givens under which time has run out once, and which get little of it from then on."""

    def state(self, given: str) -> str | None:
        """Take in the given of a comment, or say why that cannot be done."""
        try:
            reader.read_givens([*self.stated, given], self.settings.conventions)
        except SymbayesError as error:
            return f"the given cannot be used: {reason(error)}"
        self.stated = (*self.stated, given)
        return None

    def attempts(self, situation: Situation) -> list[Attempt]:
        """The attempts in order, up to the first that holds outright."""
        link, preamble = situation.link, situation.passage.preamble
        done: list[Attempt] = []
        plain = situation.plain()
        if not link.needs_model and any(fact.kind in ("definition", "equation") for fact in plain):
            # Most steps are plain algebra, which is quickest with no definition written out.
            alone = self.attempt(link, (), preamble, _BRIEFLY)
            if alone.verdict.status in ("proved", "confirmed"):
                return [alone]
        for givens in self._distinct(situation):
            texts = frozenset(fact.text for fact in givens)
            share = _BRIEFLY if done or texts in self._slow else _FIRST
            done.append(attempt := self.attempt(link, givens, preamble, share, spare=not done))
            if attempt.is_late:
                self._slow.add(texts)
            narrowed = situation.narrowed(givens) if attempt.verdict.requires else ()
            if len(narrowed) > len(givens):
                narrow = self.attempt(link, narrowed, preamble, _FIRST)
                done += [narrow] if narrow.verdict.holds else []
            if attempt.verdict.holds or _is_hopeless(done):
                break
        return done

    def _distinct(self, situation: Situation) -> Iterator[Givens]:
        seen: set[frozenset[str]] = set()
        for givens in chain([situation.plain()], situation.others()):
            if (texts := frozenset(fact.text for fact in givens)) not in seen:
                seen.add(texts)
                yield givens
            if len(seen) >= MOST_ATTEMPTS:
                return

    def attempt(
        self,
        link: Link,
        givens: Givens,
        preamble: Preamble,
        share: float = _FIRST,
        *,
        repair: bool = False,
        spare: bool = True,
    ) -> Attempt:
        try:
            context, dropped = self.context(
                givens, preamble.used_in(link.text, *self.stated, *(f.text for f in givens))
            )
            verdict = None if repair else _foreign(link, context, int(spare))
            verdict = verdict or verify(
                link.text, context, self.settings.seconds * share, repair=repair
            )
        except Exception as error:  # even a fault in symbayes costs only this attempt
            return Attempt(link, Verdict(link.text, "undecided", reason(error)), givens)
        kept = tuple(fact for place, fact in enumerate(givens) if place not in dropped)
        return Attempt(link, verdict, kept, tuple(givens[place] for place in dropped), context)

    def context(
        self, givens: Givens, macros: tuple[str, ...]
    ) -> tuple[reader.Context, tuple[int, ...]]:
        """What the reader makes of the givens, and the places of those that it cannot use."""
        texts = tuple(fact.text for fact in givens)
        families = (*self.settings.conventions, *(f for fact in givens for f in fact.families))
        key = (texts, self.stated, macros, tuple(family.convention for family in families))
        if key not in self._contexts:
            if len(self._contexts) >= _REMEMBERED:
                self._contexts.clear()

            def read(*more: str) -> reader.Context:
                return reader.read_givens([*macros, *self.stated, *more], families, latex=True)

            try:
                self._contexts[key] = read(*texts), ()
            except OutOfTime:
                raise
            except SymbayesError:
                context, kept, dropped = read(), list[str](), []
                for place, text in enumerate(texts):
                    try:
                        context = read(*kept, text)
                        kept.append(text)
                    except OutOfTime:
                        raise
                    except SymbayesError:
                        dropped.append(place)
                self._contexts[key] = context, tuple(dropped)
        return self._contexts[key]


def _is_hopeless(done: list[Attempt]) -> bool:
    """Another context may mend a failure, but seldom makes a hard or unreadable formula easy."""
    first, late = done[0], sum(attempt.is_late for attempt in done)
    if first.verdict.status != "undecided":
        return late > 1
    if first.is_read or late:
        return late > 0 or len(done) > 3
    about_model = any(
        word in first.verdict.reason for word in ("distribution", "variable", "model")
    )
    same = all(attempt.verdict.reason == first.verdict.reason for attempt in done)
    return same and not about_model and len(done) > 2


def _foreign(link: Link, context: reader.Context, spare: int) -> Verdict | None:
    """The verdict on a formula for a quantity that has more than `spare` symbols from elsewhere.

    It saves integrating numerically over a model that is plainly not the one meant.
    """
    if not link.needs_model or link.sign not in "=~" or link.has_slip:
        return None
    try:
        reading = next(reader.read_claim(link.text, context))
    except reader.ReadError:
        return None
    for relation in (one.relation for one in reading.links if one.relation.op in "=~"):
        left, right = (reading.model.expand(side) for side in (relation.left, relation.right))
        strays = sorted(symbol.name for symbol in right.free - left.free - reading.model.symbols)
        if left.has(*QUANTITIES) and len(strays) > spare:
            shown = ", ".join(parse(name).text for name in strays)
            message = f"nothing says how the model is related to {shown}"
            return Verdict(link.text, "undecided", message, strays=tuple(strays))
    return None


def reason(error: Exception) -> str:
    if isinstance(error, InternalError) or not isinstance(error, SymbayesError):
        return f"internal error: {error!r}"
    return error.reason if isinstance(error, reader.ReadError) else str(error)
