"""`symbayes check`: lint the mathematics in documents."""

import os
import sys
from pathlib import Path

import click

from symbayes.cli import options
from symbayes.cli.output import progress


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
    jobs: int | None,
    seconds: float | None,
    encoding: str | None,
    stdin_filename: str,
) -> None:
    """Find the wrong formulas in Markdown, LaTeX, notebooks and reStructuredText.

    A PATH is a file, a folder, or - for standard input. The default is the current folder.
    Exits with 1 if a formula is refuted, and with 2 if a file cannot be read.
    """
    from symbayes.lint import Document, check_documents, documents
    from symbayes.lint.report import problem_line, report
    from symbayes.lint.settings import settings_for
    from symbayes.lint.source import MAX_BYTES

    listed = documents([path for path in paths or (".",) if path != "-"], given, seconds, encoding)
    if "-" in paths:
        folder = Path(stdin_filename).parent
        settings = settings_for(folder).overridden(given, seconds, encoding)
        content = sys.stdin.buffer.read(MAX_BYTES + 1)
        listed = [document for document in listed if document.path != stdin_filename]
        listed.append(Document(stdin_filename, folder, settings, content))
    if not listed:
        click.echo("warning: no documents to check", err=True)

    with progress("Checking", len(listed)) as advance:
        outcomes = check_documents(listed, jobs or _cores(), advance)
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    problems = [problem for outcome in outcomes for problem in outcome.problems]
    for warning in (warning for outcome in outcomes for warning in outcome.warnings):
        click.echo(problem_line(warning).replace("error", "warning", 1), err=True)
    for problem in problems:
        click.echo(problem_line(problem), err=True)
    click.echo(report(findings, problems, style, verbose=verbose, strict=strict))
    failing = ("refuted", "suspect", "undecided") if strict else ("refuted",)
    sys.exit(2 if problems else int(any(finding.status in failing for finding in findings)))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
