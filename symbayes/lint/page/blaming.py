"""Which formula is at fault, and how surely, where a posterior does not fit its kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from symbayes.lint.algebra.atoms import name_of
from symbayes.lint.algebra.comparing import Repair, compare
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.algebra.explaining import read_as
from symbayes.lint.algebra.slips import Slip
from symbayes.lint.context.symbols import letter
from symbayes.lint.context.table import Binding
from symbayes.lint.page.claims import Claim
from symbayes.lint.page.kernels import Kernel, strangers
from symbayes.lint.page.premises import borne_out, in_copied_meanings, in_meanings
from symbayes.lint.rules.attempts import Attempt, repairs_of
from symbayes.lint.rules.failures import BINARY
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.mending import mended, rewritten
from symbayes.lint.rules.weighing import Evidence
from symbayes.model import terms as t

_SCALING = ("sign", "two")
_OF_NO_CASE = ("sign", "power")
"""The slips of a long formula that no other prior or data would mimic."""
_NEXT, _FEW_WORDS = 1, 8
"""How soon after a kernel a named family must come, if it is surely meant for that kernel."""


@dataclass
class Mismatch:
    """A claim that is not proportional to a kernel."""

    claim: Claim
    kernel: Kernel
    attempt: Attempt
    near: Sequence[Site]
    borne: set[Binding | Site]

    def blame(self) -> bool:
        """Refute the formula in which a slip mends the step: the claim, or a parameter's own."""
        step, own = self.attempt.step, self._slips
        # The letter for the size of a plate may be only our guess.
        written = filter(self.claim.site.terms.span_of, (x.high for x in step.right.find(t.Sum)))
        sizes = {x.high for x in step.left.find(t.Prod)}.difference(written)
        nested = {x.high for one in step.left.find(t.Prod) for x in one.body.find(t.Prod)}
        if any(x.kind == "symbol" and x.new in sizes and _is_count(x.old) for x in own):
            return False
        if any(x.old.free & nested & sizes and x.kind in ("letter", "symbol") for x in own):
            return False
        if self.kernel.hidden:
            found = [(self._link, own)] * any(self.kernel.hidden <= x.new.free for x in own)
        else:
            # What mends a symbol where it stands mends its formula too, and belongs there.
            is_own = any(x.old not in (one.head for one in step.meanings) for x in own)
            others = [] if is_own else list(in_meanings(step, self.near, self._trusted))
            found = others or [(self._link, own)] * bool(own)
        for home, slips in found[:1]:
            failure = self._judgement(home).weighed(self._evidence(home, slips, len(found)))
            home.site.found.append(mended(failure, home, step, [Repair(1, x) for x in slips]))
        return bool(found) or (
            not self.kernel.hidden and (self._blame_copy() or self._blame_whole())
        )

    def _blame_copy(self) -> bool:
        """Refute a parameter's formula, and another one that has copied it with its slip."""
        for home, slips, copy in in_copied_meanings(self.attempt.step, self.near, self._trusted):
            evidence = self._evidence(home, slips, 1)
            failure = self._judgement(home).weighed(evidence)
            home.site.found.append(rewritten(failure, home.site, slips[0], "makes it so"))
            message = f"it repeats the slip on line {home.site.passage.line}"
            copy.site.found.append(
                Judgement("undecided", message, copy.right.span).weighed(evidence)
            )
            return True
        return False

    @cached_property
    def _trusted(self) -> set[Meaning]:
        return borne_out(self.near)

    @cached_property
    def _link(self) -> Link:
        return self.claim.site.link(0, self.claim.place)

    @cached_property
    def _mending(self) -> list[Slip]:
        return [
            one.slip for one in repairs_of(self.attempt.step, self.claim.site.terms) if one.side
        ]

    @cached_property
    def _slips(self) -> list[Slip]:
        """The likely ones. A likelihood may be negated or doubled on purpose."""
        whole = self._link.terms[1] if self.claim.is_likelihood else None
        # Another symbol for the variable may only hide a stranger that stands beside it.
        kept = self.claim.of if strangers(self.claim, self.attempt) else ()
        return [
            one
            for one in self._mending
            if one.is_likely(self.attempt.step.right)
            and not (one.old is whole and one.kind in _SCALING)
            and not (one.kind == "symbol" and (one.old.find(t.Idx)[1:] or one.old in kept))
        ]

    def _judgement(self, home: Link) -> Judgement:
        problem = f"not proportional to {self.kernel.in_words(self.claim)}"
        line, reading = self.claim.site.passage.line, (read_as(self.attempt.step),)
        subject = "it" if home is self._link else f"with it, the posterior on line {line}"
        message = f"{subject} is {problem}"
        return Judgement("undecided", message, home.right.span, reading, self.attempt.bindings)

    def _evidence(self, home: Link, slips: Sequence[Slip], homes: int) -> Evidence:
        claim, site, earlier = self.claim, self.claim.site, self.kernel.earlier
        before = self.near[: self.near.index(site)]
        is_again = any(x.terms.sides[0] == site.terms.sides[0] for x in before)
        is_case = site.turns_to_another_case and (is_again or not site.passage.formula.display)
        is_case |= home.site is not site and home.site.turns_to_another_case
        is_stale = earlier is not None and not claim.follows(earlier)
        if claim.is_long and any(one.kind in _OF_NO_CASE for one in slips):
            is_case = is_stale = False
        is_sure = homes == 1 and not (home is self._link and claim.place in site.confirmed)
        if earlier is None or claim.is_named:
            return Evidence(mended=is_sure, hinted=True, doubted=is_case, excused=is_stale)
        is_case |= not claim.is_long and all(one.kind in ("symbol", "letter") for one in slips)
        # The slip may as well be in an earlier kernel that nothing bears out.
        is_attested = earlier.site in self.borne or earlier.place in earlier.site.confirmed
        return Evidence(mended=is_sure and is_attested, hinted=True, excused=is_case or is_stale)

    def _blame_whole(self) -> bool:
        """Weigh a failure that no likely slip mends."""
        claim, step = self.claim, self.attempt.step
        earlier = self.kernel.earlier
        if claim.is_likelihood or (earlier and not (claim.is_named and claim.follows(earlier))):
            return False
        # Sample values of an indicator are not just 0 and 1.
        bits = (x for x in claim.site.laws if any(one.support == BINARY for one in x.families))
        if any(t.Sym(one.subject) in step.right.free - claim.of for one in bits):
            return False
        alarmed = (x for x in self.near if any(one.is_alarm for one in x.found))
        if any(not {*one.bindings}.isdisjoint(self.attempt.bindings) for one in alarmed):
            return False
        lost = [x for x in self._mending if x.kind == "letter" and x.old.free <= x.new.free]
        lacking, extra = compare(step).strays
        is_whole = claim.is_named and not strangers(claim, self.attempt) and (extra or not lacking)
        # Numbers may be rounded, be those of another example, or stand for a size.
        is_general = {*claim.formula.find(t.Num)} <= {t.ZERO, t.ONE, t.TWO}
        is_whole = is_whole and is_general and bool(claim.formula.free - claim.of)
        is_whole = is_whole and all(one.kind != "omission" for one in self._mending)
        is_defined = any(
            one.kind == "definition" for one in self.attempt.bindings[len(self.kernel.laws) :]
        )
        is_sure = bool(is_whole) and not is_defined and self._is_surely_meant
        evidence = Evidence(
            complete=is_sure,
            stated=is_sure,
            hinted=bool(lost) or (bool(is_whole) and not extra and not self._mending),
            doubted=claim.site.turns_to_another_case and not is_sure,
        )
        failure = self._judgement(self._link).weighed(evidence)
        if failure.is_alarm and lost:
            failure = mended(failure, self._link, step, [Repair(1, one) for one in lost])
        claim.site.found += [failure] * failure.is_alarm
        return failure.is_alarm

    @property
    def _is_surely_meant(self) -> bool:
        """Whether the kernel was just written, or other posteriors bear out the data's laws."""
        claim, earlier = self.claim, self.kernel.earlier
        heads = [one.terms.sides[0] for one in self.near]
        if earlier:
            is_next = claim.sentence - earlier.sentence <= _NEXT and earlier.of == claim.of
            site, words = claim.site, claim.site.passage.before.split()
            return is_next and len(words) <= _FEW_WORDS and not site.turns_to_another_case
        others = [x for x in self.kernel.laws if t.Sym(x.subject) not in claim.of]
        return self.borne.issuperset(others) and heads.count(claim.site.terms.sides[0]) == 1


def _is_count(symbol: t.Term) -> bool:
    return letter(name_of(symbol).rstrip("_")) in ("n", "m", "j", "k", "g")
