"""The givens of a rule: independence, disjoint events, densities, constants and definitions."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, permutations, product

from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import free_in
from symbayes.model.quantities import At, Stat
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader import syntax as s
from symbayes.reader import vocabulary
from symbayes.reader.general.events import SIZE, each_of, event, halves, index, places, plain_symbol
from symbayes.reader.general.signs import parse_rule
from symbayes.reader.general.state import Stated
from symbayes.reader.glosses import without_glosses
from symbayes.reader.macros import Macros
from symbayes.reader.shapes import call_of, index_range
from symbayes.reader.spans import ReadError, Span
from symbayes.reader.written import label, lone, written

_TEXT = re.compile(r"\\(?:text|mbox|textrm)\s*\{([^{}]*)\}")
_OPENING = re.compile(r"^(?:let|assume(?: that)?|suppose(?: that)?|where)\s+|^the\s+", re.I)
_KINDS = re.compile(r"^(?:the\s+)?(?:events?|random variables?|variables?)\s+", re.I)
_SENTENCE = re.compile(
    r"(?P<subject>.+?)\s+"
    r"(?:(?:is|are|be|forms?|has|have)\s+"
    r"|(?=conditionally|independent|i\.?i\.?d|disjoint|constant|uncorrelated|mutually|partition))"
    r"(?P<said>.+?)"
    r"(?:\s+(?:of|from|over|(?<!conditional )(?<!conditionally )(?<!conditioned )on)"
    r"\s+(?P<other>.+?))?"
    r"(?:,?\s+(?:given|conditional(?:ly)? on|conditioned on)\s+(?P<given>.+))?"
)
_CHAIN = re.compile(r"\s+(?:is|forms?) a Markov chain$")
_GIVEN_FIRST = re.compile(r"^(?:given|conditional(?:ly)? on) ([^,]+), (.+)$", re.I)
_MOMENTS = re.compile(
    r",? with (?=mean |variance )"
    r"(?:mean (?P<mean>\S+?))?(?: and |, )?(?:variance (?P<variance>\S+))?$"
)
_MOMENT_LETTERS = {("mu", 1): "E", ("sigma", 1): "SD", ("sigma", 2): "Cov", ("rho", 2): "Corr"}
_SAMPLE_SPACE = re.compile(r"(?:the )?[a-z ]*space(?: \S+)?|\\?Omega|Ω|S")
_CERTAIN = g.Not(g.AnyOf(()))
_ANY_CONSTANT = ("c", "k", "C", "K", "const", "constant")
_FILLER = vocabulary.words("""
a an the any and two both all some mutually conditionally statistically jointly random variable
variables event events real fixed number numbers function functions probability arbitrary
distributed with finite variance variances continuous valid mass sample space moments
""")
_WORDS = {
    "independent": "independent", "iid": "identically", "identically": "identically",
    "uncorrelated": "uncorrelated", "disjoint": "disjoint", "exclusive": "disjoint",
    "partition": "partition", "exhaustive": "partition", "constant": "constant",
    "constants": "constant", "deterministic": "constant", "density": "density",
    "densities": "density", "distribution": "density", "distributions": "density",
    "pdf": "density", "pmf": "density", "discrete": "discrete", "pairwise": "pairwise",
}  # fmt: skip


def read_stated(givens: Iterable[str], macros: Macros) -> Stated:
    """It raises `ReadError` for any other given, such as one that names a distribution."""
    stated = Stated()
    for given in without_glosses([*givens], constants=False):
        if not isinstance(given, str):
            raise _refusal()
        is_formula = "=" in given and not any(" " in words for words in _TEXT.findall(given))
        plain = given if is_formula else _TEXT.sub(r" \1 ", given)
        plain = " ".join(plain.replace("$", "").split()).rstrip(".")
        plain = _KINDS.sub("", _OPENING.sub("", plain))
        plain = _CHAIN.sub("", plain)
        plain = _GIVEN_FIRST.sub(r"\2 given \1", plain)
        moments = _MOMENTS.search(plain)
        if match := _SENTENCE.fullmatch(plain[: moments.start()] if moments else plain):
            _sentence(stated, match, macros)
            if moments:
                _moments(stated, match["subject"], moments, macros)
        else:
            for statement in parse_rule(plain, macros):
                _formula(stated, statement)
    return stated


def _moments(stated: Stated, subject: str, match: re.Match[str], macros: Macros) -> None:
    """The names in "with mean μ and variance σ²", for one variable or for like entries."""
    variable, *others = _variables(stated, _listing(subject, macros))
    if others:
        raise _refusal()
    name = subject.split(",")[0]
    name = re.sub(r"_\{?1\}?$", "_i", name) if isinstance(variable, g.Entries) else name
    for head, value in (("E", match["mean"]), ("Var", match["variance"])):
        for statement in parse_rule(f"{head}({name}) = {value}", macros) if value else ():
            _formula(stated, statement)


def _refusal() -> ReadError:
    return ReadError("this is no given of a rule of probability", Span(0, 0))


def _listing(words: str | None, macros: Macros) -> s.Node | None:
    if words is None:
        return None
    statements = parse_rule(f"({re.sub(r',? and ', ', ', words)})", macros)
    if len(statements) != 1 or statements[0].relations:
        raise _refusal()
    return s.bare(statements[0].sides[0])


def _variables(stated: Stated, node: s.Node | None) -> tuple[Term, ...]:
    found = places(node)
    if node and any("∩" in s.signs_of(x) or _is_product(x) for x in node.walk()):
        stated.unclear = "the independence of an intersection has to be given as an equation"
    if any(x.variable != x.value or not isinstance(x.value, g.SYMBOLS) for x in found):
        raise _refusal()
    stated.random |= {root for x in found if isinstance(root := g.root_of(x.value), Sym)}
    return tuple([place.value for place in found])


def _is_product(node: s.Node) -> bool:
    return isinstance(node, s.Row) and any(label(x).isupper() for x in node.items[1:])


def _sentence(stated: Stated, match: re.Match[str], macros: Macros) -> None:
    words = match["said"].lower().replace(".", "").replace(",", " ").split()
    said = {_WORDS[word] for word in words if word in _WORDS}
    if not set(words) <= _FILLER | _WORDS.keys() or not _uses_all_parts(match, said):
        raise _refusal()
    subject = _listing(match["subject"], macros)
    assert subject
    if "conditionally" in words and not match["given"]:
        stated.unclear = '"conditionally" needs a condition, as in "given Z"'
    stated.discrete |= "discrete" in said
    if "density" in said:
        for item in s.listed(subject):
            head, body = call_of(item) or (item, None)
            stated.densities[lone(head)] = body
    elif "constant" in said or {"fixed", "number", "numbers"} & set(words):
        stated.constant |= _symbols(subject)
    elif said & {"disjoint", "partition"}:
        overlap = "exhaustive" in words and "disjoint" not in said
        whole = _divided(stated, match["other"], macros) if "partition" in said else None
        _exclusive(stated, places(subject), whole, overlap)
    elif said & {"independent", "identically", "uncorrelated"}:
        if "identically" in words and "independent" not in said:
            raise _refusal()
        other, given = (_listing(match[name], macros) for name in ("other", "given"))
        if not other and re.fullmatch(r"\([^()]*_[^()]*\)", match["subject"]):
            stated.unclear = f"it is not clear whether the parts of {match['subject']} are meant"
        _independence(stated, said, subject, other, _variables(stated, given))
    elif "function" not in words and "functions" not in words:
        _variables(stated, subject)


def _symbols(listing: s.Node) -> frozenset[Sym]:
    return free_in(map(plain_symbol, s.listed(listing)))


def _uses_all_parts(match: re.Match[str], said: set[str]) -> bool:
    """Whether what is said has a use for the sentence's "of …" and "given …"."""
    if match["given"] and not said & {"independent", "identically", "uncorrelated"}:
        return False
    is_absolute = "disjoint" in said and "partition" not in said
    return not match["other"] or bool(said - {"constant", "discrete"} and not is_absolute)


