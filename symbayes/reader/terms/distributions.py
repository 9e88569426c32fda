"""Named distributions, with their conventions, and their densities at a point."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.errors import ModelError
from symbayes.model import families
from symbayes.model import terms as t
from symbayes.model.arrays import split_entry
from symbayes.model.family import Density, Dist, Family
from symbayes.model.substitution import fresh, length
from symbayes.model.supports import NATURAL, POSITIVE, Counts, Simplex, Support
from symbayes.model.terms import ONE, Sym, Term
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, names_with_script, run_of
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.ellipses import vector_of
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.tokens import is_letter
from symbayes.reader.vocabulary import R_FAMILIES, key
from symbayes.reader.written import Written, label, lone, names_in, symbols_in, written

_BY_LETTER = {
    "betaprime": "BetaPrime", "Bprime": "BetaPrime",
    "Ncal": "N", "Ucal": "Uniform", "Gcal": "Gamma", "G": "Gamma", "Bcal": "Beta", "Dcal": "Dir",
    "Pcal": "Poisson", "Ecal": "Exponential", "Mcal": "Mult",
}  # fmt: skip
_CONVENTIONS = {
    "rate": "rate", "scale": "scale", "var": "variance", "sigma2": "variance",
    "variance": "variance",
    "sd": "standard deviation", "sigma": "standard deviation", "std": "standard deviation",
    "sdlog": "standard deviation",
    "tau": "precision", "precision": "precision", "prec": "precision",
}  # fmt: skip
# Other keywords for a parameter, by its role.
_SYNONYMS = {
    "mean": "mu loc", "location": "mu loc mean meanlog", "trials": "n size", "size": "n",
    "probability": "p prob", "probabilities": "p probs", "degrees of freedom": "df",
    "minimum": "lower min low", "maximum": "upper max high", "rate": "lam lambda",
    "variance": "var sigma2", "standard deviation": "sd sigma std scale sdlog",
    "precision": "tau prec", "squared scale": "scale sigma sigma2",
}  # fmt: skip
_HALVES = {"c": "HalfCauchy", "cauchy": "HalfCauchy", "n": "HalfNormal", "normal": "HalfNormal"}
_MOMENTS = ("mu", "sigma", "sigma2", "kappa")
_NAMES_ITSELF = {word: word for word in ("scale", "rate", "sd", "std", "precision", "prec")}
_PRECISIONS = ("tau", "prec", "lambda")
_NORMALS = ("N", "LogNormal", "HalfNormal")


def named(scope: Namespace, head: Written) -> tuple[Family, ...]:
    """The families that a name may mean, with the usual one first."""
    if head.letter == "mu":
        return ()
    if head.stem in scope.conventions and is_letter(head.letter):
        return (scope.conventions[head.stem],)
    name = head.letter if len(head.letter) > 1 and head.font == "cal" else head.stem
    found = families.named(_BY_LETTER.get(head.stem, name), scope.families)
    if found and (settled := scope.conventions.get(found[0].name)):
        return (settled,)
    return found


def is_family(scope: Namespace, head: Written, count: int) -> bool:
    """Whether the name is that of a family which takes so many parameters."""
    return any(one.size or len(one.parameters) == count for one in named(scope, head))


def distribution(
    m: Meaning, node: s.Node, size: Term | None = None, *, after_tilde: bool = False
) -> Dist | None:
    """The distribution that the node names, if it has the form of one."""
    node = s.bare(node)
    if (name := lone(node)) in m.scope.laws:
        return m.scope.laws[name]
    if names_with_script(node) and (head := written(node)):
        return _special(m, head, ())
    if not (call := call_of(node)) or not (head := written(call[0])):
        return None
    if ":" in s.signs_of(call[1]) and (found := named(m.scope, head)):
        if (
            found[0] not in (families.UNIFORM, families.DISCRETE_UNIFORM)
            or len(s.listed(call[1])) > 2
        ):
            raise ReadError("the parameters of a family are parted by commas", call[1].span)
        return families.DISCRETE_UNIFORM(*map(m.scalar, s.listed(call[1])))
    is_braced = "\\{" in (getattr(x, "opener", "") for x in (s.factors(node)[1], call[1]))
    if is_braced and families.UNIFORM in named(m.scope, head):
        return _uniform_on_a_run(m, node, call[1])
    *before, args = s.divided(call[1], "∣", ";")
    if before and isinstance(call[1], s.Listing) and named(m.scope, head):
        if len(before) > 1:
            raise ReadError("the parameters of a family are parted by commas", call[1].span)
        counts = len(before[0]) == 1 and named(m.scope, head)[0].size and call[1].signs[0] == ";"
        if counts and len(args) > 2:
            args = [*before[0], *args]
        elif not all(written(one) or isinstance(one, s.Sign) for one in map(s.inside, before[0])):
            return None  # a density at some point, which is a number
    if after_tilde and head.letter == "dnorm" and "N" not in m.scope.conventions and args:
        with m.scope.setting(conventions={"N": _of_dnorm(m, args[-1])}):
            return member(m, Written("N", "N"), args, node)
    return member(m, _spelt_out(m, head, args, after_tilde), args, node, size)


def _of_dnorm(m: Meaning, spread: s.Node) -> Family:
    """BUGS takes a precision, as in dnorm(μ, τ) and dnorm(0, 0.001), and R takes σ."""
    value = m.scalar(spread)
    is_tiny = isinstance(value, t.Num) and 100 * value.value <= 1
    is_inverse = bool(value.free) and value.has(t.Div, t.Neg)
    names = [x.name for x in value.free] or [x for x in _PRECISIONS if m.scope.knows(x)]
    found = [families.NORMAL_SD, families.NORMAL_PRECISION]
    if is_tiny or is_inverse or any(name.startswith(_PRECISIONS) for name in names):
        found.reverse()
    return found[m.choose("dnorm", None, f"dnorm read in its {found[1].convention} form")]


def _spelt_out(m: Meaning, head: Written, args: Sequence[s.Node], after_tilde: bool) -> Written:
    """The name of the family that a B, or a name from BUGS such as dbeta, stands for."""
    if after_tilde and head.letter[0] == "d" and (family := R_FAMILIES.get(head.letter[1:])):
        return replace(head, letter=family.name, stem=family.name)
    if head.letter != "B" or head.is_marked or head.stem in m.scope.conventions or head.parts:
        return head
    counts = [_is_count(one) for one in args]
    is_chance = label(args[-1]).startswith(("0.", "p", "q", "theta", "frac", "1/"))
    names = ["Bin", "Beta"] if counts == [True, False] and is_chance else ["Beta"]
    names = ["Bernoulli"] if len(args) == 1 else names
    if head.stem == "B" and not after_tilde:
        return head  # Elsewhere, B(a, b) is the function.
    others = [f"{head.letter} read as the Beta"] * (len(names) > 1 and type(args[0]) is s.Number)
    name = names[m.choose("beta or binomial", None, *others)]
    return replace(head, letter=name, stem=name, font="rm")


def _is_count(node: s.Node) -> bool:
    shown = label(node)
    return (shown.isdigit() and shown not in "01") or shown.split("_")[0] in tuple("nNmM")


def _uniform_on_a_run(m: Meaning, node: s.Node, body: s.Node) -> Dist:
    if not (ends := run_of(s.listed(s.inside(body)))) or not ends[1]:
        raise ReadError("a discrete uniform is read on a run, such as {1, ..., n}", node.span)
    return families.DISCRETE_UNIFORM(m.scalar(ends[0]), m.scalar(ends[1]))


def member(
    m: Meaning, head: Written, args: Sequence[s.Node], node: s.Node, size: Term | None = None
) -> Dist | None:
    """The member of the family that the head names, with these arguments."""
    if (special := _special(m, head, args)) is not None:
        return special
    # 𝒢 is the Gamma with two parameters, and the geometric with one.
    is_geometric = head.letter == "G" and len(args) == 1 and head.stem not in m.scope.conventions
    found = named(m.scope, replace(head, stem="Geometric") if is_geometric else head)
    if not found or head.power is not None:
        return None
    family, (keywords, nodes) = found[0], _in_order(found, args)
    is_mirrored = family.roles == found[-1].roles[::-1] != found[-1].roles
    if is_mirrored and {"shape", "scale"} & set(keywords):
        found = found[:1]  # The keywords settle an order that is otherwise a convention.
    if len(head.parts) > bool(family.size) or any(s.bare(x) is not x for x in head.parts):
        return None
    nodes = nodes if any(keywords) else _trials_first(family, nodes)
    *values, last = _values(m, family, head, nodes, node, size)
    keywords[-1] = keywords[-1].rstrip("0") or _NAMES_ITSELF.get(lone(nodes[-1]), "")
    if keywords[-1] == "theta" and family.name == "Gamma":
        keywords[-1] = "scale"
    last = _as_usual(m, found, keywords[-1], nodes[-1], last)
    try:
        dist = _convention(m, found, keywords[-1], last)(*values, last)
    except ModelError as error:
        raise ReadError(str(error), node.span) from None
    _spread_is_positive(m, dist)
    if m.is_claim:
        _new_parameters_are_allowed(m, dist)
    return dist


def _values(
    m: Meaning, family: Family, head: Written, nodes: list[s.Node], node: s.Node, size: Term | None
) -> list[Term]:
    """The parameters, of which the last may be a vector with its length in the head's subscript."""
    if not family.size:
        return [m.scalar(one) for one in nodes]
    size, scalars = m.scalar(head.parts[0]) if head.parts else size, len(family.parameters) - 1
    if len(nodes) <= scalars:
        raise ReadError(f"{family.title} also takes the number of trials", node.span)
    values = [*map(m.scalar, nodes[:scalars]), vector_of(m, nodes[scalars:], size or Sym("K"))]
    if (
        head.parts
        and size
        and isinstance(row := values[-1], t.Seq)
        and split_entry(row.body)[1][1:]
    ):
        values[-1] = replace(row, size=m.scope.range_of(row.body, row.var) or size)
    if head.parts and size and not algebra.equal(stated := length(values[-1]), size):
        raise ReadError(f"this vector has {text(stated)} entries", head.parts[0].span)
    return values


