"""A factor that starts with a name: a function with its argument, a statistic, or a symbol."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.arrays import Ordered, split_entry
from symbayes.model.quantities import Largest, Stat
from symbayes.model.substitution import entry
from symbayes.model.terms import Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.spans import ReadError
from symbayes.reader.terms import (
    calls,
    conventional_symbols,
    curvature,
    decisions,
    functions,
    integrals,
    joint_families,
    operators,
    rows,
    statistics,
    unsupported,
)
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.symbols import raised, symbol
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import FUNCTIONS, GREEK, STATISTICS, key
from symbayes.reader.written import INDEX_LETTERS, Written, label, lone, names_in, written

Items = Sequence[s.Node]
_BEFORE_VARIABLE = {"M": "mean", "D": "var", "V": "var"}
_WHEN = {"post": "posterior", "posterior": "posterior", "prior": "prior"}


def _bracket(node: s.Node | None) -> s.Fence | None:
    """The bracket that could hold arguments, under whatever scripts it has."""
    return s.brackets(node and s.innermost(node))


def named(m: Meaning, head: Written, items: Items, place: int) -> tuple[Term, int]:
    item, following = items[place], items[place + 1] if place + 1 < len(items) else None
    word = "" if is_letter(head.letter) or m.scope.knows(head.name) else key(head.letter)
    function, fence = FUNCTIONS.get(word), _bracket(following)
    unsupported.marked_word(m, head, item)
    unsupported.increment(m, head, item, following)
    if found_at := _operator(m, word, head, items, place) or _of_several(
        m, word, head, items, place
    ):
        return found_at
    if function not in (None, "indicator") and not _is_exponential(word, head, fence):
        return _function(m, str(function), head, items, place)
    if fence and following and (found := _call(m, head, item, fence, following)):
        return found, place + 2
    if following and (name := _prefix_statistic(m, head, following)):
        stop = rows.argument_end(m, items, place + 1)
        found = statistics.statistic(m, name, head, s.part_of(items, place + 1, stop))
        return _powered(m, found, head), stop
    return _standing_alone(m, head, word, item) or symbol(m, item, head), place + 1


def _operator(
    m: Meaning, word: str, head: Written, items: Items, place: int
) -> tuple[Term, int] | None:
    """arg max, arg min, a limit, or an indicator with no bracket."""
    operator, rest = items[place], items[place + 1 :]
    if word == "arg" and head.is_plain and rest and s.is_name(s.core(rest[0]), "max", "min"):
        word, operator, rest = word + getattr(s.core(rest[0]), "text", ""), rest[0], rest[1:]
    if word == "argmax":
        return statistics.maximiser(m, operator, rest), len(items)
    if word == "argmin":
        return statistics.minimiser(m, operator, rest), len(items)
    if FUNCTIONS.get(word) == "lim":
        return integrals.limit(m, items, place)
    if FUNCTIONS.get(word) == "indicator":
        if head.parts and isinstance(condition := s.inside(head.parts[0]), s.Related):
            return functions.indicator(m, condition), place + 1
        if m.entry is not None and not rest:
            return t.ONE, place + 1  # The vector of ones, as in Dir(α 𝟏).
    return None


def _of_several(
    m: Meaning, word: str, head: Written, items: Items, place: int
) -> tuple[Term, int] | None:
    """A largest entry, a least value, det I(μ, σ²), or a joint density by its name."""
    if place + 1 == len(items) or not word:
        return None
    following = items[place + 1]
    if word in ("min", "max"):
        if top := decisions.largest_entry(m, head.parts, s.listed(s.bare(following))):
            if word == "max":
                return top, place + 2
            if isinstance(top, Largest):
                return Ordered(split_entry(top.body)[0], t.ONE), place + 2
        if len(head.parts) != 1 or lone(head.parts[0]) in ("", *INDEX_LETTERS):
            return None
        best = decisions.best_value(m, items[place], items[place + 1 :], greatest=word == "max")
        return decisions.value_at(m, best, items[place]), len(items)
    if word == "det":
        matrix, stop = m.factor(items, place + 1)
        return (found, stop) if (found := curvature.determinant(matrix)) else None
    density = joint_families.density(m, s.part_of(items, place, place + 2))
    return (density, place + 2) if density else None


def _is_exponential(word: str, head: Written, fence: s.Fence | None) -> bool:
    """Whether "exp" names the distribution, and not the function."""
    is_list = fence is not None and isinstance(fence.body, s.Listing)
    return word == "exp" and (head.letter == "Exp" or is_list)


def _prefix_statistic(m: Meaning, head: Written, following: s.Node) -> str | None:
    """The statistic in Var X or E X², which has no brackets."""
    name = calls.statistic_named(m.scope, head)
    is_new = head.is_plain and head.font in ("", "rm", "bb") and not m.scope.knows(head.name)
    if is_new and head.name in _BEFORE_VARIABLE and lone(following) in m.scope.random:
        return _BEFORE_VARIABLE[head.name]
    if name in (None, *calls.OF_VALUES) or s.is_sign(following, "·", "*", "/"):
        return None
    if not is_letter(head.letter) or head.font in ("bb", "rm"):
        return name
    is_random = any(m.scope.is_random(Sym(one)) for one in names_in(following))
    return name if name == "mean" and is_random else None


def _call(m: Meaning, head: Written, item: s.Node, fence: s.Fence, whole: s.Node) -> Term | None:
    """`whole` is the bracket with its scripts, as in Γ(a)² and mode(θ)ⱼ."""
    node = s.row([item, fence])
    script = whole if isinstance(whole, s.Script) else s.Script(whole.span, whole)
    is_sum = isinstance(fence.body, s.Terms)
    if script.above and head.stem == "E" and (fence.opener == "(" or is_sum):
        inside = is_sum and fence.opener == "("
        where = "outside" if inside else "inside"
        note = f"the power in {m.quote(item, whole)} read as {where} the mean"
        if inside != bool(m.choose("power of a mean", whole.span, note)):
            return calls.call(m, head, replace(fence, body=whole), node)
    if _has_label_above(m, head, fence.body):
        head = replace(head, parts=(*head.parts, *filter(None, [head.power])), power=None)
        head = replace(head, parts=head.parts[: -1 if _names_prior(m, head.parts[-1]) else None])
    if head.letter in ("psi", "Psi") and isinstance(head.power, s.Fence):
        head = replace(head, parts=(head.power.body,), power=None)
    with m.setting(**({"vectors": "whole", "entry": None} if script.below else {})):
        found = calls.call(m, head, fence, node)
    if found is None:
        return None
    m.spans.append((found, node.span))
    own = calls.function_key(head)
    is_used = own != head.name and (own, len(s.listed(fence.body))) in m.scope.functions
    is_used |= calls.is_variance_letter(head)
    is_used |= calls.bracketed_order(head) is not None or calls.is_quantile(m.scope, head)
    return decorated(m, whole, found if is_used else _powered(m, found, head))


def _has_label_above(m: Meaning, head: Written, body: s.Node) -> bool:
    """Whether the superscript of E^θ, var^π or P^π names a distribution, and is no power."""
    if head.power is None or isinstance(head.power, s.Number):
        return False
    is_chance = head.stem == "P" and isinstance(body, s.Listing | s.Related)
    if not is_chance and not calls.statistic_named(m.scope, head):
        return False
    is_random = any(m.scope.is_random(Sym(name)) for name in names_in(head.power))
    is_greek = label(head.power) in GREEK
    return head.stem == "E" or is_random or is_greek or _names_prior(m, head.power)


def _names_prior(m: Meaning, node: s.Node) -> bool:
    return lone(node) in ("pi", "p", "f") and not m.scope.knows(lone(node))


def _powered(m: Meaning, found: Term, head: Written) -> Term:
    """The value, with the power that stands on its name, as in sin² x."""
    if head.power is None:
        return found
    if label(head.power) == "-1" and head.letter not in ("Gamma", "B"):
        raise ReadError("an inverse function cannot be read", head.power.span)
    return t.Pow(found, m.term(head.power))


def _function(m: Meaning, name: str, head: Written, items: Items, place: int) -> tuple[Term, int]:
    if place + 1 == len(items):
        raise ReadError(f"{head.letter} needs an argument", items[place].span)
    if _has_typed_base(m, items[place : place + 3]):
        return _function(m, name, replace(head, parts=(items[place + 1],)), items, place + 1)
    first, stop = items[place + 1], place + 2
    fence = _bracket(first)
    if fence and first is not fence and name == "log" and _holds_power(m, items[place], first):
        fence = None
    if fence and name == "integral" and isinstance(fence.body, s.Listing):
        return t.Integral(*operators.stated_range(m, fence.body)), stop
    if fence and s.is_barred(fence.body) and name != "hyp1f1":
        raise ReadError(f"the arguments of {head.letter} are parted by commas", fence.span)
    if fence:
        args = [m.term(node) for node in s.listed(fence.body)]
    else:
        stop = rows.argument_end(m, items, place + 1)
        args = [m.term(s.part_of(items, place + 1, stop))]
    found = functions.called(name, args, items[place])
    if head.parts and name != "log":
        raise ReadError("this subscript cannot be read", head.parts[0].span)
    if head.parts and label(head.parts[0]) != "e":
        found = found / f.log(m.scalar(s.row(list(head.parts))))
    found = _powered(m, found, head)
    return decorated(m, first, found) if fence else found, stop


def _has_typed_base(m: Meaning, items: Items) -> bool:
    """Whether the items are log2(…) or log10(…), as programs spell them."""
    return bool(items[2:] and _bracket(items[2])) and m.quote(*items[:2]) in ("log2", "log10")


def _holds_power(m: Meaning, log: s.Node, argument: s.Node) -> bool:
    """Whether log(1 − θ)ⁿ is the logarithm of a power. By default, only log(x)² is not."""
    if not isinstance(argument, s.Script) or argument.above is None:
        return True
    holds = label(argument.above) != "2" or rows.is_spaced(m, log, argument)
    other = "power of a logarithm" if holds else "logarithm of a power"
    note = f"{m.quote(log, argument)} read as the {other}"
    return holds != bool(m.choose("log", argument.span, note))


def _standing_alone(m: Meaning, head: Written, word: str, node: s.Node) -> Term | None:
    """δⱼₖ, Cₙᵏ, and words such as "Mode" with no argument."""
    if m.scope.knows(head.name):
        return None
    is_identity = head.stem == "I" and len(head.parts) == 2
    note = f"{m.quote(node)} read as Kronecker's delta"
    if len(head.parts) == 2 and (
        head.stem == "delta" or (is_identity and m.choose("identity", None, note))
    ):
        return _powered(m, f.delta(*map(m.scalar, head.parts)), head)
    if head.stem == "delta" and head.power and {head.low, label(head.power)} <= {*INDEX_LETTERS}:
        return f.delta(m.scalar(head.parts[0]), m.scalar(head.power))
    if head.stem == "B" and len(head.parts) == 2 and not head.tight:
        return _powered(m, f.beta(*map(m.scalar, head.parts)), head)
    if head.stem == "C" and len(head.parts) == 1 and head.power and label(head.parts[0]).isalpha():
        pair = [m.term(head.parts[0]), m.term(head.power)]
        swapped = m.choose("binomial", None, "the scripts of C read the other way round")
        return f.binomial(*(pair[::-1] if bool(swapped) != (label(head.power) == "n") else pair))
    when = next((one for one in ("prior", "posterior") if word.startswith(one)), "")
    name = STATISTICS.get(word.removeprefix(when), "")
    low = key(head.low)
    when = when or _WHEN.get(low, "")
    if name in statistics.WITHOUT_ARGUMENT and m.scope.variables and (when or not low):
        return _powered(m, statistics.bare_statistic(m, name, when, node), head)
    return None


def prescripted(m: Meaning, items: Items, place: int) -> tuple[Term, int] | None:
    """₁F₁(a; b; z) and ⁿCₖ."""
    item, rest = items[place], items[place + 1 : place + 3]
    if not isinstance(item, s.Script) or not s.is_sign(item.base, "") or not rest:
        return None
    before, head = item.below or item.above, written(rest[0])
    if before and head and head.stem == "C" and len(head.parts) == 1:
        return f.binomial(m.term(before), m.term(head.parts[0])), place + 2
    if before and head and label(before) + head.name == "1F_1" and (fence := _bracket(rest[-1])):
        args = [m.term(node) for node in s.listed(fence.body)]
        return decorated(m, rest[-1], functions.called("hyp1f1", args, item)), place + 3
    return None


def decorated(m: Meaning, node: s.Node, value: Term) -> Term:
    """The value of the node's bracket, with the scripts and factorial signs that stand on that."""
    if node is s.innermost(node):
        return value
    return decorated_once(m, node, decorated(m, node.children()[0], value))


