"""Every check, in the order in which each rests on the last."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.loader import Config, load_config
from tfwatch.watch.doctor.checks import Check, fault, ok
from tfwatch.watch.doctor.estate import check_estate, check_hosted, check_polled
from tfwatch.watch.doctor.history import check_history
from tfwatch.watch.doctor.services import check_receivers, check_sign_in
from tfwatch.watch.watcher import Watcher

LITTLE_SPACE = 1 << 30  # One large provider nearly fills it.


def examine(file: Path | None, home: Home, *, notify: bool, resend: bool) -> Iterator[Check]:
    """A check is left out if one that it rests on has failed."""
    config = None
    try:
        config = load_config(file)
        yield from _config(config)
    except UserError as error:
        yield fault("config", str(error), "Mend it and run this again, to check all that depends on it.")
    yield (at_home := _home(home))
    if config is None or at_home.status == "fault":
        return
    estate = yield from check_estate(config, home)
    yield from check_polled(config, estate)
    yield from check_receivers(config, notify)
    yield from check_sign_in(config)
    try:
        watcher = Watcher.open(config, home)
        yield from check_history(watcher, resend)
        yield from check_hosted(watcher, estate)
    except UserError as error:
        reason = str(error).removesuffix(" Run `tfwatch doctor`.")
        yield fault("database", reason, "Check `database`, and that tfwatch's user may read and write it.")


def _config(config: Config) -> Iterator[Check]:
    yield ok("config", str(config.file or "none, and `tfwatch scan DIR` needs none"))
    for problem in config.unset:
        yield fault("config", str(problem), "Set it, if this machine uses that entry.", mild=True)


def _home(home: Home) -> Check:
    try:
        with tempfile.TemporaryFile(dir=home.folder()), home.lock("doctor", shared=True):
            free = shutil.disk_usage(home.root).free
    except (UserError, OSError) as error:
        reason = f"{home.root}: {error.strerror}" if isinstance(error, OSError) else str(error)
        return fault("home", reason, "Give tfwatch's user that folder, or set --home or TFWATCH_HOME.")
    detail = f"{home.root}, with {free / (1 << 30):,.1f} GB free"
    if free < LITTLE_SPACE:
        return fault("home", detail, "Free some space: providers and the history are kept here.", mild=True)
    return ok("home", detail)
