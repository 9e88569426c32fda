"""Givens that hold only under a label, as H₀: θ = 0 does, and the chances of those labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from symbayes.errors import ModelError
from symbayes.model import terms as t
from symbayes.model.model import Definition, Hypothesis, Model
from symbayes.model.quantities import Chance, Label
from symbayes.model.substitution import fresh
from symbayes.model.supports import Interval
from symbayes.model.terms import Relation, Sym, Term
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.givens import building
from symbayes.reader.givens.sorting import Group
from symbayes.reader.shapes import call_of, density_head, index_range, split_bar, subject_of
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.written import label, lone, names_in, written

_STEMS = ("H", "Hcal", "M", "Mcal")


@dataclass
class _Givens:
    common: list[Group] = field(default_factory=list)
    labelled: dict[str, list[Group]] = field(default_factory=dict)
    chances: list[tuple[s.Statement, Group]] = field(default_factory=list)


def take_in(m: Meaning, groups: Sequence[Group]) -> None:
    """Build the scope from the common givens, and each hypothesis from what it changes in that."""
    found = _sorted(groups)
    if not found.labelled:
        building.take_in(m, groups)
        return
    scope = m.scope
    scope.labels |= found.labelled.keys()
    building.take_in(m, [*found.common, *_first_declarations(found)])
    if clash := sorted(
        scope.labels & {x.name for v in scope.variables.values() for x in v.dist.free}
    ):
        raise ModelError(f"{text(Sym(clash[0]))} is both a hypothesis and a parameter")
    rivals = [_hypothesis(m, name, own) for name, own in found.labelled.items()]
    chances = _chances(m, rivals, found.chances)
    scope.hypotheses += [replace(one, chance=chances[one.label.name]) for one in rivals]


def _sorted(groups: Sequence[Group]) -> _Givens:
    found = _Givens()
    for group in groups:
        name, parts = "", dict[str, list[s.Statement]]()
        for statement in group.statements:
            if marked := _after_label(statement):
                name, statement = marked
            own, statement = _given_label(statement) or (name, statement)
            parts.setdefault(own, []).append(statement)
        found.common.append(replace(group, statements=tuple(parts.pop("", ()))))
        for own, statements in parts.items():
            found.labelled.setdefault(own, []).append(Group(group.text, tuple(statements)))
    for place, group in enumerate(found.common):
        stated = [one for one in group.statements if _chance_label(one.sides[0]) in found.labelled]
        found.chances += [(one, group) for one in stated]
        kept = tuple([one for one in group.statements if one not in stated])
        found.common[place] = replace(group, statements=kept)
    return found


def _after_label(statement: s.Statement) -> tuple[str, s.Statement] | None:
    """The label and the statement in "H₁: θ ~ Beta(a, b)"."""
    first = statement.sides[0]
    if not isinstance(first, s.Listing) or first.signs[0] != ":" or not lone(first.items[0]):
        return None
    rest = s.sublist(first, 1, len(first.items))
    return lone(first.items[0]), replace(statement, sides=(rest, *statement.sides[1:]))


def _given_label(statement: s.Statement) -> tuple[str, s.Statement] | None:
    """The label and the statement in "θ | H₁ ~ Beta(a, b)" or "p(θ | H₁) ∝ 1"."""
    first = statement.sides[0]
    call = call_of(first) if density_head(first) else None
    body = call[1] if call else first
    if not subject_of(statement) or not isinstance(body, s.Listing) or not split_bar(body)[1]:
        return None
    last = written(body.items[-1])
    if not last or last.stem not in _STEMS or not last.parts or last.power:
        return None
    if last.name in names_in(statement.sides[-1]):
        return None
    rest = s.sublist(body, 0, len(body.items) - 1)
    rest = s.row([call[0], s.Fence(body.span, "(", rest, ")")]) if call else rest
    return last.name, replace(statement, sides=(rest, *statement.sides[1:]))


def _chance_label(node: s.Node) -> str:
    """The H₀ of P(H₀)."""
    of, given = density_head(node) or ([], [])
    return lone(of[0]) if len(of) == 1 and not given else ""


def _declares(group: Group) -> set[str]:
    return {label(one) for statement in group.statements for one in subject_of(statement)}


def _first_declarations(found: _Givens) -> list[Group]:
    """The first distribution of each variable that has no common one, so that its name is known."""
    declared = {name for group in found.common for name in _declares(group)}
    first = []
    for group in (group for groups in found.labelled.values() for group in groups):
        new = [
            one
            for one in group.statements
            if (names := _declares(Group("", (one,)))) and names.isdisjoint(declared)
        ]
        declared |= _declares(group)
        ranges = [one for one in group.statements if not subject_of(one) and {*one.signs} != {"="}]
        ranges += [one for one in group.statements if index_range(one) and one not in ranges]
        first.append(Group(group.text, (*new, *ranges) if new else (), group.statements))
    return first


def _hypothesis(m: Meaning, name: str, groups: list[Group]) -> Hypothesis:
    """What these givens change in a copy of the common scope."""
    common, own, shown = m.scope, m.scope.copy(), text(Sym(name))
    declared = set().union(*map(_declares, groups))
    declared |= {one.rpartition("_")[0] for one in declared} & own.vectors.keys()
    restated = [v.symbol.name for v in common.stated() if v.symbol.name in declared]
    for variable in restated:
        del own.variables[variable]
    own.observed.clear()
    with m.setting(scope=own):
        building.take_in(m, groups)
    fixed = {x: value for x, value in own.observed.items() if common.observed.get(x) != value}
    fixed |= {x: value for x, value in own.definitions.items() if x not in common.definitions}
    events = list(_events(common, own, shown, fixed, bool(restated)))
    common.declared |= own.declared | {x.name for pair in fixed.items() for x in t.Vec(pair).free}
    common.vectors |= own.vectors
    variables = tuple([own.variables[variable] for variable in restated])
    values = tuple([Definition(*pair) for pair in fixed.items()])
    return Hypothesis(Label(name), t.ONE, variables, values, tuple(events))


def _events(
    common: Namespace, own: Namespace, shown: str, fixed: dict[Sym, Term], restates: bool
) -> Iterator[Relation]:
    """The events among a hypothesis's conditions. Values go to `fixed`, and the rest to all."""
    for fact in (fact for fact in own.conditions if fact not in common.conditions):
        match fact:
            case Relation("=", Sym(random) as symbol, value) if random in own.random:
                fixed[symbol] = value
            case Relation("≠", Sym(random)) if _is_continuous(own, random):
                pass  # It fails with probability 0.
            case Relation("<" | "≤" | ">" | "≥") if own.is_random(fact) and not restates:
                yield fact
            case _ if own.is_random(fact) or getattr(fact, "op", "") == "=":
                raise ModelError(f"under {shown}, the condition {text(fact)} is not supported")
            case _ if _is_parameter(common, fact) and not restates:
                raise ModelError(f"{shown} needs a prior for the values with {text(fact)}")
            case _:
                common.assume(fact)


