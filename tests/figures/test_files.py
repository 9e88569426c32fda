"""Figures as files, from Python and from the command line."""

import os
import subprocess
import sys

import matplotlib
import pytest
from matplotlib.colors import to_rgb

from symbayes import SymbayesError, plot
from symbayes.figures import drawing

COIN = ["theta ~ Beta(5, 3)", "y | theta ~ Bin(10, theta)", "y = 7"]
SIGNATURES = {"pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG"}


def test_files_are_the_same_in_another_process_with_other_settings(tmp_path):
    script = (
        "import sys, symbayes\n"
        f"figure = symbayes.plot('theta | y', given={COIN})\n"
        "assert 'matplotlib' not in sys.modules\n"
        "for kind in ('pdf', 'svg', 'png'): figure.save(f'coin.{kind}')"
    )
    (tmp_path / "matplotlibrc").write_text("lines.linewidth: 9\nfigure.facecolor: red\n")
    settings = {"PYTHONHASHSEED": "7", "SOURCE_DATE_EPOCH": "86400"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | settings, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    figure = plot("theta | y", given=COIN)
    for kind, signature in SIGNATURES.items():
        saved = (tmp_path / f"coin.{kind}").read_bytes()
        assert saved.startswith(signature)
        assert saved == figure.encode(kind)


def test_the_callers_matplotlib_settings_are_left_alone():
    before = dict(matplotlib.rcParams)
    plot("Poisson(3)", "Bin(9, 0.3)").encode("png", dpi=40)
    assert dict(matplotlib.rcParams) == before


def test_curves_differ_in_grey():
    def lightness(line):
        red, green, blue = to_rgb(line.get_color())
        return 0.299 * red + 0.587 * green + 0.114 * blue

    lines = plot("Beta(a, 2)", vary={"a": range(1, 13)}).matplotlib().axes[0].get_lines()
    assert len(lines) == 12
    for place, line in enumerate(lines):
        assert lightness(line) < 0.72
        for other in lines[:place]:
            same_dashes = line._unscaled_dash_pattern == other._unscaled_dash_pattern
            assert not same_dashes or abs(lightness(line) - lightness(other)) > 0.15


@pytest.mark.filterwarnings("error")
def test_labels_and_titles_stay_text():
    odd = r"50% & a_b #1 $x$ \beta {é} <"
    figure = plot("Beta(2, 3)", "Beta(3, 2)", labels=[odd, "_second"], title=odd)
    drawn = figure.matplotlib()
    assert len(drawn.axes[0].get_legend().get_texts()) == 2
    assert drawn.get_suptitle() == odd
    assert figure.encode("pdf")


def test_the_notation_names_the_axis():
    drawn = plot("theta | y", given=COIN, notation="bolstad").matplotlib()
    assert drawn.axes[0].get_xlabel() == "$p$"
    assert drawn.get_figwidth() == drawing.WIDTH


def test_a_wrong_suffix_writes_nothing(tmp_path):
    with pytest.raises(SymbayesError, match=r"ends in \.pdf, \.svg or \.png"):
        plot("Beta(2, 3)").save(tmp_path / "beta.jpg")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["Beta(1, b)", "--vary", "b=0.5,1,2"],
        ["Dir(a)", "--vary", "a=(1,1,1),(2,3,4),(0.5,0.5,0.5)"],
        ["Dir(a)", "--at", "a=100000,200000,300000"],
        ["beta-binomial.posterior", "--at=alpha=5", "--at=beta=3", "--at=n=1e6", "--at=y=7e5"],
        ["dirichlet-multinomial.predictive", "--at", "alpha=1,1,1", "--at", "N=3,0,5"],
        ["beta.from-moments", "--at", "mu=0.5", "--at", "sigma=0.1"],
        ["beta.mean", "--at", "alpha=2", "--vary", "beta=1,2,3"],
        ["y", "-g", "p ~ Beta(2, 5)", "-g", "y | p ~ Bin(400, p)"],
        ["sqrt(X)/(1 + X^0)", "-g", "X ~ Gamma(2, 1)"],
    ],
)
def test_the_command_draws(cli, tmp_path, arguments):
    result = cli("plot", *arguments, "-o", tmp_path / "figure.png", "--dpi", "40")
    assert (result.exit_code, result.stderr) == (0, "")
    assert (tmp_path / "figure.png").read_bytes().startswith(SIGNATURES["png"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Beta(-1, 2)"], "1"),
        (["beta.maen"], "did you mean beta.mean"),
        (["beta.mean"], "no value is given"),
        (["Beta(1, b)", "--vary", "b=1,,2"], "a value is missing"),
        (["Beta(1, 2)", "--dpi", "100000"], "resolution"),
    ],
)
def test_the_command_names_bad_input_and_keeps_the_file(cli, tmp_path, arguments, message):
    target = tmp_path / "figure.png"
    target.write_text("earlier")
    result = cli("plot", *arguments, "-o", target)
    assert result.exit_code == 2
    assert message in result.stderr
    assert "a fault in symbayes" not in result.stderr
    assert target.read_text() == "earlier"
