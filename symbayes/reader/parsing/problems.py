"""Gather "arg min_w f(w) subject to Σ wₖ = 1" into one node.

The constraints are parsed as statements of their own, or as a subscript, and a sign after the
operator as the start of a new summand. All of them belong to the operator.
"""

from dataclasses import replace

from symbayes.reader import syntax as s

_OPERATORS = ("argmax", "argmin")


def _operator_of(items: tuple[s.Node, ...]) -> tuple[str, int] | None:
    """For a row that starts with arg max or arg min, which it is and how many items it takes."""
    first, second = (*items, None)[:2]
    if first and s.is_name(head := s.core(first), *_OPERATORS) and isinstance(head, s.Name):
        return head.text[3:], 1
    if s.is_name(first, "arg") and second and isinstance(head := s.core(second), s.Name):
        return (head.text, 2) if head.text in ("max", "min") else None
    return None


def is_constraint(node: s.Node) -> bool:
    """Whether a node is an equation with a sum or with several summands on one side."""
    sides = node.items if isinstance(node, s.Related) and node.signs == ("=",) else ()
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
        if (found := _operator_of(row)) is None:
            continue
        operator = row[found[1] - 1]
        below = operator.below if isinstance(operator, s.Script) else None
        stated = [*s.listed(below)] if below else []
        taken = [x for x in statements[place + 1 :] if stated and _is_about(x, stated[0])]
        stated += [s.Related(x.span, x.sides, x.signs) for x in taken]
        objective = _objective(side, row[found[1] :])
        if not any(map(is_constraint, stated)) or objective is None:
            continue
        unknown = None if isinstance(stated[0], s.Related) else stated.pop(0)
        problem = s.Problem(side.span, found[0] == "min", unknown, objective, tuple(stated))
        own = replace(statement, sides=(*statement.sides[:-1], problem))
        return (*statements[:place], own, *[x for x in statements[place + 1 :] if x not in taken])
    return statements


def _is_about(statement: s.Statement, unknown: s.Node) -> bool:
    """Whether a statement restricts the unknown, which is a bare letter."""
    mentions = isinstance(unknown, s.Name) and any(
        isinstance(part, s.Name) and part.text == unknown.text for part in statement.walk()
    )
    return mentions and bool(statement.relations) and statement.joint not in ("⇒", "⇔", "or")


def _objective(side: s.Node, rest: tuple[s.Node, ...]) -> s.Node | None:
    """All that follows the operator."""
    if not isinstance(side, s.Terms):
        return s.row(rest) if rest else None
    items = (*([s.row(rest)] if rest else []), *side.items[1:])
    signs = ("", *side.signs[1:]) if rest else side.signs[1:]
    return s.Terms(items[0].span.to(items[-1].span), items, signs)
