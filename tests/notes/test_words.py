"""Prose, and the formulas and statements within it."""

import subprocess

import pytest
from markdown_it import MarkdownIt

from symbayes import Notes, SymbayesError, latex, plot
from symbayes.notes import Unverified

ODD = r"50% & a_b #1 $5 \input{x} ~^ <b>"


def coin():
    notes = Notes("T")
    notes.assume("theta ~ Beta(a, b)", "y | theta ~ Bin(n, theta)")
    return notes


def body(notes):
    return " ".join(str(notes).split()[2:])


def everywhere(words, **options):
    notes = Notes(words, author=words, **options)
    notes.section(words)
    notes.text(words)
    notes.items(words)
    notes.calc("1 + 1").equals("2", words)
    notes.derive("beta.mean", title=words, detail="result")
    notes.figure(plot("Beta(2, 3)"), words)
    return notes


@pytest.mark.parametrize(("layout", "places"), [("page", 8), ("slide", 9)])
def test_special_characters_stay_text_in_a_pdf(layout, places, program, tmp_path):
    program("pdflatex")
    everywhere(ODD, layout=layout).save(tmp_path / "odd.pdf")
    command = [program("pdftotext"), tmp_path / "odd.pdf", "-"]
    shown = "".join(subprocess.run(command, capture_output=True, text=True).stdout.split())
    assert shown.count(r"50%&a_b#1$5\input{x}") == places


def test_special_characters_stay_text_in_markdown(katex, tmp_path):
    everywhere(ODD).save(tmp_path / "odd.md")
    written = (tmp_path / "odd.md").read_text()
    assert katex(written) >= 3
    assert MarkdownIt().render(written).count(r"50% &amp; a_b #1 $5 \input{x} ~^ &lt;b&gt;") == 7


def test_marked_latex_passes_through_and_joins_with_text(tmp_path):
    notes = Notes(latex(r"On $\theta$"))
    notes.text("100% " + latex(r"\emph{sure}") + " & more\n\nNext")
    notes.save(tmp_path / "marked.tex")
    written = (tmp_path / "marked.tex").read_text()
    assert r"\title{On $\theta$}" in written
    assert "100\\% \\emph{sure} \\& more\n\nNext" in written
    with pytest.raises(SymbayesError, match="f-string"):
        notes.text(f"a {latex('b')}")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("alpha/(alpha + 1)", "α/(α + 1)"),
        ("Beta(5, 3)", "Beta(5, 3)"),
        ("B(5, 3)", "B(5, 3)"),
        ("Gamma(5) = 24", "Γ(5) = 24"),
        ("0 < theta < 1", "0 < θ < 1"),
        ("a = b = 1", "a = b = 1"),
        ("a + b = n", "a + b = n"),
        ("mu = E[theta]", "μ = E[θ]"),
        ("theta ~ Beta(1, 1)", "θ ~ Beta(1, 1)"),
        ("x_i | mu ~ Poisson(mu)", "xᵢ | μ ~ Poisson(μ)"),
        ("theta | y ~ Beta(a + y, b + n - y)", "θ | y ~ Beta(a + y, b + n − y)"),
        ("E[1/theta] = 1 + b/(a - 1)", "E[1/θ] = 1 + b/(a − 1) (if a > 1)"),
    ],
)
def test_a_formula_in_backticks_is_typeset(source, shown):
    notes = coin()
    notes.text(f"So `{source}`, and ``that`` is all.")
    assert body(notes) == f"So {shown}, and `that` is all."


@pytest.mark.parametrize(
    "claim",
    [
        "E[theta] = a/b",
        "2 + 2 = 5",
        "(a + b)^2 = a^2 + b^2",
        "B(a, 1) = a",
        "theta | y ~ Beta(a + y, b + n)",
        "1 - theta ~ Beta(a, b)",
        "Var(theta) > 1",
    ],
)
def test_a_wrong_claim_is_refused_in_prose_and_in_a_display(claim):
    notes = coin()
    with pytest.raises(Unverified):
        notes.text(f"Clearly `{claim}`.")
    with pytest.raises(Unverified):
        notes.equation(claim)
    assert body(notes) == ""


def test_an_equation_prints_its_conditions():
    notes = coin()
    notes.equation("E[1/theta] = (a+b-1)/(a-1), a > 2")
    notes.equation("mode(theta) = (a-1)/(a+b-2)")
    assert "if a > 2" in body(notes)
    assert "if a > 1 and b > 1" in body(notes)


def test_an_equation_never_drops_a_part():
    with pytest.raises(SymbayesError, match="not part of an equation"):
        coin().equation("E[theta] = m, where m = a/(a+b)")


def test_a_definition_is_assumed_from_then_on():
    notes = coin()
    notes.equation("m := E[theta]")
    notes.equation("Var(theta) = m (1 - m)/(a + b + 1)")
    with pytest.raises(Unverified):
        notes.equation("Var(theta) = m (1 - m)/(a + b)")


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda notes: notes.text("an open `x"), "no closing backtick"),
        (lambda notes: notes.text("`x +* 2`"), "latex"),
        (lambda notes: notes.text(3), "not int"),
        (lambda notes: notes.equation("1 = 1", name="../a"), "a name has letters"),
        (lambda notes: notes.figure("beta.png", "c"), "what plot"),
        (lambda notes: notes.example("beta.mean"), "needs values"),
        (lambda notes: notes.derive("beta.maen"), "did you mean beta.mean"),
        (lambda notes: notes.save("notes.docx"), "ends in .pdf"),
        (lambda notes: [notes.equation("1 = 1", name="a") for _ in "12"], "two things"),
        (lambda _: Notes("T", detail="some"), "detail must be"),
        (lambda _: Notes("T", notation={"a": "b"}).text("`a + b`"), "both a and b"),
        (lambda _: Notes("T", notation={"alpha": "beta"}).derive("beta.mean"), "both α and β"),
    ],
)
def test_bad_input_is_named_at_once(act, message):
    with pytest.raises(SymbayesError, match=message):
        act(coin())
