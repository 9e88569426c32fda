"""Comparing the two sides of a statement, once the lemmas have been applied to them."""

from symbayes.kernel.algebra import Scope, forms
from symbayes.model.arrays import split_entry
from symbayes.model.substitution import entry, fresh, length, substitute
from symbayes.model.terms import ONE, Each, Relation, Seq, Sym, Term, Vec, equals, term


def holds(scope: Scope, relation: Relation) -> bool:
    left, right = relation.left, relation.right
    if isinstance(left, Seq | Vec) or isinstance(right, Seq | Vec):
        return relation.op == "=" and _same_entries(scope, left, right)
    if relation.op in "=≈":
        return scope.equal(left, right)
    if relation.op != "∝":
        return bool(scope.holds(relation))
    one, other = scope.form(left), scope.form(right)
    if not relation.variables or forms.is_zero(one) or forms.is_zero(other):
        return False
    if any(atom.kind == "opaque" for atom in one.atoms ^ other.atoms):
        return False  # a quantity that was not reduced may depend on anything
    # A ratio that is free of a whole array is free of the one entry that varies.
    arrays = [split_entry(variable)[0] for variable in relation.variables]
    if scope.form(left / right).free.isdisjoint(arrays):
        return True
    copies = {var: Sym(f"#{var.name}") for array in arrays for var in array.free}
    moved = [substitute(fact, copies) for fact in scope.all_statements()]
    left, right = scope.write(one), scope.write(other)
    return scope.assuming(*moved).equal(
        left * substitute(right, copies), right * substitute(left, copies)
    )


def _same_entries(scope: Scope, left: Term, right: Term) -> bool:
    sizes = [length(side) for side in (left, right) if isinstance(side, Seq | Vec)]
    if not scope.equal(sizes[0], sizes[-1]) or not all(
        isinstance(s, Seq | Vec | Sym) for s in (left, right)
    ):
        return False
    literal = next((side for side in (left, right) if isinstance(side, Vec)), None)
    k = fresh(left.free | right.free | sizes[0].free)
    indices = [term(n + 1) for n in range(len(literal.items))] if literal else [k]
    inner = scope.inside(Each(ONE, k, sizes[0]))
    return all(holds(inner, equals(entry(left, index), entry(right, index))) for index in indices)
