"""Each format gives up its mathematics, with true positions, and nothing else."""

import json

import pytest

from symbayes import verify
from symbayes.lint.formats import extract
from symbayes.lint.pieces import Directive, Formula, Heading, Macro
from symbayes.lint.preamble import Preamble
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
        ("(a) x\n\n    $a$\n\nii. y\n\n    $b$\n\n(@) z\n\n    $c$", ["a", "b", "c"]),
        ("Term\n\n:   x\n\n    $a$\n\n[^1]: y\n\n    $b$", ["a", "b"]),
        ('=== "Tab"\n\n    $a$\n\n??? tip\n\n    $b$', ["a", "b"]),
        (":::{math}\n:label: x\na\n:::\n:::{code-block} tex\n$no$\n:::\n$b$", ["a", "b"]),
        ("::::{note}\n:::{math}\na\n:::\n$b$\n::::", ["a", "b"]),
        ("```{math} a\n```\n```{math}\n---\nlabel: x\n---\nb\n```", ["a", "b"]),
        ("```{eval-rst}\n.. math:: a\n```\n```{=latex}\nSo $b$ % $no$\n```", ["a", "b"]),
        ("1. x\n\n   - ```{note}\n     $a$\n     ```", ["a"]),
        ("```{theorem}\n$a$\n```\n```{solution, echo=FALSE}\n$no$\n```", ["a"]),
        ("::: {.hidden}\n::: x\n$no$\n:::\n$no$\n:::\n::: {.callout-tip}\n$a$\n:::", ["a"]),
        ('::: {.content-hidden when-format="pdf"}\n$a$\n:::', ["a"]),
        ('<div style="display: none"><div>$no$</div>$no$</div><div title="$no$">$a$</div>', ["a"]),
        ("{% comment %}$no${% endcomment %}{% highlight r %}$no${% endhighlight %}$a$", ["a"]),
        ("~$no$~ $a$, see~$b$~and ~5 or ~$c$ ~~$x~y$~~", ["a", "b", "c"]),
        ("$`r n` = `r f$a`$ and $b$", ["`r n` = `r f.a`", "b"]),
        ("$\\\\{a\\\\} \\\\, b$ \\\\(\\\\frac{c}{d}\\\\)", ["\\{a \\} \\, b", "\\frac{c}{d}"]),
        ("$$a &= b \\\\|c| &= d \\\\{e}$$", ["a &= b \\\\|c| &= d \\\\{e}"]),
        ("\\\\[a \\\\[2pt] b\\\\]", ["a \\\\[2pt] b"]),
        ("|h|\n|-|\n|$a\\|b$|\n\n$\\|c\\|$", ["a |b", "\\|c\\|"]),
        ("- > $$a\n  > = b$$", ["a = b"]),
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
        ("$a $and $ b$c", ["a", "b"]),
        (
            "\\iftrue $a$ \\else $no$ \\fi \\if0 $no$ \\fi \\ifx\\a\\b $b$ \\else $c$ \\fi",
            ["a", "b", "c"],
        ),
        ("\\newif\\ifx \\ifx $no$ \\fi \\xtrue \\ifx $a$ \\else $no$ \\fi", ["a"]),
        ("\\newif\\ifs \\ifdefined\\a \\strue \\fi \\ifs $a$ \\else $b$ \\fi", ["a", "b"]),
        ("\\newif\\ifs \\def\\show{\\strue} \\show \\ifs $a$ \\fi", ["a"]),
        ("\\NewEnviron{e}{\\[\\BODY\\]}\\begin{e}a\\end{e}", ["a"]),
        ("\\newenvironment{e}{\\align}{\\endalign}\\begin{e}a\\end{e}", ["a"]),
        ("\\[ a \\iffalse b \\else c \\fi \\iff d \\]", ["a c \\iff d"]),
        (
            "\\newtoggle{t}\\iftoggle{t}{$no$}{$a$}\\toggletrue{t}\\iftoggle{t}{$b$}{$no$}",
            ["a", "b"],
        ),
        ("\\newif\\ifs\\newcommand{\\s}[1]{\\ifs#1\\fi}\\s{$no$}\\strue\\s{$a$}", ["a"]),
        (
            "\\newcommand{\\r}[3][x]{\\emph{#3}}\\r[y]{$no$}{$a$}\\def\\l#1{\\l{#1}}\\l{$b$}",
            ["a", "b"],
        ),
        ("\\newcommand\\eq[1]{\\begin{align}#1\\end{align}}\\eq{a}\\ensuremath{b}", ["a", "b"]),
        ("\\newenvironment{e}{\\[}{\\]}\\begin{e}a\\end{e}", ["a"]),
        ("\\begin {empheq}[x]{align}a\\end {empheq}", ["a"]),
        ("\\excludecomment{s}\\NewEnviron{t}{}\\begin{s}$no$\\end{s}\\begin{t}$no$\\end{t}", []),
        ("\\def\\ba{\\[\\begin{array}{l}}\\def\\ea{\\end{array}\\]}\\ba a \\ea $b$", ["a", "b"]),
        (
            "\\begin{frame}<0>$no$\\end{frame}\\begin{frame}{$a$}\\only<2>{$b$}\\end{frame}",
            ["a", "b"],
        ),
        ("$a=\\only<1>{b}\\only<2>{c}$ $\\only<2>{d}$", ["a=\\only<1>{b}\\only<2>{c}", "{d}"]),
        ("\\DeclarePairedDelimiter\\n{|}{|}$\\n*{a}\\n[\\big]{b}$", ["\\n {a}\\n {b}"]),
        (
            "\\begin{tabular}{l*2{>{$}c<{$}}}\\hline x & a & b \\\\[1ex] $c$ & d\\end{tabular}",
            ["a", "b", "c", "d"],
        ),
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
        ("a.md", "x\n\n```{eval-rst}\n:math:`a=b`\n```", (4, 8)),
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


