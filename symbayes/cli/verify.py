"""`symbayes verify`: whether one formula holds."""

import json
import re
import sys

import click

from symbayes.cli import options
from symbayes.cli.output import echo

_EXIT_STATUS = {"refuted": 1, "undecided": 3}
_NEGATIVE = re.compile(r"-[^-gh]|-[gh]\(")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A claim may start with a minus sign. A space before it keeps it from being an option."""
        return super().parse_args(ctx, [" " * bool(_NEGATIVE.match(arg)) + arg for arg in args])


@click.command("verify", cls=_Command)
@click.argument("claim")
@options.given
@options.conventions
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
def command(
    claim: str,
    given: tuple[str, ...],
    conventions: dict[str, str],
    explain: bool,
    style: str,
    seconds: float,
) -> None:
    """Say whether a formula holds, and how to repair it if it does not.

    CLAIM is LaTeX, Unicode or plain text, or - for standard input. Exits with 1 if it is refuted,
    and with 3 if it is undecided.
    """
    from symbayes.verification.verdicts import verify

    if claim == "-":
        claim = sys.stdin.buffer.read(1_000_000).decode("utf-8-sig", errors="replace")
    verdict = verify(claim.strip(), given, seconds, conventions=conventions)
    derivation = None
    if explain:
        from symbayes.verification.verdicts.explaining import explanation

        derivation = explanation(verdict, seconds)
    if style == "json":
        more = {"explanation": derivation} if explain else {}
        click.echo(json.dumps(verdict.as_dict() | more, indent=2))
    else:
        click.echo(verdict.report())
        if derivation:
            echo("\n" + derivation)
    sys.exit(_EXIT_STATUS.get(verdict.status, 0))
