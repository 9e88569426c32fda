"""Seeded mutants of true formulas, labelled true or false by plain mpmath."""

import ast
import copy
import random
from dataclasses import dataclass
from itertools import cycle

from mpmath import mp

from tests.verdicts.formulas import FORMULAS, Formula

_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_FUNCTIONS = {
    "G": (r"\Gamma", mp.gamma),
    "B": ("B", mp.beta),
    "psi": (r"\psi", mp.digamma),
    "log": (r"\log", mp.log),
    "exp": (r"\exp", mp.exp),
    "sqrt": ("", mp.sqrt),
    "C": ("", mp.binomial),
}
_WRAPPERS = (
    "(_)+1", "(_)-1", "-(_)", "2*(_)", "(_)/2", "(_)**2", "(_)+s", "(_)-s", "(_)*s", "(_)/s",
    "(_)+10**(-40)", "(_)*(1+10**(-90))", "(_)+(s-2)*(s-3)*(s-4)*(s-5)", "sqrt((_)**2)",
    # These change nothing.
    "(_)+s-s", "(_)*(s**2+1)/(s**2+1)", "((_)+1)-1", "2*(_)/2", "log(exp(_))", "(_)*G(2)",
)  # fmt: skip


@dataclass(frozen=True)
class Mutant:
    claim: str
    given: tuple[str, ...]
    true: bool


def mutants(count, seed):
    """Distinct mutants of each formula in turn, by one edit or two."""
    rng, seen = random.Random(seed), set()
    for formula in cycle(rng.sample(FORMULAS, len(FORMULAS))):
        if len(seen) == count:
            return
        original = tree = _parse(formula.right)
        for _ in range(rng.choice((1, 1, 2))):
            tree = _mutate(tree, formula, rng)
        claim = written(formula, tree)
        if claim not in seen and (true := _label(formula, original, tree, rng)) is not None:
            seen.add(claim)
            yield Mutant(claim, formula.given, true)


def originals():
    return [Mutant(written(f, _parse(f.right)), f.given, True) for f in FORMULAS]


def _parse(source):
    return ast.parse(source, mode="eval").body


def _mutate(tree, formula, rng):
    root = ast.Expression(copy.deepcopy(tree))
    parent, node = rng.choice([site for site in _sites(root) if not isinstance(site[1], ast.Tuple)])
    letters = [name for name, kind in _ranges(formula) if kind[0] not in "vc"]
    edits = [rng.choice(_WRAPPERS).replace("_", ast.unparse(node), 1) for _ in range(2)]
    edits = [_parse(edit) for edit in edits]
    for edit in edits:
        letter = rng.choice(letters)
        for name in ast.walk(edit):
            if isinstance(name, ast.Name) and name.id == "s":
                name.id = letter
    if isinstance(node, ast.BinOp):
        edits += [
            ast.BinOp(node.left, rng.choice(_OPERATORS)(), node.right),
            ast.BinOp(node.right, node.op, node.left),
            rng.choice((node.left, node.right)),
        ]
    elif isinstance(node, ast.Call):
        edits += [ast.Call(node.func, node.args[::-1], [])]
    else:
        edits += [ast.Name(rng.choice(letters)), ast.Constant(rng.randint(1, 3))]
    new = rng.choice(edits)
    for field, old in ast.iter_fields(parent):
        if old is node:
            setattr(parent, field, new)
        elif isinstance(old, list):
            old[:] = [new if item is node else item for item in old]
    return root.body


def _sites(node):
    children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    for child in children if not isinstance(node, ast.Subscript) else ():
        if isinstance(child, ast.expr):
            yield node, child
            yield from _sites(child)


def _ranges(formula):
    return [part.split(":") for part in formula.ranges.split()]


def _draw(formula, rng):
    # Some mutants are false only where every parameter is small, or is near 1.
    scales, shift = rng.choice((((1, 3, 12), 0), ((1, 3, 12), 0), ((0.25,), 0), ((0.5,), 1)))

    def real(low=0):
        return low + shift + mp.mpf(rng.randint(1, 10**6)) / 10**6 * rng.choice(scales)

    point = {"pi": +mp.pi}
    for name, kind in _ranges(formula):
        if ".." in kind:
            low, high = kind.split("..")
            point[name] = mp.mpf(rng.randint(int(low), int(point.get(high, high))))
        elif kind[0] in "vc":
            low = int(kind[2:] or 0)
            point[name] = [real(low) for _ in range(int(point["K"]))]
        elif kind == "u":
            point[name] = mp.mpf(rng.randint(1, 998)) / 999
        else:
            point[name] = real(int(kind[1:] or 0)) * rng.choice((1, -1) if kind == "r" else (1,))
    return point


