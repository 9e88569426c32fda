"""A formula that words call a mean, a variance or a posterior is a claim that it is one."""

import re
from dataclasses import replace

from symbayes.errors import SymbayesError
from symbayes.lint.context import symbols, wording
from symbayes.lint.context.labels import Label, label
from symbayes.lint.context.passages import Passage
from symbayes.lint.context.statements import Side, supplied
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.by_model import by_model
from symbayes.lint.rules.judgements import Judgement
from symbayes.lint.rules.laws import judge_law
from symbayes.lint.rules.links import Link, Site
from symbayes.lint.rules.models import Question
from symbayes.lint.rules.updates import resting_on, under
from symbayes.model.terms import Sym
from symbayes.printing import latex
from symbayes.reader import syntax as s
from symbayes.reader.shapes import call_of

_MOMENT = re.compile(r"(?:mu|m)(?:prime)?_([1-4])")
_RAW = re.compile(r"(?i)\b(?:raw|non-?central|first \w+) moments?|原点矩")


def judge_label(site: Site) -> Judgement | None:
    """The judgement on what the words before a chain call it, or None if they call it nothing."""
    passage = site.passage
    said, side = label(passage.before) or label(f"{passage.column}:"), _value(site)
    if side is not None and (moment := _raw_moment(site)):
        return by_model(Link(site, moment, "=", side), Question(moment.symbols))
    if side is not None and wording.DENSITY.search(passage.column):
        return _of_density(site, side)
    if said is None or side is None or site.chain is not site.passage.chains[0]:
        return None
    if said.attached:
        return _of_attached(said, site, side)
    is_law = bool(symbols.families_of(side.node))
    if is_law != (said.statistic == "distribution"):
        return None
    try:
        head, question = _head(said, site)
    except SymbayesError:
        return None
    if is_law:
        return _posterior(site, side, question)
    laws = filter(None, map(site.table.law, question.variables))
    if not said.stage and any("n" in {*side.symbols} - law.names for law in laws):
        return None  # It is that of a statistic of the sample.
    link = Link(site, head, "=", side)
    missing = Judgement(
        "undecided", f"nothing says of which distribution this is the {said.statistic}"
    )
    return by_model(link, question) or missing


def as_jeffreys(link: Link) -> Judgement | None:
    """The judgement on π(θ) ∝ …, if it is called Jeffreys' prior, under the last law that has θ."""
    site, about, call = link.site, link.site.density, call_of(link.left.node)
    is_said = wording.JEFFREYS_IS.search(site.passage.before) or re.search(r"_\W*J", link.left.text)
    if not is_said or link.sign != "∝" or not about or not call or about.given or about.of[1:]:
        return None
    laws = (x for x in site.table.all_laws() if about.of[0] in x.names - {x.subject})
    law = next(laws, None)
    if law is None or not law.is_near(site.passage) or link.right.asked:
        return None
    head = supplied(rf"\mathrm{{Jeffreys}}({link.left.part(call[1])})", site.chain.macros)
    return by_model(under(Link(site, head, "∝", link.right), law), Question((law.subject,)))


def _of_density(site: Site, side: Side) -> Judgement | None:
    """From a column of densities, each of which is in x or k."""
    letter = "k" if "k" in side.symbols and "x" not in side.symbols else "x"
    head = supplied(f"f_{_unused(site)}({letter})")
    return by_model(Link(site, head, "=", side), Question((_unused(site),)))


def _of_attached(said: Label, site: Site, side: Side) -> Judgement | None:
    """From "Beta(2, 8), with mean 0.2" and "this has variance a/b²"."""
    table, here = site.table, site.passage.sentence.number
    known = (*table.all_updates(), *table.all_laws(), *filter(None, [table.unnamed]))
    near = [one for one in known if one.passage and one.sentence >= here - (said.subject is None)]
    own = (x for x in near if x.passage and said.subject in (None, x.passage.number))
    law = max(own, key=lambda one: one.sentence, default=None)
    if law is None or side.text in law.right:  # Then it is a parameter, which has only been named.
        return None
    if said.subject is None and _has_other_subject(law, site.passage):
        return None
    if law is table.unnamed:
        law = replace(law, subject="W", left="W", names=law.names - {"Omega"} | {"W"})
    head = supplied(rf"\mathrm{{{said.statistic}}}({law.variable})")
    found = by_model(under(Link(site, head, "=", side), law), Question((law.subject,)))
    return found and resting_on(law, found)


