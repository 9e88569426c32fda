"""An edit changes its own characters in the file, and no other byte."""

import codecs
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from symbayes.lint.fixes import changes, write_all
from symbayes.lint.formats import extract
from symbayes.lint.pieces import Formula
from symbayes.lint.source import decode


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fixes(name, old, new, encoding="utf-8"):
    """The edits that put `new` in place of `old` in each formula, as it is read."""
    pieces = extract(decode(name, Path(name).read_bytes(), encoding), Path())
    places = [(p, p.text.find(old)) for p in pieces if isinstance(p, Formula) and old in p.text]
    return [[formula.edit(at, at + len(old), new)] for formula, at in places]


def fixed(name, data, old, new, encoding="utf-8"):
    Path(name).write_bytes(data)
    made, problems = changes(fixes(name, old, new, encoding))
    assert write_all(made) == (made, problems)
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
    edits = fixes("a.md", "a", "b")
    made, _ = changes(edits)
    Path("a.md").write_text("$y = a$")
    for done, problems in (changes(edits), write_all(made)):
        assert not done
        assert "has changed" in problems[0].message
    assert [path.read_text() for path in Path().iterdir()] == ["$y = a$"]


def test_a_fix_that_overlaps_another_is_left_out():
    Path("a.md").write_text("$x = a$")
    (change,), _ = changes(fixes("a.md", "a", "a + 1") * 2)
    assert (change.after, change.fixes) == (b"$x = a + 1$", 1)


def test_a_repair_that_the_encoding_lacks_is_refused():
    Path("a.md").write_text("$x = a$")
    made, (problem,) = changes(fixes("a.md", "a", "θ", "cp1252"))
    assert not made
    assert "cp1252" in problem.message


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_the_diff_applies():
    Path("my notes.md").write_bytes("é\r\n\r\n$x = a$".encode("cp1252"))
    (change,), _ = changes(fixes("my notes.md", "a", "b", "cp1252"))
    assert b"\n-$x = a$\n" in change.diff()
    subprocess.run(["patch", "--binary", "-sp0"], input=change.diff(), check=True)
    assert Path("my notes.md").read_bytes() == change.after != change.before
