"""Go down a chain, telling what it declares from what it claims."""

from dataclasses import dataclass, replace

from symbayes.lint import shapes
from symbayes.lint.claims import EQUALITIES, Chain, Link, Side
from symbayes.lint.contexts import Givens, Situation
from symbayes.lint.facts import Fact, Memory, fact_of, stated_by
from symbayes.lint.judgements import Judgement
from symbayes.lint.laws import judge_law
from symbayes.lint.naming import labelled
from symbayes.lint.passages import Passage
from symbayes.lint.weighing import Scales
from symbayes.model.quantities import QUANTITIES
from symbayes.printing.names import parse
from symbayes.reader import syntax as s


@dataclass(frozen=True)
class ChainReader:
    """`ranges` is the text of the index ranges beside the chain, such as ", i = 1, …, n"."""

    chain: Chain
    passage: Passage
    place: int
    local: Givens
    ranges: str
    memory: Memory
    scales: Scales

    def judgements(self) -> list[Judgement]:
        chain = self.chain
        if not chain.signs:
            return self._by_label(chain.sides[0])
        if chain.is_condition and not self._is_asserted():
            self.memory.learn(stated_by(chain, self.passage.sentence, self.place))
            return [Judgement("given", "a condition")]
        found: list[Judgement] = []
        left, opening, loose = chain.sides[0], True, ""
        for sign, right in zip(chain.signs, chain.sides[1:], strict=True):
            link = Link(left, sign, right)
            if s.is_sign(right.node, "…") or s.is_sign(left.node, "…"):
                left, opening = right if s.is_sign(left.node, "…") else left, False
                continue
            if sign == "=" and self._is_name(right):
                found.append(Judgement("given", "a name"))
                self._name(right)
                continue
            judgement = self._opening(link) if opening else self._step(link, loose, found)
            found.append(judgement)
            loose = sign if sign in ("∝", "≈") else loose
            opening = judgement.status == "given" and self._declares(right)
            if not _is_unread(right, judgement) or sign != "=":
                left = right
            elif left is chain.sides[0]:
                opening = True
        self._note_value(found)
        return found or [Judgement("given", "a sketch, with dots for a side")]

    def _is_name(self, side: Side) -> bool:
        """Whether a later side only names the value, as g(X) does in "Y = g(X) = cX"."""
        if side.text.endswith(("const}", "const.}", "constant}")) and len(side.text) < 20:
            return True
        if isinstance(side.node, s.Name) and not side.names and not side.has_quantity:
            return True
        name = shapes.function_of(side.node)
        known = self.memory.definition(name) if name else None
        is_old = known is not None and known.sentence.section is self.passage.sentence.section
        is_new = name is not None and (self.passage.assumed or not is_old)
        return is_new and not side.has_quantity and len(self.chain.sides) > 2

    def _name(self, side: Side) -> None:
        sides = self.chain.sides
        if (place := sides.index(side) + 1) < len(sides):
            self.memory.learn(self._fact(Link(side, "=", sides[place])))

    def _situation(self, link: Link) -> Situation:
        return Situation(link, self.chain, self.passage, self.place, self.local, self.memory)

    def _fact(self, link: Link) -> Fact:
        return fact_of(link, self.passage.sentence, self.place, self.ranges)

    def _is_asserted(self) -> bool:
        """Whether an inequality is a result, and not a condition on the symbols."""
        if self.passage.assumed or not set(self.chain.signs) <= {"<", "≤", ">", "≥"}:
            return False
        return any(side.has_quantity for side in self.chain.sides) and not any(
            shapes.is_number(side.node) for side in self.chain.sides
        )

    def _declares(self, side: Side) -> bool:
        """Whether a side that a name was given to may itself open a declaration."""
        return bool(shapes.density_of(side.node) or shapes.named_by(side.node))

    def _opening(self, link: Link) -> Judgement:
        fact = self._fact(link)
        if link.sign == "=" and isinstance(s.inside(link.right.node), s.Listing):
            if shapes.is_number(link.right.node):
                for name in link.left.symbols:
                    self.memory.learn(replace(fact, kind="value", subject=name, text=link.text))
            return Judgement("given", "a name for a list")
        if fact.kind == "law":
            return judge_law(self._situation(link), fact, self.scales)
        if fact.kind == "value":
            self.memory.learn(fact)
            return Judgement("given", f"a value for {_shown(fact)}")
        if fact.kind == "definition":
            return self._definition(link, fact)
        judgement = self.scales.weigh(self._situation(link))
        if judgement.status != "undecided" or link.sign not in EQUALITIES:
            return judgement
        if link.sign == ":=" or self._is_condition(link, judgement):
            self.memory.learn(fact)
            return Judgement("given", "a condition or a definition")
        return judgement

    def _is_condition(self, link: Link, judgement: Judgement) -> bool:
        """Whether an equation that does not hold of itself constrains its symbols."""
        links = judgement.attempt.verdict.links if judgement.attempt else ()
        if links[-1].relation.has(*QUANTITIES) if links else link.needs_model:
            failure = links[-1].counterexample if links else None
            bare = shapes.is_number(link.right.node) and len(self.chain.sides) == 2
            return self.passage.assumed or (bare and (failure is None or bool(failure.point)))
        if isinstance(link.left.node, s.Listing) or isinstance(link.right.node, s.Listing):
            return True
        return bool(judgement.counterexample and link.names) or self.passage.assumed

    def _definition(self, link: Link, fact: Fact) -> Judgement:
        memory, situation = self.memory, self._situation(link)
        is_head = shapes.named_by(link.left.node) == fact.subject or not link.left.has_quantity
        is_claim = not is_head or "MAP" in fact.subject.upper() or self._is_bound(link, fact)
        situation = replace(situation, looks_ahead=is_claim)
        follows = not self.passage.assumed or memory.definition(fact.subject)
        if is_claim or (link.sign != ":=" and follows and situation.speaks_of(fact.subject)):
            judgement = self.scales.weigh(situation, refutable=is_claim)
            if judgement.holds or judgement.status == "refuted":
                return judgement
            if not is_head and situation.speaks_of(fact.subject):
                return judgement
        found = self._by_label(link.right, link.left) if is_head else []
        if not found or found[0].holds:
            memory.learn(fact)
        return found[0] if found else Judgement("given", f"a definition of {_shown(fact)}")

    def _is_bound(self, link: Link, fact: Fact) -> bool:
        """Whether the name already stands for something that can be checked."""
        known = self.memory.definition(fact.subject)
        if known is None or self.passage.supposed or not self._situation(link).is_current(known):
            return False
        if known.needs_model:
            return known.kind == "equation" or not link.needs_model
        return known.sentence is fact.sentence and len(self.chain.sides) > 2

    def _by_label(self, side: Side, name: Side | None = None) -> list[Judgement]:
        """The judgement on a side as the value of what the words before it name, if decided."""
        if self.chain is not self.passage.chains[0] and name is None:
            return []
        for head, stated in labelled(side, name, self.passage):
            link = Link(head, "=", side)
            chain = replace(self.chain, sides=(head, side), signs=("=",))
            situation = replace(self._situation(link), chain=chain)
            judgement = self.scales.weigh(situation, refutable=stated)
            if judgement.status != "undecided":
                return [judgement]
        return []

    def _step(self, link: Link, loose: str, before: list[Judgement]) -> Judgement:
        """A later link. After a ∝ or a ≈, authors go on with = and mean no more than that."""
        head = self.chain.sides[0]
        if link.sign not in EQUALITIES or shapes.is_number(link.left.node) != shapes.is_number(
            link.right.node
        ):
            judgement = self.scales.weigh(self._situation(link), refutable=link.sign in EQUALITIES)
            failed = judgement.counterexample or link.sign not in EQUALITIES
            if judgement.status == "undecided" and failed and link.names and not link.needs_model:
                return Judgement("given", "a condition, or values for the symbols")
            if judgement.status != "undecided" or not loose:
                return judgement
        anchored = head.has_quantity and all(one.holds for one in before)
        if link.sign == "∝" or (loose == "∝" and link.sign == "="):
            if link.sign == "=" and not link.needs_model:
                exact = self.scales.weigh(self._situation(link), refutable=False)
                if exact.holds:
                    return exact
            link = Link(head if anchored else link.left, "∝", link.right)
            return self.scales.weigh(self._situation(link), refutable=anchored)
        sound = not before or before[-1].status != "refuted"
        name = shapes.named_by(link.right.node) if link.sign == "=" else None
        if name and not link.left.has_quantity and self.memory.definition(name) is None:
            return self._opening(link)
        if link.sign == "=" and link.left is not head and head.has_quantity and not anchored:
            direct = self.scales.weigh(self._situation(link), refutable=sound)
            if direct.status != "undecided" or (direct.attempt and direct.attempt.is_read):
                return direct
            over = self.scales.weigh(self._situation(Link(head, "=", link.right)), refutable=sound)
            return over if over.status == "refuted" else direct
        judgement = self.scales.weigh(self._situation(link), refutable=sound)
        # Only the head says that a named distribution at the end is a density, and of what.
        named = shapes.is_family(link.right.node) or link.needs_model
        if named and anchored and not judgement.holds and link.sign == "=" and before:
            over = self.scales.weigh(self._situation(Link(head, "=", link.right)), refutable=False)
            return over if over.holds else judgement
        return judgement

    def _note_value(self, found: list[Judgement]) -> None:
        """In "n = 15 × 20 = 300", the symbol takes the number that the chain ends in."""
        head, last = self.chain.sides[0], self.chain.sides[-1]
        sound = len(found) > 1 and all(judgement.status != "refuted" for judgement in found)
        if sound and shapes.named_by(head.node) and shapes.is_number(last.node):
            self.memory.learn(self._fact(Link(head, "=", last)))


def _shown(fact: Fact) -> str:
    return parse(fact.subject).text


def _is_unread(side: Side, judgement: Judgement) -> bool:
    """Whether the judgement failed for want of reading this side."""
    if isinstance(side.node, s.Unread):
        return True
    attempt = judgement.attempt
    if attempt is None or attempt.is_read or attempt.verdict.span is None:
        return False
    return attempt.link.side_at(attempt.verdict.span[0]) is side
