"""A statement of a distribution: a declaration, a posterior, or a claim about the model."""

from dataclasses import replace

from symbayes.lint.context import symbols
from symbayes.lint.context.statements import Chain
from symbayes.lint.context.table import Binding, Table
from symbayes.lint.rules.by_model import by_model
from symbayes.lint.rules.judgements import Judgement, given
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.models import Question
from symbayes.printing.names import parse
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of, split_bar
from symbayes.reader.written import INDEX_LETTERS


def is_law(link: Link) -> bool:
    """Whether the link names a distribution, as θ ~ Beta(a, b) and p(θ) = Beta(θ | a, b) do."""
    is_named = link.site.density and symbols.families_of(link.right.node)
    return link.sign == "~" or bool(is_named and link.sign in ("=", "∝"))


def subject_of(link: Link) -> symbols.Subject | None:
    return link.site.density or (symbols.law_of(link.left.node) if link.sign == "~" else None)


def is_posterior(about: symbols.Subject, table: Table) -> bool:
    """Whether the variable is conditioned on what depends on it, or on one of its parents."""
    laws = [law for name in about.given if (law := table.law(name))]
    own = table.law(about.of[0])
    parents = [one for one in table.all_laws() if own and own.depends_on(one)]
    return _is_update(about, table) or any(
        law.depends_on(one) and law not in (own, *parents) for law in laws for one in parents
    )


def _is_update(about: symbols.Subject, table: Table) -> bool:
    """Whether the variable is conditioned on data, or on what depends on it."""
    subject = about.of[0]
    laws = [law for name in about.given if (law := table.law(name))]
    is_parent = any(subject in x.names and x.subject.lower() != subject.lower() for x in laws)
    return is_parent or symbols.is_on_data(about)


def judge_law(link: Link) -> Judgement:
    site, about = link.site, subject_of(link)
    table, passage = site.table, site.passage
    if about is None:
        # A law for an expression, such as cX, is a claim beside the law of its variable.
        is_claim = not passage.assumed and any(map(table.law, link.left.symbols))
        found = by_model(link, Question(link.left.symbols, may_guess=False)) if is_claim else None
        return found or given("a declaration")
    old = table.law(about.of[0])
    if passage.assumed and old and not old.is_near(passage) and not _is_update(about, table):
        return declare(link, about)
    if is_posterior(about, table):
        return _posterior(link, about)
    if not passage.assumed and _is_derived(link, about):
        found = by_model(link, Question(about.of, may_guess=False))
        if found and (found.holds or found.is_alarm):
            return found
    return declare(link, about)


def _is_derived(link: Link, about: symbols.Subject) -> bool:
    """Whether the page already implies this law: as a marginal, or through a definition."""
    table = link.site.table
    known = table.law(about.of[0])
    if known is None:
        return table.definition(about.of[0]) is not None
    parents = [name for name in known.names if table.law(name) not in (None, known)]
    is_entry = "_" in link.left.text and any(family.size for family in known.families)
    return is_entry or any(name not in link.symbols for name in parents)


def declare(link: Link, about: symbols.Subject) -> Judgement:
    passage, chain = link.site.passage, link.site.chain
    ranges = "".join(rf", \quad {one.text}" for one in _ranges(link))
    # The number of groups is often given with the data alone.
    sizes = passage.page.sizes
    groups = (x for x in sizes if (x[0] in "jk" or sizes[1:]) and f"_{x[0]}" in link.left.text)
    for index, count in () if ranges or link.sign != "~" else groups:
        ranges += rf", \quad {index} = 1, \dots, {count}"
    sign = r"\sim" if link.sign == "~" else r"\propto" if link.sign == "∝" else "="
    names = link.symbols.union(*(one.symbols for one in _ranges(link) if link.sign == "~"))
    binding = Binding(
        "law", about.of[0], link.left.text, sign, link.right.text + ranges, names, passage
    )
    families = symbols.families_of(link.right.node)
    old = link.site.table.law(about.of[0])
    # A formula that contradicts a law, with no word of a new one, may be any variable's.
    is_rival = old and old.is_near(passage) and not (families or passage.assumed)
    is_known = not is_rival and not (families and (link.site.is_unusual or _is_by_mean(link)))
    link.site.table.bind(replace(binding, macros=chain.macros, families=families, known=is_known))
    return given(f"the distribution of {parse(about.of[0]).text}")


