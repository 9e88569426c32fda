"""Go down a chain, telling what it declares from what it claims."""

from dataclasses import dataclass, replace

from symbayes.documents import shapes
from symbayes.documents.claims import EQUALITIES, Chain, Link, Side
from symbayes.documents.contexts import Givens, Situation
from symbayes.documents.facts import Fact, Memory, fact_of, stated_by
from symbayes.documents.judgements import Judgement
from symbayes.documents.laws import judge_law
from symbayes.documents.naming import labelled
from symbayes.documents.passages import Passage
from symbayes.documents.weighing import Scales
from symbayes.reader import syntax as s


_CONSTANTS = ("c", "C", "Z", "kappa")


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
        is_new = name is not None and self.memory.definition(name) is None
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
            return Judgement("given", "a name for a list")
        if fact.kind == "law":
            return judge_law(self._situation(link), fact, self.scales)
        if fact.kind == "value":
            self.memory.learn(fact)
            return Judgement("given", f"a value for {fact.subject}")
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
        if link.needs_model:
            bare = shapes.is_number(link.right.node) and len(self.chain.sides) == 2
            return self.passage.assumed or (bare and not judgement.counterexample)
        if isinstance(link.left.node, s.Listing) or isinstance(link.right.node, s.Listing):
            return True
        return bool(judgement.counterexample and link.names) or self.passage.assumed

    def _definition(self, link: Link, fact: Fact) -> Judgement:
        memory, situation = self.memory, self._situation(link)
        known = memory.definition(fact.subject)
        is_head = shapes.named_by(link.left.node) == fact.subject or not link.left.has_quantity
        # A name that already stands for a quantity has a value that can be checked.
        bound = known is not None and known.needs_model and not self.passage.supposed
        bound = bound and (known is not None and known.kind == "equation" or not link.needs_model)
        bound = bound or (known is not None and known.sentence is fact.sentence and len(self.chain.sides) > 2)
        custom = "MAP" in fact.subject.upper()
        if link.sign != ":=" or bound:
            judgement = self.scales.weigh(
                replace(situation, looks_ahead=bound or custom or not is_head),
                refutable=bound or custom or not is_head,
            )
            if judgement.holds or judgement.status == "refuted":
                return judgement
            if not is_head and any(fact.subject in law.names for law in situation.plain()):
                return judgement
        found = self._by_label(link.right, link.left) if is_head else []
        if not found or found[0].holds:
            memory.learn(fact)
        return found[0] if found else Judgement("given", f"a definition of {fact.subject}")

    def _by_label(self, side: Side, name: Side | None = None) -> list[Judgement]:
        """The judgement on a side as the value of what the words before it name, if it is decided."""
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
        if link.sign not in EQUALITIES or shapes.is_number(link.left.node) != shapes.is_number(link.right.node):
            judgement = self.scales.weigh(self._situation(link), refutable=link.sign in EQUALITIES)
            failed = judgement.counterexample or link.sign not in EQUALITIES
            if judgement.status == "undecided" and failed and link.names:
                if not link.needs_model:
                    return Judgement("given", "a condition, or values for the symbols")
            if judgement.status != "undecided" or not loose:
                return judgement
        anchored = head.has_quantity and all(one.holds for one in before)
        if link.sign == "∝" or (loose == "∝" and link.sign == "="):
            exact = self.scales.weigh(self._situation(link), refutable=not anchored)
            if exact.holds and link.sign == "=":
                return exact
            link = Link(head if anchored else link.left, "∝", link.right)
            judgement = self.scales.weigh(self._situation(link), refutable=anchored)
            return judgement if judgement.status != "undecided" or anchored else exact
        sound = not before or before[-1].status != "refuted"
        if shapes.named_by(link.right.node) and not link.left.has_quantity and link.sign == "=":
            if self.memory.definition(link.right.symbols[0]) is None:
                return self._opening(link)
        if link.sign == "=" and link.left is not head and head.has_quantity and not anchored:
            direct = self.scales.weigh(self._situation(link), refutable=sound)
            if direct.status != "undecided":
                return direct
            over = self.scales.weigh(self._situation(Link(head, "=", link.right)), refutable=sound)
            return over if over.status == "refuted" else direct
        judgement = self.scales.weigh(self._situation(link), refutable=sound)
        if anchored and not judgement.holds and link.left is not head and link.sign == "=":
            over = self.scales.weigh(self._situation(Link(head, "=", link.right)), refutable=False)
            return over if over.holds else self._up_to_constant(link, judgement)
        return judgement

    def _up_to_constant(self, link: Link, judgement: Judgement) -> Judgement:
        """A density may be written with a letter for its constant, as in p(θ) = c θ^(a−1)."""
        first = s.factors(link.right.node)[0]
        first = first.args[1] if isinstance(first, s.Command) and first.name == "frac" else first
        name = shapes.named_by(first)
        if judgement.status != "undecided" or name not in _CONSTANTS or name in link.left.names:
            return judgement
        alike = Link(self.chain.sides[0], "∝", link.right)
        loosely = self.scales.weigh(self._situation(alike), refutable=False)
        note = f"note: {name} was taken for the constant that makes it true"
        return replace(loosely, notes=(*loosely.notes, note)) if loosely.holds else judgement

    def _note_value(self, found: list[Judgement]) -> None:
        """In "n = 15 × 20 = 300", the symbol takes the number that the chain ends in."""
        head, last = self.chain.sides[0], self.chain.sides[-1]
        if len(found) > 1 and shapes.named_by(head.node) and shapes.is_number(last.node):
            if all(judgement.status != "refuted" for judgement in found):
                self.memory.learn(self._fact(Link(head, "=", last)))


def _is_unread(side: Side, judgement: Judgement) -> bool:
    """Whether the judgement failed for want of reading this side."""
    if isinstance(side.node, s.Unread):
        return True
    attempt = judgement.attempt
    if attempt is None or attempt.is_read or attempt.verdict.span is None:
        return False
    return attempt.link.side_at(attempt.verdict.span[0]) is side
