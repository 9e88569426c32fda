"""Exercise sheets, worked examples, and a model that is stated once."""

import pytest

from symbayes import Notes, SymbayesError, plot

COIN = ["theta ~ Beta(a, b)", "y | theta ~ Bin(n, theta)"]


def shown(notes):
    return " ".join(str(notes).split())


def test_solutions_go_only_into_the_second_document(tmp_path):
    notes = Notes("Sheet")
    notes.exercise("A coin.", title="Coins", given=COIN)
    notes.part("Find the posterior.")
    with notes.solution():
        notes.derive("theta | y")
        notes.figure(plot("Beta(2, 3)"), "A secret.", name="secret")
    notes.part("Go on.")
    notes.exercise("Another.")
    notes.part("Start again.")
    notes.save(tmp_path / "sheet.md")
    sheet, solved = ((tmp_path / n).read_text() for n in ("sheet.md", "sheet-solutions.md"))
    for written in (sheet, solved):
        marks = ["Exercise 1: Coins", "**(a)** Find", "**(b)** Go", "Exercise 2", "**(a)** Start"]
        assert sorted(marks, key=written.index) == marks
    assert "**Solution.**" in solved
    assert "Beta}(a + y" in solved
    assert "Beta" not in sheet
    assert "secret" not in sheet
    assert not (tmp_path / "sheet-figures").exists()


def test_what_a_solution_assumes_stays_in_it():
    notes = Notes("Sheet")
    notes.exercise("", given="X ~ Beta(a, b)")
    with notes.solution():
        notes.assume("X ~ Beta(1, 3)")
        with pytest.raises(SymbayesError, match="cannot hold an exercise"):
            notes.part("Nested.")
    assert str(notes.derive("E[X]").result) == "a/(a + b)"


def test_a_part_needs_an_exercise():
    with pytest.raises(SymbayesError, match=r"call exercise\(\) first"):
        Notes("Sheet").part("Alone.")


def test_a_model_is_stated_once_and_again_when_it_changes():
    notes = Notes("Coins")
    notes.assume(*COIN)
    notes.derive("theta | y")
    notes.derive("E[theta | y]")
    notes.derive("z | y", given="z | theta ~ Bin(m, theta)")
    assert shown(notes).count("θ ~ Beta(a, b)") == 1
    assert "Let also z | θ ~ Bin(m, θ)." in shown(notes)
    notes.assume("theta ~ Beta(c, c)", COIN[1])
    notes.derive("E[theta | y]")
    assert "Let θ ~ Beta(c, c) and y | θ ~ Bin(n, θ)." in shown(notes)
    notes.assume(*COIN)
    notes.derive("Var(theta)")
    assert shown(notes).count("θ ~ Beta(a, b)") == 2


def test_a_model_that_the_author_has_declared_is_not_repeated():
    notes = Notes("Coins")
    notes.assume(*COIN)
    notes.text("Take `theta ~ Beta(a, b)` and `y | theta ~ Bin(n, theta)`.")
    notes.derive("theta | y")
    assert "Let" not in shown(notes)


@pytest.mark.parametrize(
    ("quantity", "title"),
    [
        ("E[theta | y]", "Posterior mean of θ"),
        ("Var(theta)", "Variance of θ"),
        ("z | y", "Predictive distribution of z"),
        ("E[y | theta]", "Conditional mean of y"),
        ("P(theta < c | y)", "Posterior probability that θ < c"),
    ],
)
def test_a_heading_says_what_is_found(quantity, title):
    notes = Notes("Coins")
    assert (
        notes.derive(quantity, given=[*COIN, "z | theta ~ Bin(m, theta)", "0 < c < 1"]).title
        == title
    )
    assert title in shown(notes)


def test_an_example_with_no_closed_form_is_computed():
    notes = Notes("Coins")
    notes.example("interval(theta | y, 0.9)", given=COIN, a=4, b=16, n=30, y=9)
    assert "≈ (0.164636, 0.366379)" in shown(notes)  # scipy.stats.beta(13, 37).interval(0.9)


def test_data_can_be_named_in_a_sentence():
    notes = Notes("Counts")
    notes.assume("r ~ Gamma(a, b)", "y_i | r ~ Poisson(r), i = 1, ..., n")
    notes.text("We see `y = (3, 0, 5)`.")
    assert "y = (3, 0, 5)" in shown(notes)


def test_a_condition_on_numbers_alone_is_not_printed():
    notes = Notes("Plain")
    notes.derive("E[X]", given=["X ~ Beta(20, b)", "20 > 0"])
    assert "20 > 0" not in shown(notes)


def test_a_mixture_prior_does_not_count_as_observations():
    mixture = "p(theta) = 0.5 Beta(theta | 2, 8) + 0.5 Beta(theta | 8, 2)"
    notes = Notes("Mixture")
    notes.derive("E[theta | y]", given=[mixture, "y | theta ~ Bin(10, theta)", "y = 7"])
    assert "counts as" not in shown(notes)
