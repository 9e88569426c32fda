"""A notebook that uses each display runs, and all its mathematics renders."""

import nbformat
from nbclient import NotebookClient

SETUP = """
import symbayes
from symbayes.model.families import BETA
theta, a, b = symbayes.symbols("theta a b")
notes = symbayes.Notes("50% of a chapter")
notes.derive("beta.mean")
notes.figure(symbayes.plot("Beta(5, 3)"), "A density of `theta`.")
"""
TYPESET = {
    "symbayes.Model((symbayes.Variable(theta, BETA(a, b)),))": "θ ~ Beta(a, b)",
    "symbayes.derive('dirichlet.mode')": "<Derivation dirichlet.mode",
    "symbayes.derive('beta.mean').at(alpha=5, beta=3)": "5/8",
    "symbayes.verify('E[X] = a/b', given=['X ~ Beta(a, b)'])": "refuted",
    "symbayes.calc('E[X]', 'X ~ Beta(a, b)').equals('a/(a+b)', 'the mean')": "<Calc E[X] =",
    "notes": "<Notes '50% of a chapter': 0 sections, 1 derivation, 1 figure>",
}


def test_each_display_is_typeset_and_has_a_useful_repr(katex, tmp_path):
    sources = [SETUP, *TYPESET, "symbayes.plot('Dir(2, 3, 4)')"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    setup, *cells, figure = notebook.cells
    assert not setup.outputs
    for cell, summary in zip(cells, TYPESET.values(), strict=True):
        (output,) = cell.outputs
        assert summary in output.data["text/plain"]
        assert katex(output.data.get("text/markdown") or output.data["text/latex"]) > 0
    assert "](data:image/png;base64," in cells[-1].outputs[0].data["text/markdown"]
    (output,) = figure.outputs
    assert output.data["text/plain"] == "<Figure of Dir(2, 3, 4)>"
    assert output.data["image/png"].startswith("iVBOR")
