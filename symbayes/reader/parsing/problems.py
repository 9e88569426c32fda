r"""Put all of "arg min_w f(w) subject to Σ wₖ = 1" under its operator.

The constraints are parsed as statements of their own, and a sign after the operator as the start of
a new summand. Both belong to the operator, as in \arg\min_{w : \sum_k w_k = 1} (f(w)).
"""

from dataclasses import replace

from symbayes.reader import syntax as s

_OPERATORS = ("argmax", "argmin")


def operator_of(items: tuple[s.Node, ...]) -> tuple[str, int] | None:
    """For a row that starts with arg max or arg min, which it is and how many items it takes."""
    first, second = (*items, None)[:2]
    if first and s.is_name(head := s.core(first), *_OPERATORS) and isinstance(head, s.Name):
        return head.text[3:], 1
    if s.is_name(first, "arg") and second and isinstance(head := s.core(second), s.Name):
        return (head.text, 2) if head.text in ("max", "min") else None
    return None


def is_constraint(node: s.Node) -> bool:
    """Whether a node is an equation with a sum or with several summands on one side."""
    sides = node.items if isinstance(node, s.Chain) and node.signs == ("=",) else ()
    return any(
        isinstance(part, s.Terms) or s.is_sign(part, "∑") or s.is_name(part, "sum")
        for side in sides
        for part in side.walk()
    )


def gathered(statements: tuple[s.Statement, ...]) -> tuple[s.Statement, ...]:
    """The statements, where the first that ends in a constrained problem has taken in all of it."""
    for place, statement in enumerate(statements):
        side = statement.sides[-1]
        row = s.factors(side.items[0] if isinstance(side, s.Terms) else side)
        if (found := operator_of(row)) is None:
            continue
        operator = row[found[1] - 1]
        below = operator.below if isinstance(operator, s.Script) else None
        stated = [*s.listed(below)] if below else []
        taken = [x for x in statements[place + 1 :] if stated and _is_about(x, stated[0])]
        stated += [s.Chain(x.span, x.sides, x.signs) for x in taken]
        if not any(map(is_constraint, stated)) or not isinstance(operator, s.Script):
            continue
        limits = s.Listing(stated[0].span.to(stated[-1].span), (*stated,), (",",) * len(stated[1:]))
        head = (*row[: found[1] - 1], replace(operator, below=limits))
        whole = s.Row(side.span, (*head, *_objective(side, row[found[1] :])))
        own = replace(statement, sides=(*statement.sides[:-1], whole))
        return (*statements[:place], own, *[x for x in statements[place + 1 :] if x not in taken])
    return statements


def _is_about(statement: s.Statement, unknown: s.Node) -> bool:
    """Whether a statement restricts the unknown, which is a bare letter."""
    mentions = isinstance(unknown, s.Name) and any(
        isinstance(part, s.Name) and part.text == unknown.text for part in statement.walk()
    )
    return mentions and bool(statement.relations) and statement.joint not in ("⇒", "⇔", "or")


def _objective(side: s.Node, rest: tuple[s.Node, ...]) -> tuple[s.Node, ...]:
    """All that follows the operator, as one node if it has several summands."""
    if not isinstance(side, s.Terms):
        return rest
    items = (*([s.row(rest)] if rest else []), *side.items[1:])
    signs = ("", *side.signs[1:]) if rest else side.signs[1:]
    return (s.Terms(items[0].span.to(items[-1].span), items, signs),)
