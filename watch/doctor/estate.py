"""Whether every workspace is found, and can be planned or polled."""

import threading
from collections.abc import Generator, Iterator
from datetime import UTC, datetime

from tfwatch.config.home import Home
from tfwatch.config.lists import in_a_line
from tfwatch.config.loader import Config
from tfwatch.config.workspaces import Place
from tfwatch.engine import environment
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import workspaces
from tfwatch.watch.discovery.hosted import hosted
from tfwatch.watch.discovery.resolve import Estate, resolve
from tfwatch.watch.discovery.unwatched import unwatched
from tfwatch.watch.doctor.checks import Check, fault, ok
from tfwatch.watch.doctor.programs import check_engines, check_program
from tfwatch.watch.hcp.checkup import remarks
from tfwatch.watch.phrases import count
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.backends import ask_all


def check_estate(config: Config, home: Home) -> Generator[Check, None, Estate]:
    settings = config.settings
    places: tuple[Place, ...] = (*settings.workspaces, *settings.discover)
    if any(place.git for place in places):
        yield check_program("git", "git", home.root, environment.inherited(), home, mild=False)
    stop, began = threading.Event(), datetime.now(UTC)
    estate = resolve(settings, checkouts := Checkouts(home, stop), fresh_since=began)
    if estate.listed and not settings.workers:  # With workers, only they have the credentials.
        ask_all(config, checkouts, stop, estate.listed)
        estate = resolve(settings, checkouts, fresh_since=began)
    if waiting := [root.workspace.name for root in estate.listed if not root.answer.asked_at]:
        detail = f"no worker has listed the Terraform workspaces of {in_a_line(waiting, 3)}"
        yield fault(
            "workspaces", detail, "Start a worker whose --label fits, and run this beside `serve`.", mild=True
        )
    for problem in estate.problems:
        yield fault("workspaces", problem, "Mend that entry under `discover`.")
    for warning in estate.summary:
        yield fault("workspaces", warning, "To plan it otherwise, list it under `workspaces`.", mild=True)
    for oversight in unwatched(settings.discover, estate.workspaces, checkouts):
        yield fault("unwatched", oversight.detail, oversight.remedy, mild=True)
    if estate.workspaces:
        yield ok("workspaces", f"{count(len(estate.workspaces), 'workspace')} to plan")
    elif config.file and not estate.problems and not settings.hcp:
        remedy = "List some under `workspaces` or `discover`, unless every plan comes from `tfwatch ingest`."
        yield fault("workspaces", "none to plan", remedy, mild=True)
    # With workers, or with plans that are all made elsewhere, this machine may need no engine.
    mild = settings.workers or bool(config.file and not estate.workspaces)
    yield from dict.fromkeys(check_engines(estate.workspaces or [settings.defaults], config, home, mild))
    return estate


def check_polled(config: Config, estate: Estate) -> Iterator[Check]:
    for detail, remedy, mild in remarks(config.settings, estate):
        yield fault("hcp", detail, remedy, mild=mild) if remedy else ok("hcp", detail)


def check_hosted(watcher: Watcher, estate: Estate) -> Iterator[Check]:
    """A workspace whose last plan worked has local execution."""
    with watcher.database.reading() as session:
        working = {row.name for row in workspaces.every(session) if row.last_seq and not row.failure}
    unproven = (each for each in estate.workspaces if each.name not in working)
    for organization in hosted(unproven, Checkouts(watcher.home, threading.Event())):
        yield fault("workspaces", organization.warning, organization.advice, mild=True)
