"""What figures show, checked against SciPy's densities."""

import math
from itertools import pairwise

import pytest
from scipy import stats

from symbayes import ModelError, SymbayesError, TooLarge, derive, plot

COIN = ["theta ~ Beta(5, 3)", "y | theta ~ Bin(10, theta)", "y = 7"]


def only_panel(figure):
    (panel,) = figure.panels
    return panel


def area(curve):
    return sum((b - a) * (fa + fb) / 2 for (a, fa), (b, fb) in pairwise(curve.points))


def assert_follows(curve, law, top):
    """At its points and between them, the line is as near to the density as the eye can tell."""
    for (a, fa), (b, fb) in pairwise(curve.points):
        if max(fa, fb) < top and b - a > 1e-13 * abs(b):
            assert (fa + fb) / 2 == pytest.approx(law.pdf((a + b) / 2), abs=top / 150)


@pytest.mark.parametrize(
    ("source", "law"),
    [
        ("Beta(5, 3)", stats.beta(5, 3)),
        ("Beta(1, 1)", stats.beta(1, 1)),
        ("Beta(1, 7)", stats.beta(1, 7)),
        ("Beta(1e6, 2e6)", stats.beta(1e6, 2e6)),
        ("Beta(1e9, 3)", stats.beta(1e9, 3)),
        ("Beta(1, 1e12)", stats.beta(1, 1e12)),
        ("Gamma(3, 0.001)", stats.gamma(3, scale=1000)),
        ("Gamma(1e8, 1)", stats.gamma(1e8)),
        ("Exponential(2)", stats.expon(scale=0.5)),
        ("N(-12345, 1e-4)", stats.norm(-12345, 0.01)),
        ("Uniform(2, 5)", stats.uniform(2, 3)),
    ],
)
def test_a_curve_follows_its_density_and_shows_its_mass(source, law):
    panel = only_panel(plot(source))
    (curve,) = panel.curves
    assert_follows(curve, law, panel.top)
    assert area(curve) == pytest.approx(1, abs=0.01)
    assert not curve.peaks
    assert law.ppf(0.95) - law.ppf(0.05) > (panel.window[1] - panel.window[0]) / 20


@pytest.mark.parametrize(
    ("source", "ends"),
    [
        ("Beta(0.5, 0.5)", [0, 1]),
        ("Beta(0.01, 0.01)", [0, 1]),
        ("Beta(0.99, 2)", [0]),
        ("Beta(3, 0.2)", [1]),
        ("Gamma(0.5, 1)", [0]),
    ],
)
def test_an_unbounded_end_leaves_the_frame(source, ends):
    panel = only_panel(plot(source))
    (curve,) = panel.curves
    assert curve.peaks == tuple((end, math.inf) for end in ends)
    assert all(dict(curve.points)[end] > panel.top for end in ends)
    assert panel.top < 20


def test_a_heavy_tail_does_not_squeeze_the_body():
    low, high = only_panel(plot("Student(1, 0, 1)")).window
    assert 6 < high < 25
    assert low == pytest.approx(-high, rel=0.2)


def test_a_towering_peak_is_cut_off_and_its_height_given():
    panel = only_panel(plot("Beta(2, 3)", "Beta(1e6, 1e6)"))
    ((place, height),) = panel.curves[1].peaks
    assert panel.top < 5
    assert place == pytest.approx(0.5, abs=1e-4)
    assert height == pytest.approx(stats.beta(1e6, 1e6).pdf(0.5), rel=1e-4)


def test_a_spike_on_a_broad_density_is_found():
    mixture = "p(x) = 0.7 Beta(x | 2, 2) + 0.3 Beta(x | 313370, 686630)"
    (curve,) = only_panel(plot("x", given=[mixture, "0 < x < 1"])).curves
    assert max(height for _, height in curve.points) > 250


def test_a_function_of_a_variable_has_its_own_density():
    panel = only_panel(plot("log(X/(1 - X))", given=["X ~ Beta(1, 1)"]))
    assert_follows(panel.curves[0], stats.logistic(), panel.top)


def test_parameters_vary_together():
    figure = plot("Beta(a, 2a + c)", vary={"a": [0.5, 2], "c": range(2)})
    assert repr(figure) == "<Figure of Beta(0.5, 1), Beta(2, 5)>"
    assert_follows(figure.panels[0].curves[1], stats.beta(2, 5), figure.panels[0].top)


@pytest.mark.parametrize(
    "figure",
    [
        lambda: plot("theta | y", given=COIN),
        lambda: plot(derive("beta-binomial.posterior").at(alpha=5, beta=3, n=10, y=7)),
    ],
)
def test_an_update_has_prior_likelihood_and_posterior(figure):
    panel = only_panel(figure())
    laws = [stats.beta(5, 3), stats.beta(8, 4), stats.beta(12, 6)]
    for curve, law in zip(panel.curves, laws, strict=True):
        assert_follows(curve, law, panel.top)
    assert panel.summary.mean[0] == pytest.approx(2 / 3)
    assert panel.summary.mode[0] == pytest.approx(11 / 16)
    assert [x for x, _ in panel.summary.interval] == pytest.approx(laws[2].interval(0.95))


def test_the_ends_of_an_interval_of_highest_density_are_level():
    (low, left), (high, right) = only_panel(
        plot("theta | y", given=COIN, mass=0.8, hdi=True)
    ).summary.interval
    assert left == pytest.approx(right, rel=1e-5)
    assert stats.beta(12, 6).cdf(high) - stats.beta(12, 6).cdf(low) == pytest.approx(0.8)


