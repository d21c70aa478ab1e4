"""`tfwatch init`: search a folder or a repository once, and write what was found as a config."""

import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import SecretStr, ValidationError

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Discovery, Git
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts
from tfwatch.engine.git.remote import Remote
from tfwatch.watch.discovery.folders import walk
from tfwatch.watch.discovery.hosted import hosted
from tfwatch.watch.discovery.layouts import RootLayout, recognise
from tfwatch.watch.discovery.owners.files import find_owners_file
from tfwatch.watch.discovery.proposal import ProposedEntry, propose
from tfwatch.watch.discovery.resolve import Estate, resolve, summarise
from tfwatch.watch.discovery.roots import find_roots
from tfwatch.watch.discovery.search import discover
from tfwatch.watch.discovery.side_files import repository_of, side_files
from tfwatch.watch.discovery.starter import ending, listing_config, searching_config
from tfwatch.watch.discovery.unwatched import unwatched

GIT_URL = re.compile(r"(git::)?(\w+://|[^/:]+@[^/:]+:|[\w-]+(\.[\w-]+)+:)")
TOKEN_VARIABLE = "GIT_TOKEN"
MAX_LISTED = 30  # A longer list is a hundred lines that nobody keeps up to date.


@dataclass(frozen=True)
class WrittenConfig:
    workspaces: int
    to_ask: int  # Root modules whose backends will list theirs, which are not counted.
    warnings: list[str]


def initialise(
    source: str, file: Path, home: Home, *, ref: str | None, token_variable: str | None, force: bool
) -> WrittenConfig:
    if os.path.lexists(file) and not force:
        raise UserError(f"{file} already exists. Pass --force to replace it, or --config to write another.")
    entry, checkouts = _entry(source, ref, token_variable), Checkouts(home, threading.Event())
    survey = discover(entry, checkouts, fresh_since=datetime.now(UTC))
    if not survey.found:
        raise UserError("\n  ".join(["Nothing was written:", *survey.problems, *survey.left_out]))
    warnings = []
    if entry.git and not token_variable and (remote := Remote.of(entry.git)).username:
        token_variable = TOKEN_VARIABLE if remote.token else None
        advice = f"set {TOKEN_VARIABLE} to the token" if remote.token else "if it is a token, use --token-env"
        warnings.append(f"The login in the URL was not written to {file}; {advice}")

    with checkouts.browse(entry, fresh_since=ANY_TIME) as top:
        layouts, proposals = _recognise(top, home)
        entry = entry.model_copy(update={"owners": find_owners_file(top) is not None})
    folder = file.absolute().parent
    if len(survey.found) <= MAX_LISTED and set(layouts) == {RootLayout()}:
        entries = [entry]
        workspaces = tuple(found.workspace for found in survey.found)
        estate = Estate(workspaces, tuple(survey.problems), summary=summarise(survey.found))
        text = listing_config(entry, survey, folder, token_variable)
    else:
        place = {"git": entry.git, "path": entry.path, "owners": entry.owners}
        entries = [Discovery.model_validate(place | proposal.options()) for proposal in proposals]
        estate = _without_asking(entries, checkouts)
        text = searching_config(entry, proposals, survey.left_out, folder, token_variable)
        warnings += [f"{file} has a TODO: {each.layout.doubt}" for each in proposals if each.layout.doubt]
    warnings += [*estate.problems, *estate.summary]
    warnings += [f"{each.detail}. {each.remedy}" for each in unwatched(entries, estate.workspaces, checkouts)]
    organizations = hosted(estate.workspaces, checkouts)
    warnings += [f"{each.warning}. {each.advice}" for each in organizations]
    _write(file, text + ending(organizations))
    to_ask = sum(layout.terraform_workspaces for layout in layouts)
    return WrittenConfig(len(estate.workspaces) - to_ask, to_ask, list(dict.fromkeys(warnings)))


def _recognise(top: Path, home: Home) -> tuple[list[RootLayout], list[ProposedEntry]]:
    """An environment's files may be anywhere in the repository."""
    roots = find_roots(walk(top, skip=home.root.resolve())[0]).found
    everything, _ = walk(repository_of(top), skip=home.root.resolve())
    try:
        layouts = recognise(roots, side_files(everything))
        return layouts, propose(roots, layouts)
    except OSError as error:
        raise UserError(f"Cannot look for {error.filename}: {error.strerror}. Nothing was written.") from None


def _without_asking(entries: list[Discovery], checkouts: Checkouts) -> Estate:
    """`init` needs no credentials, so it leaves the backends to the first scan."""
    unasked = tuple(entry.model_copy(update={"terraform_workspaces": False}) for entry in entries)
    return resolve(Settings().model_copy(update={"discover": unasked}), checkouts, fresh_since=ANY_TIME)


def _entry(source: str, ref: str | None, token_variable: str | None) -> Discovery:
    folder = Path(source)
    if not GIT_URL.match(source):
        if not folder.is_dir():
            raise UserError(f"There is no folder at {folder}. Give a folder, or the URL of a git repository.")
        if not (ref or token_variable):
            return Discovery(path=folder.absolute())
        source = str(folder.resolve())
    token = os.environ.get(token_variable or "", "")
    if token_variable and not (token and re.fullmatch(r"[A-Za-z_]\w*", token_variable, re.ASCII)):
        raise UserError("--token-env takes the name of an environment variable that is set, not the token.")
    try:
        return Discovery(git=Git(url=source, ref=ref or "HEAD", token=SecretStr(token) if token else None))
    except ValidationError:
        raise UserError("A URL or a ref cannot start with a dash, and a ref holds no spaces.") from None


def _write(file: Path, text: str) -> None:
    """A full disk must not cost the config that --force replaces."""
    target = file.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}. Choose another with --config.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
