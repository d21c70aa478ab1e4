"""Check everything that tfwatch needs, and say how to mend what is wrong."""

import asyncio
import re
import shutil
import tempfile
import threading
from collections.abc import Generator, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from tfwatch.alerts import receivers
from tfwatch.alerts.notifiers import reachable
from tfwatch.alerts.receivers import apprise
from tfwatch.alerts.receivers.issues.receiver import IssueTracker
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.alerting import Apprise, Receiver, separately
from tfwatch.config.durations import brief
from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.lists import in_a_line
from tfwatch.config.loader import Config, load_config
from tfwatch.config.loopback import is_loopback
from tfwatch.config.workspaces import Options, Place, Workspace
from tfwatch.engine import environment, process, programs
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import facts, outbox, workspaces
from tfwatch.watch.discovery.hosted import hosted
from tfwatch.watch.discovery.resolve import Estate, resolve
from tfwatch.watch.discovery.unwatched import unwatched
from tfwatch.watch.hcp.checkup import remarks
from tfwatch.watch.phrases import count
from tfwatch.watch.views import Answer, View
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.backends import ask_all

Health = Literal["ok", "warning", "fault"]

VERSION_TIMEOUT_SECONDS = 60
LITTLE_SPACE = 1 << 30  # One large provider nearly fills it.
LONG_WAIT = timedelta(minutes=5)
MEND_RECEIVER = "Mend the receiver, or its entry under `notify`; then try `tfwatch doctor --notify`."


class Check(View):
    name: str
    status: Health
    detail: str
    remedy: str | None = None


class Checkup(Answer):
    ok: bool
    checks: list[Check]

    @classmethod
    def of(cls, checks: Sequence[Check]) -> "Checkup":
        return cls(ok=all(check.status != "fault" for check in checks), checks=list(checks))


def examine(file: Path | None, home: Home, *, notify: bool, resend: bool) -> Iterator[Check]:
    """A check is left out if one that it rests on has failed."""
    config = None
    try:
        config = load_config(file)
        yield from _config(config)
    except UserError as error:
        yield _fault("config", str(error), "Mend it and run this again, to check all that depends on it.")
    yield (at_home := _home(home))
    if config is None or at_home.status == "fault":
        return
    estate = yield from _estate(config, home)
    yield from _polled(config, estate)
    yield from _receivers(config, notify)
    yield from _sign_in(config)
    try:
        watcher = Watcher.open(config, home)
        yield from _history(watcher, resend)
        yield from _hosted(watcher, estate)
    except UserError as error:
        reason = str(error).removesuffix(" Run `tfwatch doctor`.")
        yield _fault("database", reason, "Check `database`, and that tfwatch's user may read and write it.")


def _ok(name: str, detail: str) -> Check:
    return Check(name=name, status="ok", detail=detail)


def _fault(name: str, detail: str, remedy: str, *, mild: bool = False) -> Check:
    return Check(name=name, status="warning" if mild else "fault", detail=detail, remedy=remedy)


def _config(config: Config) -> Iterator[Check]:
    yield _ok("config", str(config.file or "none, and `tfwatch scan DIR` needs none"))
    for problem in config.unset:
        yield _fault("config", str(problem), "Set it, if this machine uses that entry.", mild=True)


def _home(home: Home) -> Check:
    try:
        with tempfile.TemporaryFile(dir=home.folder()), home.lock("doctor", shared=True):
            free = shutil.disk_usage(home.root).free
    except (UserError, OSError) as error:
        reason = f"{home.root}: {error.strerror}" if isinstance(error, OSError) else str(error)
        return _fault("home", reason, "Give tfwatch's user that folder, or set --home or TFWATCH_HOME.")
    detail = f"{home.root}, with {free / (1 << 30):,.1f} GB free"
    if free < LITTLE_SPACE:
        return _fault("home", detail, "Free some space: providers and the history are kept here.", mild=True)
    return _ok("home", detail)


