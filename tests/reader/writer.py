"""An independent writer: models and quantities as trees, with values from plain mpmath.

Each is written in one of several notations, and `evaluate`, `derive` and `verify` have to find the
same value. Nothing here uses the package's terms, printer or densities.
"""

import random
from dataclasses import dataclass
from fractions import Fraction

import mpmath
from mpmath import mp

from symbayes import SymbayesError, derive, evaluate, verify
from symbayes.errors import InternalError

GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "mu": "μ", "nu": "ν", "theta": "θ", "xi": "ξ"}
GREEK |= {"lambda": "λ", "tau": "τ", "rho": "ρ", "kappa": "κ"}
LETTERS = [*GREEK, "a", "b", "c", "m", "r", "s", "v", "w"]
STYLES = ("latex", "unicode", "plain", "mixed")
X = ("variable",)


def real(x):
    return mp.mpf(x.numerator) / x.denominator


# A tree is a Fraction, a letter, or an operation with its arguments.
OPERATIONS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "^": lambda a, b: a**b,
    "neg": lambda a: -a,
    "exp": mp.exp,
    "log": mp.log,
    "sqrt": mp.sqrt,
    "Gamma": mp.gamma,
}


def value(tree, at):
    if isinstance(tree, int | Fraction):
        return real(Fraction(tree))
    if tree in at:
        return at[tree]
    return OPERATIONS[tree[0]](*(value(part, at) for part in tree[1:]))


@dataclass(frozen=True)
class Form:
    """One convention of a family. `kernel` makes the tree of its density, up to a factor."""

    names: tuple[str, ...]
    keywords: tuple[str, ...]
    kernel: object
    ends: tuple[float, float]
    convention: dict | None = None
    counts: bool = False
    chance: bool = False


def power(base, exponent):
    return "^", base, exponent


def decay(rate):
    return "exp", ("neg", rate)


def bell(centre, twice):
    return decay(("/", power(("-", X, centre), 2), twice))


HALF, LINE = (0, mp.inf), (-mp.inf, mp.inf)
FORMS = [
    Form(("Beta", "Be"), ("alpha", "beta"),
         lambda a, b: ("*", power(X, ("-", a, 1)), power(("-", 1, X), ("-", b, 1))), (0, 1)),
    Form(("Gamma", "Ga"), ("shape", "rate"),
         lambda a, b: ("*", power(X, ("-", a, 1)), decay(("*", b, X))), HALF),
    Form(("Gamma",), ("shape", "scale"),
         lambda a, b: ("*", power(X, ("-", a, 1)), decay(("/", X, b))), HALF, {"gamma": "scale"}),
    Form(("Exp", "Exponential"), ("rate",), lambda b: decay(("*", b, X)), HALF),
    Form(("Exponential",), ("scale",), lambda b: decay(("/", X, b)), HALF, {"exp": "scale"}),
    Form(("N", "Normal"), ("mean", "var"), lambda m, v: bell(m, ("*", 2, v)), LINE),
    Form(("N", "Normal"), ("mean", "sd"),
         lambda m, s: bell(m, ("*", 2, power(s, 2))), LINE, {"normal": "sd"}),
    Form(("N", "Normal"), ("mean", "precision"),
         lambda m, t: bell(m, ("/", 2, t)), LINE, {"normal": "precision"}),
    Form(("Poisson", "Pois"), ("rate",),
         lambda b: ("/", power(b, X), ("Gamma", ("+", X, 1))), (0, 120), counts=True),
    Form(("Geometric", "Geom"), ("p",),
         lambda p: power(("-", 1, p), X), (1, 400), counts=True, chance=True),
    Form(("Geometric",), ("p",), lambda p: power(("-", 1, p), X), (0, 400),
         {"geometric": "failures"}, counts=True, chance=True),
]  # fmt: skip
FUNCTIONS = [X, power(X, 2), ("-", ("*", 3, X), 1), ("*", X, ("+", X, 2)), decay(("/", X, 20))]


