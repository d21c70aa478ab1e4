"""Read tfwatch.yaml, and report everything that is wrong with it at once."""

import difflib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from tfwatch.config import placeholders
from tfwatch.config.alerting import Issues
from tfwatch.config.document import MAX_BYTES, Document, KeyPath, Problem, UnreadableError, read_document
from tfwatch.config.errors import UserError
from tfwatch.config.fields import Anchor, Model
from tfwatch.config.forges import account_for
from tfwatch.config.settings import Settings

# What a reference under one of these keys stands for is kept out of the environment of plans.
CREDENTIAL_KEYS = {"database", "auth", "forges", "hcp", "notify", "git", "env", "vars", "backend_config"}
# With workers, each machine holds only the credentials of the entries that it uses.
PER_MACHINE_KEYS = {"defaults", "workspaces", "discover", "hcp", "forges", "notify", "auth"}
PLAINER = {
    "missing": "this key is required",
    "model_type": "expected keys and values",
    "model_attributes_type": "expected keys and values",
    "dict_type": "expected keys and values",
    "tuple_type": "expected a list",
    "string_type": "expected a single value",
    "string_pattern_mismatch": "must not be empty, or start with a dash or a space",
    "union_tag_not_found": "needs a `type`: alertmanager, slack, webhook, apprise or issues",
    "union_tag_invalid": "`type` is one of alertmanager, slack, webhook, apprise and issues",
}


@dataclass(frozen=True)
class Config:
    settings: Settings = field(default_factory=Settings)
    file: Path | None = None
    credentials: frozenset[str] = frozenset()  # Names of environment variables.
    unset: tuple[Problem, ...] = ()  # Only with workers: references that are left as they were written.
    is_blank: bool = False  # The file holds nothing but white space and comments.
    worker_labels: Mapping[str, str] = field(default_factory=dict)  # A worker knows only of what has these.

    @property
    def has_forges(self) -> bool:
        """Not if this machine lacks a reference under `forges`, or the key was left out for that reason."""
        return bool(self.settings.forges) and all(problem.path[0] != "forges" for problem in self.unset)

    def require(self, sections: Iterable[KeyPath]) -> None:
        """Insist that the references under these key paths were set on this machine."""
        wanted = set(sections)
        if problems := [p for p in self.unset if p.path[:1] in wanted or p.path[:2] in wanted]:
            raise _refusal(self.file, [str(problem) for problem in problems])


def load_config(
    file: Path | None,
    environ: Mapping[str, str] = os.environ,
    *,
    check_paths: bool = True,
    needs: Collection[str] | None = None,
) -> Config:
    """Without `check_paths`, a folder or file that is missing is left to fail the runs that use it.

    Given the top-level keys that the caller `needs`, any other with an unset reference is left out.
    """
    if file is None:
        return Config()
    try:
        with file.open("rb") as stream:
            document = read_document(stream.read(MAX_BYTES + 1), environ)
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}. `tfwatch init` writes a config.") from None
    except UnreadableError as error:
        raise UserError(f"Cannot read {file}: {error}.") from None

    if needs is not None:
        document.leave_out_unset(but=needs)
    data = {} if document.data is None else document.data
    workers = _wants_workers(data)
    optional = PER_MACHINE_KEYS if workers else {"auth"}  # Only `serve` signs anyone in.
    deferred = [p for p in document.unset if p.path[0] in optional]
    problems = [*document.duplicates, *(p for p in document.unset if p not in deferred)]
    unquoted = list(_unquoted_placeholders(document))
    problems += [*_duplicate_names(data), *unquoted]
    try:
        # Not resolved: Kubernetes swaps the link's target at every change.
        anchor = Anchor(file.absolute().parent, paths_are_here=check_paths and not workers)
        settings = Settings.model_validate(data, context=anchor)
        problems += _misused_placeholders(settings, document)
        if needs is None or settings.forges:
            problems += _stray_repositories(settings)
        if needs is None and settings.auth and not settings.external_url:
            problems.append(Problem(("auth",), "it needs `external_url`, where people return once signed in"))
    except ValidationError as error:
        explained = {problem.path for problem in (*document.unset, *unquoted) if problem not in deferred}
        problems += (p for p in (_explain(e, document) for e in error.errors()) if p.path not in explained)
    if problems:
        found = sorted({(document.line_of(problem.path), str(problem)) for problem in problems})
        raise _refusal(file, [f"line {line}: {text}" for line, text in found])
    credentials = frozenset(name for path, name in document.references if CREDENTIAL_KEYS.intersection(path))
    return Config(settings, file.absolute(), credentials, tuple(deferred), is_blank=document.data is None)


