"""Mutants of matrix identities, each judged by NumPy at random matrices.

An identity is a tree. One function writes it as LaTeX and another evaluates it, so the judge shares
no code with symbayes.
"""

import ast
import random
from copy import deepcopy

import numpy as np

SHAPES = {
    "A": "nn", "B": "nn", "C": "nn", "P": "nn", "Q": "nn", "R": "mm", "D": "mm",
    "U": "nm", "V": "mn", "x": "n1", "y": "n1", "z": "m1",
}  # fmt: skip
DEFINITE = "PQR"
GIVENS = [
    r"A, B, C, P, Q \in \mathbb{R}^{n \times n}",
    r"R, D \in \mathbb{R}^{m \times m}",
    r"U \in \mathbb{R}^{n \times m}",
    r"V \in \mathbb{R}^{m \times n}",
    r"x, y \in \mathbb{R}^n",
    r"z \in \mathbb{R}^m",
    "P, Q and R are symmetric positive definite",
]
IDENTITIES = """
T(A @ B @ C) == T(C) @ T(B) @ T(A)
inv(A @ B) == inv(B) @ inv(A)
inv(A + U @ D @ V) == inv(A) - inv(A) @ U @ inv(inv(D) + V @ inv(A) @ U) @ V @ inv(A)
inv(A + B @ C) == inv(A) - inv(A) @ B @ inv(In + C @ inv(A) @ B) @ C @ inv(A)
inv(In + U @ V) @ U == U @ inv(Im + V @ U)
inv(In + A @ B) @ A == A @ inv(In + B @ A)
inv(inv(A) + inv(B)) == A @ inv(A + B) @ B
inv(A) - inv(B) == inv(A) @ (B - A) @ inv(B)
inv(inv(P) + T(V) @ inv(R) @ V) @ T(V) @ inv(R) == P @ T(V) @ inv(V @ P @ T(V) + R)
inv(inv(P) + T(A) @ inv(Q) @ A) == P - P @ T(A) @ inv(A @ P @ T(A) + Q) @ A @ P
inv(A + x @ T(y)) == inv(A) - inv(A) @ x @ T(y) @ inv(A) / (1 + T(y) @ inv(A) @ x)
det(A + x @ T(y)) == det(A) * (1 + T(y) @ inv(A) @ x)
det(A + U @ D @ V) == det(A) * det(D) * det(inv(D) + V @ inv(A) @ U)
det(In + A @ B) == det(In + B @ A)
det(P + A @ Q @ T(A)) == det(P) * det(Q) * det(inv(Q) + T(A) @ inv(P) @ A)
tr(A @ B @ C) == tr(C @ A @ B)
tr(T(A) @ B @ P) == tr(P @ T(B) @ A)
tr(A @ inv(A + B)) + tr(inv(A + B) @ B) == tr(In)
T(x) @ A @ y == tr(A @ y @ T(x))
T(x - U @ z) @ P @ (x - U @ z) == T(x) @ P @ x - 2 * T(z) @ T(U) @ P @ x + T(z) @ T(U) @ P @ U @ z
T(x) @ P @ x - 2 * T(y) @ x == T(x - inv(P) @ y) @ P @ (x - inv(P) @ y) - T(y) @ inv(P) @ y
T(x) @ (A + T(A)) @ x == 2 * T(x) @ A @ x
(A + B) @ (A - B) == A @ A - A @ B + B @ A - B @ B
inv(P + Q) @ P @ x + inv(P + Q) @ Q @ y == x + inv(P + Q) @ Q @ (y - x)
"""
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.MatMult: "", ast.Mult: r"\cdot"}


class Misfit(Exception):
    pass


def latex(node, tight=False):
    match node:
        case ast.Compare(left=left, comparators=[right]):
            return f"{latex(left)} = {latex(right)}"
        case ast.Name(id=name):
            return {"In": "I_n", "Im": "I_m"}.get(name, name)
        case ast.Constant(value=value):
            return str(value)
        case ast.Call(func=ast.Name(id="T" | "inv" as name), args=[arg]):
            base = latex(arg) if isinstance(arg, ast.Name) else f"({latex(arg)})"
            return base + (r"^{\top}" if name == "T" else "^{-1}")
        case ast.Call(func=ast.Name(id=name), args=[arg]):
            return rf"\operatorname{{{name}}}({latex(arg)})"
        case ast.BinOp(op=ast.Div()):
            return rf"\frac{{{latex(node.left)}}}{{{latex(node.right)}}}"
    is_sum = isinstance(node.op, ast.Add | ast.Sub)
    written = f"{latex(node.left, not is_sum)} {_SIGNS[type(node.op)]} {latex(node.right, True)}"
    return f"({written})" if tight and is_sum else written


