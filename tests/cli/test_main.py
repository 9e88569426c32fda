import os
import subprocess
import sys

import pytest

from symbayes.cli import VERBS
from symbayes.errors import InternalError

COMMAND = [sys.executable, "-m", "symbayes"]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip() for line in run.stderr.splitlines()}


def test_a_page_without_formulas_is_checked_without_the_engine(tmp_path):
    (page := tmp_path / "page.md").write_text("Only words.\n")
    imported = imported_by("check", str(page))
    assert "markdown_it" in imported
    assert imported.isdisjoint({"numpy", "flint", "mpmath", "symbayes.kernel", "multiprocessing"})


@pytest.mark.parametrize("verb", [(), *((verb,) for verb in VERBS)], ids=" ".join)
def test_help_imports_nothing_heavy(verb):
    imported = imported_by(*verb, "--help")
    assert "click" in imported
    assert imported.isdisjoint({"sympy", "mpmath", "matplotlib", "symbayes.model.terms"})


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (InternalError("sides differ"), 2, "a fault in symbayes: sides differ"),
        (ZeroDivisionError("oops"), 2, "a fault in symbayes: ZeroDivisionError: oops"),
    ],
)
def test_no_failure_looks_like_a_refutation(cli, monkeypatch, failure, status, message):
    def fail():
        raise failure

    monkeypatch.setattr("symbayes.api.catalogue", fail)
    run = cli("list")
    assert (run.exit_code, run.stderr.count("\n")) == (status, 1)
    assert message in run.stderr


def test_a_closed_pipe_is_silent():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*COMMAND, "list"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


def test_output_is_utf8_in_any_locale():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    shown = subprocess.check_output(
        [*COMMAND, "derive", "beta.mean", "--no-crosscheck"], env=environment
    )
    assert "α/(α + β)" in shown.decode()


def test_control_characters_in_an_error_are_disarmed(cli):
    run = cli("derive", "beta.mean", "--at", "\x1b]0;x\x07=1")
    assert "\ufffd]0;x\ufffd" in run.stderr
