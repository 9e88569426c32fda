"""Each format gives up its mathematics, with true positions, and nothing else."""

import json

import pytest

from symbayes.lint.formats import extract
from symbayes.lint.pieces import Directive, Formula, Heading, Macro
from symbayes.lint.source import DocumentError, Source, decode, load


def pieces(name, text, kind, folder=None):
    return [piece for piece in extract(Source(str(name), text), folder) if isinstance(piece, kind)]


def formulas(name, text, folder=None):
    found = pieces(name, text, Formula, folder)
    return [" ".join(formula.text.split()) for formula in found if formula.closed]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a=b$ and $$c=d$$, \\(e=f\\) or \\[g=h\\]", ["a=b", "c=d", "e=f", "g=h"]),
        ("$ a = b $ and \\\\(c=d\\\\)", ["a = b", "c=d"]),
        ("It costs $5 or $10, and $a=b$.", ["a=b"]),
        ("From $5-$10, US$ 3 or R$ 4 for each of them, \\$a=b\\$", []),
        ("$a=b and then $c=d$ and $e=f$", ["c=d", "e=f"]),
        ("$a=b\n\nthen $c=d$", ["c=d"]),
        ("$$\na=b\n\nAnd so we have\n\n$$\nc=d\n$$\n\n$$e=f$$", ["c=d", "e=f"]),
        ("$$\na=b\n\nSo\n\n$$\nc=d\n$$", ["c=d"]),
        ("`$a=b$` ``$`c=d$`` <code>$e=f$</code> <!-- $g=h$\n\n$i=j$ --> ~~$k=l$~~", []),
        ("```python\n$a=b$\n```\n\n    $c=d$\n\n~~~\n$e=f$\n~~~", []),
        ("- item\n\n    $a=b$", ["a=b"]),
        ("!!! note\n\n    $a=b$", ["a=b"]),
        ("```math\na=b\n```\n$`c=d`$ {math}`e=f`", ["a=b", "c=d", "e=f"]),
        ("```{math}\n:label: one\na=b\n```", ["a=b"]),
        ("````{note}\n$a=b$\n```r\n$c=d$\n```\n````\n$e=f$", ["a=b", "e=f"]),
        ("> $$\n> a\n> = b\n> $$", ["a = b"]),
        ("$$\na\n=\nb\n- c\n\n     + d\n$$", ["a = b - c + d"]),
        ("$a = b\n+ c$", ["a = b + c"]),
        ("$a = \\text{if $b$} c$", ["a = \\text{if $b$} c"]),
        ("$a\\_1 &lt; 5% $", ["a _1 < 5%"]),
        ("---\ntitle: $a=b$\n---\n% $c=d$\n[e](http://x/$f=g$)", []),
        ("均值是$a=b$，方差是$c=d$。", ["a=b", "c=d"]),
    ],
)
def test_markdown(text, expected):
    assert formulas("a.md", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a=b$$c=d$ \\$ $$e=f$$ \\[g=h\\]", ["a=b", "c=d", "e=f", "g=h"]),
        ("% $a=b$\n5\\% $c=d$ \\\\% $e=f$", ["c=d"]),
        ("\\[ a % = $b\n = c \\\\[2pt] \\]", ["a = c \\\\[2pt]"]),
        ("\\verb|$a=b$| \\begin{verbatim}$c=d$\\end{verbatim}\\url{x%y} $e=f$", ["e=f"]),
        ("\\iffalse $a=b$ \\ifx\\fi $c=d$ \\else $e=f$ \\fi", ["e=f"]),
        ("$a=b\n\n$c=d$ \\begin{align} e=f \n\n $g=h$", ["c=d", "g=h"]),
        ("\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}\\be a=b \\ee", ["a=b"]),
        ("<<chunk>>=\nx$a=b$c\n@\n$d=e$\\end{document}$f=g$", ["d=e"]),
        ("\\[ a \\pause = b \\]", ["a = b"]),
    ],
)
def test_latex(text, expected):
    assert formulas("a.tex", text) == expected


