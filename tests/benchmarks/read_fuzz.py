"""Fuzz the reader. Any failure but a SymbayesError, and any read that takes a second, is printed.

    python tests/benchmarks/read_fuzz.py [SECONDS] [SEED]

Inputs are the formulas of tests/reader/, cut, spliced and mixed with random tokens, and formulas
that are well formed but put anything anywhere.
"""

import ast
import random
import re
import sys
import time
import traceback
from pathlib import Path

from symbayes import budget
from symbayes.errors import OutOfTime, SymbayesError
from symbayes.printing import latex, text
from symbayes.reader import read_claim, read_givens, read_question, vocabulary

MODELS = [
    [],
    ["X ~ Beta(a, b)"],
    [r"\theta \sim Beta(a, b)", r"y \mid \theta \sim Bin(n, \theta)"],
    [r"\theta \sim Dir(\alpha_1, \dots, \alpha_K)", r"N \mid \theta \sim Mult(n, \theta)"],
    [r"\lambda \sim Gamma(a, b)", r"y_i \mid \lambda \sim Poisson(\lambda), i = 1, \dots, n"],
    [r"\sigma^2 \sim IG(a, b)", r"x_i \sim N(\mu, \sigma^2)", "Y = 2 \\sigma^2", "g(x) = x^2"],
]
TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]+|\s+|.", re.DOTALL)
ATOMS = r"""a b n x X y Y 0 1 2 0.5 K j k i e \pi \infty \dots \theta \alpha \lambda \sigma^2 N
D p f \theta_j \alpha_k \alpha_0 y_i y_1 y_n y_{n+1} N_k \bar{y} \hat\theta \tilde{y}
\theta_{-j} \mu C \hat\theta_{MLE} \mathbf{x} \text{Mode} \text{const} x_{1:n} \theta' \mathbb{R}"""
FORMS = r"""#+# #-# -# ## ## #/# #·# {#}^{#} {#}_{#} (#) [#] |#| \{#\} #! #' #,# #|# #;# #=# #<#
#,\dots,# #+\dots+# #\cdots# \frac{#}{#} \binom{#}{#} \sqrt{#} \log# \exp(#) E[#] E[#|#] E_{#}[#]
#\in# Var(#) Cov(#,#) mode(#) H(#) KL(#\|#) p(#) p(#|#) f_{#}(#) f(#;#,#) F(#) P(#<#) L(#) I(#) g(#)
B(#) B(#,#) \Gamma(#) Beta(#,#) Beta(#|#,#) Dir(#) Dir(#|#) Mult(#,#) N(#,#) Poisson(#)
Cat(#) dnorm(#,#)
\sum# \sum_k# \sum_{#}# \prod_{i=1}^{#}# \int#d# \int_{#}^{#}#d# \frac{d#}{d#} \lim_{#\to#}# M_X(#)
[#]_{#}^{#} \arg\max_{#}# quantile(#,#) (#)^T# \|#\|_1 sum(#) 1[#>#] qbeta(#,#,#)"""
STATEMENTS = r"#=# #=# #=#=# #\propto# #\sim# #|#\sim# #>#  #=#,#>#  #=#,#=# p(#)=# p(#|#)=#"


def grown(rng, depth, forms=FORMS):
    if not depth:
        return rng.choice(ATOMS.split())
    parts = rng.choice(forms.split()).split("#")
    return "".join(f"{part} {grown(rng, rng.randrange(depth))} " for part in parts[:-1]) + parts[-1]


def formulas():
    for path in sorted(Path(__file__).parent.parent.glob("reader/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value:
                yield TOKEN.findall(node.value)


def mutated(rng, corpus, words):
    tokens = list(rng.choice(corpus))
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3, 6])):
        start = rng.randrange(len(tokens) + 1)
        other = rng.choice(corpus)
        cut = rng.randrange(len(other))
        new = rng.choice([[], [rng.choice(words)], [other[cut]], other[cut : cut + 6], other])
        tokens[start : start + rng.choice([0, 0, 1, 1, 3])] = new
    return "".join(tokens)


def read(formula, givens, as_claim):
    context = read_givens(givens)
    list(context.alternatives())
    if as_claim:
        readings = list(read_claim(formula, context))
        terms = [link.relation for reading in readings for link in reading.links]
    else:
        terms = [read_question(formula, context)[0]]
    for term in terms:
        latex(term), text(term)


def main(seconds=60.0, seed=0):
    rng, corpus = random.Random(seed), list(formulas())
    tables = (vocabulary.SIGNS, vocabulary.FONTS, vocabulary.KNOWN_WORDS, vocabulary.GREEK_LETTERS)
    words = sorted({word for table in tables for word in table} | set("{}{}()()^_,|012ijknxy"))
    declarations = [tokens for tokens in corpus if {"~", r"\sim", "="} & set(tokens)]
    failures, count, end = set(), 0, time.process_time() + seconds
    while time.process_time() < end:
        count += 1
        formula = mutated(rng, corpus, words)
        givens = rng.choice(MODELS) + [
            mutated(rng, declarations, words) for _ in range(rng.choice([0, 0, 1, 1, 2]))
        ]
        if count % 3:
            formula = grown(rng, 4, rng.choice([FORMS, STATEMENTS]))
            givens = rng.choice(MODELS) + [grown(rng, 3, STATEMENTS)] * (count % 3 - 1)
        start, place = time.process_time(), None
        try:
            with budget.limit(20):
                read(
                    formula,
                    givens,
                    as_claim="=" in formula or "sim" in formula or rng.random() < 0.3,
                )
        except OutOfTime:
            place = "out of time"
        except SymbayesError as error:
            str(error)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno} {type(error).__name__}"
        if time.process_time() - start > 1:
            place = f"slow {count}"
        if place and place not in failures:
            failures.add(place)
            print(place, repr(formula), givens, sep="\n    ", flush=True)
    print(f"{count} inputs, {len(failures)} kinds of failure")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*(kind(arg) for kind, arg in zip((float, int), sys.argv[1:], strict=False))))