def _estate(config: Config, home: Home) -> Generator[Check, None, Estate]:
    settings = config.settings
    places: tuple[Place, ...] = (*settings.workspaces, *settings.discover)
    if any(place.git for place in places):
        yield _program("git", "git", home.root, environment.inherited(), home, mild=False)
    stop, began = threading.Event(), datetime.now(UTC)
    estate = resolve(settings, checkouts := Checkouts(home, stop), fresh_since=began)
    if estate.listed and not settings.workers:  # With workers, only they have the credentials.
        ask_all(config, checkouts, stop, estate.listed)
        estate = resolve(settings, checkouts, fresh_since=began)
    if waiting := [root.workspace.name for root in estate.listed if not root.answer.asked_at]:
        detail = f"no worker has listed the Terraform workspaces of {in_a_line(waiting, 3)}"
        yield _fault(
            "workspaces", detail, "Start a worker whose --label fits, and run this beside `serve`.", mild=True
        )
    for problem in estate.problems:
        yield _fault("workspaces", problem, "Mend that entry under `discover`.")
    for warning in estate.summary:
        yield _fault("workspaces", warning, "To plan it otherwise, list it under `workspaces`.", mild=True)
    for oversight in unwatched(settings.discover, estate.workspaces, checkouts):
        yield _fault("unwatched", oversight.detail, oversight.remedy, mild=True)
    if estate.workspaces:
        yield _ok("workspaces", f"{count(len(estate.workspaces), 'workspace')} to plan")
    elif config.file and not estate.problems and not settings.hcp:
        remedy = "List some under `workspaces` or `discover`, unless every plan comes from `tfwatch ingest`."
        yield _fault("workspaces", "none to plan", remedy, mild=True)
    # With workers, or with plans that are all made elsewhere, this machine may need no engine.
    mild = settings.workers or bool(config.file and not estate.workspaces)
    yield from dict.fromkeys(_engines(estate.workspaces or [settings.defaults], config, home, mild))
    return estate


def _polled(config: Config, estate: Estate) -> Iterator[Check]:
    for detail, remedy, mild in remarks(config.settings, estate):
        yield _fault("hcp", detail, remedy, mild=mild) if remedy else _ok("hcp", detail)


def _hosted(watcher: Watcher, estate: Estate) -> Iterator[Check]:
    """A workspace whose last plan worked has local execution."""
    with watcher.database.reading() as session:
        working = {row.name for row in workspaces.every(session) if row.last_seq and not row.failure}
    unproven = (each for each in estate.workspaces if each.name not in working)
    for organization in hosted(unproven, Checkouts(watcher.home, threading.Event())):
        yield _fault("workspaces", organization.warning, organization.advice, mild=True)


def _engines(planned: Sequence[Options], config: Config, home: Home, mild: bool) -> Iterator[Check]:
    """Each program is run once, where its first workspace is, so that a version manager finds its file."""
    seen = set()
    for options in planned:
        is_here = isinstance(options, Workspace) and not options.git and options.path.is_dir()
        folder = options.path if isinstance(options, Workspace) and is_here else home.root
        try:
            env = environment.for_engine(environment.own_variables(options), config.credentials)
            needed = [programs.choose_program(options.engine, folder, env)]
        except RunFailed as failed:
            yield _fault("engine", failed.failure.message, failed.failure.advice, mild=mild)
            continue
        if programs.is_terragrunt(needed[0]):
            needed.append(programs.engine_under_terragrunt(folder, env))
        for program in needed:
            if (program, env.get("PATH")) not in seen:
                seen.add((program, env.get("PATH")))
                yield _program("engine", program, folder, env, home, mild=mild)


def _program(name: str, program: str, cwd: Path, env: dict[str, str], home: Home, *, mild: bool) -> Check:
    try:
        done = process.run(
            [program, "--version"], home=home, cwd=cwd, env=env, timeout=VERSION_TIMEOUT_SECONDS
        )
    except RunFailed as failed:
        return _fault(name, failed.failure.message, failed.failure.advice, mild=mild)
    printed = done.stdout.decode(errors="replace")
    version = re.search(r"\b(Terraform|OpenTofu|terragrunt version|git version) (v?\d\S*|latest)", printed)
    if done.code or not version:
        remedy = f"Run `{program} --version` in {cwd} to see why."
        return _fault(
            name, f"{program} does not say that it is a program that tfwatch knows", remedy, mild=mild
        )
    detail = f"{version[0]} at {shutil.which(program, path=env.get('PATH')) or program}"
    if Release.parse(printed).before(0, 12):
        return _fault(name, detail, "Use 0.12 or later: older versions print no plan as JSON.", mild=mild)
    return _ok(name, detail)


