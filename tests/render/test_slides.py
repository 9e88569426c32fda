"""Slides, and Markdown as GitHub reads it."""

import re

from markdown_it import MarkdownIt

from symbayes import derive, verify
from symbayes.render.github import markdown_proof

COIN = ["theta_A ~ Beta(alpha, beta)", "y_A | theta_A ~ Bin(n_A, theta_A)"]


def test_no_slide_opens_with_a_bare_relation_or_a_line_with_a_lone_normaliser():
    slides = derive("Var(theta_A | y_A)", COIN).latex(layout="slide")
    openings = re.findall(r"\\begin\{frame\}.*\n\\begin\{align\*\}\n(.*)", slides)
    assert openings
    assert [line for line in openings if re.match(r"\s*&(\\quad )?=", line)] == []
    assert re.findall(r"= \\frac\{1\}\{B\([^()]*\)\} \\\\\n", slides) == []


def test_markdown_leaves_every_formula_as_it_is(derivations):
    for derivation in derivations:
        written = derivation.markdown()
        tokens = [t for block in MarkdownIt().parse(written) for t in block.children or []]
        seen = "".join(token.content or " " for token in tokens)
        for display, inline in re.findall(r"\$\$(.+?)\$\$|\$(.+?)\$", written, re.DOTALL):
            assert " ".join((display or inline).split()) in " ".join(seen.split())


def test_respelling_keeps_the_meaning():
    claim = r"\mathrm{KL}(P \,\|\, P) = \left\{ \hat{\theta}_j \right\} - \hat{\theta}_j"
    assert not re.search(r"\\[,|{}]|\}_", markdown_proof(claim))
    assert verify(markdown_proof(claim), ["P = Beta(a, b)"]).status == "proved"
