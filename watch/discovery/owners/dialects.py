"""Read CODEOWNERS as each forge does, and say which rule speaks for a file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

from tfwatch.plans.links import Forge

_OWNER = re.compile(r"@@?\w[\w./-]*|[^@\s]+@[\w.-]+")
_WORD = re.compile(r"(?:\\.|[^\s\\])+")
_SECTION = re.compile(r"(?P<optional>\^?)\[(?P<name>[^\]]+)\](?:\[\d*\])?(?P<owners>\s.*|)")
_GLOB_PART = re.compile(r"(?<![^/])\*\*/|(?<![^/])\*\*$|\*+|\[[^\]/]+\]|\\.|.")
_WILDCARDS = {"**/": "(?:.*/)?", "?": "[^/]"}


@dataclass(frozen=True)
class OwnersRule:
    pattern: str
    matches: Callable[[str], bool]
    owners: tuple[str, ...]  # With none, it takes a file away from the rules before it.

    @property
    def detail(self) -> int:
        """How much of a path it spells out."""
        return 0 if self.pattern.startswith("!") else sum(map(str.isalnum, self.pattern))


@dataclass
class OwnersSection:
    """At most one of its rules counts for a file. GitHub has one section, and Gitea one for each line."""

    rules: list[OwnersRule] = field(default_factory=list)
    exclusions: list[OwnersRule] = field(default_factory=list)
    is_required: bool = True

    def rule_for(self, path: str) -> OwnersRule | None:
        if any(rule.matches(path) for rule in self.exclusions):
            return None
        return next((rule for rule in reversed(self.rules) if rule.matches(path)), None)


@dataclass
class CodeOwners:
    sections: list[OwnersSection] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # The numbers of lines that are not valid.

    def owner(self, path: str) -> str | None:
        """A label has one value: the first team, or else the first owner, of the most detailed rule."""
        counting = [
            (section.is_required, rule.detail, order, rule.owners)
            for order, section in enumerate(self.sections)
            if (rule := section.rule_for(path)) and rule.owners
        ]
        if not counting:
            return None
        *_, owners = max(counting)
        return next((owner for owner in owners if "/" in owner), owners[0])


@lru_cache(maxsize=64)
def parse(text: str, dialect: Forge) -> CodeOwners:
    reader = _GitLab() if dialect is Forge.GITLAB else _Gitea() if dialect is Forge.GITEA else _GitHub()
    skipped = []
    for number, line in _lines(text):
        try:
            reader.read(line)
        except (ValueError, SchemaError):
            skipped.append(number)
    return CodeOwners(reader.sections, skipped)


def guess_dialect(text: str) -> Forge:
    """For a file whose place and host do not tell."""
    lines = [line for _, line in _lines(text)]
    patterns = [line.split()[0] for line in lines]
    globs = [each for each in patterns if each.lstrip("!").startswith(("/", "*")) or each.endswith("/")]
    if any(map(_SECTION.fullmatch, lines)):
        return Forge.GITLAB
    if not globs and any(".*" in each or ".+" in each for each in patterns):
        return Forge.GITEA
    return Forge.GITLAB if any(each.startswith("!") for each in patterns) else Forge.GITHUB


class _GitHub:
    def __init__(self) -> None:
        self.sections = [OwnersSection()]

    def read(self, line: str) -> None:
        pattern, *owners = _WORD.findall(re.split(r"\s#", line)[0])
        if pattern.startswith("!") or "[" in pattern or not all(map(_OWNER.fullmatch, owners)):
            raise ValueError(line)
        start = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
        # A pattern may name a folder, and so all below it. Only folder/* stops at that folder's own files.
        end = "/.*" if pattern.endswith("/") else "" if pattern.endswith("/*") else "(?:/.*)?"
        expression = start + _translate(pattern.strip("/")) + end if pattern != "/" else ".*"
        self.sections[0].rules.append(OwnersRule(pattern, _matcher(expression), tuple(owners)))


class _GitLab:
    def __init__(self) -> None:
        self._section = OwnersSection()
        self._named = {"": self._section}
        self._default: tuple[str, ...] = ()

    @property
    def sections(self) -> list[OwnersSection]:
        return list(self._named.values())

    def read(self, line: str) -> None:
        if heading := _SECTION.fullmatch(line):
            self._section = self._named.setdefault(heading["name"].lower(), OwnersSection(is_required=False))
            self._section.is_required |= not heading["optional"]
            self._default = tuple(_OWNER.findall(heading["owners"]))
            return
        pattern, *rest = _WORD.findall(line)
        glob = pattern.removeprefix("!")
        start, end = "" if glob.startswith("/") else "(?:.*/)?", ".*" if glob.endswith("/") else ""
        owners = tuple(_OWNER.findall(" ".join(rest))) or self._default  # Also those in a trailing comment.
        rule = OwnersRule(pattern, _matcher(start + _translate(glob.removeprefix("/")) + end), owners)
        (self._section.rules if glob == pattern else self._section.exclusions).append(rule)


class _Gitea:
    def __init__(self) -> None:
        self.sections: list[OwnersSection] = []

    def read(self, line: str) -> None:
        words = _WORD.findall(re.split(r"(?<!\\)#", line)[0])
        pattern, first, *others = (re.sub(r"\\(.)", r"\1", word) for word in words)
        matches, is_inverted = _matcher(pattern.removeprefix("!").removeprefix("/")), pattern.startswith("!")
        rule = OwnersRule(pattern, lambda path: matches(path) != is_inverted, (first, *others))
        self.sections.append(OwnersSection([rule]))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if line and not line.startswith("#"):
            yield number, line


def _translate(glob: str) -> str:
    def part(match: re.Match[str]) -> str:
        text = match[0]
        if text == "**" and match.end() == len(glob):
            return ".*"
        if text.startswith("["):
            return re.sub(r"^\[!", "[^", text) if len(text) > 1 else r"\["
        return _WILDCARDS.get(text) or ("[^/]*" if text.startswith("*") else re.escape(text[-1]))

    return _GLOB_PART.sub(part, glob)


def _matcher(expression: str) -> Callable[[str], bool]:
    """Pydantic's engine reads Go's syntax, and like Go's never backtracks: no pattern can hang a search."""
    return SchemaValidator(core_schema.str_schema(pattern=f"^(?:{expression})$")).isinstance_python