def decorated_once(m: Meaning, node: s.Node, value: Term) -> Term:
    """The value of the node's base, with the node's own scripts or sign."""
    if not isinstance(node, s.Script):
        return functions.percent(value) if label(node).startswith("%") else f.factorial(value)
    if node.primes:
        raise ReadError("a prime on a bracket cannot be read", node.span)
    if node.below is not None:
        value = _subscripted(m, node, value, m.scalar(node.below))
    return value if node.above is None else raised(m, value, node.above)


def _subscripted(m: Meaning, node: s.Script, value: Term, index: Term) -> Term:
    if isinstance(value, Stat) and getattr(value.args[0], "name", "") in m.scope.vectors:
        if value.name == "mode":
            return t.Idx(value, index)
        return replace(value, args=(value.args[0][index], *value.args[1:]))
    if isinstance(value, t.Vec | t.Seq):
        return entry(value, index)
    if own := m.scope.functions.get(("()_", 2)):
        return conventional_symbols.applied(m, own, [value, index], node)
    if isinstance(value, Stat) or s.bare(node.base) is node.base:
        raise ReadError("this subscript cannot be read", node.span)
    m.guesses.append(f"{m.quote(node)} was taken for a rising factorial")
    is_falling = m.choose("falling", None, "(x)ₙ read as a falling factorial")
    return f.rising(value - index + 1 if is_falling else value, index)
