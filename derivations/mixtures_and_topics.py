"""Mixtures and topic models: hidden labels, their Gibbs samplers, and collapsed updates."""

from symbayes import Notes

notes = Notes("Mixtures and topic models", chapter=13)

notes.section("A hidden label")
notes.assume("z ~ Cat(w_1, ..., w_K)", "x | z ~ N(mu_z, sigma^2)")
notes.text("""
    A mixture draws in two stages. A hidden label `z` picks one of `K` components, and the
    observation `x` comes from that component. Given `x`, the probability of each label is called
    the component's responsibility for it.
""")
notes.derive("mixture.responsibility", title="")

notes.section("Learning the components")
notes.assume(
    "pi ~ Dir(alpha_1, ..., alpha_K)",
    "lambda_k ~ Gamma(a, b), k = 1, ..., K",
    "z_i | pi ~ Cat(pi), i = 1, ..., n",
    "x_i | z_i, lambda ~ Poisson(lambda_{z_i}), i = 1, ..., n",
)
notes.text("""
    Now take `n` counts from a mixture of Poisson distributions whose weights and rates are
    unknown. If the labels were known, each rate could be learnt from its own counts. If the rates
    were known, each label could be drawn from the responsibilities. A Gibbs sampler alternates
    between the two.
""")
notes.derive("rest", title="")
notes.text("""
    A component with no observations is drawn from its prior. The labels can be permuted without
    changing the likelihood, so under a symmetric prior only summaries that ignore their order have
    a meaning.
""")

notes.section("Integrating out the weights")
notes.text("""
    The weights need not be sampled at all. Once they are integrated out, the labels depend on each
    other, but only through their counts.
""")
notes.derive("mixture.urn", title="")
notes.text("""
    This is the Pólya urn: a label is chosen in proportion to its prior weight plus the number of
    other draws that have it.
""")

notes.section("Latent Dirichlet allocation")
notes.assume(
    "theta_d ~ Dir(alpha_1, ..., alpha_K), d = 1, ..., D",
    "phi_k ~ Dir(beta_1, ..., beta_V), k = 1, ..., K",
    "z_{di} | theta_d ~ Cat(theta_d), i = 1, ..., N_d, d = 1, ..., D",
    "w_{di} | z_{di}, phi ~ Cat(phi_{z_{di}}), i = 1, ..., N_d, d = 1, ..., D",
)
notes.text("""
    A topic is a distribution over the `V` words of a vocabulary, and each of `D` documents mixes
    the `K` topics in its own proportions. Word `i` of document `d` gets a topic `z_{di}` from those
    proportions, and then a word `w_{di}` from that topic.
""")
notes.derive("p(w, z)", title="Words and topics together")
notes.derive("P(z_{di} = k | z_{-di}, w)", title="The collapsed Gibbs sampler")
notes.text("""
    A word goes to a topic that is common in its document, and in which that word is common. The
    sampler keeps only the two tables of counts: it takes one word out of them, draws its topic,
    and puts it back.
""")

notes.section("Merging and splitting components")
notes.assume("theta ~ Dir(alpha_1, ..., alpha_K)", "K > 2")
notes.text("""
    The Dirichlet prior does not mind how finely the components are cut. If two of them are merged,
    their parameters add:
""")
notes.equation(
    "(theta_1 + theta_2, theta_3, ..., theta_K) ~ Dir(alpha_1 + alpha_2, alpha_3, ..., alpha_K)"
)
notes.text("How the merged weight is split between the two depends on their parameters alone.")
notes.derive("dirichlet.share", title="")
notes.text("""
    Uniform draws make such a split too. Put in order, they cut the unit interval into gaps that
    have a flat Dirichlet distribution, and the draw of rank `k` is the first `k` gaps merged.
""")
notes.derive("beta.order-statistic", title="")

notes.section("Infinitely many components")
notes.assume("v_j ~ Beta(1, alpha), j = 1, ..., K")
notes.text("""
    To do without a fixed number of components, break a stick of length 1 again and again. Break
    `k` takes the share `v_k` of what is left, and that piece is the weight of component `k`.
""")
notes.derive("dirichlet-process.stick-weight", title="")
notes.text("""
    The mean weights fall geometrically. A small `alpha` puts nearly all the weight on the first few
    components, and a large one spreads it over many.
""")

if __name__ == "__main__":
    print(notes)