@pytest.mark.parametrize(
    ("definitions", "claim"),
    [
        (r"\let\f\frac", r"\f{4}{2}"),
        (r"\def\a{2}\let\b=\a\def\a{3}", r"\b"),
        (r"\newcommand{\a}{2}\providecommand{\a}{3}", r"\a"),
        ("\\newcommand{\\a}% why\n[1]{% so\n#1 + 1}", r"\a{1}"),
        (r"\NewDocumentCommand{\a}{O{3} m}{#1 - #2}", r"\a{1}"),
        (r"\DeclarePairedDelimiterX{\a}[2]{(}{)}{#1 - #2}", r"2 \a*{4}{3}"),
    ],
)
def test_definitions_mean_what_they_do_in_tex(definitions, claim):
    preamble = Preamble()
    for macro in pieces("a.tex", definitions, Macro):
        preamble = preamble.defining(macro.text)
    (text,) = formulas("a.tex", f"{definitions}${claim} = 2$")
    assert verify(text, preamble.used_in(text)).holds


def test_html():
    text = '<h2>Mean</h2>\n\n    <p>\\(a &lt; b\\)<pre>$no$</pre><script type="math/tex">c</script>'
    assert formulas("a.html", text) == ["a < b", "c"]
    assert pieces("a.html", text, Heading) == [Heading(2, "Mean")]


def test_a_notebook_gives_the_cells_that_are_shown():
    cells = [
        {"cell_type": "code", "source": "%%latex\n\\[a\\] % $no$"},
        {"cell_type": "raw", "source": "\\def\\b{c} $no$"},
        {"cell_type": "markdown", "source": "$no$", "metadata": {"tags": ["remove-cell"]}},
    ]
    assert formulas("a.ipynb", json.dumps({"cells": cells})) == ["a"]
    assert len(pieces("a.ipynb", json.dumps({"cells": cells}), Macro)) == 1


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


def test_a_long_line_is_not_copied_for_each_finding():
    source = Source("a.md", "one line\nand another")
    assert source.line(1) is source.line(1)


def test_what_is_not_text_is_refused(tmp_path):
    with pytest.raises(DocumentError, match="binary"):
        decode("a.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(DocumentError, match="20 MB"):
        decode("a.md", b"a" * 20_000_001)
    with pytest.raises(DocumentError, match="no such file"):
        load(tmp_path / "missing.md")