class Writer:
    """Writes trees in one style. The mixed style chooses afresh at each symbol and operation."""

    def __init__(self, rng, style, variable):
        self.rng, self.style, self.variable = rng, style, variable

    def pick(self, latex, unicode, plain):
        style = self.rng.choice(STYLES[:3]) if self.style == "mixed" else self.style
        options = {"latex": latex, "unicode": unicode, "plain": plain}[style]
        return self.rng.choice(options) if isinstance(options, list) else options

    def letter(self, name):
        return self.pick(f"\\{name} ", GREEK[name], name) if name in GREEK else name

    def word(self, name):
        return self.pick([rf"\mathrm{{{name}}}", rf"\operatorname{{{name}}}"], name, name)

    def round(self, text):
        return self.pick([f"({text})", rf"\left({text}\right)"], f"({text})", f"({text})")

    def tight(self, tree):
        is_atom = tree == X or isinstance(tree, int | str)
        return self.write(tree) if is_atom else self.round(self.write(tree))

    def write(self, tree):
        if isinstance(tree, Fraction):
            top, bottom = tree.numerator, tree.denominator
            decimals = [str(top / bottom)] * (100 % bottom == 0)
            forms = [f"{top}/{bottom}", *decimals]
            return (
                str(top) if bottom == 1 else self.pick(rf"\frac{{{top}}}{{{bottom}}}", forms, forms)
            )
        if tree == X or isinstance(tree, int | str):
            return self.letter(self.variable if tree == X else str(tree))
        op, *parts = tree
        a, b = self.tight(parts[0]), self.tight(parts[-1])
        whole = self.write(parts[0])
        match op:
            case "+" | "-":
                return f"{whole} {self.pick(op, op.replace('-', '−'), op)} {b}"
            case "*":
                return self.pick(
                    [rf"{a} \cdot {b}", rf"{a} \times {b}"], f"{a} · {b}", f"{a} * {b}"
                )
            case "/":
                return self.pick(rf"\frac{{{whole}}}{{{b}}}", f"{a}/{b}", f"{a} / {b}")
            case "^":
                raised = f"{a}²" if parts[1] == 2 else f"{a}^{{{b}}}"
                return self.pick(f"{a}^{{{self.write(parts[1])}}}", raised, f"{a}**{b}")
            case "neg":
                return f"-{a}"
            case "exp":
                return self.pick(
                    [rf"\exp({whole})", f"e^{{{whole}}}"], f"exp({whole})", f"exp({whole})"
                )
            case "sqrt":
                return self.pick(rf"\sqrt{{{whole}}}", f"√({whole})", f"sqrt({whole})")
        return self.pick(f"\\{op}", op.replace("Gamma", "Γ"), op) + self.round(whole)

    def given_data(self, data):
        return f" {self.pick(BAR, '|', '|')} {data}" if data else ""


BAR = r"\mid"


@dataclass(frozen=True)
class Case:
    quantity: str
    given: tuple[str, ...]
    conventions: dict | None
    value: mpmath.mpf


def declaration(rng, writer, form, parameters):
    """The given, and the convention that has to be passed with it."""
    variable, shown = writer.write(X), [writer.write(one) for one in parameters]
    way = rng.choice(["name", "name", "keywords", "density"])
    if way == "density" and not form.counts:
        below = {0: "0 < ", -mp.inf: writer.pick(r"-\infty < ", "−∞ < ", "-inf < ")}[form.ends[0]]
        above = " < 1" if form.ends[1] == 1 else writer.pick(r" < \infty", " < ∞", " < inf")
        sign, kernel = writer.pick(r"\propto", "∝", "∝"), writer.write(form.kernel(*parameters))
        return f"p({variable}) {sign} {kernel}, {below}{variable}{above}", None
    by_keywords = way == "keywords" and not form.chance
    if by_keywords:
        shown = [f"{writer.word(key)} = {x}" for key, x in zip(form.keywords, shown, strict=True)]
        rng.shuffle(shown)
    family = writer.word(rng.choice(form.names)) + writer.round(", ".join(shown))
    return (
        f"{variable} {writer.pick(TILDE, '∼', '~')} {family}",
        None if by_keywords else form.convention,
    )


TILDE = r"\sim"


def observation(rng, writer, form):
    """Givens for some data y, and their likelihood."""
    x, y = writer.write(X), rng.randint(1, 5)
    if form.ends == (0, 1):
        family, likelihood = f"{writer.word('Bin')}(7, {x})", lambda t: t**y * (1 - t) ** (7 - y)
    elif form.ends == HALF:
        family, likelihood = f"{writer.word('Poisson')}({x})", lambda t: t**y * mp.exp(-t)
    else:
        family = f"{writer.word('Normal')}({x}, var = 2)"
        likelihood = lambda t: mp.exp(-((y - t) ** 2) / 4)  # noqa: E731
    tilde = writer.pick(TILDE, "∼", "~")
    return [f"y{writer.given_data(x)} {tilde} {family}", f"y = {y}"], likelihood


