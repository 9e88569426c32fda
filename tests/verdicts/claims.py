"""The labelled claims in claims.txt."""

from dataclasses import dataclass
from pathlib import Path

ALLOWED = {
    "+": {"proved", "confirmed", "conditional"},
    "?": {"conditional"},
    "-": {"refuted"},
    "~": {"undecided"},
}
_OWN = Path(__file__).with_suffix(".txt")


@dataclass(frozen=True)
class Claim:
    text: str
    given: tuple[str, ...]
    label: str


def claims(path=_OWN):
    found, given = [], ()
    for line in path.read_text(encoding="utf-8").splitlines():
        first, _, rest = line.partition(" ")
        if first == "given":
            given = tuple(part.strip() for part in rest.split(";;") if part)
        elif first in (*ALLOWED, "!"):
            found.append(Claim(rest, given, first))
    return found
