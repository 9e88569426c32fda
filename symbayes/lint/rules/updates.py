"""A posterior as the page states it, in which later formulas are judged if the model is unknown."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.lint.algebra.atoms import Moment, Unknown
from symbayes.lint.context import symbols
from symbayes.lint.context.statements import Side, supplied
from symbayes.lint.context.table import Binding
from symbayes.lint.rules.judgements import Judgement, unchecked
from symbayes.lint.rules.links import Link, Site
from symbayes.reader import syntax as s
from symbayes.reader.shapes import split_bar


def update_of(site: Site, found: Sequence[Judgement]) -> Binding | None:
    """A chain about a posterior as the law of its variable, if it ends in a closed formula."""
    chain, (head, *_, last) = site.chain, site.chain.sides
    about = symbols.law_in(head.node)
    if not about or about.of[1:] or about.is_other:
        return None
    families, term = symbols.families_of(last.node), site.terms.sides[-1]
    if last.patchy or term is None or term.has(Unknown, Moment) or any(x.is_alarm for x in found):
        return None
    if not set(chain.signs) <= {"=", "∝", "~"} or not (families or about.of[0] in last.symbols):
        return None
    sign = r"\sim" if chain.is_law else "=" if families else r"\propto"
    return Binding(
        "update",
        about.of[0],
        " ".join(_unconditioned(head, chain.macros).text.split()),
        sign,
        last.text,
        frozenset((*about.of, *last.symbols)),
        site.passage,
        chain.macros,
        families=families,
        given=about.given,
        checked=all(one.holds for one in found),
    )


def given_update(link: Link, variables: Sequence[str]) -> tuple[Link, Binding] | None:
    """A step about a posterior, as one about a variable that has that posterior as its only law."""
    site, table = link.site, link.site.table
    fitting = (x for x in table.all_updates() if x.subject in variables or not variables)
    update = next((one for one in fitting if one.is_near(site.passage)), None)
    if update is None or not _is_given_alike(link, update):
        return None
    left, right = (_unconditioned(side, site.chain.macros) for side in (link.left, link.right))
    if "MAP" in left.text:
        left = supplied(rf"\mathrm{{mode}}({update.variable})")
    return under(replace(link, left=left, right=right), update), update


def under(link: Link, binding: Binding) -> Link:
    """The link on a page that has no distribution but this one."""
    table, law = link.site.table, replace(binding, kind="law")
    local = [one for one in table.local if one.kind != "law"]
    alone = replace(table, fixed=[], laws={law.subject.lower(): law}, local=local, used={law: 0})
    return replace(link, site=replace(link.site, table=alone))


def resting_on(law: Binding, found: Judgement) -> Judgement:
    """What holds with a posterior that was not checked is only taken on trust."""
    if found.holds and law.kind == "update" and not law.checked and law.passage:
        return replace(found, status="given", message=unchecked(law.passage), agrees=True)
    return found


def _is_given_alike(link: Link, update: Binding) -> bool:
    """Whether every mean and density in the step is given just what the posterior is."""
    wanted = _letters(update.given)
    parts = [part for term in link.terms if term for part in term.walk()]
    is_plain = any(isinstance(x, Moment) and "|" not in x.measure for x in parts)
    is_plain |= any(getattr(x, "about", None) and not x.about.given for x in parts)  # type: ignore[attr-defined]
    barred = (x for side in (link.left, link.right) for x in side.node.walk() if s.is_barred(x))
    given = (_letters(symbols.given_in(one)) for one in barred)
    return not is_plain and all(one == wanted or {"d"} in (one, wanted) for one in given)


def _letters(names: Sequence[str]) -> set[str]:
    return set(map(symbols.letter, names))


def _unconditioned(side: Side, macros: tuple[str, ...]) -> Side:
    """The side with blanks for all that it is conditioned on, so that its places stay the same."""
    offset = side.span.start if side.span else 0
    text = " " * offset + side.text.replace("posterior", " " * len("posterior"))
    for node in filter(s.is_barred, side.node.walk()):
        start, end = (x.span.balanced(text).end for x in (split_bar(node)[0][-1], node))
        text = text[:start] + " " * (end - start) + text[end:]
    return replace(supplied(text, macros), text=text[offset:], span=side.span)
