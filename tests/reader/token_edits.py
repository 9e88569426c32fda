"""Every token matters: add, delete or change one, and the reading changes or is refused."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from symbayes import SymbayesError
from symbayes.reader import read_claim, read_givens, tokenize
from tests.verdicts.claims import claims

# Each takes the text of a name.
MARKS = {
    "prime": "{}'",
    "bar": r"\bar{{{}}}",
    "hat": r"\hat{{{}}}",
    "star": "{{{}}}^*",
    "index": "{{{}}}_{{7}}",
    "second index": "{{{}}}_{{i,j}}",
    "bracketed index": "{{{}}}_{{(2)}}",
    "power": "{{{}}}^{{3}}",
}
SIGNS = {"+": "-", "-": "+", "<": ">", ">": "<", "≤": r"\ge ", "≥": r"\le ", "∑": r"\prod"}
# The sign of an unstated constant, the name of a density that is given, that a number is real, and
# a power of a parameter after a bar.
_SAYS_THE_SAME = re.compile(
    r"- *(\\text\{)?const|^\{(p|f|P|\\pi)\}_|\\in \\mathbb\{R\}$"
    r"|-inf < \S+ < inf$|\\mid \{\\?\w+\}\^\{3\}[],]"
)


@dataclass(frozen=True)
class Edited:
    """`texts` are a claim and its givens, of which the one at `place` has become `text`."""

    kind: str
    texts: tuple[str, ...]
    place: int
    text: str

    @property
    def after(self):
        return (*self.texts[: self.place], self.text, *self.texts[self.place + 1 :])

    def __str__(self):
        return f"{self.kind}: {self.text}    in    {' ;; '.join(self.texts)}"


def reading(texts):
    """All that a verdict rests on, or None if any of the text is refused or only gives a name."""
    claim, *givens = texts
    try:
        found = next(read_claim(claim, read_givens(givens)))
    except SymbayesError:
        return None
    links = [(link.relation, link.model) for link in found.links]
    return None if found.unread or found.defined or not links else (links, found.model)


def edits(text):
    """Each kind of edit, with the edited text."""
    for token in tokenize(text):
        before, own, after = text[: token.span.start], token.span.of(text), text[token.span.end :]
        if own.count("{") != own.count("}") or before.endswith(("_", "^")):
            continue
        if token.kind == "name":
            for kind, form in MARKS.items():
                yield kind, before + form.format(own) + after
            yield "letter", f"{before} Q {after}"
            if len(token.text) == 1 and token.font != "bf":
                yield "bold", rf"{before}\mathbf{{Q}}{after}"
        elif token.kind == "number" and own.isdigit():
            yield "number", f"{before}{int(own) + 1}{after}"
        elif token.sign in SIGNS:
            yield "sign", before + SIGNS[token.sign] + after
        if token.kind in ("name", "number") or token.sign in ("'", "!", "-"):
            yield "deletion", f"{before} {after}"
    yield "label", f"H_1: {text}"
    yield "range", f"{text}, 0 < Q < 1"


def sources():
    marked = claims(Path(__file__).with_name("marks.txt"))
    every = [(one.text, *one.given) for one in (*claims(), *marked) if one.label != "!"]
    return list(dict.fromkeys(every))


def samples(seed):
    """Edits without end, with the reading before each."""
    rng, every = random.Random(seed), sources()
    while True:
        texts = rng.choice(every)
        if (before := reading(texts)) is None:
            continue
        place = rng.choice([0, rng.randrange(len(texts))])
        if place and reading(texts[:place] + texts[place + 1 :]) == before:
            continue  # This given only repeats the others.
        options = list(edits(texts[place]))
        for kind, text in rng.sample(options, min(len(options), 8)):
            yield Edited(kind, texts, place, text), before


def is_ignored(edited, before):
    """Whether the edit leaves the reading as it was, though it says something else."""
    return reading(edited.after) == before and not _SAYS_THE_SAME.search(edited.text)