def _value(node, point):
    match node:
        case ast.Constant(value):
            return mp.mpf(value)
        case ast.Name(name):
            return point[name]
        case ast.Subscript(ast.Name(name), ast.Name(index)):
            return point[name][int(point[index]) - 1]
        case ast.UnaryOp(operand=operand):
            return -_value(operand, point)
        case ast.Call(ast.Name("S" | "P" as name), [body]):
            parts = [_value(body, {**point, "k": k + 1}) for k in range(int(point["K"]))]
            return mp.fsum(parts) if name == "S" else mp.fprod(parts)
        case ast.Call(ast.Name(name), args):
            return _real(_FUNCTIONS[name][1](*[_moderate(_value(arg, point)) for arg in args]))
    x, y = _value(node.left, point), _value(node.right, point)
    match node.op:
        case ast.Add():
            return x + y
        case ast.Sub():
            return x - y
        case ast.Mult():
            return x * y
        case ast.Div():
            return x / y
    return _real(x ** _moderate(y))


def _moderate(x):
    if abs(x) > 10**6:
        raise OverflowError
    return x


def _real(x):
    if not isinstance(x, mp.mpf) or not mp.isfinite(x):
        raise ValueError
    return x


def _label(formula, original, tree, rng):
    """Whether the two agree wherever both have values, or None if that is at too few points."""
    trees = [t.elts if isinstance(t, ast.Tuple) else [t] for t in (original, tree)]
    agreed = 0
    with mp.workdps(600):  # 200 more than are compared, as e⁻²⁰⁰ + 1 − 1 loses many
        for _ in range(60):
            point = _draw(formula, rng)
            try:
                ours, theirs = ([_value(part, point) for part in parts] for parts in trees)
                if formula.variable:
                    other = {**point, formula.variable: _draw(formula, rng)[formula.variable]}
                    ours, theirs = (
                        [x[0] / _value(t, other)] for x, t in ((ours, original), (theirs, tree))
                    )
            except (ValueError, ZeroDivisionError, OverflowError):
                continue
            tiny = mp.mpf(10) ** -400
            if any(abs(x - y) > tiny * (1 + abs(x)) for x, y in zip(ours, theirs, strict=True)):
                return False
            agreed += 1
    return True if agreed > 30 else None


def written(formula: Formula, tree):
    sign = {"~": r"\sim", "∝": r"\propto"}.get(formula.sign, "=")
    if formula.family:
        return rf"{formula.left} {sign} \mathrm{{{formula.family}}}({_listed(tree.elts)})"
    return f"{formula.left} {sign} {_latex(tree)}"


def _listed(nodes):
    return ", ".join(map(_latex, nodes))


def _latex(node, level=0):
    """With brackets if the node binds less tightly than `level`: 1 a term, 2 a base."""
    match node:
        case ast.Constant(value):
            return str(value)
        case ast.Name(name):
            return r"\pi" if name == "pi" else name
        case ast.Subscript(ast.Name(name), ast.Name(index)):
            return f"{name}_{index}"
        case ast.UnaryOp(operand=operand):
            own, text = 0, "-" + _latex(operand, 1)
        case ast.Call(ast.Name("S" | "P" as name), [body]):
            operator = r"\sum" if name == "S" else r"\prod"
            return rf"\left({operator}_{{k=1}}^K [{_latex(body)}]\right)"
        case ast.Call(ast.Name("sqrt"), [body]):
            own, text = 1, rf"\sqrt{{{_latex(body)}}}"
        case ast.Call(ast.Name("C"), [n, k]):
            own, text = 1, rf"\binom{{{_latex(n)}}}{{{_latex(k)}}}"
        case ast.Call(ast.Name(name), args):
            own, text = 1, f"{_FUNCTIONS[name][0]}({_listed(args)})"
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            sign = "+" if isinstance(op, ast.Add) else "-"
            own, text = 0, f"{_latex(left)} {sign} {_latex(right, 1)}"
        case ast.BinOp(left, ast.Mult(), right):
            own, text = 1, rf"{_latex(left, 1)} \cdot {_latex(right, 1)}"
        case ast.BinOp(left, ast.Div(), right):
            own, text = 1, rf"\frac{{{_latex(left)}}}{{{_latex(right)}}}"
        case ast.BinOp(left, ast.Pow(), right):
            own, text = 1, f"{_latex(left, 2)}^{{{_latex(right)}}}"
    return f"({text})" if own < level else text