def _as_usual(m: Meaning, found: Sequence[Family], keyword: str, node: s.Node, last: Term) -> Term:
    """The last parameter as the family has it: a t's scale squared, and odds as a chance."""
    if found[0].name == "Student" and _CONVENTIONS.get(keyword) in ("scale", "standard deviation"):
        return last**2
    if found[0] == families.INVERSE_GAMMA and not keyword and m.is_claim and last.has(t.Div):
        note = "the second parameter of the inverse Gamma read as the reciprocal of its scale"
        return 1 / last if m.choose("reciprocal", None, note) else last
    if found[0].name != "NegBin" or len(found) == 1:
        return last
    odds = "the second parameter of the negative binomial read as the odds"
    is_chance = names_in(node) & {"p", "q", "theta", "pi"} or _is_share(last)
    return last / (last + 1) if not is_chance and m.choose("odds", None, odds) else last


def _is_share(value: Term) -> bool:
    """Whether it is written like 1/2 or b/(b + 1), and not like the odds b/x."""
    return any(not part.free or part.bottom.has(t.Add) for part in value.find(t.Div))


def _new_parameters_are_allowed(m: Meaning, dist: Dist) -> None:
    """Whoever writes Beta(a, b), and has said nothing else of a and b, means them to be shapes."""
    for fact in dist.domain:
        inner = fact.body if isinstance(fact, t.Each) else fact
        is_plain = all(isinstance(p, Sym | t.Idx | t.Num) for p in inner.children())
        names = {symbol.name for symbol in fact.free}
        if is_plain and names and not any(m.scope.knows(n) or n in m.bound for n in names):
            m.scope.assume(fact)


