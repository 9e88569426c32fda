"""`symbayes run`, as an author uses it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HEAD = "from symbayes import Notes, latex, plot\nnotes = Notes('A title')\n"
GOOD = HEAD + (
    "notes.derive('beta.mean')\n"
    "notes.figure(plot('Beta(2, 3)'), 'A curve.', name='curve')\n"
    "notes.text('See [@beta.mean] and [@curve].')\n"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.py").write_text(GOOD)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("*.*")}


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("pdf", ["good.pdf"]),
        ("tex", ["good-figures/curve.pdf", "good.tex"]),
        ("markdown", ["good-figures/curve.svg", "good.md"]),
    ],
)
def test_each_run_gives_the_same_bytes(cli, program, form, names):
    if form == "pdf":
        program("pdflatex")
    result = cli("run", "good.py", "--out", "first", "--format", form)
    assert (result.exit_code, result.stderr) == (0, "")
    command = [sys.executable, "-m", "symbayes", "run", "good.py", "-o", "a b/second", "-f", form]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "5"}, check=True)
    assert sorted(contents("first")) == names
    assert contents("first") == contents("a b/second")


def test_scripts_become_chapters_in_order_and_cite_each_other(cli):
    Path("_shared.py").write_text("LETTERS = {'theta': 'rho'}")
    for name, chapter, entry in (("a", 2, "variance"), ("b", 1, "mean")):
        Path(f"{name}.py").write_text(
            "from symbayes import Notes\nfrom _shared import LETTERS\n"
            f"notes = Notes('On the {entry}', chapter={chapter}, notation=LETTERS)\n"
            f"notes.derive('beta.{entry}')\n"
            "if __name__ == '__main__': print(notes)"
        )
    options = ["-f", "markdown", "--title", "50%", "--operators", "upright"]
    result = cli("run", "_shared.py", "a.py", "b.py", "a.py", *options)
    assert result.stdout == f"wrote {Path('build/notes.md')}\n"
    written = Path("build/notes.md").read_text()
    assert written.startswith("# 50%\n\n## On the mean")
    assert r"By (1.1), $\mathrm{E}[\rho]" in written
    assert written.count(r"\tag{2.1}") == 1


def test_options_override_the_script(cli):
    options = ["--notation", "bolstad", "--detail", "result", "--layout", "slide", "--fragments"]
    assert cli("run", "good.py", "-f", "latex", "--name", "talk", *options).exit_code == 0
    written = Path("build/talk.tex").read_text()
    assert written.startswith(r"\begin{frame}")
    assert r"\mathbb{E}[p] = \frac{a}{a + b}" in written
    assert r"\int" not in written
    assert r"\label{eq:beta.mean}" in Path("build/fragments/beta.mean.tex").read_text()


def test_a_wrong_step_fails_at_its_line(cli):
    Path("wrong.py").write_text(
        HEAD + "(\n"
        "    notes.calc('E[X]', given='X ~ Beta(a, b)')\n"
        "    .equals('B(a+1, b)/B(a, b)')\n"
        "    .equals('a/(a-b)')\n"
        "    .equals('1')\n"
        ")\n"
    )
    result = cli("run", "wrong.py")
    assert result.exit_code == 1
    assert result.stderr.startswith("wrong.py:6: refuted")
    assert "6 |     .equals('a/(a-b)')" in result.stderr
    assert "= at a = " in result.stderr
    assert "help: B(a+1, b)/B(a, b) = a/(a+b) is proved" in result.stderr
    assert not Path("build").exists()


@pytest.mark.parametrize(
    ("script", "status", "message"),
    [
        (HEAD + "1/0", 2, "bad.py:3: error: ZeroDivisionError"),
        (HEAD + "def f():\n    notes.derive('beta.maen')\nf()", 2, "bad.py:4: error: no deriv"),
        (HEAD + "notes.text('a'", 2, "bad.py:3: error: SyntaxError"),
        (HEAD + "raise SystemExit(0)", 2, "bad.py:3: error: the script exits early"),
        (HEAD + "notes.equation('E[X] = m', given='X ~ Beta(a, b)')", 3, "bad.py:3: undecided"),
        (HEAD + "notes.text('[@nowhere]')", 2, "bad.py:3: nothing in the notes is called"),
        (HEAD.replace("')", "', layout='slide')"), 2, "cannot mix the layouts"),
        ("x = 1", 2, "bad.py makes no notes"),
        ("\0", 2, "bad.py"),
    ],
)
def test_a_failing_script_shows_the_cause_and_leaves_the_output(cli, script, status, message):
    Path("build").mkdir()
    Path("build/notes.md").write_text("earlier")
    Path("bad.py").write_text(script)
    result = cli("run", "good.py", "bad.py", "--format", "markdown")
    assert result.exit_code == status
    assert message in result.stderr
    assert "a fault in symbayes" not in result.stderr
    assert contents("build") == {"notes.md": b"earlier"}


def test_a_rename_that_makes_symbols_collide_is_refused(cli):
    result = cli("run", "good.py", "--rename", "alpha=beta")
    assert result.exit_code == 2
    assert "both α and β" in result.stderr
    assert not Path("build").exists()


@pytest.mark.parametrize("layout", ["page", "slide"])
def test_a_failing_tex_run_shows_the_cause_and_leaves_the_output(cli, program, layout):
    program("pdflatex")
    Path("build").mkdir()
    Path("build/bad.pdf").write_text("earlier")
    Path("bad.py").write_text(HEAD + r"notes.text(latex(r'an \unknown command'))")
    result = cli("run", "bad.py", "--layout", layout)
    assert result.exit_code == 2
    assert "Undefined control sequence" in result.stderr
    assert r"an \unknown" in result.stderr
    assert contents("build") == {"bad.pdf": b"earlier"}


def test_tex_finds_the_authors_files_has_no_shell_and_reports_overfull_lines(cli, program):
    program("pdflatex")
    Path("macros.tex").write_text(r"\newcommand{\wide}{\rule{2\linewidth}{1pt}}")
    Path("own.py").write_text(
        "from symbayes import Notes, latex\n"
        r"notes = Notes('T', preamble=r'\input{macros}')"
        "\n"
        r"notes.text(latex(r'\ifnum\pdfshellescape=0 \wide\else\unknown\fi'))"
    )
    result = cli("run", "own.py")
    assert result.exit_code == 0
    assert result.stderr.startswith("warning: Overfull")


def test_without_tex_the_source_is_written(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("run", "good.py")
    assert result.exit_code == 2
    assert "install TeX Live" in result.stderr
    assert sorted(contents("build")) == ["good-figures/curve.pdf", "good.tex"]


def test_without_tex_the_authors_own_source_is_kept(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    Path("good.tex").write_text("my own lecture")
    result = cli("run", "good.py", "--out", ".")
    assert result.exit_code == 2
    assert "good.tex is left as it is" in result.stderr
    assert contents(".") == {"good.py": GOOD.encode(), "good.tex": b"my own lecture"}


def test_documents_do_not_share_their_figures(cli):
    names = ["лекция", "задачи", "week 1", "week-1", "week.1"]
    for name in names:
        assert cli("run", "good.py", "-f", "markdown", "--name", name).exit_code == 0
    links = {re.search(r"\]\((.*)\)", Path("build", f"{n}.md").read_text())[1] for n in names}
    assert len(links) == len(names)
    assert all(Path("build", link).is_file() for link in links)


def test_a_pattern_of_scripts_is_expanded_where_the_shell_leaves_it(cli):
    assert cli("run", "go*.py", "-f", "markdown").stdout.startswith(
        f"wrote {Path('build/good.md')}"
    )
    assert "nothing*.py" in cli("run", "nothing*.py").stderr
