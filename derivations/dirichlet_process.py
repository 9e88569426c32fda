"""From finitely many categories to a prior over whole distributions."""

from symbayes import Notes

notes = Notes("The Dirichlet process", chapter=7)

notes.section("A conjugate prior on any space")
notes.text("""
    The Dirichlet process is a prior over the distributions on any measurable space. It is given by
    a base distribution, which is its mean, and a positive concentration. Its defining property is
    that, however the space is cut into finitely many measurable cells, the masses of the cells have
    a Dirichlet distribution. Each parameter is the concentration times the base mass of that cell.

    We take for granted that such a process exists. Its conjugacy then follows, one partition at a
    time, from that of the Dirichlet distribution.
""")
notes.derive("dirichlet-process.posterior", title="")

notes.section("The Pólya urn")
notes.text("""
    A draw from the process is a discrete distribution, so observations from it repeat. To see how
    often, share a fixed concentration evenly among the categories, and let their number grow.
""")
notes.derive("dirichlet-process.predictive", title="")
notes.text("""
    A value is repeated in proportion to how often it has been seen, and a new one turns up in
    proportion to the concentration.
""")

if __name__ == "__main__":
    print(notes)
