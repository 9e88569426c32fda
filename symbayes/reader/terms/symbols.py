"""What a written symbol stands for: a scalar, an entry of a vector, a constant or a total."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from symbayes.model import functions as f
from symbayes.model.families import BERNOULLI
from symbayes.model.substitution import entry
from symbayes.model.supports import Simplex
from symbayes.model.terms import (
    INF,
    PI,
    Div,
    E,
    Idx,
    Neg,
    Num,
    Pow,
    Sym,
    Term,
    equals,
    mul,
    term,
    whole_value,
)
from symbayes.printing.names import parse
from symbayes.reader import syntax as s
from symbayes.reader.spans import PastLimit, ReadError
from symbayes.reader.terms import arrays, conventional_symbols, unsupported
from symbayes.reader.terms.meaning import Meaning, NotDefined, VectorFound
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.tokens import is_letter, without_accent
from symbayes.reader.vocabulary import KNOWN_WORDS, SHORT_NAMES, key
from symbayes.reader.written import (
    INDEX_LETTERS,
    Written,
    label,
    lone,
    other_case,
    symbols_in,
    written,
)

_BRACKETED_LETTER = re.compile(r"\^\{([(\[])(?![ijst])[a-zA-Z][)\]]\}")
MAX_DIGITS = 2_000
MAX_EXPONENT = 100_000

_BARE_FRACTION = re.compile(r"\^-?1/\d")


def numeral(node: s.Number) -> Term:
    text = node.text
    try:
        number = Decimal(text) if len(text) <= MAX_DIGITS else None
    except InvalidOperation:
        number = None
    if number is None or abs(number.adjusted()) > MAX_EXPONENT:
        reason = f"a numeral may have {MAX_DIGITS:,} digits and an exponent of {MAX_EXPONENT:,}"
        raise PastLimit(reason, node.span)
    if text.isdigit():
        return term(int(text))
    return Num(Fraction(number), "0" + text if text.startswith(".") else text)


def square(name: str) -> Sym:
    """The one symbol that σ² is, where a model speaks of σ² and not of σ."""
    return Sym(f"{name}^2", parse(name).as_latex() + "^2")


def total(name: str) -> Sym:
    """The scalar that shares its letter with a vector, and prints like it."""
    return Sym(f"{name}_")


def vector_named(scope: Namespace, name: str) -> str | None:
    """The vector that a name refers to. The entries yᵢ are the values of the variables Yᵢ."""
    name = scope.aliases.get(name, name)
    other = other_case(name)
    is_own = name in scope.random or (scope.knows(name) and name not in scope.vectors)
    if other in scope.random and other in scope.vectors and not is_own:
        return name if name in scope.named and name in scope.vectors else other
    return name if name in scope.vectors else None


def symbol(m: Meaning, node: s.Node, given: Written) -> Term:
    """The symbol with its power."""
    if array := arrays.symbol(m, node, given):
        return array[0] if array[1] is None else raised(m, array[0], array[1])
    if coin := _binary_index(m, given):
        zero, one = (
            symbol(m, node, replace(given, parts=(s.Number(node.span, digit),))) for digit in "01"
        )
        return coin * one + (1 - coin) * zero
    power = given.power
    if power and given.parts and label(power) in m.bound and m.scope.categories(Sym(given.stem)):
        drawn = symbol(m, node, replace(given, power=None))  # zᵢᵏ is 1 where zᵢ = k.
        return f.indicator(equals(drawn, m.scalar(power)))
    if isinstance(power, s.Fence) and label(power.body) in m.bound:
        indexed = replace(given, parts=(*given.parts, power.body), tight=False, power=None)
        if label(power.body) == "i" and (found := _entry(m, node, indexed)):
            return found
    if given.name in m.scope.squares and given.name not in m.bound:
        m.used.add(square(given.name).name)
        if given.is_squared:
            return square(given.name)
        if power is None:
            return f.sqrt(square(given.name))
        return Pow(square(given.name), m.term(power) / 2)
    is_of_square = given.is_squared and given.letter in m.scope.squares
    if is_of_square and (best := conventional_symbols.estimate(m, node, given, squared=True)):
        return best
    found = conventional_symbols.moment(m, given)
    if found and given.is_squared and given.stem == "sigma":
        return found
    base = found or _base(m, node, given)
    if power is None:
        return base
    m.spans.append((base, s.core(node).span if not given.parts else node.span))
    return raised(m, base, power)


def _binary_index(m: Meaning, given: Written) -> Term | None:
    """The Bernoulli variable that picks μ₀ or μ₁ in μ_z, unless μ_z is a parameter of its own."""
    index = written(given.parts[0]) if len(given.parts) == 1 else None
    coin = m.scope.variables.get(index.stem) if index else None
    if not index or not coin or coin.dist.family != BERNOULLI or given.stem in m.scope.vectors:
        return None
    is_taken = given.name in m.scope.named | m.scope.random or Sym(given.name) in coin.dist.free
    return None if is_taken or bool(coin.count) != bool(index.parts) else m.scalar(given.parts[0])


def raised(m: Meaning, base: Term, power: s.Node) -> Term:
    if isinstance(power, s.Command) and power.name == "bar":
        count = label(power.args[0])
        is_sample = count.lower() in ("x", "y", "z") or vector_named(m.scope, count)
        if not is_sample and not m.scope.knows(f"{count}bar"):
            return f.rising(base, m.term(power.args[0]))
    if _BARE_FRACTION.match(m.text, power.span.start - 1):
        raise ReadError("put a fraction in an exponent in brackets, as in x^(1/2)", power.span)
    if base == E:
        return f.exp(m.term(power))
    if isinstance(power, s.Fence) and power.opener == "(" and lone(power.body):
        order = m.term(power.body)
        if defined := m.scope.functions.get(("^()", 2)):
            return conventional_symbols.applied(m, defined, [base, order], power)
        is_usual = isinstance(power.body, s.Name) or isinstance(base, Idx)
        if found := _factorial_power(m, base, order, power, is_usual=is_usual):
            return found
    elif _may_rise(m, power):
        order = m.term(s.inside(power))
        return _factorial_power(m, base, order, power, is_usual=True) or Pow(base, order)
    is_numbered = isinstance(power, s.Fence) and isinstance(power.body, s.Number)
    if is_numbered and isinstance(base, Sym | Idx):
        raise ReadError(f"the bracketed superscript {m.quote(power)} cannot be read", power.span)
    if s.is_name(power, "T", "top") and not m.scope.knows("T"):
        raise ReadError("a transpose cannot be read", power.span)
    return _real_power(base, m.term(power))


def _factorial_power(
    m: Meaning, base: Term, order: Term, node: s.Node, *, is_usual: bool
) -> Term | None:
    """x⁽ⁿ⁾ as a rising or a falling factorial, or None in the reading where it is a power."""
    other = "a power" if is_usual else "a rising factorial"
    notes = f"x^(n) read as {other}", "x^(n) read as a falling factorial"
    pick = m.choose("bracketed power", None, *notes)
    if pick < 2 and is_usual == bool(pick):
        return None
    m.guesses.append(f"the superscript {m.quote(node)} was taken for a rising factorial")
    return f.rising(base if pick < 2 else base - order + 1, order)


def _may_rise(m: Meaning, power: s.Node) -> bool:
    """Whether it may be the order of a rising factorial: a^[y], or b^(n − y) beside an a^(y)."""
    if not isinstance(power, s.Fence) or power.opener not in _BRACKETED_LETTER.findall(m.text):
        return False
    return m.is_claim and (isinstance(power.body, s.Terms) or power.opener == "[")


def _real_power(base: Term, exponent: Term) -> Term:
    """(−8)^(1/3) is the real root, as ∛(−8) is."""
    if isinstance(base, Neg) and isinstance(base.arg, Num) and isinstance(exponent, Div):
        top, bottom = whole_value(exponent.top), whole_value(exponent.bottom)
        if top is not None and bottom is not None and bottom % 2 and top % bottom:
            return -Pow(base.arg, exponent) if top % 2 else Pow(base.arg, exponent)
    return Pow(base, exponent)


def _base(m: Meaning, node: s.Node, given: Written) -> Term:
    scope, name = m.scope, given.name
    if name in m.bound and name not in scope.vectors:
        return Sym(name)
    if found := conventional_symbols.estimate(m, node, given) or _entry(m, node, given):
        return found
    clash = [one.name for part in given.parts for one in symbols_in(part) if one.name in m.bound]
    if chosen := _one_of_two(m, given):
        return chosen
    unsupported.random_index(m, given, node)
    if clash and not scope.knows(name) and not scope.is_random(Sym(clash[0])):
        raise ReadError(f"it is not clear what {clash[0]} indexes here", node.span)
    name = scope.aliases.get(name, name)
    if (vector := vector_named(scope, name)) and (vector == name or not scope.knows(name)):
        return conventional_symbols.count_total(m, name) or _whole(m, node, vector)
    unsupported.bold(m, given, node)
    if not scope.knows(name) and (found := _unknown(m, node, given, name)):
        return found
    m.used.add(name)
    return Sym(name)


def _unknown(m: Meaning, node: s.Node, given: Written, name: str) -> Term | None:
    """What a name that the givens do not use stands for, if it is more than a new symbol."""
    if name in ("pi", "e"):
        return PI if name == "pi" else E
    is_spelt_out = given.letter in ("mu", "nu", "xi") and m.quote(node).startswith(given.letter)
    if is_spelt_out and all(m.scope.knows(one) or one in m.bound for one in given.letter):
        reason = f"{name} may be a Greek letter or a product; add a backslash or a space"
        raise ReadError(reason, node.span)
    if key(name) in ("inf", "infinity", "oo"):
        return INF
    if found := conventional_symbols.undeclared(m, node, given):
        return found
    return None if is_letter(without_accent(given.letter)[0]) else _word(m, node, given)


def _one_of_two(m: Meaning, given: Written) -> Term | None:
    """μ_z for a Bernoulli z, which picks μ₀ or μ₁."""
    own = m.scope.variables.get(lone(given.parts[0])) if len(given.parts) == 1 else None
    if not own or own.count or own.dist.family != BERNOULLI or Sym(given.name) in own.dist.free:
        return None
    names = [f"{given.stem}_{value}" for value in (0, 1)]
    if given.name in m.scope.named or not all(map(m.scope.knows, names)):
        return None
    return (1 - own.symbol) * Sym(names[0]) + own.symbol * Sym(names[1])


def _word(m: Meaning, node: s.Node, given: Written) -> Term:
    """A word that is no symbol of the model: new in a given, but not understood in a claim."""
    word = given.letter
    if key(word) in KNOWN_WORDS - SHORT_NAMES - {"mean", "sd", "var", "precision", "variance"}:
        raise ReadError(f"{word} needs an argument here", node.span)
    if given.is_plain and not given.font and all(m.scope.knows(letter) for letter in word):
        return mul(*map(Sym, word))
    if m.is_claim and not ((word in SHORT_NAMES or word[-1].isdigit()) and not given.font):
        raise NotDefined(f'the word "{word}" has no meaning in this model', node.span)
    m.used.add(given.name)
    return Sym(given.name)


def _whole(m: Meaning, node: s.Node, name: str) -> Term:
    scope = m.scope
    bold = any(isinstance(part, s.Name) and part.font == "bf" for part in node.walk())
    m.used.add(name)
    if (
        name in scope.totals
        and not bold
        and (m.vectors != "whole" or name not in scope.random or total(name).name in scope.random)
    ):
        return total(name)
    if m.entry is not None:
        return entry(Sym(name), m.entry)
    if m.vectors == "whole":
        return Sym(name)
    if not bold and (value := scope.index_named(name)).name != name:
        return value
    own = scope.variables.get(name)
    is_share = own is not None and isinstance(own.dist.support, Simplex)  # Its total is just 1.
    if m.vectors == "total" and not bold and not (is_share and m.is_claim):
        return conventional_symbols.total_of(m, name, total(name))
    raise VectorFound(f"{m.quote(node)} is a vector, and a number is needed here", node.span)


def _splits(given: Written) -> Iterator[tuple[str, s.Node]]:
    """Each way to take the symbol as a vector's name and an index."""
    last = given.parts[-1]
    if isinstance(last, s.Number) and len(last.text) > 1 and last.text.isdigit():
        prefix = replace(given, parts=(*given.parts[:-1], s.Number(last.span, last.text[0])))
        yield prefix.name, s.Number(last.span, last.text[1:])
    for place in reversed(range(len(given.parts))):
        yield given.without(place).name, given.parts[place]


