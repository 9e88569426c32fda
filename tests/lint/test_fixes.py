"""An edit changes its own characters in the file, and no other byte."""

import codecs
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from symbayes.lint.fixes import change
from symbayes.lint.formats import extract
from symbayes.lint.pieces import Formula
from symbayes.lint.source import DocumentError, decode


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fixes(name, old, new, encoding="utf-8"):
    """The edits that put `new` in place of `old` in each formula, as it is read."""
    pieces = extract(decode(name, Path(name).read_bytes(), encoding), Path())
    places = [(p, p.text.find(old)) for p in pieces if isinstance(p, Formula) and old in p.text]
    return [[formula.edit(at, at + len(old), new)] for formula, at in places]


def place(edits):
    return edits[0].path, edits[0].cell, edits[0].start


def fixed(name, data, old, new, encoding="utf-8"):
    Path(name).write_bytes(data)
    for edits in reversed(fixes(name, old, new, encoding)):
        file = Path(edits[0].path)
        (own,) = [e for e in fixes(name, old, new, encoding) if place(e) == place(edits)]
        change(file.read_bytes(), own).write()
    return Path(name).read_bytes()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "gb18030"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_encoding_and_line_ends_stay(mark, codec, end):
    text = f"é\r\n{end}a - 1\xa0$x\xa0= a - 1${end}{end}$${end}y = a - 1{end}$$ \n"
    wanted = text.replace("= a - 1", "= a + 1")
    after = fixed("a.md", mark + text.encode(codec), "a - 1", "a + 1", codec)
    assert after == mark + wanted.encode(codec)


@pytest.mark.parametrize(
    ("text", "old", "new", "wanted"),
    [
        (r"$x\_1 = a$", "a", "a_2", r"$x\_1 = a\_2$"),
        (r"$x = a\_1$", " _1", "^2", r"$x = a^2$"),
        (r"$x = a \\, b$", "b", r"b \, \{c\}", r"$x = a \\, b \\, \\{c\\}$"),
        (r"\\(x = \\frac{a}{b}\\)", "{b}", r"{\beta}", r"\\(x = \\frac{a}{\\beta}\\)"),
        ("$a &lt; b$", "b", "b < c", "$a &lt; b &lt; c$"),
        ("$a &lt; b$", "<", ">", "$a &gt; b$"),
        ("|h|\n|-|\n|$x = E[a]$|", "a", "a|y", "|h|\n|-|\n|$x = E[a\\|y]$|"),
        (r"$x = \alpha(b)$", "(b)", "b", r"$x = \alpha b$"),
        (r"$x = ab$", "a", r"\alpha ", r"$x = \alpha b$"),
        ("$x = a + 1$", "+ 1", "", "$x = a$"),
        ("$-x = a$", "-", "", "$x = a$"),
        ("$- x = a$", "-", "", "$x = a$"),
        ("> $$\n> x\n> = a\n> $$", "x\n  = a", "x = b", "> $$\n> x\n> = b\n> $$"),
    ],
)
def test_an_edit_is_typed_as_its_formula_is(text, old, new, wanted):
    assert fixed("a.md", text.encode(), old, new).decode() == wanted


def test_a_comment_in_a_formula_is_never_overwritten():
    Path("a.tex").write_text("\\[ x = a %c\n+ b \\]")
    assert fixes("a.tex", "a   \n+ b", "c") == [[None]]


@pytest.mark.parametrize("ascii_only", [True, False])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebook_keeps_all_else(ascii_only, indent):
    def notebook(term):
        cells = [
            {"cell_type": "code", "source": ["'$x = \\alpha$'"], "outputs": [{"source": 1.50}]},
            {
                "source": ['😀 "é"\r\n', "", f"$x = {term}$\n", f"$y = {term}$"],
                "cell_type": "markdown",
            },
            {"cell_type": "markdown", "metadata": {"source": "]"}, "source": f"$z = {term}$"},
        ]
        text = json.dumps({"metadata": {}, "cells": cells}, ensure_ascii=ascii_only, indent=indent)
        return text.replace("1.5", "1.50").replace("\n", "\r\n").encode()

    assert fixed("a.ipynb", notebook("\\alpha"), "\\alpha", "\\beta") == notebook("\\beta")


