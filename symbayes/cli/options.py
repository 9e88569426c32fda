"""The options that several commands share."""

import glob
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from symbayes.errors import SymbayesError

if TYPE_CHECKING:
    from symbayes.printing import Notation

given = click.option(
    "--given",
    "-g",
    multiple=True,
    metavar="TEXT",
    help="A distribution, definition, value or condition, such as 'X ~ Beta(a, b)'. Repeatable.",
)

conventions = click.option(
    "--convention",
    "--conventions",
    "conventions",
    multiple=True,
    metavar="FAMILY=FORM",
    callback=lambda _context, _option, items: pairs("--convention", items),
    help="What a family's parameters are, as in gamma=scale or normal=sd. Repeatable.",
)

digits = click.option(
    "--digits",
    type=click.IntRange(1, 1000),
    default=50,
    show_default=True,
    metavar="N",
    help="The number of significant digits.",
)

at = click.option(
    "--at",
    multiple=True,
    metavar="NAME=VALUE",
    help="Put in a number, or a vector such as alpha=1,1,1. Repeatable.",
)

notation = click.option(
    "--notation",
    type=click.Choice(["murphy", "bolstad"], case_sensitive=False),
    help="Use a textbook's letters.",
)

rename = click.option(
    "--rename",
    multiple=True,
    metavar="OLD=NEW",
    help="Rename a symbol, as in theta=rho. Repeatable.",
)

operators = click.option(
    "--operators",
    type=click.Choice(["blackboard", "upright", "italic"]),
    help="The typeface of E.  [default: blackboard]",
)

brackets = click.option(
    "--brackets",
    type=click.Choice(["mixed", "square", "round"]),
    help="The brackets of E and Var.  [default: mixed, as in E[X] and Var(X)]",
)

detail = click.option(
    "--detail",
    type=click.Choice(["result", "key", "all"]),
    help="Show the result only, the key steps or all steps.  [default: all]",
)

layout = click.option(
    "--layout",
    type=click.Choice(["page", "article", "slide", "wide-slide"]),
    help="Break lines for A4 with 2.5 cm margins, for LaTeX's plain article, or for beamer.",
)


def pairs(option: str, items: Iterable[str]) -> dict[str, str]:
    """The names and values of a repeated NAME=VALUE option."""
    found: dict[str, str] = {}
    for item in items:
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals and value):
            raise SymbayesError(f"{option} needs NAME=VALUE, not {item!r}")
        if found.setdefault(name, value) != value:
            raise SymbayesError(f"{option} gives {name} two values")
    return found


def chosen_notation(
    preset: str | None, renames: Iterable[str], **style: str | bool | None
) -> "Notation | None":
    """The notation that --notation, --rename, --operators and --brackets ask for, if any."""
    from symbayes.printing import Notation

    chosen: dict[str, Any] = {"preset": preset, "rename": pairs("--rename", renames), **style}
    chosen = {option: value for option, value in chosen.items() if value}
    return Notation(**chosen) if chosen else None


def expanded(_context: object, _option: object, paths: Iterable[str]) -> tuple[str, ...]:
    """Paths with patterns such as *.md expanded, which the shells of Windows leave undone."""
    matches = [(path, [] if os.path.exists(path) else sorted(glob.glob(path))) for path in paths]
    return tuple(found for path, some in matches for found in some or [path])