def _independence(
    stated: Stated, said: set[str], subject: s.Node, other: s.Node | None, given: tuple[Term, ...]
) -> None:
    variables, identical = _variables(stated, subject), "identically" in said
    parts = [subject, other] if other else s.listed(subject)
    if other or any(s.brackets(part) for part in parts):
        groups = [t.Vec(_variables(stated, part)) for part in parts]
    else:
        groups = [t.Vec((one,)) for one in variables]
    pairs = list(combinations(groups, 2))
    runs = [x for x in variables if isinstance(x, g.Entries)]
    if said & {"uncorrelated", "pairwise"} and (not pairs or given or other or runs):
        raise _refusal()
    if identical and (other or len(groups) < len(variables) or (pairs and runs)):
        stated.unclear = "only single variables can be given as identically distributed"
        return
    if pairs and not other and (arrays := [x for x in variables if x.free - {g.root_of(x)}] + runs):
        stated.guesses.append(f"the entries of {text(g.root_of(arrays[0]))} may be independent too")
    if "uncorrelated" in said:
        both = [pair for x, y in pairs for pair in product(x.items, y.items)]
        stated.facts += [t.equals(Stat("cov", pair), 0) for pair in both]
    elif "pairwise" in said:
        stated.facts += [g.Independent(pair) for pair in pairs]
    elif pairs:
        stated.facts.append(g.Independent(tuple(groups), given, identical))
    elif isinstance(root := g.root_of(variables[0]), Sym) and root != variables[0]:
        stated.facts.append(g.IndependentEntries(root, given, identical))
        stated.ranges |= {root: (runs[0].low, runs[0].high)} if runs else {}
    else:
        raise _refusal()


