"""`symbayes check`: reports, exit statuses, settings, bad files and worker processes."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

RIGHT = "Let $X \\sim \\mathrm{Beta}(a, b)$. Então a média é $E[X] = \\frac{a}{a+b}$.\n"
WRONG = RIGHT + "\nAlso $\\mathrm{Var}(X) = \\frac{ab}{(a+b)^2 (a+b-1)}$.\n"
OPEN = "Here $E[Q] = \\frac{u}{v}$.\n"


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments, input=None):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("check", "--seconds", 30, *arguments, input=input)

    return run


def places(result):
    found = json.loads(result.stdout)["findings"]
    return [(one["line"], one["column"], one["status"]) for one in found]


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [(RIGHT, [], 0), (WRONG, [], 1), (OPEN, [], 0), (OPEN, ["--strict"], 1)],
)
def test_exit_status(check, text, options, status):
    assert check({"a.md": text}, *options).exit_code == status


def test_the_full_report(check):
    lines = check({"a.md": WRONG}, "a.md").stdout.splitlines()
    assert lines[0].startswith("a.md:3:")
    assert lines[0].endswith("refuted: the two sides differ")
    assert lines[2] == "3 | " + WRONG.splitlines()[2]
    assert any(line.startswith("  = help: ") and "a+b+1" in line for line in lines)
    assert any("given X" in line for line in lines)
    assert lines[-1] == "3 formulas: 1 proved, 1 refuted, 1 given, 0 undecided"


def test_verbose_says_which_given_would_settle_it(check):
    assert "undecided:" not in check({"a.md": OPEN}).stdout
    assert "symbayes: given Q ~" in check({}, "--verbose").stdout


@pytest.mark.parametrize("style", ["full", "concise", "github", "json"])
def test_document_text_stays_text(check, style):
    text = WRONG.replace("Also", "\x1b[2J ##[error]")
    output = check({"::a,b.md": text}, "--format", style).stdout
    assert "\x1b" not in output
    assert "##[" not in output
    commands = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == (style == "github")
    assert all("file=%3A%3Aa%2Cb.md,line=3," in line for line in commands)


@pytest.mark.parametrize(
    "content",
    [
        WRONG.replace("\n", "\r\n").encode(),
        WRONG.encode("utf-8-sig"),
        WRONG.encode("utf-16"),
        WRONG.replace(" ", "\xa0").encode(),
    ],
    ids=["crlf", "bom", "utf-16", "no-break spaces"],
)
def test_a_file_as_people_save_it_gives_the_same_findings(check, content):
    clean = places(check({"a.md": WRONG}, "--format", "json"))
    assert places(check({"a.md": content}, "--format", "json")) == clean


@pytest.mark.parametrize("encoding", ["cp1252", "gb18030"])
def test_an_older_encoding_is_refused_until_it_is_named(check, encoding):
    clean = places(check({"a.md": WRONG}, "--format", "json"))
    assert check({"a.md": WRONG.encode(encoding)}).exit_code == 2
    settings = f'[tool.symbayes]\nencoding = "{encoding}"'
    assert places(check({"pyproject.toml": settings}, "--format", "json")) == clean


def test_a_bad_file_gets_one_line_and_the_others_are_checked(check):
    files = {"a.md": WRONG, "b.md": b"\x00\x01\x02\xff" * 99, "c.ipynb": '{"cells": ['}
    result = check({**files, "d.md": b"a" * 20_000_001}, *files, "d.md", "e.md", "--jobs", 1)
    assert result.exit_code == 2
    names = [line.split(": ")[1] for line in result.stderr.splitlines()]
    assert names == ["b.md", "c.ipynb", "d.md", "e.md"]
    assert "1 refuted" in result.stdout


def test_a_bad_comment_is_reported_with_its_line(check):
    result = check({"a.md": RIGHT + "\n<!-- symbayes: given X ~ -->\n<!-- symbayes: skip -->"})
    assert result.exit_code == 2
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == ["a.md:3", "a.md:4"]


def test_a_notebook_counts_lines_within_the_cell(check):
    cells = [{"cell_type": "markdown", "source": line} for line in WRONG.splitlines()]
    result = check({"a.ipynb": json.dumps({"cells": cells})}, "--format", "json")
    last = json.loads(result.stdout)["findings"][-1]
    assert (last["cell"], last["line"], last["status"]) == (3, 1, "refuted")


def test_standard_input(check):
    result = check({}, "-", "--stdin-filename", "a.tex", "--format", "concise", input=WRONG)
    assert result.stdout.startswith("a.tex:3:")


def test_an_included_file_is_checked_once_with_its_context(check):
    main = "\\newcommand{\\m}{\\frac{b}{a+b}} Let $X \\sim Beta(a, b)$. \\input{part}"
    result = check({"main.tex": main, "part.tex": "So $E[X] = \\m$."}, "--format", "json", "-j", 1)
    found = json.loads(result.stdout)["findings"]
    assert [Path(one["path"]).name for one in found] == ["main.tex", "part.tex"]
    assert found[1]["counterexample"]


def test_settings_set_conventions_and_exclusions(check):
    files = {"a.md": "If $X \\sim Gamma(a, b)$, then $E[X] = ab$.", "drafts/b.md": WRONG}
    table = '[tool.symbayes]\nexclude = ["drafts/"]\nconventions = { gamma = "%s" }'
    assert "1 proved" in check({**files, "pyproject.toml": table % "scale"}).stdout
    assert "proved," not in check({"pyproject.toml": table % "rate"}).stdout.splitlines()[-1]
    result = check({"pyproject.toml": table % "size"})
    assert result.exit_code == 2
    assert "rate, scale" in result.stderr


def test_several_processes_give_the_same_report(check):
    files = {"a.md": WRONG, "b.md": RIGHT, "c.md": OPEN}
    assert check(files, "-v", "--jobs", 2).stdout == check({}, "-v", "--jobs", 1).stdout


def running(pid):
    status = Path(f"/proc/{pid}/stat")
    try:
        return status.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(tmp_path, stop):
    for name in "abcd":
        (tmp_path / f"{name}.md").write_text(WRONG * 300, encoding="utf-8")
    command = [sys.executable, "-m", "symbayes", "check", "--jobs", "2", tmp_path]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as parent:
        children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
        while len(workers := children.read_text().split()) < 2:
            assert parent.poll() is None
            time.sleep(0.05)
        time.sleep(0.3)
        os.kill(parent.pid, stop)
        assert b"Traceback" not in parent.communicate(timeout=60)[1]
    for _ in range(200):
        if not any(map(running, workers)):
            return
        time.sleep(0.05)
    pytest.fail("a worker is still running")
