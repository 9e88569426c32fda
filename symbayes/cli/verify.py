"""`symbayes verify`: whether one formula holds."""

import json
import sys

import click

from symbayes.cli import options
from symbayes.cli.output import echo

_EXIT_STATUS = {"refuted": 1, "undecided": 3}


@click.command("verify", context_settings={"ignore_unknown_options": True})
@click.argument("claim")
@options.given
@click.option("--explain", is_flag=True, help="Also print the derivation of the true value.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="The form of the verdict.",
)
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=5,
    show_default=True,
    metavar="S",
    help="The time budget.",
)
def command(claim: str, given: tuple[str, ...], explain: bool, style: str, seconds: float) -> None:
    """Say whether a formula holds, and how to repair it if it does not.

    CLAIM is LaTeX, Unicode or plain text, or - for standard input. Exits with 1 if it is refuted,
    and with 3 if it is undecided.
    """
    from symbayes.verdicts import verify
    from symbayes.verdicts.explaining import explanation

    if claim == "-":
        claim = sys.stdin.buffer.read(1_000_000).decode("utf-8-sig", errors="replace").strip()
    verdict = verify(claim, given, seconds)
    derivation = explanation(verdict, seconds) if explain else None
    if style == "json":
        more = {"explanation": derivation} if explain else {}
        click.echo(json.dumps(verdict.as_dict() | more, indent=2))
    else:
        click.echo(verdict.report())
        if derivation:
            echo("\n" + derivation)
    sys.exit(_EXIT_STATUS.get(verdict.status, 0))
