"""What has been derived so far, so that a later derivation cites it and does not repeat it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from symbayes.model.family import Density
from symbayes.model.quantities import QUANTITIES, Law, Prob, Random
from symbayes.model.terms import Relation, Term, equals
from symbayes.notes.contents import Mention
from symbayes.printing import text
from symbayes.printing.phrases import listed
from symbayes.proof.argument import Chain, Step, Text
from symbayes.render import Block

_QUOTED = 46
"""A statement of up to this many characters is repeated beside its number."""


@dataclass(frozen=True)
class _Shown:
    label: str
    statement: Relation
    assumptions: frozenset[Term]


class Record:
    """`cited` are the labels that something refers to."""

    def __init__(self) -> None:
        self._facts: dict[Hashable, list[_Shown]] = {}
        self._lemmas: dict[str, str] = {}
        self.cited: set[str] = set()

    def shortened(self, blocks: Sequence[Block]) -> list[Block]:
        """The blocks, with a sentence in place of each run of chains that were shown before."""
        found: list[Block] = []
        waiting: list[_Shown] = []
        for block in map(self._with_lemmas, blocks):
            if shown := self._earlier(block):
                waiting.append(shown)
                continue
            if waiting and isinstance(block, Chain):
                block = replace(block, intro=(*self._recall(waiting), " ", *block.intro))
            elif waiting:
                found.append(self._recall(waiting))
            found.append(block)
            waiting = []
        return [*found, self._recall(waiting)] if waiting else found

    def add(
        self, blocks: Sequence[Block], results: dict[Term, str], name: str
    ) -> Iterator[tuple[Chain, str]]:
        """Remember the chains. Those that end in none of the `results` get labels of their own."""
        chains = [block for block in blocks if isinstance(block, Chain)]
        for place, chain in enumerate(chains, 1):
            for lemma in chain.proves:
                self._lemmas.setdefault(lemma, next(iter(results.values())))
            if not _is_citable(chain):
                continue
            statement = _statement(chain)
            meaning = chain.model.expand(statement)
            own = [label for r, label in results.items() if chain.model.expand(r) == meaning]
            if not own:
                yield chain, f"{name}:step-{place}"
            shown = _Shown(own[0] if own else f"{name}:step-{place}", statement, _assumed(chain))
            self._facts.setdefault(_fact(chain), []).append(shown)

    def _earlier(self, block: Block) -> _Shown | None:
        if not (isinstance(block, Chain) and _is_citable(block)):
            return None
        for shown in self._facts.get(_fact(block), ()):
            if shown.assumptions <= frozenset(block.model.assumptions):
                return replace(shown, statement=_statement(block))
        return None

    def _recall(self, shown: list[_Shown]) -> Text:
        shown = list({one.label: one for one in shown}.values())
        self.cited.update(one.label for one in shown)
        if len(shown) <= 2 and all(len(text(one.statement)) <= _QUOTED for one in shown):
            first, *rest = [(Mention(one.label), ", ", one.statement) for one in shown]
            return ("By ", *first, *[part for more in rest for part in (", and by ", *more)], ".")
        parts = [(one.statement.left, " in ", Mention(one.label)) for one in shown]
        return ("We found ", *listed(parts), ".")

    def _with_lemmas(self, block: Block) -> Block:
        if not isinstance(block, Chain) or block.inline:
            return block

        def citing(step: Step) -> Step:
            proved = [self._lemmas[lemma] for lemma in step.lemmas if lemma in self._lemmas]
            if len(set(proved)) != 1 or not step.reason:
                return step
            return replace(step, reason=(*step.reason, ", by ", Mention(proved[0])))

        return replace(block, steps=tuple(map(citing, block.steps)))


def _is_citable(chain: Chain) -> bool:
    """Whether the chain finds a quantity. Any other is part of a longer sentence."""
    if not isinstance(chain.start, QUANTITIES) or chain.inline or len(chain.steps) < 2:
        return False
    relations = {step.relation for step in chain.steps}
    return relations == {"="} or (relations <= {"=", "∝"} and isinstance(chain.end, Density))


def _statement(chain: Chain) -> Relation:
    start, end = chain.start, chain.end
    if isinstance(start, Prob) and len(start.of) == 1 and isinstance(end, Density):
        return Relation("~", Law(start.of[0].variable, start.given), end.dist)
    return equals(start, end)


def _fact(chain: Chain) -> Hashable:
    """What the chain shows, with the distributions that give it its meaning."""
    resolved = chain.model.resolve(equals(chain.start, chain.end))
    names = [part.name for part in resolved.walk() if isinstance(part, Random)]
    return resolved, tuple(chain.model.ancestry(names))


def _assumed(chain: Chain) -> frozenset[Term]:
    """The assumptions about the symbols that the fact mentions."""
    model = chain.model
    resolved = model.resolve(equals(chain.start, chain.end))
    names = [part.name for part in resolved.walk() if isinstance(part, Random)]
    used = resolved.free.union(*[v.dist.free | {v.symbol} for v in model.ancestry(names)])
    stated = [model.resolve(condition) for condition in model.conditions]
    return frozenset(fact for fact in stated if not used.isdisjoint(fact.free))
