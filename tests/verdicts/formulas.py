"""True formulas to mutate. Each right side is a Python expression, and its own definition of truth.

Nothing here or in `mutants` uses symbayes. `ranges` says how to draw each letter: "+" positive,
"r" real, "u" in (0, 1), ">2" above 2, "0..n" whole, "v" K positive numbers and "c" K counts.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Formula:
    """`left` and `sign` come before the right side. A distribution's right side is a tuple."""

    given: tuple[str, ...]
    ranges: str
    left: str
    right: str
    sign: str = "="
    family: str = ""
    variable: str = ""


def _group(given, ranges, *claims):
    return [Formula(tuple(given), ranges, *claim) for claim in claims]


_GAMMA = r"\mathrm{Gamma}(x; a, b) = \frac{b^a}{\Gamma(a)} x^{a-1} e^{-bx}"
_NORMAL = r"N(x; m, v) = \frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(x-m)^2}{2v})"
_BETA = [r"X \sim \mathrm{Beta}(a, b)"]
_COIN = [r"t \sim \mathrm{Beta}(a, b)", r"y \mid t \sim \mathrm{Bin}(n, t)"]
_COUNT = [r"t \sim \mathrm{Gamma}(a, b)", _GAMMA, r"y \mid t \sim \mathrm{Poisson}(t)"]
_DIRICHLET = [r"t \sim \mathrm{Dir}(a_1, \dots, a_K)"]
_A = "S(a[k])"

