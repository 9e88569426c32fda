"""`symbayes derive`: a result with its steps."""

from __future__ import annotations

import json
import os
import shutil
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symbayes.cli import options
from symbayes.cli.output import echo
from symbayes.errors import SymbayesError

if TYPE_CHECKING:
    from symbayes.api import Derivation
    from symbayes.verification.evaluation import CrossCheck

_SUFFIXES = {".tex": "tex", ".md": "markdown", ".qmd": "markdown", ".json": "json"}


@click.command("derive", short_help="Derive a named result or any quantity, step by step.")
@click.argument("names", nargs=-1, required=True, metavar="NAME|QUANTITY...")
@options.given
@options.conventions
@options.at
@click.option(
    "--format",
    "-f",
    "form",
    type=click.Choice(["text", "latex", "tex", "markdown", "json"]),
    help="latex is a fragment and tex a whole document.  [default: by the suffix of FILE, or text]",
)
@click.option("--output", "-o", metavar="FILE", help="Write to this file.")
@options.detail
@options.layout
@options.notation
@options.rename
@options.operators
@options.brackets
@click.option("--bold", is_flag=True, help="Set vectors in bold.")
@click.option(
    "--crosscheck/--no-crosscheck",
    default=True,
    help="Evaluate every step from the densities.  [default: on]",
)
@options.digits
def command(
    names: tuple[str, ...],
    given: tuple[str, ...],
    conventions: dict[str, str],
    at: tuple[str, ...],
    form: str | None,
    output: str | None,
    detail: Any,
    layout: str | None,
    notation: str | None,
    rename: tuple[str, ...],
    crosscheck: bool,
    digits: int,
    **style: str | bool | None,
) -> None:
    """Derive a result that `symbayes list` names, or any quantity, in checked steps.

    \b
      symbayes derive dirichlet.mode --format latex
      symbayes derive 'beta.*' -o beta.tex
      symbayes derive beta-binomial.posterior --at alpha=5 --at beta=3 --at n=10 --at y=7
      symbayes derive 'Var(1/X)' --given 'X ~ Beta(a, b)'

    The line about the cross-check goes to standard error.
    """
    from symbayes import files
    from symbayes.api import derive

    output = None if output == "-" else output
    form = form or _format_of(output)
    values, chosen = options.pairs("--at", at), options.chosen_notation(notation, rename, **style)
    found = [
        derive(name, given, conventions=conventions, notation=chosen, detail=detail)
        for name in _expanded(names)
    ]
    found = _with_values(found, values)
    _check_renames(found)

    # At a terminal the steps show while they are checked. A file or a pipe gets checked ones only.
    early = output is None and form != "json" and sys.stdout.isatty()
    if early:
        click.echo(_written(found, [], form, layout, terminal=True), nl=False)
    checks = [derivation.crosscheck(digits) for derivation in found] if crosscheck else []
    if output is not None:
        files.write(output, _written(found, checks, form, layout, terminal=False))
    elif not early:
        click.echo(_written(found, checks, form, layout, terminal=False), nl=False)
    if early and checks:
        echo("", err=True)
    for derivation, check in zip(found, checks, strict=False):
        label = f"{derivation.name or derivation.title}: " * (len(found) > 1)
        echo(f"{label}{check}", err=True)


def _format_of(output: str | None) -> str:
    suffix = Path(output or "").suffix.lower()
    if suffix == ".pdf":
        raise SymbayesError("derive writes no PDF; write a .tex file and run pdflatex on it")
    return _SUFFIXES.get(suffix, "text")


def _expanded(names: tuple[str, ...]) -> list[str]:
    """The names, with a pattern such as beta.* replaced by those that it matches."""
    from symbayes.api import catalogue

    found: list[str] = []
    for name in names:
        pattern = "*" in name and ("." in name or name.strip("*") == name.removesuffix("*"))
        found += [known for known in catalogue() if pattern and fnmatchcase(known, name)] or [name]
    return list(dict.fromkeys(found))


def _with_values(found: list[Derivation], values: dict[str, str]) -> list[Derivation]:
    """Each derivation takes the values that it has a use for, and each value must have one."""
    unused = {name for name in values if not any(derivation.takes(name) for derivation in found)}
    return [
        derivation.at(
            {n: value for n, value in values.items() if n in unused or derivation.takes(n)}
        )
        if values
        else derivation
        for derivation in found
    ]


def _check_renames(found: list[Derivation]) -> None:
    """A rename that touches nothing is a misspelling."""
    from symbayes.printing.names import parse

    fitted = [derivation.section().fitted()[1] for derivation in found]
    names = [parse(symbol) for notation in fitted for symbol in notation.symbols]
    in_use = {name.letter for name in names} | {name.plain.removesuffix("^2") for name in names}
    for old in fitted[0].rename:
        if old not in in_use:
            raise SymbayesError(f"there is no symbol {old} to rename")


def _written(
    found: list[Derivation],
    checks: list[CrossCheck],
    form: Any,
    layout: str | None,
    *,
    terminal: bool,
) -> str:
    from symbayes import render
    from symbayes.render.records import record

    style: dict[str, Any] = {"layout": layout or ("article" if form == "latex" else "page")}
    if terminal:
        style["columns"] = max(min(shutil.get_terminal_size().columns - 1, 120), 40)
        style["colour"] = not os.environ.get("NO_COLOR")
    sections = [derivation.section(**style) for derivation in found]
    if form == "tex":
        return render.document(sections)
    if form != "json":
        return "\n".join(render.fragment(section, form) for section in sections)
    summaries: list[Any] = [_summary(check) for check in checks] or [None] * len(found)
    records = [record(s) | {"crosscheck": c} for s, c in zip(sections, summaries, strict=True)]
    return json.dumps({"derivations": records}, ensure_ascii=False, indent=2) + "\n"


def _summary(check: CrossCheck) -> dict[str, Any]:
    return {
        "asked": check.asked,
        "digits": check.digits,
        "checked": check.checked,
        "unchecked": len(check.unchecked),
        "points": check.points,
        "message": str(check),
    }
