"""The words and signs that the reader knows, each under all its spellings."""

from symbayes.model.families import FAMILIES
from symbayes.model.functions import WORDS
from symbayes.printing import names


def _table(text: str) -> dict[str, str]:
    """From entries "meaning spelling spelling …", one a line or between " ¦ "."""
    entries = [entry.split() for line in text.splitlines() for entry in line.split("¦")]
    return {spelling: entry[0] for entry in entries for spelling in entry[1:]}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def key(word: str) -> str:
    """A word without its case, spaces, hyphens and underscores."""
    return "".join(filter(str.isalnum, word)).lower()


GREEK = frozenset(names.GREEK)
GREEK_LETTERS = {letter: name for name, letter in names.GREEK.items()} | {"Β": "B"}

# Commands and characters that stand for one sign. Relations and brackets are signs too.
SIGNS = _table(r"""
= = \eq ¦ := := \coloneqq \coloneq \triangleq \defeq \doteq ≔ ≜ ≝ <- \leftarrow \gets ←
=: =: \eqqcolon ¦ ≡ \equiv ≡ ¦ = ==
≠ \neq \ne != ≠ ¦ < < \lt &lt; ¦ > > \gt &gt;
 ≤ \le \leq \leqslant \leqq <= ≤ ⩽ ≦
≥ \ge \geq \geqslant \geqq >= ≥ ⩾ ≧ ¦ ≈ \approx \simeq \cong \approxeq ≈ ≃ ≅ ~=
∝ \propto \varpropto ∝ ¦ ~ \sim \thicksim \backsim ∼ ¦ ∈ \in ∈
→ \to \rightarrow \longrightarrow → ->
⇒ \Rightarrow \implies \Longrightarrow ⇒ ⟹ => ¦ ∴ \therefore ∴
⇔ \Leftrightarrow \iff \Longleftrightarrow ⇔ ⟺ <=> ¦ ∀ \forall ∀ ¦ ⊥ \perp ⊥ ⫫
+ + ¦ - - − – ‐ ¦ · \cdot \times \cdotp \centerdot \bullet · × ⋅ ∙ ¦ * * \ast \star ∗ ⋆
/ / \div \slash ÷ ∕ ⁄ ¦ ! ! ¦ ' ' \prime ′ ’ ¦ % \% % ¦ ^ ^ ¦ _ _ \_ ¦ ** **
, , ¦ ; ; ¦ : : \colon ¦ . . 。 ¦ | | \vert ¦ ∣ \mid ∣ ¦ ‖ \| \Vert \parallel ‖ ∥
( ( \lparen ¦ ) ) \rparen ¦ [ [ \lbrack ¦ ] ] \rbrack ¦ \{ \{ \lbrace ¦ \} \} \rbrace
⟨ \langle ⟨ 〈 ¦ ⟩ \rangle ⟩ 〉 ¦ ⌊ \lfloor ⌊ ¦ ⌋ \rfloor ⌋ ¦ ⌈ \lceil ⌈ ¦ ⌉ \rceil ⌉
|( \lvert ¦ )| \rvert
… \dots \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots ... .. … ⋯
∑ \sum ∑ ¦ ∏ \prod ∏ ¦ ∫ \int \intop ∫ ¦ ∬ \iint ∬ ¦ ∂ \partial ∂ ¦ ∞ \infty ∞ ¦ √ √
# \# #
over \over ¦ choose \choose ¦ & & &amp; ¦ row \\ \cr \newline ¦ gap \quad \qquad \hfill
""")
RELATIONS = words("= := =: ≡ ≠ < > ≤ ≥ ≈ ∝ ~ ∈ → ⊥")
EQUALITIES = words("= := =: ≡")
INEQUALITIES = words("≠ < > ≤ ≥")
OPENERS = words(r"( [ \{ { ⟨ ⌊ ⌈ |( cases")
CLOSERS = words(r") ] \} } ⟩ ⌋ ⌉ )| endcases")

