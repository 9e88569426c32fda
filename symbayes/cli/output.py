"""Where a command's output goes."""

import click

from symbayes.terminal import harmless


def echo(text: str, *, err: bool = False) -> None:
    """Print text that may quote a user's, with its control characters disarmed."""
    click.echo(harmless(text), err=err)
