"""`tfwatch init`: search a folder or a repository once, and write what was found as a config."""

import os
import re
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import SecretStr, ValidationError

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.workspaces import Discovery, Git
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.engine.git.remote import Remote
from tfwatch.watch.discovery.search import discover
from tfwatch.watch.discovery.starter import starter_config

GIT_URL = re.compile(r"(git::)?(\w+://|[^/:]+@[^/:]+:|[\w-]+(\.[\w-]+)+:)")
TOKEN_VARIABLE = "GIT_TOKEN"


def initialise(
    source: str, file: Path, home: Home, *, ref: str | None, token_variable: str | None, force: bool
) -> tuple[int, list[str]]:
    """Returns the number of workspaces written, and warnings."""
    if os.path.lexists(file) and not force:
        raise UserError(f"{file} already exists. Pass --force to replace it, or --config to write another.")
    entry = _entry(source, ref, token_variable)
    survey = discover(entry, Checkouts(home, threading.Event()), fresh_since=datetime.now(UTC))
    if not survey.found:
        raise UserError("\n  ".join(["Nothing was written:", *survey.problems, *survey.left_out]))
    warnings = [*survey.problems]
    warnings += [f"{found.workspace.name}: {text}" for found in survey.found for text in found.warnings()]
    if entry.git and not token_variable and (remote := Remote.of(entry.git)).username:
        token_variable = TOKEN_VARIABLE if remote.token else None
        advice = f"set {TOKEN_VARIABLE} to the token" if remote.token else "if it is a token, use --token-env"
        warnings.append(f"The login in the URL was not written to {file}; {advice}")
    _write(file, starter_config(entry, survey, file.absolute().parent, token_variable))
    return len(survey.found), warnings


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
