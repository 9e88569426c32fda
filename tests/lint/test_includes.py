"""A document draws on the other files of its project, and on no others."""

from pathlib import Path

import pytest

from symbayes.lint.formats import extract
from symbayes.lint.formats.project import Project
from symbayes.lint.pieces import Formula, Macro
from symbayes.lint.source import decode

DEFINED = "\\newcommand{\\V}{v}"


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Write the files, and give the formulas, macros and warnings of the first, checked alone."""
    monkeypatch.chdir(tmp_path)

    def run(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        path = Path(next(iter(files)))
        project = Project(path.parent)
        pieces = extract(decode(str(path), path.read_bytes()), project)
        return (
            [piece.text.strip() for piece in pieces if isinstance(piece, Formula)],
            [piece.text for piece in pieces if isinstance(piece, Macro)],
            [f"{problem.line}: {problem.message}" for problem in project.skipped],
        )

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"m.tex": "\\input a \\input b.tex\n", "a.tex": "$a$", "b.tex": "$b$"},
        {"m.tex": "\\import{s/}{a}", "s/a.tex": "$a$\\subimport{t/}{b}", "s/t/b.tex": "$b$"},
        {"m.tex": "\\import{s/}{t/a}", "s/t/a.tex": "$a$\\input{b}", "s/b.tex": "$b$"},
        {"m.tex": "\\def\\d{s}\\def\\c#1{\\input{\\d/#1}}\\c{a}$b$", "s/a.tex": "$a$"},
        {"m.tex": "\\subfile{a}$b$", "a.tex": "\\begin{document}$a$\\end{document}$no$"},
        {"m.tex": "\\input{a}$b$", "a.tex": "\\endinput $a$\n$no$"},
        {"m.qmd": "{{< include _a.qmd >}}\n\n$b$", "_a.qmd": "$a$"},
        {"m.Rmd": "```{r, child='a.Rmd'}\n```\n$b$", "a.Rmd": "$a$"},
        {"m.md": "```{include} a.md\n```\n$b$", "a.md": "$a$"},
        {"m.rst": ".. include:: a.inc\n\n:math:`b`", "a.inc": ":math:`a`"},
    ],
)
def test_included_files(read, files):
    formulas, _, warnings = read(files)
    assert (formulas, warnings) == (["a", "b"], [])


@pytest.mark.parametrize(
    "files",
    [
        {"m.tex": "\\usepackage{amsmath,own}", "own.sty": DEFINED + "$no$"},
        {"m.tex": "\\documentclass{own}", "own.cls": DEFINED},
        {"s/m.tex": "\\input{../d}", "d.tex": DEFINED, ".git/HEAD": ""},
        {"m.qmd": f"---\nheader-includes: |\n  {DEFINED}\n---\n"},
        {"m.qmd": "---\ninclude-in-header:\n  - file: d.tex\n---\n", "d.tex": DEFINED},
        {"m.Rmd": "---\noutput:\n  pdf:\n    includes: {in_header: d.tex}\n---", "d.tex": DEFINED},
        {"m.md": "---\nmath:\n  '\\V': 'v'\n---\n"},
        {"s/m.qmd": "", "_quarto.yml": "format:\n  pdf:\n    include-in-header: d", "d": DEFINED},
        {"m.md": "", "_config.yml": "mathjax3_config:\n  tex:\n    macros: {V: [v]}"},
        {"m.Rmd": "", "_bookdown.yml": "", "index.Rmd": DEFINED + "$no$"},
        {"m.md": "<script>MathJax = {tex: {macros: {V: 'v',\n}}};</script>"},
        {"m.md": f"```{{=latex}}\n{DEFINED}\n```"},
    ],
)
def test_macros_from_elsewhere(read, files):
    assert read(files) == ([], [DEFINED], [])


def test_a_chapter_starts_as_its_main_file_leaves_it(read):
    main = "\\documentclass{book}\\newif\\ifold\\input{d}$no$\\include{s/c}\\def\\V{later}"
    files = {"s/c.tex": "\\ifold $no$ \\fi \\input{s/a}", "s/a.tex": "$a$", "d.tex": DEFINED}
    other = "\\documentclass{book}\\def\\V{other}"
    assert read({**files, "main.tex": main, "a.tex": other, ".git/HEAD": ""}) == (
        ["a"],
        [DEFINED],
        [],
    )
    assert read({**files, "d.tex": "\\def\\W{w}"})[1] == ["\\newcommand{\\W}{w}"]


def test_a_chapter_finds_its_main_file_with_no_repository(read):
    main = "\\documentclass{book}\\input{d}\\include{s/c}"
    assert read({"s/c.tex": "$a$", "main.tex": main, "d.tex": DEFINED}) == (["a"], [DEFINED], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.tex", "\\input{../secret}"),
        ("m.tex", "\\import{../}{secret}"),
        ("m.tex", "\\input{link}"),
        ("m.tex", "\\input{.git/secret}"),
        ("m.qmd", "---\ninclude-in-header: ../secret.tex\n---"),
        ("m.qmd", "{{< include /../secret.tex >}}"),
        ("m.rst", ".. include:: ../secret.tex"),
    ],
)
def test_nothing_comes_from_outside_the_project(read, name, text):
    Path("p").mkdir()
    Path("p/link.tex").symlink_to("../secret.tex")
    secret = DEFINED + "$no$"
    *found, (warning,) = read(
        {f"p/{name}": text, "secret.tex": secret, "p/.git/secret.tex": secret}
    )
    assert found == [[], []]
    assert "outside the project" in warning


def test_a_missing_input_is_a_warning_and_the_rest_is_checked(read, cli):
    read({"m.tex": "$1 + 1 = 2$\n\\input{gone}"})
    result = cli("check", "m.tex")
    assert result.stderr == "warning: m.tex:2: gone.tex is skipped: it was not found\n"
    assert result.exit_code == 0
    assert "1 formula" in result.stdout
