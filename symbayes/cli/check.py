"""`symbayes check`: lint the mathematics in documents."""

from __future__ import annotations

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from symbayes.cli import options
from symbayes.cli.output import progress
from symbayes.errors import SymbayesError

if TYPE_CHECKING:
    from symbayes.lint import Checked, Document, Finding, Problem
    from symbayes.lint.fixes import Change


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...", callback=options.expanded)
@click.option("--given", multiple=True, metavar="TEXT", help="Assume this everywhere. Repeatable.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["full", "concise", "json", "github"]),
    default="full",
    show_default=True,
    help="The form of the report.",
)
@click.option(
    "--verbose", "-v", is_flag=True, help="Also list what is undecided or was taken as given."
)
@click.option("--strict", is_flag=True, help="Fail on suspect and undecided formulas too.")
@click.option(
    "--fix", is_flag=True, help="Make each repair that is proved, small and the only one."
)
@click.option("--diff", is_flag=True, help="Print those repairs as a diff, and change nothing.")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="The number of processes.  [default: one for each core]",
)
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    metavar="S",
    help="A limit on the time for one formula.  [default: none; work is counted]",
)
@click.option(
    "--encoding", metavar="NAME", help="Of files with no byte order mark.  [default: utf-8]"
)
@click.option(
    "--stdin-filename",
    default="<stdin>",
    metavar="NAME",
    help="The name of standard input, whose suffix gives its format.  [default: Markdown]",
)
def command(
    paths: tuple[str, ...],
    given: tuple[str, ...],
    style: str,
    verbose: bool,
    strict: bool,
    fix: bool,
    diff: bool,
    jobs: int | None,
    seconds: float | None,
    encoding: str | None,
    stdin_filename: str,
) -> None:
    """Find the wrong formulas in Markdown, LaTeX, notebooks and reStructuredText.

    A PATH is a file, a folder, or - for standard input. The default is the current folder.
    Exits with 1 if a formula is refuted, and with 2 if a file cannot be read.
    """
    from symbayes.lint import check_documents, documents
    from symbayes.lint.report import report

    # The sample matrices are tiny, and the idle threads of NumPy's library would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    listed = documents([path for path in paths or (".",) if path != "-"], given, seconds, encoding)
    piped = _piped(stdin_filename, given, seconds, encoding) if "-" in paths else None
    if piped:
        listed = [*(document for document in listed if document.path != piped.path), piped]
    if not listed:
        click.echo("warning: no documents to check", err=True)

    with progress("Checking", len(listed)) as advance:
        outcomes = check_documents(listed, jobs or _cores(), advance)
    changes: list[Change] = []
    if fix or diff:
        outcomes, changes = _repaired(listed, outcomes, paths, write=not diff)
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    problems = _told(outcomes)
    if fix or diff:
        _show_changes(changes, piped, diff=diff)
    if diff:
        sys.exit(2 if problems else int(bool(changes)))
    shown = report(findings, problems, style, verbose=verbose, strict=strict)
    click.echo(shown, err=bool(fix and piped))
    sys.exit(2 if problems else int(_fails(findings, strict=strict)))


def _fails(findings: list[Finding], *, strict: bool) -> bool:
    failing = ("refuted", "suspect", "undecided") if strict else ("refuted",)
    return any(finding.status in failing for finding in findings)


def _piped(
    name: str, given: tuple[str, ...], seconds: float | None, encoding: str | None
) -> Document:
    from symbayes.lint import Document
    from symbayes.lint.settings import settings_for
    from symbayes.lint.source import MAX_BYTES

    folder = Path(name).parent
    settings = settings_for(folder).overridden(given, seconds, encoding)
    return Document(name, folder, settings, sys.stdin.buffer.read(MAX_BYTES + 1))


def _told(outcomes: list[Checked]) -> list[Problem]:
    """The problems with the files, once they and the warnings are printed."""
    from symbayes.lint.report import problem_line

    problems = [problem for outcome in outcomes for problem in outcome.problems]
    for warning in (warning for outcome in outcomes for warning in outcome.warnings):
        click.echo(problem_line(warning).replace("error", "warning", 1), err=True)
    for problem in problems:
        click.echo(problem_line(problem), err=True)
    return problems


def _show_changes(changes: list[Change], piped: Document | None, *, diff: bool) -> None:
    """Print the diff, or the mended text of standard input, and the number of repairs."""
    if diff:
        click.echo(b"".join(change.diff() for change in changes), nl=False)
    elif piped:
        click.echo(
            next((c.after for c in changes if c.path == piped.path), piped.content), nl=False
        )
    count = sum(change.fixes for change in changes)
    click.echo(f"{'would fix' if diff else 'fixed'} {count} formula{'s' * (count != 1)}", err=True)


def _repaired(
    listed: list[Document],
    outcomes: list[Checked],
    named: tuple[str, ...],
    *,
    write: bool,
) -> tuple[list[Checked], list[Change]]:
    """The outcomes after the repairs, and the changes that were made or would be."""
    from symbayes.lint import Problem
    from symbayes.lint.fixing import fixed

    results, changes = [], []
    own_paths = {str(Path(path)) for path in named}
    for document, before in zip(listed, outcomes, strict=True):
        after, own = fixed(document, before, own_paths)
        for change in own:
            try:
                if write and document.content is None:
                    change.write()
                changes.append(change)
            except SymbayesError as error:
                problem = Problem(change.path, str(error))
                after = replace(before, problems=(*after.problems, problem))
        results.append(after)
    return results, changes


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
