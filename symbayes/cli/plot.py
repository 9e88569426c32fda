"""`symbayes plot`: a figure of a model's own densities."""

from typing import Any

import click

from symbayes.cli import options
from symbayes.cli.output import echo
from symbayes.errors import SymbayesError


@click.command("plot", short_help="Draw densities, an update, bars or a triangle.")
@click.argument("distributions", nargs=-1, required=True, metavar="DISTRIBUTION|NAME...")
@click.option("--output", "-o", required=True, metavar="FILE", help="A .pdf, .svg or .png file.")
@options.given
@options.at
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=V1,V2,...",
    help="Draw one distribution for each value. Repeated, the lists advance together.",
)
@click.option(
    "--kind",
    type=click.Choice(["auto", "density", "update"]),
    default="auto",
    help="density draws a posterior without its prior and likelihood.",
)
@click.option("--mass", default="0.95", show_default=True, help="That of the credible interval.")
@click.option("--hdi", is_flag=True, help="The interval of highest density, not of equal tails.")
@click.option("--label", "labels", multiple=True, help="The legend of each curve in turn.")
@click.option("--title", default="", help="A title above the figure.")
@click.option("--dpi", type=int, default=200, show_default=True, help="The resolution of a PNG.")
@options.notation
@options.rename
def command(
    distributions: tuple[str, ...],
    output: str,
    given: tuple[str, ...],
    at: tuple[str, ...],
    vary: tuple[str, ...],
    dpi: int,
    notation: str | None,
    rename: tuple[str, ...],
    **choices: Any,
) -> None:
    """Draw distributions, or that of a named result with numbers put in.

    \b
      symbayes plot 'Beta(1, b)' --vary b=0.5,1,2,3,4,5,6,7 -o shapes.pdf
      symbayes plot beta-binomial.posterior --at alpha=5 --at beta=3 --at n=10 --at y=7 -o coin.svg
      symbayes plot 'Dir(1, 1, 1)' 'Dir(4, 2, 7)' -o triangles.png
      symbayes plot 'y' --given 'p ~ Beta(2, 5)' --given 'y | p ~ Bin(20, p)' -o counts.pdf
    """
    from symbayes import api, figures
    from symbayes.figures.figure import format_of

    format_of(output)
    values, chosen = options.pairs("--at", at), options.chosen_notation(notation, rename)
    sources = [
        api.derive(source, notation=chosen).at(values) if api.is_name(source) else source
        for source in distributions
    ]
    if all(isinstance(source, str) for source in sources):
        given += tuple(f"{name} = {_bracketed(value)}" for name, value in values.items())
    elif any(isinstance(source, str) for source in sources) and values:
        raise SymbayesError("--at is for either named results or distributions; use --given")
    lists = {name: _entries(listed) for name, listed in options.pairs("--vary", vary).items()}
    figures.plot(*sources, given=given, vary=lists, notation=chosen, **choices).save(output, dpi)
    echo(f"wrote {output}")


def _bracketed(value: str) -> str:
    return f"({value})" if len(_entries(value)) > 1 else value


def _entries(listed: str) -> list[str]:
    """Split at the commas that no bracket encloses."""
    entries, depth = [""], 0
    for sign in listed:
        depth += (sign in "([") - (sign in ")]")
        if sign == "," and not depth:
            entries.append("")
        else:
            entries[-1] += sign
    if not all(entry.strip() for entry in entries):
        raise SymbayesError(f"a value is missing in {listed!r}")
    return entries
