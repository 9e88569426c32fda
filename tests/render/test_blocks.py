import subprocess

import pytest
from markdown_it import MarkdownIt

from symbayes import Notation, render
from symbayes.kernel.argument import Case, Cases, Chain, Step
from symbayes.model import functions as f
from symbayes.model.model import Model
from symbayes.model.terms import Sym, add, equals, mul, symbols
from symbayes.render import Cite, Raw, Style, Written

a, b, x = symbols("a b x")
HOSTILE = r"100% of R&D_1 costs #2 $5 \input{x} ^ ~ <b> *a* [c](d) | `e`"
MANY = [Sym(f"x_{n}") ** 2 + n for n in range(1, 25)]


def written(blocks, form, labels=None, **style):
    return render.joined(render.pieces(blocks, form, Style(**style), labels), form)


def page(body, layout="page"):
    return f"{render.preamble(layout)}\\begin{{document}}\n{body}\n\\end{{document}}"


def test_words_stay_words_in_latex(pdflatex, program):
    chain = Chain(a, (Step("=", b, (HOSTILE[:30],)),), Model(), intro=(HOSTILE, " θ ≤ é – ok"))
    pdf = pdflatex(page(written([chain], "latex"))).pdf
    shown = subprocess.check_output([program("pdftotext"), pdf, "-"], encoding="utf-8")
    assert HOSTILE in shown.replace("ˆ", "^").replace("‘", "`")


def test_words_stay_words_in_markdown(katex):
    for words in (HOSTILE, "# one", "- two", "3. three", "&amp;"):
        (paragraph,) = MarkdownIt().parse(render.prose((words,), "markdown"))[1:-1]
        assert [(token.type, token.content) for token in paragraph.children] == [("text", words)]
    assert katex(written([Chain(a, (Step("=", b, (HOSTILE,)),), Model())], "markdown")) == 1


def test_control_characters_do_not_reach_the_terminal():
    assert "\x1b" not in written([("a\x1b[2Jb ", Sym("\x1b")), equals(Sym("\x1b"), a)], "text")


def test_an_item_keeps_its_square_brackets():
    items = Cases((), (Case((), (), ("[1] Why?",)),))
    assert "\\item {}[1] Why?\n" in written([items], "latex")


def test_raw_is_not_escaped():
    assert render.prose(("5% ", Raw(r"\emph{x}")), "latex") == r"5\% \emph{x}"


def test_labels(pdflatex, katex):
    chain = Chain(a, (Step("=", b, ("one",)), Step("=", x, ("two",))), Model())
    cite = Cite("eq:x", 3)
    blocks = [chain, ("By ", cite, ".")]
    source = written(blocks, "latex", {chain: cite})
    assert (source.count(r"\notag"), source.count(r"\label{eq:x}")) == (1, 1)
    assert "undefined" not in pdflatex(page(source), runs=2).log
    markdown = written(blocks, "markdown", {chain: cite})
    assert r"\tag{3}" in markdown
    assert "By (3)." in markdown
    assert katex(markdown) == 1


def test_an_author_s_spelling_is_kept_until_a_rename_touches_it():
    block = Written(a / b, r"\tfrac ab")
    assert r"\tfrac ab" in written([block], "latex")
    assert r"\frac{c}{b}" in written([block], "latex", notation=Notation({"a": "c"}))


@pytest.mark.parametrize("layout", ["page", "slide"])
def test_long_formulas_break(pdflatex, layout):
    total, product = add(*MANY), mul(*MANY)
    shapes = [total, product, total / x, x / total, -total, f.exp(total), f.sqrt(total), total**2]
    shapes += [f.gamma(total) * a, f.beta(total, product), total / product]
    pieces = render.pieces([equals(a, shape) for shape in shapes], "latex", Style(layout=layout))
    frame = "\\begin{frame}\n%s\n\\end{frame}" if layout == "slide" else "%s"
    body = "\n".join(frame % piece.source for piece in pieces)
    assert pdflatex(page(body, layout)).overfull == []
