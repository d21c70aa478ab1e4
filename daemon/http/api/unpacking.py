"""From the bytes of an upload to a capture, held to the limits that one read from disk has."""

import gzip
import io
from typing import NamedTuple

import msgspec
from fastapi import HTTPException

from tfwatch.config.errors import UserError
from tfwatch.daemon.http.api.sent_history import history_reader
from tfwatch.daemon.http.refusals import too_large
from tfwatch.diagnosis.evidence import HistoryReader
from tfwatch.plans.capture import Capture, Commit
from tfwatch.plans.credentials import without_credentials
from tfwatch.plans.limits import PlanTooLargeError, exceeds
from tfwatch.plans.links import Checkout, Site
from tfwatch.plans.reader import read_plan
from tfwatch.plans.snapshot import MAX_FILE_BYTES, MAX_MODULES, Snapshot
from tfwatch.plans.terragrunt.unit import Unit
from tfwatch.watch.remote.wire import Preface
from tfwatch.watch.requests import COMMIT, check_text
from tfwatch.watch.unpacking import MAX_PATH_LENGTH, DamagedError, inflated_size, is_reasonable_path

GZIP = b"\x1f\x8b"
MAX_PREFACE_VALUES = 5_000_000


class Upload(NamedTuple):
    capture: Capture
    json: bytes  # Of its plan.
    read_history: HistoryReader | None


def unpack(body: bytes, prefaced: bool, serial: int | None, max_upload: int) -> Upload:
    stream = gzip.GzipFile(fileobj=io.BytesIO(body)) if body.startswith(GZIP) else io.BytesIO(body)
    size = _inflated_size(stream, max_upload) if isinstance(stream, gzip.GzipFile) else len(body)
    preface = _read_preface(stream.readline()) if prefaced else Preface()
    json = stream.read(size - stream.tell())
    try:
        plan = read_plan(json, "The upload")
    except PlanTooLargeError as error:
        raise HTTPException(413, str(error)) from None
    if preface.snapshot:
        _check_source(preface.snapshot)
    # It only makes paths and links, which is no reason to lose a plan.
    checkout = preface.checkout if preface.checkout and _is_sound(preface.checkout) else None
    # An older client sends the subject as git has it.
    commit = preface.commit and Commit(preface.commit.id, without_credentials(preface.commit.subject[:4096]))
    capture = Capture(plan, preface.snapshot, serial, commit, preface.warnings, checkout)
    return Upload(capture, json, history_reader(preface, checkout))


def _inflated_size(stream: gzip.GzipFile, most: int) -> int:
    try:
        size = inflated_size(stream, most)
    except DamagedError:
        raise UserError("The upload is gzip that is damaged or cut off. Send it again.") from None
    if size > most:
        raise too_large(most)
    return size


def _read_preface(line: bytes) -> Preface:
    if exceeds(line, MAX_PREFACE_VALUES):
        raise HTTPException(413, "The upload's source is too large to read. Send the plan without it.")
    try:
        preface = msgspec.json.decode(line, type=Preface)
        check_text(preface.commit.id + preface.commit.subject if preface.commit else "")
    except (ValueError, RecursionError):
        raise UserError(
            "The upload's first line is not a preface. Send the plan as application/json."
        ) from None
    return preface


def _check_source(snapshot: Snapshot) -> None:
    unit = snapshot.unit or Unit(directory="/")
    files = snapshot.files | unit.files
    folders = (*snapshot.modules.values(), unit.module or ".", unit.as_written("."))
    generators = (each.file for each in unit.generated.values())
    paths = (*files, *folders, *generators)
    if not unit.directory.startswith("/") or not all(map(is_reasonable_path, paths)):
        raise UserError(
            "The upload names a source file by an absolute or unreasonable path. "
            "Name each one from the root module, as in main.tf or ../modules/x.tf."
        )
    if len(snapshot.modules) > MAX_MODULES or any(len(t) > MAX_FILE_BYTES for t in files.values()):
        raise UserError(
            f"The upload's source has over {MAX_MODULES:,} modules, or a file of over "
            f"{MAX_FILE_BYTES >> 20} MB. Send the plan without it."
        )


def _is_sound(checkout: Checkout) -> bool:
    """People follow the links that are made of it."""
    site = checkout.site
    is_a_forge = site is None or (len(site.url) <= MAX_PATH_LENGTH and Site.of(site.url) == site)
    is_inside = is_reasonable_path(checkout.path) and ".." not in checkout.path.split("/")
    return is_a_forge and is_inside and COMMIT.fullmatch(checkout.commit) is not None
