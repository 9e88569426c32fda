"""What has been derived so far, so that a later derivation cites it and does not repeat it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from symbayes.kernel.argument import Chain, Step, Text
from symbayes.kernel.lemmas import beta_normaliser, dirichlet_integral
from symbayes.model.family import Density
from symbayes.model.parts import factors_of
from symbayes.model.quantities import QUANTITIES, Law, Prob
from symbayes.model.terms import Call, Deriv, Integral, Relation, SimplexIntegral, Sum, Term, equals
from symbayes.notes.contents import Mention
from symbayes.notes.instances import Values, exchanged, instance
from symbayes.printing import Notation, text
from symbayes.printing.phrases import listed
from symbayes.render import Block
from symbayes.render.outline import terms_of

_QUOTED = 32
"""A statement of up to this many characters is repeated beside its number."""


def _calls(name: str) -> Callable[[Term], bool]:
    return lambda line: any(isinstance(part, Call) and part.name == name for part in line.walk())


_REMOVED_BY: dict[str, tuple[Callable[[Term], bool], ...]] = {
    dirichlet_integral.LEMMA.name: (lambda line: line.has(SimplexIntegral), _calls("gamma")),
    beta_normaliser.LEMMA.name: (
        _calls("beta"),
        lambda line: _calls("gamma")(line) and not line.has(Sum, Integral, Deriv),
    ),
}
"""A step is seen to use a lemma if the first thing goes, and the second is there in its place."""


@dataclass(frozen=True)
class _Shown:
    label: str
    chain: Chain
    notation: Notation


@dataclass(frozen=True)
class _Citation:
    """`chain` is left out, since it is the one with this `label` with `values` put in."""

    label: str
    chain: Chain
    values: Values


class Record:
    """`cited` are the labels that something refers to."""

    def __init__(self) -> None:
        self._shown: list[_Shown] = []
        self._lemmas: dict[str, str] = {}
        self.cited: set[str] = set()

    def shortened(
        self, blocks: Sequence[Block], statement: Sequence[Block], notation: Notation
    ) -> list[Block]:
        """The blocks, with words in place of the chains that were shown before."""
        citations = [self._earlier(block, notation) for block in blocks]
        kept = [block for block, cited in zip(blocks, citations, strict=True) if not cited]
        needed = _parts([*statement, *kept])
        found: list[Block] = []
        waiting: list[_Citation] = []
        for place, (block, citation) in enumerate(zip(blocks, citations, strict=True)):
            if citation:
                # One that only serves another chain that is left out needs no mention.
                served = _parts([later.chain for later in citations[place + 1 :] if later])
                waiting += [citation] * (
                    citation.chain.start in needed or citation.chain.start not in served
                )
                continue
            block = self._with_lemmas(block)
            if waiting and isinstance(block, Chain):
                block = replace(block, intro=(*self._recall(waiting), " ", *block.intro))
            elif waiting:
                found.append(self._recall(waiting))
            found.append(block)
            waiting = []
        return [*found, self._recall(waiting)] if waiting else found

    def add(
        self, blocks: Sequence[Block], results: dict[Term, str], name: str, notation: Notation
    ) -> dict[Chain, str]:
        """Remember the chains, and give a label to each that ends in none of the `results`."""
        labels = {}
        for place, chain in enumerate([b for b in blocks if isinstance(b, Chain)], 1):
            for lemma in chain.proves:
                self._lemmas.setdefault(lemma, name)
            if _is_citable(chain):
                meaning = chain.model.expand(_statement(chain))
                own = [label for r, label in results.items() if chain.model.expand(r) == meaning]
                if not own:
                    labels[chain] = f"{name}:step-{place}"
                self._shown.append(_Shown(own[0] if own else labels[chain], chain, notation))
        return labels

    def _earlier(self, chain: Block, notation: Notation) -> _Citation | None:
        """The earlier chain that needs the fewest changes, if any applies."""
        if not (isinstance(chain, Chain) and _is_citable(chain)):
            return None
        found = []
        for shown in self._shown:
            same_way = shown.chain.steps[0].reason == chain.steps[0].reason
            values = instance(shown.chain, chain) if same_way else None
            if values is None:
                continue
            changes = {
                old: new
                for old, new in values.items()
                if text(old, shown.notation) != text(new, notation)
            }
            # The letters that are replaced must be printed as they were in the earlier place.
            if all(shown.notation.name(old.name) == notation.name(old.name) for old in changes):
                found.append(_Citation(shown.label, chain, changes))
        return min(found, key=lambda citation: len(citation.values), default=None)

    def _recall(self, citations: list[_Citation]) -> Text:
        self.cited.update(citation.label for citation in citations)
        quoted: list[Text] = []
        named: list[Text] = []
        for citation in citations:
            changes = [exchanged(*pair) for pair in citation.values.items()]
            how = listed([(new, " for ", old) for new, old in changes])
            source = (Mention(citation.label), *((" with ", *how) if how else ()))
            statement = _statement(citation.chain)
            if how or statement.op == "~" or len(text(statement)) <= _QUOTED:
                quoted.append((" By ", *source, ", ", statement, "."))
            else:
                named.append((statement.left, " from ", *source))
        words = [part for sentence in quoted for part in sentence]
        words += (" Take ", *listed(named), ".") if named else ()
        return (str(words[0]).lstrip(), *words[1:])

    def _with_lemmas(self, block: Block) -> Block:
        if not isinstance(block, Chain) or block.inline or block.proves:
            return block

        def citing(link: Relation, step: Step) -> Step:
            for lemma, (goes, comes) in _REMOVED_BY.items():
                used = goes(link.left) and not goes(link.right) and comes(link.right)
                if used and step.reason and lemma in self._lemmas:
                    return replace(step, reason=(*step.reason, " ", Mention(self._lemmas[lemma])))
            return step

        return replace(block, steps=tuple(citing(*pair) for pair in block.links()))


def _parts(blocks: Sequence[Block]) -> set[Term]:
    return {part for block in blocks for line in terms_of(block) for part in line.walk()}


def _is_citable(chain: Chain) -> bool:
    """Whether the chain finds a quantity. Any other is part of a longer sentence."""
    if not isinstance(chain.start, QUANTITIES) or chain.inline or len(chain.steps) < 2:
        return False
    relations = {step.relation for step in chain.steps}
    return relations == {"="} or (relations <= {"=", "∝"} and _is_law(chain.end))


def _is_law(term: Term) -> bool:
    """Whether it is a density, or a marginal density times conditional ones."""
    return all(isinstance(x, Density) for x in factors_of(term))


def _statement(chain: Chain) -> Relation:
    start, end = chain.start, chain.end
    if isinstance(start, Prob) and len(start.of) == 1 and isinstance(end, Density):
        return Relation("~", Law(start.of[0].variable, start.given), end.dist)
    return equals(start, end)
