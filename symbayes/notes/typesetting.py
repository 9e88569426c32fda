"""From LaTeX to PDF, with the installed TeX."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from symbayes.errors import OutOfTime, SymbayesError

INSTALL = (
    "install TeX Live, MacTeX or MiKTeX (on Debian or Ubuntu: "
    "apt install texlive-latex-recommended lmodern)"
)
SECONDS = 300
_MOST_RUNS = 4
_JOB = "symbayes-notes"
_TROUBLE = re.compile(
    r"^(?:Overfull \\[hv]box .*|LaTeX Warning: (?:Reference|Label|Citation) .*)", re.MULTILINE
)


class TeXError(SymbayesError):
    """TeX is missing, or it stopped at an error."""


@dataclass(frozen=True)
class Typeset:
    """`warnings` are TeX's about overfull boxes and undefined references."""

    pdf: bytes
    warnings: tuple[str, ...]


def installed() -> bool:
    return shutil.which("pdflatex") is not None


def typeset(source: str, figures: Mapping[str, bytes]) -> Typeset:
    """Compile in a temporary folder, until the references settle.

    Files that the source itself inputs are looked for in the current folder.
    """
    with tempfile.TemporaryDirectory(prefix="symbayes-") as name:
        folder = Path(name)
        for path, content in {f"{_JOB}.tex": source.encode(), **figures}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        before = None
        for run in range(_MOST_RUNS):
            log = _run(folder, source, draft=run == 0)
            after = [file.read_bytes() for file in sorted(folder.glob("*.[at][uo][xc]"))]
            if after == before:
                break
            before = after
        pdf = folder / f"{_JOB}.pdf"
        if not pdf.exists():
            raise TeXError("TeX made no page, because the notes are empty")
        return Typeset(pdf.read_bytes(), tuple(_TROUBLE.findall(log)))


def _run(folder: Path, source: str, draft: bool) -> str:
    settings = {
        # With the date fixed, the PDF is the same byte for byte on each run.
        "SOURCE_DATE_EPOCH": os.environ.get("SOURCE_DATE_EPOCH", "0"),
        "TEXINPUTS": os.pathsep.join([".", os.getcwd(), os.environ.get("TEXINPUTS", "")]),
        "max_print_line": "10000",
    }
    options = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    try:
        done = subprocess.run(
            ["pdflatex", *options, *["-draftmode"] * draft, f"{_JOB}.tex"],
            cwd=folder,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise OutOfTime(f"TeX did not finish in {SECONDS} s") from None
    log = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode:
        raise TeXError(_cause(log, source))
    return log


def _cause(log: str, source: str) -> str:
    """TeX's first error, with the line of the source at which it stopped."""
    error = re.search(r"^! ?(.*)", log, re.MULTILINE)
    if not error:
        return f"TeX failed: {' '.join(log.strip().splitlines()[-3:])}"
    if missing := re.search(r"File `(.*\.(?:sty|cls))' not found", error[1]):
        return f"TeX lacks {missing[1]}; install the package that has it"
    if lacking := re.search(r"Unicode character (.* \(U\+\w+\))", error[1]):
        return f"pdflatex has no glyph for {lacking[1]}; replace it, or build Markdown"
    place = re.search(r"^l\.(\d+) (.*)", log[error.start() :], re.MULTILINE)
    runaway = re.search(r"^Runaway argument\?\n(.*)", log, re.MULTILINE)
    message = f"TeX failed: {error[1].strip()}"
    if runaway:
        return f"{message}\n  in: {runaway[1].strip()}"
    lines = source.split("\n")
    if place and int(place[1]) <= len(lines):
        read = place[2].strip().removeprefix("...")
        if read not in (line := lines[int(place[1]) - 1]) or read == r"\end{frame}":
            # Within a frame or a macro, TeX shows the faulty text on the line after the error.
            line = log[error.end() :].strip().partition("\n")[0]
        return f"{message}\n  in: {line.strip()[:300]}"
    return message
