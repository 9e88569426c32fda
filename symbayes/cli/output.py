"""Where a command's output goes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from symbayes.terminal import harmless


def echo(text: str, *, err: bool = False) -> None:
    """Print text that may quote a user's, with its control characters disarmed."""
    click.echo(harmless(text), err=err)


@contextmanager
def progress(task: str, total: int) -> Iterator[Callable[..., None]]:
    """A bar on a terminal, with the call that advances it. It is gone when the work is done."""
    if not sys.stderr.isatty():
        yield lambda amount=1: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # Without a refreshing thread, since workers may be forked while the bar is up.
    with Progress(
        task,
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        counted = bar.add_task("", total=total)
        bar.refresh()

        def advance(amount: float = 1) -> None:
            before = int(bar.tasks[0].percentage)
            bar.advance(counted, amount)
            if amount >= 1 or int(bar.tasks[0].percentage) != before:
                bar.refresh()

        yield advance