def quantity(rng, writer, form, weight, data):
    """The text of a quantity, and its value under the density that `weight` is proportional to."""

    def total(g, high=form.ends[1]):
        if form.counts:
            places = map(mp.mpf, range(form.ends[0], int(high) + 1))
            return mp.fsum(g(x) * weight(x) for x in places)
        cuts = [c for c in (-8, 0, 2, 5, 12, 40) if form.ends[0] < c < high]
        return mp.quad(lambda x: g(x) * weight(x), [form.ends[0], *cuts, high])

    mass, x, bar = total(lambda _: 1), writer.write(X), writer.given_data(data)
    tree, place = rng.choice(FUNCTIONS), Fraction(rng.randint(1, 4), 1 if form.counts else 5)

    def mean(n):
        return total(lambda t: value(tree, {X: t}) ** n) / mass

    kind, inner, at = rng.choice("EEVSPQpdM"), writer.write(tree) + bar, writer.write(place)
    if kind == "E" or (kind in "dM" and (data or (form.counts and kind == "d"))):
        name = writer.pick([r"\mathbb{E}", r"\mathrm{E}"], ["𝔼", "E"], ["E", "mean"])
        return name + rng.choice([f"[{inner}]", writer.round(inner)]), mean(1)
    if kind in "VS":
        variance = mean(2) - mean(1) ** 2
        name = writer.word("Var" if kind == "V" else "SD")
        return name + writer.round(inner), variance if kind == "V" else mp.sqrt(variance)
    if kind in "PQ":
        below = total(lambda _: 1, real(place)) / mass
        sign = writer.pick(r"\le", "≤", "<=") if kind == "P" else ">"
        name = writer.pick([r"\Pr", r"\mathbb{P}"], "P", ["P", "Pr"])
        return name + writer.round(f"{x} {sign} {at}{bar}"), below if kind == "P" else 1 - below
    if kind == "p":
        return f"p({x} = {at}{bar})", weight(real(place)) / mass
    if kind == "d":
        return f"f_{{{x}}}'({at})", mp.diff(weight, real(place)) / mass
    return f"M_{{{x}}}''(0)", total(lambda t: t**2) / mass


def case(rng):
    form, (variable, *letters) = rng.choice(FORMS), rng.sample(LETTERS, 3)
    writer = Writer(rng, rng.choice(STYLES), rng.choice([variable, variable, "X"]))
    numbers = [Fraction(rng.randint(5, 16), 4) for _ in form.keywords]
    numbers = [Fraction(rng.randint(3, 8), 10)] if form.chance else numbers
    named = {letter: x for letter, x in zip(letters, numbers, strict=False) if rng.random() < 0.6}
    parameters = [l if l in named else x for l, x in zip(letters, numbers, strict=False)]  # noqa: E741
    stated, conventions = declaration(rng, writer, form, parameters)
    given = [stated, *(f"{writer.write(l)} = {writer.write(x)}" for l, x in named.items())]  # noqa: E741
    kernel, data, likelihood = form.kernel(*numbers), "", lambda _: 1
    if not form.counts and rng.random() < 0.4:
        more, likelihood = observation(rng, writer, form)
        given, data = given + more, "y"
    with mp.workdps(20):
        text, found = quantity(
            rng, writer, form, lambda x: value(kernel, {X: x}) * likelihood(x), data
        )
        if named and rng.random() < 0.5:
            letter = rng.choice(list(named))
            more = rng.choice([("log", letter), ("sqrt", letter), ("/", 1, ("+", letter, 1))])
            text = f"{writer.write(more)} + {text}"
            found += value(more, {letter: real(named[letter])})
    rng.shuffle(given)
    return Case(text, tuple(given), conventions, found)


def cases(seed):
    rng = random.Random(seed)
    while True:
        if abs((one := case(rng)).value) > 1e-6:
            yield one


def outcomes(one):
    """For each of four questions: "right", "wrong", or the reason why there is no answer."""
    options = {"given": one.given, "conventions": one.conventions}

    def number(found):
        return "right" if abs(float(found) / one.value - 1) < 1e-9 else "wrong"

    def judged(x, is_true):
        digits = mpmath.nstr(x, 6, strip_zeros=False)
        verdict = verify(f"{one.quantity} = {digits}", seconds=30, repair=False, **options)
        if verdict.status == "undecided":
            return verdict.reason
        return "right" if verdict.holds == is_true else "wrong"

    questions = {
        "evaluate": lambda: number(evaluate(one.quantity, digits=15, **options)),
        "derive": lambda: number(derive(one.quantity, **options).result.doit().evalf(20)),
        "verify": lambda: judged(one.value, True),
        "refute": lambda: judged(one.value * 1.01, False),
    }
    for name, ask in questions.items():
        try:
            yield name, ask()
        except InternalError:
            raise
        except SymbayesError as error:
            yield name, str(error)