def _trials_first(family: Family, nodes: list[s.Node]) -> list[s.Node]:
    """Bin(θ, n) and BetaBin(a, b, n), where the letters show which is the number of trials."""

    if family.name not in ("Bin", "Mult", "BetaBin") or len(nodes) != len(family.parameters):
        return nodes
    has_shapes = family.name == "BetaBin"
    is_late = _is_count(nodes[-1]) and not (has_shapes and isinstance(nodes[-1], s.Number))
    is_chance = has_shapes or label(nodes[0]).startswith(("0.", "p", "q", "theta", "mu", "frac"))
    return [nodes[-1], *nodes[:-1]] if is_late and is_chance and not _is_count(nodes[0]) else nodes


def _in_order(found: Sequence[Family], args: Sequence[s.Node]) -> tuple[list[str], list[s.Node]]:
    """The keywords and the values, each at the place of the parameter that its keyword names."""
    pairs = [_keyword(arg) for arg in args]
    if not any(keyword for keyword, _ in pairs):
        return [""] * len(args), list(args)
    family = found[0]
    names = [_keywords_of(family, place) for place in range(len(family.parameters))]
    placed: dict[int, tuple[str, s.Node]] = {}
    for place, (keyword, value) in enumerate(pairs):
        own = [n for n, allowed in enumerate(names) if keyword in allowed]
        is_symbol = is_letter(keyword.rstrip("0123456789") or "?") and keyword not in _MOMENTS
        if keyword and not own and not is_symbol:
            shown = ", ".join(family.roles or map(text, family.parameters))
            reason = f"{family.title} is read by its own parameters ({shown}), and not by {keyword}"
            raise ReadError(reason, args[place].span)
        target = own[0] if own and place not in own else place
        if placed.setdefault(target, (keyword, value))[1] is not value or target >= len(args):
            raise ReadError("it is not clear which parameter this is", args[place].span)
    return [placed[n][0] for n in sorted(placed)], [placed[n][1] for n in sorted(placed)]


