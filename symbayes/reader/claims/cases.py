"""A formula by cases makes one claim for each case, under that case's conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.model.parts import DENIALS
from symbayes.reader import syntax as s
from symbayes.reader.claims.roles import Part
from symbayes.reader.shapes import density_head
from symbayes.reader.written import label

Conditions = tuple[s.Statement, ...]


def by_cases(part: Part, text: str) -> list[Part]:
    """The part, or one for each case. A density with one case that is not 0 stays whole."""
    if len(part.claims) != 1 or not isinstance(cases := part.claims[0].sides[-1], s.Cases):
        return [part]
    claim = part.claims[0]
    is_density = any(map(density_head, claim.sides))
    if claim.signs[-1:] != ("=",) or (
        is_density and sum(label(x) != "0" for x in cases.values) < 2
    ):
        return [part]
    stated = [one for one in cases.conditions if one]
    found = []
    for value, own in zip(cases.values, cases.conditions, strict=True):
        regions = [own] if own else list(_outside(stated))
        if not regions:
            return [part]
        where = own[0].span.to(own[-1].span).of(text) if own else "otherwise"
        single = replace(claim, sides=(*claim.sides[:-1], value))
        found += [Part((single,), (*part.premises, *one), f"case {where}") for one in regions]
    return found


def _outside(stated: Sequence[Conditions]) -> Iterator[Conditions]:
    """The ways for the only stated case to fail, which is what "otherwise" then means."""
    signs = {sign for case in stated for one in case for sign in one.signs}
    if len(stated) != 1 or not signs <= DENIALS.keys():
        return
    if any(s.is_sign(node, "…") for one in stated[0] for node in one.walk()):
        return
    for one in stated[0]:
        for place, sign in enumerate(one.relations):
            denial = sign._replace(text=DENIALS[sign.text])
            for left in s.listed(one.sides[place]):
                for right in s.listed(one.sides[place + 1]):
                    yield (replace(one, sides=(left, right), relations=(denial,)),)
