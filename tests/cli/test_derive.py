import json

import pytest

from symbayes import catalogue


def at(**values):
    return [part for name, value in values.items() for part in ("--at", f"{name}={value}")]


def test_posterior(cli):
    run = cli("derive", "beta-binomial.posterior", *at(alpha=5, beta=3, n=10, y=7))
    assert run.stdout.endswith("= Beta(12, 6)\n")
    assert run.stderr.count("\n") == 1
    assert "agree to 50 digits" in run.stderr


def test_from_moments(cli):
    assert cli("derive", "beta.from-moments", *at(mu=0.5, sigma=0.1)).stdout.endswith(
        "= Beta(12, 12)\n"
    )


def test_predictive(cli):
    run = cli("derive", "dirichlet-multinomial.predictive", *at(alpha="1,1,1", N="3,0,5"))
    values = [line.split(" = ")[-1].split(" ≈")[0] for line in run.stdout.splitlines()[-3:]]
    assert values == ["4/11", "1/11", "6/11"]


def test_a_typed_quantity(cli):
    run = cli("derive", "Var(1/X)", "--given", "X ~ Beta(a, b)", "--detail", "result")
    assert "a > 2" in run.stdout


def test_json(cli):
    run = cli("derive", "beta.mean", "beta.mode", "--format", "json", "--digits", 80)
    mean, mode = json.loads(run.stdout)["derivations"]
    assert mean["results"][0]["value"] == {
        "text": "α/(α + β)",
        "latex": r"\frac{\alpha}{\alpha + \beta}",
    }
    assert [condition["text"] for condition in mode["conditions"]] == ["α > 1", "β > 1"]
    assert mean["crosscheck"]["digits"] == 80


def test_each_derivation_takes_the_values_that_it_uses(cli):
    run = cli("derive", "beta.mean", "beta.raw-moments", *at(alpha=1, beta=1, r=2))
    assert "= 1/2" in run.stdout
    assert "= 1/3" in run.stdout


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.tex", r"\documentclass"), ("a.md", "### "), ("a.json", "{"), ("a", "Mean")],
)
def test_the_suffix_chooses_the_format(cli, tmp_path, name, start):
    run = cli("derive", "beta.mean", "--no-crosscheck", "-o", tmp_path / name)
    assert (run.exit_code, run.output) == (0, "")
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


def test_notation(cli):
    options = ["--notation", "bolstad", "--rename", "theta=rho", "--operators", "italic"]
    assert (
        r"E[\rho] = \frac{a}{a + b}" in cli("derive", "beta.mean", "-f", "latex", *options).stdout
    )


def test_a_pattern(cli):
    run = cli("derive", "gamma-poisson.*", "--no-crosscheck", "-f", "markdown")
    assert run.stdout.count("### ") == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["beta.men"], "did you mean beta.mean"),
        (["beta.mean", "beta.men"], "beta.men"),
        (["beta.mean", *at(alpha=0, beta=1)], "α > 0"),
        (["beta.mean", *at(alpha=-1)], "α > 0"),
        (["beta-binomial.posterior", *at(n=10, y=11)], "y ≤ n"),
        (["beta-binomial.posterior", *at(n=10, y=2.5)], "y = 2.5"),
        (["dirichlet-multinomial.posterior", *at(N="1,2.5")], "N = (1, 2.5)"),
        (
            ["dirichlet-multinomial.posterior", *at(alpha="1,1", N="1,2,3")],
            "2 entries, but N has 3",
        ),
        (["beta.from-moments", *at(mu=0.5, sigma=0.5)], "σ² < μ(1 − μ)"),
        (["beta.mean", "--at", "alpha"], "NAME=VALUE"),
        (["beta.mean", *at(alpha=1), *at(alpha=2)], "two values"),
        (["beta.mean", *at(alpha="1/0")], "0"),
        (["beta.mean", *at(alpha="(1")], "cannot read"),
        (["beta.mean", *at(alpha="q")], "unknown name q"),
        (["beta.mean", *at(gamma=1)], "does not depend on gamma"),
        (["beta.mean", "--rename", "alpha=beta"], "writes both"),
        (["beta.mean", "--rename", "thta=rho"], "no symbol thta"),
        (["bta.*"], "no derivation is called"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line_and_touches_no_file(cli, tmp_path, arguments, cause):
    earlier = tmp_path / "notes.tex"
    earlier.write_text("earlier")
    run = cli("derive", *arguments, "-o", earlier)
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert cause in run.stderr
    assert "a fault" not in run.stderr
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(earlier, "earlier")]


def test_list(cli):
    assert [line.split()[0] for line in cli("list").stdout.splitlines()] == list(catalogue())
    assert cli("list", "MODE", "dirichlet.").stdout.split()[0] == "dirichlet.mode"
    assert cli("list", "nothing").exit_code == 2
