"""Linearity: the mean of a polynomial, in terms of the simplest means of its variable."""

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.multivariate import combinations as c
from symbayes.kernel.multivariate import polynomials as p
from symbayes.kernel.multivariate.combinations import Product
from symbayes.kernel.multivariate.inference import Inference
from symbayes.kernel.multivariate.kernels import like
from symbayes.model import functions as f
from symbayes.model import matrices as m
from symbayes.model.quantities import QUANTITIES, Stat
from symbayes.model.shapes import shape
from symbayes.model.substitution import replaced, substitute
from symbayes.model.terms import ONE, Add, Sym, Term, add


def by_linearity(engine: Inference, mean: Stat) -> Term:
    """Those are E[x] and Cov(x) for a vector, and E[S], E[S⁻¹] and E[log |S|] for a scale."""
    network, algebra, body = engine.network, engine.algebra, mean.args[0]
    own = network.among(body).difference(network.values(mean.given))
    if len(own) != 1 or body.has(*QUANTITIES) or network.variables[next(iter(own))].count:
        raise CannotDerive("linearity is applied to a function of one variable")
    (x,), atoms = own, dict[Term, Sym]()

    def atom(name: str, of: Term) -> Sym:
        quantity = Stat(name, (of,), mean.given)
        symbol = atoms.setdefault(quantity, like(f"#{name}{of}", shape(quantity)))
        if name == "var" or not network.is_free(x):
            algebra.take_in(m.Is(symbol, "symmetric"))
        return symbol

    def of_scale(product: Product, coefficient: Form) -> Term:
        log = f.log(x if shape(x) == m.SCALAR else m.Det(x))
        parts = []
        for power, value in forms.collect(coefficient, x).items():
            term, factor = (
                c.product_term(algebra.scope, product, value, shape(body)),
                algebra.scope.write(power.form),
            )
            letters = [k for n in product.numbers for k in algebra.cycles.get(n, (n,))]
            varying = [k for k in (*letters, *product.word, factor) if x in k.free]
            if len(varying) > 1 or not {*varying} <= {x, m.Inverse(x), log, factor}:
                raise p.NotOfThatForm(body, x)
            parts.append(replaced(m.MatMul((factor, term)), {k: atom("mean", k) for k in varying}))
        return add(*parts)

    if not network.is_free(x):
        found = p.linearly(algebra, body, x, of_scale, shape(body))
    elif shape(x).columns == ONE:
        z = like("#z", shape(x))
        moved = substitute(body, {x: Add((atom("mean", x), z))})
        whole = p.by_pairs(algebra, moved, z, atom("var", x), ONE, most=2)
        centred = p.by_pairs(algebra, moved, z, c.zero(shape(atom("var", x))), ONE)
        found = Add((substitute(body, {x: atom("mean", x)}), algebra.tidy(whole - centred)))
    else:
        raise CannotDerive("the covariance of a matrix is not a matrix")
    return substitute(algebra.tidy(found), {symbol: quantity for quantity, symbol in atoms.items()})