def _has_other_subject(law: Binding, passage: Passage) -> bool:
    """Whether words between a law and "it has variance" bring in something else for "it"."""
    home = law.passage or passage
    after = home.sentence.text[home.sentence.places[home.number] :].split("where")[0]
    is_same = home.sentence is passage.sentence
    words = after[: passage.sentence.places[passage.number] - home.sentence.places[home.number]]
    between = words if is_same else after + passage.before
    return re.search(r"(?i)\b(?:and|now|then|its)\b.*\b(?:it|this)\b", between, re.S) is not None


def _posterior(site: Site, side: Side, question: Question) -> Judgement:
    """From "the posterior is Beta(a + y, b + n − y)"."""
    laws = site.table.all_laws()
    data = [one for one in laws if set(question.variables) & (one.names - {one.subject})]
    if not data or len(site.chain.sides) > 1:
        return Judgement("undecided", "the page gives no prior and likelihood for it")
    prior = next(one for one in laws if one.subject in question.variables)
    head = supplied(rf"{prior.variable} \mid {latex(Sym(data[0].subject))}", prior.macros)
    return judge_law(Link(site, head, "~", side))


def _raw_moment(site: Site) -> Side | None:
    """E[Xᵏ], if the chain starts with μₖ and the words before it speak of raw moments."""
    order = _MOMENT.fullmatch(site.chain.sides[0].name or "")
    if not order or not _RAW.search(site.passage.before):
        return None
    laws = [law for law in site.table.all_laws()[:1] if _is_current(law, site)]
    name = latex(Sym(laws[0].subject if laws else _unused(site)))
    is_drawn = laws and "_" in laws[0].left and "_" not in laws[0].subject
    return supplied(rf"\mathrm{{E}}[{name}{'_1' if is_drawn else ''}^{order[1]}]")


def _unused(site: Site) -> str:
    """A letter for the variable of a family that has been named, but not declared."""
    return "W" if site.table.law("X") else "X"


def _value(site: Site) -> Side | None:
    """The side that is labelled: the only one, or the first after a name for it."""
    sides, passage = site.chain.sides, site.passage
    side = sides[1] if sides[0].name and site.chain.signs[:1] == ("=",) else sides[0]
    is_name = side.name and not ((passage.sentence.item or passage.column) and len(sides) == 1)
    if side.asked or is_name or isinstance(side.node, s.Unread | s.Listing):
        return None
    return side if not set(site.chain.signs) - {"=", "≈"} else None


def _head(said: Label, site: Site) -> tuple[Side, Question]:
    laws = site.table.all_laws()
    is_updated = said.stage == "posterior"
    if said.subject is not None:
        typed = site.passage.sentence.formulas[said.subject].text.partition(r"\sim")[0]
        subject = supplied(typed, site.chain.macros)
        if not is_updated:
            head = supplied(rf"\mathrm{{{said.statistic}}}({typed})", site.chain.macros)
            return head, Question(subject.symbols, s.is_barred(subject.node))
        laws = [law for law in laws if law.subject in subject.symbols]
    elif said.stage:
        laws = [law for law in laws if _has_dependant(law, laws)] or laws[:0]
    variables = tuple(law.subject for law in laws[:1] if _is_current(law, site) or said.stage)
    if not variables and not said.stage:
        variables = (_unused(site),)
    word = f"{said.stage} {said.statistic}".strip()
    return supplied(rf"\text{{{word}}}"), Question(variables, is_updated)


def _has_dependant(law: Binding, laws: list[Binding]) -> bool:
    return any(law.subject in other.names for other in laws if other is not law)


def _is_introduced(definition: Binding) -> bool:
    """Whether it is put forward for its own sake, and not to explain another formula."""
    passage = definition.passage
    return passage is not None and passage.assumed and not passage.explains


def _is_current(law: Binding, site: Site) -> bool:
    """Whether no other family has been named, nor variable defined, since the law was stated."""
    since = law.sentence if law.passage else site.passage.sentence.number
    defined = (one for one in site.table.symbols.values() if one.sentence >= since)
    drawn = (x for x in defined if x.left[:1].isupper() or _is_introduced(x))
    if any(one.depends_on(law) for one in drawn):
        return False
    if site.table.spoken_of not in ("", law.subject.lower()):
        return False
    later = [one.families for one in site.passage.topics if one.sentence.number > since]
    if site.passage.column and since != site.passage.sentence.number:
        return False
    return not later or bool(set(later[0]) & set(law.families))
