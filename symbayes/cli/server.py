"""`symbayes server`: check documents in an editor, as they are typed."""

from importlib.util import find_spec

import click

from symbayes.errors import SymbayesError


@click.command("server")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it.
def command() -> None:
    """Run a language server on standard input and output.

    It shows refuted and suspect formulas as you type, offers repairs as quick fixes, and says on
    hover how a formula was read. It needs the extra "server".
    """
    if find_spec("pygls") is None:
        raise SymbayesError("the server needs pygls; in a clone, run: pip install '.[server]'")
    from symbayes.lint.server import server

    server.start_io()