def _keywords_of(family: Family, place: int) -> set[str]:
    """The names of one parameter, in any convention that leaves it in its place."""
    variants = families.named(family.name) or (family,)
    alike = [one for one in variants if one.roles[:-1] == family.roles[:-1] and one.roles]
    roles = {one.roles[place] for one in alike}
    names = {key(role) for role in roles} | {key(family.parameters[place].name)}
    names |= {word for role in roles for word in _SYNONYMS.get(role, "").split()}
    names |= {key(row.split()[place]) for row in family.letters[:1]}
    if family.roles[-2:] == ("shape", "shape") and place >= len(family.roles) - 2:
        names |= {"shape2", "beta"} if place == len(family.roles) - 1 else {"shape1", "alpha"}
    return names


def _keyword(node: s.Node) -> tuple[str, s.Node]:
    """The two halves of "rate = b". An argument with no keyword has an empty one."""
    if s.relates(node, "="):
        return key(label(node.items[0])), node.items[1]
    return "", node


def _special(m: Meaning, head: Written, args: Sequence[s.Node]) -> Dist | None:
    """Names that stand for a member of another family."""
    low = [*([s.row(list(head.parts))] if head.parts and head.tight else head.parts), *args]
    word = "" if head.is_marked else key(head.letter)
    if head.power is not None and word not in ("chi", "gamma"):
        return None
    if word.startswith(("chi", "invchi")) or word == "gamma":
        return _of_gamma(m, head, word, low)
    half = word.removeprefix("half") if word.startswith("half") or head.low == "+" else ""
    if half in _HALVES and len(args) == 2 and label(args[0]) == "0":
        return member(m, Written(_HALVES[half], _HALVES[half]), args[1:], args[1])
    is_student = word in ("t", "st", "student", "studentt") and not m.scope.knows(head.stem)
    return _student(m, head, low) if is_student else None


def _of_gamma(m: Meaning, head: Written, word: str, args: Sequence[s.Node]) -> Dist | None:
    """χ², the inverse χ² and Gamma⁻¹."""
    if (word == "chi" and head.is_squared) or word in ("chisq", "chisquare", "chisquared", "chi2"):
        return families.GAMMA(m.scalar(args[0]) / 2, ONE / 2) if len(args) == 1 else None
    is_inverse = word == "chi" and head.power is not None and label(head.power) == "-2"
    if (word == "invchi2" or is_inverse) and len(args) in (1, 2):
        freedom, *scale = map(m.scalar, args)
        return families.INVERSE_GAMMA(freedom / 2, (freedom * scale[0] if scale else ONE) / 2)
    if word == "gamma" and head.power and label(head.power) == "-1" and len(args) == 2:
        return families.INVERSE_GAMMA(*map(m.scalar, args))
    return None


