"""Sort givens by kind and learn the names that they introduce, from their syntax alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symbayes.model import families
from symbayes.model.terms import Sym
from symbayes.reader import syntax as s
from symbayes.reader.givens import facts
from symbayes.reader.givens.declarations import INVERSES, Declaration, declarations
from symbayes.reader.givens.definitions import signature
from symbayes.reader.shapes import (
    LIKELIHOODS,
    call_of,
    density_head,
    head_of,
    index_range,
    split_bar,
    subject_of,
)
from symbayes.reader.spans import ReadError, errors_in
from symbayes.reader.terms.approximations import factor_name
from symbayes.reader.terms.calls import statistic_named
from symbayes.reader.terms.distributions import named
from symbayes.reader.terms.namespace import Function, Namespace
from symbayes.reader.vocabulary import EQUALITIES, FUNCTIONS, key
from symbayes.reader.written import (
    INDEX_LETTERS,
    Written,
    label,
    lone,
    mentions,
    names_in,
    other_case,
    symbols_in,
    written,
)

_INDEPENDENT = re.compile(r"(?<!not )independent", re.IGNORECASE)
_SPREADS = ("sigma", "tau", "omega", "nu", "phi", "gamma", "kappa", "eta", "xi", "s", "S", "v", "w")
_INFINITE = {"", "inf", "Inf", "infinity", "Infinity", "oo"}
_CONSTANTS = {"pi", "e"}
_ALSO_FUNCTIONS = ("Gamma", "gamma", "beta", "exp", "binomial", "binom")


@dataclass(frozen=True)
class Group:
    """The statements of one text. Those that are only `evidence` say which names are vectors."""

    text: str
    statements: tuple[s.Statement, ...]
    evidence: tuple[s.Statement, ...] = ()


Stated = tuple[s.Statement, Group]


@dataclass
class Sorted:
    """`laws` give a distribution a name, as in P = Beta(a, b)."""

    declared: list[Declaration] = field(default_factory=list)
    laws: list[Stated] = field(default_factory=list)
    functions: list[Stated] = field(default_factory=list)
    conditions: list[Stated] = field(default_factory=list)
    equalities: list[Stated] = field(default_factory=list)


def sort(scope: Namespace, groups: Sequence[Group]) -> Sorted:
    found = Sorted()
    stated = [(one, group) for group in groups for one in _simplified(group)]
    stated = [(_solved(one, [other for other, _ in stated]), group) for one, group in stated]
    halves = [density_head(one.sides[0]) or split_bar(one.sides[0]) for one, _ in stated]
    conditioned = {lone(item) for _, given in halves for item in given}
    for statement, group in sorted(stated, key=lambda pair: _turn(scope, pair[0])):
        with errors_in(group.text):
            if _is_factor(scope, statement):
                found.laws.append((statement, group))
                _declare_arguments(scope, statement.sides[-1])
                if factor_of(statement)[1] not in scope.random:
                    found.declared += _declared(scope, statement, group)
                elif signature(statement.sides[0]):
                    found.functions.append((statement, group))
            elif statement.signs == ("~",) or _is_density(scope, statement, conditioned):
                found.declared += _declared(scope, statement, group)
            elif _is_range_of_density(statement, group):
                found.conditions.append((statement, group))
            else:
                _kind_of(scope, statement, found).append((statement, group))

    for group in groups:
        _refuse_branches(scope, group)
    return found


def _turn(scope: Namespace, statement: s.Statement) -> int:
    """Declarations by ~ come first, and last a q, which declares only what nothing else has."""
    return 0 if statement.signs == ("~",) else 1 + _is_factor(scope, statement)


def factor_of(statement: s.Statement) -> tuple[str, str]:
    return factor_name(statement.sides[0]) or ("", "")


def _is_factor(scope: Namespace, statement: s.Statement) -> bool:
    """Whether this is q(z) = N(z | m, v), with a family's name on the right."""
    if not all(factor_of(statement)) or not set(statement.signs) <= EQUALITIES:
        return False
    head = head_of(statement.sides[-1])
    return head is not None and bool(named(scope, head))


def _is_range_of_density(statement: s.Statement, group: Group) -> bool:
    """Whether this is the x > 0 of Gamma(x; a, b) = …, whose letters are no symbols elsewhere."""
    first = group.statements[0].sides[0]
    is_density = (call := call_of(first)) and s.is_barred(call[1]) and not density_head(first)
    return bool(is_density and signature(first)) and facts.is_condition(statement)