FORMULAS = [
    *_group(
        _BETA,
        "a:+ b:+",
        ("E[X]", "a/(a+b)"),
        ("E[X^2]", "a*(a+1)/((a+b)*(a+b+1))"),
        ("E[X(1-X)]", "a*b/((a+b)*(a+b+1))"),
        ("E[X^3]", "B(a+3,b)/B(a,b)"),
        ("Var(X)", "a*b/((a+b)**2*(a+b+1))"),
        (r"E[\log X]", "psi(a)-psi(a+b)"),
        (r"E[\log(1-X)]", "psi(b)-psi(a+b)"),
        (r"E[X \log X]", "a/(a+b)*(psi(a+1)-psi(a+b+1))"),
        ("H(X)", "log(B(a,b))-(a-1)*psi(a)-(b-1)*psi(b)+(a+b-2)*psi(a+b)"),
        (r"\mathrm{skewness}(X)", "2*(b-a)*sqrt(a+b+1)/((a+b+2)*sqrt(a*b))"),
        ("1-X", "(b,a)", "~", "Beta"),
    ),
    *_group(
        _BETA,
        "a:>2 b:>2",
        (r"\mathrm{mode}(X)", "(a-1)/(a+b-2)"),
        ("E[1/X]", "(a+b-1)/(a-1)"),
        ("E[X/(1-X)]", "a/(b-1)"),
        ("Var(1/X)", "b*(a+b-1)/((a-1)**2*(a-2))"),
    ),
    *_group(_BETA, "a:+ b:+ x:u", ("f_X(x)", "G(a+b)/(G(a)*G(b))*x**(a-1)*(1-x)**(b-1)")),
    *_group(
        _COIN,
        "a:+ b:+ n:0..9 y:0..n",
        (r"E[t \mid y]", "(a+y)/(a+b+n)"),
        (r"Var(t \mid y)", "(a+y)*(b+n-y)/((a+b+n)**2*(a+b+n+1))"),
        ("p(y)", "C(n,y)*B(a+y,b+n-y)/B(a,b)"),
        ("E[y]", "n*a/(a+b)"),
        ("Var(y)", "n*a*b*(a+b+n)/((a+b)**2*(a+b+1))"),
        (r"t \mid y", "(a+y,b+n-y)", "~", "Beta"),
    ),
    *_group(
        _COIN,
        "a:+ b:+ n:0..9 y:0..n t:u",
        (r"p(t \mid y)", "t**(a+y-1)*(1-t)**(b+n-y-1)/B(a+y,b+n-y)"),
        (r"p(t \mid y)", "t**y*(1-t)**(n-y)*t**(a-1)*(1-t)**(b-1)", "∝", "", "t"),
    ),
    *_group(
        _COUNT,
        "a:+ b:+ y:0..9",
        ("Var(t)", "a/b**2"),
        (r"E[\log t]", "psi(a)-log(b)"),
        ("H(t)", "a-log(b)+log(G(a))+(1-a)*psi(a)"),
        (r"E[t \mid y]", "(a+y)/(b+1)"),
        ("Var(y)", "a*(b+1)/b**2"),
        ("p(y)", "G(a+y)/(G(a)*G(y+1))*(b/(b+1))**a*(1/(b+1))**y"),
        (r"t \mid y", "(a+y,b+1)", "~", "Gamma"),
    ),
    *_group(
        _COUNT, "a:+ b:+ y:0..9 t:+", (r"p(t \mid y)", "t**(a+y-1)*exp(-(b+1)*t)", "∝", "", "t")
    ),
    *_group(
        [r"t \sim N(m, v)", _NORMAL, r"y \mid t \sim N(t, w)"],
        "m:r v:+ w:+ y:r",
        (r"E[t \mid y]", "(m/v+y/w)/(1/v+1/w)"),
        (r"Var(t \mid y)", "v*w/(v+w)"),
        ("E[y^2]", "m**2+v+w"),
        ("E[e^t]", "exp(m+v/2)"),
        ("p(y)", "exp(-(y-m)**2/(2*(v+w)))/sqrt(2*pi*(v+w))"),
        (r"t \mid y", "((m*w+y*v)/(v+w),v*w/(v+w))", "~", "N"),
    ),
    *_group(
        _DIRICHLET,
        "K:2..6 j:1..K a:v",
        ("E[t_j]", f"a[j]/{_A}"),
        ("Var(t_j)", f"a[j]*({_A}-a[j])/({_A}**2*({_A}+1))"),
        (r"E[\log t_j]", f"psi(a[j])-psi({_A})"),
        ("t_j", f"(a[j],{_A}-a[j])", "~", "Beta"),
        ("H(t)", f"S(log(G(a[k])))-log(G({_A}))+({_A}-K)*psi({_A})-S((a[k]-1)*psi(a[k]))"),
    ),
    *_group(
        [*_DIRICHLET, "a_k > 1"],
        "K:2..6 j:1..K a:v>1",
        (r"\mathrm{mode}(t)_j", f"(a[j]-1)/({_A}-K)"),
    ),
    *_group(
        [*_DIRICHLET, r"p(D \mid t) = \prod_{k=1}^K t_k^{c_k}", r"c_k \geq 0"],
        "K:2..6 j:1..K a:v c:c",
        (r"E[t_j \mid D]", "(a[j]+c[j])/S(a[k]+c[k])"),
        ("p(D)", f"G({_A})/G(S(a[k]+c[k]))*P(G(a[k]+c[k])/G(a[k]))"),
    ),
    *_group(
        ["a > 0", "b > 0"],
        "a:+ b:+",
        ("B(a, b)", "G(a)*G(b)/G(a+b)"),
        ("B(a, b)", "B(a+1,b)+B(a,b+1)"),
        ("B(a+1, b)", "a/(a+b)*B(a,b)"),
        (r"\Gamma(a+2)", "a*(a+1)*G(a)"),
        (r"\Gamma(2a)", "2**(2*a-1)/sqrt(pi)*G(a)*G(a+1/2)"),
        (r"\psi(a+1)", "psi(a)+1/a"),
        (r"\int_0^\infty x^{a-1} e^{-bx} dx", "G(a)/b**a"),
        (r"\int_0^1 x^a (1-x)^{b-1} dx", "G(a+1)*G(b)/G(a+b+1)"),
        (r"\int_{-\infty}^\infty e^{-a x^2 + b x} dx", "sqrt(pi/a)*exp(b**2/(4*a))"),
        ("|a^2 - b^2|", "(a+b)*sqrt((a-b)**2)"),
    ),
]
