"""Formulas that share a normal form have the same value in every table."""

import random
from collections import defaultdict

import pytest

from symbayes.errors import CannotDerive, CannotEvaluate
from symbayes.kernel.probability.normal import Bindings, NormalForm
from symbayes.model import functions as f
from symbayes.model import general as g
from symbayes.model.quantities import At, Prob, Stat, at
from symbayes.model.terms import Sym, Vec, equals, term
from symbayes.numeric.tables.trials import trials

X, Y, Z = VARIABLES = tuple(map(Sym, "XYZ"))
FACTS = {
    "nothing": (),
    "independent": (g.Independent((Vec((X,)), Vec((Y,)))),),
    "conditionally": (g.Independent((Vec((X,)), Vec((Y,))), (Z,)),),
}


def density(rng):
    order = rng.sample(VARIABLES, rng.randint(1, 3))
    cut = rng.randint(1, len(order))
    of = at(*order[:cut])
    if rng.random() < 0.15:
        event = rng.choice([g.Not(of[0]), g.AnyOf(at(*order))])
        of = (At(event, event),)
    found = Prob(of, at(*order[cut:]))
    return g.Under("q", found) if rng.random() < 0.1 else found


def formula(rng, depth):
    if not depth:
        return rng.choice([density(rng)] * 3 + [rng.choice(VARIABLES), Sym("a"), term(2)])
    one, other = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    given = at(*rng.sample(VARIABLES, rng.randint(0, 2)))
    return rng.choice(
        [
            one * other,
            one / density(rng),
            one - other,
            one * f.log(density(rng)),
            g.Total(one, *at(rng.choice(VARIABLES))),
            g.Total(one * other, *at(rng.choice(VARIABLES))),
            Stat("mean", (one,), given),
            Stat("cov", (one, other), given),
        ]
    )


@pytest.mark.parametrize("name", FACTS)
def test_formulas_with_one_normal_form_agree(name):
    rng, space = random.Random(name), g.Space(frozenset(VARIABLES), FACTS[name])
    alike = defaultdict(dict)
    for _ in range(900):
        one = formula(rng, rng.randint(1, 3))
        try:
            alike[NormalForm(space).of(one, Bindings())][one] = None
        except (CannotDerive, CannotEvaluate):
            continue
    compared = 0
    for first, *others in map(list, alike.values()):
        for other in others:
            for trial in trials(equals(first, other), space, [5]):
                assert trial.holds, f"{first} = {other}"
                compared += 1
    assert compared > 150