def _receivers(config: Config, notify: bool) -> Iterator[Check]:
    for receiver in reachable(config):
        try:
            yield _ok("receiver", f"{receiver.name}: {_try(receiver, config, notify)}")
        except UndeliveredError as error:
            yield _fault("receiver", f"{receiver.name}: {error}", MEND_RECEIVER)


def _try(receiver: Receiver, config: Config, notify: bool) -> str:
    built, now = receivers.build(receiver, config.settings.forges), datetime.now(UTC)
    if isinstance(built, IssueTracker):
        return f"{built.check_access(now, Deadline())} may keep issues in {built.receiver.repository}"
    if notify:
        built.send_test(now, Deadline())
        return "it took a test message"
    if isinstance(receiver, Apprise):
        apprise.load(receiver)
    return "configured; --notify sends it a test message"


def _sign_in(config: Config) -> Iterator[Check]:
    oidc, url = config.settings.oidc, config.settings.external_url
    if not (oidc and url) or any(problem.path[0] == "auth" for problem in config.unset):
        return
    from tfwatch.watch.oidc import IdentityProvider  # Authlib is slow to import.

    provider = IdentityProvider(oidc, url)
    try:
        scopes = " ".join(asyncio.run(provider.check()))
    except UserError as error:
        yield _fault("sign-in", str(error), "Mend the provider, or `auth.oidc`. Tokens work meanwhile.")
    else:
        needs = f"give it the redirect URI {provider.redirect_uri}"
        yield _ok("sign-in", f"{oidc.issuer} answers, and is asked for {scopes}; {needs}")
    home = urlsplit(url)
    if home.scheme == "http" and not is_loopback(home.hostname or ""):
        remedy = "Put a proxy with TLS in front, and give its https:// address."
        yield _fault(
            "sign-in", "sessions cross the network in the clear, to `external_url`", remedy, mild=True
        )


def _history(watcher: Watcher, resend: bool) -> Iterator[Check]:
    with watcher.database.writing() as session:
        known_key = facts.key_id(session)
        resent = outbox.put_back(session) if resend else 0
    yield _ok("database", str(watcher.database))
    yield _key(watcher, known_key)
    if resend:
        yield _ok("outbox", f"{count(resent, 'refused message')} queued again")
    yield from _outbox(watcher)


def _key(watcher: Watcher, known: str | None) -> Check:
    try:
        key_id = watcher.fingerprinter.key_id
    except (UserError, OSError) as error:
        return _fault("key", str(error), "Set TFWATCH_KEY or TFWATCH_KEY_FILE, or mend the key in the home.")
    if known in (None, key_id):
        return _ok("key", "it is the one that the database knows" if known else "no run has used it yet")
    remedy = "Restore the old key. With this one, values from earlier runs cannot be compared."
    return _fault(
        "key", "it is not the one that the database knows", remedy, mild=not watcher.settings.workers
    )


def _outbox(watcher: Watcher) -> Iterator[Check]:
    configured = {receiver.name for receiver in separately(*watcher.settings.notify)}
    with watcher.database.reading() as session:
        waiting, refused = outbox.piles(session), outbox.piles(session, set_aside=True)
        rows = outbox.receivers(session)
    for name, pile in waiting.items():
        age, error = watcher.now() - pile.oldest, name in rows and rows[name].error
        detail = f"{name}: {count(pile.messages, 'message')} waiting, the oldest for {brief(age)}"
        if name not in configured:
            remedy = "Give a receiver that `name` to send them, or a daemon drops them after a week."
            yield _fault("outbox", f"{detail}; it is not in the config", remedy, mild=True)
        elif error:
            yield _fault("outbox", f"{detail}; {error}", MEND_RECEIVER)
        elif age > LONG_WAIT:
            yield _fault("outbox", detail, "Nothing is delivering. Start `tfwatch serve`, or run a scan.")
        else:
            yield _ok("outbox", detail)
    for name, row in rows.items():
        if name in configured and row.error and row.pushed not in (None, "[]"):
            yield _fault("outbox", f"{name}: the latest push failed; {row.error}", MEND_RECEIVER)
    for name, pile in refused.items():
        detail = f"{name}: {count(pile.messages, 'message')} refused, and set aside"
        yield _fault("outbox", detail, "Mend the receiver, then run `tfwatch doctor --resend`.", mild=True)
