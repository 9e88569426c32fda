"""Fixtures that run the command line, pdflatex and KaTeX."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def program():
    """The path of an outside program. Without it the test is skipped, except in CI."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture
def cli(monkeypatch):
    """Run the command in this process. The result has `exit_code`, `stdout` and `stderr`."""
    from symbayes.cli import main

    monkeypatch.delenv("SYMBAYES_TRACEBACK", raising=False)

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=input)

    return run


@pytest.fixture(scope="session")
def derivations():
    """The whole catalogue."""
    from symbayes import catalogue, derive

    return [derive(name) for name in catalogue()]


@pytest.fixture(scope="session")
def scalar_derivations(derivations):
    """Those without vectors and matrices, which tests/multivariate covers."""
    from tests.entries import OF_NUMBERS

    return [derivation for derivation in derivations if derivation.name in OF_NUMBERS]


@dataclass(frozen=True)
class Compiled:
    pdf: Path
    log: str

    @property
    def overfull(self):
        return re.findall(r"^Overfull \\[hv]box.*", self.log, re.MULTILINE)


@pytest.fixture
def pdflatex(program, tmp_path):
    """Compile a whole document, and fail on any error."""
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error"]

    def compile_document(source, runs=1):
        (tmp_path / "page.tex").write_text(source, encoding="utf-8")
        for _ in range(runs):
            run = subprocess.run(
                [*command, "-no-shell-escape", "page.tex"], cwd=tmp_path, capture_output=True
            )
            assert run.returncode == 0, run.stdout.decode(errors="replace")[-2000:]
        log = (tmp_path / "page.log").read_text(encoding="utf-8", errors="replace")
        return Compiled(tmp_path / "page.pdf", log)

    return compile_document


_KATEX = """
const katex = require(process.argv[1]);
const failures = [];
for (const [source, displayMode] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  try { katex.renderToString(source, {displayMode, strict: "error"}); }
  catch (error) { failures.push(`${source}: ${error.message}`); }
}
console.log(JSON.stringify(failures));
"""
_MATHS = re.compile(r"\\.|\$\$(.+?)\$\$|\$((?:\\.|[^$\\])+)\$", re.DOTALL)


@pytest.fixture(scope="session")
def katex(program):
    """Render every formula of a Markdown text, fail on any error, and give their number."""
    package = Path(program("katex")).resolve().parent

    def render(markdown):
        found = _MATHS.findall(markdown)
        formulas = [(shown or inline, bool(shown)) for shown, inline in found if shown or inline]
        run = subprocess.run(
            [program("node"), "-e", _KATEX, package],
            input=json.dumps(formulas),
            capture_output=True,
            encoding="utf-8",
        )
        assert run.returncode == 0, run.stderr
        assert json.loads(run.stdout) == []
        return len(formulas)

    return render