def _refusal(file: Path | None, lines: list[str]) -> UserError:
    count = "a problem" if len(lines) == 1 else f"{len(lines)} problems"
    return UserError("\n  ".join([f"{file} has {count}:", *lines]))


def _wants_workers(data: Any) -> bool:
    try:
        return isinstance(data, dict) and TypeAdapter(bool).validate_python(data.get("workers", False))
    except ValidationError:
        return False  # The model reports it.


def _duplicate_names(data: Any) -> Iterator[Problem]:
    """Outside the model, whose checks across entries would wait until every entry is right."""
    for section in ("workspaces", "notify"):
        entries = data.get(section) if isinstance(data, dict) else None
        first: dict[str, int] = {}
        for index, entry in enumerate(entries if isinstance(entries, list) else []):
            name = entry.get("name") if isinstance(entry, dict) else None
            if isinstance(name, str) and first.setdefault(name, index) != index:
                yield Problem((section, index, "name"), f"{name!r} already names {section}[{first[name]}]")


def _unquoted_placeholders(document: Document) -> Iterator[Problem]:
    """To YAML, {env} is a map with one key and no value. As a variable it would pass unnoticed."""
    for path in document.lines:
        is_in_option = len(path) > 3 and path[0] == "discover" and path[-1] in placeholders.KNOWN
        if is_in_option and (*path[:2], "environments") in document.lines:
            with suppress(LookupError, TypeError):  # A key that was given twice.
                if reduce(getitem, path[:-1], document.data) in ({}, {path[-1]: None}):
                    yield Problem(path[:-1], f'write "{{{path[-1]}}}" in quotes')


def _misused_placeholders(settings: Settings, document: Document) -> Iterator[Problem]:
    # Braces in what a reference stands for, such as a password, are text, and must not be quoted.
    referred = placeholders.names_in([document.environ.get(name) for _, name in document.references])
    for index, entry in enumerate(settings.discover):
        if not entry.environments:
            continue
        inputs = [getattr(entry, option) for option in placeholders.INPUTS]
        if not placeholders.names_in(inputs) & placeholders.OF_THE_MATCH:
            advice = 'use {match} or {env} in an option, as in `var_files: ["{match}"]`'
            yield Problem(("discover", index, "environments"), f"all would be planned alike; {advice}")
        written = document.data["discover"][index]  # What `defaults` says is meant for other entries too.
        options = {option: written.get(option) for option in placeholders.OPTIONS}
        for path, text in placeholders.texts(options, ("discover", index)):
            for name in placeholders.names_in(text) - placeholders.KNOWN - referred:
                advice = (
                    f"use {{env}}, {{match}}, {{stack}} or {{path}}, or write {{{{{name}}}}} for the text"
                )
                yield Problem(path, f"there is no placeholder {{{name}}}; {advice}")


def _stray_repositories(settings: Settings) -> Iterator[Problem]:
    """Each is on one of the `forges`, and has one receiver, since two would rewrite each other's issues."""
    first: dict[str, int] = {}
    for index, entry in enumerate(settings.notify):
        if not isinstance(entry, Issues):
            continue
        path = ("notify", index, "repository")
        if (other := first.setdefault(entry.repository.lower(), index)) != index:
            yield Problem(path, f"notify[{other}] already keeps the issues there; make the two into one")
        # An unset reference is reported on its own.
        elif not any("${" in url for url in (entry.repository, *(each.url for each in settings.forges))):
            try:
                account_for(entry.repository, settings.forges)
            except ValueError as error:
                yield Problem(path, str(error))


def _explain(error: ErrorDetails, document: Document) -> Problem:
    path: KeyPath = ()
    for key in error["loc"]:
        # Pydantic also lists the arms of unions, which the user never wrote.
        if (*path, key) in document.lines or (error["type"] == "missing" and key == error["loc"][-1]):
            path = (*path, key)
    if error["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(path[-1]).lower(), _keys(Model) - {path[-1]}, n=1, cutoff=0.7)
        return Problem(path, f"unknown key; did you mean {close[0]}?" if close else "unknown key")
    message = PLAINER.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    return Problem(path, message.replace("Input should be", "expected"))


def _keys(model: type[Model]) -> set[str]:
    return set(model.model_fields).union(*map(_keys, model.__subclasses__()))
