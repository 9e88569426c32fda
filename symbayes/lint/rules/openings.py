"""The first link of a chain, which may be no claim but a declaration, a definition or an equation.

What the page has already fixed is a claim all the same.
"""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.lint.algebra.atoms import Unknown
from symbayes.lint.algebra.definitions import general_key, key_of
from symbayes.lint.context import symbols
from symbayes.lint.rules import laws
from symbayes.lint.rules.bindings import solved
from symbayes.lint.rules.by_algebra import by_algebra
from symbayes.lint.rules.by_model import by_model, closed
from symbayes.lint.rules.densities import total_mass
from symbayes.lint.rules.judgements import Judgement, best, given
from symbayes.lint.rules.labelled import as_jeffreys, judge_label
from symbayes.lint.rules.links import Link
from symbayes.lint.rules.models import Question
from symbayes.lint.rules.rows import by_last_row
from symbayes.lint.rules.steps import CHECKED, judge_step
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.terms import Term
from symbayes.printing.names import parse
from symbayes.reader import syntax as s


def judge_opening(link: Link) -> Judgement:
    site, (left, right) = link.site, link.terms
    if laws.is_law(link):
        return laws.judge_law(link)
    if _is_own_function(left, right):
        site.table.functions[symbols.named_by(s.factors(link.left.node)[0]) or "psi"] = ()
        return given(f"it defines {link.left.text}")
    if symbols.families_of(link.left.node) and not link.right.asked and not site.is_unusual:
        found = best(_of_named_density(link)) or given("the density of a family")
        is_slip = found.evidence is not None and found.evidence.mended
        if found.is_alarm and not is_slip and (mass := total_mass(link)) and mass.agrees:
            found = Judgement("undecided", "it is a density, but in no form that the family has")
        laws.declare_named(link, stated=found.holds)
        return found
    if (prior := as_jeffreys(link)) and _is_decisive(prior):
        if site.density and prior.holds:
            laws.declare(link, site.density)
        return prior
    meaning = solved(left, t.ONE) if link.sign in CHECKED else None
    if meaning is None:
        return _of_expression(link)
    return _of_quantity(link) if link.left.asked or site.density else _of_symbol(link, meaning.head)


def _is_decisive(found: Judgement | None) -> bool:
    return found is not None and (found.holds or found.is_alarm or found.status == "given")


def _of_named_density(link: Link) -> Iterator[Judgement | None]:
    """A formula for Beta(x | a, b) or the like, which needs no model."""
    found = judge_step(link)
    yield found
    if found.status == "undecided" and not found.agrees and not link.right.patchy:
        yield closed(link)


def _of_expression(link: Link) -> Judgement:
    """An identity, or else an equation."""
    site, found = link.site, judge_step(link)
    if not found.holds and not found.agrees and found.status != "refuted":
        row = by_last_row(link)
        found = row if row and _is_decisive(row) else found
    is_named = isinstance(link.terms[0], Density) and not _is_decisive(found) and not found.agrees
    for other in (judge_label(site), total_mass(link) if is_named else None):
        if other and other.is_alarm:
            return other
    is_open = found.status == "undecided" and not found.agrees and not link.asked
    is_put = site.passage.assumed or t.ZERO in link.terms or link.right.name is not None
    return given("an equation") if is_open and is_put else found


def _of_symbol(link: Link, head: Term) -> Judgement:
    """A definition, unless a label, a posterior or an earlier formula has fixed the symbol."""
    site, found = link.site, judge_label(link.site)
    fixed = site.table.symbols.get(getattr(head, "name", ""))
    if fixed and fixed.kind == "posterior" and not link.right.asked:
        found = best(
            [
                found,
                by_model(
                    link, Question(tuple(filter(site.table.law, sorted(fixed.names))), updated=True)
                ),
            ]
        )
    if found is None and getattr(head, "about", None) and t.PI in (link.terms[1] or head).walk():
        found = total_mass(link)
    is_instance = isinstance(head, Unknown) and key_of(head) != general_key(head)
    for rule in (by_last_row, by_algebra) if is_instance or not site.passage.assumed else ():
        found = found if _is_decisive(found) else rule(link)
    if found and _is_decisive(found):
        return found
    name = parse(link.left.name).text if link.left.name else link.left.text
    is_name = bool(link.right.asked) and solved(link.terms[1], t.ONE) is not None
    is_aside = is_name or site.chain.joint in ("if", "where") or site.chain.signs[0] == ":="
    return given(f"it defines {name}", aside=is_aside)


def _of_quantity(link: Link) -> Judgement:
    """A formula for a mean, a density or the like."""
    site, name = link.site, link.right.name
    is_taken = any(name in law.names for law in site.table.all_laws())
    if name and not is_taken and not site.table.definition(name) and not site.density:
        return given(f"it defines {parse(name).text}", aside=True)
    found = judge_step(link)
    if site.density and not link.right.asked and not found.holds:
        return _of_density(link, site.density, found)
    is_worded = not symbols.symbols(link.left.node) and not link.right.asked  # P(rain) = 0.3
    is_put = (site.passage.assumed or is_worded) and not found.holds and not found.is_alarm
    return given("an assumption") if is_put else _with_advice(found, link)


def _of_density(link: Link, about: symbols.Subject, found: Judgement) -> Judgement:
    """A density that the model does not bear out: a wrong one, or a new declaration."""
    mass = total_mass(link)
    if mass and mass.is_alarm:
        return best([mass, found]) or mass
    is_updated = laws.is_posterior(about, link.site.table)
    is_slip = found.evidence is not None and found.evidence.mended
    if is_updated or (found.is_alarm and (is_slip or not (mass and mass.agrees))):
        return found
    if set(link.left.symbols).isdisjoint(link.right.symbols) and link.right.text != "1":
        return found
    return replace(laws.declare(link, about), notes=(mass.message,) if mass and mass.agrees else ())


def _with_advice(found: Judgement, link: Link) -> Judgement:
    table = link.site.table
    is_guessed = any(one.kind == "law" for one in found.rests_on)
    if found.status != "undecided" or found.agrees or is_guessed or any(map(table.law, link.asked)):
        return found
    name = (*link.asked, *link.left.symbols, "X")[0]
    message = f"nothing gives the distribution of {parse(name).text}"
    advice = f"state it in a comment, as in symbayes: given {name} ~ …"
    return Judgement("undecided", message, link.left.span, found.reading, help=advice)


def _is_own_function(left: Term | None, right: Term | None) -> bool:
    """Whether the letter of a special function gets a formula of its own, as in ψ(σ) = log σ."""
    if not isinstance(left, t.Call) or left.name not in ("digamma", "normal_cdf") or right is None:
        return False
    calls = {part.name for part in right.walk() if isinstance(part, t.Call)}
    return calls <= {"log", "exp", "sqrt"} and not right.has(t.Integral, t.Sum, t.Deriv)
