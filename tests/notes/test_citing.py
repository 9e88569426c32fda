"""A result is derived once, and cited by its number from then on."""

import re

import pytest

from symbayes import Notes, SymbayesError, derive, plot

FIRST_STEP = "E[θ] = 1/B(α, β)"


def notes_of(*derivations, **options):
    notes = Notes("T", **options)
    for one in derivations:
        quantity, *given = (one,) if isinstance(one, str) else one
        notes.derive(quantity, given=given)
    return notes


def shown(notes):
    return " ".join(str(notes).split())


def test_an_earlier_result_is_cited():
    assert shown(notes_of("beta.variance")).count(FIRST_STEP) == 1
    both = shown(notes_of("beta.mean", "beta.variance"))
    assert both.count(FIRST_STEP) == 1
    assert "By (1), E[θ] = α/(α + β)." in both


def test_a_step_on_the_way_is_numbered_only_if_it_is_cited():
    assert "(2)" not in shown(notes_of("beta.variance"))
    both = shown(notes_of("beta.variance", "beta.mean"))
    assert both.count(FIRST_STEP) == 1
    assert "By (2), E[θ] = α/(α + β)." in both


def test_a_special_case_is_cited_with_its_substitution():
    text = shown(notes_of("beta.mean", ("E[X]", "X ~ Beta(2c, 3)")))
    assert "By (1) with X for θ, 2c for α and 3 for β, E[X] =" in text


def test_a_substitution_is_said_in_the_letters_that_are_printed():
    text = shown(notes_of("beta.mean", ("E[p]", "p ~ Beta(a, 3)"), notation="bolstad"))
    assert "By (1) with 3 for b, E[p] = a/(a + 3)." in text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("E[X]", "X ~ Beta(a, b)"), ("E[X]", "X ~ Gamma(a, b)")),
        (("E[X]", "X ~ Beta(a, a)"), ("E[X]", "X ~ Beta(a, b)")),
        (("E[X]", "X ~ Beta(2, 3)"), ("E[X]", "X ~ Beta(a, b)")),
        (("E[X^r]", "X ~ Beta(a, b)", "r > 0"), ("E[X^s]", "X ~ Beta(a, b)", "s < 0", "s > -a")),
        (("E[X]", "X ~ Beta(a, b)", "a > 5"), ("E[X]", "X ~ Beta(a, b)")),
        (("E[X]", "X ~ Beta(a, b)"), ("E[X | y]", "X ~ Beta(a, b)", "y | X ~ Bin(n, X)")),
    ],
)
def test_a_result_that_does_not_cover_the_case_is_not_cited(first, second):
    assert shown(notes_of(first, second)).count("(1)") == 1


def test_steps_that_were_not_shown_are_not_cited():
    notes = Notes("T")
    notes.derive("beta.mean", detail="result")
    notes.derive("beta.variance")
    assert FIRST_STEP in shown(notes)


def test_a_derivation_can_be_given_in_full():
    notes = notes_of("beta.mean")
    notes.derive("beta.variance", in_full=True)
    assert shown(notes).count(FIRST_STEP) == 2


def test_a_repeated_derivation_is_one_sentence():
    notes = notes_of("beta.mode")
    notes.derive("beta.mode", name="again")
    notes.text("See [@again].")
    assert shown(notes).endswith("This is the result (1). See (1).")


def test_a_lemma_is_cited_at_the_step_that_uses_it():
    text = str(notes_of("dirichlet.normaliser", "dirichlet.mean")).partition("Mean of")[2]
    (line,) = [line for line in text.splitlines() if "(1)" in line]
    assert "Dirichlet's integral (1)" in line


def test_an_example_cites_its_result_or_else_states_it():
    notes = Notes("T", notation="bolstad")
    assert notes.example("beta.mean", a=1, b=3).result == pytest.approx(0.25)
    notes.example(derive("beta.mean").at(alpha=2), beta=3)
    text = shown(notes)
    assert text.count("The mean is") == 1
    assert "∫" not in text
    assert "Example. With a = 2 and b = 3, by (1):" in text


def test_a_rename_may_touch_only_some_of_the_derivations():
    text = shown(notes_of("beta.normaliser", "beta.mean", notation={"theta": "rho"}))
    assert "E[ρ] = α/(α + β)" in text


def test_a_concrete_k_writes_sums_out():
    notes = Notes("T")
    notes.derive(derive("dirichlet.mean").at(K=3))
    assert "α₁ + α₂ + α₃" in shown(notes)


def test_references_may_point_forward_and_an_unknown_one_names_its_line():
    notes = Notes("T")
    notes.text("See [@curve], [@beta.mean] and [@sum].")
    notes.derive("beta.mean")
    notes.calc("1 + 1", name="sum").equals("2")
    notes.figure(plot("Beta(2, 3)"), "A curve.", name="curve")
    assert "See Figure 1, (1) and (2)." in shown(notes)
    notes.text("See [@curv].")
    with pytest.raises(SymbayesError, match=r"test_citing.py:\d+: nothing .* did you mean curve"):
        str(notes)


def test_a_fragment_stands_alone(pdflatex, tmp_path):
    notes = notes_of("beta.mean", "beta.variance")
    notes.calc("1 + 1", name="sum").equals("2", "unlike [@beta.variance]")
    for name in ("beta.variance", "sum"):
        (tmp_path / f"{name}.tex").write_text(notes.fragment(name))
    assert not re.search(r"eqref|section", notes.fragment("beta.variance"))
    compiled = pdflatex(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
        r"\input{beta.variance.tex}\input{sum}\eqref{eq:sum}\end{document}",
        runs=2,
    )
    assert not compiled.overfull
    assert "undefined" not in compiled.log
    with pytest.raises(SymbayesError, match=r"their names are beta\.mean, beta\.variance, sum"):
        notes.fragment("mean")