RST = """\
Title
=====

Here :math:`a = b`, but not ``:math:`no``` or::

   :math:`no`

.. a comment :math:`no`
   that goes on :math:`no`

>>> ":math:`no`"
1

.. theorem:: Any directive
   :label: one

   .. math::
      :label: two

      c = d

      e = f

.. code-block:: python

   :math:`no`

.. include:: missing.rst

.. math:: g = h
"""


def test_rst():
    assert formulas("a.rst", RST) == ["a = b", "c = d", "e = f", "g = h"]
    assert formulas("a.rst.txt", ".. default-role:: math\n\n`a=b` `c <d>`_") == ["a=b"]


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.md", "# é\n\n> - x\n>   é $a=b$", (4, 8)),
        ("a.md", "```{note}\n\n  $a=b$\n```", (3, 4)),
        ("a.tex", "% x\n\n\t\\[a=b\\]", (3, 4)),
        ("a.rst", "- x\n\n  .. math::\n\n     a=b", (5, 6)),
    ],
)
def test_positions_are_those_of_the_source(name, text, place):
    (formula,) = pieces(name, text, Formula)
    assert formula.source.locate(formula.start) == place


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "<!-- symbayes: given a > 1 -->"),
        ("a.md", "% symbayes: given $a > 1$"),
        ("a.md", "[//]: # (symbayes: given a > 1)"),
        ("a.tex", "text % symbayes: given a > 1"),
        ("a.tex", "\\[ a % symbayes: given a > 1\n\\]"),
        ("a.rst", ".. symbayes: given a > 1\n\n:math:`a`"),
    ],
)
def test_comments_carry_directives(name, text):
    assert [(d.verb, d.argument) for d in pieces(name, text, Directive)] == [("given", "a > 1")]


def test_headings_and_macros():
    text = "---\ntitle: One\n---\n## Two\n$\\newcommand{\\E}[1]{E[#1]}$"
    assert pieces("a.md", text, Heading) == [Heading(0, "One"), Heading(2, "Two")]
    assert pieces("a.md", text, Macro) == [Macro("\\newcommand{\\E}[1]{E[#1]}")]
    assert pieces("a.tex", "\\section*[x]{One}", Heading) == [Heading(2, "One")]


def test_a_notebook_counts_cells_and_lines_within_them():
    cells = [
        {"cell_type": "code", "source": "'$a=b$'"},
        {"cell_type": "markdown", "source": ["text\r\n", "$c=d$"]},
    ]
    (formula,) = pieces("a.ipynb", json.dumps({"cells": cells}), Formula)
    assert (formula.text, formula.source.cell) == ("c=d", 2)
    assert formula.source.locate(formula.start) == (2, 2)


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', '{"cells": [{}]}', "[" * 10**5])
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(DocumentError):
        extract(Source("a.ipynb", text))


def test_input_stays_in_the_folder_and_survives_cycles(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (tmp_path / "outside.tex").write_text("$no=1$")
    (folder / "link.tex").symlink_to(tmp_path / "outside.tex")
    (folder / "part.tex").write_text("$a=b$ \\input{main} \\input{part}")
    text = f"\\input{{part}}\\input{{../outside}}\\input{{link}}\\input{{{tmp_path}/outside}}$c=d$"
    (folder / "main.tex").write_text(text)
    assert formulas(folder / "main.tex", text, folder) == ["a=b", "c=d"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(encoding, end):
    text = "A função não é\n$a\xa0= b × c$, então\n"
    named = "utf-8" if encoding == "utf-8" else "cp1252"  # a byte order mark overrules it
    source = decode("a.md", text.replace("\n", end).encode(encoding), named)
    assert source.text == text.replace("\xa0", " ")


def test_a_stray_byte_is_refused_with_its_line():
    with pytest.raises(DocumentError, match=r"0x92 on line 2.*--encoding"):
        decode("a.md", "θ\nit".encode() + b"\x92s\n")


def test_what_is_not_text_is_refused(tmp_path):
    with pytest.raises(DocumentError, match="binary"):
        decode("a.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(DocumentError, match="20 MB"):
        decode("a.md", b"a" * 20_000_001)
    with pytest.raises(DocumentError, match="no such file"):
        load(tmp_path / "missing.md")