def _solved(statement: s.Statement, others: Sequence[s.Statement]) -> s.Statement:
    """νₙ σₙ² = … and 1/σₙ² = … define σₙ², if nothing else gives σₙ a meaning."""
    drawn = {lone(one.sides[0]) for one in others if one.signs == ("~",)}
    if statement.signs == ("=",) and lone(statement.sides[0]) in drawn - {""}:  # τ = 1/σ²
        for new, value, known in _isolated(*statement.sides[::-1]):
            if not known and _letter(new) in _SPREADS and _letter(new) not in drawn:
                return replace(statement, sides=(new, value))
    if statement.signs != ("=",) or not (ways := list(_isolated(*statement.sides))):
        return statement
    defined, taken = _defined_and_taken([one for one in others if one is not statement])
    for new, value, known in ways:
        is_new = _letter(new) not in {*taken, ""} and not mentions(statement.sides[1], _letter(new))
        if is_new and (not known or known in defined):
            return replace(statement, sides=(new, value))
    return statement


def _defined_and_taken(statements: Sequence[s.Statement]) -> tuple[set[str], set[str]]:
    """The letters that equations define, and those that have a meaning already."""
    lefts = [one.sides[0] for one in statements if one.signs == ("=",)]
    solved = [x for left in lefts for x, _, known in _isolated(left, left) if not known]
    meant: list[s.Node] = [one for one in statements if one.signs != ("=",)]
    meant += [left for left in lefts if all(not x[2] for x in _isolated(left, left))]
    return {*map(_letter, (*lefts, *solved))}, {x.name for one in meant for x in symbols_in(one)}


def _letter(node: s.Node) -> str:
    """The name of a symbol, or of one that is squared."""
    symbol = written(node)
    return symbol.name if symbol and (symbol.power is None or symbol.is_squared) else ""


def _isolated(left: s.Node, right: s.Node) -> Iterator[tuple[s.Node, s.Node, str]]:
    """Each symbol that a product or a ratio can be solved for, its value, and the other symbol."""

    def over(top: s.Node, bottom: s.Node) -> s.Node:
        return s.Command(left.span.to(right.span), "frac", (top, bottom))

    one, items = s.Number(left.span, "1"), s.factors(left)
    if isinstance(left, s.Script) and left.above and label(left.above) in ("-1", "-2"):
        power = s.Number(left.span, "2") if label(left.above) == "-2" else None
        yield replace(left, above=power), over(one, right), ""
    elif len(items) == 2 and all(map(_letter, items)):
        yield from ((new, over(right, old), _letter(old)) for old, new in (items, items[::-1]))
    elif isinstance(left, s.Command) and left.name == "frac":
        items = (left.args[0], s.Sign(left.span, "/"), left.args[1])
    if len(items) == 3 and s.is_sign(items[1], "/"):
        top, _, bottom = items
        bottom = replace(bottom, base=s.bare(bottom.base)) if type(bottom) is s.Script else bottom
        if top == one:
            yield bottom, over(one, right), ""
        elif _letter(bottom):
            yield top, over(right, over(one, bottom)), _letter(bottom)


def _refuse_branches(scope: Namespace, group: Group) -> None:
    """In the given "Y = 1 if X > 0", the condition is no fact, and Y is not always 1."""
    main = group.statements[:1]
    for one in () if group.evidence else group.statements[1:]:
        if one.joint != "if":
            main = (one,)
            continue
        own = names_in(main[0]) if subject_of(main[0]) or signature(main[0].sides[0]) else set()
        own |= {other_case(name) for name in own}
        if one.signs != ("~",) and (names_in(one) - own) & scope.random and not index_range(one):
            reason = "a given cannot depend on a random condition; use an indicator, as in I(X > 0)"
            raise ReadError(reason, one.span, group.text)


def _simplified(group: Group) -> Iterator[s.Statement]:
    """The statements, with Y = cX ~ D as two, and a bare formula before a range as a density."""
    for place, one in enumerate(group.statements):
        for side in one.sides:
            if isinstance(side, s.Unread):
                raise side.error.within(group.text)
        if one.joint in ("or", "otherwise", "as"):
            raise ReadError(f'"{one.joint}" cannot be read in a given', one.span, group.text)
        if len(one.signs) == 2 and one.signs[0] in EQUALITIES and one.signs[1] == "~":
            yield replace(one, sides=one.sides[::2], relations=one.relations[1:])
            yield replace(one, sides=one.sides[:2], relations=one.relations[:1])
        elif one.signs == ("=:",):
            yield replace(one, sides=one.sides[::-1])
        elif one.signs and one.signs != ("⊥",):
            yield one
        elif not one.signs and not _INDEPENDENT.search(one.span.of(group.text)):
            yield _as_density(one, group.statements[place + 1 :], group.text)


