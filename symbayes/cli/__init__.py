"""The command line. Each verb is a module with a `command` that imports the engine when it runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from symbayes.cli.output import echo
from symbayes.errors import InternalError, SymbayesError

VERBS = ("list", "derive", "verify", "evaluate", "check", "server", "plot", "run")
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
OBJECTS_BETWEEN_COLLECTIONS = 250_000  # more than the imports make


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        command: click.Command = import_module(f"symbayes.cli.{cmd_name}").command
        return command

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        # On Windows, click would expand 'beta.*' and 'a*b' as patterns of file names.
        return super().main(*args, **kwargs, windows_expand_args=False)

    def invoke(self, ctx: click.Context) -> Any:
        """Status 1 means that something is refuted, so no failure may end with it."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, click.Abort):
            echo("interrupted", err=True)
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes the stream once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(PIPE_CLOSED)
        except Exception as error:
            if os.environ.get("SYMBAYES_TRACEBACK"):
                raise
            echo(_complaint(error), err=True)
            sys.exit(BAD_INPUT)


def _complaint(error: Exception) -> str:
    if isinstance(error, SymbayesError | OSError) and not isinstance(error, InternalError):
        return f"error: {error}"
    cause = error if isinstance(error, InternalError) else f"{type(error).__name__}: {error}"
    return f"error: a fault in symbayes: {cause} (SYMBAYES_TRACEBACK=1 shows where)"


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symbayes", message="%(prog)s %(version)s")
def main() -> None:
    """Derive, print and verify the formulas of Bayesian statistics, in checked steps.

    Exit status: 0 fine, 1 something is refuted, 2 bad usage or input, 3 a claim is undecided.
    """


def start() -> None:
    """Run the command as a process of its own.

    Looking for garbage among what the imports make, and again on leaving, took a third of a short
    command's time.
    """
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if "run" not in sys.argv:  # A script may leave files that only the collector would close.
        atexit.register(gc.freeze)
    main(prog_name="symbayes")