def _is_continuous(scope: Namespace, name: str) -> bool:
    return name in scope.variables and isinstance(scope.variables[name].dist.support, Interval)


def _is_parameter(scope: Namespace, fact: Term) -> bool:
    return any(not fact.free.isdisjoint(v.dist.free) for v in scope.stated())


def _chances(
    m: Meaning, rivals: list[Hypothesis], stated: list[tuple[s.Statement, Group]]
) -> dict[str, Term]:
    """The prior probabilities. Those not given are symbols, and the last is what they leave."""
    scope, found = m.scope, dict[str, Term]()
    for statement, group in stated:
        names = [_chance_label(side) for side in statement.sides]
        if set(statement.signs) != {"="} or not scope.labels.issuperset(names[:-1]):
            reason = "the chance of a hypothesis is given by its value, as in P(H_0) = 1/2"
            raise ReadError(reason, statement.span, group.text)
        if names[-1] in scope.labels and len(set(names)) == len(rivals):
            found |= dict.fromkeys(names, t.ONE / len(rivals))
            continue
        with m.setting(text=group.text):
            found |= dict.fromkeys(names[:-1], m.scalar(statement.sides[-1]))
    if all(one.events for one in rivals) and not found:
        return {one.label.name: Chance(one.events) for one in rivals}
    *others, last = [one.label.name for one in rivals if one.label.name not in found] or [""]
    for name in others:
        low = "".join(parse(name).subscripts) or parse(name).letter
        found[name] = fresh(set(map(Sym, scope.names())), f"w_{low}", f"q_{low}")
    if last:
        rest = t.add(t.ONE, *[-chance for chance in found.values()])
        found[last] = rest if rest.free else algebra.closed(rest, Model()) or rest
    else:
        scope.assume(t.equals(t.add(*found.values()), 1))
    return found
