"""Forget a proof that rests on applies, because one of them was reported wrongly."""

from msgspec.structs import replace

from tfwatch.diagnosis.memory import FindingMemory, Track, dump, load
from tfwatch.diagnosis.model import Cause, Diagnosis, Verdict

_EVIDENCE = "Its proof was reset. The next plan judges it afresh."


def rests_on_applies(memory: str) -> bool:
    """Whether there is anything to forget. A proof from the source is found anew in every plan."""
    tracks = load(memory, FindingMemory).values.values()
    return any(
        track.proof
        or track.touched_on_the_way
        or track.reported_flips
        or (track.outlived and not track.phantom)
        for track in tracks
    )


def reset(diagnosis: Diagnosis, memory: str) -> tuple[Diagnosis, str]:
    """For the finding, and for each of its cascade. Until the next plan they count as real."""
    remembered = load(memory, FindingMemory)
    tracks = {name: _without_applies(track) for name, track in remembered.values.items()}
    memory = dump(replace(remembered, values=tracks, survived=0))
    if diagnosis.function:
        return replace(diagnosis, applies_survived=0), memory
    cause = Cause.CASCADE if diagnosis.root else Cause.CONFIG_CHANGE
    blames = tuple(replace(blame, verdict=Verdict.PENDING) for blame in diagnosis.blames)
    real = replace(diagnosis, verdict=Verdict.PENDING, cause=cause, blames=blames, evidence=(_EVIDENCE,))
    return replace(real, proof=None, remedy=None, known_issue=None, applies_survived=0), memory


def _without_applies(track: Track) -> Track:
    return replace(
        track,
        proof=None,
        outlived=False,
        touches=0,
        first_touched=None,
        touched_on_the_way=False,
        reported_flips=0,
        turns=0,
    )
