"""What a failure means. Every rule gathers evidence, and only `weigh` turns it into a status."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Evidence:
    """What is known of a step that fails as it was read."""

    complete: bool = False
    """Every symbol in it is accounted for, on both sides."""
    stated: bool = False
    """All that it rests on was stated, so no fact that was left unsaid could save it."""
    mended: bool = False
    """One small edit of a kind that authors slip on makes it hold."""
    hinted: bool = False
    """An edit makes it hold, but that may be chance, or a substitution that the author meant."""
    resumes: bool = False
    """The chain goes on as if the side had been right."""
    doubted: bool = False
    """It may be an equation or a new definition, or be under a condition that was not read."""
    excused: bool = False
    """The prose denies it, or calls it approximate."""


def weigh(evidence: Evidence) -> str:
    """Two signs of an error refute a step, and one makes it suspect.

    Under a doubt, only a slip counts, and it refutes nothing.
    """
    if evidence.excused:
        return "undecided"
    is_certain = evidence.mended or (evidence.complete and evidence.stated)
    is_isolated = evidence.resumes and (evidence.hinted or evidence.complete)
    signs = 2 if is_certain else evidence.hinted + is_isolated
    if evidence.doubted:
        return "suspect" if evidence.mended else "undecided"
    return ("undecided", "suspect", "refuted")[signs]