def test_an_included_file_is_changed_through_its_link_and_keeps_its_mode():
    Path("real.txt").write_text("$x = a$")
    Path("real.txt").chmod(0o640)
    Path("part.tex").symlink_to("real.txt")
    assert fixed("main.tex", b"\\input{part} $y = a$", "a", "b") == b"\\input{part} $y = b$"
    assert Path("part.tex").is_symlink()
    assert Path("real.txt").read_text() == "$x = b$"
    assert Path("real.txt").stat().st_mode & 0o777 == 0o640


def test_a_file_that_changed_meanwhile_is_left_alone():
    Path("a.md").write_text("$x = a$")
    (edits,) = fixes("a.md", "a", "b")
    made = change(b"$x = a$", edits)
    Path("a.md").write_text("$y = a$")
    for late in (lambda: change(b"$y = a$", edits), made.write):
        with pytest.raises(DocumentError, match="has changed"):
            late()
    assert [path.read_text() for path in Path().iterdir()] == ["$y = a$"]


def test_a_repair_that_the_encoding_lacks_is_refused():
    Path("a.md").write_text("$x = a$")
    with pytest.raises(DocumentError, match="cp1252"):
        change(b"$x = a$", *fixes("a.md", "a", "θ", "cp1252"))


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_the_diff_applies():
    Path("my notes.md").write_bytes("é\r\n\r\n$x = a$".encode("cp1252"))
    made = change(Path("my notes.md").read_bytes(), *fixes("my notes.md", "a", "b", "cp1252"))
    assert b"\n-$x = a$\n" in made.diff()
    subprocess.run(["patch", "--binary", "-sp0"], input=made.diff(), check=True)
    assert Path("my notes.md").read_bytes() == made.after != made.before


WRONG = (
    b"Let $X \\sim \\mathrm{Beta}(a, b)$.\r\n\r\n"
    b"$$\\mathrm{Var}(X) = \\frac{ab}{(a+b)^2 (a+b-1)}$$\r\n\r\n"
    b"$$E[X^2] = \\frac{a(a-1)}{(a+b)(a+b+1)}$$\r\n"
)
RIGHT = WRONG.replace(b"-1", b"+1")


def test_fix_repairs_each_formula_and_a_second_run_changes_nothing(cli):
    Path("a.md").write_bytes(WRONG)
    shown = cli("check", "--diff", "a.md")
    assert (shown.exit_code, shown.stderr) == (1, "would fix 2 formulas\n")
    assert "+$$E[X^2] = \\frac{a(a+1)}" in shown.stdout
    assert Path("a.md").read_bytes() == WRONG
    for count in (2, 0):
        result = cli("check", "--fix", "a.md")
        assert (result.exit_code, result.stderr) == (0, f"fixed {count} formulas\n")
        assert "2 proved" in result.stdout
        assert Path("a.md").read_bytes() == RIGHT


def test_fix_prints_what_is_piped_in(cli):
    Path("a.md").write_text("kept")
    result = cli("check", "--fix", "-", "--stdin-filename", "a.md", input=WRONG)
    assert (result.exit_code, result.stdout_bytes) == (0, RIGHT)
    assert Path("a.md").read_text() == "kept"


def test_fix_reaches_an_included_file(cli):
    model, formulas = WRONG.split(b"\r\n", 1)
    Path("main.tex").write_bytes(model + b" \\input{part}")
    Path("part.tex").write_bytes(formulas)
    assert cli("check", "--fix").exit_code == 0
    assert Path("part.tex").read_bytes() == formulas.replace(b"-1", b"+1")


def test_fix_follows_a_link_out_of_the_folder_only_if_it_is_named(cli):
    Path("notes").mkdir()
    Path("other.md").write_bytes(WRONG)
    Path("notes/link.md").symlink_to("../other.md")
    assert "outside the folder" in cli("check", "--fix", "notes").stderr
    assert Path("other.md").read_bytes() == WRONG
    assert cli("check", "--fix", "notes/link.md").exit_code == 0
    assert Path("other.md").read_bytes() == RIGHT