def test_a_posterior_with_a_pole_has_no_mode():
    given = ["theta ~ Beta(0.5, 0.5)", "y | theta ~ Bin(10, theta)", "y = 0"]
    summary = only_panel(plot("theta | y", given=given)).summary
    assert summary.mode is None
    assert summary.mean[0] == pytest.approx(1 / 22)


def test_a_very_narrow_posterior_gets_a_close_up():
    given = ["theta ~ Beta(5, 3)", "y | theta ~ Bin(1e7, theta)", "y = 3e6"]
    whole, close = plot("theta | y", given=given).panels
    assert whole.window == (0, 1)
    assert 0.299 < close.window[0] < close.window[1] < 0.301
    assert area(close.curves[2]) == pytest.approx(1, abs=0.01)


def test_an_improper_prior_is_drawn_scaled_and_called_so():
    given = ["p(lambda) ∝ 1/lambda", "lambda > 0", "y | lambda ~ Poisson(lambda)", "y = 4"]
    panel = only_panel(plot("lambda | y", given=given))
    assert panel.curves[0].label == ("prior (improper, scaled)",)
    assert_follows(panel.curves[2], stats.gamma(4), panel.top)


def test_a_posterior_can_be_drawn_alone():
    assert len(only_panel(plot("theta | y", given=COIN, kind="density")).curves) == 1


def test_a_predictive_distribution_is_bars():
    panel = only_panel(plot("z | y", given=[*COIN, "z | theta ~ Bin(20, theta)"]))
    assert panel.values == tuple(range(21))
    assert panel.series[0].heights == pytest.approx(stats.betabinom(20, 12, 6).pmf(range(21)))


@pytest.mark.parametrize("rate", [0.3, 40, 3000])
def test_bars_cover_an_unbounded_support(rate):
    panel, law = only_panel(plot(f"Poisson({rate})")), stats.poisson(rate)
    assert law.cdf(panel.values[-1]) - law.cdf(panel.values[0] - 1) > 0.997
    assert panel.series[0].heights == pytest.approx(law.pmf(panel.values), rel=1e-5)


@pytest.mark.parametrize(
    ("alpha", "unbounded", "close"),
    [((4, 2, 7), False, False), ((1, 1, 1), False, False), ((4, 1, 6), False, False),
     ((0.5, 3, 5), True, False), ((1000, 2000, 3000), False, True)],
)  # fmt: skip
def test_a_triangle_has_the_dirichlet_density(alpha, unbounded, close):
    panel = only_panel(plot(f"Dir{alpha}"))
    inside = [(p, h) for p, h in zip(panel.places, panel.heights, strict=True) if min(p) > 0.01]
    for place, height in inside[::37]:
        assert height == pytest.approx(stats.dirichlet(alpha).pdf(place[:2]), rel=1e-5)
    assert (panel.unbounded, sum(panel.floors) > 0) == (unbounded, close)
    if close:
        assert all(f < a / sum(alpha) - 0.01 for f, a in zip(panel.floors, alpha, strict=True))


@pytest.mark.parametrize(
    ("sources", "options", "error", "message"),
    [
        ((), {}, ModelError, "say what to draw"),
        (("Beta(a, 2)",), {}, ModelError, "no value is given for a"),
        (("Beta(0, 2)",), {}, SymbayesError, "0"),
        (("1 + 2",), {}, ModelError, "not a distribution"),
        (("Dir(1, 2, 3, 4)",), {}, ModelError, "three shares"),
        (("Beta(1, 2)", "Poisson(3)"), {}, ModelError, "cannot share"),
        (("Beta(1, 2)",), {"kind": "update"}, ModelError, "one posterior"),
        (("Beta(1, 2)",), {"mass": 95}, ModelError, "between 0 and 1"),
        (("Beta(1, 2)",), {"labels": ["a", "b"]}, SymbayesError, "1 labels"),
        (("Beta(a, b)",), {"vary": {"a": [1], "b": [1, 2]}}, ModelError, "same number"),
        (("Beta(a, 2)",), {"vary": {"c": [1, 2]}, "given": "a = 1"}, ModelError, "c does not"),
        (("Beta(a, 2)",), {"vary": {"a": range(1, 10**9)}}, TooLarge, "at most 12"),
        (("theta | y",), {"given": [*COIN[:2], "y = 11"]}, SymbayesError, "y"),
    ],
)
def test_bad_input_is_named(sources, options, error, message):
    with pytest.raises(error, match=message):
        plot(*sources, **options)


def test_a_difference_of_independent_posteriors_has_its_exact_heights():
    given = ["a ~ Beta(1, 1)", "b ~ Beta(1, 1)", "y | a ~ Bin(200, a)", "z | b ~ Bin(200, b)"]
    (panel,) = plot("b - a | y, z", given=[*given, "y = 18", "z = 31"]).panels
    first, second = stats.beta(19, 183), stats.beta(32, 170)
    for x, height in panel.curves[0].points[::12]:
        exact = first.expect(lambda a, x=x: second.pdf(a + x), lb=0.01, ub=0.25)
        assert height == pytest.approx(exact, abs=panel.top / 300)


def test_a_flat_prior_does_not_widen_the_axis():
    (panel,) = plot("p | y", given=["p ~ Beta(1, 1)", "y | p ~ Bin(200, p)", "y = 31"]).panels
    low, high = panel.window
    assert 0.05 < low < high < 0.3
