"""`symbayes run`: build the notes that scripts assemble."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symbayes.cli import options
from symbayes.cli.output import echo, progress
from symbayes.errors import SymbayesError

if TYPE_CHECKING:
    from symbayes.notes.contents import Chapter
    from symbayes.notes.scripts import ScriptError

_STATUS = {"refuted": 1, "undecided": 3}


def _scripts(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    script = click.Path(exists=True, dir_okay=False, path_type=Path)
    return [script(path, option, context) for path in options.expanded(context, option, given)]


@click.command("run", short_help="Build lecture notes from Python scripts.")
@click.argument("scripts", nargs=-1, required=True, callback=_scripts)
@click.option(
    "--out",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="build",
    show_default=True,
    metavar="DIR",
    help="The folder to write to.",
)
@click.option(
    "--format",
    "-f",
    "form",
    type=click.Choice(["pdf", "tex", "latex", "markdown"]),
    default="pdf",
    show_default=True,
    help="tex is a whole document, and latex its body alone.",
)
@click.option("--name", help="The name of the file.  [default: that of the one script, or notes]")
@click.option("--title", default="", help="The title of the whole, above those of the chapters.")
@click.option("--fragments", is_flag=True, help="Also write each named result to DIR/fragments.")
@options.detail
@options.layout
@options.notation
@options.rename
@options.operators
@options.brackets
def command(
    scripts: list[Path],
    out: Path,
    form: Any,
    name: str | None,
    title: str,
    fragments: bool,
    detail: str | None,
    layout: str | None,
    notation: str | None,
    rename: tuple[str, ...],
    **style: str | None,
) -> None:
    """Run Python scripts that fill in symbayes.Notes, and build one document of them all.

    \b
      symbayes run derivations/*.py --out build --format pdf
      symbayes run lecture.py --layout wide-slide --detail key --notation bolstad

    The scripts run as Python, so run only those that you trust. The options override what the
    scripts choose. Solutions to exercises go only into a second document, NAME-solutions.
    If anything fails, nothing is written.
    """
    from symbayes.notes import building
    from symbayes.notes.scripts import ScriptError, collect

    renames = options.pairs("--rename", rename)
    letters, changes = _chosen(preset=notation, **style), _chosen(detail=detail, layout=layout)

    def restyled(chapter: Chapter) -> Chapter:
        kept = {} if notation else chapter.notation.rename
        chosen = replace(chapter.notation, rename={**kept, **renames}, **letters)
        return replace(chapter, notation=chosen, **changes)

    name = name or (scripts[0].stem if len(scripts) == 1 else "notes")
    if Path(name).name != name:
        raise SymbayesError(f"--name is the name of a file within --out, unlike {name}")
    try:
        with progress("Running scripts", len(scripts)) as advance:
            chapters = [restyled(notes.contents) for notes in collect(scripts, advance)]
    except ScriptError as error:
        sys.exit(_report(error))
    suffix = building.SUFFIXES[form]
    whole = building.document(chapters, (title,) * bool(title))
    versions = building.versions(whole, out / (name.removesuffix(suffix) + suffix))
    with progress("Typesetting", len(versions)) as advance:
        built = building.build(versions, form, fragments, advance)
    for warning in built.warnings:
        echo(f"warning: {warning}", err=True)
    others = len(built.paths) - len(versions)
    more = f" and {others} more file{'s' * (others > 1)}" * bool(others)
    echo(f"wrote {', '.join(map(str, versions))}{more}")


def _chosen(**values: str | None) -> dict[str, Any]:
    return {option: value for option, value in values.items() if value}


def _report(error: ScriptError) -> int:
    """Show the script's line as a compiler would, and give the exit status."""
    from symbayes.notes import Unverified
    from symbayes.verification.verdicts.diagnostic import Mark, diagnostic

    status, (message, *notes) = "error", error.reason.splitlines() or [""]
    if isinstance(error.cause, Unverified):
        verdict = error.cause.verdict
        status, message, notes = verdict.status, verdict.reason, error.cause.notes
    indent = len(error.text) - len(error.text.lstrip())
    mark = Mark(error.line, indent + 1, len(error.text) + 1, error.text) if error.line else None
    click.echo(diagnostic(status, message, mark, notes, error.place), err=True)
    return _STATUS.get(status, 2)
