"""`symbayes list`: the named derivations."""

import click

from symbayes.errors import SymbayesError


@click.command("list", short_help="List the named derivations.")
@click.argument("words", nargs=-1, metavar="[WORD]...")
def command(words: tuple[str, ...]) -> None:
    """List the named derivations, or those whose name and title hold every WORD."""
    from symbayes.api import catalogue

    titles = {
        name: title
        for name, title in catalogue().items()
        if all(word.lower() in f"{name} {title}".lower() for word in words)
    }
    if not titles:
        raise SymbayesError(f"no derivation matches {' '.join(words)!r}")
    width = max(map(len, titles))
    for name, title in titles.items():
        click.echo(f"{click.style(name.ljust(width), bold=True)}  {title}")
