"""The law that a reader supplies when a family is named and its letters are the usual ones."""

from collections.abc import Iterator, Sequence
from itertools import product

from symbayes.lint import shapes
from symbayes.lint.claims import Chain, Link
from symbayes.lint.facts import Fact, Memory
from symbayes.lint.passages import Passage
from symbayes.model.terms import Sym
from symbayes.printing import latex

_SHAPES = "alpha beta, a b, alpha_0 beta_0, a_0 b_0"
_USUAL = {
    "Beta": f"{_SHAPES}, p q, alpha_1 alpha_2, r s",
    "Gamma": f"{_SHAPES}, k theta, alpha lambda, alpha theta, r lambda, k lambda",
    "InvGamma": _SHAPES,
    "N": "mu sigma^2, mu_0 sigma_0^2, mu_0 tau_0^2, m s^2, theta sigma^2",
    "Uniform": "a b",
    "Bin": "n p, n theta, N p, N theta, n pi, N mu, m p",
    "Bernoulli": "p, theta, pi, mu",
    "Geometric": "p, theta",
    "NegBin": "r p, r theta",
    "Poisson": "lambda, theta, mu",
    "Exponential": "lambda, theta, beta",
    "BetaBin": "n alpha beta, n a b",
    "Dir": "alpha, a",
}
_DISCRETE = ("Bin", "Bernoulli", "Geometric", "NegBin", "Poisson", "BetaBin")
_DRAWS = {"Dir": "Cat", "Beta": "Bernoulli"}
_COUNTERS = ("K", "k", "J", "d", "D", "m", "M", "n", "V")


def guesses(
    link: Link, chain: Chain, passage: Passage, memory: Memory
) -> Iterator[tuple[Fact, ...]]:
    """Laws for the variables that the link asks about, likeliest first."""
    asked = next((side for side in chain.sides if side.has_quantity), link.left)
    about = shapes.density_of(asked.node) or (link.sign == "~" and shapes.law_of(asked.node))
    subjects = [*about.of, *about.given[:1]] if about else list(asked.symbols)[:2] or ["X"]
    subjects = [name.replace("hat", "").removesuffix("_MAP") for name in subjects]
    known = [law for name in chain.names if (law := memory.law(name))] or memory.recent[:1]
    letters = {name for side in chain.sides for name in side.symbols}
    letters = letters.union(*[law.names - {"p"} for law in known])

    def laws(name: str) -> list[Fact]:
        stated = memory.law(name)
        # A variable that has a law gets another only from a family that was named since.
        since = stated.sentence.number if stated and not stated.guessed else -1
        topics = [t.family for t in passage.topics if t.family and t.sentence.number > since]
        families = [f.name for f in dict.fromkeys(topics) if not (stated and f.name in stated.text)]
        if shapes.is_family(chain.sides[-1].node) and stated is None:
            families += [family for family in _USUAL if family in chain.sides[-1].text]
        written = latex(Sym(name))
        found = [
            (rf"{left} \sim {law}", names)
            for family in families
            if family not in _DISCRETE or len(shapes.letter(name)) == 1
            for law, names in _members(family, letters - {name}, chain)
            for left in _as_drawn(written, name, chain)
        ]
        draws = _draws(name, written, memory) if stated is None or stated.guessed else ()
        place = passage.sentence, passage.place
        return [
            Fact("law", text, name.lower(), names | {name}, *place, guessed=True)
            for text, names in (*draws, *found)
        ]

    subjects = [name for name in dict.fromkeys(subjects) if name[-2:] != "_0" and name not in "nab"]
    options = {name: laws(name) for name in subjects}
    for name in sorted(options, key=lambda name: memory.law(name) is not None):
        yield from ((law,) for law in options[name][:3])
    if len(options) == 2:
        for first, second in product(*options.values()):
            if first.subject in second.names and second.subject not in first.names:
                yield first, second


def _members(family: str, letters: set[str], chain: Chain) -> Iterator[tuple[str, frozenset[str]]]:
    """The family with the usual letters that best match those in use."""
    choices = [choice.split() for choice in _USUAL.get(family, "").split(",")]
    keys = [frozenset(name.removesuffix("^2") for name in choice) for choice in choices]
    matches = [len(names & letters) for names in keys]
    best = matches.index(max(matches))
    # A density shows all its parameters, whereas a moment may lack one.
    if (
        matches[best] < (len(keys[best]) if shapes.density_of(chain.sides[0].node) else 1)
        or not matches[best]
    ):
        return
    written = [
        latex(Sym(name.removesuffix("^2"))) + "^2" * name.endswith("^2") for name in choices[best]
    ]
    if family == "Dir":
        size = next((name for name in _COUNTERS if name in letters), "K")
        written = [f"{written[0]}_1", r"\dots", f"{written[0]}_{size}"]
    yield rf"\mathrm{{{family}}}({', '.join(written)})", keys[best]


def _as_drawn(written: str, name: str, chain: Chain) -> Sequence[str]:
    """The variable as one draw or as n, whichever the formula's sums and means suggest."""
    several = name.lower() in chain.samples
    return [rf"{written}_1, \dots, {written}_n", written] if several else [written]


def _draws(name: str, written: str, memory: Memory) -> Iterator[tuple[str, frozenset[str]]]:
    """The next outcome, whose chances are a variable in force."""
    for law in memory.recent if shapes.letter(name) in "xyz" else ():
        for prior, family in _DRAWS.items():
            if prior in law.text and shapes.letter(law.subject) not in "xyz":
                chances = latex(Sym(law.subject))
                yield rf"{written} \sim \mathrm{{{family}}}({chances})", frozenset({law.subject})