def _as_density(formula: s.Statement, after: Sequence[s.Statement], text: str) -> s.Statement:
    sides = after[0].sides if after and facts.is_condition(after[0]) else ()
    x = sides[len(sides) == 3] if sides else None
    if x is None or not lone(x) or not mentions(formula, lone(x)):
        raise ReadError("a given needs a relation, such as ~, = or >", formula.span, text)
    kernel = s.Fence(formula.span, "[", formula.sides[0], "]")
    return replace(
        formula, sides=(x, kernel), relations=(after[0].relations[0]._replace(text="~"),)
    )


def _declared(scope: Namespace, statement: s.Statement, group: Group) -> Iterator[Declaration]:
    for one in declarations(scope, statement, group.statements, group.text):
        is_value = one.name[0].islower() and other_case(one.name) in scope.random
        if is_value and not one.by_name and one.name not in scope.random:
            one = replace(one, name=other_case(one.name))
        if one.letter != one.name and one.letter not in scope.vectors:
            scope.letters[one.letter] = one.name
        scope.random.add(one.name)
        scope.indices.update([one.index] if one.index and statement.signs != ("~",) else [])
        yield one
    _declare_arguments(scope, statement.sides[-1])
    if _has_logistic_chance(scope, statement.sides[-1]):
        x = Sym("x")
        scope.functions.setdefault(("sigma", 1), Function((x,), INVERSES["logit"](x)))


def _has_logistic_chance(scope: Namespace, value: s.Node) -> bool:
    """Whether this is Bernoulli(σ(η)) or Bin(n, σ(η)), where σ is no standard deviation."""
    call, head = call_of(value), head_of(value)
    if not call or not head or not {families.BERNOULLI, families.BINOMIAL} & {*named(scope, head)}:
        return False
    inner = head_of(s.listed(call[1])[-1])
    return inner is not None and inner.name == "sigma" and not inner.power


def _kind_of(scope: Namespace, statement: s.Statement, found: Sorted) -> list[Stated]:
    left, right = statement.sides[0], statement.sides[-1]
    if facts.is_condition(statement):
        sides = statement.sides[:-1] if statement.signs == ("∈",) else statement.sides
        names = [{lone(item) for item in s.listed(side)} - _INFINITE for side in sides]
        # π is a symbol in 0 < π < 1, but the constant in 0 < x < π.
        bounded = names[1] if len(names) == 3 else names[0] or names[-1]
        scope.declared.update(bounded, set[str]().union(*names) - _CONSTANTS)
        return found.conditions
    if not set(statement.signs) <= EQUALITIES:
        raise ReadError(
            "a given is stated with ~, =, ∈ or an inequality", statement.relations[0].span
        )
    if _is_law(scope, left, right):
        _declare_arguments(scope, right)
        return found.laws
    if _is_function(scope, left, right):
        return found.functions
    for side in statement.sides[:-1]:
        if symbol := written(side):
            _declare_defined(scope, symbol, right)
    return found.equalities


def _is_law(scope: Namespace, left: s.Node, right: s.Node) -> bool:
    head = head_of(right)
    if not lone(left) or head is None or not named(scope, head):
        return False
    return head.letter not in _ALSO_FUNCTIONS or (label(left)[0] in "PQpq" and head.font == "rm")


def _is_density(scope: Namespace, statement: s.Statement, conditioned: set[str]) -> bool:
    """Whether the statement gives a density by its formula, and defines no other function."""
    left, right = statement.sides[0], statement.sides[-1]
    if not set(statement.signs) <= {*EQUALITIES, "∝"}:
        return False
    if halves := density_head(left):
        if "∝" not in statement.signs and has_information(right):
            return False
        return not density_head(right) and all(map(_is_value, halves[0]))
    if not (call := call_of(left)) or not (name := lone(split_bar(call[1])[0][0])):
        return False
    if label(call[0]) in LIKELIHOODS:
        unknowns = [lone(one) or f"{label(s.core(one))}^2" for one in split_bar(call[1])[0]]
        return scope.random.issuperset(unknowns) and not has_quantity(scope, right)
    is_prior = "∝" in statement.signs or (name in conditioned and name not in scope.random)
    return label(call[0]) == "prior" or (label(call[0]) in ("g", "h", "q") and is_prior)


