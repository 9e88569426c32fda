"""A derivation as plain data, for JSON. Each formula and sentence comes as text and as LaTeX."""

from typing import Any

from symbayes.kernel.argument import Cases, Chain, Text
from symbayes.model.terms import Term
from symbayes.printing import Notation, latex, text
from symbayes.render.marks import Block
from symbayes.render.outline import outline
from symbayes.render.pages import Section
from symbayes.render.prose import prose
from symbayes.render.titles import title

Record = dict[str, Any]


def record(section: Section) -> Record:
    argument, notation = section.fitted()
    statement, _, *blocks = outline(argument, section.style.detail)
    return {
        "name": argument.name or None,
        "title": prose(title(argument), "text", notation),
        "statement": _block(statement, notation)["words"],
        "conditions": [_formula(condition, notation) for condition in argument.conditions],
        "results": [
            _formula(result, notation)
            | {
                "quantity": _formula(result.left, notation),
                "value": _formula(result.right, notation),
            }
            for result in argument.results
        ],
        "blocks": [_block(block, notation) for block in blocks],
        "example": [_block(block, notation) for block in section.example],
    }


def _formula(term: Term, notation: Notation) -> Record:
    return {"text": text(term, notation), "latex": latex(term, notation)}


def _words(sentence: Text, notation: Notation) -> Record:
    return {form: prose(sentence, form, notation) for form in ("text", "latex")}


def _block(block: Block, notation: Notation) -> Record:
    match block:
        case Chain():
            return {
                "kind": "chain",
                "intro": _words(block.intro, notation),
                "start": _formula(block.start, notation),
                "steps": [
                    {
                        "relation": step.relation,
                        "expression": _formula(step.expression, notation),
                        "reason": _words(step.reason, notation),
                        "lemmas": list(step.lemmas),
                    }
                    for step in block.steps
                ],
                "outro": _words(block.outro, notation),
            }
        case Cases(intro, rows):
            return {
                "kind": "cases",
                "intro": _words(intro, notation),
                "cases": [
                    {
                        "conditions": [_formula(c, notation) for c in row.conditions],
                        "words": _words(row.text, notation),
                        "evidence": [_block(chain, notation) for chain in row.evidence],
                    }
                    for row in rows
                ],
            }
    assert isinstance(block, tuple)
    return {"kind": "paragraph", "words": _words(block, notation)}