def _entry(m: Meaning, node: s.Node, given: Written) -> Term | None:
    scope = m.scope
    if not given.parts or given.name in scope.vectors or given.name in scope.random:
        return None
    for written_name, part in _splits(given):
        if not (name := vector_named(scope, written_name)):
            continue
        size = scope.vectors[name]
        if ordered := arrays.in_order(m, name, part, node):
            return ordered
        if isinstance(part, s.Listing) and part.signs == (":",):
            if (m.scalar(part.items[0]), m.scalar(part.items[1])) != (term(1), size):
                raise ReadError("only a whole vector can be given by a range", part.span)
            return _whole(m, node, name)
        if not _is_index(m, given.name, part, size):
            continue
        if isinstance(part, s.Terms) and part.signs[0] == "-":
            raise ReadError("a vector with an entry left out cannot be read here", node.span)
        if name in scope.spelt_out and isinstance(part, s.Number):
            return None
        unsupported.second_index(m, given, part, node)
        if m.is_claim and name == f"{given.letter}bar" and not scope.knows(name):
            raise NotDefined(f"nothing says which draws {m.quote(node)} is the mean of", node.span)
        index = m.scalar(part)
        m.used.add(name)
        if found := conventional_symbols.next_draw(m, name, index, given.name):
            return found
        is_plate = name in scope.variables and scope.variables[name].count
        return Idx(Sym(name), arrays.within(m, index, size if is_plate else None, node))
    return None


def _is_index(m: Meaning, name: str, part: s.Node, size: Term | None) -> bool:
    """Whether a subscript picks an entry. The 0 of α₀ and the n of αₙ only make a name."""
    if isinstance(part, s.Number):
        return part.text.isdigit() and part.text[0] != "0" and name not in m.scope.aliases
    shown = label(part)
    if isinstance(part, s.Terms) or shown in m.bound or shown in INDEX_LETTERS:
        return True
    if (own := written(part)) and own.stem in m.scope.indices:
        return True
    if size in (Sym(shown), total(shown)) or (
        shown in m.scope.random and shown not in m.scope.vectors
    ):
        return True
    inner = symbols_in(part)
    if len(inner) != 1 or not is_letter(inner[0].letter) or m.scope.knows(name):
        return False
    return shown not in ("n", "N") or size is None
