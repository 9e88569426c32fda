"""What a reader puts for an atom unasked: for q, α₀, x̄, s², φ(z), σ(z) and a declared density."""

from collections.abc import Iterator, Sequence

from symbayes.lint.algebra.atoms import Unknown, names_in
from symbayes.lint.algebra.definitions import Meaning
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.joints import declared_density
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.parts import is_call, root_of, summands
from symbayes.model.terms import Idx, Sym, Term

_ANY = Sym("#argument")


def customary(
    atom: Term, sides: Sequence[Term], table: Table
) -> Iterator[tuple[Binding | None, Meaning]]:
    """The usual meanings of an atom in one of these sides, each with the law that it rests on."""
    if isinstance(atom, Unknown) and atom.about:
        others = [side for side in sides if atom not in side.find(Unknown)]
        if others and (found := declared_density(atom.about, table.model(), others[0])):
            yield found[0], Meaning(atom, found[1])
    elif isinstance(atom, Unknown) and atom.name in ("phi", "varphi") and len(atom.args) == 1:
        if any(is_call(x, "normal_cdf") or x == t.PI for side in sides for x in side.walk()):
            yield None, Meaning(atom, f.exp(-(atom.args[0] ** 2) / 2) / f.sqrt(2 * t.PI))
    elif isinstance(atom, Unknown) and atom.name == "sigma" and len(atom.args) == 1:
        is_of_variable = any(name[0] in "XYZ" for name in names_in(atom.args[0]))
        if "logistic" not in table.page.foreign and not is_of_variable:
            yield None, Meaning(Unknown("sigma", (_ANY,)), 1 / (1 + f.exp(-_ANY)))
    elif isinstance(root := root_of(atom), Sym):
        yield from ((None, Meaning(atom, value)) for value in _of_letter(atom, root.name, sides))


def _of_letter(atom: Term, name: str, sides: Sequence[Term]) -> Iterator[Term]:
    stem = name.partition("_")[0]
    if (
        stem == "q"
        and any(Sym(f"p{name[1:]}") in side.free for side in sides)
        and atom == Sym(name)
    ):
        yield 1 - Sym(f"p{name[1:]}")
    summed = {f"{stem}_0": stem, "N": "n"}.get(name) if isinstance(atom, Sym) else None
    if summed and any(_has_gamma_of(side, atom) for side in sides):
        for total, entry in [x for x in _draws(sides, summed, ()) if x[0].high != atom][:1]:
            yield t.Sum(entry, total.var, t.ONE, total.high)
    if stem.endswith("bar"):
        for total, entry in _draws(sides, stem.removesuffix("bar"), getattr(atom, "indices", ())):
            yield t.Sum(entry, total.var, t.ONE, total.high) / total.high
            return
    if atom == Sym("s"):
        for total, entry in _draws(sides, "y", ()) or _draws(sides, "x", ()):
            mean = Sym(f"{entry.root.name}bar")  # type: ignore[attr-defined]
            squares = t.Sum((entry - mean) ** 2, total.var, t.ONE, total.high)
            # The divisor is the one that the formula multiplies by.
            products = (one.factors for side in sides for one in side.find(t.Mul))
            is_unbiased = any(total.high - 1 in side.find(t.Add) for side in sides)
            is_unbiased &= not any({total.high, atom**2} == {*one} for one in products)
            yield f.sqrt(squares / (total.high - 1 if is_unbiased else total.high))
            return


def _has_gamma_of(side: Term, atom: Term) -> bool:
    """Whether the side has Γ of the atom, or of a sum with it."""
    return any(is_call(one, "gamma") and atom in summands(one.args[0]) for one in side.find(t.Call))


def _draws(
    sides: Sequence[Term], letter: str, kept: Sequence[Term]
) -> list[tuple[t.Sum | t.Prod, Idx]]:
    """The sums and products over all the entries of a letter that have the indices `kept`."""
    totals = [part for side in sides for part in side.walk() if isinstance(part, t.Sum | t.Prod)]
    return [
        (total, entry)
        for total in totals
        if total.low == t.ONE and total.high != t.INF and total.var not in kept
        for entry in total.body.find(Idx)
        if entry.root == Sym(letter) and {*entry.indices} == {total.var, *kept}
    ]
