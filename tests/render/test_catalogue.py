"""Every entry of the catalogue, in every format."""

import json
import re

import pytest
from rich.cells import cell_len

from symbayes import derive, render
from symbayes.printing import latex
from symbayes.render.style import WIDTHS
from symbayes.render.widths import width

BARE = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"


@pytest.mark.parametrize("layout", WIDTHS)
def test_nothing_is_overfull(derivations, pdflatex, layout):
    sections = [derivation.section(layout=layout) for derivation in derivations]
    assert pdflatex(render.document(sections)).overfull == []


def test_fragments_fit_a_plain_article(derivations, pdflatex):
    body = "\n".join(derivation.latex() for derivation in derivations)
    assert pdflatex(BARE + body + r"\end{document}").overfull == []


@pytest.mark.parametrize("preset", ["murphy", "bolstad"])
def test_presets_compile(derivations, pdflatex, preset):
    sections = [derivation.section(notation=preset, detail="key") for derivation in derivations]
    assert pdflatex(render.document(sections)).overfull == []


@pytest.mark.parametrize("layout", ["page", "slide"])
def test_katex_accepts_the_markdown(derivations, katex, layout):
    assert katex("\n".join(d.markdown(layout=layout) for d in derivations)) > 5 * len(derivations)


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_text_fits_the_terminal(derivations, columns):
    lines = [line for d in derivations for line in d.text(columns=columns).splitlines()[1:]]
    assert [line for line in lines if cell_len(line) > columns] == []


def test_json_has_every_step(derivations):
    for derivation in derivations:
        blocks = json.loads(derivation.json())["blocks"]
        chains = [b for b in blocks if b["kind"] == "chain"]
        chains += [e for b in blocks for case in b.get("cases", []) for e in case["evidence"]]
        assert sum(len(chain["steps"]) for chain in chains) == len(derivation.steps)


def test_estimated_widths_are_close_to_those_of_tex(derivations, pdflatex):
    formulas = sorted({latex(step.expression) for d in derivations for step in d.steps})
    probe = r"\settowidth{\dimen0}{$\displaystyle %s$}\typeout{WIDTH \the\dimen0}"
    log = pdflatex(BARE + "\n".join(probe % f for f in formulas) + r"x\end{document}").log
    measured = [float(points) / 10 for points in re.findall(r"^WIDTH (.*)pt", log, re.MULTILINE)]
    pairs = zip(formulas, measured, strict=True)
    assert [f for f, ems in pairs if not 0.975 * ems - 0.2 <= width(f) <= 1.15 * ems + 1] == []


def test_detail():
    mean = derive("beta.mean")
    counts = [mean.latex(detail=detail).count("&=") for detail in ("result", "key", "all")]
    assert 0 == counts[0] < counts[1] < counts[2]
    assert r"\frac{\alpha}{\alpha + \beta}" in mean.latex(detail="result")


def test_key_steps_stay_true(derivations):
    """A dropped ∝ must not leave an = in its place."""
    posterior = next(d for d in derivations if d.name == "beta-binomial.posterior")
    (chain,) = [b for b in render.outline(posterior.argument, "key") if hasattr(b, "steps")]
    assert {step.relation for step in chain.steps} == {"∝"}