def _student(m: Meaning, head: Written, nodes: Sequence[s.Node]) -> Dist | None:
    """The standard t, or one with its degrees of freedom in a subscript."""
    if len(nodes) == 1:
        return families.STUDENT(m.scalar(nodes[0]), 0, 1)
    if len(nodes) != 3 or any(s.relates(node, "=") for node in nodes[: 3 * (not head.parts)]):
        return None
    is_stan = head.letter == "student_t"
    if not head.parts and not is_stan:
        return _freedom_last(m, head, nodes)
    freedom, centre, spread = map(m.scalar, nodes)
    note = f"the spread of t read as {'the square of ' * is_stan}its scale"
    is_scale = not _is_variance(spread) and is_stan != bool(m.choose("t", is_stan, note))
    return families.STUDENT(freedom, centre, spread**2 if is_scale else spread)


def _freedom_last(m: Meaning, head: Written, nodes: Sequence[s.Node]) -> Dist | None:
    """St(μ, λ, ν), with a precision, and 𝒯(μ, σ², ν). None stands for the order ν, μ, σ²."""
    orders = ["ν, μ, σ²", "μ, σ², ν", "μ, λ, ν"]
    is_first = any(one.letter == "nu" for one in symbols_in(nodes[0]))
    orders.insert(0, orders.pop(0 if is_first else {"St": 2, "Tcal": 1}.get(head.stem, 0)))
    others = [f"the parameters of t read as {order}" for order in orders[1:]]
    order = orders[m.choose("t order", None, *others)]
    if order[0] == "ν" and named(m.scope, head):
        return None
    centre, spread, freedom = map(m.scalar, [*nodes[1:], nodes[0]] if order[0] == "ν" else nodes)
    return families.STUDENT(freedom, centre, 1 / spread if "λ" in order else spread)


def _convention(m: Meaning, found: tuple[Family, ...], keyword: str, last: Term) -> Family:
    stated = _CONVENTIONS.get(keyword)
    if found[0].name in _NORMALS and stated == "scale":
        stated = "standard deviation"
    name, scope = found[0].name, m.scope
    shown = next((one for one in families.named(name) if one.convention == stated), None)
    if shown is None and name in _NORMALS and len(found) > 1 and _is_variance(last):
        shown = families.named(name)[0]
    shown = shown or _by_last_letter(found, last)
    if shown is not None:
        scope.habits.setdefault(name, shown)
        return shown
    if len(found) > 1 and name in scope.habits:
        return scope.habits[name]
    others = [f"{one.title} read in its {one.convention} form" for one in found[1:]]
    return found[m.choose("family", name, *others)]


def _by_last_letter(found: tuple[Family, ...], last: Term) -> Family | None:
    """The order of the parameters that their letters show, as those of Pareto(α, xₘ) do."""
    reordered = [one for one in found if one.parameters != found[0].parameters]
    for family in reordered:
        if text(last) in [text(Sym(usual.split()[-1])) for usual in family.letters]:
            return family
    return None


def _is_variance(spread: Term) -> bool:
    """Whether the spread of a Normal shows what it is, as σ², τ⁻¹ and 1/τ do.

    1/σ², 1/v and 1/100 do not, since that is how a precision is written from a variance.
    """
    if spread.has(t.Call):
        return False
    if isinstance(spread, t.Div) and spread.top == ONE:
        names = [symbol.name.lower() for symbol in spread.free]
        is_spread = any(name.startswith(("s", "v")) or name.endswith("2") for name in names)
        return bool(names) and not is_spread and not spread.bottom.has(t.Pow)
    powers = [part.exponent for part in spread.find(t.Pow)]
    is_square = any(symbol.name.endswith("^2") for symbol in spread.free)
    return is_square or t.TWO in powers or t.Neg(ONE) in powers


