"""Changes to members in a few words, as in "one rule added outside Terraform (from_port 22, to_port 22)"."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from tfwatch.config.lists import and_more
from tfwatch.diagnosis.comparison import encoded, is_number, without_noise
from tfwatch.diagnosis.disclosure import Disclosure
from tfwatch.diagnosis.member_changes import Fate, MemberChange
from tfwatch.diagnosis.members import name_of
from tfwatch.plans.values import Value, is_empty

_MAX_MEMBERS = 3
_MAX_DETAIL = 120  # Characters between one pair of brackets.
_MAX_IDENTIFYING = 2
_MORE = "…"
_NOUN = re.compile(r"(?:^|_)(rule|route|statement|tag|label)s?$")
_UNKNOWN = "known only after the apply"

# From a count, as in "2 rules", to a clause. The first of a sentence says who did it, and the rest follow on.
_Voice = dict[Fate, tuple[str, str]]
_PAST = {Fate.ADDED: "added", Fate.REMOVED: "removed", Fate.CHANGED: "changed", Fate.UNKNOWN: _UNKNOWN}
_PLAIN: _Voice = {fate: (f"{{}} {verb}", f"{{}} {verb}") for fate, verb in _PAST.items()}
_OUTSIDE: _Voice = {fate: (f"{{}} {verb} outside Terraform", f"{{}} {verb}") for fate, verb in _PAST.items()}
_PLANNED: _Voice = _PLAIN | {
    fate: (f"the plan {verb} {{}}", f"{verb} {{}}")
    for fate, verb in {Fate.ADDED: "adds", Fate.REMOVED: "removes", Fate.CHANGED: "changes"}.items()
}


def in_words(planned: MemberChange, undoing: MemberChange | None, name: str, shown: Disclosure | None) -> str:
    """`undoing` is the change that would put back what was done outside Terraform. `shown` allows details."""
    shown = shown and _entered(shown, planned)
    prefix = ""
    # A policy's statements are its members, though they lie one level down.
    while len(planned.inside) == 1 and (only := planned.inside[0]).key is not None and only.inside:
        key = shown and shown.key(only.key)
        prefix += f"{key}: " if key and only.key != "Statement" else ""
        undoing = undoing and next((each for each in undoing.inside if each.key == only.key), None)
        planned, name, shown = only, only.key, shown and _entered(shown, only)
    is_outside = _among(undoing, planned)
    outside = [each.undone() for each in planned.inside if is_outside(each)]
    rest = [each for each in planned.inside if not is_outside(each)]
    noun = _noun(name, planned.inside[0])
    sentences = _sentence(outside, _OUTSIDE, noun, shown), _sentence(rest, _PLANNED, noun, shown)
    return prefix + "; ".join(filter(None, sentences))


def _among(undoing: MemberChange | None, planned: MemberChange) -> Callable[[MemberChange], bool]:
    def identity(change: MemberChange) -> tuple[str | None, bytes, bytes]:
        return change.key, encoded(without_noise(change.before)), encoded(without_noise(change.after))

    if undoing is None or undoing is planned:
        return lambda change: undoing is planned and change.fate is not Fate.UNKNOWN
    identities = set(map(identity, undoing.inside))
    return lambda change: change.fate is not Fate.UNKNOWN and identity(change) in identities


def _entered(shown: Disclosure, change: MemberChange) -> Disclosure:
    return shown.within(change.before, change.after, texts=change.texts)


def _noun(name: str, member: MemberChange) -> str:
    if named := _NOUN.search("rule" if name in ("ingress", "egress") else name.lower()):
        return named[1]
    return "member" if member.key is None else "key"


def _sentence(changes: Sequence[MemberChange], voice: _Voice, noun: str, shown: Disclosure | None) -> str:
    clauses: list[str] = []
    for fate in Fate:
        if not (alike := [each for each in changes if each.fate is fate]):
            continue
        count, plural = ("one", "") if len(alike) == 1 else (f"{len(alike):,}", "s")
        first, later = voice[fate]
        clause = later.format(count) if clauses or not noun else first.format(f"{count} {noun}{plural}")
        details = _details(alike, shown) if shown and fate is not Fate.UNKNOWN else ""
        clauses.append(f"{clause} ({details})" if details else clause)
    return ", ".join(clauses)


def _details(changes: Sequence[MemberChange], shown: Disclosure) -> str:
    """Of the first few members, as far as they may be shown and there is room."""
    said: list[str] = []
    for change in changes[:_MAX_MEMBERS]:
        text = _fitted(_member(change, shown))
        if text and len("; ".join([*said, text])) <= _MAX_DETAIL + len(f", {_MORE}"):
            said.append(text)
    left_out = len(changes) - len(said)
    return "; ".join([*said, and_more(left_out)] if said and left_out else said)


def _fitted(pieces: Iterable[str]) -> str:
    said: list[str] = []
    for piece in pieces:
        if len(", ".join([*said, piece])) > _MAX_DETAIL:
            return ", ".join([*said, _MORE]) if said else ""
        said.append(piece)
    return ", ".join(said)


def _member(change: MemberChange, shown: Disclosure) -> Iterator[str]:
    key = "" if change.key is None else shown.key(change.key)
    if key is None:
        return
    if change.fate is not Fate.CHANGED:
        member = change.after if change.fate is Fate.ADDED else change.before
        yield from _or_else(_contents(member, shown, key), key)
    elif key:
        yield from _differences(change, shown, "")
    elif differences := _fitted(_differences(change, shown, "")):
        differing = {each.key for each in change.inside}
        block = change.before if isinstance(change.before, dict) else {}
        identifying = _attributes(block, _entered(shown, change), "", lambda key: key not in differing)
        known_by = ", ".join(islice(identifying, _MAX_IDENTIFYING))
        fits = known_by and len(f"{known_by}: {differences}") <= _MAX_DETAIL
        yield f"{known_by}: {differences}" if fits else differences


def _differences(change: MemberChange, shown: Disclosure, path: str) -> Iterator[str]:
    if change.key is not None:
        if (key := shown.key(change.key)) is None:
            return
        path = f"{path}.{key}".removeprefix(".")
    if change.fate is Fate.UNKNOWN:
        return
    if not change.inside:
        sides = [None if change.texts else shown.value(side) for side in (change.before, change.after)]
        yield f"{path} {sides[0]} -> {sides[1]}" if all(sides) else path
        return
    inner, first = _entered(shown, change), change.inside[0]
    if first.key is None and (len(change.inside) > 1 or first.fate is not Fate.CHANGED):
        yield f"{path} with {_sentence(change.inside, _PLAIN, '', inner)}"
        return
    deeper = (piece for each in change.inside for piece in _differences(each, inner, path))
    yield from _or_else(deeper, path)


def _or_else(pieces: Iterator[str], path: str) -> Iterator[str]:
    """Where nothing more may be said, the path alone."""
    if first := next(pieces, path):
        yield first
    yield from pieces


def _contents(value: Value, shown: Disclosure, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _attributes(value, shown.within(value), path, lambda _: True)
    elif isinstance(value, list):
        inner = shown.within(value)
        if scalars := [text for part in value[:_MAX_MEMBERS] if (text := inner.value(part))]:
            rest = [_MORE] if len(scalars) < len(value) else []
            yield f"{path} [{', '.join([*scalars, *rest])}]".lstrip()
        elif len(value) == 1:
            yield from _contents(value[0], inner, path)
    elif text := shown.value(value):
        yield f"{path} {text}".lstrip()


def _attributes(
    block: dict[str, Value], shown: Disclosure, path: str, wanted: Callable[[str], bool]
) -> Iterator[str]:
    """Its name and its numbers first. What is empty or false is most often a default."""
    name = name_of(block)
    for key in sorted(filter(wanted, block), key=lambda key: (key != name, not is_number(block[key]), key)):
        if not is_empty(block[key]) and block[key] is not False and (label := shown.key(key)):
            yield from _contents(block[key], shown, f"{path}.{label}".removeprefix("."))
