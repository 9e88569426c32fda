"""Givens that define a function, or say which density a family's name stands for."""

from dataclasses import replace

from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model.family import Density, Dist, Family
from symbayes.model.quantities import QUANTITIES, Prob, Stat, at
from symbayes.model.terms import Call, Sym, Term
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.givens import formulas
from symbayes.reader.givens.facts import chosen_case, conditions_of
from symbayes.reader.shapes import call_of
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.calls import function_key
from symbayes.reader.terms.distributions import is_family, named
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Function, Namespace
from symbayes.reader.terms.symbols import vector_named
from symbayes.reader.tokens import is_letter
from symbayes.reader.written import Written, lone, symbols_in, written


def signature(node: s.Node) -> tuple[str, list[str]] | None:
    """The name and the parameters in g(x, y), in x^(k) or in (x)ₖ."""
    if (call := call_of(node)) and (head := written(call[0])):
        if head.power is not None and function_key(head) == head.name:
            return None
        name, parameters = function_key(head), list(s.listed(call[1]))
    elif isinstance(node, s.Script) and isinstance(node.above, s.Fence) and node.below is None:
        name, parameters = "^()", [node.base, node.above.body]
    elif isinstance(node, s.Script) and isinstance(node.base, s.Fence) and node.below:
        name, parameters = "()_", [node.base.body, node.below]
    else:
        return None
    names = [lone(one) or _squared(one) for one in parameters]
    return (name, names) if all(names) and len(set(names)) == len(names) else None


def _squared(node: s.Node) -> str:
    return f"{symbol.name}^2" if (symbol := written(node)) and symbol.is_squared else ""


def define_function(m: Meaning, left: s.Node, right: s.Node, ranges: list[s.Statement]) -> None:
    """`ranges` are the conditions that stand beside the definition."""
    found = signature(left)
    assert found is not None
    name, names = found
    parameters = tuple(map(Sym, names))
    m.scope.declared.update(x for x in names if x.endswith("hat"))  # In L(θ, θ̂), any estimate.
    if m.scope.variables and any(map(s.is_barred, right.walk())):
        # The x of δ(x) = E[θ | x] is the model's data.
        names = [x for x in names if vector_named(m.scope, x.split("_")[0]) not in m.scope.random]
    local = _scope_within(m.scope, names, right)
    with m.setting(scope=local, bound=tuple(names), vectors="total", is_claim=False):
        right, stated = chosen_case(m, right)
        body = m.term(right)
        stated += [fact for one in ranges for fact in conditions_of(m, one)]
        usual = _usual_meaning(m, left)
    if usual is not None and _means_the_same(usual, body):
        m.scope.declared.update(
            name for name in names if isinstance(body, Prob) and Sym(name) not in body.free
        )
        return
    head = written(s.factors(left)[0])
    function = Function(parameters, body)
    if not head or not _is_of_family(m, left, head, function, stated):
        m.scope.functions[name, len(parameters)] = function


def _scope_within(scope: Namespace, names: list[str], body: s.Node) -> Namespace:
    """The scope in which the body of a function with these parameters is read."""
    squares = {one.removesuffix("^2") for one in names if one.endswith("^2")}
    if any(one.stem == "I" for one in symbols_in(body)) and scope.variables:
        squares = set()  # Fisher's information is about the model's own σ.
    indexed = {x.letter for x in symbols_in(body) if x.parts or x.stem == f"{x.letter}bar"}
    scalars = set(names) - indexed
    vectors = {key: size for key, size in scope.vectors.items() if key not in scalars}
    declared = {*scope.declared, *names}
    return replace(scope, squares=scope.squares | squares, declared=declared, vectors=vectors)


def _is_of_family(
    m: Meaning, left: s.Node, head: Written, function: Function, stated: list[Term]
) -> bool:
    """Take in a definition that is the density of a new family or settles a known one's."""
    parameters, body = function.parameters, function.body
    if isinstance(body, Density) and (body.at, *body.dist.args) == parameters:
        m.scope.conventions[head.stem] = body.dist.family
    elif _is_new_family(m, head, s.inside(s.factors(left)[-1]), body):
        x, *rest = parameters
        density, bounds = formulas.without_indicators(body, x)
        support = formulas.stated_support(stated + bounds, x)[0]
        support = support or formulas.customary_support(density, x)
        if support is not None and body.free <= set(parameters):
            family = formulas.new_family(head.name, tuple(rest), x, density, support)
            m.scope.conventions |= {known.name: family for known in named(m.scope, head)[:1]}
            m.scope.families += (family,)
            return True
    return _settles_family(m, head, parameters, body)


def _is_new_family(m: Meaning, head: Written, arguments: s.Node, body: Term) -> bool:
    """Whether Gumbel(x; a, b) = … is the density of a family not known with so many parameters."""
    is_word = (not is_letter(head.letter) or head.name == "t") and not head.parts
    is_known = is_family(m.scope, head, len(s.listed(arguments)) - 1)
    return is_word and s.is_barred(arguments) and not (is_known or body.has(*QUANTITIES, Density))


def _usual_meaning(m: Meaning, left: s.Node) -> Term | None:
    call = call_of(left)
    if call and (head := written(call[0])) and named(m.scope, head) and len(s.listed(call[1])) > 2:
        return None
    try:
        with m.setting(met={}, notes=[], guesses=[], picks={}):
            found = m.term(left)
            return None if m.guesses else found
    except ReadError:
        return None


def _means_the_same(usual: Term, body: Term) -> bool:
    if isinstance(usual, Stat) and usual.name == "entropy":
        return body == -Stat("mean", (f.log(Prob(at(*usual.args))),))
    positive = [symbol > 0 for symbol in usual.free_in_order()]
    is_function = not isinstance(usual, Density) and usual.has(Call)
    return usual == body or (is_function and algebra.equal(usual, body, positive))


def _settles_family(m: Meaning, head: Written, parameters: tuple[Sym, ...], body: Term) -> bool:
    """Gamma(x; a, b) = … chooses among the conventions, or else makes a new one."""
    scope = m.scope
    x, *rest = parameters
    known = named(m.scope, head)
    if not known or known[0].size or len(rest) != len(known[0].parameters):
        return False
    body = formulas.without_indicators(body, x)[0]
    if isinstance(body, Density):
        return (body.at, *body.dist.args) == parameters
    usual = known[0]
    for family in families.named(usual.name, scope.families):
        if algebra.is_density_of(Dist(family, tuple(rest)), body, x):
            scope.conventions[usual.name] = family
            return True
    if not body.free <= set(parameters):
        raise ReadError("this density has a symbol that is none of its parameters", m.spans[-1][1])
    same = formulas.recognised(scope.copy(), body, x, None, exactly=True)
    like = same or Dist(usual, tuple(rest))
    scope.conventions[usual.name] = Family(
        usual.name,
        tuple(rest),
        x,
        body,
        like.support,
        like.domain,
        normalised=same is not None,
        convention="stated",
        aliases=usual.aliases,
    )
    return True