def _spread_is_positive(m: Meaning, dist: Dist) -> None:
    """The σ of N(μ, σ²) is a standard deviation, although σ² alone would allow a negative one."""
    spread = dist.args[-1]
    for part in spread.walk() if dist.family.name in (*_NORMALS, "Student") else ():
        if isinstance(part, t.Pow) and isinstance(part.base, Sym) and part.exponent == t.TWO:
            name = part.base.name
            is_scale = part is spread or name.startswith(("s", "tau"))
            if is_scale and name not in m.bound and name not in m.scope.random:
                m.scope.assume(part.base > 0)
        elif isinstance(part, t.Pow) and isinstance(part.base, t.Idx) and part.exponent == t.TWO:
            _scales_are_positive(m, part.base)


def _scales_are_positive(m: Meaning, scale: t.Idx) -> None:
    """So is every entry of σ, in N(μ, σⱼ²)."""
    own, index = scale.base, scale.index
    size = m.scope.length(own) or m.scope.categories(split_entry(index)[0])
    if isinstance(own, Sym) and own.name.startswith(("s", "tau")) and size:
        is_plain = isinstance(index, Sym) and not m.scope.is_random(index)
        k = fresh(size.free, *[getattr(index, "name", "k")] * is_plain)
        each = t.Each(own[k] > 0, k, size)
        is_said = any(isinstance(x, t.Each) and x.free == each.free for x in m.scope.conditions)
        m.scope.assume(*[each] * (own.name not in m.scope.random and not (is_said and m.is_claim)))


def density(m: Meaning, head: Written, body: s.Node, node: s.Node) -> Density | None:
    """Beta(θ | a, b), Beta(θ; a, b) or Beta(θ, a, b)."""
    first, *rest = s.divided(body, "∣", ";")
    args = [item for group in rest for item in group]
    found = named(m.scope, head)
    if not rest and found and not found[0].size and len(head.parts) == len(found[0].parameters):
        head, args = replace(head, parts=()), list(head.parts)
    elif not rest:
        if not found or found[0].size or len(first) != len(found[0].parameters) + 1:
            return None
        first, args = first[:1], first[1:]
    if (dist := member(m, head, args, node)) is None:
        return None
    return density_at(m, dist, first)


def density_at(m: Meaning, dist: Dist, point: Sequence[s.Node]) -> Density:
    support = dist.support
    if isinstance(support, Simplex | Counts):
        at: Term = vector_of(m, point)
    elif len(point) > 1:
        raise ReadError("this density takes one value", point[1].span)
    else:
        at = m.scalar(value := s.right_of(point[0]) if s.relates(point[0], "=") else point[0])
        own = m.scope.variables.get(lone(value))
        if m.is_claim and own and own.count and at.free.isdisjoint(map(Sym, m.scope.random)):
            reason = f"{m.quote(value)} has several draws, and this density takes one value"
            raise ReadError(reason, value.span)
    if m.is_claim and isinstance(at, Sym | t.Seq | t.Vec) and at.free and not m.scope.is_random(at):
        possible(m, at, _inside(dist.usual_support, at))
    return Density(dist, at)


def _inside(support: Support, at: Term) -> Sequence[Term]:
    if not isinstance(at, t.Vec):
        return support.contains(at)
    total = t.equals(t.add(*at.items), support.trials if isinstance(support, Counts) else 1)
    each = NATURAL if isinstance(support, Counts) else POSITIVE
    facts = [fact for item in at.items for fact in each.contains(item) if fact.free]
    return facts if at.has(t.Neg) else [*facts, total]


def possible(m: Meaning, value: Term, conditions: Sequence[Term]) -> None:
    """A formula for a density is meant for the values that can occur, unless they are given."""
    scope = m.scope
    unbound = not any(Sym(name) in one.free for one in conditions for name in m.bound)
    if unbound and not (isinstance(value, Sym) and value.name in scope.named):
        scope.assume(*conditions)