def _divided(stated: Stated, words: str | None, macros: Macros) -> Term:
    """The event that a partition is of."""
    if words and not _SAMPLE_SPACE.fullmatch(words) and (node := _listing(words, macros)):
        return event(node)
    if words == "S":
        stated.definitions[s.Name(Span(0, 0), "S")] = s.Name(Span(0, 0), "Omega")
    return _CERTAIN


def _exclusive(stated: Stated, events: tuple[At, ...], whole: Term | None, overlap: bool) -> None:
    """That the events make up the `whole`, if any, and are disjoint unless they `overlap`."""
    root, run = g.root_of(events[0].value), events[0].value
    if len(events) == 1 and whole and not overlap and isinstance(root, Sym):
        if whole != _CERTAIN:
            stated.unclear = f"a partition of {text(whole)} has to be listed in full"
        stated.partitions.add(root)
        stated.ranges |= {root: (run.low, run.high)} if isinstance(run, g.Entries) else {}
        return
    if len(events) == 1 and isinstance(run, g.Entries) and not whole:
        later = each_of(run, Sym("i"))
        earlier = g.AnyOf((each_of(replace(run, high=later.var - 1), Sym("j")),))
        both = replace(later, body=g.AllOf((later.body, earlier)))
        stated.facts.append(g.Impossible(g.AnyOf((both,))))
        return
    if len(events) == 1 or any(isinstance(x.value, g.Entries) for x in events):
        raise _refusal()
    pairs = [(x, y) for n, x in enumerate(events) for y in events[n + 1 :] if not overlap]
    stated.facts += [g.Impossible(g.AllOf(pair)) for pair in pairs]
    if whole == _CERTAIN:
        stated.facts.append(g.Impossible(g.Not(g.AnyOf(events))))
    elif whole:
        union = g.AnyOf(events)
        stated.facts += [
            g.Impossible(g.AllOf((x, g.Not(y)))) for x, y in permutations((union, whole))
        ]


def _formula(stated: Stated, statement: s.Statement) -> None:
    signs, left, right = statement.signs, statement.sides[0], statement.sides[-1]
    if statement.joint not in ("", ",", "and", "row"):
        raise _refusal()
    if signs == ("⊥",):
        other, given = halves(s.bare(right))
        _independence(stated, set(), s.bare(left), s.bare(other), _variables(stated, given))
    elif signs == ("→", "→") and not any(one.font for one in statement.relations):  # Markov's
        _independence(stated, set(), left, right, _variables(stated, statement.sides[1]))
    elif signs == ("→",) and statement.relations[0].font == "subset":
        stated.facts.append(g.Impossible(g.AllOf((event(left), g.Not(event(right))))))
    elif signs == ("=",) and (s.is_name(right, "∅") or _is_null(left, right)):
        stated.facts.append(g.Impossible(event(call[1] if (call := call_of(left)) else left)))
    elif signs in (("=",), (":=",)):
        _equation(stated, statement)
    elif set(signs) == {"="} and not any(isinstance(x, s.Name) for x in right.walk()):
        for side in statement.sides[:-1]:
            _equation(stated, s.Statement(side.span, (side, right), statement.relations[:1]))
    else:
        _restriction(stated, statement)