FONTS = _table(r"""
rm \mathrm \operatorname \operatorname* \mathsf \mathit \mathtt \mathup \rm \sf \it \tt
bf \mathbf \boldsymbol \bm \pmb \bold \mathbfit \symbf \vec \bf \underline
cal \mathcal \mathscr \mathfrak \cal ¦ bb \mathbb \mathbbm \mathds \Bbb
text \text \textrm \textit \textbf \textsf \texttt \textnormal \textup \textsc \mbox \hbox \emph
""")
FONT_SWITCHES = words(r"\rm \sf \it \tt \bf \cal")
ACCENTS = _table("""
hat \\hat \\widehat \u0302 ¦ bar \\bar \\overline \u0304 \u0305
tilde \\tilde \\widetilde \u0303 ¦ check \\check \u030c ¦ dot \\dot \u0307
""")
TWO_ARGUMENTS = _table(r"""
frac \frac \dfrac \tfrac \cfrac \nicefrac \sfrac ¦ binom \binom \dbinom \tbinom
""")
SPACES = words(r"\, \; \: \! \> \enspace \thinspace \medspace \thickspace \space \negthinspace")
INVISIBLE = words(r"""
\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \middle
\boldmath \unboldmath
\big \Big \bigg \Bigg \bigm \Bigm \biggm \Biggm \mathop \mathrel \mathbin \mathord \mathopen
\mathclose \mathinner \mathstrut \strut \allowbreak \small \large \Large \LARGE \huge \normalsize
\footnotesize \scriptsize \tiny \qedhere \relax \protect \boxed \ensuremath \smash \mathclap
\substack \lefteqn \cancel \bcancel \xcancel \mathnormal \displaybreak \square \blacksquare \qed
\( \) $ \/
""")
HIDES_ARGUMENT = words(r"""
\label \tag \tag* \phantom \hphantom \vphantom \color \textcolor \hspace \hspace* \vspace
\vspace* \eqref \ref \intertext \shortintertext \mspace \colorbox \parbox
""")
LAYOUTS = words("""
align aligned alignat alignedat flalign split equation eqnarray gather gathered multline multlined
array displaymath math subequations dmath
""")

# By key.
FUNCTIONS = WORDS | _table("""
sum sum ¦ prod prod product ¦ integral integral integrate
lim lim limit ¦ diff diff derivative ¦ argmax argmax ¦ arg arg
""")
STATISTICS = _table("""
mean mean expectation expectedvalue ev ¦ var var variance ¦ cov cov covariance kov
sd sd se std stdev stddev standarddeviation ¦ corr corr cor correlation ¦ precision prec precision
skewness skew skewness ¦ kurtosis kurt kurtosis ¦ excess_kurtosis excesskurtosis exkurt exkurtosis
mgf mgf ¦ entropy entropy ent ¦ kl kl dkl kld ¦ mode mode mo ¦ map map ¦ median median med
quantile quantile ppf ¦ interval interval ci eti credibleinterval ¦ hdi hdi hpd hpdi hdr
pdf pdf pmf density ¦ logpdf logpdf logpmf ¦ cdf cdf ¦ sf sf ¦ prob pr prob
""")
JOINTS = _table("""
and and ¦ or or ¦ where where with here letting let
if if for when whenever provided providedthat given giventhat assuming forall forevery foreach
if forany suchthat st subjectto aslongas on ¦ as as ¦ ⇒ then implies onlyif
∴ so hence thus therefore
⇔ iff ie ifandonlyif exactlywhen ¦ otherwise otherwise else elsewhere ow
""")
# Only as text, since several are also products of letters.
OTHER_JOINTS = _table("""
and et und en 且 ¦ where onde donde wobei où dove avec mit com con 其中 这里 где
if at se si wenn falls para pour für per если 如果 若 当
""")
INDEPENDENT = words("iid ind indep independent independently")
THE_REST = words("rest others therest else everythingelse allelse allothers")
FAMILY_NAMES = frozenset(key(name) for one in FAMILIES for name in (one.name, *one.aliases))
# R and Stan: dbeta(x, a, b), pbeta(x, a, b), qbeta(p, a, b).
R_FAMILIES = {one.r_name: one for one in FAMILIES if one.r_name}
R_FAMILIES |= {"dirich": R_FAMILIES["dirichlet"], "bin": R_FAMILIES["binom"]}
USUAL_VARIABLES = ("theta", "x", "p", "lambda", "mu", "pi", "q", "t", "u", "y")
SHORT_NAMES = words("lam sig eps loc obs new old inf oo iid df")
KNOWN_WORDS = frozenset(
    {
        *FUNCTIONS,
        *STATISTICS,
        *JOINTS,
        *FAMILY_NAMES,
        *SHORT_NAMES,
        "infinity",
        "const",
        "invchi2",
        "det",
        "lbf",
        *("mse", "mae", "rmse"),
    }
    | {prefix + name for prefix in "dpq" for name in R_FAMILIES}
    | {f"{when}{what}" for when in ("prior", "posterior") for what in STATISTICS}
)