def _is_by_mean(link: Link) -> bool:
    """Whether μ is a parameter of a family that has no mean among its own, as in NB(μ, ν)."""
    call, families = call_of(s.bare(link.right.node)), symbols.families_of(link.right.node)
    names = [symbols.named_by(one) for one in s.listed(call[1])] if call else []
    has_mean = any(not {"mean", "location"}.isdisjoint(one.roles) for one in families)
    return (
        not has_mean
        and len(names) > 1
        and any(x and symbols.letter(x) == "mu" for x in names[-2:-1])
    )


def declare_named(link: Link, *, stated: bool) -> None:
    """Where Beta(μ | a, b) is written out, a reader takes μ to have it, if it has no law yet."""
    (name, body), passage = call_of(s.bare(link.left.node)) or (None, None), link.site.passage
    of, parameters = split_bar(body) if body else ([], [])
    about = symbols.law_of(of[0]) if len(of) == 1 and parameters else None
    old = about and link.site.table.law(about.of[0])
    if name and about and not (old and old.is_near(passage) and old.stated):
        law = f"{link.left.part(name)}({', '.join(map(link.left.part, parameters))})"
        macros, families = link.site.chain.macros, symbols.families_of(link.left.node)
        fields = (
            link.left.part(of[0]),
            r"\sim",
            law,
            frozenset(link.left.symbols),
            passage,
            macros,
        )
        link.site.table.bind(Binding("law", about.of[0], *fields, families=families, stated=stated))


def _ranges(link: Link) -> list[Chain]:
    """The ranges of indices, and of the variable, that come with the formula."""
    about, passage = subject_of(link), link.site.passage
    own = {*about.of, *(name.lower() for name in about.of)} if about else set()
    own.update(x for x in INDEX_LETTERS if f"_{x}" in link.left.text.replace("{", ""))
    found = [one for one in passage.chains if one.is_condition and not one.symbols.isdisjoint(own)]
    following = list(passage.chains)
    for after in passage.company[passage.number + 1 : passage.number + 2]:
        following += after.chains[:1]
        if link.sign != "~" and after.supposed and len(passage.after.split()) < 3:
            found += [x for x in after.chains if x.is_condition and not x.symbols.isdisjoint(own)]
    return list(dict.fromkeys([*found, *(one for one in following if one.is_range)]))


def _posterior(link: Link, about: symbols.Subject) -> Judgement:
    table = link.site.table
    if unknowns := _unknowns(link, about):
        sign = r"\sim" if link.sign == "~" else "="
        fields = (link.left.text, sign, link.right.text, link.symbols, link.site.passage)
        for name in unknowns:
            table.bind(Binding("posterior", name, *fields, link.site.chain.macros))
        table.local = [one for one in table.local if one.subject not in unknowns]
        return given(f"it defines {', '.join(parse(name).text for name in unknowns)}")
    found = by_model(link, Question((*about.of, *about.given), updated=True))
    return found or Judgement("undecided", "the page gives no prior and likelihood for it")


def _unknowns(link: Link, about: symbols.Subject) -> list[str]:
    """The parameters of a named posterior that are new symbols, as in Gamma(aₙ, bₙ)."""
    table, call = link.site.table, call_of(s.bare(link.right.node))
    if call is None or not symbols.families_of(link.right.node):
        return []
    known = set(link.left.symbols).union(*[law.names for law in table.all_laws()])
    plain = (x for x in s.listed(call[1]) if not any(isinstance(y, s.Terms) for y in x.walk()))
    alone = [names[0] for one in plain if len(names := symbols.symbols(one)) == 1]
    earlier = {name for name, one in table.symbols.items() if one.kind == "definition"}
    return [name for name in alone if name not in known | earlier and not table.value(name)]