def _restriction(stated: Stated, statement: s.Statement) -> None:
    """A flat density, the set that a symbol lies in, or a sign."""
    signs, left, right = statement.signs, statement.sides[0], statement.sides[-1]
    if signs == ("∝",) and label(right) in ("1", *_ANY_CONSTANT) and _is_chance(left):
        stated.facts.append(g.Flat(_variables(stated, s.inside(s.factors(left)[1]))))
    elif signs == ("∈",) and getattr(right, "opener", "") == "\\{" and not s.has_dots(right.walk()):
        for x in s.listed(left):
            values = [s.Related(x.span, (x, one), ("=",)) for one in s.listed(s.inside(right))]
            stated.facts.append(g.Impossible(g.Not(g.AnyOf(tuple(map(event, values))))))
    elif signs == ("∈",) and label(right) == "R":
        stated.constant |= {x for x in _symbols(left) if x.name[0] not in "UVWXYZxyz"}
    elif signs in ((">",), ("≥",), ("≠",)) and label(right) == "0":
        stated.equations.append(statement)
        if lone(left) in ("i", "j", "t"):
            stated.ranges[Sym(lone(left))] = t.term(int(signs != ("≥",))), SIZE + SIZE
    elif not _is_regularity(statement):
        raise _refusal()
    elif (call := call_of(left)) and lone(call[1]) and label(call[0]) in ("E", "Var"):
        _variables(stated, call[1])


def _is_regularity(statement: s.Statement) -> bool:
    """0 < P(B) < 1 and E[X²] < ∞, which every rule takes for granted."""
    ends = label(statement.sides[0]), label(statement.sides[-1])
    if statement.signs == ("<", "<"):
        return ends == ("0", "1") and _is_chance(statement.sides[1])
    return statement.signs == ("<",) and ends[1] == "∞"


def _is_chance(node: s.Node) -> bool:
    return (call := call_of(node)) is not None and label(call[0]) in ("P", "Pr", "p", "pi")


def _is_null(left: s.Node, right: s.Node) -> bool:
    return (
        _is_chance(left) and label(right) == "0" and "∩" in label(left) and "|" not in label(left)
    )


def moment_named(node: s.Node) -> str:
    """The usual meaning of μ_X, σ_X, σ_XY or ρ_XY, as a definition."""
    head = written(node)
    if not head or not (moment := _MOMENT_LETTERS.get((head.stem, len(head.parts)))):
        return ""
    names = [*map(label, head.parts)]
    if not all(re.fullmatch(r"[U-Z](?:[+-][U-Z])?", name) for name in names):
        return ""
    low = ("" if head.tight else ",").join(names)
    return rf"\{head.stem}_{{{low}}} = {moment}({', '.join(names)})"


def _equation(stated: Stated, statement: s.Statement) -> None:
    """A name on either side is defined by the other. Anything else is an equation to be used."""
    if run := index_range(statement):
        low, high = index(run.low), index(run.high) if run.high else SIZE
        if not low or not high:
            raise _refusal()
        stated.ranges[Sym(run.name)] = low, high
        return
    left, right = statement.sides
    head_word = vocabulary.key(label(law[0])) if (law := call_of(right)) else ""
    if law and head_word in vocabulary.FAMILY_NAMES and s.listed(law[1])[1:]:
        raise _refusal()  # q = Beta(a, b) is a model.
    if _is_chance(left) and label(right) in _ANY_CONSTANT:
        body = s.inside(s.factors(left)[1])
        if all(lone(x) in vocabulary.GREEK for x in s.listed(body)) and not halves(body)[1]:
            stated.facts.append(g.Flat(_variables(stated, body)))
    for name, meaning in (statement.sides, statement.sides[::-1]):
        call = call_of(name)
        head = written(call[0] if call else name)
        is_name = head and (
            not call or head.letter in ("L", "F", "ELBO", "Q", "J", "MSE", "Bias", "bias")
        )
        is_value = moment_named(name) and not any(map(call_of, meaning.walk()))
        if is_name and not is_value and name not in stated.definitions:
            stated.definitions[name] = meaning
            return
    is_reversed = not any(isinstance(x, s.Name) for x in statement.sides[0].walk())
    stated.equations.append(
        replace(statement, sides=statement.sides[::-1]) if is_reversed else statement
    )
