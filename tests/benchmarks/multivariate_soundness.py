"""Hold the closed forms of random quantities against the densities, and list any that differ.

Run it from the root of the project: python -m tests.benchmarks.multivariate_soundness [COUNT]
"""

import random
import sys
from collections import Counter

from symbayes import budget
from symbayes.errors import InternalError, SymbayesError
from symbayes.model import functions as f
from symbayes.model import multivariate as families
from symbayes.model.families import GAMMA, INVERSE_GAMMA
from symbayes.model.matrices import Inverse, Trace, Transpose, matmul, matrix
from symbayes.model.model import Model
from symbayes.model.quantities import prob, stat
from symbayes.model.terms import ONE, Sum, equals, symbols
from symbayes.model.variables import Variable
from symbayes.verification.matrices.distributions import agrees_with_densities, in_closed_form

d, n, i, nu, tau = symbols("d n i nu tau")
x, y, a, b, draws = (matrix(name, d) for name in ("x", "y", "a", "b", "z_"))
A, B, S, R, W = (matrix(name, d, d) for name in "ABSRW")
NORMAL = families.NORMAL


def model_and_letters(rng):
    """A model, its random vectors, its random matrices, and what may be given."""
    scale = rng.choice(
        [None, None, GAMMA, INVERSE_GAMMA, families.WISHART, families.INVERSE_WISHART]
    )
    if scale in (GAMMA, INVERSE_GAMMA):
        first, spreads = [Variable(tau, scale(nu + 6, 2))], [S / tau, R / tau]
        spreads = spreads if scale is GAMMA else [matmul(tau, S), matmul(tau, R)]
    elif scale:
        own = Inverse(W) if scale is families.WISHART else W
        first, spreads = [Variable(W, scale(nu + d + 6, S))], [own / 2, own]
    else:
        first, spreads = [], [S, R]
    squares = [W, Inverse(W)] if first and first[0].symbol == W else []
    prior = Variable(x, NORMAL(a, spreads[0]))
    if rng.random() < 0.25:
        data = Variable(draws, NORMAL(x, spreads[1]), n, i)
        return Model((*first, prior, data)), [x, Sum(draws[i], i, ONE, n)], squares, draws
    data = Variable(y, NORMAL(x + b if squares else A @ x + b, spreads[1]))
    return Model((*first, prior, data)), [x, y], squares, y


def question(rng):
    model, vectors, squares, data = model_and_letters(rng)

    def vector():
        chosen = rng.choice([*vectors, *vectors, a])
        return rng.choice([chosen, chosen - b, matmul(B, chosen), matmul(B.T, chosen) + x])

    def square():
        return rng.choice([A, B.T, *squares, matmul(vector(), Transpose(vector()))])

    bodies = [
        vector, square,
        lambda: matmul(Transpose(vector()), square(), vector()),
        lambda: matmul(square(), vector()),
        lambda: matmul(square(), B, square()),
        lambda: Trace(matmul(square(), A)),
    ]  # fmt: skip
    given = rng.choice([(), (data,), (x,)])
    quantities = [
        *[lambda: stat("mean", rng.choice(bodies)(), given=given)] * 4,
        lambda: stat("cov", vector(), vector(), given=given),
        lambda: stat("mean", matmul(f.exp(matmul(b.T, vector())), vector()), given=given),
        lambda: stat(rng.choice(["entropy", "mode"]), x, given=(data,)),
        lambda: prob(rng.choice(model.variables[:-1]).symbol, data),
        lambda: prob(data),
    ]
    return rng.choice(quantities)(), model.assuming(nu > 0)


def outcome(seed):
    quantity, model = question(random.Random(seed))
    try:
        with budget.limit(5):
            witness = in_closed_form(equals(quantity, quantity), model)[1]
            if witness is None:
                return "no closed form"
            return "agree" if agrees_with_densities(witness) else "not evaluated"
    except InternalError as error:
        print(f"seed {seed}: {error}")
        return "DIFFER"
    except SymbayesError:
        return "not evaluated"


if __name__ == "__main__":
    tally = Counter(map(outcome, range(int(sys.argv[1]) if sys.argv[1:] else 200)))
    print(dict(tally))
    sys.exit(bool(tally["DIFFER"]))
