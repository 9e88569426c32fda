"""Every entry of the catalogue stands up to a fresh checker, and reads as an argument."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise

import pytest

from symbayes.derivation.catalogue import ENTRIES, lookup
from symbayes.derivation.checking import failing_step, prove
from symbayes.errors import SymbayesError
from symbayes.kernel import rules
from symbayes.kernel.argument import Cases, Step


@cache
def derived(name):
    return ENTRIES[name].derive()


@pytest.mark.parametrize("name", ENTRIES)
def test_each_step_follows_by_the_reason_that_it_gives(name):
    chains = list(derived(name).chains())
    assert chains
    assert [failing_step(chain) for chain in chains] == [None] * len(chains)


@pytest.mark.parametrize("name", ENTRIES)
def test_each_result_holds_under_the_stated_conditions(name):
    argument = derived(name)
    model = argument.model.assuming(*argument.conditions)
    for result in argument.results:
        proof = prove(result, model)
        assert proof is not None and not proof.conditions, str(result)


@pytest.mark.parametrize("name", ENTRIES)
def test_no_line_repeats_the_one_before_or_shows_a_dummy(name):
    for chain in derived(name).chains():
        lines = [str(chain.start), *(str(step.expression) for step in chain.steps)]
        assert all(line != before for before, line in pairwise(lines))
        assert not any("#" in line or "δ" in line for line in lines)


@pytest.mark.parametrize(
    ("name", "lemma"),
    [
        ("gamma-function.recurrence", "gamma-recurrence"),
        ("beta.normaliser", "beta-normaliser"),
        ("dirichlet.normaliser", "dirichlet-integral"),
    ],
)
def test_a_proof_of_a_lemma_cannot_use_it(name, lemma):
    chain = next(derived(name).chains())
    assert chain.proves == (lemma,)
    for by in (rules.SIMPLIFY, rules.UNEXPLAINED):
        leap = replace(chain, steps=(Step("=", chain.end, by.words, by=by),))
        assert failing_step(leap) is not None
    assert failing_step(replace(leap, proves=())) is None


def test_the_beta_mode_covers_every_shape():
    (table,) = [block for block in derived("beta.mode").blocks if isinstance(block, Cases)]
    said = {" ".join(map(str, row.conditions)): "".join(map(str, row.text)) for row in table.rows}
    assert len(said) == 9
    assert said["α < 1 β < 1"].startswith("U-shaped")
    assert said["α = 1 β = 1"].startswith("uniform")
    assert said["α > 1 β = 1"].endswith("the mode at 1")
    assert "unbounded at 0" in said["α < 1 β > 1"]


def test_an_unknown_name_lists_the_near_ones():
    assert lookup("Beta.Normalizer").name == "beta.normaliser"
    with pytest.raises(SymbayesError, match=r"did you mean beta\.variance"):
        lookup("beta.varianse")


def test_output_does_not_depend_on_the_hash_seed_or_the_order_of_calls():
    script = (
        "import sys, symbayes; from symbayes.derivation.catalogue import ENTRIES\n"
        "done = {n: symbayes.derive(n).latex() for n in list(ENTRIES)[::int(sys.argv[1])]}\n"
        "sys.stdout.buffer.write(repr(sorted(done.items())).encode())"
    )
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", script, order], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed, order in (("1", "1"), ("2", "-1"))
    ]
    assert outputs[0] == outputs[1]