def _is_value(item: s.Node) -> bool:
    """Whether an item of a density's brackets is x, X = x or dots, and no number or event."""
    value = item.items[1] if s.relates(item, "=") else item
    return not isinstance(value, s.Related) and bool(symbols_in(value) or s.is_sign(value, "…"))


def _is_function(scope: Namespace, left: s.Node, right: s.Node) -> bool:
    if not (found := signature(left)):
        return False
    head = head_of(left)
    if head and _is_link(head) and not any(mentions(right, name) for name in found[1]):
        return False
    if head and (name := statistic_named(scope, head)):
        if head.name == "sigma":  # σ(a) = 1/(1 + e⁻ᵃ) is no standard deviation.
            return scope.random.isdisjoint(found[1]) and mentions(right, found[1][0])
        return name == "entropy" and (head.letter == "h" or has_quantity(scope, right))
    is_product = head is not None and scope.knows(head.name) and len(found[1]) == 1
    return not is_product or bool(density_head(left))


def _is_link(head: Written) -> bool:
    """Whether it is a function with a meaning of its own, as in log(λ) = a + b and ρ(X, Y) = 0."""
    return key(head.letter) in (*FUNCTIONS, "probit") or head.letter in ("Phi", "rho")


def has_quantity(scope: Namespace, node: s.Node) -> bool:
    """Whether a density or a statistic seems to occur."""
    if has_information(node):
        return True
    for part in node.walk():
        if isinstance(part, s.Fence) and part.opener == "⟨":
            return True
        for item, after in pairwise(s.factors(part)):
            head = written(item) if isinstance(s.core(after), s.Fence | s.Name) else None
            if head and (statistic_named(scope, head) or head.letter == "arg"):
                return True
            if head and density_head(s.row([item, after])) and not _multiplies(head, after):
                return True
    return False


def has_information(node: s.Node) -> bool:
    """Whether I(θ) or Jeffreys(θ) occurs, and not as the indicator of a statement."""
    return any(
        label(item) in ("I", "Ical", "Jeffreys")
        and isinstance(bracket := s.core(after), s.Fence)
        and all(map(written, s.listed(bracket.body)))
        for part in node.walk()
        for item, after in pairwise(s.factors(part))
    )


def _multiplies(head: Written, bracket: s.Node) -> bool:
    inside = s.inside(bracket)
    return isinstance(inside, s.Terms) and (mentions(bracket, head.name) or head.name == "pi")


def _declare_arguments(scope: Namespace, value: s.Node) -> None:
    """A letter that is a whole argument is a symbol, even π or e, unless they end a range."""
    if (call := call_of(value)) and not s.is_name(call[0], "exp", "log", "sqrt"):
        head = written(call[0])
        is_range = head is not None and families.UNIFORM in named(scope, head)
        names = set(map(lone, s.listed(call[1]))) - _INFINITE
        scope.declared.update(names - _CONSTANTS if is_range else names)


def _declare_defined(scope: Namespace, symbol: Written, value: s.Node) -> None:
    if symbol.name in scope.random or _is_entry(scope, symbol):
        return
    # σ² = 4 makes σ the positive root, but x² = 4 leaves the sign of x open.
    is_spread = symbol.is_squared and symbol.letter in _SPREADS
    if is_spread and all(one.name != symbol.name for one in symbols_in(value)):
        scope.squares.add(symbol.name)
        scope.named.add(f"{symbol.name}^2")
    elif symbol.power is None:
        scope.named.add(symbol.name)
        if symbol.name in scope.vectors and symbol.font != "bf" and _is_total(value):
            scope.totals.add(symbol.name)


def _is_entry(scope: Namespace, symbol: Written) -> bool:
    if not symbol.parts:
        return False
    vector, last = symbol.vector_name, label(symbol.parts[-1])
    is_place = last in (*INDEX_LETTERS, *scope.indices) or (last.isdigit() and last[0] != "0")
    return is_place and vector in scope.vectors and vector not in scope.spelt_out


def _is_total(value: s.Node) -> bool:
    summands = value.items if isinstance(value, s.Terms) else (value,)
    first = s.core(s.factors(summands[0])[0])
    is_sum = s.is_sign(first, "∑") or s.is_name(first, "sum")
    return is_sum or isinstance(value, s.Number) or s.has_dots(summands)