def value(node, point):
    """A two-dimensional array. One of 1 × 1 is a number, which may scale a matrix."""
    match node:
        case ast.Name(id=name):
            return point[name]
        case ast.Constant(value=number):
            return np.array([[float(number)]])
        case ast.Call(func=ast.Name(id=name), args=[arg]):
            x = value(arg, point)
            if name != "T" and x.shape[0] != x.shape[1]:
                raise Misfit
            if name == "inv" and np.linalg.cond(x) > 1e9:
                raise np.linalg.LinAlgError
            apply = {"T": np.transpose, "inv": np.linalg.inv, "tr": np.trace, "det": np.linalg.det}
            return np.atleast_2d(apply[name](x))
        case ast.BinOp(op=ast.MatMult() | ast.Mult()):
            return _product([value(factor, point) for factor in _factors(node)])
    left, right = value(node.left, point), value(node.right, point)
    if right.shape != ((1, 1) if isinstance(node.op, ast.Div) else left.shape):
        raise Misfit
    return {ast.Add: np.add, ast.Sub: np.subtract, ast.Div: np.divide}[type(node.op)](left, right)


def _factors(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult | ast.Mult):
        return [*_factors(node.left), *_factors(node.right)]
    return [node]


def _product(factors):
    """Any run of factors from a row to a column is a number."""
    stack = []
    for x in factors:
        if x.size > 1 and stack and stack[-1].size > 1 and stack[-1].shape[1] != x.shape[0]:
            stack.append(x)
            continue
        while stack:
            last = stack.pop()
            x = last * x if 1 in (last.size, x.size) else last @ x
            if x.size > 1:
                break
        stack.append(x)
    if len(stack) > 1:
        raise Misfit
    return stack[0]


def judged(claim):
    """True or False, or None if a side is not defined."""
    draw = np.random.default_rng(0)
    for n, m in ((4, 3), (3, 5)):
        size = {"n": n, "m": m, "1": 1}
        point = {k: draw.normal(size=(size[r], size[c])) for k, (r, c) in SHAPES.items()}
        point |= {k: point[k] @ point[k].T + np.eye(len(point[k])) for k in DEFINITE}
        point |= {"In": np.eye(n), "Im": np.eye(m)}
        try:
            left, right = value(claim.left, point), value(claim.comparators[0], point)
        except Misfit:
            return False
        except np.linalg.LinAlgError:
            return None
        if left.shape != right.shape or not np.allclose(left, right, rtol=1e-6, atol=1e-8):
            return False
    return True


def _mutate(claim, pick):
    """Change the order of two factors, a sign, a transpose or an inverse."""
    holder = pick.choice(
        [node for node in ast.walk(claim) if isinstance(node, ast.BinOp | ast.Call)]
    )
    if isinstance(holder, ast.BinOp) and pick.random() < 0.4:
        if isinstance(holder.op, ast.Add | ast.Sub):
            holder.op = ast.Sub() if isinstance(holder.op, ast.Add) else ast.Add()
        elif isinstance(holder.op, ast.MatMult):
            before = holder.left
            if isinstance(before, ast.BinOp) and isinstance(before.op, ast.MatMult):
                before.right, holder.right = holder.right, before.right
            else:
                holder.left, holder.right = holder.right, before
        return
    field = "args" if isinstance(holder, ast.Call) else pick.choice(["left", "right"])
    old, name = (
        holder.args[0] if field == "args" else getattr(holder, field),
        pick.choice(["T", "inv"]),
    )
    if not isinstance(old, ast.Constant):
        is_marked = isinstance(old, ast.Call) and old.func.id == name
        new = old.args[0] if is_marked else ast.Call(ast.Name(name), [old], [])
        setattr(holder, field, [new] if field == "args" else new)


def mutants(count, seed=0):
    """Distinct claims as LaTeX, each with whether it is true."""
    pick, seen = random.Random(seed), set()
    originals = [ast.parse(line, mode="eval").body for line in IDENTITIES.strip().splitlines()]
    assert all(judged(claim) for claim in originals)
    while len(seen) < count:
        claim = deepcopy(pick.choice(originals))
        for _ in range(pick.choice([1, 1, 2])):
            _mutate(claim, pick)
        text, truth = latex(claim), judged(claim)
        if text not in seen and truth is not None:
            seen.add(text)
            yield text, truth
