"""A finding's evidence, for a forge.

A diagnosis's own sentences and lines of code may quote values, so these are made from its fields.
"""

from collections.abc import Iterator

from tfwatch.alerts import wording
from tfwatch.alerts.markdown import Markdown
from tfwatch.diagnosis.model import Diagnosis, ProofKind

MAX_TRAIL_LINES = 10
STYLE = Markdown()
PROOFS = {
    ProofKind.VOLATILE_FUNCTION: "The source takes the value from a function that never repeats.",
    ProofKind.SURVIVED_APPLY: "It was planned again after an apply.",
    ProofKind.NEVER_REPEATS: "Each plan asks for a different value.",
    ProofKind.RIVALS_TAKE_TURNS: "Two resources take turns to undo each other.",
    ProofKind.FLIPS: "The value keeps flipping back.",
    ProofKind.REPLANNED: "A second plan of the same source asked for a different value.",
}


def proof(diagnosis: Diagnosis) -> list[str]:
    return [PROOFS[diagnosis.proof]] if diagnosis.proof in PROOFS else []


def trail(diagnosis: Diagnosis, style: Markdown = STYLE) -> Iterator[str]:
    for line in diagnosis.trail[:MAX_TRAIL_LINES]:
        place = wording.quote(f"{line.path}:{line.line}", style)
        note = f" ({wording.quote(line.note, style)})" if line.note else ""
        yield f"Source: {style.link(line.url, place) if line.url else place}{note}"
